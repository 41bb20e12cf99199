import gzip
import io
import json
import random
import signal
import zipfile
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.ipc
import pyarrow.parquet
import pytest

from service.errors import ApiError
from service.operations.sources import TableSource
from service.tables import (
    Limits,
    Reading,
    label_text,
    parse_json,
    score_file,
    score_rows,
    table_of_rows,
    warm_up,
)
from service.tables.formats import arrow_size, delimited, parquet_arrow, reader
from service.tables.formats.json import body as json_body
from service.tables.formats.workbook import sheets
from tests.service.tables.helpers import (
    ask,
    cells,
    labels,
    learn,
    place,
    read,
    refusal,
    score,
    through_file,
    values,
    workbook,
)

COLUMNS = {
    "size": [1.5, None, -2.0, 1e-3],
    "count": [1, 2, None, 40],
    "town": ["Köln", "NA", None, "007"],
    "open": [True, False, None, True],
    "day": [date(2024, 1, 2), None, date(1999, 12, 31), date(2024, 3, 4)],
    "y": [10, 9, 10, 9],
}
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]
OBJECTS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
EXPECTED = {
    **{name: COLUMNS[name] for name in ("size", "count", "town")},
    "open": ["true", "false", None, "true"],
    "day": [1704153600, None, 946598400, 1709510400],
}
MEGABYTE = Limits(max_bytes=1 << 20)


def parquet(columns, **options):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), stream, **options)
    return stream.getvalue()


