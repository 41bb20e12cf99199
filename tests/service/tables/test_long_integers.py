"""Only a row's integers beyond 64 bits change, and those keep their digits."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from service.tables import parse_json

LONG = st.integers(2**64, 10**40) | st.integers(-(10**40), -(10**19))
OTHER = st.integers(-(2**63), 2**64 - 1) | st.floats(allow_nan=False, allow_infinity=False)
TEXT = st.lists(st.sampled_from(["1" * 25, '"', "\\", " ", ":", ",", "e"])).map("".join)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(LONG | OTHER | TEXT, min_size=1))
def test_long_integers_in_rows_become_their_digits(cells):
    document = parse_json(json.dumps({"rows": [cells], "labels": [10**30]}).encode())
    expected = [str(cell) if type(cell) is int and not -(2**63) <= cell < 2**64 else cell for cell in cells]
    assert document["rows"].to_list() == [expected] and document["labels"] == [1e30]
