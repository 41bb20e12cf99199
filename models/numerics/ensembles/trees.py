"""Many trees as flat arrays, and the sums of their leaves' values.

A split sends a row left if LOW <= bin <= HIGH for its FEATURE. That one test serves every kind of split:
a threshold where missing numbers (bin 0) go left has LOW 0, one where they go right has LOW 1, and a single
level of a category has LOW = HIGH. LEFT is the left child's place within its tree, which is always after its
parent's, or 0 at a leaf. The right child follows the left one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import types

from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import CODES, FLOATS, INT32S, INTEGERS, read_only
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine

FEATURE, LOW, HIGH, LEFT = range(4)  # the columns of `links`
MOST_SMALL_LEAVES = 256  # a byte can number the leaves of a small tree

BINS = read_only(types.uint8, 2)
_SUMS = types.float64[:, ::1]
_WALKS = 64
_CACHED_ROWS = 2048
_ROWS_FOR_VECTORS = 24
_NONE_SKIPPED = np.empty((0, 0), np.bool_)


class Split(NamedTuple):
    """A split that a grower is weighing: the rows whose bins are from `low` to `high` would go left."""

    score: float
    low: int
    high: int


class Tree(NamedTuple):
    """One tree as it was grown. Its fields are those of `Trees`."""

    links: np.ndarray
    covers: np.ndarray
    value_counts: np.ndarray
    outputs: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Trees:
    """A row's leaf in each tree adds its `values` to the row's sums at its `outputs`."""

    roots: np.ndarray  # (trees + 1,) int64: each tree's span of the nodes
    links: np.ndarray  # (nodes, 4) int32
    covers: np.ndarray  # (nodes,) the weight of the training rows that reached each node
    value_starts: np.ndarray  # (nodes + 1,) int32: each node's span of `outputs` and `values`
    outputs: np.ndarray  # int32
    values: np.ndarray

    @classmethod
    def join(cls, trees: Sequence[Tree]) -> "Trees":
        links, covers, counts, outputs, values = map(np.concatenate, zip(*trees, strict=True))
        roots = np.cumsum([0, *(len(tree.links) for tree in trees)])
        value_starts = np.cumulative_sum(counts, dtype=np.int32, include_initial=True)
        return cls(roots, links, covers, value_starts, outputs, values)

    def __len__(self) -> int:
        return len(self.roots) - 1

    @cached_property
    def mean_depth(self) -> float:
        """How many splits a tree applies to a training row, on average."""
        splits = self.links[:, LEFT] > 0
        return float(self.covers.sum(where=splits) / self.covers[self.roots[:-1]].sum())

    @cached_property
    def are_small(self) -> bool:
        """Whether every tree has few leaves and, as boosting's have, one output with a value at each node."""
        return len(self.values) == len(self.links) and bool(
            np.diff(self.roots).max() < 2 * MOST_SMALL_LEAVES and (np.diff(self.value_starts) == 1).all()
        )

    def add_to(self, sums: np.ndarray, bins: np.ndarray, skipped: np.ndarray = _NONE_SKIPPED) -> None:
        """Add the trees' values, in order, to (outputs, n) sums, but not where (trees, n) `skipped` says."""
        if bins.shape[1] >= _ROWS_FOR_VECTORS and self.are_small and not len(skipped):
            _add_small_trees(bins, self.roots, self.links, self.outputs, self.values, sums)
        else:
            _walk(bins, skipped, self.roots, self.links, self.value_starts, self.outputs, self.values, sums)


@inlined_by_llvm
def goes_left(code: int, low: int, high: int) -> bool:
    """Return low <= code <= high, by one comparison: a byte below `low` wraps round to a large one."""
    return np.uint8(code - low) <= np.uint8(high - low)  # type: ignore[return-value]


@subroutine
def partition(rows: np.ndarray, spare: np.ndarray, bins: np.ndarray, low: int, high: int) -> int:
    """Move the rows that go left to the front, keeping each side's order, and return their count."""
    lefts = rights = np.uint64(0)
    for index in range(len(rows)):
        row = rows[index]
        is_left = np.uint64(goes_left(bins[row], low, high))
        rows[lefts] = spare[rights] = row  # writing to both sides needs no branch
        lefts += is_left
        rights += np.uint64(1) - is_left
    for index in range(rights):
        rows[lefts + np.uint64(index)] = spare[index]
    return np.int64(lefts)  # type: ignore[return-value]


