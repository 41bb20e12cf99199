"""The compiled scanners against the general readers: Python's csv module, orjson and `float`."""

import json
import math
import random
import struct
from contextlib import ExitStack
from decimal import Decimal
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.errors import ApiError
from service.tables import (
    Roles,
    build_problem,
    column,
    delimited,
    frame_of_rows,
    json_body,
    json_tables,
    parse_json,
    warm_up,
)
from service.tables.scan import grid, json_rows, records, spans
from tests.service.tables.helpers import LIMITS, cells, labels, learn, place, read, refusal, score, values

GENERAL = [
    (delimited, "can_scan", lambda _: False),
    (json_body, "_SMALL", math.inf),
    (json_tables, "scan_rows", lambda *_, **__: None),
]


def outcome(function, patches):
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(mock.patch.object(*patch))
        try:
            return repr(function())  # which tells -0.0 from 0.0, and 1 from 1.0
        except ApiError as error:
            return error.status, place(error)


def assert_alike(function, piece_bytes):
    scanning = [(grid, "PIECE_BYTES", piece_bytes), (json_body, "_SMALL", 0)]
    assert outcome(function, scanning) == outcome(function, GENERAL)


def everything(content, **reading):
    """All that a table can be asked for."""
    table = read(content, **reading)
    try:
        problem, schema, warnings = build_problem(table, Roles(target=table.names[-1]), LIMITS)
        learned = values(problem.frame), labels(problem), schema, warnings
    except ApiError as error:
        learned = error.document()
    return learned, table.profile(), cells(table)


def spellings_of_numbers(seed):
    """Of every length and size, with many at or next to the middle between two floats."""
    draw = random.Random(seed)
    for _ in range(4000):
        any_float = struct.unpack("d", struct.pack("q", draw.randrange(0x7FE << 52)))[0]
        usual = draw.gauss(0, 1) * 10 ** draw.randint(-8, 18)
        middle = (Decimal(usual) + Decimal(math.nextafter(usual, math.inf))) / 2
        yield from (repr(any_float), repr(usual), f"{usual:.18e}", f"{middle:.18e}", f"{middle:.16e}")
        yield f"{draw.uniform(-1, 1) * 10 ** draw.randint(0, 7):.{draw.randint(0, 8)}f}"
        yield str(draw.randrange(10 ** draw.randint(1, 21)))


def test_a_scanned_number_is_the_nearest_float():
    texts = [*spellings_of_numbers(0), "9007199254740993", "9223372036854775808", "0e999", "1e23", "-0"]
    line = ",".join(texts).encode()
    columns = records.scan_records(line, [grid.Piece(0, len(line), 1)], len(texts), ",")
    scanned = {
        text: fields.values[0] for text, fields in zip(texts, columns, strict=True) if fields.numbers()
    }
    assert len(scanned) > 0.9 * len(texts)
    assert {text: value.hex() for text, value in scanned.items()} == {t: float(t).hex() for t in scanned}


@pytest.mark.parametrize("stale", b".,")
def test_what_a_buffer_held_before_does_not_change_a_columns_type(stale, monkeypatch):
    room = spans.Spans.room
    monkeypatch.setattr(spans.Spans, "room", lambda self: np.full_like(room(self), stale))
    content = "id,size,y\n" + "".join(f"{10**21 + row},{row % 7},{row % 2}\n" for row in range(60))
    assert learn(content).schema.names == ["size"]


