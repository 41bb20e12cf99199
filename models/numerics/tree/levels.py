"""Orders of a category's levels in which a single cut gives a good subset.

For two classes and for regression, the best subset is a cut of the levels ordered by their mean target
(Fisher, 1958; Breiman and others, 1984). That fails for more classes, and where leaves have a least size.
Then every subset of a few levels is tried. Many levels are ordered by each of the commonest classes in turn;
or, with no third class, a second order starts with the best subset that is just large enough.
"""

import numpy as np

from models.numerics.runtime.subroutines import allocating_subroutine, subroutine
from models.numerics.tree.knapsack import best_small_side
from models.numerics.tree.scan import Summary, deviation_of, tallied_gain, value_gain, weight_of
from models.numerics.tree.sorting import RANK_SHIFT, ROW_MASK

FEW_LEVELS = 10
_MOST_ORDERS = 8


@allocating_subroutine
def level_orders(entries: np.ndarray, node: Summary) -> tuple[np.ndarray, np.ndarray]:
    """Return the bounds of each level's entries, and the orders worth scanning as (orders, levels)."""
    bounds = _bounds(entries)
    levels = len(bounds) - 1
    if levels <= FEW_LEVELS and (node.classes > 2 or node.target.least_leaf > 1):
        return bounds, _best_subset_first(entries, bounds, node)
    classes = node.class_sums.present[: node.classes]
    rarity = np.empty(len(classes))
    for place, label in enumerate(classes):
        rarity[place] = -node.class_sums.totals[label]
    commonest = np.argsort(rarity)
    orders = np.empty((min(node.classes, _MOST_ORDERS) if node.classes > 2 else 2, levels), np.int64)
    weights = np.empty(levels)
    sums = np.empty(levels)
    for order in range(len(orders) if node.classes > 2 else 1):
        label = classes[commonest[order]] if node.classes else 0
        for level in range(levels):
            weights[level], sums[level] = _totals(entries[bounds[level] : bounds[level + 1]], node, label)
        for place, level in enumerate(np.argsort(sums / weights)):
            orders[order, place] = level
    if node.classes > 2:
        return bounds, orders
    side = best_small_side(bounds[1:] - bounds[:-1], weights, sums, orders[0], label, node)
    _put_first(side, orders[1])
    return bounds, orders[: 2 if side.any() else 1]


@subroutine
def _put_first(chosen: np.ndarray, order: np.ndarray) -> None:
    """Fill `order` with the chosen levels, and then the others."""
    first = 0
    last = len(order) - 1
    for level in range(len(order)):
        if chosen[level]:
            order[first] = level
            first = first + 1
        else:
            order[last] = level
            last = last - 1


@allocating_subroutine
def _bounds(entries: np.ndarray) -> np.ndarray:
    """Return where each level's entries start, and then their end."""
    bounds = np.empty((entries[-1] >> RANK_SHIFT) - (entries[0] >> RANK_SHIFT) + 2, np.int64)
    bounds[0] = 0
    levels = 1
    for index in range(1, len(entries)):
        bounds[levels] = index
        levels += (entries[index] ^ entries[index - 1]) > ROW_MASK
    bounds[levels] = len(entries)
    return bounds[: levels + 1]


@subroutine
def _totals(entries: np.ndarray, node: Summary, label: int) -> tuple[float, float]:
    """Return these rows' weight, and their weighted deviations or the weight of class `label`."""
    weight = total = 0.0
    for entry in entries:
        row = entry & ROW_MASK
        value = deviation_of(node, row) if node.classes == 0 else node.target.labels[row] == label
        weight += weight_of(node.target, row)
        total += weight_of(node.target, row) * value
    return weight, total


@allocating_subroutine
def _best_subset_first(entries: np.ndarray, bounds: np.ndarray, node: Summary) -> np.ndarray:
    """Return one order of a few levels, which starts with the best of all their subsets."""
    levels = len(bounds) - 1
    weights = np.zeros(levels)
    sums = np.zeros((levels, len(node.class_sums.totals)))
    for level in range(levels):
        for entry in entries[bounds[level] : bounds[level + 1]]:
            row = entry & ROW_MASK
            weights[level] += weight_of(node.target, row)
            if not node.classes:
                sums[level, 0] += weight_of(node.target, row) * deviation_of(node, row)
            else:
                sums[level, node.target.labels[row]] += weight_of(node.target, row)
    subset = _best_subset(bounds, weights, sums, node)
    order = np.empty((1, levels), np.int64)
    _put_first(subset >> np.arange(levels) & 1, order[0])
    return order


@subroutine
def _best_subset(bounds: np.ndarray, weights: np.ndarray, sums: np.ndarray, node: Summary) -> int:
    """Try every subset in Gray-code order, which moves one level at a time. Return the best as bits."""
    classes = node.class_sums.present[: node.classes]
    for label in classes:
        node.class_sums.left[label] = 0.0
    best = 0
    best_gain = -np.inf
    subset = 0
    left_rows = 0
    left_weight = 0.0
    left_sum = 0.0
    for step in range(1, 1 << (len(weights) - 1)):
        level = 0
        while not step >> level & 1:  # the level that moves is the step's lowest set bit
            level += 1
        subset ^= 1 << level
        sign = 1 if subset >> level & 1 else -1
        left_rows += sign * (bounds[level + 1] - bounds[level])
        left_weight += sign * weights[level]
        if not node.classes:
            left_sum += sign * sums[level, 0]
            gain = value_gain(node, left_weight, left_sum)
        else:
            for label in classes:
                node.class_sums.left[label] += sign * sums[level, label]
            gain = tallied_gain(node)
        if gain > best_gain and min(left_rows, bounds[-1] - left_rows) >= node.target.least_leaf:
            best = subset
            best_gain = gain
    return best
