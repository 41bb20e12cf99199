"""Sums of the loss's derivatives by feature and bin, and the best split that they show.

A row's gradient and Hessian are rounded to integers and packed into one int64, the gradient in the high half.
One addition then sums both, and the sums are exact, so they depend on neither order nor threads. A histogram
is cumulative within each feature: the sum over any range of bins is a difference of two slots. Its last slot
holds the total.
"""

# In kernels, numpy's integers and Python's are the same thing.
# mypy: disable-error-code="arg-type, assignment"

from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.binning import Binned
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine
from models.numerics.simd.prefetch import prefetch
from models.numerics.tree.draws import draw_below

_SPARSE_SHARE = 0.85  # a feature with this share of its rows in one bin is stored as its other rows
_ROWS_AHEAD = 16


class Layout(NamedTuple):
    """The training rows' bins, by feature and by row, and each feature's slots in a histogram."""

    bins: np.ndarray  # (features, rows) uint8
    starts: np.ndarray  # (features + 1,) each feature's span of the slots
    unordered: np.ndarray  # (features,)
    dense_bins: np.ndarray  # (rows, dense features) uint8
    dense_starts: np.ndarray  # (dense features,) uint32
    usual_slots: np.ndarray  # (features,) the slot that a sparse feature leaves out; -1 for a dense one
    sparse_slots: np.ndarray  # uint32: the other slots of sparse features, row after row
    sparse_starts: np.ndarray  # (rows + 1,) uint64

    @classmethod
    def of(cls, binned: Binned) -> "Layout":
        bins = binned.bins
        starts = np.append(0, np.cumsum(bins.max(axis=1, initial=1).astype(np.int64) + 1))
        sample = np.sort(bins[:, :: bins.shape[1] // 500 + 1], axis=1, kind="stable")
        usual = sample[:, sample.shape[1] // 2]  # a bin with most of the rows is the median
        is_sparse = (sample == usual[:, None]).mean(axis=1) >= _SPARSE_SHARE
        sparse = np.flatnonzero(is_sparse)
        places, rows = np.nonzero(bins[sparse] != usual[sparse, None])
        slots = starts[sparse[places]] + bins[sparse[places], rows]
        return cls(
            bins,
            starts,
            binned.unordered,
            bins[~is_sparse].T.copy(),
            starts[:-1][~is_sparse].astype(np.uint32),
            np.where(is_sparse, starts[:-1] + usual, -1),
            slots[np.argsort(rows, kind="stable")].astype(np.uint32),
            np.append(0, np.cumsum(np.bincount(rows, minlength=bins.shape[1]))).astype(np.uint64),
        )


@inlined_by_llvm
def unpack(packed: int) -> tuple[float, float]:
    """Return the gradient and the Hessian."""
    return np.float64(np.int32(packed >> 32)), np.float64(np.int32(packed))


@subroutine
def add_rows(layout: Layout, rows: np.ndarray, packed: np.ndarray, histogram: np.ndarray) -> None:
    """Add these rows' packed derivatives to a histogram that is not yet cumulative."""
    bins, starts, total = layout.dense_bins, layout.dense_starts, 0
    for group in range(len(rows) // 4):  # four rows a pass share the loop's own work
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
    for index in range(len(rows) if len(layout.sparse_slots) else 0):
        row = rows[index]
        of_row = packed[row]
        for place in range(layout.sparse_starts[row], layout.sparse_starts[row + np.uint32(1)]):
            histogram[layout.sparse_slots[place]] += of_row


@subroutine
def accumulate(layout: Layout, histogram: np.ndarray) -> None:
    """Make a filled histogram cumulative. A sparse feature's usual bin gets what its other bins lack."""
    total = histogram[-1]
    for feature in range(len(layout.usual_slots)):
        stop, running = np.uint64(layout.starts[feature + 1]), 0
        for slot in range(np.uint64(layout.starts[feature]), stop):
            running += histogram[slot]
            histogram[slot] = running
        if layout.usual_slots[feature] >= 0:
            for slot in range(np.uint64(layout.usual_slots[feature]), stop):
                histogram[slot] += total - running


@inlined_by_llvm
def _score(left: int, total: int, l2: float) -> float:
    """Return the sum of G^2 / (H + l2) over the two sides of a split, with a single division."""
    (gradient, hessian), (left_gradient, left_hessian) = unpack(total), unpack(left)
    right_gradient, right_hessian = gradient - left_gradient, hessian - left_hessian + l2
    left_hessian += l2
    squares = left_gradient * left_gradient * right_hessian + right_gradient * right_gradient * left_hessian
    return squares / (left_hessian * right_hessian)


@inlined_by_llvm
def _count_below(sums: np.ndarray, hessian: int) -> int:
    """Return how many of these cumulative sums have a Hessian below this one.

    Counting among every 16th, and then among 16, beats a binary search, whose branches are mispredicted.
    """
    first = 0
    for run in range(len(sums) >> 4):
        first += 16 * (np.int32(sums[16 * run + 15]) < hessian)
    count = first
    for slot in range(np.uint64(first), np.uint64(min(first + 16, len(sums)))):
        count += np.int32(sums[slot]) < hessian
    return count


@inlined_by_llvm
def _best_threshold(sums: np.ndarray, first: int, stop: int, missing: int, l2: float) -> int:
    """Return the bin from `first` to `stop` that scores best as the highest on the left, without `missing`.

    Positive floats are ordered as their bits are. A maximum of integers vectorises, and its lowest byte can
    carry the bin.
    """
    total, top = sums[len(sums) - 1], 0
    for high in range(np.uint64(first), np.uint64(stop)):
        bits = np.float64(_score(sums[high] - missing, total, l2)).view(np.int64)
        top = max(top, (bits & ~255) | (255 - np.int64(high)))
    return 255 - (top & 255)


@subroutine
def best_split(
    sums: np.ndarray, unordered: bool, least: int, l2: float, is_random: bool, key: int
) -> tuple[float, int, int]:
    """Return the score of one feature's best split, and the lowest and highest bins on its left.

    `sums` are the feature's cumulative slots, and each side must get a Hessian of at least `least`. The score
    is -1 if no split can. With `is_random`, an ordered feature tries one random threshold.
    """
    total, best, best_low, best_high = sums[len(sums) - 1], -1.0, 0, 0
    most = np.int32(total) - least
    if unordered:
        for level in range(1, len(sums)):
            left = sums[level] - sums[level - 1]
            score = _score(left, total, l2) if least <= np.int32(left) <= most else -1.0
            if score > best:
                best, best_low, best_high = score, level, level
        return best, best_low, best_high
    if not sums[0] and np.int32(sums[1]) > most:  # as for most words in most nodes
        return best, best_low, best_high
    for low in range(2 if sums[0] else 1):  # missing numbers go left, then right
        missing = sums[0] * low
        first = _count_below(sums, least + np.int32(missing))
        stop = _count_below(sums, most + 1 + np.int32(missing))
        if first >= stop:
            continue
        if is_random:
            high = first + draw_below(key, 0, stop - first)
        else:
            high = _best_threshold(sums, first, stop, missing, l2)
        score = _score(sums[high] - missing, total, l2)
        if score > best:
            best, best_low, best_high = score, low, high
    return best, best_low, best_high
