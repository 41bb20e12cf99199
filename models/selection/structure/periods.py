"""Recognises the times that a table's reader leaves as words or numbers, such as `2024-Q1` and 20240131."""

import re

import numpy as np

from models.data.frame import MISSING_CODE
from models.selection.structure.findings import Column, spread_over

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"{_YEAR}[-/_ ]?[hqmw](?P<part>\d\d?)",  # 2024-Q1, 2024W05
        rf"[hqmw](?P<part>\d\d?)[-/_ ]{_YEAR}",  # Q1 2024
        rf"(?P<part>0?[1-9]|1[0-2])[-/.]{_YEAR}",  # 03/2024
        rf"(?P<part>{'|'.join(_MONTHS)})[-/ ]'?(?P<year>\d\d)",  # Mar-24
    )
]
_FIRST_SHORT_YEAR = 69  # of the 1900s, as in POSIX
_FEWEST_NUMBERS = 13  # so that a run of serial numbers, such as 200101 to 200112, is none


def periods_in(column: Column) -> np.ndarray | None:
    """Return numbers in the order of time, with NaN for a gap, if every cell is a period or a day."""
    if column.levels is None:
        sample = column.values(spread_over(len(column.cells)))
        return column.values() if _are_calendar_numbers(sample) else None
    periods = []
    for level in column.levels:
        if (period := _period_of(level)) is None:
            return None
        periods.append(period)
    if not periods:
        return None
    return np.where(column.cells == MISSING_CODE, np.nan, np.array(periods)[column.cells])


def _period_of(text: str) -> int | None:
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if match is None:
        return None
    year = int(match["year"])
    if year < 100:
        year += 1900 if year >= _FIRST_SHORT_YEAR else 2000
    part = match["part"].lower()
    return 100 * year + (_MONTHS.index(part) + 1 if part in _MONTHS else int(part))


def _are_calendar_numbers(values: np.ndarray) -> bool:
    """Return whether all the numbers read as months, like 202401, or all as days, like 20240131."""
    numbers = values[~np.isnan(values)]
    if not len(numbers) or numbers.min() < 190001 or (numbers % 1).any():
        return False
    months, days = np.divmod(numbers, 100) if numbers.min() > 1e7 else (numbers, np.ones(len(numbers)))
    years, months = np.divmod(months, 100)
    is_valid = (years >= 1900) & (years < 2100) & (months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)
    return bool(is_valid.all()) and len(np.unique(numbers)) >= _FEWEST_NUMBERS
