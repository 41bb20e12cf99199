"""Columns of vectors, in every format."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from models.data.vectors import vector_of_level
from service.tables import CsvWriter, Limits, frame_of, frame_of_plain_rows, parse_json, table_of_rows
from service.tables.formats.json import body
from service.tables.parquet_writer import write_parquet
from tests.service.tables.helpers import LIMITS, learn, learn_column, place, read, refusal, score, values

VECTORS = [[0.5, -1, 2], None, [1e-3, 0, 4], [0.5, -1, 2], [7, 8, 9.25], [0.25, 1, 1]]


def rows_of(vectors):
    return [{"v": vector, "y": "ab"[row % 2]} for row, vector in enumerate(vectors)]


def as_csv(vectors, separator=","):
    texts = [None if vector is None else json.dumps(vector) for vector in vectors]
    return pd.DataFrame(rows_of(texts)).to_csv(index=False, sep=separator)


def columnar(vectors, write, kind=None):
    stream = io.BytesIO()
    labels = [row["y"] for row in rows_of(vectors)]
    write(pa.table({"v": pa.array(vectors, kind), "y": labels}), stream)
    return stream.getvalue()


FORMATS = {
    "json": lambda vectors: json.dumps(rows_of(vectors)),
    "jsonl": lambda vectors: "\n".join(map(json.dumps, rows_of(vectors))),
    "csv": as_csv,
    "tsv": lambda vectors: as_csv(vectors, "\t"),
    "parquet": lambda vectors: columnar(vectors, pq.write_table),
    "arrow": lambda vectors: columnar(vectors, pyarrow.feather.write_feather, pa.large_list(pa.float64())),
}


def listed(levels):
    return [level and vector_of_level(level).tolist() for level in levels]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_vectors(name):
    problem, schema, warnings = learn(FORMATS[name](VECTORS))
    assert (schema.features, schema.vector_lengths, warnings) == ((("v", "vector"),), {"v": 3}, [])
    assert listed(values(problem.frame)["v"]) == VECTORS
    assert len(problem.frame.levels[0]) == 4
    assert score(FORMATS[name](VECTORS), learn(rows_of(VECTORS)).schema) == [values(problem.frame)]


@pytest.mark.parametrize("kind", [pa.list_(pa.float32(), 2), pa.list_(pa.int8()), pa.list_(pa.float16())])
def test_arrow_lists_of_any_numbers_are_vectors(kind):
    vectors = list(np.array([[1, 2], [3, -4]], kind.value_type.to_pandas_dtype()))
    frame = learn(columnar(vectors, pyarrow.feather.write_feather, kind)).problem.frame
    assert listed(values(frame)["v"]) == [[1, 2], [3, -4]]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ([1, 2], "has 2 numbers, but the"),
        ([], "has 0 numbers"),
        ([0.5] * 4097, "has 4,097 numbers, but a vector has 1 to 4,096"),
        ([1, None, 3], "item 1 of the list is no number"),
        ([1, 2, 1e200], "item 2 of the list is infinite or too large"),
    ],
)
def test_a_list_that_is_no_vector_is_refused_by_row_and_column(name, cell, words):
    content = FORMATS[name]([cell, *VECTORS])
    for error in (refusal(learn, content), refusal(score, content, learn(rows_of(VECTORS)).schema)):
        assert (error.status, place(error)["row"], place(error)["column"]) == (422, 0, "v")
        assert words in error.detail


@pytest.mark.parametrize("name", ["json", "jsonl", "csv"])
@pytest.mark.parametrize("cell", [[1, "2", 3], [1, True, 3], [[1, 2, 3]], {"a": 1}, "word", 5])
def test_a_cell_that_is_no_list_of_numbers_is_refused_by_row_and_column(name, cell):
    error = refusal(learn, FORMATS[name]([*VECTORS, cell]))
    assert (place(error)["row"], place(error)["column"]) == (6, "v") and "numbers" in error.detail


def test_a_list_is_refused_in_a_column_of_any_other_type():
    for kind in ("number", "category", "text", "date"):
        error = refusal(learn, rows_of([None, [1, 2], [3, 4]]), types={"v": kind})
        assert place(error)["row"] == 1 and "Only a vector" in error.detail
    assert place(refusal(learn, rows_of([1, 2, [3], 4])))["row"] == 2
    assert place(refusal(learn, [{"x": 1, "y": [1]}, {"x": 2, "y": [2]}]))["column"] == "y"


def test_texts_are_vectors_only_if_they_are_lists_of_one_length():
    assert learn_column(["[1, 2]", "NA", "[3.5,4]", "[NaN, NaN]"])[0] == "vector"
    assert learn_column(["[1]", "[1, 2]", "[1, 2, 3]", "[4]", "[4, 5]"] * 3)[0] == "category"
    assert learn_column(["[0-10]", "[10-20]"] * 3)[0] == "category"
    assert learn_column(["[0, 10]", "[10, 20]"] * 3, types={"x": "category"})[1][0] == "[0, 10]"
    assert "no vector to learn" in refusal(learn, rows_of([None, None]), types={"v": "vector"}).detail


def test_a_first_row_with_a_vector_is_not_taken_for_a_header():
    headerless = as_csv(VECTORS[2:]).partition("\n")[2]
    assert place(refusal(read, headerless))["field"] == "header"
    assert len(read(headerless, header=False)) == 4


def test_a_row_that_is_a_bare_vector_is_told_to_hold_one():
    rows = table_of_rows([[1, 2, 3]], None, LIMITS)
    assert "a list within its row" in refusal(frame_of, rows, learn(rows_of(VECTORS)).schema).detail


def test_arrays_as_numpy_prints_them_are_warned_of():
    table = pd.DataFrame(rows_of(np.random.default_rng(0).normal(size=(20, 8))))
    [warning] = learn(table.to_csv(index=False)).warnings
    assert warning.code == "unknown_spelling" and "looks like vectors" in warning.message


def test_the_plain_path_reads_what_the_general_one_does():
    schema = learn(rows_of(VECTORS)).schema
    rows = rows_of([*VECTORS, [None] * 3, [-0.0, 1, 1], [0, 1, 1]])
    for some in (rows, *([row] for row in rows)):
        general = frame_of(table_of_rows(some, None, LIMITS), schema)
        plain = frame_of_plain_rows(some, None, schema, LIMITS)
        assert (values(plain), plain.levels) == (values(general), general.levels)
    for cell in ([1, 2], [1, None, 3], [1, True, 3], "[1, 2, 3]", 5):
        assert frame_of_plain_rows(rows_of([cell]), None, schema, LIMITS) is None


def test_a_large_body_keeps_its_vectors(monkeypatch):
    monkeypatch.setattr(body, "BATCH_BYTES", 100)
    rows = parse_json(json.dumps({"rows": rows_of(VECTORS)}).encode())["rows"]
    assert not rows.is_built
    assert table_of_rows(rows, None, LIMITS).columns[0].values() == VECTORS
    by_column = json.dumps({"inputs": {"v": [None, *VECTORS * 2]}}).encode()
    cells = body.parse_object(by_column, {"inputs": None}, LIMITS)["inputs"]["v"]
    assert table_of_rows([[cell] for cell in cells], None, LIMITS).columns[0].values() == [None, *VECTORS * 2]


@pytest.mark.parametrize("name", FORMATS)
def test_the_limit_on_cells_counts_each_number(name):
    content = FORMATS[name]([[0.5] * 10] * 4)
    assert learn(content, Limits(max_cells=44)).schema.cells_per_row == 10
    error = refusal(learn, content, Limits(max_cells=39))
    assert error.status == 413 and "each number of a vector" in error.detail


@pytest.mark.parametrize("name", FORMATS)
def test_a_profile_describes_a_vector_and_warns_of_a_bad_one(name):
    described = read(FORMATS[name](VECTORS)).profile()["columns"][0]
    expected = {"type": "vector", "length": 3, "missing": 1, "distinct": 4, "identifier": False}
    assert described.items() >= expected.items() and not described["top_levels"]
    [warning] = read(FORMATS[name]([*VECTORS, [1]])).profile()["warnings"]
    assert warning["code"] == "unreadable_column" and "Row 6" in warning["message"]


def test_kept_lists_are_written_as_json_text_or_as_lists():
    def kept(cells):
        return table_of_rows(rows_of(cells), None, LIMITS).kept(["v"])

    def through_parquet(*batches):
        file = io.BytesIO()
        write_parquet(map(kept, batches), file, io.BytesIO())
        return pq.read_table(file)["v"].to_pylist()

    file = io.BytesIO()
    CsvWriter(file).write(kept([[1.5, -2], "word", None]))
    assert file.getvalue() == b'v\n"[1.5,-2.0]"\nword\n""\n'
    assert through_parquet([None], VECTORS) == [None, *VECTORS]
    assert through_parquet([[1.5]], ["word"]) == ["[1.5]", "word"]