@typed_kernel((BINS, CODES, FLOATS, types.int64, types.int64, types.float64[::1]))
def add_small_tree(
    bins: np.ndarray, links: np.ndarray, values: np.ndarray, start: int, stop: int, sums: np.ndarray
) -> None:
    """Add one tree's values to sums[start:stop], by applying each split to a whole block of rows at once.

    That is more work than a walk, but a vector instruction does it for 32 rows. Each row holds the number of
    its leaf so far; a left child keeps its parent's number, and a right child gets a new one.
    """
    leaves = np.empty(_CACHED_ROWS, np.uint8)
    numbers = np.zeros(len(links), np.uint8)
    leaf_values = np.empty(MOST_SMALL_LEAVES)
    for first in range(start, stop, _CACHED_ROWS):
        last = min(first + _CACHED_ROWS, stop)
        for row in range(last - first):
            leaves[row] = 0
        for node in range(len(links)):
            left = links[node, LEFT]
            number = numbers[node]
            if not left:
                leaf_values[number] = values[node]
                continue
            new = np.uint8(
                (left + 1) >> 1
            )  # the count of splits up to this one, so above all earlier numbers
            numbers[left] = number
            numbers[left + 1] = new
            codes = bins[links[node, FEATURE], first:last]
            low = links[node, LOW]
            high = links[node, HIGH]
            for row in range(len(codes)):
                stays = (leaves[row] != number) | goes_left(codes[row], low, high)
                leaves[row] = max(leaves[row], np.uint8(0) if stays else new)
        block = sums[first:last]
        for row in range(len(block)):
            block[row] += leaf_values[leaves[row]]


@typed_kernel((BINS, INTEGERS, CODES, INT32S, FLOATS, _SUMS))
def _add_small_trees(
    bins: np.ndarray,
    roots: np.ndarray,
    links: np.ndarray,
    outputs: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    for tree in range(len(roots) - 1):
        root = roots[tree]
        end = roots[tree + 1]
        add_small_tree(bins, links[root:end], values[root:end], 0, bins.shape[1], sums[outputs[root]])


@typed_kernel((BINS, read_only(types.boolean, 2), INTEGERS, CODES, INT32S, INT32S, FLOATS, _SUMS))
def _walk(
    bins: np.ndarray,
    skipped: np.ndarray,
    roots: np.ndarray,
    links: np.ndarray,
    value_starts: np.ndarray,
    outputs: np.ndarray,
    values: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the values of the leaf that each row reaches in each tree.

    In a large tree every step down waits for memory. So a batch of walks, each of one row through one tree,
    take their steps in turn, and their waits overlap. Indices are unsigned, which spares numba's check for
    negative ones.
    """
    walks = np.empty((4, _WALKS), np.uint64)  # one allocation, since a single row's answer would feel four
    walk_rows = walks[0]
    walk_roots = walks[1]
    nodes = walks[2]  # where each walk now is
    moving = walks[3]  # the walks that have not reached a leaf
    tree_count = len(roots) - 1
    row_count = bins.shape[1]
    tree = row = 0
    while row_count and tree < tree_count:
        # Start the next batch. A skipped pair is overwritten by the one after it.
        count = 0
        while count < _WALKS and tree < tree_count:
            walk_rows[count] = row
            walk_roots[count] = nodes[count] = roots[tree]
            moving[count] = count
            count += not (len(skipped) > 0 and skipped[tree, row])
            row += 1
            if row == row_count:
                tree += 1
                row = 0
        # Take every walk a level down, until all are at leaves.
        moving_count = count
        while moving_count:
            still_moving = np.uint64(0)
            for index in range(moving_count):
                walk = moving[index]
                node = nodes[walk]
                left = np.uint64(links[node, LEFT])
                if left:
                    code = bins[np.uint64(links[node, FEATURE]), walk_rows[walk]]
                    is_right = not goes_left(code, links[node, LOW], links[node, HIGH])
                    child = walk_roots[walk] + left + np.uint64(is_right)
                    nodes[walk] = child
                    moving[still_moving] = walk
                    still_moving += np.uint64(links[child, LEFT] != 0)
            moving_count = np.int64(still_moving)  # type: ignore[assignment]
        for walk in range(count):
            leaf = nodes[walk]
            for entry in range(np.uint64(value_starts[leaf]), np.uint64(value_starts[leaf + np.uint64(1)])):
                sums[np.uint64(outputs[entry]), walk_rows[walk]] += values[entry]
