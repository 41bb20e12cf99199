import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.tables import CsvWriter
from tests.service.tables.helpers import place, read, refusal


def written(*batches):
    stream = io.BytesIO()
    writer = CsvWriter(stream)
    for batch in batches:
        writer.write(batch)
    return list(csv.reader(io.StringIO(stream.getvalue().decode(), newline="")))


def test_batches_share_one_header():
    first = {"p": np.array([0.1, np.nan]), "label": np.array(["a", "b"], object), "flag": [True, None]}
    second = {"p": np.array([-2]), "label": [7], "flag": np.array([False])}
    assert written(first, second) == [
        ["p", "label", "flag"],
        ["0.1", "a", "true"],
        ["", "b", ""],
        ["-2", "7", "false"],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r=1", "-cmd|x"])
def test_text_that_would_run_as_a_formula_stays_text(text):
    assert written({text: [text]}) == [["'" + text]] * 2


@pytest.mark.parametrize("text", ["-5", "+1.5e-3", "-1,234.50", "-$3", "-12%", "-", "a=b", "007"])
def test_numbers_and_plain_text_are_never_escaped(text):
    assert written({"x": [text]})[1] == [text]


def test_kept_columns_are_carried_as_written():
    table = read("ID,n,note\n007,-1.50,=A1\n008,,\n")
    assert written(table.kept(["id", "n", "note"])) == [
        ["ID", "n", "note"],
        ["007", "-1.50", "'=A1"],
        ["008", "", ""],
    ]
    assert place(refusal(table.kept, ["nope"]))["field"] == "keep"


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(st.tuples(st.text('a,;"\n é', max_size=5), st.floats(allow_nan=False)), min_size=1, max_size=4)
)
def test_a_csv_reader_gets_back_every_text_and_digit(rows):
    texts, numbers = zip(*rows, strict=True)
    assert [
        (text, float(number)) for text, number in written({"t": texts, "n": np.array(numbers)})[1:]
    ] == rows
    assert written({"t": texts})[1:] == [[text] for text in texts]
