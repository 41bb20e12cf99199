"""Finds the column that says when each row happened.

A date is a clock if the file is nearly in its order, or if its name says so. Any other date is doubtful.
A plain number needs a name such as `week` or `timestamp`, and either the order or a timestamp's size.
"""

from collections.abc import Sequence

import numpy as np

from models.selection.structure import names
from models.selection.structure.findings import (
    MOST_MISSING,
    NEARLY,
    Column,
    Finding,
    go_one_way,
    ranks_of,
    spread_over,
)

FEWEST_STEPS = 20  # from one time to another; so many do not nearly all go one way by chance
FEWEST_TIMES = 3  # for two forward folds
SMALLEST_TIMESTAMP = 1e7  # as 20240131 and the seconds since 1970 are, but no count of days or weeks
DAY = 86_400


def find_clocks(columns: Sequence[Column], entities: np.ndarray | None) -> list[Finding]:
    """Return the clocks, the likeliest first, and then the doubtful dates. `entities` are the rows' own."""
    ranked = []
    for column in columns:
        if column.type == "date" or (column.type == "number" and names.says_time(column.name)):
            times = column.values()
            known = ~np.isnan(times)
            if known.mean() < 1 - MOST_MISSING or len(np.unique(times[known])) < FEWEST_TIMES:
                continue
            evidence = _evidence(column, times[known], None if entities is None else entities[known])
            if evidence is not None:
                # A row of unknown time counts among the earliest, so it is learned from and never scored.
                filled = np.where(known, times, times[known].min())
                finding = Finding("time", column.name, filled, evidence > 0, has_gaps=not known.all())
                ranked.append((evidence, finding))
    return [finding for _, finding in sorted(ranked, key=lambda pair: -pair[0])]


def _evidence(column: Column, times: np.ndarray, entities: np.ndarray | None) -> int | None:
    """Return None for no clock, 0 for a doubtful one, and more the surer it is. Order outweighs a name."""
    if column.type == "number":
        return 1 if times.min() >= SMALLEST_TIMESTAMP or _follows_the_rows(times) else None
    if times.min() >= 0 and times.max() < DAY:  # times of day, without a date
        return None
    if names.says_life_event(column.name):
        return 0
    is_in_order = _follows_the_rows(times) or _steps_one_way(times, entities)
    return 2 * is_in_order + names.says_when(column.name)


def _follows_the_rows(times: np.ndarray) -> bool:
    """Return whether the times rise or fall through the file as a whole, by their rank correlation."""
    ranks = ranks_of(times[spread_over(len(times))])
    return bool(np.ptp(ranks) > 0 and abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) >= NEARLY)


def _steps_one_way(times: np.ndarray, entities: np.ndarray | None) -> bool:
    """Return whether nearly every step to the next row goes the same way, as when time restarts by entity."""
    steps = np.diff(times)
    if entities is not None:
        steps = steps[entities[1:] == entities[:-1]]
    return bool(np.count_nonzero(steps) >= FEWEST_STEPS) and go_one_way(steps)
