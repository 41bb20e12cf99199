"""Impurity, and the best place to cut one ordering of a node's rows in two.

A node's cost is its weight times its impurity; a cut's gain is the cost that it removes. Each scan moves
rows from right to left one at a time and keeps the cost up to date, whatever the number of classes.
"""

import math
from typing import NamedTuple

import numpy as np

from models.numerics.runtime.subroutines import inlined_by_llvm, inlined_by_numba, subroutine
from models.numerics.tree.draws import mix
from models.numerics.tree.sorting import RANK_SHIFT, ROW_MASK

ENTROPY, GINI, SQUARED_ERROR = range(3)
_LEAST_SHARE = 1e-8  # the right side's weight comes from a subtraction: below this share it is unreliable
_RUN_COST = 8  # what the end of a run of equal values costs, in classes


class Target(NamedTuple):
    criterion: int
    labels: np.ndarray  # (n,) uint32; empty for regression
    values: np.ndarray  # (n,) for regression, else empty
    weights: np.ndarray  # (n,) of about 1; empty if all are equal
    entropies: np.ndarray  # c log2 c for c = 0..n; empty but for entropy with equal weights
    least_leaf: int


class ClassSums(NamedTuple):
    """Working arrays with a place for each class. Only those in `present` are read or reset."""

    present: np.ndarray  # the node's classes come first
    totals: np.ndarray  # the node's weight in each class; zero for the others
    left: np.ndarray
    terms: np.ndarray  # (classes, 2): the left and right sides' terms of the impurity
    counts: np.ndarray  # (classes, 2) uint32: rows on the left and on the right


class Summary(NamedTuple):
    """The node whose split is being sought."""

    target: Target
    class_sums: ClassSums
    weight: float
    cost: float
    is_pure: bool
    classes: int  # how many are present
    origin: float  # the mean is origin + shift, kept apart so that a huge offset costs no digits
    shift: float
    tolerance: float  # gains this close are equal but for rounding


class Cut(NamedTuple):
    gain: float
    priority: int  # a hash that settles equal gains
    position: int  # how many rows go left; 0 if there is no cut


@subroutine
def weight_of(target: Target, row: int) -> float:
    return target.weights[row] if len(target.weights) else 1.0


@subroutine
def _class_term(criterion: int, weight: float) -> float:
    """Return what one class adds to the sum that `_class_cost` takes."""
    if criterion == GINI:
        return weight * weight
    return weight * math.log2(weight) if weight > 0 else 0.0


@subroutine
def _class_cost(criterion: int, weight: float, terms: float) -> float:
    return weight - terms / weight if criterion == GINI else _class_term(ENTROPY, weight) - terms


@subroutine
def _right_weight(node: Summary, left_weight: float) -> float:
    return max(node.weight - left_weight, _LEAST_SHARE * node.weight)


@subroutine
def deviation_of(node: Summary, row: int) -> float:
    return node.target.values[row] - node.origin - node.shift


@subroutine
def summarise(entries: np.ndarray, target: Target, class_sums: ClassSums) -> Summary:
    """Summarise a node, and fill `present` and `totals` in `class_sums`. The caller zeroes the totals."""
    if target.criterion == SQUARED_ERROR:
        return _summarise_values(entries, target, class_sums)
    classes = 0
    for entry in entries:
        label = target.labels[entry & ROW_MASK]
        if class_sums.totals[label] == 0:
            class_sums.present[classes] = label
            classes += 1
        class_sums.totals[label] += weight_of(target, entry & ROW_MASK)
    weight = terms = 0.0
    for label in class_sums.present[:classes]:
        weight += class_sums.totals[label]
        terms += _class_term(target.criterion, class_sums.totals[label])
    cost = max(_class_cost(target.criterion, weight, terms), 0.0) if classes > 1 else 0.0
    tolerance = 1e-13 * weight * (10 + abs(math.log2(weight)))
    return Summary(target, class_sums, weight, cost, classes == 1, classes, 0.0, 0.0, tolerance)


@subroutine
def _summarise_values(entries: np.ndarray, target: Target, class_sums: ClassSums) -> Summary:
    origin = target.values[entries[0] & ROW_MASK]
    weight = total = cost = 0.0
    is_pure = True
    for entry in entries:
        row = entry & ROW_MASK
        weight += weight_of(target, row)
        total += weight_of(target, row) * (target.values[row] - origin)
        is_pure &= target.values[row] == origin
    shift = total / weight
    for entry in entries:
        row = entry & ROW_MASK
        cost += weight_of(target, row) * (target.values[row] - origin - shift) ** 2
    return Summary(target, class_sums, weight, cost, is_pure, 0, origin, shift, 1e-12 * cost)


