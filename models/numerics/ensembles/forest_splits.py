"""The search for a split in one node of a forest's tree.

Each row has an output and a target: its class and 1, or 0 and its value. A split's score is the sum, over
both sides and all outputs, of (sum of weight * target)^2 / (the side's weight). The highest is the best by
the Gini criterion for classes, and by squared error for regression.

Most nodes of a deep tree have a few rows. So nothing here visits all 256 bins or all the classes, but only
those that occur in the node. Indices are unsigned, which spares numba's check for negative ones.
"""

# In kernels, numpy's integers and Python's are the same thing.
# mypy: disable-error-code="arg-type, assignment"

from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.trees import Split
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine
from models.numerics.tree.draws import draw_below

# The places in a set of totals: the rows, their weight, and then a sum for each output that the node has.
# How many places that makes is the node's `width`.
COUNT, WEIGHT, SUMS = range(3)

_BINS = 256
_NOT_BETTER = -1.0


class Examples(NamedTuple):
    """The rows that a forest learns from."""

    bins: np.ndarray  # (features, rows) uint8
    unordered: np.ndarray  # (features,) whether the bins are a category's levels
    outputs: np.ndarray  # uint32
    targets: np.ndarray
    n_outputs: int


class Search(NamedTuple):
    """The node at hand, and room to search it."""

    places: np.ndarray  # by output: its place among the totals; all 0 between nodes
    outputs: np.ndarray  # by place: its output
    row_places: np.ndarray  # these three are gathered once, in the order of the node's rows, for all features
    row_weights: np.ndarray
    row_amounts: np.ndarray  # weight * target
    totals: np.ndarray  # the node's
    left: np.ndarray  # the totals of the left side of the split being tried
    histogram: np.ndarray  # the totals of bin after bin; all 0 between features
    bits: np.ndarray  # a bit for each bin that holds a row; all 0 between features
    occupied: np.ndarray  # the same bins, ascending

    @classmethod
    def for_rows(cls, rows: int, n_outputs: int) -> "Search":
        widest = SUMS + n_outputs
        return cls(
            places=np.zeros(n_outputs, np.uint32),
            outputs=np.empty(widest, np.uint32),
            row_places=np.empty(rows, np.uint32),
            row_weights=np.empty(rows),
            row_amounts=np.empty(rows),
            totals=np.empty(widest),
            left=np.empty(widest),
            histogram=np.zeros(_BINS * widest),
            bits=np.zeros(_BINS // 64, np.int64),
            occupied=np.empty(_BINS, np.uint32),
        )


@subroutine
def start_node(search: Search, examples: Examples, rows: np.ndarray, weights: np.ndarray) -> tuple[int, bool]:
    """Make these rows the node at hand. Return its width, and whether its rows all agree."""
    width = SUMS
    weight = 0.0
    targets_differ = False
    for index in range(len(rows)):
        row = rows[index]
        output = examples.outputs[row]
        if not search.places[output]:
            search.places[output] = width
            search.outputs[width] = output
            search.totals[width] = 0.0
            width += 1
        place = search.places[output]
        amount = weights[row] * examples.targets[row]
        search.row_places[index] = place
        search.row_weights[index] = weights[row]
        search.row_amounts[index] = amount
        search.totals[place] += amount
        weight += weights[row]
        targets_differ |= examples.targets[row] != examples.targets[rows[0]]
    for place in range(SUMS, width):
        search.places[search.outputs[place]] = 0
    search.totals[COUNT] = len(rows)
    search.totals[WEIGHT] = weight
    return width, width == SUMS + 1 and not targets_differ


@inlined_by_llvm
def gain_of(search: Search, width: int, split: Split) -> float:
    """Return by how much a split outscores the node left whole."""
    gain = split.score
    for place in range(SUMS, width):
        gain -= search.totals[place] * search.totals[place] / search.totals[WEIGHT]
    return max(gain, 0.0)


@inlined_by_llvm
def fill_histogram(search: Search, codes: np.ndarray, rows: np.ndarray, width: int) -> int:
    """Total the node's rows by one feature's bins. List the bins that hold any, and return how many.

    Setting a bit for each row's bin, and then reading the bits off, lists them in order with no sort.
    """
    for index in range(len(rows)):
        code = np.uint64(codes[rows[index]])
        first = code * np.uint64(width)
        search.histogram[first + np.uint64(COUNT)] += 1.0
        search.histogram[first + np.uint64(WEIGHT)] += search.row_weights[index]
        search.histogram[first + search.row_places[index]] += search.row_amounts[index]
        search.bits[code // np.uint64(64)] |= 1 << np.int64(code % np.uint64(64))
    count = 0
    for word in range(_BINS // 64):
        bits = search.bits[word]
        search.bits[word] = 0
        while bits:
            search.occupied[np.uint64(count)] = 64 * word + _lowest_bit(bits)
            count += 1
            bits &= bits - 1  # clears that bit
    return count


@inlined_by_llvm
def _lowest_bit(bits: int) -> int:
    """Return the position of the lowest set bit. Alone it is a power of two, so a float's exponent tells."""
    biased_exponent = (np.float64(bits & -bits).view(np.int64) >> 52) & 0x7FF
    return biased_exponent - 1023  # type: ignore[return-value]


@inlined_by_llvm
def clear_histogram(search: Search, bins: np.ndarray, width: int) -> None:
    """Zero these bins, a place at a time: a bin at a time would compile to a slow call of memset for each."""
    for place in range(np.uint64(width)):
        for index in range(len(bins)):
            search.histogram[bins[index] * np.uint64(width) + place] = 0.0


@inlined_by_llvm
def best_level(search: Search, bins: np.ndarray, width: int, fewest_rows: int, best: Split) -> Split:
    """Return the best split of one level from the rest, or `best` if that is as good."""
    for index in range(len(bins)):
        level = np.int64(bins[index])
        _empty_left(search, width)
        _add_to_left(search, level, width)
        score = _score_if_above(search, width, fewest_rows, best.score)
        if score != _NOT_BETTER:
            best = Split(score, level, level)
    return best


@inlined_by_llvm
def best_threshold(search: Search, bins: np.ndarray, width: int, fewest_rows: int, best: Split) -> Split:
    """Return the best split between two neighbouring bins, or `best` if that is as good."""
    has_missing = bins[0] == 0
    for first in range(2 if has_missing else 1):  # missing numbers go left, then right
        _empty_left(search, width)
        for index in range(np.uint64(first), np.uint64(len(bins) - 1)):
            _add_to_left(search, bins[index], width)
            score = _score_if_above(search, width, fewest_rows, best.score)
            if score != _NOT_BETTER:
                middle_of_gap = np.int64(bins[index] + bins[index + np.uint64(1)] - 1) // 2
                best = Split(score, first if has_missing else _low_for_later_gaps(search), middle_of_gap)
    return best


@inlined_by_llvm
def random_threshold(
    search: Search, bins: np.ndarray, width: int, fewest_rows: int, best: Split, key: int
) -> Split:
    """Return a split anywhere between the lowest and the highest bin, or `best` if that is as good."""
    has_missing = bins[0] == 0
    lowest = np.int64(bins[0])
    highest = np.int64(bins[len(bins) - 1])
    high = lowest + draw_below(key, 0, highest - lowest)
    if has_missing and high > 0 and bins[1] < highest:
        # The bins below the lowest number all set the missing ones apart, so they get one chance together.
        below_numbers = np.int64(bins[1]) - 1
        high = below_numbers + draw_below(key, 0, highest - below_numbers)
    for first in range(2 if has_missing else 1):  # missing numbers go left, then right
        _empty_left(search, width)
        for index in range(np.uint64(first), np.uint64(len(bins))):
            if bins[index] > high:
                break
            _add_to_left(search, bins[index], width)
        score = _score_if_above(search, width, fewest_rows, best.score)
        if score != _NOT_BETTER:
            best = Split(score, first if has_missing else _low_for_later_gaps(search), high)
    return best


@inlined_by_llvm
def _low_for_later_gaps(search: Search) -> int:
    """Return the `low` that sends missing numbers to the heavier side, for a node that has none."""
    return 1 if search.left[WEIGHT] < search.totals[WEIGHT] - search.left[WEIGHT] else 0


@inlined_by_llvm
def _empty_left(search: Search, width: int) -> None:
    for place in range(np.uint64(width)):
        search.left[place] = 0.0


@inlined_by_llvm
def _add_to_left(search: Search, code: int, width: int) -> None:
    first = np.uint64(code) * np.uint64(width)
    search.left[COUNT] += search.histogram[first + np.uint64(COUNT)]
    search.left[WEIGHT] += search.histogram[first + np.uint64(WEIGHT)]
    for place in range(np.uint64(SUMS), np.uint64(width)):
        search.left[place] += search.histogram[first + place]


@inlined_by_llvm
def _score_if_above(search: Search, width: int, fewest_rows: int, best_score: float) -> float:
    """Return the score of the split whose left side is `search.left`, if it is allowed and beats the best.

    The comparison is multiplied out, so that only a winner costs a division.
    """
    left = search.left
    totals = search.totals
    left_squares = right_squares = 0.0
    for place in range(np.uint64(SUMS), np.uint64(width)):
        right_sum = totals[place] - left[place]
        left_squares += left[place] * left[place]
        right_squares += right_sum * right_sum
    right_weight = totals[WEIGHT] - left[WEIGHT]
    squares = left_squares * right_weight + right_squares * left[WEIGHT]
    if squares <= best_score * left[WEIGHT] * right_weight:
        return _NOT_BETTER
    if min(left[COUNT], totals[COUNT] - left[COUNT]) < fewest_rows or right_weight <= 0:
        return _NOT_BETTER
    return squares / (left[WEIGHT] * right_weight)
