import math
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.tables.cells.dates import cast_dates, read_date
from service.tables.cells.numbers import cast_numbers, read_number
from service.tables.cells.spelling import MISSING_MARKS, clean
from tests.service.tables.helpers import ask, column_file, learn, learn_column, place, refusal, values


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\xa0234,5", "1 000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,200.50", "-$3", "$-4", "($5)", "$ (6)"], [1200.5, -3, -4, -5, -6]),
        (["3,50 €", "€4"], [3.5, 4]),
        (["12.3%", "7 %", "0"], [0.123, 0.07, 0]),
        (["\u22121.5", "2.5-", "+3", "(4)", "\uff15"], [-1.5, -2.5, 3, -4, 5]),
        (["1e3", "2.5E-1", ".5", "3."], [1000, 0.25, 0.5, 3]),
        (["1.5 kg", "20 kg", "31 kg", "42.5 kg"], [1.5, 20, 31, 42.5]),
        (["1", "", " ", "NA", "N/A", "NaN", "null", "?", "-", "#N/A", "Null"], [1] + [None] * 10),
    ],
)
def test_numbers_are_read_as_people_write_them(written, numbers):
    assert learn_column(written, ";") == ("number", numbers)


def test_a_late_decimal_is_not_rounded():
    assert learn_column([*range(30_000), 1.5])[1][-1] == 1.5


def test_an_unsettled_separator_is_refused_until_something_settles_it():
    error = refusal(learn_column, ["7", "1,234"], ";")
    assert place(error) == {"row": 1, "column": "x", "line": 3} and "`decimal`" in error.detail
    assert learn_column(["7", "1,234"], ";", reading={"decimal": ","})[1] == [7, 1.234]
    assert learn_column(["7", "1,234"], ",")[1] == [7, 1234]
    assert learn_column(["7", "1.234"], "\t")[1] == [7, 1.234]
    assert values(learn("x;z;y\n1.234;0,5;a\n7;1;b\n").problem.frame)["x"] == [1234, 7]


@pytest.mark.parametrize(
    "written", [["1.5", "2,5"], ["$1", "€2"], ["5%", "15"], ["1.5", "inf"], ["1", "1e999"]]
)
def test_a_column_at_odds_with_itself_is_refused_at_the_cell(written):
    assert place(refusal(learn_column, written)) == {"row": 1, "column": "x", "line": 3}


def test_one_row_falls_back_on_the_mark_of_training_unless_it_settles_its_own():
    schema = learn("x;z;y\n1,5;1;a\n2,5;2;b\n").schema
    assert ask("x;z\n1,234;1.234\n", schema) == {"x": [1.234], "z": [1234]}
    assert ask("x;z\n1.234;2.5\n", schema) == {"x": [1.234], "z": [2.5]}
    assert ask("x,z\n1.234,2\n", schema) == {"x": [1.234], "z": [2]}


def test_a_json_number_is_untouched_by_a_decimal_comma_beside_it():
    rows = [{"x": cell, "y": label} for cell, label in [(1.234, "a"), ("2,5", "b"), ("1.234", "a")]]
    assert values(learn(rows).problem.frame)["x"] == [1.234, 2.5, 1234]


def test_a_later_percentage_takes_the_scale_of_training():
    assert ask("x\n12.3%\n", learn(column_file([10, 55])).schema) == {"x": [12.3]}
    assert ask("x\n12.3%\n", learn(column_file([0.1, 0.55])).schema) == {"x": [0.123]}
    signed = learn(column_file(["10%", "55%"])).schema
    assert ask("x\n0.5\n150%\n", signed) == {"x": [0.5, 1.5]}
    assert "no sign" in refusal(ask, "x\n50\n", signed).detail


def test_another_unit_than_at_training_is_refused():
    schema = learn(column_file(["1.5 kg", "20 kg", "31 kg", "42.5 kg"])).schema
    assert ask("x\n3 kg\n4\n", schema) == {"x": [3, 4]}
    assert place(refusal(ask, "x\n3 lb\n", schema))["row"] == 0


