"""The cross-entropy of sparse rows, and products with its Hessian, which is never formed.

Every sum over the rows has the form X' f(X V). It is taken a block of rows at a time: threads first share
the block's rows to get f(X V), and then its columns to add up the result. So there is only one array of the
model's size, and no sum depends on the number of threads.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numba import types
from scipy import sparse

from models.numerics.logistic.cross_entropy import CrossEntropy, Point, to_softmax_residuals
from models.numerics.logistic.sigmoid import to_residuals
from models.numerics.rows import CELLS, Cells, cells_of
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import ENCODED, FLOAT_MATRIX, FLOATS, INT32S, read_only
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.sparse import centre_full_columns

_BLOCK_SCORES = 1 << 22  # rows times outputs
_TASK_WORK = 1 << 20  # multiply-adds


class SparseCrossEntropy(CrossEntropy):
    def __init__(self, X: sparse.csr_array, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        super().__init__(y, n_classes, weights)
        X, self._centre = centre_full_columns(X)
        self._blocks = []  # rows, their cells with a last column of ones, and the transpose of those
        for rows in blocks(len(y), max(1, _BLOCK_SCORES // self.outputs)):
            ones = sparse.csr_array(np.ones((rows.stop - rows.start, 1)))
            block = sparse.hstack([X[rows], ones], format="csr")
            self._blocks.append((rows, cells_of(block), cells_of(block.T.tocsr())))

    @property
    def columns(self) -> int:
        return len(self._centre)

    def at(self, coefficients: np.ndarray) -> Point:
        # Residuals only steer the search, so single precision will do for the largest array of a long table.
        residuals = np.empty((len(self.y), self.outputs), np.float32)
        losses = np.zeros(len(self.y))

        def to_weighted_residuals(rows: slice, scores: np.ndarray) -> None:
            y = self.y[rows]
            weights = self.weights[rows]
            unused = np.empty(len(y))
            sums = np.zeros(max(2, self.outputs))
            if self.outputs == 1:
                to_residuals(scores.ravel(), 0.0, y, weights, unused, losses[rows], sums)
            else:
                losses[rows.start] = to_softmax_residuals(
                    scores, np.zeros(len(sums)), y, weights, unused, sums
                )
            np.divide(scores, weights[:, None], out=residuals[rows], casting="same_kind")

        gradient = self._sum_over_rows(coefficients, to_weighted_residuals)
        return Point(coefficients, float(losses.sum()), gradient, residuals=residuals)

    def hessian_times(self, point: Point, vector: np.ndarray) -> np.ndarray:
        """Multiply the Hessian of the loss alone by a vector that is shaped as the coefficients."""
        return self._sum_over_rows(
            vector,
            lambda rows, moves: _to_changes(moves, point.residuals[rows], self.y[rows], self.weights[rows]),
        )

    def scores(self, coefficients: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        for rows, cells, _ in self._blocks:
            scores = np.zeros((rows.stop - rows.start, self.outputs))
            _multiply(cells, coefficients, scores)
            yield rows, scores

    def moments(self, point: Point) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        firsts = np.zeros(point.coefficients.shape)
        seconds = np.zeros(point.coefficients.shape)
        for rows, _, (values, indices, starts) in self._blocks:
            misses = np.abs(point.residuals[rows])
            spread = misses * (1 - misses) * self.weights[rows, None]
            _multiply((values, indices, starts), spread, firsts)
            _multiply((values**2, indices, starts), spread, seconds)
        return firsts[:-1], seconds[:-1], firsts[-1]

    def hyperplanes(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.ascontiguousarray(coefficients[:-1].T), coefficients[-1] - self._centre @ coefficients[:-1]

    def _sum_over_rows(self, V: np.ndarray, transform: Callable[[slice, np.ndarray], None]) -> np.ndarray:
        """Return X' f(X V), where transform(rows, products) applies f in place."""
        total = np.zeros(V.shape)
        for rows, cells, transposed in self._blocks:
            check_deadline()
            products = np.zeros((rows.stop - rows.start, self.outputs))
            _multiply(cells, V, products, transform, rows.start)
            _multiply(transposed, products, total)
        return total


def _multiply(
    X: Cells,
    V: np.ndarray,
    result: np.ndarray,
    then: Callable[[slice, np.ndarray], None] | None = None,
    first_row: int = 0,
) -> None:
    """Add X @ V to `result` on the pool. `then` gets each part, its rows counted from `first_row`."""
    values, columns, starts = X

    def multiply_part(part: slice) -> None:
        _add_products((values, columns, starts[part.start : part.stop + 1]), V, result[part])
        if then:
            then(slice(first_row + part.start, first_row + part.stop), result[part])

    work = (len(values) + len(result)) * (V.shape[1] + 4)
    parallel_map(multiply_part, blocks(len(result), max(1, len(result) * _TASK_WORK // work)))


@typed_kernel((CELLS, FLOAT_MATRIX, ENCODED), fastmath={"contract"})
def _add_products(X: Cells, V: np.ndarray, result: np.ndarray) -> None:
    """Add X @ V to `result`. Four cells at a time share each load and store of it."""
    values, columns, starts = X
    for row in range(len(result)):
        cell = starts[row]
        stop = starts[row + 1]
        while cell + 4 <= stop:
            a, b, c, d = values[cell], values[cell + 1], values[cell + 2], values[cell + 3]
            i = np.uint32(columns[cell])
            j = np.uint32(columns[cell + 1])
            m = np.uint32(columns[cell + 2])
            n = np.uint32(columns[cell + 3])
            for k in range(V.shape[1]):
                result[row, k] += (a * V[i, k] + b * V[j, k]) + (c * V[m, k] + d * V[n, k])
            cell += 4
        for last in range(cell, stop):
            a = values[last]
            i = np.uint32(columns[last])
            for k in range(V.shape[1]):
                result[row, k] += a * V[i, k]


@typed_kernel((ENCODED, read_only(types.float32, 2), INT32S, FLOATS), fastmath={"reassoc", "contract"})
def _to_changes(moves: np.ndarray, residuals: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
    """Overwrite small moves of the scores with the changes that they make in weight * p."""
    for row in range(len(y)):
        if moves.shape[1] == 1:
            miss = np.float64(abs(residuals[row, 0]))
            moves[row, 0] *= weights[row] * miss * (1 - miss)
            continue
        # Moves are measured from the own class's, and its change is minus the others', so that its p, which
        # may have rounded to 1, is never needed.
        own = moves[row, y[row]]
        mean = 0.0
        others = 0.0
        for k in range(moves.shape[1]):
            mean += residuals[row, k] * (moves[row, k] - own)
        for k in range(moves.shape[1]):
            moves[row, k] = weights[row] * max(residuals[row, k], 0.0) * (moves[row, k] - own - mean)
            others += moves[row, k]
        moves[row, y[row]] = -others
