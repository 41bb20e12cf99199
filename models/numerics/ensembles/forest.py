"""Grows one tree of a random forest (Breiman, 2001) or of extra trees (Geurts and others, 2006).

Each row has an output and a target: its class and 1, or 0 and its value. A split maximises the sum, over both
sides and all outputs, of (sum of weight * target)^2 / (the side's weight). That is the Gini criterion for
classes, and squared error for regression.
"""

# In kernels, numpy's integers and Python's are the same thing.
# mypy: disable-error-code="arg-type, assignment"

from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.trees import FEATURE, HIGH, LEFT, LOW, Tree, partition
from models.numerics.runtime.compiling import compiled
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine
from models.numerics.tree.draws import draw_below, draw_next, mix

_COUNT, _WEIGHT, _SUMS = range(3)  # a bin's totals: its rows, their weight, and then a sum for each output


class Settings(NamedTuple):
    features_tried: int
    min_samples_leaf: int
    max_depth: int
    random_splits: bool


class Examples(NamedTuple):
    """The rows that a forest learns from."""

    bins: np.ndarray
    unordered: np.ndarray
    outputs: np.ndarray  # uint32
    targets: np.ndarray
    n_outputs: int


class _Work(NamedTuple):
    """The node at hand. Only the outputs that occur in it get a place among the totals."""

    places: np.ndarray  # by output: its place, or 0 if it has none
    present: np.ndarray  # by place: its output
    row_places: np.ndarray  # these three are in the order of the node's rows
    row_weights: np.ndarray
    row_amounts: np.ndarray
    totals: np.ndarray
    left: np.ndarray
    histogram: np.ndarray  # the totals of bin after bin; all zero between searches
    bits: np.ndarray  # a bit for each bin that holds a row
    occupied: np.ndarray  # the same bins as an ascending list


