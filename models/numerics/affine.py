"""Linear functions summed in one fixed order. With BLAS, a row's last bits would vary with its batch."""

import numba
import numpy as np

from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS


@numba.njit(**JIT, inline="always")
def dot(w: np.ndarray, x: np.ndarray) -> float:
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
def _affine(X: np.ndarray, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    result = np.empty((len(X), len(weights)))
    for row in range(len(X)):
        for plane in range(len(weights)):
            result[row, plane] = dot(weights[plane], X[row]) + intercepts[plane]
    return result


def affine(X: np.ndarray, weights: np.ndarray, intercepts: np.ndarray) -> np.ndarray:
    """X @ weights.T + intercepts."""
    return _affine(np.ascontiguousarray(X), np.ascontiguousarray(weights), np.ascontiguousarray(intercepts))
