"""A k-d tree (Friedman, Bentley and Finkel, 1977) that halves each node's bounding box.

Node i holds the rows order[start:stop], inside the box from boxes[2i] to boxes[2i + 1].
"""

import numpy as np
from numba import types

from models.numerics.knn.distances import (
    EUCLIDEAN,
    HAMMING,
    distance,
    empty_heaps,
    inlined_by_llvm,
    larger,
    precedes,
    replace_farthest,
    root,
    smaller,
    sort_heaps,
    square_limit,
)
from models.numerics.runtime.compiling import compiled, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, INTEGER_MATRIX, INTEGERS

# The columns of `nodes`. CHILD is the left child, with the right one after it, or else a kind of leaf.
_START, _STOP, _CHILD, _COLUMN, _DEPTH = range(5)
_LEAF = 0
_LEAF_OF_DUPLICATES = -1

_TREE = (FLOAT_MATRIX, INTEGERS, INTEGER_MATRIX, FLOAT_MATRIX)  # points, order, nodes and boxes
_GROUP = 64  # rows that are sifted at once
_FEW = 32  # neighbours; for more, a heap is quicker than a sorted list
_ROUNDED_DOWN = 1 - 1e-12  # keeps a bound below a distance, whichever way pow rounds


@inlined_by_llvm
def _start_node(nodes: np.ndarray, node: int, start: int, stop: int, depth: int) -> None:
    nodes[node, _START] = start
    nodes[node, _STOP] = stop
    nodes[node, _DEPTH] = depth
    nodes[node, _CHILD] = _LEAF
    nodes[node, _COLUMN] = 0


@compiled
def _partition(points: np.ndarray, order: np.ndarray, start: int, stop: int, column: int, cut: float) -> int:
    """Move the rows at or below `cut` to the front, and return where the others start."""
    middle = start
    for place in range(start, stop):
        below = points[place, column] <= cut
        # Swapping every row, rather than those below, spares a branch that cannot be predicted.
        for j in range(points.shape[1]):
            points[place, j], points[middle, j] = points[middle, j], points[place, j]
        order[place], order[middle] = order[middle], order[place]
        middle += below
    return middle


