"""A k-d tree (Friedman, Bentley and Finkel, 1977) that halves each node's bounding box.

Node i holds the rows order[start:stop], inside the box from boxes[2i] to boxes[2i + 1].
"""

import numba
import numpy as np
from numba import types

from models.numerics.neighbors.distances import (
    EUCLIDEAN,
    HAMMING,
    distance,
    empty_heaps,
    inlined,
    precedes,
    replace_farthest,
    sort_heaps,
    squared_distance,
    squared_reach,
)
from models.numerics.pool import JIT, compiled
from models.numerics.signatures import FLOAT_MATRIX, INTEGER_MATRIX, INTEGERS

# The columns of `nodes`. CHILD is the left child, with the right one after it, or else a kind of leaf.
_START, _STOP, _CHILD, _COLUMN, _DEPTH = range(5)
_LEAF, _LEAF_OF_DUPLICATES = 0, -1

_GROUP = 32  # rows of a leaf that are sifted at once
_ROUNDED_DOWN = 1 - 1e-12  # keeps a bound below a distance, whichever way pow rounds


@inlined
def _start_node(nodes: np.ndarray, node: int, start: int, stop: int, depth: int) -> None:
    nodes[node, _START], nodes[node, _STOP], nodes[node, _DEPTH] = start, stop, depth
    nodes[node, _CHILD], nodes[node, _COLUMN] = _LEAF, 0


@compiled
def _partition(points: np.ndarray, order: np.ndarray, start: int, stop: int, column: int, cut: float) -> int:
    """Moves the rows at or below `cut` to the front, and returns where the others start."""
    middle = start
    for place in range(start, stop):
        below = points[place, column] <= cut
        # Swapping every row, rather than those below, spares a branch that cannot be predicted.
        for j in range(points.shape[1]):
            points[place, j], points[middle, j] = points[middle, j], points[place, j]
        order[place], order[middle] = order[middle], order[place]
        middle += below
    return middle


@numba.njit((FLOAT_MATRIX, types.int64), **JIT)
def _grow(X: np.ndarray, leaf_size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    n, width = X.shape
    points, order = X.copy(), np.arange(n)
    most = 2 * max(n - leaf_size, 0) + 1
    nodes, boxes = np.empty((most, 5), np.int64), np.empty((2 * most, width))
    _start_node(nodes, 0, 0, n, 0)
    node, count = 0, 1
    while node < count:
        start, stop, depth = nodes[node, _START], nodes[node, _STOP], nodes[node, _DEPTH]
        column, cut, widest = 0, 0.0, 0.0
        for j in range(width):
            low = high = points[start, j]
            for place in range(start + 1, stop):
                low, high = min(low, points[place, j]), max(high, points[place, j])
            boxes[2 * node, j], boxes[2 * node + 1, j] = low, high
            if high - low > widest:
                column, cut, widest = j, low + (high - low) / 2, high - low
                cut = cut if cut < high else low
        if stop - start > leaf_size and widest == 0:
            nodes[node, _CHILD] = _LEAF_OF_DUPLICATES
        elif stop - start > leaf_size:
            middle = _partition(points, order, start, stop, column, cut)
            nodes[node, _CHILD], nodes[node, _COLUMN] = count, column
            _start_node(nodes, count, start, middle, depth + 1)
            _start_node(nodes, count + 1, middle, stop, depth + 1)
            count += 2
        node += 1
    return points, order, nodes[:count], boxes[: 2 * count]


def build(X: np.ndarray, leaf_size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """(points, order, nodes, boxes), where points is X[order]."""
    points, order, nodes, boxes = _grow(X, leaf_size)
    # Of equal rows only the k earliest can be neighbours, so a search reads no further.
    for start, stop in nodes[nodes[:, _CHILD] == _LEAF_OF_DUPLICATES, :2].tolist():
        order[start:stop].sort()
    return points, order, nodes.copy(), boxes.copy()


@inlined
def _distance_to_box(
    queries: np.ndarray, query: int, boxes: np.ndarray, node: int, corner: np.ndarray, metric: int, p: float
) -> float:
    """No more than the distance to any row of the node."""
    for j in range(queries.shape[1]):
        corner[0, j] = min(max(queries[query, j], boxes[2 * node, j]), boxes[2 * node + 1, j])
    return distance(queries, query, corner, 0, metric, p) * _ROUNDED_DOWN


@inlined
def _within(
    queries: np.ndarray,
    query: int,
    points: np.ndarray,
    start: int,
    stop: int,
    limit: float,
    passed: np.ndarray,
) -> int:
    """Lists the rows whose squared distance is within the limit, with no root and no branch. Counts them."""
    count = 0
    for place in range(np.uint64(start), np.uint64(stop)):
        passed[np.uint64(count)] = place
        count += limit == np.inf or squared_distance(queries, np.uint64(query), points, place) <= limit
    return count


@numba.njit(
    (
        FLOAT_MATRIX,
        INTEGERS,
        INTEGER_MATRIX,
        FLOAT_MATRIX,
        FLOAT_MATRIX,
        types.int64,
        types.int64,
        types.float64,
    ),
    **JIT,
)
def search(
    points: np.ndarray,
    order: np.ndarray,
    nodes: np.ndarray,
    boxes: np.ndarray,
    queries: np.ndarray,
    k: int,
    metric: int,
    p: float,
) -> tuple[np.ndarray, np.ndarray]:
    """(distances, rows) of each query's k nearest rows, nearest first."""
    gaps, rows = empty_heaps(len(queries), k)
    pending = np.empty(nodes[-1, _DEPTH] + 2, np.int64)  # nodes are made level by level
    floors = np.zeros(len(pending))  # how far each pending node is in the one column that split it off
    corner, passed = np.empty((1, points.shape[1])), np.empty(_GROUP, np.uint64)
    for query in range(len(queries)):
        pending[0], floors[0], waiting = 0, 0.0, 1
        while waiting:
            waiting -= 1
            node, reach = pending[waiting], gaps[query, 0]
            if metric != HAMMING and floors[waiting] * _ROUNDED_DOWN > reach:
                continue
            if node and _distance_to_box(queries, query, boxes, node, corner, metric, p) > reach:
                continue
            while nodes[node, _CHILD] > 0:
                left, column = nodes[node, _CHILD], nodes[node, _COLUMN]
                to_left = queries[query, column] - boxes[2 * left + 1, column]
                to_right = boxes[2 * left + 2, column] - queries[query, column]
                on_right = int(to_right < to_left)
                node = left + on_right
                pending[waiting], floors[waiting] = left + 1 - on_right, max(to_left, to_right)
                waiting += 1
            start, stop = nodes[node, _START], nodes[node, _STOP]
            if nodes[node, _CHILD] == _LEAF_OF_DUPLICATES:
                stop = min(stop, start + k)
            for first in range(start, stop, _GROUP):
                limit = squared_reach(gaps[query, 0]) if metric == EUCLIDEAN else np.inf
                count = _within(queries, query, points, first, min(first + _GROUP, stop), limit, passed)
                for index in range(count):
                    place = passed[index]
                    gap = distance(queries, query, points, place, metric, p)
                    if precedes(gap, order[place], gaps[query, 0], rows[query, 0]):
                        replace_farthest(gaps, rows, query, k, gap, order[place])
    sort_heaps(gaps, rows)
    return gaps, rows
