"""How much rows that share an entity or a period resemble each other, column by column.

If a share c of all pairs of rows are tied, and tied rows have the correlation r, then any two rows have the
mean correlation c r, and n rows are as much evidence as n / (1 + (n - 1) c r) independent ones (Kish's
design effect). Both c and r can be measured on a small random sample of the rows.

Correlations are arrays (2 * columns,): those of the columns' values, and then those of their gaps.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.data.frame import Feature, Frame
from models.data.row_hashes import checksums, hash_rows
from models.monitoring.events import MEDIAN, Events, sample_rows
from models.monitoring.ties import NO_ENTITY, Ties, clusters_of

_HOUR = 3600.0
_DAY = 86_400.0
_CALENDAR = (_HOUR, _DAY, 7 * _DAY, 31 * _DAY)
_PARTS_OF_TRAINING = (8, 64)  # further lengths of a period, which serve a clock in any unit
_FEWEST_PERIODS = 6  # of one length in training, to measure how they differ
_BEYOND_CHANCE = 3  # standard errors
# Periods are few, and their borders need not be those of whatever moves the column, so r is underestimated.
_PERIOD_MARGIN = 2

# The sizes of the samples. A wide table gets fewer rows, to keep within the cells.
_MOST_TRAINING_ROWS = 20_000
_MOST_LATER_ROWS = 5_000
_FEWEST_ROWS = 1_000
_MOST_CELLS = 500_000


class Sample(NamedTuple):
    """Rows in a form that can be joined across batches."""

    cells: np.ndarray  # (rows, columns): the numbers and dates, then the levels' checksums; NaN is missing
    ties: Ties

    @classmethod
    def of(cls, frame: Frame, ties: Ties) -> "Sample":
        coded = []
        for codes, levels in zip(frame.codes.T, frame.levels, strict=True):
            used, positions = np.unique(codes, return_inverse=True)
            sums = checksums(levels[code] if code >= 0 else "" for code in used.tolist())
            coded.append(np.where(codes >= 0, sums[positions], np.nan))
        return cls(np.column_stack([frame.numbers, *coded]), ties)

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(self.cells[rows], self.ties.take(rows))

    def joined(self, other: "Sample") -> "Sample":
        entities = tuple(map(np.concatenate, zip(self.ties.entities, other.ties.entities, strict=True)))
        times = self.ties.times
        if times is not None and other.ties.times is not None:
            times = np.concatenate([times, other.ties.times])
        return Sample(np.vstack([self.cells, other.cells]), Ties(entities, times))

    def share_of_copies(self) -> float:
        """Return the share of pairs of rows that are equal in every column."""
        features = (Feature("", "number"),) * self.cells.shape[1]
        no_codes = np.empty((len(self.cells), 0), np.int32)
        return share_of_equal_pairs(hash_rows(Frame(features, self.cells, no_codes)))


class Reservoir:
    """Keeps a uniform sample of the rows of many batches: those that drew the lowest lots."""

    def __init__(self, columns: int) -> None:
        self.sample: Sample | None = None
        self._size = _sample_size(_MOST_LATER_ROWS, columns)
        self._lots = np.empty(0)
        self._random = np.random.default_rng(0)

    def add(self, frame: Frame, ties: Ties) -> None:
        lots = self._random.random(len(frame))
        rows = np.flatnonzero(lots < (self._lots.max() if len(self._lots) == self._size else 1))
        rows = rows[self._lowest(lots[rows])]
        drawn = Sample.of(frame.take(rows), ties.take(rows))
        lots = np.concatenate([self._lots, lots[rows]])
        kept = self._lowest(lots)
        self._lots = lots[kept]
        self.sample = (drawn if self.sample is None else self.sample.joined(drawn)).take(kept)

    def _lowest(self, lots: np.ndarray) -> np.ndarray:
        return np.argsort(lots)[: self._size]


@dataclass(frozen=True)
class Dependence:
    """What training showed. Later rows may all be of one period, so they cannot tell how periods vary."""

    of_training: np.ndarray  # the mean correlations of two training rows
    period_lengths: np.ndarray
    within_periods: np.ndarray  # for each length, the correlations of two rows of one period

    @classmethod
    def fit(cls, events: Events, frame: Frame, ties: Ties) -> "Dependence | None":
        """Return None if nothing ties the rows."""
        if not ties.entities and ties.times is None:
            return None
        rows = sample_rows(len(frame), _sample_size(_MOST_TRAINING_ROWS, len(frame.features)))
        sample = Sample.of(frame.take(rows), ties.take(rows))
        lengths, within_periods = _measure_periods(events, sample)
        by_periods = _by_periods(sample, lengths, within_periods)
        return cls(by_entities(events, sample) + by_periods, lengths, within_periods)

    def by_periods(self, sample: Sample) -> np.ndarray:
        """Return the mean correlations that later rows have through sharing periods."""
        return _by_periods(sample, self.period_lengths, self.within_periods)


def by_entities(events: Events, sample: Sample) -> np.ndarray:
    """Return the mean correlations that rows have through sharing entities."""
    found = np.zeros(2 * sample.cells.shape[1])
    for keys in sample.ties.entities:
        entities = clusters_of(keys, keys != NO_ENTITY)
        if tied := share_of_equal_pairs(entities):
            correlations, error = _correlations(_marks(events, sample), entities)
            # The 1 / tied entities fix a correlation only to within about sqrt(2 tied) of itself.
            correlations = correlations * (1 + 2 * np.sqrt(2 * tied)) + error
            # Where the rows cannot tell, an entity is taken to keep its value.
            correlations = np.clip(np.nan_to_num(correlations, nan=1), 0, 1)
            found = np.maximum(found, tied * correlations)
    return found


def effective_counts(counts: np.ndarray, correlations: np.ndarray) -> np.ndarray:
    """Shrink counts (..., 2, events) to those of independent rows that would be as much evidence."""
    rows = counts[..., 1:, :]
    return counts / (1 + np.maximum(rows - 1, 0) * np.minimum(correlations, 1))


def share_of_equal_pairs(keys: np.ndarray) -> float:
    return float(_equal_pairs(keys[None])[0] / max(len(keys) * (len(keys) - 1) / 2, 1))


def _sample_size(most: int, columns: int) -> int:
    return min(most, max(_FEWEST_ROWS, _MOST_CELLS // columns))


def _measure_periods(events: Events, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return the lengths of period that the rows hold enough of, and the correlations within each."""
    times, lengths, found = sample.ties.times, [], []
    if times is not None and (span := np.ptp(times)) > 0:
        marks = _marks(events, sample)
        for length in (*_CALENDAR, *(span / parts for parts in _PARTS_OF_TRAINING)):
            periods = _periods(times, length)
            if periods.max() + 1 >= _FEWEST_PERIODS and share_of_equal_pairs(periods):
                correlations, error = _correlations(marks, periods)
                is_real = correlations > _BEYOND_CHANCE * error
                lengths.append(length)
                found.append(np.where(is_real, np.minimum(_PERIOD_MARGIN * correlations, 1), 0))
    return np.array(lengths), np.array(found).reshape(len(lengths), 2 * sample.cells.shape[1])


