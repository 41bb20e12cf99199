"""Sums of the loss's derivatives by feature and bin.

A row's gradient and Hessian are rounded to integers and packed into one int64, the gradient in the high half.
One addition then sums both, and the sums are exact, so they depend on neither order nor threads.

A histogram has a slot for each bin of each feature, and a last slot for the total. Once it is filled, it is
made cumulative within each feature, so that the sum over any range of bins is a difference of two slots.
"""

# In kernels, numpy's integers and Python's are the same thing.
# mypy: disable-error-code="arg-type, assignment"

from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.binning import Binned
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine
from models.numerics.simd.prefetch import prefetch

# What a tree's gradients (by their sizes) and its Hessians are scaled to sum to. Half of an int64 holds twice
# as much, which leaves room for rounding to add 1 for each row.
INTEGER_SUM = 2.0**30

_SPARSE_SHARE = 0.85
_SAMPLED_ROWS = 500
_ROWS_AHEAD = 16


class Layout(NamedTuple):
    """The training rows' bins, arranged for filling histograms, and each feature's slots in one.

    A feature is sparse if one usual bin holds most of its rows, as with a word. Only its other rows are
    stored and summed, and the usual bin gets the rest of the total.
    """

    bins: np.ndarray  # (features, rows) uint8, for splitting rows by one feature
    starts: np.ndarray  # (features + 1,) each feature's span of the slots
    unordered: np.ndarray  # (features,) whether the bins are a category's levels
    breaks: np.ndarray  # as in `Binned`
    dense_bins: np.ndarray  # (rows, dense features) uint8, so that one row's bins are read together
    dense_starts: np.ndarray  # (dense features,) uint32
    usual_slots: np.ndarray  # (features,) the slot that a sparse feature leaves out; -1 for a dense one
    sparse_slots: np.ndarray  # uint32: the other slots of sparse features, row after row
    sparse_starts: np.ndarray  # (rows + 1,) uint64: each row's span of those

    @classmethod
    def of(cls, binned: Binned) -> "Layout":
        bins = binned.bins
        starts = np.append(0, np.cumsum(bins.max(axis=1, initial=1).astype(np.int64) + 1))
        sample = np.sort(bins[:, :: bins.shape[1] // _SAMPLED_ROWS + 1], axis=1, kind="stable")
        usual = sample[:, sample.shape[1] // 2]  # a bin with most of the rows is the median
        is_sparse = (sample == usual[:, None]).mean(axis=1) >= _SPARSE_SHARE
        sparse = np.flatnonzero(is_sparse)
        places, rows = np.nonzero(bins[sparse] != usual[sparse, None])
        slots = starts[sparse[places]] + bins[sparse[places], rows]
        slots_per_row = np.bincount(rows, minlength=bins.shape[1])
        return cls(
            bins,
            starts,
            binned.unordered,
            binned.breaks,
            dense_bins=bins[~is_sparse].T.copy(),
            dense_starts=starts[:-1][~is_sparse].astype(np.uint32),
            usual_slots=np.where(is_sparse, starts[:-1] + usual, -1),
            sparse_slots=slots[np.argsort(rows, kind="stable")].astype(np.uint32),
            sparse_starts=np.append(0, np.cumsum(slots_per_row)).astype(np.uint64),
        )


@inlined_by_llvm
def pack(gradient: float, hessian: float) -> int:
    """Round both into one integer. No Hessian becomes 0, so a bin whose sum is 0 is empty."""
    return (np.int64(np.rint(gradient)) << 32) + max(int(hessian + 0.5), 1)  # type: ignore[return-value]


@inlined_by_llvm
def gradient_of(packed: int) -> int:
    return np.int32(packed >> 32)  # type: ignore[return-value]


@inlined_by_llvm
def hessian_of(packed: int) -> int:
    return np.int32(packed)  # type: ignore[return-value]


@inlined_by_llvm
def slots_of(layout: Layout, feature: int) -> slice:
    return slice(layout.starts[feature], layout.starts[feature + 1])


@subroutine
def add_rows(layout: Layout, rows: np.ndarray, packed: np.ndarray, histogram: np.ndarray) -> None:
    """Add these rows' packed derivatives to a histogram that is not yet cumulative."""
    _add_dense_features(layout.dense_bins, layout.dense_starts, rows, packed, histogram)
    if len(layout.sparse_slots):
        for index in range(len(rows)):
            row = rows[index]
            of_row = packed[row]
            for place in range(layout.sparse_starts[row], layout.sparse_starts[row + np.uint32(1)]):
                histogram[layout.sparse_slots[place]] += of_row


@inlined_by_llvm
def _add_dense_features(
    bins: np.ndarray, starts: np.ndarray, rows: np.ndarray, packed: np.ndarray, histogram: np.ndarray
) -> None:
    """Add the rows to the dense features' slots, and to the total. Most of boosting's time is spent here.

    Four rows are taken at a time, which share the work of the loop over features. A node's rows lie
    scattered in memory, so later ones are fetched into the cache while these are added.
    """
    total = 0
    for group in range(len(rows) // 4):
        first = 4 * group
        for ahead in range(first + _ROWS_AHEAD, min(first + _ROWS_AHEAD + 4, len(rows))):
            prefetch(np.int64(bins.ctypes.data) + rows[np.uint64(ahead)] * len(starts))
            prefetch(np.int64(packed.ctypes.data) + rows[np.uint64(ahead)] * 8)
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        of_a, of_b, of_c, of_d = packed[a], packed[b], packed[c], packed[d]
        total += of_a + of_b + of_c + of_d
        for feature in range(len(starts)):
            start = starts[feature]
            histogram[start + bins[a, feature]] += of_a
            histogram[start + bins[b, feature]] += of_b
            histogram[start + bins[c, feature]] += of_c
            histogram[start + bins[d, feature]] += of_d
    for index in range(len(rows) // 4 * 4, len(rows)):
        row = rows[index]
        total += packed[row]
        for feature in range(len(starts)):
            histogram[starts[feature] + bins[row, feature]] += packed[row]
    histogram[-1] += total


@subroutine
def accumulate(layout: Layout, histogram: np.ndarray) -> None:
    """Make a filled histogram cumulative. A sparse feature's usual bin gets what its other bins lack."""
    total = histogram[-1]
    for feature in range(len(layout.usual_slots)):
        stop = np.uint64(layout.starts[feature + 1])
        running = 0
        for slot in range(np.uint64(layout.starts[feature]), stop):
            running += histogram[slot]
            histogram[slot] = running
        if layout.usual_slots[feature] >= 0:
            for slot in range(np.uint64(layout.usual_slots[feature]), stop):
                histogram[slot] += total - running
