"""Which decimal mark or date order a column follows.

In order: the caller's option; the column's own cells; the table's other columns, if they agree; the training
table. A cell that still has two meanings is refused.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import NamedTuple

from service.tables.cells.dates import DATE_ORDERS
from service.tables.cells.numbers import DECIMAL_MARKS
from service.tables.cells.spelling import quoted
from service.tables.column import Column
from service.tables.options import Reading
from service.tables.schema import TableSchema

CHOICES = {"number": DECIMAL_MARKS, "date": DATE_ORDERS}
Survey = Callable[[], Iterable[tuple[Column, str]]]


def readings_of(column: Column, kind: str) -> Sequence[Sequence[float] | None]:
    """Return each distinct text's reading, which starts with its value under each of CHOICES[kind]."""
    return column.numbers if kind == "number" else column.dates  # type: ignore[return-value]


class Conventions:
    """The conventions of one table. `survey`, called only in doubt, yields every batch's typed columns."""

    def __init__(
        self, reading: Reading, delimiter: str | None, survey: Survey, schema: TableSchema | None = None
    ) -> None:
        self._options = {"number": reading.decimal, "date": reading.date_order}
        self._delimiter = delimiter
        self._survey: Survey | None = survey
        self._schema = schema
        self._settled: dict[str, dict[str, str]] = {kind: {} for kind in CHOICES}

    def of(self, column: Column, kind: str) -> str | None:
        """Return the column's decimal mark or date order, or None if its cells read alike under both."""
        if known := self._options[kind] or self._observe(column, kind):
            return known
        doubtful = _first_doubtful(column, kind)
        if doubtful is None:
            return None
        if survey := self._survey:
            self._survey = None
            for other, other_kind in survey():
                if other_kind in CHOICES:
                    self._observe(other.written, other_kind)
        text = column.coded.texts[doubtful]
        known = (
            self._as_in_training(column.name, kind)
            or self.known(column.name, kind)
            or self._fallback(column.name, kind, text)
        )
        grouping = self._grouping(column, kind)
        if known and (grouping is None or grouping.decimal_mark == known):
            return known
        advice = (
            "could have a decimal mark or a thousands separator. Set `decimal` to '.' or ','"
            if kind == "number"
            else "could be day first or month first. Set `date_order` to 'dmy' or 'mdy'"
        )
        raise column.error(column.coded.first_row(doubtful), f"{quoted(text)} {advice}.")

    def known(self, name: str, kind: str) -> str | None:
        """Return the convention that the options or the cells seen so far give to a column."""
        settled = self._settled[kind]
        if own := self._options[kind] or settled.get(name):
            return own
        others = set(settled.values())
        return others.pop() if len(others) == 1 else None

    def _observe(self, column: Column, kind: str) -> str | None:
        settled = self._settled[kind]
        if column.name not in settled:
            if shown := _first_evidence(column, kind):
                settled[column.name] = shown
            elif (grouping := self._grouping(column, kind)) and grouping.is_certain:
                settled[column.name] = grouping.decimal_mark
        return settled.get(column.name)

    def _grouping(self, column: Column, kind: str) -> "_Grouping | None":
        # A JSON row to predict on means what it would mean alone, so its neighbours are no evidence.
        may_compare_rows = self._schema is None or self._delimiter is not None
        is_open = kind == "number" and may_compare_rows and not _is_plain(column, kind)
        return _signs_of_grouping(column) if is_open else None

    def _as_in_training(self, name: str, kind: str) -> str | None:
        """Return a column's trained convention if the others show theirs, as training may have mixed two."""
        schema = self._schema
        settled = self._settled[kind]
        if schema and settled and all(schema.style(other).convention == settled[other] for other in settled):
            return schema.style(name).convention
        return None

    def _fallback(self, name: str, kind: str, text: str) -> str | None:
        trained = self._schema.style(name).convention if self._schema else None
        if kind == "date":
            return trained
        if self._delimiter == ",":
            # Commas between cells go with decimal points, unless training has shown that they need not.
            unlike_training = self._schema is not None and self._schema.delimiter != ","
            return "." if not trained or (unlike_training and "." in text) else trained
        return trained or ("." if "." in text and self._delimiter != ";" else None)


class _Grouping(NamedTuple):
    """Evidence that the mark in a column's cells groups thousands."""

    decimal_mark: str  # the other one
    is_certain: bool


def _signs_of_grouping(column: Column) -> _Grouping | None:
    """Look for 709 beside 4.220: whole numbers that are in line with the rest only if the mark groups."""
    numbers = [number for number in column.numbers if number]
    marked = [number for number in numbers if number.with_point != number.with_comma]
    if not marked or any(number.unit == "%" for number in numbers):
        return None
    as_decimals = [min(abs(number.with_point), abs(number.with_comma)) for number in marked]
    wholes = [number.with_point for number in numbers if number.with_point == number.with_comma]
    if max(wholes, default=0) >= 1000:  # which would have had the mark too
        return None
    out_of_line = [whole for whole in wholes if whole > 10 * median(as_decimals) and whole not in (99, 999)]
    if not out_of_line:
        return None
    first = marked[0]
    decimal_mark = "," if abs(first.with_comma) > abs(first.with_point) else "."
    # Whoever keeps the last zero of the decimal 4.220 also writes 709 as 709.000.
    keeps_zeros = any(round(value * 1000) % 10 == 0 for value in as_decimals)
    return _Grouping(decimal_mark, is_certain=keeps_zeros and len(out_of_line) > 1)


def _is_plain(column: Column, kind: str) -> bool:
    return (column.plain_numbers if kind == "number" else column.plain_dates) is not None


def _first_evidence(column: Column, kind: str) -> str | None:
    if _is_plain(column, kind):
        return column.plain_numbers.mark if kind == "number" and column.plain_numbers else None
    for reading in readings_of(column, kind):
        if reading and math.isnan(reading[0]) != math.isnan(reading[1]):
            return CHOICES[kind][math.isnan(reading[0])]
    return None


def _first_doubtful(column: Column, kind: str) -> int | None:
    if _is_plain(column, kind):
        return None
    readings = enumerate(readings_of(column, kind))
    return next((code for code, reading in readings if reading and reading[0] != reading[1]), None)
