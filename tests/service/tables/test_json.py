import json
import tracemalloc
from functools import partial
from itertools import combinations_with_replacement, product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.api.protocols.documents import INFERENCE_TABLE, INVOCATION_TABLE, read_document
from service.errors import ApiError
from service.tables import (
    Limits,
    Roles,
    build_problem,
    frame_of,
    frame_of_rows,
    parse_json,
    table_of_columns,
    table_of_rows,
)
from service.tables.formats.json import body as json_body
from service.tables.predicting import json_rows
from tests.service.tables.helpers import LIMITS, ask, labels, learn, place, read, refusal, values

NUMBERS = learn("a,b,y\n1,2,u\n3,4,v\n").schema
MIXED_CSV = "a,b,c,d,y\n1,p,yes,2024-01-01,u\n3,q,no,2024-01-02,v\n"
SCHEMAS = [
    NUMBERS,
    learn(MIXED_CSV).schema,
    learn(MIXED_CSV, missing=["-999", "p", "2024-01-01"], types={"b": "text"}).schema,
    learn("a;b;y\n1,5;10%;u\n3;20%;v\n").schema,
    learn("b,y\np,u\nq,v\n").schema,
]
PADDING = " " * 5000  # takes a body past the size from which numeric rows are read as a matrix
LARGE = " " * json_body.BATCH_BYTES  # and this past the size from which it is split before it is built
SIZES = pytest.mark.parametrize("padding", ["", PADDING, LARGE], ids=["small", "medium", "large"])


def predict(body, schema=NUMBERS):
    document = parse_json(body.encode())
    return values(frame_of_rows(document["rows"], document.get("columns"), schema, LIMITS))


def outcome(function):
    try:
        frame = function()
    except ApiError as error:
        return error.document()
    assert frame.numbers.flags.c_contiguous and frame.codes.flags.c_contiguous
    assert frame.numbers.flags.writeable and frame.codes.flags.writeable
    assert (frame.numbers.dtype, frame.codes.dtype) == (np.float64, np.int32)
    return values(frame)


def test_json_and_csv_agree_whatever_the_batch():
    expected = {"a": [8, 8, 7.5, None], "b": [1] * 4}
    assert predict('{"rows": [[8, 1], [8.0, 1], [7.5, 1], [null, 1]]}') == expected
    assert ask("a,b\n8,1\n8.0,1\n7.5,1\n,1\n", NUMBERS) == expected
    assert [predict(json.dumps({"rows": [[cell, 1]]}))["a"][0] for cell in expected["a"]] == expected["a"]


def test_a_numeric_code_is_one_level_however_it_is_sent():
    schema = learn("b,y\n1,u\n2,v\n", types={"b": "category"}).schema
    assert predict('{"rows": [[1], [1.0], ["1"], ["1.0"]]}', schema) == {"b": ["1"] * 4}


@SIZES
@pytest.mark.parametrize(
    ("rows", "where"),
    [
        ("[[1, 2], [3], [4, 5, 6]]", {"row": 1}),
        ("[[1, 2, 3]]", {"row": 0}),
        ("[[1, 2], [3, [4]]]", {"row": 1, "column": "b"}),
        ("[[1, 2], [[3, 4], []]]", {"row": 1, "column": "a"}),
        ("[[1, 2], [3, true]]", {"row": 1, "column": "b"}),
        ('[[1, 2], ["abc", 4]]', {"row": 1, "column": "a"}),
        ("[[1, 2], 3]", {"row": 1}),
        ("[1, 2]", {"row": 0}),
        ('[{"a": 1, "b": 2}, {"a": 1}]', {"row": 1, "column": "b"}),
        ('[{"a": 1, "bb": 2}]', {"column": "b"}),
    ],
)
def test_a_bad_row_is_placed_and_never_guessed_at(rows, where, padding):
    assert place(refusal(predict, f'{{"rows": {rows}{padding}}}')) == where


@SIZES
@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ('[{"a": 1, "b": NaN}]', {"row": 0, "column": "b"}),
        ("[[1, 2], [1e999, 2]]", {"row": 1, "column": "x0"}),
    ],
)
def test_a_number_that_json_lacks_is_placed(rows, cell, padding):
    error = refusal(predict, f'{{"rows":\n{rows}{padding}}}')
    assert "Send null" in error.detail and place(error) == {"line": 2} | ({} if padding == LARGE else cell)


@SIZES
@pytest.mark.parametrize(
    "fault", ["[1 2]", "[1, NaN]", '[1, "é" x]', '[1, "\udcff"]', "[1, 2}", "[1, 2]]", ""]
)
def test_a_late_fault_has_its_line(fault, padding):
    body = '{"name": "é", "rows": [\n' + "[1, 2],\n" * 90 + fault + f",\n[3, 4]]{padding}}}"
    error = refusal(lambda: parse_json(body.encode(errors="surrogateescape"))["rows"].to_list())
    assert error.status == 400 and ("udcff" in ascii(fault) or place(error)["line"] in (92, 93))


