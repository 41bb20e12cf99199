"""A column's cells as they were sent, before a type is chosen for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import mode
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import MISSING_CODE, label_text
from service.errors import ApiError
from service.tables.cells.dates import Moment, cast_dates, read_date
from service.tables.cells.lists import LISTS, arrow_lists, holds_lists_of_numbers, json_texts, packed
from service.tables.cells.numbers import Number, PlainNumbers, cast_numbers, read_number
from service.tables.cells.spelling import ASCII_PADDING, MISSING_MARKS, clean, quoted

Value = TypeVar("Value")

_GLANCE = 8  # rows
_NESTED = "a cell cannot be an object, or a list that holds anything but numbers."
_NO_VECTOR = "a cell must be a number, a string, a boolean or null. Only a vector feature takes lists."


class _cached(Generic[Value]):
    """A cached property. That of functools makes all instances wait on one lock in Python 3.11."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type) -> Value:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value


class Origin(NamedTuple):
    """Where a batch of rows stands in the caller's table."""

    first_row: int = 0
    line_of: Callable[[int], int | None] | None = None  # may read the file again: for errors only

    def error(self, row: int, column: str | None, message: str) -> ApiError:
        row += self.first_row
        return cell_error(row, column, self.line_of(row) if self.line_of else None, message)


def cell_error(row: int, column: str | None, line: int | None, message: str, status: int = 422) -> ApiError:
    return ApiError.at(status, cell_place(row, column, line) + message, row=row, column=column, line=line)


def cell_place(row: int, column: str | None, line: int | None = None) -> str:
    """Return the words with which a message about a cell begins."""
    in_file = f" (line {line})" if line else ""
    in_column = f", column {quoted(column)}" if column else ""
    return f"Row {row}{in_file}{in_column}: "


class Coded(NamedTuple):
    """Distinct texts in order of first appearance, and each row's index into them or MISSING_CODE."""

    texts: Sequence[str]
    codes: np.ndarray

    def respelled(self, texts: list[str]) -> "Coded":
        """Put a new text in the place of each old one. Equal texts merge, and empty ones become missing."""
        if texts == self.texts and all(texts):
            return self
        index = {"": MISSING_CODE}
        renumbered = [index.setdefault(text, len(index) - 1) for text in texts]
        return Coded(list(index)[1:], np.array([*renumbered, MISSING_CODE], np.int32)[self.codes])

    def without(self, missing: frozenset[str]) -> "Coded":
        return self.respelled(["" if text in missing else text for text in self.texts]) if missing else self

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def filled(self) -> int:
        return int(np.count_nonzero(self.codes >= 0))

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))


