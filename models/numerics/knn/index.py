"""Exact nearest neighbours, by a tree or by screening, whichever suits the data. Both give one answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from models.numerics.knn import kdtree, screening
from models.numerics.knn.distances import COSINE
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, free_threads, parallel_map

Result = TypeVar("Result")

_LEAF_SIZE = 24
_WIDEST_TREE = 16  # columns; beyond them boxes rule out next to nothing
_LEAST_SHARED_COST = 5_000_000  # less does not repay a thread's wake-up
CELLS_PER_BLOCK = 2**20  # bounds queries x neighbours, and so memory


@dataclass(frozen=True)
class NeighborIndex:
    metric: int
    p: float
    points: np.ndarray  # (n, d); in a tree, in the order of its leaves
    # The arrays of the method not in use are empty.
    order: np.ndarray
    nodes: np.ndarray
    boxes: np.ndarray
    tiles: np.ndarray
    centre: np.ndarray
    scale: float

    @property
    def search_cost(self) -> int:
        """Roughly the multiply-adds of one query."""
        n, width = self.points.shape
        if len(self.tiles):
            return math.ceil(n * width / 4)
        return 4 * width * (n if len(self.nodes) == 1 else min(n, _LEAF_SIZE << width))

    def search(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """(distances, rows), each (queries, k): nearest first, and the earlier of equally near rows."""
        if len(self.tiles):
            return screening.search(self.points, self.tiles, self.centre, self.scale, queries, k, self.metric)
        return kdtree.search(self.points, self.order, self.nodes, self.boxes, queries, k, self.metric, self.p)

    def map_blocks(self, function: Callable[[slice], Result], queries: int, k: int) -> list[Result]:
        """`function` of each block of the queries, on the pool. Searching one block is a short step."""
        if queries <= 1:
            return [function(slice(0, queries))]
        size = min(512, 10**8 // self.search_cost)
        if len(self.tiles):  # a wide tile should serve more queries each time it is read
            size = 128 if self.points.shape[1] < 100 else 256
        # No answer depends on its block, so a few costly queries may be shared among the threads.
        size = min(size, max(math.ceil(queries / free_threads()), _LEAST_SHARED_COST // self.search_cost, 32))

        def step(block: slice) -> Result:
            check_deadline()
            return function(block)

        return parallel_map(step, blocks(queries, max(1, min(size, CELLS_PER_BLOCK // k))))


def index_fields(X: np.ndarray, metric: int, p: float) -> dict[str, Any]:
    """The fields of a NeighborIndex over the rows of X."""
    n, width = X.shape
    points, order, nodes, boxes = X, np.empty(0, np.int64), np.empty((0, 0), np.int64), np.empty((0, 0))
    tiles, centre, scale = np.empty((0, 0, 0), np.float32), np.empty(0), 1.0
    # A tree's work nearly triples with each column; screening's follows the rows. Boxes bound no cosine.
    tree_pays = metric != COSINE and (width <= 3 or math.log2(n) >= 1.5 * width + 7)
    if metric in screening.METRICS and not tree_pays:
        tiles, centre, scale = screening.build(X, metric)
    else:
        points, order, nodes, boxes = kdtree.build(X, _LEAF_SIZE if width <= _WIDEST_TREE else n)
    return {
        "metric": metric,
        "p": p,
        "points": points,
        "order": order,
        "nodes": nodes,
        "boxes": boxes,
        "tiles": tiles,
        "centre": centre,
        "scale": scale,
    }
