"""Turns JSON rows straight into a frame, which is the path of nearly every prediction.

This plain path takes only cells whose meaning needs no look at the rest of the table. At anything else it
gives up, and `frame_of` answers, so the two differ in nothing but time.
"""

import itertools
import math
import re
import struct
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, compress, starmap
from operator import itemgetter
from typing import Any

import numpy as np

from models.data.frame import MISSING_CODE, Frame, label_text
from service.tables.cells.dates import DATE_ORDERS, Moment, read_date
from service.tables.cells.lists import packed
from service.tables.cells.spelling import MISSING_MARKS, clean
from service.tables.cells.values import fits_column, level_or_blank, missing_numbers, seconds_of
from service.tables.cells.vectors import BadVector, vector_level
from service.tables.formats.json.body import JsonRows
from service.tables.formats.json.tables import table_of_columns, table_of_rows
from service.tables.options import Limits
from service.tables.predicting.typed_columns import frame_of
from service.tables.schema import Style, TableSchema

_NUMBERS = frozenset({float, int, type(None)})  # numpy would take a boolean or a string as well
_STRINGS = frozenset({str, type(None)})
_BARE_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{1,30})?")
_MOST_REMEMBERED = 256
_LONGEST_REMEMBERED = 64


class _Unusual(Exception):
    """Raised at a cell that only `frame_of` can read or refuse."""


def frame_of_rows(
    rows: JsonRows | list[Any], columns: Sequence[str] | None, schema: TableSchema, limits: Limits
) -> Frame:
    """Return the model's features from a request's rows. `columns` names the cells of array rows."""
    frame = frame_of_plain_rows(rows, columns, schema, limits)
    return frame_of(table_of_rows(rows, columns, limits), schema) if frame is None else frame


def frame_of_matrix(matrix: np.ndarray, schema: TableSchema, limits: Limits) -> Frame:
    """Return the frame of a tensor whose columns are the model's features, in order."""
    if not len(matrix):
        return frame_of_rows([], None, schema, limits)
    if schema.all_numbers and matrix.dtype.kind in "fiu":
        with suppress(_Unusual):
            return _frame(schema, _finite(matrix))
    return frame_of(table_of_columns(dict(zip(schema.names, matrix.T, strict=True)), limits), schema)


def frame_of_plain_rows(
    rows: JsonRows | list[Any], columns: Sequence[str] | None, schema: TableSchema, limits: Limits
) -> Frame | None:
    """Return the frame, or None unless each row means what it would mean if it were sent alone."""
    try:
        return _quick_frame(rows, columns, schema, limits)
    except (_Unusual, BadVector, KeyError, OverflowError):
        return None


def _quick_frame(
    rows: JsonRows | list[Any], columns: Sequence[str] | None, schema: TableSchema, limits: Limits
) -> Frame:
    count = len(rows)
    limits.check_shape(count, 0)
    if schema.vector_lengths:
        limits.check_numbers(count * schema.cells_per_row)
    if not count:
        return _of_columns([()] * len(schema.features), 0, schema)
    if isinstance(rows, JsonRows):
        if schema.all_numbers and (matrix := rows.matrix()) is not None:
            limits.check_shape(*matrix.shape)
            order = _positions(columns, matrix.shape[1], schema)
            return _frame(schema, matrix if order is None else matrix.take(order, axis=1))
        rows = rows.to_list()
    ordered = _in_feature_order(rows, columns, schema, limits)
    if schema.all_numbers and (matrix := _matrix_of_numbers(ordered)) is not None:
        return _frame(schema, matrix)
    if count == 1:
        return _of_one_row(ordered[0], schema)
    return _of_columns(list(zip(*ordered, strict=True)), count, schema)


def _positions(columns: Sequence[str] | None, width: int, schema: TableSchema) -> list[int] | None:
    """Return each feature's position in an array row, or None if they are in order already."""
    if width != len(schema.names if columns is None else columns):
        raise _Unusual
    if columns is None or columns == schema.names:
        return None
    index = {clean(name): position for position, name in enumerate(columns)}
    if len(index) < width or "" in index:
        raise _Unusual
    return [index[name] for name in schema.names]


def _in_feature_order(
    rows: list[Any], columns: Sequence[str] | None, schema: TableSchema, limits: Limits
) -> list[Sequence[Any]]:
    first = rows[0]
    kind = type(first)
    if kind is not list and kind is not dict:
        raise _Unusual
    if len(rows) > 1 and (set(map(type, rows)) != {kind} or set(map(len, rows)) != {len(first)}):
        raise _Unusual
    limits.check_shape(len(rows), len(first))
    keys = schema.names if kind is dict else _positions(columns, len(first), schema)
    if keys is None:
        return rows
    if kind is dict and len(rows) > 1:  # the rows share their key objects, which are found by identity
        keys = list(map({key: key for key in first}.__getitem__, keys))
    return list(map(itemgetter(*keys), rows)) if len(keys) > 1 else [(row[keys[0]],) for row in rows]


def _matrix_of_numbers(rows: list[Sequence[Any]]) -> np.ndarray | None:
    """Return equally long rows as float64, or None unless every cell is a number or null."""
    if len(rows) > 1:
        with suppress(struct.error):  # at a null or a string; it is quicker than numpy's conversion
            packed = b"".join(starmap(struct.Struct(f"{len(rows[0])}d").pack, rows))
            matrix = _finite(np.frombuffer(packed)).reshape(len(rows), -1)
            may_hold_booleans = compress(rows, ((matrix == 0) | (matrix == 1)).any(axis=1).tolist())
            return None if bool in map(type, chain.from_iterable(may_hold_booleans)) else matrix
    return _finite(rows) if _NUMBERS.issuperset(map(type, chain.from_iterable(rows))) else None


