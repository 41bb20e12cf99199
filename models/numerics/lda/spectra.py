"""Solving with, whitening by and decomposing a scatter matrix that may be singular, or too wide to form."""

import numpy as np
import scipy.linalg
from scipy.linalg.lapack import dpstrf
from scipy.sparse.linalg import eigsh

from models.numerics.lda.scatter import Scatter
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.floats import EPSILON

_LARGEST_FULL_EIGENPROBLEM = 300


def solve_semidefinite(matrix: np.ndarray, right: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Return pinv(matrix) @ right, by pivoted Cholesky: many times quicker than an eigendecomposition.

    A column is dependent once the others leave no more than `noise` of its diagonal. Overwrites `matrix`.
    """
    check_deadline()
    size = len(matrix)
    scale = 1 / np.sqrt(noise)
    matrix *= scale
    matrix *= scale[:, None]
    factor, pivots, rank, _ = dpstrf(matrix.T, tol=1.0, lower=True, overwrite_a=True)
    check_deadline()
    kept, dependent = pivots[:rank] - 1, pivots[rank:] - 1
    lower = np.asfortranarray(factor[:rank, :rank])
    null = np.zeros((size, size - rank))
    if rank < size:
        null[dependent, np.arange(size - rank)] = 1.0
        null[kept] = -scipy.linalg.solve_triangular(
            lower, factor[rank:, :rank].T, trans="T", lower=True, check_finite=False
        )
        null = np.linalg.qr(null * scale[:, None]).Q
    right = (right - null @ (null.T @ right)) * scale[:, None]
    solution = np.zeros_like(right)
    solution[kept] = scipy.linalg.cho_solve((lower, True), right[kept], check_finite=False)
    solution *= scale[:, None]
    return solution - null @ (null.T @ solution)


def _leading_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    check_deadline()
    if len(matrix) > max(_LARGEST_FULL_EIGENPROBLEM, 10 * count):
        values, vectors = eigsh(matrix, count, v0=np.random.default_rng(0).normal(size=len(matrix)))
    else:
        values, vectors = np.linalg.eigh(matrix)
    leading = np.argsort(-values, kind="stable")[:count]
    return values[leading], vectors[:, leading]


def principal_axes(scatter: Scatter, per_unit: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `count` of the largest variances of `scatter.total(per_unit)`, and their unit axes."""
    if scatter.is_wide:
        root = scatter.total_root(per_unit)
        values, vectors = _leading_eigenpairs(root @ root.T, count)
    else:
        values, vectors = _leading_eigenpairs(scatter.total(per_unit), count)
    real = values > 8 * EPSILON * len(scatter.live) * values.max(initial=0.0)
    values, vectors = values[real], vectors[:, real]
    return values, root.T @ vectors / np.sqrt(values) if scatter.is_wide else vectors


def correlation_axes(scatter: Scatter) -> tuple[np.ndarray, np.ndarray]:
    """Return the `principal_axes` of the correlations, without those that only rounding makes."""
    values, vectors = principal_axes(scatter, 1 / np.sqrt(scatter.variances), len(scatter.live))
    real = values > scatter.noise @ vectors**2
    return values[real], vectors[:, real]


def whitening(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean of X, and a W of at least one row for which W'W is the covariance's pseudo-inverse."""
    n, width = X.shape
    scatter = Scatter(X, np.zeros(n, np.int32), 1, None)
    values, vectors = correlation_axes(scatter)
    if len(values) == 0:
        return scatter.centre, np.zeros((1, width))
    deviations = np.sqrt(scatter.variances)[:, None]
    W = scatter.in_columns(vectors / deviations / np.sqrt(values * n / (n - 1)))
    if len(values) < len(scatter.live):
        # The pseudo-inverse ignores what lies at right angles to the data, in the columns' own units.
        span = np.linalg.qr(vectors * deviations * scatter.unit[:, None]).Q
        W[:, scatter.live] = W[:, scatter.live] @ span @ span.T
    return scatter.centre, W