@compiled
def draw_rows(
    weights: np.ndarray, draws: int, with_replacement: bool, key: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows drawn for a tree, ascending, and every row's weight times its draws."""
    drawn, rows, count = np.zeros(len(weights)), np.empty(draws + 1, np.uint32), 0
    for draw in range(draws if with_replacement else 0):
        row = draw_below(~key, draw, len(weights))
        drawn[row] += weights[row]
    for row in range(len(weights)):
        if not with_replacement and draw_below(~key, row, len(weights) - row) < draws - count:
            drawn[row] = weights[row]
        rows[count] = row
        count += drawn[row] > 0
    return rows[:count], drawn


def grow_tree(
    examples: Examples, settings: Settings, rows: np.ndarray, weights: np.ndarray, key: int
) -> tuple[Tree, np.ndarray]:
    """Return a tree for these rows, whose leaves hold their mean targets, and each feature's gain."""
    count, width = len(rows), _SUMS + examples.n_outputs
    work = _Work(
        np.zeros(examples.n_outputs, np.uint32),
        np.empty(width, np.uint32),
        np.empty(count, np.uint32),
        np.empty(count),
        np.empty(count),
        np.empty(width),
        np.zeros(width),
        np.zeros(256 * width),
        np.zeros(4, np.int64),
        np.empty(256, np.uint32),
    )
    most = 2 * max(count // settings.min_samples_leaf, 1)
    tree = Tree(
        np.zeros((most, 4), np.int32),
        np.empty(most),
        np.zeros(most, np.int32),
        np.empty(count, np.int32),
        np.empty(count),
    )
    gains, features = np.zeros(len(examples.bins)), np.arange(len(examples.bins))
    nodes, values = _grow(examples, settings, work, rows, weights, features, key, tree, gains)
    lengths = nodes, nodes, nodes, values, values
    return Tree(*(field[:length].copy() for field, length in zip(tree, lengths, strict=True))), gains


@compiled
def _grow(
    examples: Examples,
    settings: Settings,
    work: _Work,
    rows: np.ndarray,
    weights: np.ndarray,
    features: np.ndarray,
    key: int,
    tree: Tree,
    gains: np.ndarray,
) -> tuple[int, int]:
    """Fill `tree` breadth first, and return how many nodes and values it has."""
    spare, spans = np.empty(len(rows), np.uint32), np.empty((len(tree.links), 3), np.int64)
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, len(rows), 0
    node, count, values, totals = 0, 1, 0, work.totals
    while node < count:
        start, stop, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        own = rows[start:stop]
        width, is_pure = _summarise(examples, work, own, weights)
        tree.covers[node] = totals[_WEIGHT]
        best, best_feature, best_low, best_high, node_key = -1.0, 0, 0, 0, mix(key, node)
        if not is_pure and depth < settings.max_depth and len(own) >= 2 * settings.min_samples_leaf:
            for tried in range(len(features)):
                if tried >= settings.features_tried and best >= 0:
                    break
                feature = draw_next(features, tried, node_key)
                bins = work.occupied[: _fill(work, examples.bins[feature], own, width)]
                score, low, high = _best_split(
                    work, settings, bins, width, examples.unordered[feature], best, node_key ^ ~feature
                )
                if score > best:
                    best, best_feature, best_low, best_high = score, feature, low, high
        if best < 0:
            tree.value_counts[node] = width - _SUMS
            for place in range(_SUMS, width):
                tree.outputs[values] = work.present[place]
                tree.values[values] = totals[place] / totals[_WEIGHT]
                values += 1
        else:
            for place in range(_SUMS, width):
                best -= totals[place] * totals[place] / totals[_WEIGHT]
            gains[best_feature] += max(best, 0.0)
            tree.links[node, FEATURE], tree.links[node, LEFT] = best_feature, count
            tree.links[node, LOW], tree.links[node, HIGH] = best_low, best_high
            middle = start + partition(own, spare, examples.bins[best_feature], best_low, best_high)
            spans[count, 0], spans[count, 1], spans[count, 2] = start, middle, depth + 1
            spans[count + 1, 0], spans[count + 1, 1], spans[count + 1, 2] = middle, stop, depth + 1
            count += 2
        node += 1
    return count, values


@subroutine
def _summarise(examples: Examples, work: _Work, rows: np.ndarray, weights: np.ndarray) -> tuple[int, bool]:
    """Make these rows the node at hand. Return how many totals it has, and whether its rows all agree."""
    width, weight, differs = _SUMS, 0.0, False
    for index in range(len(rows)):
        row = rows[index]
        output, target = examples.outputs[row], examples.targets[row]
        if not work.places[output]:
            work.places[output], work.present[width], work.totals[width] = width, output, 0.0
            width += 1
        work.row_places[index] = place = work.places[output]
        work.row_weights[index], work.row_amounts[index] = weights[row], weights[row] * target
        work.totals[place] += weights[row] * target
        weight += weights[row]
        differs |= target != examples.targets[rows[0]]
    for place in range(_SUMS, width):
        work.places[work.present[place]] = 0
    work.totals[_COUNT], work.totals[_WEIGHT] = len(rows), weight
    return width, width == _SUMS + 1 and not differs


@inlined_by_llvm
def _fill(work: _Work, codes: np.ndarray, rows: np.ndarray, width: int) -> int:
    """Total the node's rows by one feature's bins. List the bins that hold any, and return how many."""
    histogram, count = work.histogram, 0
    for index in range(len(rows)):
        code = np.uint64(codes[rows[index]])
        first = code * np.uint64(width)
        histogram[first + np.uint64(_COUNT)] += 1.0
        histogram[first + np.uint64(_WEIGHT)] += work.row_weights[index]
        histogram[first + work.row_places[index]] += work.row_amounts[index]
        work.bits[code >> np.uint64(6)] |= 1 << np.int64(code & np.uint64(63))
    for word in range(4):
        bits, work.bits[word] = work.bits[word], 0
        while bits:
            exponent = (np.float64(bits & -bits).view(np.int64) >> 52) & 0x7FF  # of the lowest bit, plus 1023
            work.occupied[np.uint64(count)] = 64 * word + exponent - 1023
            bits, count = bits & (bits - 1), count + 1
    return count


@inlined_by_llvm
def _best_split(
    work: _Work, settings: Settings, bins: np.ndarray, width: int, unordered: bool, best: float, key: int
) -> tuple[float, int, int]:
    """Return the best score, if any beats `best`, and the lowest and highest bins on its left.

    This also clears the histogram.
    """
    histogram, totals, left, places = work.histogram, work.totals, work.left, np.uint64(width)
    best_low, best_high, has_missing = 0, 0, bins[0] == 0
    lowest, highest = np.int64(bins[0]), np.int64(bins[len(bins) - 1])
    drawn = lowest + draw_below(key, 0, highest - lowest) if settings.random_splits and not unordered else -1
    if drawn > 0 and has_missing and bins[1] < highest:
        drawn = bins[1] - 1 + draw_below(key, 0, highest - bins[1] + 1)
    rows, weight, last = totals[_COUNT], totals[_WEIGHT], len(bins) - 1
    passes = 2 if has_missing and not unordered else 1  # missing numbers go left, then right
    for low in range(passes):
        # As factors of 0 or 1, these need no branch: a bin is kept for another pass, and sums are carried on.
        kept, carried, left_rows, left_weight = 1.0 * (low + 1 < passes), 0.0, 0.0, 0.0
        for index in range(low, len(bins)):
            code = np.int64(bins[np.uint64(index)])
            first = np.uint64(code) * places
            left_rows = carried * left_rows + histogram[first + np.uint64(_COUNT)]
            left_weight = carried * left_weight + histogram[first + np.uint64(_WEIGHT)]
            histogram[first + np.uint64(_COUNT)] *= kept
            histogram[first + np.uint64(_WEIGHT)] *= kept
            left_squares = right_squares = 0.0
            for place in range(np.uint64(_SUMS), places):
                left[place] = amount = carried * left[place] + histogram[first + place]
                histogram[first + place] *= kept
                left_squares += amount * amount
                right_squares += (totals[place] - amount) * (totals[place] - amount)
            carried, right_weight = 1.0 * (not unordered), weight - left_weight
            squares = left_squares * right_weight + right_squares * left_weight
            if squares <= best * left_weight * right_weight or (index == last and not unordered):
                continue
            following = code + 1 if unordered else np.int64(bins[index + 1])
            too_few = min(left_rows, rows - left_rows) < settings.min_samples_leaf
            if too_few or right_weight <= 0 or (drawn >= 0 and not code <= drawn < following):
                continue
            best = squares / (left_weight * right_weight)
            best_high = drawn if drawn >= 0 else (code + following - 1) // 2
            # Where no row is missing, later ones go to the heavier side.
            best_low = code if unordered else low if has_missing else np.int64(left_weight < right_weight)
    for place in range(places):  # a second pass skips the bin of missing numbers
        histogram[place] = 0.0
    return best, best_low, best_high