@SIZES
def test_no_rows_and_one_object_are_tables_too(padding):
    assert predict(f'{{"rows": []{padding}}}') == {"a": [], "b": []}
    assert predict(f'{{"rows": []{padding}}}', SCHEMAS[1]) == {name: [] for name in "abcd"}
    assert predict(f'{{"rows": {{"a": 1, "b": 2}}{padding}}}') == {"a": [1], "b": [2]}


def many(item, count=1_500_000):
    return "[" + ",".join([item] * count) + "]"


@pytest.mark.parametrize(
    ("body", "table"),
    [
        (lambda: f'{{"rows": [[1]], "unknown": {many("[]")}}}', json_body.REQUEST_TABLE),
        (lambda: f'{{"rows": {many("[]")}}}', json_body.REQUEST_TABLE),
        (lambda: f'{{"rows": {{"a": {{"b": {many("[]")}}}}}}}', json_body.REQUEST_TABLE),
        (lambda: f'{{"labels": [0, {many("[]")}]}}', json_body.REQUEST_TABLE),
        (lambda: f'{{"columns": {many("1", 100_000)}}}', json_body.REQUEST_TABLE),
        (lambda: json.dumps(dict.fromkeys(range(300_000), 0)), json_body.REQUEST_TABLE),
        (lambda: f'{{"inputs": {many("{}")}}}', INFERENCE_TABLE),
        (lambda: f'{{"inputs": [{{"data": [1], "parameters": {many("[]")}}}]}}', INFERENCE_TABLE),
        (lambda: f'{{"dataframe_split": {{"data": [[1]], "columns": {many("[]")}}}}}', INVOCATION_TABLE),
        (lambda: f'{{"inputs": {{"a": {many("[]")}}}}}', INVOCATION_TABLE),
    ],
)
def test_what_is_over_a_limit_is_refused_before_it_is_built(body, table):
    content = body().encode()
    tracemalloc.start()
    try:
        error = refusal(read_document, content, Limits(max_rows=1000), table)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert error.status in (413, 422) and peak < 25e6  # building it would take 100 MB


def test_the_protocols_read_a_large_table_as_a_small_one():
    split = f'{{"dataframe_split": {{"columns": ["a"], "index": [0, 1], "data": [[1], [NaN]]}}{LARGE}}}'
    assert read_document(split.encode())["dataframe_split"]["data"].to_list() == [[1], [None]]
    tensors = {"inputs": [{"name": "a", "data": [1, "[x]", None]}, {"name": "b", "data": []}], "id": "7"}
    assert read_document((json.dumps(tensors) + LARGE).encode(), LIMITS, INFERENCE_TABLE) == tensors


def test_a_file_may_hold_other_fields_of_any_size():
    assert len(read(f'{{"notes": {many("[]")}, "columns": ["a"], "rows": [[1], [2]]}}')) == 2


@SIZES
@pytest.mark.parametrize(
    "body", ["", "[1]", '{"rows": [[1]]', '{"rows": [[1]], "p": ' + "[" * 40 + "]" * 40 + "}", "[" * 10**5]
)
def test_an_unreadable_body_is_a_400(body, padding):
    assert refusal(parse_json, (body + padding).encode()).status == 400


@SIZES
@pytest.mark.parametrize("ending", ["", '{"a": 1', '{"a": 1}', '{"a": 1}, {"a"'])
def test_a_body_that_is_cut_short_is_called_so(ending, padding):
    body = padding + '{"rows": [' + '{"a": 1}, ' * 9 + ending
    assert "end of data" in refusal(parse_json, body.encode()).detail


@SIZES
def test_a_body_keeps_its_options_and_the_text_of_its_rows(padding):
    document = parse_json(f'\ufeff{{"rows": [[0.1, 2]], "params": {{"k": [1]}}{padding}}}'.encode())
    assert document["params"] == {"k": [1]} and json.loads(document["rows"].text()) == [[0.1, 2]]


def test_usual_rows_never_reach_the_general_path():
    row = {"d": "2024-01-02", "c": True, "b": None, "a": "2.5", "extra": [1]}
    with mock.patch.object(json_rows, "frame_of", side_effect=AssertionError):
        for count in (1, 3):
            assert predict(json.dumps({"rows": [row] * count}), SCHEMAS[1])["c"] == ["yes"] * count
            assert (
                predict(json.dumps({"rows": [[1, None]] * count, "columns": ["b", "a"]}))["b"] == [1] * count
            )