@inlined_by_numba
def scan(entries: np.ndarray, live: int, ranks: int, node: Summary, rival: Cut, salt: int) -> Cut:
    """Return the best cut among the first `live` entries if it beats `rival`, else a cut at position 0.

    The entries hold at most `ranks` distinct values. `_scan_weighted_values` and `_scan_weights` would do for
    every node. Each other scan spares a common case a division, a logarithm or a lookup for every row.
    """
    target = node.target
    best = Cut(rival.gain, rival.priority, 0)
    reach = min(live, len(entries) - target.least_leaf)
    if target.criterion == SQUARED_ERROR:
        if len(target.weights):
            return _scan_weighted_values(entries, reach, node, best, salt)
        return _scan_values(entries, reach, node, best, salt)
    if len(target.entropies):
        if node.classes == 2:
            return _scan_pair_entropy(entries, reach, node, best, salt)
        return _scan_counts(entries, reach, node, best, salt)
    if ranks * (node.classes + _RUN_COST) < 2 * reach:
        return _scan_runs(entries, reach, node, best, salt)
    if node.classes == 2 and not len(target.weights):
        return _scan_pair_gini(entries, reach, node, best, salt)
    return _scan_weights(entries, reach, node, best, salt)


@subroutine
def _better(best: Cut, gain: float, position: int, entry: int, node: Summary, salt: int) -> Cut:
    """Return the better of the best cut and one whose gain is no lower. A hash settles a tie."""
    priority = mix(salt, entry >> RANK_SHIFT)
    if gain > best.gain + node.tolerance or priority > best.priority:
        return Cut(max(gain, best.gain), priority, position)
    return best


@subroutine
def _may_cut(entries: np.ndarray, last_left: int, target: Target) -> bool:
    """Return whether the next entry's rank differs, and the left side has enough rows for a leaf."""
    return ((entries[last_left] ^ entries[last_left + 1]) > ROW_MASK) & (last_left + 1 >= target.least_leaf)


@inlined_by_llvm
def _scan_values(entries: np.ndarray, reach: int, node: Summary, best: Cut, salt: int) -> Cut:
    """Scan unweighted rows by squared error. The gain is `value_gain`'s, compared without its division."""
    left_rows = left_sum = 0.0
    bar = (best.gain - node.tolerance) / node.weight
    for index in range(reach):
        left_rows += 1.0
        left_sum += deviation_of(node, entries[index] & ROW_MASK)
        numerator = left_sum * left_sum
        denominator = left_rows * (node.weight - left_rows)
        if numerator >= bar * denominator and _may_cut(entries, index, node.target):
            best = _better(best, numerator * node.weight / denominator, index + 1, entries[index], node, salt)
            bar = (best.gain - node.tolerance) / node.weight
    return best


@inlined_by_llvm
def _scan_weighted_values(entries: np.ndarray, reach: int, node: Summary, best: Cut, salt: int) -> Cut:
    left_weight = left_sum = 0.0
    for index in range(reach):
        row = entries[index] & ROW_MASK
        weight = node.target.weights[row]
        left_weight += weight
        left_sum += weight * deviation_of(node, row)
        numerator = left_sum * left_sum * node.weight
        denominator = left_weight * _right_weight(node, left_weight)
        if (numerator >= (best.gain - node.tolerance) * denominator) & _may_cut(entries, index, node.target):
            best = _better(best, numerator / denominator, index + 1, entries[index], node, salt)
    return best


@subroutine
def _scan_runs(entries: np.ndarray, reach: int, node: Summary, best: Cut, salt: int) -> Cut:
    """Scan a column with few distinct values: sum the weights, and compute a cost only between values."""
    for label in node.class_sums.present[: node.classes]:
        node.class_sums.left[label] = 0.0
    for index in range(reach):
        row = entries[index] & ROW_MASK
        node.class_sums.left[node.target.labels[row]] += weight_of(node.target, row)
        if _may_cut(entries, index, node.target):
            gain = tallied_gain(node)
            if gain >= best.gain - node.tolerance:
                best = _better(best, gain, index + 1, entries[index], node, salt)
    return best


@subroutine
def _scan_pair_gini(entries: np.ndarray, reach: int, node: Summary, best: Cut, salt: int) -> Cut:
    """Scan two unweighted classes, as most small nodes of any tree have. One counter is then enough."""
    first = node.class_sums.present[0]
    size = len(entries)
    firsts = np.int64(node.class_sums.totals[first])
    excess = 0  # size * (the first class's rows on the left, beyond their even share)
    bar = (best.gain - node.tolerance) * size / 2
    for index in range(reach):
        excess += size * (node.target.labels[entries[index] & ROW_MASK] == first) - firsts
        numerator = float(excess) ** 2
        denominator = float((index + 1) * (size - index - 1))
        if (numerator >= bar * denominator) & _may_cut(entries, index, node.target):
            best = _better(best, 2 * numerator / (size * denominator), index + 1, entries[index], node, salt)
            bar = (best.gain - node.tolerance) * size / 2
    return best


