"""Turns encoded columns into features of one byte, which are all that the trees of an ensemble see.

A number becomes its bin: 0 if it is missing, else 1 to 255 in ascending order. A category becomes the bin
of its level, and 0 if the level is new.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import types

from models.numerics.ensembles.edges import MOST_BREAKS, choose_edges
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, INT32S, read_only
from models.numerics.runtime.threads import blocks, parallel_map

_MOST_BINS = 255
_SAMPLED_ROWS = 100_000  # the edges of bins come from this many rows at most
_ALL_BINS = 16_384  # a wide table's features share this many, so that a histogram stays in the cache
_LEAST_BINS = 3
_TASK_CELLS = 1 << 17
_CACHED_ROWS = 64


@dataclass(frozen=True)
class Binning:
    """The map from encoded columns to features. A category's features look its level up in `level_bins`."""

    columns: np.ndarray  # (features,) int32: the encoded column behind each
    edges: np.ndarray  # (features, 256): bin b of a number holds edges[b - 1] < x <= edges[b]
    level_starts: np.ndarray  # (features + 1,) int32: each one's span of `level_bins`, empty for a number
    level_bins: np.ndarray  # uint8: a span has the bin of a new level, then those of codes 0, 1, ...

    def apply(self, X: np.ndarray) -> np.ndarray:
        """Return the bins of these encoded rows, as (features, rows) bytes."""
        X = np.ascontiguousarray(X)
        bins = np.empty((len(self.columns), len(X)), np.uint8)
        tables = self.columns, self.edges, self.level_starts, self.level_bins
        if bins.size <= _TASK_CELLS:
            _write_bins(X, *tables, 0, len(X), bins)
        else:
            tasks = blocks(len(X), max(_CACHED_ROWS, _TASK_CELLS // len(bins)))
            parallel_map(lambda rows: _write_bins(X, *tables, rows.start, rows.stop, bins), tasks)
        return bins

    def keep(self, features: np.ndarray) -> "Binning":
        """Return the map to only these features."""
        tables = np.split(self.level_bins, self.level_starts[1:-1])
        return _joined(self.columns[features], self.edges[features], [tables[each] for each in features])


class Binned(NamedTuple):
    """Training rows as features, and the map that bins later rows."""

    binning: Binning
    bins: np.ndarray  # (features, rows) uint8
    unordered: np.ndarray  # (features,) bool: the bins are levels, so a split sets one against the rest
    breaks: np.ndarray  # (features, MOST_BREAKS) uint8: the bin just below each of a number's breaks, then 0s


class _Feature(NamedTuple):
    edges: np.ndarray
    level_bins: np.ndarray = np.empty(0, np.uint8)
    breaks: np.ndarray = np.empty(0, np.int64)


def fit_bins(X: np.ndarray, level_counts: np.ndarray, seed: int) -> Binned:
    """Choose the bins of each column of these rows, and bin them. Feature j is column j."""
    shuffled = np.random.default_rng(seed).permutation(len(X))
    sampled = np.sort(shuffled[:_SAMPLED_ROWS])
    allowances = _bin_allowances(X[shuffled[:1000]])

    def feature_of(column: int) -> _Feature:
        check_deadline()
        if levels := int(level_counts[column]):
            return _level_feature(X[:, column].astype(np.int32), levels)
        edges, breaks = choose_edges(X[sampled, column], allowances[column])
        return _Feature(edges, breaks=breaks)

    features = parallel_map(feature_of, range(X.shape[1]))
    edges = np.full((len(features), _MOST_BINS + 1), np.inf)
    edges[:, 0] = -np.inf
    breaks = np.zeros((len(features), MOST_BREAKS), np.uint8)
    for column, feature in enumerate(features):
        edges[column, 1 : len(feature.edges) + 1] = feature.edges
        breaks[column, : len(feature.breaks)] = feature.breaks + 1
    binning = _joined(np.arange(X.shape[1]), edges, [feature.level_bins for feature in features])
    return Binned(binning, binning.apply(X), level_counts > 0, breaks)


def _joined(columns: np.ndarray, edges: np.ndarray, level_bins: list[np.ndarray]) -> Binning:
    starts = np.cumsum([0, *map(len, level_bins)], dtype=np.int32)
    return Binning(columns.astype(np.int32), edges, starts, np.concatenate(level_bins))


def _bin_allowances(sample: np.ndarray) -> list[int]:
    """Share out the bins by each column's count of cells that are not zero, so that a rare word gets few."""
    filled = np.count_nonzero(sample, axis=0) + 1
    return np.clip(_ALL_BINS * filled // filled.sum(), _LEAST_BINS, _MOST_BINS).tolist()


def _level_feature(codes: np.ndarray, levels: int) -> _Feature:
    """Give each level a bin. If there are too many, the rarest share the bin of new levels."""
    kept = np.sort(np.argsort(-np.bincount(codes, minlength=levels), kind="stable")[:_MOST_BINS])
    level_bins = np.zeros(levels + 1, np.uint8)
    level_bins[kept + 1] = np.arange(1, len(kept) + 1)
    return _Feature(np.empty(0), level_bins)


@typed_kernel(
    (
        FLOAT_MATRIX,
        INT32S,
        FLOAT_MATRIX,
        INT32S,
        read_only(types.uint8, 1),
        types.int64,
        types.int64,
        types.uint8[:, ::1],
    )
)
def _write_bins(
    X: np.ndarray,
    columns: np.ndarray,
    edges: np.ndarray,
    level_starts: np.ndarray,
    level_bins: np.ndarray,
    start: int,
    stop: int,
    bins: np.ndarray,
) -> None:
    """Fill bins[:, start:stop]. Indices are unsigned, which spares numba's check for negative ones."""
    for first in range(start, stop, _CACHED_ROWS):
        rows = range(np.uint64(first), np.uint64(min(first + _CACHED_ROWS, stop)))
        for feature in range(len(columns)):
            column = np.uint64(columns[feature])
            table = level_starts[feature]
            if table < level_starts[feature + 1]:
                for row in rows:
                    bins[feature, row] = level_bins[np.uint64(table + 1 + np.int64(X[row, column]))]
                continue
            for row in rows:
                value = X[row, column]  # NaN is above no edge, so its bin is 0
                below = np.uint64(0)
                for bit in range(7, -1, -1):  # a binary search in eight steps, with no branch to mispredict
                    is_above = value > edges[feature, below + np.uint64((1 << bit) - 1)]
                    below += np.uint64(is_above) << np.uint64(bit)
                bins[feature, row] = below
