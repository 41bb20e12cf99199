"""The neighbours of each training row among the others, for leave-one-out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models.numerics.knn.distances import stretched_distances
from models.numerics.knn.index import CELLS_PER_BLOCK, NeighborIndex
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks


class Found(NamedTuple):
    own: np.ndarray  # (m,) the rows left out
    distances: np.ndarray  # (m, k or more), nearest first
    rows: np.ndarray


def nearest_others(index: NeighborIndex, X: np.ndarray, own: np.ndarray, k: int) -> Found:
    """Find the neighbours of the rows `own` of the indexed X, none being its own neighbour."""
    distances, rows = index.search(X[own], k + 1)
    others = rows != own[:, None]
    others[others.all(axis=1), k] = False  # k + 1 earlier duplicates came before the row itself
    return Found(own, distances[others].reshape(-1, k), rows[others].reshape(-1, k))


class Stretched:
    """The indexed X as each left-out row i sees it: column j multiplied by stretch[i, j], and shifted."""

    def __init__(
        self, index: NeighborIndex, X: np.ndarray, stretch: np.ndarray, y: np.ndarray, row_weights: np.ndarray
    ) -> None:
        self._index = index
        self._X = X
        self._stretch = stretch
        self._y = y
        self._row_weights = row_weights  # empty if the rows have none
        self._blur = 1e-13 * max(X.max(), -X.min())  # more than scaling afresh would move a value
        whole_rows = X.view(np.dtype((np.void, X.strides[0])))[:, 0]
        self._point_of = np.unique(whole_rows, return_inverse=True)[1]

    def nearest_others(self, own: np.ndarray, k: int) -> Iterator[Found]:
        """Yield groups of rows with their k neighbours, and any more that all but tie with the k-th.

        Stretching shortens no distance by more than its smallest factor. So a plain search, widened until
        that bound clears the k-th stretched distance, has met them all.
        """
        index = self._index
        X = self._X
        pending = [(own, k + 4 + k // 4)]
        while pending:
            check_deadline()
            own, wanted = pending.pop()
            wanted = min(wanted, len(X) - 1)
            _, plain, rows = nearest_others(index, X, own, wanted)
            rows.sort(axis=1)
            stretch = self._stretch[own]
            distances = stretched_distances(X, X[own], stretch, rows, index.metric, index.p)
            ranks = np.argsort(distances, axis=1, kind="stable")
            distances = np.take_along_axis(distances, ranks, 1)
            rows = np.take_along_axis(rows, ranks, 1)
            least = stretch.min(axis=1)
            horizon = plain[:, -1] * least
            done = (horizon > distances[:, k - 1] + self._doubt(distances[:, k - 1])) | (wanted == len(X) - 1)
            # The earliest copies stay first, however many follow.
            done |= (plain[:, k - 1] == 0) & (least > 0)
            yield Found(own[done], distances[done], rows[done])
            again = own[~done]
            size = max(1, CELLS_PER_BLOCK // (8 * wanted))
            pending += [(again[block], 8 * wanted) for block in blocks(len(again), size)]

    def order_in_doubt(self, found: Found, places: np.ndarray, beyond: int) -> np.ndarray:
        """Return for each left-out row whether rounding decides the order around its neighbour at `places`.

        It does if that neighbour ties with others, one of them at place `beyond` or later, unless all are
        copies of one point, which tie exactly, or cast the same vote, with one target and one weight.
        """
        mark = np.arange(len(places)), places
        distance = found.distances[mark][:, None]
        row = found.rows[mark][:, None]
        tied = np.abs(found.distances - distance) <= self._doubt(distance)
        tied &= tied[:, beyond:].any(axis=1, keepdims=True)
        points_differ = tied & (self._point_of[found.rows] != self._point_of[row])
        votes_differ = tied & (self._y[found.rows] != self._y[row])
        if len(self._row_weights):
            votes_differ |= tied & (self._row_weights[found.rows] != self._row_weights[row])
        return points_differ.any(axis=1) & votes_differ.any(axis=1)

    def _doubt(self, distances: np.ndarray) -> np.ndarray:
        return 1e-9 * distances + self._blur
