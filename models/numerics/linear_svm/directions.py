"""The Newton step of the smoothed hinge problem: the solution p of H p = -gradient.

H is the penalty's identity, which spares b, plus stiffness * weight * (x, 1)(x, 1)' for each row on the
ramp. It is factored where it fits in memory. For wide sparse rows it is never formed, and conjugate
gradients solve the system from its products alone.
"""

import math

import numpy as np
from numba import types
from scipy import sparse
from scipy.linalg.lapack import dposv
from scipy.sparse.linalg import LinearOperator, cg

from models.data.encodings import Matrix
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INTEGERS
from models.numerics.runtime.threads import blocks, parallel_map

WIDEST_FACTORED = 1000  # columns of sparse rows
_BLOCK_CELLS = 1 << 19
_RIDGE = 1e-13  # of the Hessian's diagonal; keeps it definite where rounding has swallowed the penalty
_FLAT = 1e-9  # times the stiffness, stands in for the curvature of b when no row gives it any
_RESIDUAL = 1e-4  # conjugate gradients stop at this share of the gradient
_MOST_PRODUCTS = 500


def newton_direction(
    X: Matrix, one: float, ramp: np.ndarray, stiffness: float, weights: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """Return the step in w and b. `ramp` lists rows of X, and `one` is 0 if b is fixed."""
    if isinstance(X, np.ndarray):
        return _by_factoring(_dense_curvature(X, one, ramp, stiffness, weights), stiffness, gradient)
    rows = sparse.hstack([X[ramp], sparse.csr_array(np.full((len(ramp), 1), one))], format="csr")
    rows.data *= np.repeat(np.sqrt(stiffness * weights[ramp]), np.diff(rows.indptr))
    if X.shape[1] <= WIDEST_FACTORED:
        return _by_factoring((rows.T @ rows).toarray(), stiffness, gradient)
    return _by_conjugate_gradients(rows, stiffness, gradient)


def _by_factoring(hessian: np.ndarray, stiffness: float, gradient: np.ndarray) -> np.ndarray:
    """Solve by Cholesky's method. `hessian` comes without the penalty, and is overwritten."""
    diagonal = np.einsum("ii->i", hessian)  # a writable view
    diagonal[:-1] += 1
    diagonal[-1] = diagonal[-1] or stiffness * _FLAT
    ridge = _RIDGE
    while ridge < 1:
        diagonal *= 1 + ridge
        _, direction, failed = dposv(hessian.T, -gradient)
        if not failed:
            return direction
        ridge *= 100
    return -gradient / diagonal


def _by_conjugate_gradients(rows: sparse.csr_array, stiffness: float, gradient: np.ndarray) -> np.ndarray:
    """Solve with H = penalty + rows' rows. A column that no row fills has only its penalty."""
    used, places = np.unique(np.append(rows.indices, len(gradient) - 1), return_inverse=True)
    rows = sparse.csr_array((rows.data, places[:-1], rows.indptr), shape=(rows.shape[0], len(used)))
    transposed, penalty = rows.T, np.append(np.ones(len(used) - 1), stiffness * _FLAT)
    # Scaling by the whole diagonal would scatter the many eigenvalues that equal the penalty's 1. So only
    # the columns whose mean square is over 1 are scaled, which terms and indicators never are.
    squares = np.bincount(rows.indices, rows.data**2, len(used))
    scales = np.sqrt(np.maximum(1, squares / (stiffness * max(1, rows.shape[0]))))

    def product(vector: np.ndarray) -> np.ndarray:
        check_deadline()
        vector = vector / scales
        return (penalty * vector + transposed @ (rows @ vector)) / scales

    hessian = LinearOperator((len(used), len(used)), product, dtype=np.float64)
    direction = -gradient
    direction[used] = (
        cg(hessian, direction[used] / scales, rtol=_RESIDUAL, maxiter=_MOST_PRODUCTS)[0] / scales
    )
    return direction


def _dense_curvature(
    X: np.ndarray, one: float, ramp: np.ndarray, stiffness: float, weights: np.ndarray
) -> np.ndarray:
    """Return the rows' part of the Hessian, summed by blocks in an order that no thread count changes."""
    size = X.shape[1] + 1

    def curvature(part: slice) -> np.ndarray:
        check_deadline()
        rows = _scaled_rows(X, one, ramp[part], weights, stiffness)
        return rows.T @ rows

    if len(ramp) <= (part_rows := max(_BLOCK_CELLS // size, size)):
        return curvature(slice(None))
    hessian, parts = np.zeros((size, size)), blocks(len(ramp), part_rows)
    for wave in blocks(len(parts), max(2, _BLOCK_CELLS // size**2)):
        for term in parallel_map(curvature, parts[wave]):
            hessian += term
    return hessian


@typed_kernel((FLOAT_MATRIX, types.float64, INTEGERS, FLOATS, types.float64))
def _scaled_rows(
    X: np.ndarray, one: float, rows: np.ndarray, weights: np.ndarray, stiffness: float
) -> np.ndarray:
    scaled = np.empty((len(rows), X.shape[1] + 1))
    for position, row in enumerate(rows):
        factor = math.sqrt(stiffness * weights[row])
        for j in range(X.shape[1]):
            scaled[position, j] = factor * X[row, j]
        scaled[position, -1] = factor * one
    return scaled
