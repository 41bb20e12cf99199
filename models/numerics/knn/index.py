"""Exact nearest neighbours, by whichever search suits the data. All give the same answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from models.data.encodings import Matrix
from models.numerics.knn import kdtree, screening
from models.numerics.knn.distances import COSINE
from models.numerics.knn.sparse import SparsePoints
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
    sparse: SparsePoints | None = field(default=None, kw_only=True)  # in place of all the arrays

    @property
    def search_cost(self) -> int:
        """Roughly the multiply-adds of one query."""
        if self.sparse:
            return 4 * self.sparse.index.query_cost
        n, width = self.points.shape
        if len(self.tiles):
            return math.ceil(n * width / 4)
        return 4 * width * (n if len(self.nodes) == 1 else min(n, _LEAF_SIZE << width))

    def search(self, queries: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances and rows, each (queries, k): nearest first, and the earlier of equals."""
        if self.sparse:
            return self.sparse.search(queries, k, self.metric)
        if len(self.tiles):
            return screening.search(self.points, self.tiles, self.centre, self.scale, queries, k, self.metric)
        return kdtree.search(self.points, self.order, self.nodes, self.boxes, queries, k, self.metric, self.p)

    def map_blocks(self, function: Callable[[slice], Result], queries: int, k: int) -> list[Result]:
        """Apply `function` on the pool to blocks of queries, each small enough to be a short step."""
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


def index_fields(X: Matrix, metric: int, p: float) -> dict[str, Any]:
    """Return the fields of a NeighborIndex over the rows of X."""
    n, width = X.shape
    points, order, nodes, boxes = (
        np.empty((0, 0)),
        np.empty(0, np.int64),
        np.empty((0, 0), np.int64),
        np.empty((0, 0)),
    )
    tiles, centre, scale, sparse = np.empty((0, 0, 0), np.float32), np.empty(0), 1.0, None
    # A tree's work nearly triples with each column; screening's follows the rows. Boxes bound no cosine.
    tree_pays = metric != COSINE and (width <= 3 or math.log2(n) >= 1.5 * width + 7)
    if not isinstance(X, np.ndarray):
        sparse = SparsePoints.of(X, metric)
    elif metric in screening.METRICS and not tree_pays:
        points, (tiles, centre, scale) = X, screening.build(X, metric)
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
        "sparse": sparse,
    }