NUMBER = st.sampled_from([0, 1, -999, 0.5, 1.234, 2**53 + 1, 2**63, 1e30, None])
TEXT = st.sampled_from(
    ["", " p ", "P", "1.0", "1.234", "1,5", "-999", "NA", "7%", "Yes", "2024-01-01", "03/04/2026"]
)
USUAL = {
    "a": NUMBER,
    "b": NUMBER,
    "c": TEXT,
    "d": st.sampled_from(["2024-01-01", "1 Feb 2024", None, 20240102]),
}
ANY = st.one_of(NUMBER, TEXT, st.booleans(), st.just([1]))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.data(), st.sampled_from(SCHEMAS), st.sampled_from(["objects", "arrays", "named"]), st.integers(0, 2)
)
def test_the_quick_path_gives_the_answers_and_refusals_of_the_general_one(data, schema, shape, size):
    padding = ["", PADDING, LARGE][size]
    odd = data.draw(st.sampled_from([None, *schema.names]))
    names = schema.names if shape == "arrays" else data.draw(st.permutations(schema.names))
    row = st.tuples(*(ANY if name == odd else USUAL[name] for name in names))
    drawn = data.draw(st.lists(row, min_size=1, max_size=3))
    rows = [dict(zip(names, cells, strict=True)) if shape == "objects" else list(cells) for cells in drawn]
    columns = names if shape == "named" else None
    lazy = parse_json((json.dumps({"rows": rows}) + padding).encode())["rows"]
    general = outcome(lambda: frame_of(table_of_rows(rows, columns, LIMITS), schema))
    assert outcome(lambda: frame_of_rows(lazy, columns, schema, LIMITS)) == general
    assert outcome(lambda: frame_of(table_of_rows(lazy, columns, LIMITS), schema)) == general


DAY_FIRST, MONTH_FIRST, ISO = "25/12/2024", "12/25/2024", "2024-12-25"


@pytest.mark.parametrize("trained", list(combinations_with_replacement([DAY_FIRST, MONTH_FIRST, ISO], 2)))
def test_the_quick_path_orders_day_and_month_as_the_general_one_does(trained):
    schema = learn("d,e,y\n{},{},u\n2024-01-01,2024-01-02,v\n".format(*trained)).schema
    every_row = list(map(list, product([DAY_FIRST, MONTH_FIRST, ISO, "03/04/2026"], repeat=2)))
    for count in (1, 2):
        for rows in map(list, combinations_with_replacement(every_row, count)):
            general = outcome(partial(frame_of, table_of_rows(rows, None, LIMITS), schema))
            assert outcome(partial(frame_of_rows, rows, None, schema, LIMITS)) == general


def test_dates_in_the_order_of_training_never_reach_the_general_path():
    schema = learn(f"d,y\n{MONTH_FIRST},u\n01/02/2024,v\n").schema
    with mock.patch.object(json_rows, "frame_of", side_effect=AssertionError):
        read_as = predict(json.dumps({"rows": [["03/04/2026"], [MONTH_FIRST]]}), schema)
        assert read_as == predict(json.dumps({"rows": [["2026-03-04"], [ISO]]}), schema)


@pytest.mark.parametrize("columns", [None, ["b", "a"], ["a"]])
@pytest.mark.parametrize(
    "rest",
    [
        [[1, 2**63]],
        [[1, 10**30]],
        [[1], [2, 3, 4]],
        [[[1], 2]],
        [[[1, 2], []]],
        [1, 2],
        [[1, None]],
        [[1, True]],
    ],
)
def test_rows_of_long_numerals_give_the_answers_and_refusals_of_the_general_path(rest, columns):
    rows = [[1 / 3, -2 / 7], *rest]
    lazy = parse_json((json.dumps({"rows": rows}) + PADDING).encode())["rows"]
    assert (lazy.matrix() is not None) == (rest == [[1, 2**63]])
    general = outcome(lambda: frame_of(table_of_rows(rows, columns, LIMITS), NUMBERS))
    assert outcome(lambda: frame_of_rows(lazy, columns, NUMBERS, LIMITS)) == general


def test_tensors_take_nan_for_a_missing_cell():
    table = table_of_columns({"b": np.array([np.nan, 2], np.float32), "a": [float("nan"), "3"]}, LIMITS)
    assert values(frame_of(table, NUMBERS)) == {"a": [None, 3], "b": [None, 2]}
    infinite = table_of_columns({"a": np.array([1, np.inf]), "b": np.array([1, 2])}, LIMITS)
    assert place(refusal(frame_of, infinite, NUMBERS)) == {"row": 1, "column": "a"}
    assert refusal(table_of_columns, {"a": [1], "b": [1, 2]}, LIMITS).status == 422


def test_a_request_body_as_a_file_brings_its_names_and_labels():
    table = read('{"name": "m", "columns": ["a"], "rows": [[1], [2]], "labels": ["2", "1"]}')
    problem, schema, _ = build_problem(table, Roles(), LIMITS)
    assert (schema.names, schema.target, labels(problem)) == (["a"], None, ["2", "1"])


def test_json_lines_give_the_line_of_a_fault():
    assert place(refusal(ask, '{"a": 1, "b": 2}\n\n{"a": "x", "b": 2}\n', NUMBERS)) == {
        "row": 1,
        "column": "a",
        "line": 3,
    }
    assert place(refusal(read, '{"a": 1}\n{"a": }\n')) == {"row": 1, "line": 2}
    assert ask('{"a": 1, "b": 2}\n', NUMBERS) == {"a": [1], "b": [2]}
