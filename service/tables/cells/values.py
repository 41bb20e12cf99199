"""Reads a column's cells as values of a chosen type. Every quicker path must give the same values."""

import math
import re
from decimal import Decimal
from functools import lru_cache

import numpy as np

from service.tables.cells.conventions import CHOICES, Conventions, readings_of
from service.tables.cells.dates import DAY, Moment, read_date
from service.tables.cells.numbers import is_word, read_number
from service.tables.cells.spelling import MISSING_MARKS, level_of, quoted
from service.tables.column import Coded, Column
from service.tables.schema import Style

_SERIAL_DATE = re.compile(r"[0-9]{5}([.,][0-9]+)?")  # days since 1900, or since 1904: the cell does not tell
_CENTURY = 36_525 * DAY


def is_missing_value(text: str, missing: frozenset[str]) -> bool:
    """Tell whether a text means "no value" in a column of numbers or dates."""
    return text in missing or text.lower() in MISSING_MARKS


@lru_cache(maxsize=256)
def missing_numbers(missing: frozenset[str]) -> tuple[float, ...]:
    """Return the `missing` texts that are numbers, so that "-999" also covers -999.0."""
    return tuple(number.with_point for number in map(read_number, missing) if number and not number.unit)


def values_of(
    column: Column, kind: str, conventions: Conventions, style: Style, missing: frozenset[str]
) -> np.ndarray:
    """Return numbers, or dates as seconds, as float64 with NaN where missing."""
    column.checked()
    if kind == "date":
        if column.plain_dates is not None and not style.is_time and not any(map(read_date, missing)):
            is_shifted = style.offset and column.usual_offset is None
            return column.plain_dates - (style.offset or 0) if is_shifted else column.plain_dates
        return _parse(column, kind, conventions.of(column, kind), style, missing)
    written = column.written
    mark = conventions.of(written, kind)
    plain = written.plain_numbers
    if plain and plain.mark in (None, mark) and not (missing and plain.mark == ","):
        values = plain.values
    else:
        values = _parse(written, kind, mark, style, missing)
    if column.exact is not None:
        values = np.where(np.isnan(column.exact), values, column.exact)
    if (infinite := np.isinf(values)).any():
        raise column.error(
            int(infinite.argmax()), "the number is infinite or too large. Leave the cell empty instead."
        )
    if absent := missing_numbers(missing):
        values = np.where(np.isin(values, absent), np.nan, values)
    if style.holds_shares:
        signed = np.array([*(text.count("%") for text in written.coded.texts), 0], bool)[written.coded.codes]
        if (bare := (np.abs(values) > 1) & ~signed).any():
            message = "the column holds percentages, and this number has no sign. Write 15% as '15%' or 0.15."
            raise column.error(int(bare.argmax()), message)
    return values


def fits_column(moment: Moment, style: Style) -> bool:
    """Tell whether a cell is a date for a column of dates, or a time for one of times."""
    return moment.is_time == style.is_time or (style.is_time and 0 <= moment.day_first < DAY)


def seconds_of(moment: Moment, side: int, style: Style) -> float:
    """Return a date's value in its column. `side` is the index of the column's order in DATE_ORDERS."""
    offset = style.offset or 0
    seconds = (moment.month_first if side else moment.day_first) - (offset if moment.offset is None else 0)
    if style.is_time:
        return (seconds + offset) % DAY
    is_late = moment.has_short_year and style.latest is not None and seconds > style.latest
    return seconds - _CENTURY if is_late else seconds


def levels_of(column: Column, kind: str, style: Style, missing: frozenset[str]) -> Coded:
    """Return the cells of a category or a text column, with each level in its one spelling."""
    coded = column.checked().coded
    if kind == "text":
        return coded.without(missing)
    if not (missing or style.booleans or ".0" in "".join(coded.texts)):
        return coded
    return coded.respelled([level_or_blank(text, kind, style, missing) for text in coded.texts])


def level_or_blank(text: str, kind: str, style: Style, missing: frozenset[str]) -> str:
    """Return the level that a cleaned text names in its column, or "" if it is missing."""
    level = level_of(text, style.booleans) if kind == "category" else text
    if text in missing or level in missing or (style.takes_marks and text.lower() in MISSING_MARKS):
        return ""
    return level


def _way_out(text: str, kind: str) -> str:
    if kind == "date" and _SERIAL_DATE.fullmatch(text):
        return "If it is a spreadsheet's serial number for one, format the column as dates and save it again"
    if kind == "number" and read_date(text):
        return "It is a date, but the column's type is number. Train on dates, not on their serial numbers"
    return "Correct it, or list it in `missing` when training if it means no value"


def _parse(
    column: Column, kind: str, convention: str | None, style: Style, missing: frozenset[str]
) -> np.ndarray:
    coded = column.coded
    side = CHOICES[kind].index(convention) if convention else 0
    values = np.full(len(coded.texts) + 1, np.nan)  # the last serves MISSING_CODE
    for code, (text, reading) in enumerate(zip(coded.texts, readings_of(column, kind), strict=True)):
        if is_missing_value(text, missing):
            continue
        unit = getattr(reading, "unit", "")
        if isinstance(reading, Moment) and not fits_column(reading, style):
            fault = f"is not a {'time of day' if style.is_time else 'date'}, unlike the column"
        elif reading is None or (unit != style.unit and is_word(unit)):
            fault = f"is not a {kind}. {_way_out(text, kind)}"
        elif math.isnan(reading[side]):
            option = "decimal" if kind == "number" else "date_order"
            fault = f"does not fit the column's `{option}`, {convention!r}. Write the whole column in one way"
        elif unit and style.unit not in ("", unit):
            fault = f"is not in the column's unit, {quoted(style.unit)}. Convert it"
        elif isinstance(reading, Moment):
            values[code] = seconds_of(reading, side, style)
            continue
        else:
            in_points = unit == "%" and style.holds_points
            values[code] = float(Decimal(repr(reading[side])).scaleb(2)) if in_points else reading[side]
            continue
        raise column.error(coded.first_row(code), f"{quoted(text)} {fault}.")
    return values[coded.codes]