@typed_kernel((FLOAT_MATRIX, types.int64))
def _grow(X: np.ndarray, leaf_size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Split each node, level by level, at the middle of its box's widest side."""
    n, width = X.shape
    points = X.copy()
    order = np.arange(n)
    most = 2 * max(n - leaf_size, 0) + 1
    nodes = np.empty((most, 5), np.int64)
    boxes = np.empty((2 * most, width))
    _start_node(nodes, 0, 0, n, 0)
    node = 0
    count = 1
    while node < count:
        start = nodes[node, _START]
        stop = nodes[node, _STOP]
        depth = nodes[node, _DEPTH]
        column = 0
        cut = 0.0
        widest = 0.0
        for j in range(width):
            low = high = points[start, j]
            for place in range(start + 1, stop):
                low = min(low, points[place, j])
                high = max(high, points[place, j])
            boxes[2 * node, j] = low
            boxes[2 * node + 1, j] = high
            if high - low > widest:
                column = j
                cut = low + (high - low) / 2
                widest = high - low
                cut = cut if cut < high else low
        if stop - start > leaf_size and widest == 0:
            nodes[node, _CHILD] = _LEAF_OF_DUPLICATES
        elif stop - start > leaf_size:
            middle = _partition(points, order, start, stop, column, cut)
            nodes[node, _CHILD] = count
            nodes[node, _COLUMN] = column
            _start_node(nodes, count, start, middle, depth + 1)
            _start_node(nodes, count + 1, middle, stop, depth + 1)
            count += 2
        node += 1
    return points, order, nodes[:count], boxes[: 2 * count]


def build(X: np.ndarray, leaf_size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the tree as (points, order, nodes, boxes), where points is X[order]."""
    points, order, nodes, boxes = _grow(X, leaf_size)
    # Of equal rows only the k earliest can be neighbours, so a search reads no further.
    for start, stop in nodes[nodes[:, _CHILD] == _LEAF_OF_DUPLICATES, :2].tolist():
        order[start:stop].sort()
    return points, order, nodes.copy(), boxes.copy()


@inlined_by_llvm
def _nearest_corner(
    queries: np.ndarray, query: int, boxes: np.ndarray, node: int, corner: np.ndarray
) -> None:
    """Find the point of the node's box that is nearest to the query."""
    low = np.uint64(2 * node)
    high = np.uint64(2 * node + 1)
    for j in range(queries.shape[1]):
        corner[0, j] = min(max(queries[query, j], boxes[low, j]), boxes[high, j])


@inlined_by_llvm
def _children(
    queries: np.ndarray, query: int, nodes: np.ndarray, boxes: np.ndarray, node: int
) -> tuple[int, int, float]:
    """Return the child on the query's side, the other child, and its distance in the splitting column."""
    left = nodes[np.uint64(node), _CHILD]
    column = np.uint64(nodes[np.uint64(node), _COLUMN])
    to_left = queries[query, column] - boxes[np.uint64(2 * left + 1), column]
    if to_left > 0:  # even a branch that is often mispredicted lets the next level load meanwhile
        return left + 1, left, to_left
    return left, left + 1, boxes[np.uint64(2 * left + 2), column] - queries[query, column]


@inlined_by_llvm
def _offer(gaps: np.ndarray, rows: np.ndarray, query: int, gap: float, row: int) -> None:
    if precedes(gap, row, gaps[query, 0], rows[query, 0]):
        replace_farthest(gaps, rows, query, gaps.shape[1], gap, row)


@inlined_by_llvm
def _offer_held(
    points: np.ndarray,
    order: np.ndarray,
    queries: np.ndarray,
    query: int,
    held: np.ndarray,
    squares: np.ndarray,
    limit: float,
    gaps: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Offer the heap the `held` points whose `squares` are within the limit, overwriting both arrays."""
    kept = np.uint64(0)
    for i in range(len(held)):
        square = squares[i]
        held[kept] = held[i]
        squares[kept] = square
        kept += np.uint64(square <= limit)
    for i in range(kept):
        _offer(gaps, rows, query, root(squares[i], queries, query, points, held[i]), order[held[i]])


@compiled
def _stack(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Allocate a stack of the nodes to visit, and of each one's distance in the column that split it off."""
    size = nodes[-1, _DEPTH] + 2  # nodes are made level by level
    return np.empty(size, np.int64), np.empty(size)


@inlined_by_llvm
def _leaf_span(nodes: np.ndarray, leaf: int, k: int) -> tuple[int, int]:
    start = nodes[np.uint64(leaf), _START]
    stop = nodes[np.uint64(leaf), _STOP]
    return start, min(stop, start + k) if nodes[np.uint64(leaf), _CHILD] == _LEAF_OF_DUPLICATES else stop


@inlined_by_llvm
def _square_to_box(queries: np.ndarray, query: int, boxes: np.ndarray, node: int) -> float:
    """Return a lower bound on the `squared_distance` to any row inside the node."""
    total = 0.0
    low = np.uint64(2 * node)
    high = np.uint64(2 * node + 1)
    for j in range(queries.shape[1]):
        total += (
            larger(larger(boxes[low, j] - queries[query, j], queries[query, j] - boxes[high, j]), 0.0) ** 2
        )
    return total


@inlined_by_llvm
def _keep_least(least: np.ndarray, value: float) -> None:
    """Insert a value among ascending ones, whose largest drops out, with no branch to mispredict."""
    for place in range(len(least)):
        least[place], value = smaller(least[place], value), larger(least[place], value)


@typed_kernel((*_TREE, FLOAT_MATRIX, types.int64))
def _search_by_squares(
    points: np.ndarray, order: np.ndarray, nodes: np.ndarray, boxes: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Search by squared distances, which spares most rows a square root and a place in the heap.

    `limit` is the square beyond which no row can be a neighbour. It soon falls below most rows that pass
    it, so those are only `held`, and offered to the heap later if they still pass. For a small k, `least`
    keeps the k smallest squares, from which the limit follows without the heap.
    """
    gaps, rows = empty_heaps(len(queries), k)
    pending, floors = _stack(nodes)
    held = np.empty(2 * _GROUP, np.uint64)
    squares = np.empty(2 * _GROUP)
    least = np.empty(k if k <= _FEW else 0)
    for query in range(len(queries)):
        pending[0] = 0
        floors[0] = 0.0
        waiting = 1
        least[:] = np.inf
        limit = np.inf
        count = 0
        while waiting:
            waiting -= 1
            node = pending[np.uint64(waiting)]
            if floors[np.uint64(waiting)] ** 2 > limit or _square_to_box(queries, query, boxes, node) > limit:
                continue
            # Go down to a leaf. Each far child is written to the stack, but counted only if it is in reach.
            while nodes[np.uint64(node), _CHILD] > 0:
                top = np.uint64(waiting)
                node, pending[top], floors[top] = _children(queries, query, nodes, boxes, node)
                waiting += floors[top] ** 2 <= limit
            start, stop = _leaf_span(nodes, node, k)
            for first in range(start, stop, _GROUP):
                earlier = count
                for place in range(np.uint64(first), np.uint64(min(first + _GROUP, stop))):
                    square = 0.0
                    for j in range(points.shape[1]):
                        square += (queries[query, j] - points[place, j]) ** 2
                    held[np.uint64(count)] = place
                    squares[np.uint64(count)] = square
                    count += square <= limit
                if len(least):
                    for i in range(earlier, count):
                        _keep_least(least, squares[np.uint64(i)])
                    limit = square_limit(least[k - 1])
                if count > _GROUP or not len(least):
                    _offer_held(points, order, queries, query, held[:count], squares, limit, gaps, rows)
                    limit = min(limit, square_limit(gaps[query, 0] ** 2))
                    count = 0
        _offer_held(points, order, queries, query, held[:count], squares, limit, gaps, rows)
    sort_heaps(gaps, rows)
    return gaps, rows


@typed_kernel((*_TREE, FLOAT_MATRIX, types.int64, types.int64, types.float64))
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
    """Return the distances and rows of each query's k nearest rows, nearest first."""
    if metric == EUCLIDEAN:
        return _search_by_squares(points, order, nodes, boxes, queries, k)
    gaps, rows = empty_heaps(len(queries), k)
    pending, floors = _stack(nodes)
    corner = np.empty((1, points.shape[1]))
    for query in range(len(queries)):
        pending[0] = 0
        floors[0] = 0.0
        waiting = 1
        while waiting:
            waiting -= 1
            node = pending[waiting]
            reach = gaps[query, 0]
            if metric != HAMMING and floors[waiting] * _ROUNDED_DOWN > reach:
                continue
            _nearest_corner(queries, query, boxes, node, corner)
            if node and distance(queries, query, corner, 0, metric, p) * _ROUNDED_DOWN > reach:
                continue
            while nodes[np.uint64(node), _CHILD] > 0:
                node, pending[waiting], floors[waiting] = _children(queries, query, nodes, boxes, node)
                waiting += (metric == HAMMING) | (floors[waiting] * _ROUNDED_DOWN <= reach)
            start, stop = _leaf_span(nodes, node, k)
            for place in range(start, stop):
                _offer(gaps, rows, query, distance(queries, query, points, place, metric, p), order[place])
    sort_heaps(gaps, rows)
    return gaps, rows
