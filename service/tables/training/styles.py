"""Learns how a training column is written, so that later cells are read in the same way."""

import numpy as np

from service.tables.cells.conventions import Conventions
from service.tables.cells.dates import DAY
from service.tables.cells.spelling import MISSING_MARKS, boolean_levels, says_total
from service.tables.cells.values import values_of
from service.tables.column import Column
from service.tables.schema import Style
from service.tables.training.column_types import common_unit

_YEAR = 365.25 * DAY
_YEAR_2020, _YEAR_2040 = 50 * _YEAR, 70 * _YEAR


def coded_style(column: Column, kind: str, missing: frozenset[str]) -> Style:
    """Return the style of a category or a text: how it spells false and true, and if "total" is a value."""
    texts = column.coded.without(missing).texts
    style = Style(may_say_total=any(map(says_total, texts)))
    if kind != "category":
        return style
    booleans = boolean_levels([text for text in texts[:64] if text.lower() not in MISSING_MARKS])
    return style._replace(booleans=booleans, takes_marks=bool(booleans))


def learn_values(
    column: Column, kind: str, conventions: Conventions, missing: frozenset[str]
) -> tuple[np.ndarray, Style]:
    """Read a training column of numbers or dates, and return its values and its style."""
    if kind == "date":
        return _learn_dates(column.checked(), conventions, missing)
    unit = common_unit(column)
    values = values_of(column, kind, conventions, Style(unit=unit), missing)
    beyond_one = any((np.abs(part) > 1).any() for part in (values[:1000], values))
    return values, Style(conventions.of(column.written, kind), unit, beyond_one)


def _learn_dates(
    column: Column, conventions: Conventions, missing: frozenset[str]
) -> tuple[np.ndarray, Style]:
    moments = list(filter(None, column.dates)) if column.plain_dates is None else []
    is_time = bool(moments) and moments[0].is_time
    style = Style(conventions.of(column, "date"), offset=column.usual_offset, is_time=is_time)
    values = values_of(column, "date", conventions, style, missing)
    if any(moment.has_short_year for moment in moments) and (latest := _century_turn(values)):
        style = style._replace(latest=latest)
        values = values_of(column, "date", conventions, style, missing)
    return values, style


def _century_turn(seconds: np.ndarray) -> float | None:
    """Find where two-digit years that fell in the far future, such as years of birth, part from the rest."""
    ordered = np.unique(np.append(seconds[~np.isnan(seconds)], _YEAR_2020))
    if ordered[-1] < _YEAR_2040:
        return None
    # The years lie on a circle of a century, which is cut in the middle of its widest gap after 2020.
    ring = np.append(ordered[ordered >= _YEAR_2020], ordered[0] + 100 * _YEAR)
    widest = int(np.diff(ring).argmax())
    return float(ring[widest : widest + 2].mean()) if widest < len(ring) - 2 else None
