"""One-vs-one arithmetic. Pairs run (0, 1), (0, 2) ... (1, 2) ...; a score >= 0 is a vote for the later class.

Support vectors are sorted by class, and class c's are starts[c]:starts[c + 1]. Each has one coefficient
for each other class, in the order of the classes with its own left out.
"""

import numba
import numpy as np
from numba import types

from models.numerics.rows import CELLS, Cells
from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, INTEGERS
from models.numerics.sparse import INDEX_ARRAYS, IndexArrays
from models.numerics.svm.sparse import sparse_kernel_values
from models.numerics.svm.values import KERNEL, PANELS, Kernel, fused_subroutine, kernel_values, tile_rows

SPARSE_TILE_ROWS = 16


@numba.njit(**JIT, fastmath={"reassoc", "contract"})
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """Return a . b, summed in an order that follows the length alone, and so is the same in any batch."""
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@fused_subroutine
def _weigh(values: np.ndarray, coefficients: np.ndarray, starts: np.ndarray, scores: np.ndarray) -> None:
    """Fill scores (n, pairs) from the kernel values (n, support vectors)."""
    pair = 0
    for first in range(len(coefficients)):
        a, b = starts[first], starts[first + 1]
        for second in range(first + 1, len(coefficients) + 1):
            c, d = starts[second], starts[second + 1]
            against, favouring = coefficients[second - 1, a:b], coefficients[first, c:d]
            for row in range(len(values)):
                scores[row, pair] = _dot(values[row, a:b], against) + _dot(values[row, c:d], favouring)
            pair += 1


@typed_kernel((FLOAT_MATRIX, PANELS, KERNEL, FLOAT_MATRIX, INTEGERS))
def pair_sums(
    X: np.ndarray, panels: np.ndarray, kernel: Kernel, coefficients: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Return the (n, pairs) scores without their intercepts, working in tiles that stay in the cache."""
    scores = np.empty((len(X), len(coefficients) * (len(coefficients) + 1) // 2))
    step = tile_rows(panels)
    for start in range(0, len(X), step):
        stop = min(start + step, len(X))
        values = kernel_values(X, np.arange(start, stop), panels, kernel)
        _weigh(values, coefficients, starts, scores[start:stop])
    return scores


@typed_kernel((CELLS, INDEX_ARRAYS, KERNEL, FLOAT_MATRIX, INTEGERS))
def sparse_pair_sums(
    X: Cells, index: IndexArrays, kernel: Kernel, coefficients: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Return the `pair_sums` of sparse rows."""
    scores = np.empty((len(X[2]) - 1, len(coefficients) * (len(coefficients) + 1) // 2))
    for start in range(0, len(scores), SPARSE_TILE_ROWS):
        stop = min(start + SPARSE_TILE_ROWS, len(scores))
        values = sparse_kernel_values(X, np.arange(start, stop), index, kernel)
        _weigh(values, coefficients, starts, scores[start:stop])
    return scores


@typed_kernel((FLOAT_MATRIX, types.int64))
def vote(scores: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's first class with the most votes, and the votes, moved by under 1/3 by the leads."""
    labels, totals = np.zeros(len(scores), np.int32), np.zeros((len(scores), classes))
    for row in range(len(scores)):
        votes, leads, pair = totals[row], np.zeros(classes), 0
        for first in range(classes):
            for second in range(first + 1, classes):
                score = scores[row, pair]
                votes[second if score >= 0 else first] += 1
                leads[first] -= score
                leads[second] += score
                pair += 1
        for index in range(classes):
            if votes[index] > votes[labels[row]]:
                labels[row] = index
        for index in range(classes):
            votes[index] += leads[index] / (3 * (abs(leads[index]) + 1))
    return labels, totals


def pairs_of(own: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the pair of `own` with each other class, and the signs that make its score favour `own`."""
    others = np.delete(np.arange(classes), own)
    first, second = np.minimum(others, own), np.maximum(others, own)
    return first * (2 * classes - first - 3) // 2 + second - 1, np.where(others < own, 1.0, -1.0)
