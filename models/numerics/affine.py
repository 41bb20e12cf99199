"""Linear functions summed in one fixed order. With BLAS, a row's last bits would vary with its batch."""

import numba
import numpy as np

from models.data.encodings import Matrix
from models.numerics.rows import CELLS, Cells, cells_of
from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS

_ROWS_AT_ONCE = 4096  # these sparse rows stay in the cache while each plane's weights pass by


def affine(X: Matrix, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    """Return X @ weights.T + intercepts, for dense or sparse rows X."""
    planes = np.ascontiguousarray(weights), np.ascontiguousarray(intercepts)
    if isinstance(X, np.ndarray):
        return _dense_affine(np.ascontiguousarray(X), *planes)
    return _sparse_affine(cells_of(X), *planes)


@numba.njit(**JIT, inline="always")
def _dot(w: np.ndarray, x: np.ndarray) -> float:
    quads = len(x) // 4
    a = b = c = d = 0.0
    for quad in range(quads):
        a += w[4 * quad] * x[4 * quad]
        b += w[4 * quad + 1] * x[4 * quad + 1]
        c += w[4 * quad + 2] * x[4 * quad + 2]
        d += w[4 * quad + 3] * x[4 * quad + 3]
    for j in range(4 * quads, len(x)):
        a += w[j] * x[j]
    return (a + b) + (c + d)


@typed_kernel((FLOAT_MATRIX, FLOAT_MATRIX, FLOATS))
def _dense_affine(X: np.ndarray, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    result = np.empty((len(X), len(weights)))
    for row in range(len(X)):
        for plane in range(len(weights)):
            result[row, plane] = _dot(weights[plane], X[row]) + intercepts[plane]
    return result


@typed_kernel((CELLS, FLOAT_MATRIX, FLOATS))
def _sparse_affine(cells: Cells, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    values, columns, starts = cells
    result = np.empty((len(starts) - 1, len(weights)))
    for first in range(0, len(result), _ROWS_AT_ONCE):
        for plane in range(len(weights)):
            for row in range(first, min(first + _ROWS_AT_ONCE, len(result))):
                total = 0.0
                for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    total += values[cell] * weights[plane, np.uint32(columns[cell])]
                result[row, plane] = total + intercepts[plane]
    return result
