"""Finds the best subset of many levels when `min_samples_leaf` forbids the best cut of their order.

For two classes and for regression, the gain is convex in a side's totals. So unless the best allowed subset
is a cut of the order, one of its sides holds a level that it needs only to reach the least size: without its
largest level, that side is too small. And among sides of one size, the best has the least or the greatest
sum. A knapsack over the sizes below the least finds both. Rows with weights of their own break that last
step, and the result is then a good subset, not surely the best.
"""

import numpy as np

from models.numerics.runtime.subroutines import allocating_subroutine, subroutine
from models.numerics.tree.scan import Summary, tallied_gain, value_gain

_MOST_CELLS = 1 << 25  # levels times the least size


@subroutine
def _gain(weight: float, total: float, label: int, node: Summary) -> float:
    if not node.classes:
        return value_gain(node, weight, total)
    for each in node.class_sums.present[:2]:
        node.class_sums.left[each] = total if each == label else weight - total
    return tallied_gain(node)


@allocating_subroutine
def best_small_side(
    sizes: np.ndarray, weights: np.ndarray, sums: np.ndarray, order: np.ndarray, label: int, node: Summary
) -> np.ndarray:
    """Return the best subset as a mask of levels, which is all false if none beats the cuts of `order`.

    `sums` are each level's weighted deviations, or its weight in class `label`.
    """
    least = node.target.least_leaf
    rows = sizes.sum()
    side = np.zeros(len(sizes), np.bool_)
    if min(sizes[order[0]], sizes[order[-1]]) >= least or len(sizes) * least > _MOST_CELLS:
        return side
    # The gains of the order's best cut that is allowed, and of its best that is not.
    best = forbidden = -np.inf
    size = 0
    weight = 0.0
    total = 0.0
    for level in order[:-1]:
        size = size + sizes[level]
        weight = weight + weights[level]
        total = total + sums[level]
        gain = _gain(weight, total, label, node)
        if least <= size <= rows - least:
            best = max(best, gain)
        else:
            forbidden = max(forbidden, gain)
    if forbidden <= best:
        return side

    by_size = np.argsort(sizes)
    for sign in (-1.0, 1.0):
        # For each size below the least: the greatest signed sum of the levels so far, and their weight.
        extremes = np.full(least, -np.inf)
        loads = np.zeros(least)
        taken = np.zeros((len(sizes), least), np.bool_)
        extremes[0] = 0.0
        last = -1  # the place of the best side's largest level
        rest = 0  # the size of that side without it
        for place, level in enumerate(by_size):
            for held in range(least - 1, -1, -1):
                size = held + sizes[level]
                weight = loads[held] + weights[level]
                extreme = extremes[held] + sign * sums[level]
                if size < least:
                    if extreme > extremes[size]:
                        extremes[size] = extreme
                        loads[size] = weight
                        taken[place, size] = True
                elif size <= rows - least and extreme > -np.inf:
                    gain = _gain(weight, sign * extreme, label, node)
                    if gain > best + node.tolerance:
                        best = gain
                        last = place
                        rest = held
        if last >= 0:  # trace that side's levels back through the knapsack
            side[:] = False
            for place in range(last, -1, -1):
                if place == last or taken[place, rest]:
                    side[by_size[place]] = True
                    rest -= sizes[by_size[place]] if place < last else 0
    return side
