"""Finds rows that are nearly copies, as when things were measured several times and no column names them.

Among independent rows, the distances from one row to its nearest, second nearest and so on grow gradually.
Near copies show as a leap: a few rows lie close by, and the next one is several times as far.
"""

import numpy as np

from models.data.frame import Frame
from models.selection.randomness import generator
from models.selection.structure.findings import spread_over

LEAP = 2.5  # times the distance. With d independent columns, about one row in LEAP ** d has one by chance.
LEAST_SHARE = 0.5  # of the rows, that must have near copies
FEWEST_COLUMNS = 4  # in fewer, ordinary tables come close to that share
MOST_COLUMNS = 20
FEWEST_VALUES = 20  # of a column; with fewer, rows lie in lumps anyway
MOST_COPIES = 30  # of one row
FEWEST_GROUPS = 20  # fewer, larger lumps are kinds of rows, which later rows will be of too
MOST_ROWS = 50_000  # that are searched
FEWEST_PROBES = 20  # rows whose neighbours are looked up; so many dismiss most tables
MOST_PROBES = 500
FARTHEST = 100  # spreads from the median, so that no square overflows or swamps the short distances
SAME_POINT = 1e-4  # a shorter distance may be rounding


def sample_near_copies(frame: Frame, size: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Return about `size` rows and their groups, from 0, if most rows have near copies.

    Grouping every row would take too long, so random rows are drawn, each with its own near copies.
    """
    searched = np.arange(len(frame))[spread_over(len(frame), MOST_ROWS)]
    points = _measurements(frame, searched)
    if points.shape[1] < FEWEST_COLUMNS:
        return None
    squared_lengths = np.einsum("ij,ij->i", points, points)
    most_in_group = min(MOST_COPIES + 1, len(points) // FEWEST_GROUPS)

    groups = np.full(len(points), -1)
    has_copies = []
    for probe in generator().permutation(len(points))[:MOST_PROBES]:
        squared_distances = squared_lengths - 2 * (points @ points[probe]) + squared_lengths[probe]
        group = _rows_before_leap(squared_distances, most_in_group)
        groups[group] = probe if groups[probe] < 0 else groups[probe]
        has_copies.append(len(group) > 1)
        if len(has_copies) < FEWEST_PROBES:
            continue
        two_standard_errors = 1 / np.sqrt(len(has_copies))
        is_hopeless = np.mean(has_copies) + two_standard_errors < LEAST_SHARE
        if is_hopeless or np.count_nonzero(groups >= 0) >= size:
            break
    if np.mean(has_copies) < LEAST_SHARE:
        return None
    is_drawn = groups >= 0
    return searched[is_drawn], np.unique(groups[is_drawn], return_inverse=True)[1].astype(np.int32)


@np.errstate(over="ignore")
def _measurements(frame: Frame, rows: np.ndarray) -> np.ndarray:
    """Return these rows' numbers in some columns of many values, less the median and over the spread."""
    places = list(frame.places("number").values())
    columns = []
    for place in places[spread_over(len(places), MOST_COLUMNS)] if places else []:
        sample = frame.numbers[spread_over(len(frame)), place]
        sample = np.sort(sample[~np.isnan(sample)])
        if np.count_nonzero(np.diff(sample)) + 1 < FEWEST_VALUES:
            continue
        low, median, high = sample[np.array([1, 5, 9]) * len(sample) // 10]
        if high > low:
            columns.append((frame.numbers[rows, place] - median) / (high - low))
    points = np.array(columns).reshape(len(columns), len(rows)).T
    return np.nan_to_num(points).clip(-FARTHEST, FARTHEST)


def _rows_before_leap(squared_distances: np.ndarray, most: int) -> np.ndarray:
    """Return the nearest rows, `most` at most, up to the last leap. The probe itself counts as one."""
    nearest = np.argpartition(squared_distances, most)[: most + 1]
    nearest = nearest[np.argsort(squared_distances[nearest])]
    distances = np.sqrt(np.maximum(squared_distances[nearest], SAME_POINT**2))
    leaps = np.flatnonzero(distances[1:] >= LEAP * distances[:-1])
    return nearest[: leaps.max(initial=0) + 1]