@dataclass(frozen=True, eq=False)
class Column:
    """A named column of cells, with its readings as levels, numbers and dates, each made on first use."""

    name: str
    cells: pa.ChunkedArray  # strings, integers, float64 or booleans; null where missing
    origin: Origin
    # Cells of several types are held as text. These are the ones sent as numbers (NaN elsewhere),
    # which no decimal mark may reinterpret.
    exact: np.ndarray | None = None
    fault: tuple[int, str] | None = None  # a row and a message, raised only if the column is used
    lists: pa.ChunkedArray | None = None  # the cells that are lists of numbers, which are null in `cells`

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_text(self) -> bool:
        return pa.types.is_string(self.cells.type)

    def cell(self, row: int) -> Any:
        return self.cells[row].as_py()

    def values(self) -> list[Any]:
        """Return the cells as JSON values: numbers if they were sent as numbers, and None where missing."""
        cells = self.cells.to_pylist()
        for row in () if self.exact is None else np.flatnonzero(~np.isnan(self.exact)):
            is_whole = cells[row].lstrip("-").isdigit() and abs(float(cells[row])) < 2**63
            cells[row] = int(cells[row]) if is_whole else float(cells[row])
        if self.lists is None:
            return cells
        return [cell if own is None else own for cell, own in zip(cells, self.lists.to_pylist(), strict=True)]

    @property
    def list_count(self) -> int:
        return 0 if self.lists is None else len(self.lists) - self.lists.null_count

    @property
    def without_lists(self) -> "Column":
        return self if self.lists is None else replace(self, lists=None)

    def flat_cells(self) -> pa.ChunkedArray:
        """Return the cells with each list as JSON text."""
        return self.cells if self.lists is None else pc.coalesce(self.cells, json_texts(self.lists))

    def error(self, row: int, message: str) -> ApiError:
        return self.origin.error(int(row), self.name, message)

    def checked(self) -> "Column":
        if self.fault:
            raise self.error(*self.fault)
        return self

    def called(self, name: str) -> "Column":
        return self if name == self.name else replace(self, name=name)

    def slice(self, start: int, stop: int) -> "Column":
        exact = None if self.exact is None else self.exact[start:stop]
        origin = self.origin._replace(first_row=self.origin.first_row + start)
        lists = None if self.lists is None else self.lists[start:stop]
        return replace(self, cells=self.cells[start:stop], exact=exact, lists=lists, origin=origin)

    @property
    def written(self) -> "Column":
        """The column without its `exact` cells. Caching `self` would make a cycle that holds memory."""
        return self if self.exact is None else self._without_exact

    @_cached
    def _without_exact(self) -> "Column":
        assert self.exact is not None
        return replace(self, cells=pc.if_else(pa.array(np.isnan(self.exact)), self.cells, None), exact=None)

    @_cached
    def coded(self) -> Coded:
        if self.list_count:
            raise self.error(pc.index(pc.is_valid(self.lists), True).as_py(), _NO_VECTOR)
        encoded = self.cells.dictionary_encode().combine_chunks()
        distinct = encoded.dictionary.to_pylist()
        texts = distinct if self.is_text else list(map(label_text, distinct))
        return Coded(texts, encoded.indices.fill_null(MISSING_CODE).to_numpy()).respelled(
            list(map(clean, texts))
        )

    @_cached
    def _first_texts(self) -> list[str]:
        """The first filled cells. If they are words, Arrow's casts, which are slow to fail, are not tried."""
        texts = map(clean, filter(None, self.cells[:_GLANCE].to_pylist()))
        return [text for text in texts if text and text.lower() not in MISSING_MARKS]

    @_cached
    def plain_numbers(self) -> PlainNumbers | None:
        if self.list_count:
            return None
        if self.is_text:
            return cast_numbers(self.cells) if all(map(read_number, self._first_texts)) else None
        if pa.types.is_boolean(self.cells.type):
            return None
        return PlainNumbers(self.cells.to_numpy().astype(np.float64, copy=False), None, False)

    @_cached
    def plain_dates(self) -> np.ndarray | None:
        if self.list_count or not self.is_text:
            return None
        return cast_dates(self.cells) if all(map(read_date, self._first_texts)) else None

    @_cached
    def usual_offset(self) -> int | None:
        """The offset from UTC that most of the column's times give, or None if none gives one."""
        if self.plain_dates is None:
            moments = self.dates
        else:  # either all have an offset or none has, so a sample is enough
            rows = np.flatnonzero(~np.isnan(self.plain_dates))
            moments = [read_date(self.cell(row)) for row in rows[:: len(rows) // 256 + 1]]
        offsets = [moment.offset for moment in moments if moment and moment.offset is not None]
        return mode(offsets) if offsets else None

    @_cached
    def numbers(self) -> list[Number | None]:
        """Each distinct text as a number, or None if it is none."""
        return [read_number(text) for text in self.coded.texts]

    @_cached
    def dates(self) -> list[Moment | None]:
        """Each distinct text as a date in both orders, or None if it is none."""
        return [read_date(text) for text in self.coded.texts]


def filled_cells(cells: pa.ChunkedArray) -> np.ndarray:
    """Tell for each string whether it is more than padding."""
    return pc.binary_length(pc.ascii_trim(cells, ASCII_PADDING)).fill_null(0).to_numpy() > 0


def column_of_values(name: str, values: Sequence[Any] | np.ndarray, origin: Origin) -> Column:
    """Make a column of JSON values, a sheet's cells or an array. They may be of mixed types."""
    if isinstance(values, np.ndarray):
        if values.ndim == 1 and values.dtype.kind in "biuf":
            return column_of_arrow(name, pa.array(values), origin)
        if values.ndim == 2 and values.dtype.kind in "iuf" and values.size:
            rows = pa.FixedSizeListArray.from_arrays(values.astype(np.float64).ravel(), values.shape[1])
            return column_of_arrow(name, rows, origin)
        values = list(values.tolist())
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str} or kinds == {bool} or kinds <= {int, float}:
        kind = {str: pa.string(), bool: pa.bool_(), int: pa.int64()}.get(next(iter(kinds), str))
        try:
            cells = pa.array(values, pa.float64() if float in kinds else kind)
            return column_of_arrow(name, cells, origin)
        except (pa.ArrowInvalid, OverflowError):
            pass  # integers too large for Arrow keep their digits as text
    texts: list[str | None] = [None] * len(values)
    exact = np.full(len(values), np.nan)
    lists: list[bytes | None] = [None] * len(values)
    fault = None
    for row, value in enumerate(values):
        if isinstance(value, str | int | float):
            texts[row] = label_text(value) if value == value else None
            if not isinstance(value, str | bool):
                exact[row] = value
        elif value is not None:
            lists[row] = packed(value)
            if lists[row] is None:
                fault = fault or (row, _NESTED)
    in_arrow = arrow_lists(lists) if kinds & {list, bytes} else None
    return Column(name, pa.chunked_array([texts], pa.string()), origin, exact, fault, in_arrow)


def column_of_arrow(name: str, cells: pa.Array | pa.ChunkedArray, origin: Origin) -> Column:
    """Make a column of any Arrow type. One that has no meaning as cells is refused when it is used."""
    cells = pa.chunked_array([cells]) if isinstance(cells, pa.Array) else cells
    try:
        if holds_lists_of_numbers(cells.type):
            return Column(name, _no_cells(len(cells)), origin, lists=cells.cast(LISTS))
        return Column(name, _simplified(cells), origin)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return unusable_column(name, str(cells.type), len(cells), origin)


def unusable_column(name: str, kind: str, rows: int, origin: Origin) -> Column:
    message = f"cells of the type {kind} cannot be used. Convert the column, or leave it out with `exclude`."
    return Column(name, _no_cells(rows), origin, fault=(0, message))


def _no_cells(rows: int) -> pa.ChunkedArray:
    return pa.chunked_array([pa.nulls(rows, pa.string())])


def _simplified(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        expanded = [
            _simplified(pa.chunked_array([chunk.dictionary])).take(chunk.indices) for chunk in cells.chunks
        ]
        return pa.chunked_array([piece for column in expanded for piece in column.chunks])
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return cells
    if pa.types.is_floating(kind):
        numbers = cells.cast(pa.float64())
        undefined = pc.is_nan(numbers)
        return pc.if_else(undefined, None, numbers) if pc.any(undefined).as_py() else numbers
    if pa.types.is_decimal(kind):
        texts = cells.cast(pa.string())
        numbers = texts.cast(pa.float64())
        largest = pc.max(pc.abs(numbers)).as_py() or 0
        if kind.scale == 0 and largest < 2**63:
            return texts.cast(pa.int64())
        return numbers if largest < 2**53 else texts  # a float would merge long identifiers
    if pa.types.is_duration(kind):
        ticks_a_second = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return pc.divide(cells.cast(pa.int64()).cast(pa.float64(), safe=False), ticks_a_second)
    if pa.types.is_timestamp(kind):
        cells = cells.cast(pa.timestamp("us", kind.tz), safe=False)
    return cells.cast(pa.string())
