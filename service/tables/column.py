"""A column's cells as they were sent, before a type is chosen for them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import MISSING_CODE, label_text
from models.numerics.runtime.threads import blocks, parallel_map
from service.errors import ApiError
from service.tables.cells.dates import cast_dates, read_date
from service.tables.cells.numbers import Number, PlainNumbers, cast_numbers, read_number
from service.tables.cells.spelling import ASCII_PADDING, MISSING_MARKS, clean, clean_all, quoted
from service.tables.scan.records import CHUNK_ROWS, Fields, chunks_of, strings_of
from service.tables.scan.spans import Spans
from service.tables.texts import PackedTexts, listed_cells, packed_texts

Value = TypeVar("Value")

_GLANCE = 8  # rows
_ROWS_WORTH_THREADS = 20_000
_TEXTS_WORTH_PACKING = 5000


class _kept(Generic[Value]):
    """As functools.cached_property, which in Python 3.11 makes all instances wait on one lock."""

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
    place = (
        f"Row {row}" + (f" (line {line})" if line else "") + (f", column {quoted(column)}" if column else "")
    )
    return ApiError.at(status, f"{place}: {message}", row=row, column=column, line=line)


class Coded(NamedTuple):
    """Distinct texts in order of first appearance, and each row's index into them or MISSING_CODE."""

    texts: Sequence[str]
    codes: np.ndarray

    @classmethod
    def of(cls, texts: list[str], codes: np.ndarray) -> "Coded":
        """Equal texts merge, and empty ones become missing."""
        if all(texts) and len(set(texts)) == len(texts):
            return cls(texts, codes)
        index = {"": MISSING_CODE}
        renumbered = [index.setdefault(text, len(index) - 1) for text in texts]
        return cls(list(index)[1:], np.array([*renumbered, MISSING_CODE], np.int32)[codes])

    def respelled(self, texts: list[str]) -> "Coded":
        """With a new text for each old one."""
        return self if texts == self.texts else Coded.of(texts, self.codes)

    def without(self, missing: frozenset[str]) -> "Coded":
        return self.respelled(["" if text in missing else text for text in self.texts]) if missing else self

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def filled(self) -> int:
        return int(np.count_nonzero(self.codes >= 0))

    def has_spaces(self) -> bool:
        return self.texts.hold(" ") if isinstance(self.texts, PackedTexts) else " " in "".join(self.texts)

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are strings, integers, float64 or booleans, null where missing. Readings are kept once made."""

    name: str
    source: Any  # what holds the cells: here, the cells themselves
    origin: Origin
    # Cells of several types are held as text. These are the ones sent as numbers (NaN elsewhere),
    # which no decimal mark may reinterpret.
    exact: np.ndarray | None = None
    fault: tuple[int, str] | None = None  # a row and a message, raised only if the column is used

    def __len__(self) -> int:
        return len(self.source)

    @_kept
    def cells(self) -> pa.ChunkedArray:
        return self.source

    @property
    def is_text(self) -> bool:
        return pa.types.is_string(self.cells.type)

    @property
    def is_filled(self) -> bool:
        """Whether any cell of a text column is more than padding."""
        return bool(pc.max(pc.binary_length(pc.ascii_trim(self.cells, ASCII_PADDING))).as_py())

    def cell(self, row: int) -> Any:
        return self.cells_at(slice(row, row + 1))[0]

    def cells_at(self, rows: slice) -> list[Any]:
        return self.cells[rows].to_pylist()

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
        return replace(self, source=self.source[start:stop], exact=exact, origin=origin)

    def take(self, rows: np.ndarray) -> "Column":
        exact = None if self.exact is None else self.exact[rows]
        return replace(self, source=self.cells.take(rows), exact=exact)

    @property
    def written(self) -> "Column":
        """The column without its `exact` cells. Never kept as itself: a cycle would hold its memory."""
        return self if self.exact is None else self._without_exact

    @_kept
    def _without_exact(self) -> "Column":
        assert self.exact is not None
        return replace(self, source=pc.if_else(pa.array(np.isnan(self.exact)), self.cells, None), exact=None)

    @_kept
    def coded(self) -> Coded:
        cells, codes = self.dictionary
        cells = chunks_of(cells, nullable=False) if isinstance(cells, Spans) else cells
        if self.is_text and len(cells) >= _TEXTS_WORTH_PACKING:
            return Coded(*packed_texts(cells, codes))
        distinct = list(chain.from_iterable(map(listed_cells, cells.chunks)))
        return Coded.of(clean_all(distinct) if self.is_text else list(map(label_text, distinct)), codes)

    @_kept
    def dictionary(self) -> tuple[pa.ChunkedArray | Spans, np.ndarray]:
        """Cells that differ, none of them null, and each row's index into them or MISSING_CODE."""
        encoded = self.cells.dictionary_encode().combine_chunks()
        chunks = [encoded.dictionary[rows] for rows in blocks(len(encoded.dictionary), CHUNK_ROWS)]
        return pa.chunked_array(chunks, self.cells.type), encoded.indices.fill_null(MISSING_CODE).to_numpy()

    @_kept
    def _first_texts(self) -> list[str]:
        """A glance at these spares a column of words the casts, which are slow to fail."""
        texts = map(clean, filter(None, self.cells_at(slice(_GLANCE))))
        return [text for text in texts if text and text.lower() not in MISSING_MARKS]

    @_kept
    def plain_numbers(self) -> PlainNumbers | None:
        return self._plain_numbers()

    def _plain_numbers(self) -> PlainNumbers | None:
        if self.is_text:
            return cast_numbers(self.cells) if all(map(read_number, self._first_texts)) else None
        if pa.types.is_boolean(self.cells.type):
            return None
        return PlainNumbers(self.cells.to_numpy().astype(np.float64, copy=False), None, False)

    @_kept
    def plain_dates(self) -> np.ndarray | None:
        return cast_dates(self.cells) if self.starts_with_dates else None

    @_kept
    def starts_with_dates(self) -> bool:
        return self.is_text and all(map(read_date, self._first_texts))

    @_kept
    def numbers(self) -> list[Number | None]:
        """Of each distinct text."""
        return [read_number(text) for text in self.coded.texts]

    @_kept
    def dates(self) -> list[tuple[float, float] | None]:
        """Of each distinct text."""
        return [read_date(text) for text in self.coded.texts]