def arrow(columns, new=pyarrow.ipc.new_file, compression=None):
    stream, table = io.BytesIO(), pa.table(columns)
    with new(stream, table.schema, options=pyarrow.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(table)
    return stream.getvalue()


def with_part(book, name, change):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as old, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new:
        for part in dict.fromkeys([*old.namelist(), name]):
            content = old.read(part) if part in old.namelist() else b""
            new.writestr(part, change(content) if part == name else content)
    return stream.getvalue()


def with_rows(xml, book=None):
    book = book or workbook(Data=[["a", "b"], [1, 2]])
    return with_part(
        book, "xl/worksheets/sheet1.xml", lambda old: old.replace(b"</sheetData>", xml + b"</sheetData>")
    )


FILES = {
    "csv": "".join(
        ",".join(label_text("" if c is None else c) for c in row) + "\n" for row in [COLUMNS, *ROWS]
    ).encode(),
    "json": json.dumps(OBJECTS, default=str, indent=1).encode(),
    "body": json.dumps({"columns": list(COLUMNS), "rows": ROWS}, default=str).encode("utf-16"),
    "jsonl": "".join(json.dumps(row, default=str) + "\r\n" for row in OBJECTS).encode(),
    "parquet": parquet(COLUMNS),
    "arrow": arrow(COLUMNS),
    "feather": arrow(COLUMNS, compression="lz4"),
    "arrow stream": arrow(COLUMNS, pyarrow.ipc.new_stream, "zstd"),
    "xlsx": workbook(Notes=[["About"], ["this file"]], Data=[["Title"], [], list(COLUMNS), *ROWS]),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", FILES)
def test_every_format_means_the_same(name, pack):
    problem = learn(pack(FILES[name])).problem
    assert (values(problem.frame), problem.classes, labels(problem)) == (EXPECTED, (9, 10), COLUMNS["y"])
    assert score(pack(FILES[name]), learn(FILES["csv"]).schema) == [EXPECTED]


def test_arrow_types_become_cells():
    columns = {
        "nan": pa.array([float("nan"), 0.5], pa.float32()),
        "money": [Decimal("1.10"), None],
        "zoned": [datetime(1970, 1, 1, 2, 0, 1, tzinfo=timezone(timedelta(hours=2))), None],
        "lasted": [timedelta(minutes=1), None],
        "coded": pa.array(["p", None]).dictionary_encode(),
        "viewed": pa.array(["p", None], pa.string_view()),
        "empty": [None, None],
        "nested": [["a"], ["b"]],
        "y": [1.0, 0.0],
    }
    problem = learn(arrow(columns), exclude=["nested"]).problem
    assert [cells[0] for cells in values(problem.frame).values()] == [None, 1.1, 1, 60, "p", "p", None]
    assert repr(problem.classes) == "(0, 1)"
    assert place(refusal(learn, arrow(columns)))["column"] == "nested"


def delta_parquet(texts, encoding):
    return parquet({"a": texts}, use_dictionary=False, column_encoding={"a": encoding})


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_delta_encoded_texts_are_read(encoding):
    assert cells(read(delta_parquet(COLUMNS["town"], encoding))) == {"a": COLUMNS["town"]}


@pytest.mark.parametrize("first", [2**53, 10**30])
def test_long_decimal_identifiers_stay_apart(first):
    ids = [first, first + 1]
    content = parquet({"id": pa.array(list(map(Decimal, ids)), pa.decimal128(38, 0))})
    assert list(map(int, read(content).columns[0].values())) == ids


def test_a_far_date_in_the_old_timestamp_type_keeps_its_year():
    content = parquet({"until": [datetime(9999, 12, 31)]}, use_deprecated_int96_timestamps=True)
    assert cells(read(content))["until"][0].startswith("9999-12-31")


def test_a_pandas_period_is_refused_by_name():
    frame = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M"), "n": [1, 2], "y": [0, 1]})
    for error in (refusal(learn, frame.to_parquet()), refusal(read(frame.to_parquet()).kept, ["month"])):
        assert "pandas.period" in error.detail and place(error)["column"] == "month"
    assert learn(frame.to_parquet(), exclude=["month"]).schema.names == ["n"]


def test_cells_come_back_as_the_json_values_that_were_sent():
    sent = [1, 2.5, "007", None, -3]
    assert repr(table_of_rows([[cell] for cell in sent], None, Limits()).columns[0].values()) == repr(sent)


@pytest.mark.parametrize(
    "content",
    [
        workbook(Data=[["shop", "sales"], ["p", 1.5], ["q", 2], ["r", 4], ["Total", 7.5]]),
        "shop;sales\np;1,5 €\nq;2 €\nr;4 €\nGesamtsumme;7,5 €\n".encode(),
        b"shop,sales\np,1\nq,2\nr,4\nshop,sales\ns,5\n",
    ],
    ids=["sheet", "amounts", "header"],
)
def test_a_dataset_with_a_row_that_is_no_data_is_refused_at_once(content):
    assert place(refusal(TableSource(Reading(), file=content).as_dataset, Limits()))["row"] == 3


LETTER = "Dear Ms Lee,\n\nThank you for your order of 3 May. We send it, as agreed, soon.\n\nYours,\nAnn\n"


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("+1 1:0.9 2:-0.27\n-1 1:-2.45 7:1e-3\n", "LIBSVM"),
        ("% weather\n@RELATION w\n\n@attribute a numeric\n@data\n1\n", "ARFF"),
        ("\ufeff\n<!doctype html>\n<p>Sign in</p>\n", "web page"),
        ("<table>\n<tr><td>1</td></tr>\n</table>\n".encode("utf-16"), "web page"),
        ("-- a dump\nCREATE TABLE t (a int);\n", "SQL"),
        (LETTER, "letter"),
        ("Hello\nPlease find the data attached as agreed.\nBob\n", "letter"),
        ("1\t1:0.5\t2:1\n0\t1:2\n", "LIBSVM"),
        ("Ann Lee\n12 High St\n\n" + LETTER, "letter"),
    ],
)
def test_text_that_is_no_table_is_named(content, named):
    error = refusal(read, content)
    assert error.status == 415 and named in error.detail


@pytest.mark.parametrize("header", ["review", "What did you think of it?", "full review"])
def test_a_column_of_sentences_is_a_table(header):
    assert (
        len(read(header + "\n" + "It came late and it was broken.\nI would buy this one again.\n" * 9)) == 18
    )


def test_several_sheets_need_a_choice():
    book = workbook(First=[["a", "b"], [1, 2]], Second=[["c", "d"], [3, 4]], Empty=[])
    assert place(refusal(read, book)) == place(refusal(read, book, sheet="Third")) == {"field": "sheet"}
    assert read(book, sheet="second").names == read(book, sheet=1).names == ["c", "d"]


def test_a_sheet_places_its_errors_by_its_own_row_numbers():
    book = workbook(
        Data=[[], [None, "a", "y"], [None, 1, "u"], [], [None, "#N/A", "v"], [None, "#DIV/0!", "v"]]
    )
    assert place(refusal(ask, book, learn("a,y\n1,u\n2,v\n").schema)) == {"row": 2, "column": "a", "line": 6}


def test_a_merged_cell_belongs_to_each_of_its_rows():
    book = workbook(
        lambda book: book["Data"].merge_cells("A2:A3"), Data=[["g", "n"], ["p", 1], [None, 2], [None, 3]]
    )
    assert cells(read(book))["g"] == ["p", "p", None]