PIECES = st.sampled_from([1, 16, 1 << 19])
FAMILIES = [
    ["0", "1", "-7", "12345678", "-1234567", "123456789", "9007199254740993", "+3", "-0", "1e3"],
    ["0.5", "-12.25", "1.500", "12.345", "0.125", "1234.567", ".5", "5.", "1.5E-3", "0.1234567890123456789"],
    ["1.500", "12.345", "7"],
    ['"0,5"', '"1,500"', '"-2,25"', "3"],
    ["007", "07", "7", "0", "00.5"],
    ["red", "Red", " red ", '"red"', "a long level", "a long lever", '"say ""hi"""', "Köln", '5" nail'],
    ["2024-01-31", "2024-02-01T10:00", "3 Mar 2024"],
]
ODD = [
    "",
    " ",
    '""',
    "NA",
    "Na",
    "n/a",
    "?",
    "-",
    " 2 ",
    '" 2"',
    "\t2",
    "1e999",
    "inf",
    "1e",
    "1.2.3",
    "5%",
    "2\0",
]
COLUMN = st.sampled_from(FAMILIES).flatmap(
    lambda family: st.lists(st.sampled_from(ODD), max_size=2).map(
        lambda odd: st.sampled_from(3 * family + odd)
    )
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data(), st.lists(COLUMN, min_size=2, max_size=3), st.sampled_from(",;|"), PIECES)
def test_a_scanned_table_is_typed_as_the_general_reader_types_it(data, columns, delimiter, piece_bytes):
    rows = data.draw(st.lists(st.tuples(*columns), min_size=1, max_size=8))
    end = data.draw(st.sampled_from(["\n", "\r\n", "\r", "\n\n"]))
    content = end.join(map(delimiter.join, ["abc"[: len(columns)], *rows]))
    content = content.replace('"0,5"', "0,5") if delimiter != "," else content
    assert_alike(lambda: everything(content, header=True, delimiter=delimiter), piece_bytes)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.lists(
        st.sampled_from(
            ["1,x\n", '"p,q",2\r\n', "a", " ", ",", '"', '""', "\n", "\r", "é", "\0", "\t", "12345678"]
        ),
        max_size=12,
    ),
    PIECES,
)
def test_any_text_is_split_as_the_csv_module_splits_it(fragments, piece_bytes):
    content = "a,b\n1,2\n" + "".join(fragments)
    assert_alike(lambda: everything(content, header=True, delimiter=","), piece_bytes)


JSON_FAMILIES = [
    ["0", "1", "-7", "123456789012", "null"],
    ["0.5", "-12.25", "1.0", "3", "1e3", "-0.0", "0.30000000000000004", "null"],
    ['"red"', '" red"', '"r\\u0065d"', '"a, \\"b\\": [c]"', '"Köln\\\\"', '""', '"1,5"', "null"],
    ["true", "false", "null"],
]
JSON_ODD = [
    "-0",
    "9007199254740993",
    "1" * 25,
    "1e999",
    "01",
    "1.",
    ".5",
    "+1",
    "NaN",
    "nul",
    '"2"',
    "[1]",
    "{}",
    "",
]
JSON_COLUMN = st.sampled_from(JSON_FAMILIES).flatmap(
    lambda family: st.lists(st.sampled_from(JSON_ODD), max_size=1).map(
        lambda odd: st.sampled_from(3 * family + odd)
    )
)
DAMAGE = st.none() | st.tuples(st.integers(12, 120), st.sampled_from(["", *',"[]{}\\ \na']))


def json_rows_text(data, columns, between):
    gap, objects = data.draw(st.sampled_from(["", " ", "\t"])), data.draw(st.booleans())
    rows = []
    for row in data.draw(st.lists(st.tuples(*columns), min_size=2, max_size=6)):
        pairs = [f'"{key}"{gap}:{gap}{cell}' for key, cell in zip("abc", row, strict=False)]
        rows.append("{%s}" % f",{gap}".join(pairs) if objects else "[%s]" % f"{gap},".join(row))  # noqa: UP031
    return between.join(rows)


def damaged(text, damage):
    return text[: damage[0]] + damage[1] + text[damage[0] + 1 :] if damage else text


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.data(), st.lists(JSON_COLUMN, min_size=2, max_size=3), DAMAGE, PIECES)
def test_scanned_json_is_the_table_that_orjson_reads(data, columns, damage, piece_bytes):
    frame, between = data.draw(
        st.sampled_from(
            [("[%s]", ","), ('{"rows": [\n%s\n], "a": [1]}', ",\n"), ("%s\n", "\n"), ("%s", " \r\n\n")]
        )
    )
    content = damaged(frame % json_rows_text(data, columns, between), damage)
    assert_alike(lambda: everything(content), piece_bytes)


SCHEMAS = [
    learn(f"a,b,y\n{first},u\n{second},v\n").schema for first, second in [("1,2", "3,4"), ("1,p", "2,q")]
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data(), st.lists(JSON_COLUMN, min_size=2, max_size=3), st.sampled_from(SCHEMAS), DAMAGE, PIECES)
def test_a_scanned_request_is_predicted_and_spooled_as_a_parsed_one(
    data, columns, schema, damage, piece_bytes
):
    body = damaged(f'{{"rows": [{json_rows_text(data, columns, ", ")}]}}', damage).encode()
    assert_alike(lambda: values(frame_of_rows(parse_json(body)["rows"], None, schema, LIMITS)), piece_bytes)
    assert_alike(lambda: json.loads(parse_json(body)["rows"].text()), piece_bytes)