def _by_periods(sample: Sample, lengths: np.ndarray, within_periods: np.ndarray) -> np.ndarray:
    times = sample.ties.times
    if times is None or np.isnan(times).all():
        return np.zeros(within_periods.shape[1])
    tied = np.array([share_of_equal_pairs(_periods(times, length)) for length in lengths.tolist()])
    return (tied[:, None] * within_periods).max(axis=0, initial=0)


def _periods(times: np.ndarray, length: float) -> np.ndarray:
    """Number each row's period. They begin with the first row's day, so that a week of rows is one week."""
    step = min(length, _DAY)
    origin = np.floor(np.nanmin(times) / step) * step
    return clusters_of(np.floor((times - origin) / length), ~np.isnan(times))


def _marks(events: Events, sample: Sample) -> np.ndarray:
    """Return (2 * columns, rows) integers under 2**33: each level or side of the median, then each gap."""
    values = sample.cells.T.copy()
    numeric = len(events.numeric)
    values[:numeric] = 1 + np.sign(values[:numeric] - events.cuts[MEDIAN][:, None])
    # Vectors can be alike without being equal, so their checksums cannot tell how much a cluster shares.
    values[numeric:][[feature.type == "vector" for feature in events.coded]] = 0
    is_gap = np.isnan(sample.cells.T)
    return np.vstack([np.nan_to_num(values, nan=2**32), is_gap]).astype(np.int64)


def _correlations(marks: np.ndarray, clusters: np.ndarray) -> tuple[np.ndarray, float]:
    """Return how much likelier marks are to agree within a cluster than between two, and the error of that.

    This is Cohen's kappa: 0 if clusters do not matter, 1 if each has one mark, and NaN if all marks agree.
    """
    rows = len(clusters)
    pairs_within = _equal_pairs(clusters[None])[0]
    pairs_between = rows * (rows - 1) / 2 - pairs_within
    varies = (marks != marks[:, :1]).any(axis=1)
    agree_within = _equal_pairs(marks[varies] + (clusters.astype(np.int64) << 33))
    agree_between = _equal_pairs(marks[varies]) - agree_within
    kappas = np.full(len(marks), np.nan)
    if pairs_between:
        by_chance = agree_between / pairs_between
        kappas[varies] = (agree_within / pairs_within - by_chance) / (1 - by_chance)
    return kappas, 1 / np.sqrt(pairs_within)


def _equal_pairs(keys: np.ndarray) -> np.ndarray:
    """Count the pairs of equal keys in each row of a matrix."""
    ordered = np.sort(keys, axis=1)
    positions = np.arange(1, keys.shape[1])
    starts_run = ordered[:, 1:] != ordered[:, :-1]
    run_starts = np.maximum.accumulate(np.where(starts_run, positions, 0), axis=1)
    return (positions - run_starts).sum(axis=1)