@pytest.mark.parametrize(
    "written",
    ["2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "25-03-2024", "3/25/24",
     "25 Mar 2024", "25-MAR-24", "March 25, 2024", "Monday, 25th March 2024", "2024-03-25T02:00:00+02:00",
     "3/25/2024 12:00 AM", "Mon, 25 Mar 2024 00:00:00 GMT", "2024-03-25 00:00:00.000Z"],
)  # fmt: skip
def test_dates_are_read_as_people_write_them(written):
    assert learn_column([written, "N/A"]) == ("date", [seconds(2024, 3, 25), None])


def test_an_unsettled_date_order_is_refused_until_something_settles_it():
    error = refusal(learn_column, ["01/01/2026", "03/04/2026"])
    assert place(error)["row"] == 1 and "`date_order`" in error.detail
    assert learn_column(["03/04/2026"] * 2, reading={"date_order": "mdy"})[1][0] == seconds(2026, 3, 4)
    schema = learn(column_file(["03/04/2026", "25/04/2026"])).schema
    assert ask("x\n03/04/2026\n", schema)["x"] == [seconds(2026, 4, 3)]
    assert ask("x\n03/04/2026\n04/25/2026\n", schema)["x"][0] == seconds(2026, 3, 4)
    assert place(refusal(learn_column, ["25/04/2026", "04/25/2026"]))["row"] == 1
    assert place(refusal(ask, "x\n2026-02-30\n", schema))["row"] == 0


def test_booleans_take_the_spelling_of_training():
    schema = learn(column_file(["Yes", "No", "YES"])).schema
    assert learn_column(["Yes", "No", "YES"]) == ("category", ["Yes", "No", "Yes"])
    assert ask("x\nTRUE\nn\n1\nmaybe\n", schema) == {"x": ["Yes", "No", "Yes", "maybe"]}


def test_listed_missing_texts_hold_at_training_and_later():
    content = "x,c,y\n1,NA,a\n-999,US,b\nnone,none,a\n"
    assert values(learn(content, missing=["none"]).problem.frame)["c"] == ["NA", "US", None]
    schema = learn(content, missing=["none", "-999", "NA"]).schema
    assert ask("x,c\n-999.0,NA\nnone,US\n", schema) == {"x": [None, None], "c": [None, "US"]}


NUMBER_LIKE = st.one_of(
    st.text("0123456789.,-+e ", max_size=7),
    st.floats().map(repr),
    st.integers().map(str),
    st.sampled_from(["NA", "nan", "-nan", "0x1F", "1_0", "1.500", "007", "?"]),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(NUMBER_LIKE, min_size=1, max_size=3))
def test_arrow_casts_numbers_as_they_are_read_one_by_one(texts):
    plain = cast_numbers(pa.chunked_array([texts[:1], texts[1:]], pa.string()))
    if plain:
        present = [clean(text) if clean(text).lower() not in MISSING_MARKS else "" for text in texts]
        expected = [read_number(text)[plain.mark == ","] if text else math.nan for text in present]
        np.testing.assert_array_equal(plain.values, expected)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.datetimes(),
    st.sampled_from([10, 13, 16, 19, 23, 26]),
    st.sampled_from(["", "Z", "+05:30", "-0800", "+01"]),
)
def test_arrow_casts_dates_as_they_are_read_one_by_one(moment, length, zone):
    text = moment.isoformat(timespec="microseconds")[:length] + (zone if length > 10 else "")
    parsed = datetime.fromisoformat(text)
    expected = (
        parsed.replace(tzinfo=parsed.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    ).total_seconds()
    assert read_date(text)[0] == pytest.approx(expected, abs=1e-4, rel=0)
    cast = cast_dates(pa.chunked_array([[text]]))
    assert cast is None or cast[0] == read_date(text)[0]
