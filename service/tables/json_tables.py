"""Tables from rows or columns of Python values: JSON, JSON Lines and tensors."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from service.errors import Refusal
from service.tables.column import Column, Origin, column_of_arrow, column_of_values
from service.tables.json_body import JsonRows, parse_document
from service.tables.options import Limits, Reading
from service.tables.spelling import clean
from service.tables.table import Table, distinct_names, no_rows, positional_names

_LARGEST_EXACT_INTEGER = 2.0**53
_SPARSEST = 20  # cells of the table for each cell sent, beyond which its rows share too few keys
_FIRST_LINE = re.compile(rb"\s*([^\r\n]*)\s*")
BATCH_CELLS = 500_000
_ABSENT_KEY = "the key is absent. Send null for a missing cell, or train with the column in `exclude`."


def table_of_rows(rows: JsonRows | list[Any], columns: Sequence[str] | None, limits: Limits) -> Table:
    return _table(rows, columns, limits, Origin())


def table_of_columns(columns: Mapping[str, np.ndarray | Sequence[Any]], limits: Limits) -> Table:
    """NaN is a missing cell."""
    lengths = {len(values) for values in columns.values()}
    if len(lengths) > 1:
        raise Refusal.at(422, f"The columns differ in length, from {min(lengths)} to {max(lengths)} rows.")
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


def json_batches(data: bytes, reading: Reading, limits: Limits, whole: bool) -> Iterator[Table]:
    """A file that holds a request body, an array of rows, or one row a line."""
    lines = _is_json_lines(data)
    rows, document = (None, {}) if lines else _rows_of_document(data)
    names = document.get("columns") or reading.columns
    if not isinstance(names, list | tuple | None) or not all(isinstance(name, str) for name in names or ()):
        raise Refusal.at(422, "`columns` must be a list of names.", field="columns")
    if not isinstance(labels := document.get("labels"), list | None):
        raise Refusal.at(422, "`labels` must be a list.", field="labels")

    batches: Iterator[Any]
    if rows is None:
        parsed = islice(_parse_lines(data), limits.max_rows + 1)
        size = None if whole else _batch_rows(next(_parse_lines(data)))
        batches = iter(lambda: list(islice(parsed, size)), [])
    else:
        limits.check_shape(len(rows), 0)
        batches = iter([rows]) if whole or not len(rows) else rows.batches(_batch_rows(rows.first()))
    origin = Origin(0, (lambda row: next(islice(_numbered_lines(data), row, None))[0]) if lines else None)
    for batch in batches:
        table = _table(batch, names, limits, origin)
        layout = {**table.layout, "format": "jsonl" if lines else "json"}
        yield replace(table, layout=layout, reading=reading, labels=labels)
        origin = origin._replace(first_row=origin.first_row + len(table))


def _batch_rows(first: Any) -> int:
    return max(1, BATCH_CELLS // max(8, len(first) if isinstance(first, list | dict) else 1))


def _is_json_lines(data: bytes) -> bool:
    """Whether the first line is a whole value, with more after it."""
    first = _FIRST_LINE.match(data)
    if not first or first.end() == len(data):
        return False
    try:
        orjson.loads(first[1])
    except orjson.JSONDecodeError:
        return first[1].rstrip().endswith(b"}") and data[first.end() :][:1] == b"{"
    return True


def _rows_of_document(data: bytes) -> tuple[JsonRows, dict[str, Any]]:
    document = parse_document(data)
    if isinstance(document, JsonRows):
        return document, {}
    if isinstance(document.get("rows"), JsonRows):
        return document["rows"], document
    if "rows" in document or all(isinstance(value, list | dict) for value in document.values()):
        message = 'A JSON table is an array of rows, one row a line, or an object with that array in "rows".'
        raise Refusal.at(422, message, field="rows")
    return JsonRows([document]), {}


def _numbered_lines(data: bytes) -> Iterator[tuple[int, str]]:
    lines = enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8"), 1)
    return ((number, line) for number, line in lines if not line.isspace())


def _parse_lines(data: bytes) -> Iterator[Any]:
    for row, (number, line) in enumerate(_numbered_lines(data)):
        try:
            yield orjson.loads(line)
        except orjson.JSONDecodeError as error:
            message = f"The JSON cannot be read at line {number}, character {error.colno}: {error.msg}."
            raise Refusal.at(400, message, row=row, line=number) from None


def _table(rows: JsonRows | list[Any], names: Sequence[str] | None, limits: Limits, origin: Origin) -> Table:
    if not len(rows):
        raise no_rows()
    limits.check_shape(origin.first_row + len(rows), 0)
    if isinstance(rows, JsonRows):
        matrix = rows.matrix()
        fits = matrix is not None and (names is None or len(names) == matrix.shape[1])
        if matrix is not None and fits and max(matrix.max(), -matrix.min()) < _LARGEST_EXACT_INTEGER:
            limits.check_shape(*matrix.shape)
            return _of_matrix(matrix, names, origin)
        rows = rows.to_list()
    kind = type(rows[0])
    if kind not in (list, dict) or len(set(map(type, rows))) > 1:
        row = next(
            row for row, cells in enumerate(rows) if type(cells) is not kind or kind not in (list, dict)
        )
        raise origin.refusal(row, None, "the rows must be all objects or all arrays, as in [[1, 2], [3, 4]].")
    columns = _of_objects(rows, limits, origin) if kind is dict else _of_arrays(rows, names, limits, origin)
    if not columns:
        raise origin.refusal(0, None, "the row is empty.")
    return Table(columns, {"format": "json", "header": kind is dict or names is not None})


def _of_matrix(matrix: np.ndarray, names: Sequence[str] | None, origin: Origin) -> Table:
    columns = []
    for index, name in enumerate(distinct_names(names or positional_names(matrix.shape[1]))):
        values = np.ascontiguousarray(matrix[:, index])
        whole = values.astype(np.int64)
        columns.append(column_of_arrow(name, pa.array(whole if (whole == values).all() else values), origin))
    return Table(columns, {"format": "json", "header": names is not None})


def _of_arrays(
    rows: list[list[Any]], names: Sequence[str] | None, limits: Limits, origin: Origin
) -> list[Column]:
    width = len(rows[0] if names is None else names)
    limits.check_shape(len(rows), width)
    if set(map(len, rows)) != {width}:
        row = next(row for row, cells in enumerate(rows) if len(cells) != width)
        against = "the first row has" if names is None else "`columns` names"
        raise origin.refusal(row, None, f"there are {len(rows[row])} values, but {against} {width}.")
    cells = list(chain.from_iterable(rows))
    names = distinct_names(names or positional_names(width))
    return [column_of_values(name, cells[index::width], origin) for index, name in enumerate(names)]


def _of_objects(rows: list[dict[str, Any]], limits: Limits, origin: Origin) -> list[Column]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    limits.check_shape(len(rows), len(keys))
    sent = sum(map(len, rows))
    if len(rows) * len(keys) > max(1_000_000, _SPARSEST * sent):
        raise Refusal.at(
            422, "The rows have few keys in common. Every row must carry every column.", field="rows"
        )
    columns = []
    taken = set(keys)
    for key in keys:
        name = key if clean(key) in taken else clean(key)
        taken.add(name)
        column = column_of_values(name, [row.get(key) for row in rows], origin)
        if sent < len(rows) * len(keys) and (
            lacking := [index for index, row in enumerate(rows) if key not in row]
        ):
            column = replace(column, fault=(lacking[0], _ABSENT_KEY))
        columns.append(column)
    return columns