def _of_one_row(cells: Sequence[Any], schema: TableSchema) -> Frame:
    numbers: list[float | None] = []
    codes, levels = [], []
    missing = schema.missing
    for cell, (kind, style, seen) in zip(cells, schema.readers, strict=True):
        if kind == "number":
            numbers.append(cell if type(cell) in _NUMBERS else _value(cell, kind, style, missing))
        elif kind == "date":
            numbers.append(_value(cell, kind, style, missing))
        else:
            level = seen.get(cell) if type(cell) is str else None
            if level is None:
                level = _vector(cell, style) if kind == "vector" else _level(cell, kind, style, missing)
                if type(cell) is str and len(cell) <= _LONGEST_REMEMBERED and len(seen) < _MOST_REMEMBERED:
                    seen[cell] = level
            codes.append(0 if level else MISSING_CODE)
            levels.append([level] if level else [])
    return _frame(schema, _finite(numbers)[None], np.array([codes], np.int32), levels)


def _of_columns(columns: Sequence[Sequence[Any]], count: int, schema: TableSchema) -> Frame:
    numbers: list[Sequence[Any] | np.ndarray] = []
    codes, levels = [], []
    missing = schema.missing
    for cells, (kind, style, _) in zip(columns, schema.readers, strict=True):
        if kind == "number":
            if not _NUMBERS.issuperset(map(type, cells)):
                cells = [_value(cell, kind, style, missing) for cell in cells]
            numbers.append(cells)
        elif kind == "date":
            texts, places = _distinct_texts(cells)
            seconds = [_value(text, kind, style, missing) for text in texts]
            numbers.append(np.array(seconds, np.float64)[places])
        elif kind == "vector":
            index = {"": MISSING_CODE}
            of_rows = (index.setdefault(_vector(cell, style), len(index) - 1) for cell in cells)
            codes.append(np.fromiter(of_rows, np.int32, count))
            levels.append(list(index)[1:])
        else:
            texts, places = _distinct_texts(cells)
            index = {"": MISSING_CODE}
            named = (level_or_blank(text, kind, style, missing) for text in texts)
            of_texts = [index.setdefault(level, len(index) - 1) for level in named]
            codes.append(np.array(of_texts, np.int32)[places])
            levels.append(list(index)[1:])
    matrix = _finite(numbers).reshape(len(numbers), count).T.copy()
    return _frame(schema, matrix, np.array(codes, np.int32).reshape(len(codes), count).T.copy(), levels)


def _distinct_texts(cells: Sequence[Any]) -> tuple[list[str], np.ndarray]:
    """Return the text of each distinct cell, and each cell's place among those, in one pass."""
    distinct: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        places = np.fromiter(map(distinct.__getitem__, cells), np.intp, len(cells))
    except TypeError:  # a list or an object is no key
        raise _Unusual from None
    if not _STRINGS.issuperset(map(type, distinct)):  # as keys, true and 1 are one
        return _distinct_texts(list(map(_text, cells)))
    return list(map(_text, distinct)), places


def _text(cell: Any) -> str:
    if type(cell) is str:
        return clean(cell)
    if type(cell) not in _NUMBERS and type(cell) is not bool:
        raise _Unusual
    return "" if cell is None or cell != cell else label_text(cell)


def _level(cell: Any, kind: str, style: Style, missing: frozenset[str]) -> str:
    return level_or_blank(_text(cell), kind, style, missing)


def _vector(cell: Any, style: Style) -> str:
    if cell is None:
        return ""
    numbers = np.frombuffer(packed(cell) or b"")
    if len(numbers) != style.length:
        raise _Unusual
    return vector_level(numbers)


def _value(cell: Any, kind: str, style: Style, missing: frozenset[str]) -> float | None:
    if kind == "number" and type(cell) in _NUMBERS:
        return cell
    text = _text(cell)
    if not text or text.lower() in MISSING_MARKS:
        return None
    if text in missing:
        raise _Unusual
    if kind == "number" and style.convention != "," and _BARE_NUMBER.fullmatch(text):
        return float(text)
    if kind == "date" and (moment := read_date(text)):
        return _seconds(moment, style)
    raise _Unusual


def _seconds(moment: Moment, style: Style) -> float:
    """Return a date's value in training's order of day and month.

    That order holds unless some cell contradicts it, and at such a cell this path gives up.
    """
    is_doubtful = style.convention is None and moment.day_first != moment.month_first
    needs_warning = style.offset is None and moment.offset is not None
    side = DATE_ORDERS.index(style.convention) if style.convention else 0
    seconds = seconds_of(moment, side, style)
    if is_doubtful or needs_warning or math.isnan(seconds) or not fits_column(moment, style):
        raise _Unusual
    return seconds


def _finite(cells: Sequence[Any] | np.ndarray) -> np.ndarray:
    numbers = np.array(cells, np.float64)
    if np.count_nonzero(np.isinf(numbers)):
        raise _Unusual
    return numbers


def _frame(
    schema: TableSchema,
    numbers: np.ndarray,
    codes: np.ndarray | None = None,
    levels: Sequence[list[str]] = (),
) -> Frame:
    if schema.share_positions and (np.abs(numbers[:, schema.share_positions]) > 1).any():
        raise _Unusual
    if schema.missing and (absent := missing_numbers(schema.missing)):
        is_number = [feature.type == "number" for feature in schema.features if not feature.is_coded]
        numbers = np.where(np.isin(numbers, absent) & np.array(is_number, bool), math.nan, numbers)
    return Frame(
        schema.features,
        numbers,
        np.empty((len(numbers), 0), np.int32) if codes is None else codes,
        tuple(levels),
    )
