"""Finds the column that says when each row happened.

A date is a clock if the file is nearly in its order, or if its name says so. Any other date is doubtful.
Periods such as `2024-Q1` count as dates. A plain number needs a name such as `week` or `timestamp`, and
either the order or a date's size.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from models.data.gaps import MOST_MISSING, filled_times
from models.selection.structure import names
from models.selection.structure.findings import (
    NEARLY,
    Column,
    Finding,
    go_one_way,
    ranks_of,
    spread_over,
)
from models.selection.structure.periods import periods_in

FEWEST_STEPS = 20  # from one time to another; so many do not nearly all go one way by chance
FEWEST_TIMES = 3  # for two forward folds
SMALLEST_TIMESTAMP = 1e7  # as 20240131 and the seconds since 1970 are, but no count of days or weeks
SMALLEST_DATE = 1900  # under a name that says so: a year, or a spreadsheet's count of days
MOST_MISSING_BY_NAME = 0.25  # a date that so many rows lack is not when they happened
DAY = 86_400


class _Evidence(IntEnum):
    """Why a column may be the clock, the weakest reason first."""

    DOUBTFUL = 0
    NUMBER = 1
    ORDER_OF_A_DETAIL = 2  # as when orders are listed by their customer's signup
    NAME = 3
    ORDER = 4
    NAME_AND_ORDER = 5


def find_clocks(columns: Sequence[Column], entities: np.ndarray | None) -> list[Finding]:
    """Return the clocks, the likeliest first, and then the doubtful dates. `entities` are the rows' own."""
    ranked = []
    for column in columns:
        times = column.values() if column.type == "date" else periods_in(column)
        is_date = times is not None
        if times is None and column.type == "number" and names.says_time(column.name):
            times = column.values()
        if times is None:
            continue
        known = ~np.isnan(times)
        if known.mean() < 1 - MOST_MISSING or len(np.unique(times[known])) < FEWEST_TIMES:
            continue
        evidence = _of_date(column, times, entities) if is_date else _of_number(column.name, times[known])
        is_words = column.levels is not None
        if evidence is None or (is_words and evidence == _Evidence.DOUBTFUL):  # no `cv` could be advised
            continue
        certain = evidence != _Evidence.DOUBTFUL
        finding = Finding("time", column.name, filled_times(times), certain, suits_cv=not is_words)
        ranked.append(((evidence, _orderliness(times[known])), finding))
    return [finding for _, finding in sorted(ranked, key=lambda pair: pair[0], reverse=True)]


def _of_date(column: Column, times: np.ndarray, entities: np.ndarray | None) -> _Evidence | None:
    known = ~np.isnan(times)
    times = times[known]
    if column.type == "date" and times.min() >= 0 and times.max() < DAY:  # times of day, without a date
        return None
    if names.says_life_event(column.name):
        return _Evidence.DOUBTFUL
    is_named = names.says_when(column.name) and known.mean() >= 1 - MOST_MISSING_BY_NAME
    entities = None if entities is None else entities[known]
    if _orderliness(times) < NEARLY and not _steps_one_way(times, entities):
        return _Evidence.NAME if is_named else _Evidence.DOUBTFUL
    if is_named:
        return _Evidence.NAME_AND_ORDER
    return _Evidence.ORDER_OF_A_DETAIL if names.describes(column.name) else _Evidence.ORDER


def _of_number(name: str, times: np.ndarray) -> _Evidence | None:
    smallest = SMALLEST_DATE if names.says_date(name) else SMALLEST_TIMESTAMP
    if times.min() >= smallest or _orderliness(times) >= NEARLY:
        return _Evidence.NUMBER
    return _Evidence.DOUBTFUL if names.says_period(name) else None


def _orderliness(times: np.ndarray) -> float:
    """Return how well the times rise or fall through the whole file: the size of their rank correlation."""
    ranks = ranks_of(times[spread_over(len(times))])
    return float(abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1])) if np.ptp(ranks) else 0.0


def _steps_one_way(times: np.ndarray, entities: np.ndarray | None) -> bool:
    """Return whether nearly every step to the next row goes the same way, as when time restarts by entity."""
    steps = np.diff(times)
    if entities is not None:
        steps = steps[entities[1:] == entities[:-1]]
    return bool(np.count_nonzero(steps) >= FEWEST_STEPS) and go_one_way(steps)
