"""Tables from rows or columns of Python values: JSON, JSON Lines and tensors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from service.errors import ApiError
from service.tables.cells.spelling import clean
from service.tables.column import Column, Origin, column_of_arrow, column_of_values
from service.tables.formats.json_body import BATCH_PIECES, JsonRows, advice_on, parse_document, syntax_message
from service.tables.options import Limits, Reading
from service.tables.scan.grid import LONGEST_LINE, Content, first_line, groups_of, pieces_of_lines
from service.tables.scan.json_rows import ScannedRows, scan_rows
from service.tables.source_text import text_lines
from service.tables.table import Table, distinct_names, no_rows, positional_names

_SPARSEST = 20  # cells of the table for each cell sent, beyond which its rows share too few keys
BATCH_CELLS = 500_000
_ABSENT_KEY = "the key is absent. Send null for a missing cell, or train with the column in `exclude`."

Rows = JsonRows | ScannedRows | list[Any]


def table_of_rows(rows: JsonRows | list[Any], columns: Sequence[str] | None, limits: Limits) -> Table:
    return _table(rows, columns, limits, Origin())


def table_of_columns(columns: Mapping[str, np.ndarray | Sequence[Any]], limits: Limits) -> Table:
    """NaN is a missing cell."""
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1:
        raise ApiError.at(422, f"The columns differ in length, from {min(lengths)} to {max(lengths)} rows.")
    if not any(lengths):
        raise no_rows()
    limits.check_shape(max(lengths), len(columns))
    built = []
    for name, values in zip(distinct_names(list(columns)), columns.values(), strict=True):
        if isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biuf":
            built.append(column_of_arrow(name, pa.array(values), Origin()))
        else:
            built.append(
                column_of_values(
                    name, values.tolist() if isinstance(values, np.ndarray) else values, Origin()
                )
            )
    return Table(built, {"format": "json", "header": True})


def json_batches(data: Content, reading: Reading, limits: Limits, whole: bool) -> Iterator[Table]:
    """A file that holds a request body, an array of rows, or one row a line."""
    lines = _is_json_lines(data)
    rows, document = (None, {}) if lines else _rows_of_document(data)
    names = document.get("columns") or reading.columns
    if not isinstance(names, list | tuple | None) or not all(isinstance(name, str) for name in names or ()):
        raise ApiError.at(422, "`columns` must be a list of names.", field="columns")
    if not isinstance(labels := document.get("labels"), list | None):
        raise ApiError.at(422, "`labels` must be a list.", field="labels")

    if rows is None:
        origin = Origin(0, lambda row: next(islice(_numbered_lines(data), row, None))[0])
        tables = _tables(_batches_of_lines(data, limits, whole), names, limits, origin)
    else:
        limits.check_shape(len(rows), 0)
        tables = _tables([rows] if whole else rows.batches(), names, limits, Origin())
    for table in tables:
        layout = {**table.layout, "format": "jsonl" if lines else "json"}
        yield replace(table, layout=layout, reading=reading, labels=labels)


def row_batches(rows: JsonRows | list[Any], reading: Reading, limits: Limits) -> Iterator[Table]:
    limits.check_shape(len(rows), 0)
    batches = rows.batches() if isinstance(rows, JsonRows) else [rows]
    return (replace(table, reading=reading) for table in _tables(batches, reading.columns, limits, Origin()))


def _tables(
    batches: Iterable[Rows], names: Sequence[str] | None, limits: Limits, origin: Origin
) -> Iterator[Table]:
    for batch in batches:
        yield (table := _table(batch, names, limits, origin))
        origin = origin._replace(first_row=origin.first_row + len(table))


def _batches_of_lines(data: Content, limits: Limits, whole: bool) -> Iterator[ScannedRows | list[Any]]:
    pieces, done = pieces_of_lines(data)[0], 0
    limits.check_shape(sum(piece.rows for piece in pieces), 0)
    for group in groups_of(pieces, len(pieces) if whole else BATCH_PIECES):
        if not (rows := scan_rows(data, group, lines=True, limits=limits)):
            break  # orjson takes over from the first row that the scanner has not delivered
        yield rows
        done += len(rows)
    else:
        return
    parsed = islice(_parse_lines(data), done, None)
    size = None if whole else _batch_rows(next(_parse_lines(data)))
    yield from iter(lambda: list(islice(parsed, size)), [])


def _batch_rows(first: Any) -> int:
    return max(1, BATCH_CELLS // max(8, len(first) if isinstance(first, list | dict) else 1))


def _is_json_lines(data: Content) -> bool:
    """Whether the first line is a whole value, with more after it."""
    first = first_line(data)
    second = first_line(data, first.stop)
    if second.start == len(data) or first.stop - first.start >= LONGEST_LINE:
        return False
    try:
        orjson.loads(data[first])
    except orjson.JSONDecodeError:
        return data[first].rstrip().endswith(b"}") and data[second.start] == ord("{")
    return True


def _rows_of_document(data: Content) -> tuple[JsonRows, dict[str, Any]]:
    document = parse_document(data)
    if isinstance(document, JsonRows):
        return document, {}
    if isinstance(document.get("rows"), JsonRows):
        return document["rows"], document
    if "rows" in document or all(isinstance(value, list | dict) for value in document.values()):
        message = 'A JSON table is an array of rows, one row a line, or an object with that array in "rows".'
        raise ApiError.at(422, message, field="rows")
    return JsonRows([document]), {}


def _numbered_lines(data: Content) -> Iterator[tuple[int, str]]:
    lines = enumerate(text_lines(data), 1)
    return ((number, line) for number, line in lines if not line.isspace())


def _parse_lines(data: Content) -> Iterator[Any]:
    for row, (number, line) in enumerate(_numbered_lines(data)):
        try:
            yield orjson.loads(line)
        except orjson.JSONDecodeError as error:
            message = syntax_message(number, error.colno, error.msg, advice_on(line[error.pos :], error.msg))
            raise ApiError.at(400, message, row=row, line=number) from None


def _table(rows: Rows, names: Sequence[str] | None, limits: Limits, origin: Origin) -> Table:
    if not len(rows):
        raise no_rows()
    limits.check_shape(origin.first_row + len(rows), 0)
    if isinstance(rows, JsonRows):
        rows = rows.scanned(limits) or rows.to_list()
    if isinstance(rows, ScannedRows):
        return _of_scanned(rows, names, limits, origin)
    kind = type(rows[0])
    if kind not in (list, dict) or len(set(map(type, rows))) > 1:
        row = next(
            row for row, cells in enumerate(rows) if type(cells) is not kind or kind not in (list, dict)
        )
        raise origin.error(row, None, "the rows must be all objects or all arrays, as in [[1, 2], [3, 4]].")
    columns = _of_objects(rows, limits, origin) if kind is dict else _of_arrays(rows, names, limits, origin)
    if not columns:
        raise origin.error(0, None, "the row is empty.")
    return Table(columns, {"format": "json", "header": kind is dict or names is not None})


def _of_scanned(rows: ScannedRows, names: Sequence[str] | None, limits: Limits, origin: Origin) -> Table:
    width = len(rows.values)
    limits.check_shape(len(rows), width)
    columns = []
    for index, name in enumerate(
        _key_names(rows.keys) if rows.keys else _array_names([width], names, origin)
    ):
        if rows.holds_numbers[index]:
            cells = pa.array(rows.values[index], from_pandas=True)  # which takes NaN for null
            typed = cells.cast(pa.int64()) if rows.holds_integers(index) else cells
            columns.append(Column(name, pa.chunked_array([typed]), origin))
        else:
            distinct, codes = rows.cells(index)
            columns.append(column_of_values(name, distinct, origin).take(codes))
    return Table(columns, {"format": "json", "header": bool(rows.keys) or names is not None})


def _array_names(lengths: list[int], names: Sequence[str] | None, origin: Origin) -> list[str]:
    """Refuses rows of these lengths unless they fit each other and the names."""
    width = lengths[0] if names is None else len(names)
    if set(lengths) != {width}:
        row = next(row for row, length in enumerate(lengths) if length != width)
        against = "the first row has" if names is None else "`columns` names"
        raise origin.error(row, None, f"there are {lengths[row]} values, but {against} {width}.")
    return distinct_names(names or positional_names(width))


def _key_names(keys: Iterable[str]) -> list[str]:
    """Cleaned, unless that would make two alike."""
    names, taken = [], set(keys)
    for key in keys:
        names.append(key if clean(key) in taken else clean(key))
        taken.add(names[-1])
    return names


def _of_arrays(
    rows: list[list[Any]], names: Sequence[str] | None, limits: Limits, origin: Origin
) -> list[Column]:
    width = len(rows[0] if names is None else names)
    limits.check_shape(len(rows), width)
    names = _array_names(list(map(len, rows)), names, origin)
    cells = list(chain.from_iterable(rows))
    return [column_of_values(name, cells[index::width], origin) for index, name in enumerate(names)]


def _of_objects(rows: list[dict[str, Any]], limits: Limits, origin: Origin) -> list[Column]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    limits.check_shape(len(rows), len(keys))
    sent = sum(map(len, rows))
    if len(rows) * len(keys) > max(1_000_000, _SPARSEST * sent):
        raise ApiError.at(
            422, "The rows have few keys in common. Every row must carry every column.", field="rows"
        )
    columns = []
    for key, name in zip(keys, _key_names(keys), strict=True):
        column = column_of_values(name, [row.get(key) for row in rows], origin)
        if sent < len(rows) * len(keys) and (
            lacking := [index for index, row in enumerate(rows) if key not in row]
        ):
            column = replace(column, fault=(lacking[0], _ABSENT_KEY))
        columns.append(column)
    return columns