class ScannedColumn(Column):
    """Text whose numbers are read already. Its strings are copied out of the file only if they are needed."""

    source: Fields

    @_kept
    def cells(self) -> pa.ChunkedArray:
        return chunks_of(self.source.spans)

    @property
    def is_text(self) -> bool:
        return True

    def cells_at(self, rows: slice) -> list[Any]:
        return strings_of(self.source.spans[rows]).to_pylist()

    @_kept
    def dictionary(self) -> tuple[Spans, np.ndarray]:
        return self.source.distinct()

    def _plain_numbers(self) -> PlainNumbers | None:
        return self.source.numbers() or super()._plain_numbers()


def map_columns(function: Callable[[Column], Value], columns: Sequence[Column]) -> Iterable[Value]:
    """On all cores if the columns are long."""
    is_long = columns and len(columns[0]) > _ROWS_WORTH_THREADS
    return parallel_map(function, columns) if is_long else map(function, columns)


def read_ahead(features: Sequence[Column], labels: Column | None) -> None:
    """Does on all cores what takes one core a column. The rest of typing spreads each column's chunks."""

    def read(column: Column) -> object:
        is_coded = column is labels or not (column.plain_numbers or column.starts_with_dates)
        return is_coded and column.dictionary

    list(map_columns(read, [*features, labels] if labels else features))


def column_of_values(name: str, values: Sequence[Any], origin: Origin) -> Column:
    """From JSON values or a sheet's cells."""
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
    fault = None
    for row, value in enumerate(values):
        if isinstance(value, str | int | float):
            texts[row] = label_text(value) if value == value else None
            if not isinstance(value, str | bool):
                exact[row] = value
        elif value is not None:
            fault = fault or (
                row,
                "a cell must be a number, a string, a boolean or null, not a list or an object.",
            )
    return Column(name, pa.chunked_array([texts], pa.string()), origin, exact, fault)


def column_of_arrow(name: str, cells: pa.Array | pa.ChunkedArray, origin: Origin) -> Column:
    cells = pa.chunked_array([cells]) if isinstance(cells, pa.Array) else cells
    try:
        return Column(name, _simplified(cells), origin)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        fault = (0, f"cells of the type {cells.type} cannot be used. Leave the column out with `exclude`.")
        return Column(name, pa.chunked_array([pa.nulls(len(cells), pa.string())]), origin, fault=fault)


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
        return cells.cast(pa.string()).cast(
            pa.int64() if kind.scale == 0 and kind.precision < 19 else pa.float64()
        )
    if pa.types.is_duration(kind):
        ticks_a_second = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return pc.divide(cells.cast(pa.int64()).cast(pa.float64(), safe=False), ticks_a_second)
    if pa.types.is_timestamp(kind):
        cells = cells.cast(pa.timestamp("us"), safe=False)
    return cells.cast(pa.string())