@pytest.mark.parametrize(
    "content", [b"%PDF-1.7", b"\xd0\xcf\x11\xe0\xa1", with_part(b"PK\5\6" + bytes(18), "a.csv", bytes)]
)
def test_a_file_of_another_kind_is_a_415(content):
    assert refusal(read, content).status == 415


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused(name):
    chance, refused = random.Random(0), 0
    for trial in range(40):
        content = bytearray(
            FILES[name][: chance.randrange(len(FILES[name]))] if trial % 4 == 0 else FILES[name]
        )
        for _ in range(2 if content else 0):
            content[chance.randrange(len(content))] = chance.randrange(256)
        try:
            learn(bytes(content))
        except ApiError as error:
            refused += 1
            assert 400 <= error.status < 500
    assert refused


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("limit", "most"), [("max_rows", 4), ("max_columns", 6), ("max_cells", 24)])
def test_a_table_may_reach_a_limit_but_not_pass_it(name, limit, most):
    assert len(read(FILES[name], limits=Limits(**{limit: most}))) == 4
    assert refusal(read, FILES[name], limits=Limits(**{limit: most - 1})).status == 413


LONG_STRING = with_part(
    workbook(Data=[["a", "b"], [1, 2]]),
    "xl/sharedStrings.xml",
    lambda _: b"<sst><si><t>" + b"x" * 30_000 + b"</t></si></sst>",
)
SWOLLEN = {
    "gzip": lambda: gzip.compress(b"a,b\n" + b"1,2\n" * 10**6),
    "long sheet": lambda: with_rows(b"<row><c><v>1</v></c></row>" * 10**5),
    "far cell": lambda: with_rows(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    "far row": lambda: with_rows(b'<row r="1048576">' + b"<c><v>1</v></c>" * 9 + b"</row>"),
    "shared string": lambda: with_rows(b'<row><c t="s"><v>0</v></c></row>' * 100, LONG_STRING),
    "parquet": lambda: parquet({"a": ["x" * 10_000] * 1000}),
    "parquet prefixes": lambda: delta_parquet(["x" * 10_000] * 1000, "DELTA_BYTE_ARRAY"),
    "arrow dictionary": lambda: arrow({"a": pa.array(["x" * 10_000] * 1000).dictionary_encode()}),
    "arrow file": lambda: arrow({"a": [0] * 10**6}, compression="zstd"),
}


@pytest.mark.parametrize("name", SWOLLEN)
def test_a_small_file_that_unpacks_huge_is_a_413(name):
    content = SWOLLEN[name]()
    assert len(content) < 100_000 and refusal(read, content, limits=MEGABYTE).status == 413


@pytest.mark.parametrize("new", [pyarrow.ipc.new_file, pyarrow.ipc.new_stream])
def test_compressed_arrow_is_measured_before_it_is_unpacked(new):
    content = arrow({"a": [0] * 1000, "b": pa.array(["x" * 5000] * 1000).dictionary_encode()}, new, "zstd")
    assert sum(arrow_size.unpacked_sizes(pa.py_buffer(content))) == pytest.approx(17_000, abs=100)


def test_a_formatted_empty_cell_far_away_costs_nothing():
    assert len(read(with_rows(b'<row r="1048576"><c r="XFD1048576" s="0"/></row>'), limits=MEGABYTE)) == 1


def test_rows_with_few_keys_in_common_are_refused_before_they_fill_a_grid():
    assert (
        "keys" in refusal(table_of_rows, [{f"k{index}": 1} for index in range(2000)], None, Limits()).detail
    )


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    monkeypatch.setattr(reader, "BATCH_ROWS", 3)
    monkeypatch.setattr(json_body, "BATCH_BYTES", 64)
    for module in (delimited, parquet_arrow, sheets):
        monkeypatch.setattr(module, "BATCH_CELLS", 16)


def joined(batches):
    return {name: [value for batch in batches for value in batch[name]] for name in batches[0]}


@pytest.mark.parametrize("name", FILES)
def test_batches_of_any_format_add_up_to_the_file(name, small_batches):
    batches = score(FILES[name], learn(FILES["csv"]).schema)
    assert len(batches) > 1 and joined(batches) == EXPECTED


@pytest.mark.parametrize(
    "empty",
    [
        lambda name: f"{name},m\n,\n",
        lambda name: f"{name},m\n",
        lambda name: parquet({name: pa.array([], pa.float64())}),
        lambda name: arrow({name: []}, pyarrow.ipc.new_stream),
        lambda name: workbook(Data=[[name, "m"]]),
    ],
)
def test_a_file_without_rows_gets_no_predictions_if_it_has_the_columns(empty):
    schema = learn("n,y\n1,a\n2,b\n").schema
    assert score(empty("n"), schema) == []
    assert place(refusal(score, empty("other"), schema)) == {"column": "n"}
    assert place(refusal(read, empty("n"))) == {"field": "rows"}


def test_a_large_workbook_is_scored_from_a_process_that_does_not_stay(monkeypatch):
    monkeypatch.setattr(sheets, "LARGE_BYTES", 0)
    monkeypatch.setattr(sheets, "SheetTable", None)  # in this process
    schema, before = learn(FILES["csv"]).schema, psutil.Process().children()
    assert joined(score(FILES["xlsx"], schema)) == EXPECTED
    numbers = learn("n,c,y\n1,p,a\n2,q,b\n").schema
    bad_cell = workbook(data=[["n", "c"], [1, "p"], [], ["abc", "q"]])
    assert place(refusal(score, bad_cell, numbers)) == {"row": 1, "column": "n", "line": 4}
    assert place(refusal(score, bad_cell, numbers, sheet="other")) == {"field": "sheet"}
    assert psutil.Process().children() == before


def signalled_scoring(monkeypatch, number):
    """Signals the workbook's process after the first batch, while the second is too large for the pipe."""
    monkeypatch.setattr(sheets, "LARGE_BYTES", 0)
    schema, before = learn("n,y\n1,a\n2,b\n").schema, psutil.Process().children()
    header = ["n", *(f"c{index}" for index in range(999))]
    content = workbook(data=[header, *([row, "x" * 4000] for row in range(200))])

    def count_rows(path):
        batches = score_file(path, Reading(), Limits(), schema)
        first, _ = next(batches)
        (child,) = set(psutil.Process().children()) - set(before)
        child.send_signal(number)
        return len(first) + sum(len(table) for table, _ in batches)

    return through_file(content, count_rows)


def test_a_workbook_is_scored_to_its_end_while_the_service_stops(monkeypatch):
    assert signalled_scoring(monkeypatch, signal.SIGTERM) == 200


def test_a_killed_workbook_process_is_named_as_the_cause(monkeypatch):
    error = refusal(signalled_scoring, monkeypatch, signal.SIGKILL)
    assert error.status == 503 and "memory" in error.detail


def test_the_rows_of_a_request_are_scored_in_batches(small_batches):
    schema = learn("n,y\n1,a\n2,b\n").schema

    def batches(cells):
        rows = parse_json(json.dumps({"rows": [[cell] for cell in cells]}).encode())["rows"]
        return [values(frame) for _, frame in score_rows(rows, Reading(), Limits(), schema)]

    assert joined(batches(range(900))) == {"n": list(range(900))}
    assert place(refusal(batches, [*range(900), "abc"])) == {"row": 900, "column": "n"}


def test_a_late_cell_settles_the_meaning_of_early_batches(small_batches):
    schema = learn("n,d,y\n1.5,12/25/2024,a\n2,12/26/2024,b\n").schema
    content = "n;d\n" + "1,234;03/04/2026\n" * 20 + '\n;\n"0,5\n";25/04/2026\n'
    batches = score(content, schema)
    assert len(batches) > 2 and joined(batches) == ask(content, schema)
    assert (batches[0]["n"][0], batches[0]["d"][0]) == (1.234, 1775174400)


@pytest.mark.parametrize("last", ["abc,p", "1", '"1,5",p', "40,Total"])
def test_a_bad_last_row_has_its_place_in_the_whole_file(last, small_batches):
    schema = learn("n,c,y\n1,p,a\n2,q,b\n").schema
    content = "n,c\n,\n" + "1,p\n" * 40 + last + "\n"
    content = content.replace("1,p", "1.0,p", 1)
    error = refusal(score, content, schema)
    assert error.errors == refusal(ask, content, schema).errors
    assert (place(error)["row"], place(error)["line"]) == (40, 43)


def test_a_large_file_still_gives_lines_once_it_is_deleted():
    error = refusal(learn, "x,y\n" + "".join(f"{index}.5,a\n" for index in range(120_000)) + "oops,b\n")
    assert place(error) == {"row": 120_000, "column": "x", "line": 120_002}


def test_warming_up_needs_no_disk(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/nonexistent")
    assert warm_up() is None