@pytest.mark.parametrize("before", ['"params": {"rows": [[0]]}', '"rows": [[0]]', '"x\\"rows": [[0]]'])
def test_only_a_documents_own_last_rows_are_its_table(before):
    rows = [[index] for index in range(2000)]
    assert parse_json(f'{{{before}, "rows": {rows}}}'.encode())["rows"].to_list() == rows


@pytest.mark.parametrize("fault", ["[1 2]", "[1, NaN]", '[1, "é" x]', '[1, "open]', "[1, 2}", "[1, 2]]", ""])
def test_a_fault_in_a_late_piece_has_its_place_in_the_whole_body(fault):
    body = ('{"name": "é", "rows": [\n' + "[1, 2],\n" * 900 + fault + ",\n[3, 4]]}").encode()

    def detail():
        return refusal(lambda: parse_json(body)["rows"].to_list()).detail

    assert "line 90" in outcome(detail, GENERAL)
    assert_alike(detail, 64)


ROWS = [{"n": index / 8, "c": "pq"[index % 2], "y": index % 2} for index in range(500)]
FILES = {
    "csv": "n,c,y\n" + "".join('{n}, "{c}",{y}\r\n'.format(**row) for row in ROWS),
    "json": json.dumps(ROWS, indent=2),
    "jsonl": "\n".join(map(json.dumps, ROWS)),
}


@pytest.mark.parametrize("name", FILES)
def test_a_regular_file_never_reaches_a_general_reader(name, monkeypatch):
    monkeypatch.setattr(grid, "PIECE_BYTES", 256)
    for owner, general in [
        (delimited.DelimitedText, "_is_case"),
        (json_tables, "_of_objects"),
        (column, "cast_numbers"),
    ]:
        monkeypatch.setattr(owner, general, mock.Mock(side_effect=AssertionError))
    problem, schema, _ = learn(FILES[name])
    assert values(problem.frame) == {key: [row[key] for row in ROWS] for key in "nc"}
    batches = score(FILES[name], schema)
    assert len(batches) > 2 and [n for batch in batches for n in batch["n"]] == [row["n"] for row in ROWS]


def test_warming_up_compiles_every_scanner_for_good():
    kernels = [grid.count_lines, records._scan, records._unquote, spans.fill_keys, spans._number_distinct]
    kernels += [json_rows._walk, json_rows._scan, json_rows._join]
    warm_up()
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
    for content in (
        *FILES.values(),
        FILES["csv"] + ",,\n" + FILES["csv"][6:] * 200,
        json.dumps([[1, "a"]] * 999),
    ):
        read(content).profile()
    parse_json(bytearray(json.dumps({"rows": ROWS}).encode()))["rows"].scanned(LIMITS)
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)


SPANNING = ['"a\nb"', '"a\r\nb"', '"\n\nc,d"', '"1\n"', '"e ""f""\rg" ', ' "é\n;"', '"a b"', "a", "1", ""]
BROKEN = ['"\n"', '" \n\t"', '"a\nb"c', '"open', '5" nail', '"x"y', '"\n""', "a,b"]


@pytest.mark.parametrize("seed", range(60))
def test_cells_that_span_lines_are_read_as_the_general_reader_reads_them(seed):
    draw = random.Random(seed)
    choices = 6 * SPANNING + draw.sample(BROKEN, seed % 2)
    rows = [",".join([*draw.choices(choices, k=2), draw.choice(["u", "v", ""])]) for _ in range(30)]
    content = draw.choice(["\n", "\r\n", "\n\n"]).join(["a,b,y", "p,q,u", "r,s,v", *rows])
    schema = learn("a,b,y\np,q,u\nr,s,v\n").schema

    def scored():
        return [row for batch in score(content, schema) for row in zip(*batch.values(), strict=True)]

    for use in (lambda: everything(content), scored):
        assert_alike(use, draw.choice([1, 16, 1 << 19]))


def test_cells_that_span_lines_stay_with_the_scanner():
    table = read('note,y\n"one\r\ntwo",u\n"three",v\n')
    assert isinstance(table.columns[0], column.ScannedColumn)
    assert table.columns[0].cells.to_pylist() == ["one\r\ntwo", "three"]