@subroutine
def _scan_pair_entropy(entries: np.ndarray, reach: int, node: Summary, best: Cut, salt: int) -> Cut:
    """Scan two unweighted classes by entropy, with one counter and logarithms that are looked up."""
    first = node.class_sums.present[0]
    size = np.uint64(len(entries))
    table = node.target.entropies
    firsts = np.uint64(node.class_sums.totals[first])
    left_firsts = np.uint64(0)
    for index in range(reach):
        left_firsts += np.uint64(node.target.labels[entries[index] & ROW_MASK] == first)
        left = np.uint64(index + 1)
        right = size - np.uint64(index + 1)
        right_firsts = firsts - left_firsts
        left_cost = table[left] - table[left_firsts] - table[left - left_firsts]
        right_cost = table[right] - table[right_firsts] - table[right - right_firsts]
        gain = node.cost - left_cost - right_cost
        if (gain >= best.gain - node.tolerance) & _may_cut(entries, index, node.target):
            best = _better(best, gain, index + 1, entries[index], node, salt)
    return best


@subroutine
def _scan_counts(entries: np.ndarray, reach: int, node: Summary, best: Cut, salt: int) -> Cut:
    """Scan by entropy for unweighted rows, whose logarithms can all be looked up."""
    counts = node.class_sums.counts
    table = node.target.entropies
    size = len(entries)
    for label in node.class_sums.present[: node.classes]:
        counts[label, 0] = 0
        counts[label, 1] = node.class_sums.totals[label]
    terms = table[size]
    one = np.uint64(1)  # unsigned indices need no check for being negative
    for index in range(reach):
        label = node.target.labels[entries[index] & ROW_MASK]
        left = counts[label, 0]
        right = counts[label, 1]
        counts[label, 0] = left + one
        counts[label, 1] = right - one
        terms += (table[left + one] - table[left]) - (table[right] - table[right - one])
        gain = terms - table[index + 1] - table[np.uint64(size - index - 1)]
        if (gain >= best.gain - node.tolerance) & _may_cut(entries, index, node.target):
            best = _better(best, gain, index + 1, entries[index], node, salt)
    return best


@subroutine
def _scan_weights(entries: np.ndarray, reach: int, node: Summary, best: Cut, salt: int) -> Cut:
    """Scan any classes and weights, updating only the moved row's class in each side's impurity."""
    criterion = node.target.criterion
    terms = node.class_sums.terms
    left_weight = left_terms = right_terms = 0.0
    for label in node.class_sums.present[: node.classes]:
        node.class_sums.left[label] = terms[label, 0] = 0.0
        terms[label, 1] = _class_term(criterion, node.class_sums.totals[label])
        right_terms += terms[label, 1]
    for index in range(reach):
        row = entries[index] & ROW_MASK
        label = node.target.labels[row]
        weight = weight_of(node.target, row)
        left_weight += weight
        node.class_sums.left[label] += weight
        left = _class_term(criterion, node.class_sums.left[label])
        right = _class_term(criterion, node.class_sums.totals[label] - node.class_sums.left[label])
        left_terms += left - terms[label, 0]
        right_terms += right - terms[label, 1]
        terms[label, 0] = left
        terms[label, 1] = right
        if _may_cut(entries, index, node.target):
            gain = _class_gain(node, left_weight, left_terms, right_terms)
            if gain >= best.gain - node.tolerance:
                best = _better(best, gain, index + 1, entries[index], node, salt)
    return best


@subroutine
def value_gain(node: Summary, left_weight: float, left_sum: float) -> float:
    """Return the gain of a regression cut, given the left side's weight and weighted deviations."""
    return left_sum * left_sum * node.weight / (left_weight * _right_weight(node, left_weight))


@subroutine
def tallied_gain(node: Summary) -> float:
    """Return the gain of a cut whose left side has the class weights in `class_sums.left`."""
    criterion = node.target.criterion
    left_weight = left_terms = right_terms = 0.0
    for label in node.class_sums.present[: node.classes]:
        left_weight += node.class_sums.left[label]
        left_terms += _class_term(criterion, node.class_sums.left[label])
        right_terms += _class_term(criterion, node.class_sums.totals[label] - node.class_sums.left[label])
    return _class_gain(node, left_weight, left_terms, right_terms)


@subroutine
def _class_gain(node: Summary, left_weight: float, left_terms: float, right_terms: float) -> float:
    left_cost = _class_cost(node.target.criterion, left_weight, left_terms)
    right_cost = _class_cost(node.target.criterion, _right_weight(node, left_weight), right_terms)
    return node.cost - left_cost - max(right_cost, 0.0)
