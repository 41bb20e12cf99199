"""The best split of one feature in a leaf of a boosted tree, from that feature's cumulative slots.

With gradients that sum to G and Hessians to H, a leaf's Newton step is -G / (H + l2). That lowers the loss
by half of G^2 / (H + l2), which is called the leaf's score. A split's score is the sum of its two sides'.
Everything here is in the histograms' integer units. Bin 0 holds the missing numbers.

A monotone feature has a `direction`, 1 or -1, in which its splits' steps must be ordered. Such a split also
bounds the steps of all the leaves beneath it, and a bounded step s scores -2 G s - (H + l2) s^2.
"""

# In kernels, numpy's integers and Python's are the same thing.
# mypy: disable-error-code="arg-type, assignment"

from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.histograms import gradient_of, hessian_of
from models.numerics.ensembles.trees import Split
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine
from models.numerics.tree.draws import draw_below

NO_SPLIT = -np.inf  # the score of a feature that cannot be split


class Limits(NamedTuple):
    """What holds back the splits of one leaf."""

    least_hessian: int  # on each side
    l2: float
    lowest_step: float  # infinite unless a monotone feature was split above this leaf
    highest_step: float


@inlined_by_llvm
def leaf_score(total: int, limits: Limits) -> float:
    gradient = float(gradient_of(total))
    hessian = hessian_of(total) + limits.l2
    if _is_free(limits, 0):
        return gradient * gradient / hessian
    step = _step(total, limits)
    return -step * (2 * gradient + hessian * step)


@subroutine
def split_levels(sums: np.ndarray, limits: Limits) -> Split:
    """Return the best split of one level of a category from the rest."""
    total = sums[len(sums) - 1]
    most_hessian = hessian_of(total) - limits.least_hessian
    best = Split(NO_SPLIT, 0, 0)
    for level in range(1, len(sums)):
        left = sums[level] - sums[level - 1]
        if limits.least_hessian <= hessian_of(left) <= most_hessian:
            score = _split_score(left, total, limits, 0)
            if score > best.score:
                best = Split(score, level, level)
    return best


@subroutine
def split_numbers(
    sums: np.ndarray, breaks: np.ndarray, limits: Limits, direction: int, is_random: bool, key: int
) -> Split:
    """Return the split at the best threshold, with missing numbers on the better side.

    With `is_random`, it tries only one random threshold and the feature's `breaks`, which chance would miss.
    """
    total = sums[len(sums) - 1]
    most_hessian = hessian_of(total) - limits.least_hessian
    has_missing = sums[0] != 0
    best = Split(NO_SPLIT, 0, 0)
    if not has_missing and hessian_of(sums[1]) > most_hessian:
        return best  # a quick way out for most words in most leaves
    for low in range(2 if has_missing else 1):  # missing numbers go left, then right
        below_low = sums[0] if low else 0
        # The thresholds from `first` up to `stop` leave enough on both sides.
        first = _count_below(sums, hessian_of(below_low) + limits.least_hessian)
        stop = _count_below(sums, hessian_of(below_low) + most_hessian + 1)
        if first >= stop:
            continue
        if is_random:
            high = first + draw_below(key, 0, stop - first)
        elif _is_free(limits, direction):
            high = _best_free_threshold(sums, first, stop, below_low, limits.l2)
        else:
            high = _best_threshold(sums, first, stop, below_low, limits, direction)
        score = _split_score(sums[high] - below_low, total, limits, direction)
        if score > best.score:
            best = Split(score, low, high)
        for bin_below in breaks:
            if not is_random or not bin_below:
                break
            if first <= bin_below < stop:
                score = _split_score(sums[bin_below] - below_low, total, limits, direction)
                if score > best.score:
                    best = Split(score, low, np.int64(bin_below))
    return best


@subroutine
def place_empty_bins(sums: np.ndarray, split: Split, is_random: bool) -> Split:
    """Choose sides for the bins of a number that hold none of the leaf's rows, since later rows may."""
    low = split.low
    if not sums[0]:  # missing numbers go to the heavier side
        is_right_heavier = 2 * hessian_of(sums[split.high]) < hessian_of(sums[len(sums) - 1])
        low = 1 if is_right_heavier else 0
    last_empty = split.high
    if not is_random:  # the threshold goes to the middle of the gap between the two sides
        while last_empty + 1 < len(sums) and sums[last_empty + 1] == sums[split.high]:
            last_empty += 1
    return Split(split.score, low, (split.high + last_empty) // 2)


@subroutine
def middle_step(sums: np.ndarray, low: int, high: int, limits: Limits) -> float:
    """Return the step midway between those of the two sides of a split on a number."""
    left = sums[high] - (sums[0] if low else 0)
    return (_step(left, limits) + _step(sums[len(sums) - 1] - left, limits)) / 2


@inlined_by_llvm
def _is_free(limits: Limits, direction: int) -> bool:
    return direction == 0 and limits.lowest_step == -np.inf and limits.highest_step == np.inf


@inlined_by_llvm
def _step(total: int, limits: Limits) -> float:
    newton_step = -float(gradient_of(total)) / (hessian_of(total) + limits.l2)
    return min(max(newton_step, limits.lowest_step), limits.highest_step)


@inlined_by_llvm
def _split_score(left: int, total: int, limits: Limits, direction: int) -> float:
    if _is_free(limits, direction):
        return _free_score(left, total, limits.l2)
    right = total - left
    if direction * (_step(right, limits) - _step(left, limits)) < 0:
        return NO_SPLIT
    return leaf_score(left, limits) + leaf_score(right, limits)


@inlined_by_llvm
def _free_score(left: int, total: int, l2: float) -> float:
    """Return the sum of both sides' unbounded scores, over a common denominator because division is slow."""
    left_gradient = float(gradient_of(left))
    left_hessian = float(hessian_of(left))
    right_gradient = float(gradient_of(total)) - left_gradient
    right_hessian = float(hessian_of(total)) - left_hessian + l2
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
        first += 16 * (hessian_of(sums[16 * run + 15]) < hessian)
    count = first
    for slot in range(np.uint64(first), np.uint64(min(first + 16, len(sums)))):
        count += hessian_of(sums[slot]) < hessian
    return count


@subroutine
def _best_threshold(
    sums: np.ndarray, first: int, stop: int, below_low: int, limits: Limits, direction: int
) -> int:
    """Return the bin from `first` up to `stop` that scores best as the highest on the left."""
    best_high = first
    best_score = NO_SPLIT
    for high in range(first, stop):
        score = _split_score(sums[high] - below_low, sums[len(sums) - 1], limits, direction)
        if score > best_score:
            best_high = high
            best_score = score
    return best_high


@inlined_by_llvm
def _best_free_threshold(sums: np.ndarray, first: int, stop: int, below_low: int, l2: float) -> int:
    """Do as `_best_threshold` does, several bins at a time, where nothing bounds or orders the steps.

    The compiler would not vectorise a search for the place of the largest float, but it does a maximum of
    integers. Positive floats are ordered as their bits are, so each score is read as an integer, and its
    lowest byte is replaced by the bin. The byte counts down, so that the lowest of equal bins wins.
    """
    total = sums[len(sums) - 1]
    top = 0
    for high in range(np.uint64(first), np.uint64(stop)):
        bits = np.float64(_free_score(sums[high] - below_low, total, l2)).view(np.int64)
        top = max(top, (bits & ~255) | (255 - np.int64(high)))
    return 255 - (top & 255)
