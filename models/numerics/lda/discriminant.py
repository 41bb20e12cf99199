"""Fisher's subspace: the few directions that hold all that the Gaussian rule can use.

With S the pooled covariance, the rule depends on x only through (m_a - m_b)' inv(S) x for classes a and b.
So one linear solve, with a right side per class, takes the place of an eigenproblem over all the columns.
"""

from typing import NamedTuple

import numpy as np

from models.numerics.lda.scatter import Scatter
from models.numerics.lda.spectra import solve_semidefinite
from models.numerics.runtime.floats import EPSILON
from models.numerics.runtime.threads import blocks

FLOOR = 1e-12  # the least within-class variance of a direction, as a share of its total
_LEAST_SHRINKAGE = 1e-9  # any less is lost in the rounding of the scatter


class Shrinkage(NamedTuple):
    """Replaces the within-class scatter W by (1 - amount) W + amount diag(target)."""

    amount: float
    target: np.ndarray


def toward_sphere(scatter: Scatter, amount: float) -> Shrinkage:
    """Shrink toward the mean variance times the identity, in the caller's units."""
    squares = np.maximum(scatter.unit / scatter.unit.max(), 1e-100) ** 2
    return Shrinkage(amount, (_floored_variances(scatter) * squares).mean() / squares)


def ledoit_wolf(scatter: Scatter) -> Shrinkage:
    """Shrink toward the diagonal, by Ledoit and Wolf's (2004) amount for standardised residuals."""
    target = _floored_variances(scatter)
    width = len(target)
    if scatter.is_wide:
        standard = scatter.within_root / np.sqrt(target)
        squared_norm = ((standard @ standard.T) ** 2).sum()
    else:
        squared_norm = (1 / target) @ scatter.within**2 @ (1 / target)
    lengths = np.concatenate([scatter.residuals(b) ** 2 @ (1 / target) for b in blocks(len(scatter.y), 1024)])
    distance_to_target = squared_norm - lengths.sum() ** 2 / width
    sampling_error = (lengths**2).sum() - squared_norm * (scatter.weights**2).sum()
    if distance_to_target <= 8 * EPSILON * squared_norm:
        return Shrinkage(0.0, target)
    return Shrinkage(float(np.clip(sampling_error / distance_to_target, 0, 1)), target)


def _floored_variances(scatter: Scatter) -> np.ndarray:
    return np.maximum(scatter.within_variances, FLOOR * scatter.variances)


def _solve_total(scatter: Scatter, contrasts: np.ndarray) -> np.ndarray:
    """Return pinv(total) between_root' contrasts. It spans what inv(S) would, even if S is singular."""
    per_unit = 1 / np.sqrt(scatter.variances)
    if scatter.is_wide:  # pinv(F'F) F' = F' pinv(FF')
        root = scatter.total_root(per_unit)
        gram = root @ root.T
        right = np.vstack([np.zeros((len(scatter.y), contrasts.shape[1])), contrasts])
        noise = np.full(len(gram), scatter.noise.mean() * gram.diagonal().max())
        solution = root.T @ solve_semidefinite(gram, right, noise)
    else:
        right = (scatter.between_root * per_unit).T @ contrasts
        solution = solve_semidefinite(scatter.total(per_unit), right, scatter.noise)
    return solution * per_unit[:, None]


def _solve_shrunk(scatter: Scatter, contrasts: np.ndarray, shrinkage: Shrinkage) -> np.ndarray:
    """Return a multiple of inv(S) between_root' contrasts, in units that make the target the identity."""
    amount, per_unit = shrinkage.amount, 1 / np.sqrt(shrinkage.target)
    right = (scatter.between_root * per_unit).T @ contrasts

    def solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
        matrix *= 1 - amount
        matrix[np.diag_indices_from(matrix)] += amount
        return solve_semidefinite(matrix, right, EPSILON * matrix.diagonal())

    if scatter.is_wide:  # Woodbury's identity
        root = scatter.within_root * per_unit
        solution = right - (1 - amount) * (root.T @ solve(root @ root.T, root @ right))
    else:
        solution = solve(scatter.within * per_unit * per_unit[:, None], right)
    return solution * per_unit[:, None]


def sphering_basis(scatter: Scatter, shrinkage: Shrinkage) -> tuple[np.ndarray, bool]:
    """Return columns that span Fisher's subspace, along which the scatter within classes is the identity.

    Also says whether some direction's variance had to be raised to the floor.
    """
    amount = shrinkage.amount if shrinkage.amount >= _LEAST_SHRINKAGE else 0.0
    # The class means are one fewer in rank than in number: take combinations that leave the overall mean out.
    contrasts = np.linalg.qr(np.sqrt(scatter.shares)[:, None], mode="complete").Q[:, 1:]
    spanning = _solve_shrunk(scatter, contrasts, shrinkage) if amount else _solve_total(scatter, contrasts)

    deviations = np.sqrt(scatter.variances + amount * shrinkage.target)[:, None]
    basis, sizes, _ = np.linalg.svd(spanning * deviations, full_matrices=False)
    basis = basis[:, sizes > 8 * EPSILON * sizes[0]] / deviations

    within = (1 - amount) * scatter.within_along(basis) + amount * (basis.T * shrinkage.target) @ basis
    between_root = scatter.between_root @ basis
    totals, turn = np.linalg.eigh(within + between_root.T @ between_root)
    real = totals > 8 * EPSILON * len(basis)
    to_unit_total = turn[:, real] / np.sqrt(totals[real])
    shares, turn = np.linalg.eigh(to_unit_total.T @ within @ to_unit_total)
    return basis @ to_unit_total @ turn / np.sqrt(np.maximum(shares, FLOOR)), bool((shares < FLOOR).any())
