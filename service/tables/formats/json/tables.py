"""Tables from rows or columns of Python values: JSON, JSON Lines and tensors."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import orjson

from service.errors import ApiError
from service.table_profile import Layout
from service.tables.cells.spelling import clean
from service.tables.column import Column, Origin, column_of_values
from service.tables.formats.json.body import (
    LONGEST_ROW,
    MIXED_ROWS,
    JsonRows,
    in_batches,
    parse_document,
    tidied,
)
from service.tables.formats.json.errors import line_at, unreadable
from service.tables.options import Limits, Reading
from service.tables.table import Table, distinct_names, no_rows, positional_names

_SPARSEST = 20  # cells of the table for each cell sent, beyond which its rows share too few keys
_ABSENT_KEY = "the key is absent. Send null for a missing cell, or train with the column in `exclude`."
_FILLED_LINE = re.compile(rb"\S[^\r\n]*")


def table_of_rows(rows: JsonRows | list[Any], columns: Sequence[str] | None, limits: Limits) -> Table:
    """Return rows that are all objects or all arrays as a table. `columns` names the cells of arrays."""
    limits.check_shape(len(rows), 0)
    return next(_tables(_batches(rows), columns, limits, Origin(), whole=True))


def row_batches(rows: JsonRows | list[Any], reading: Reading, limits: Limits) -> Iterator[Table]:
    """Yield the rows of a request as tables of bounded size, and nothing if there are no rows."""
    limits.check_shape(len(rows), 0)
    tables = _tables(_batches(rows), reading.columns, limits, Origin(), whole=False) if len(rows) else ()
    return (replace(table, reading=reading) for table in tables)


def table_of_columns(columns: Mapping[str, np.ndarray | Sequence[Any]], limits: Limits) -> Table:
    """Return named columns, such as tensors, as a table. NaN is a missing cell."""
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1:
        raise ApiError.at(422, f"The columns differ in length, from {min(lengths)} to {max(lengths)} rows.")
    if not any(lengths):
        raise no_rows()
    limits.check_shape(max(lengths), len(columns))
    names = distinct_names(list(columns))
    built = [column_of_values(*column, Origin()) for column in zip(names, columns.values(), strict=True)]
    return Table(built, {"format": "json", "header": True})


def json_batches(data: bytes, reading: Reading, limits: Limits, whole: bool) -> Iterator[Table]:
    """Read a file that holds a request body, an array of rows, or one row a line."""
    rows, document = (None, {}) if _is_json_lines(data) else _rows_of_document(data, limits)
    names = document.get("columns") or reading.columns
    if not isinstance(names, list | tuple | None) or not all(isinstance(name, str) for name in names or ()):
        raise ApiError.at(422, "`columns` must be a list of names.", field="columns")
    if not isinstance(labels := document.get("labels"), list | None):
        raise ApiError.at(422, "`labels` must be a list.", field="labels")

    if rows is None:
        batches, origin = (
            _batches_of_lines(data),
            Origin(0, lambda row: line_at(data, _line_start(data, row))),
        )
    else:
        limits.check_shape(len(rows), 0)
        batches, origin = _batches(rows), Origin()
    for table in _tables(batches, names, limits, origin, whole):
        layout: Layout = {**table.layout, "format": "jsonl" if rows is None else "json"}
        yield replace(table, layout=layout, reading=reading, labels=labels)


def _is_json_lines(data: bytes) -> bool:
    """Tell whether the first line is a whole value, with more after it."""
    lines = _FILLED_LINE.finditer(data)
    first = next(lines)
    if first.end() - first.start() > LONGEST_ROW or not (second := next(lines, None)):
        return False
    try:
        orjson.loads(first[0])
    except orjson.JSONDecodeError:
        return first[0].rstrip().endswith(b"}") and data[second.start()] == ord("{")
    return True


def _rows_of_document(data: bytes, limits: Limits) -> tuple[JsonRows | list[Any], dict[str, Any]]:
    document = parse_document(data, dict.fromkeys(("rows", "labels", "columns")), limits, has_options=False)
    if isinstance(document, JsonRows | list):
        return document, {}
    if isinstance(document.get("rows"), JsonRows | list):
        return document["rows"], document
    if "rows" in document or all(isinstance(value, list | dict) for value in document.values()):
        message = 'A JSON table is an array of rows, one row a line, or an object with that array in "rows".'
        raise ApiError.at(422, message, field="rows")
    return [document], {}


def _batches(rows: JsonRows | list[Any]) -> Iterator[list[Any]]:
    return rows.batches() if isinstance(rows, JsonRows) else iter([rows])


def _batches_of_lines(data: bytes) -> Iterator[list[Any]]:
    done = 0
    for lines in in_batches(line[0] for line in _FILLED_LINE.finditer(data)):
        rows: list[Any] = []
        try:
            rows.extend(map(orjson.loads, lines))
        except orjson.JSONDecodeError as error:
            row = done + len(rows)
            offset = _line_start(data, row) + len(error.doc[: error.pos].encode())
            raise unreadable(data, offset, error.msg, row) from None
        yield tidied(rows, b",".join(lines))
        done += len(rows)


def _line_start(data: bytes, row: int) -> int:
    return next(islice(_FILLED_LINE.finditer(data), row, None)).start()


def _tables(
    batches: Iterable[list[Any]], names: Sequence[str] | None, limits: Limits, origin: Origin, whole: bool
) -> Iterator[Table]:
    """Yield a table for each batch or, if `whole`, one for all. Limits are checked as the rows are built."""
    held: list[Any] = []
    for rows in batches:
        width = len(rows[0]) if rows and type(rows[0]) in (list, dict) else 0
        limits.check_shape(origin.first_row + len(held) + len(rows), width if whole else 0)
        if whole:
            held += rows
        else:
            yield _table(rows, names, limits, origin)
            origin = origin._replace(first_row=origin.first_row + len(rows))
    if whole:
        table = _table(held, names, limits, origin)
        held.clear()  # the caller may keep this generator while it works on the table
        yield table


def _table(rows: list[Any], names: Sequence[str] | None, limits: Limits, origin: Origin) -> Table:
    if not rows:
        raise no_rows()
    kind = type(rows[0])
    if kind not in (list, dict):
        raise origin.error(0, None, MIXED_ROWS)
    if len(set(map(type, rows))) > 1:
        raise origin.error([type(row) is kind for row in rows].index(False), None, MIXED_ROWS)
    columns = _of_objects(rows, limits, origin) if kind is dict else _of_arrays(rows, names, limits, origin)
    if not columns:
        raise origin.error(0, None, "the row is empty.")
    return Table(columns, {"format": "json", "header": kind is dict or names is not None})


def _key_names(keys: Iterable[str]) -> list[str]:
    """Return each key as a cleaned column name, unless cleaning would make two alike."""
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
    if set(map(len, rows)) != {width}:
        row = [len(cells) == width for cells in rows].index(False)
        against = "the first row has" if names is None else "`columns` names"
        raise origin.error(row, None, f"there are {len(rows[row])} values, but {against} {width}.")
    names = distinct_names(names or positional_names(width))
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
