"""Approximate inverses of the cross-entropy's Hessian, which get better as a search goes on longer.

Three grades, from cheap to exact: each class's diagonal; each class's block; the whole matrix. The last two
are built from rows sampled by curvature. They only steer the search: gradients are always exact, so the
optimum is the same whichever is used.
"""

import math
from collections.abc import Callable
from enum import IntEnum

import numpy as np
from scipy.linalg import lapack

from models.errors import InvalidInput
from models.numerics.logistic.cross_entropy import CrossEntropy, DenseCrossEntropy, Point, softmax_spread
from models.numerics.logistic.design import Design
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS
from models.numerics.runtime.threads import blocks, parallel_map

Inverse = Callable[[np.ndarray], np.ndarray]

_MOST_CELLS = 9_000_000
_KEPT_CELLS = 1_000_000
_CHUNK_CELLS = 131_072
_HESSIAN_OVERHEAD = 200_000  # nanoseconds
_PASSES_PER_HESSIAN = 4  # in cost; L-BFGS does nearly as well with an older Hessian
_FEW_ROWS = 2_000  # sampling fewer saves nothing
_ROWS_PER_COEFFICIENT = 8


class Grade(IntEnum):
    DIAGONAL = 0
    BLOCKS = 1
    WHOLE = 2


class Curvature:
    """Decides when a new Hessian is worth its cost, and of which grade.

    Costs are rough nanoseconds, worked out from the shape alone so that no clock affects the result.
    """

    def __init__(self, objective: DenseCrossEntropy) -> None:
        self._objective = objective
        design = objective.design
        outputs = objective.outputs
        if outputs == 1:
            self._pass_cost = 40_000 + design.rows * (0.45 * design.columns + 4)
        else:
            self._pass_cost = 100_000 + design.rows * (
                design.columns * (0.4 + 0.1 * outputs) + 15 + 3 * outputs
            )
        self._grade = Grade.DIAGONAL
        self._least_rows = _FEW_ROWS
        self._built_at = 0
        self._last: np.ndarray | None = None  # the latest Hessian of the loss alone, if it is small

    def is_due(self) -> bool:
        """Return whether the passes since the last Hessian have cost enough to repay the next."""
        spent = (self._objective.passes - self._built_at) * self._pass_cost
        return spent >= _PASSES_PER_HESSIAN * self._cost(self._grade, self._least_rows)

    def inverse(self, point: Point, ridge: float) -> Inverse:
        objective = self._objective
        self._built_at = objective.passes
        budget = 1_000_000 + (8 + objective.passes) * self._pass_cost
        affordable = [grade for grade in Grade if self._cost(grade, self._least_rows) <= budget]
        self._grade = max([self._grade, *affordable])
        if self._grade == Grade.DIAGONAL:
            return diagonal_inverse(objective, point, ridge)
        size = self._sample_size(self._grade, self._least_rows)
        if self._cost(self._grade, 2 * size) <= budget / 2:
            self._least_rows = 2 * size
        whole = self._grade == Grade.WHOLE and objective.outputs > 1
        hessian = _hessian(objective, point, size, whole)
        self._last = hessian.copy() if hessian.size <= _KEPT_CELLS else None
        return self._inverse_of(hessian, ridge)

    def last_inverse(self, ridge: float) -> Inverse | None:
        """Invert the latest Hessian under another ridge, or return None if a new one is due."""
        return None if self._last is None or self.is_due() else self._inverse_of(self._last.copy(), ridge)

    def _inverse_of(self, hessian: np.ndarray, ridge: float) -> Inverse:
        objective = self._objective
        places = np.arange(hessian.shape[1])
        slopes = places[(places + 1) % (objective.design.columns + 1) > 0]
        hessian[:, slopes, slopes] += ridge
        factors = _inverse_factors(_finite(hessian))

        def solve(gradient: np.ndarray) -> np.ndarray:
            halfway = factors @ gradient.T.reshape(len(factors), -1, 1)
            return (factors.mT @ halfway).reshape(objective.outputs, -1).T

        return _summing_to_zero(solve) if objective.outputs > 1 else solve

    def _side(self, grade: Grade) -> int:
        return (self._objective.design.columns + 1) * (self._objective.outputs if grade == Grade.WHOLE else 1)

    def _sample_size(self, grade: Grade, least_rows: int) -> int:
        return min(self._objective.design.rows, max(least_rows, _ROWS_PER_COEFFICIENT * self._side(grade)))

    def _cost(self, grade: Grade, least_rows: int) -> float:
        if grade == Grade.DIAGONAL:
            return 10 * self._pass_cost  # overstated: it gains little, and the steps remembered are lost
        side = self._side(grade)
        coefficients = self._side(Grade.WHOLE)
        if side * coefficients > _MOST_CELLS:
            return math.inf
        sampling = _HESSIAN_OVERHEAD + 8 * self._objective.design.rows
        per_coefficient = self._sample_size(grade, least_rows) * (3 + 0.02 * side) + 0.04 * side**2
        return sampling + coefficients * per_coefficient


def diagonal_inverse(objective: CrossEntropy, point: Point, ridge: float) -> Inverse:
    """Invert the Hessian's diagonal, for columns centred on their curvature-weighted means.

    The centring frees the intercepts from the weights.
    """
    means, diagonal, mass = map(_finite, objective.moments(point))
    mass[mass <= 0] = 1.0
    means /= mass
    for rows in blocks(len(means), 4096):  # in place, as these can be as large as the model
        seconds = diagonal[rows]
        diagonal[rows] = np.maximum(seconds - mass * means[rows] ** 2, 1e-12 * seconds) + ridge
    diagonal[diagonal == 0] = 1.0

    def solve(gradient: np.ndarray) -> np.ndarray:
        return _solve_diagonal(np.ascontiguousarray(gradient), means, diagonal, mass)

    return _summing_to_zero(solve) if objective.outputs > 1 else solve


@typed_kernel((FLOAT_MATRIX, FLOAT_MATRIX, FLOAT_MATRIX, FLOATS))
def _solve_diagonal(
    gradient: np.ndarray, means: np.ndarray, diagonal: np.ndarray, mass: np.ndarray
) -> np.ndarray:
    step = np.empty(gradient.shape)
    for k in range(len(mass)):
        step[-1, k] = gradient[-1, k] / mass[k]
    for j in range(len(means)):
        for k in range(len(mass)):
            step[j, k] = (gradient[j, k] - means[j, k] * gradient[-1, k]) / diagonal[j, k]
        for k in range(len(mass)):
            step[-1, k] -= means[j, k] * step[j, k]
    return step


def _summing_to_zero(solve: Inverse) -> Inverse:
    def centred(gradient: np.ndarray) -> np.ndarray:
        step = solve(gradient)
        step -= (step @ np.full(step.shape[1], 1 / step.shape[1]))[:, None]
        return step

    return centred


def _sample(design: Design, curvatures: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw up to `size` rows in proportion to their curvature. Return them and how many each stands for."""
    if size >= design.rows or not (total := curvatures.sum()):
        return np.arange(design.rows), np.ones(design.rows)
    chances = curvatures
    if design.has_rare_cells:
        # A rare level that the sample missed would look flat and draw a huge step: they share half the draws.
        masses = design.rare_cells.T @ curvatures
        boosts = total / np.maximum(masses, 1e-30 * total) / max(1, np.count_nonzero(masses))
        chances = curvatures * (1 + design.rare_cells @ boosts)
    running = np.cumsum(chances)
    stride = running[-1] / size
    # One draw in each stratum: even, yet out of step with any period in the rows.
    draws = (np.arange(size) + np.random.default_rng(0).uniform(0.001, 0.999, size)) * stride
    rows, times = np.unique(np.searchsorted(running, draws), return_counts=True)
    return rows, times * stride / chances[rows]


def _hessian(objective: DenseCrossEntropy, point: Point, size: int, whole: bool) -> np.ndarray:
    """Estimate each class's block, (m, d + 1, d + 1), or the `whole` Hessian, (1, m (d + 1), m (d + 1))."""
    design = objective.design
    outputs = objective.outputs
    side = objective.design.columns + 1
    rows, multiples = _sample(design, point.curvatures, size)
    weights = multiples * objective.weights[rows]
    chunks = blocks(len(rows), max(512, _CHUNK_CELLS // (side * outputs if whole else side)))

    def of_chunks(share: list[slice]) -> tuple[np.ndarray, np.ndarray]:
        within = np.zeros((outputs, side, side))
        between = np.zeros((outputs * side, outputs * side) if whole else 0)
        for chunk in share:
            check_deadline()
            if outputs == 1:  # the pass has left each row's curvature behind
                scaled = design.with_ones(
                    rows[chunk], np.sqrt(multiples[chunk] * point.curvatures[rows[chunk]])
                )
                within[0] += scaled.T @ scaled
                continue
            X = design.with_ones(rows[chunk])
            p, spread = softmax_spread(X @ point.coefficients, objective.y[rows[chunk]])
            for k, root in enumerate(np.sqrt(spread.T * weights[chunk])):
                scaled = X * root[:, None]
                within[k] += scaled.T @ scaled
            if whole:
                scaled = np.einsum("ik,ij->ikj", p * np.sqrt(weights[chunk, None]), X).reshape(len(X), -1)
                between -= scaled.T @ scaled
        return within, between

    halves = parallel_map(of_chunks, [share for share in (chunks[::2], chunks[1::2]) if share])
    within, between = (sum(parts[1:], parts[0]) for parts in zip(*halves, strict=True))
    if not whole:
        return within
    classes = np.arange(outputs)
    between.reshape(outputs, side, outputs, side)[classes, :, classes, :] = within
    return between[None]


def _inverse_factors(matrices: np.ndarray) -> np.ndarray:
    """Overwrite each matrix H with an F for which F'F is its inverse, nudged where H is singular."""
    for matrix in matrices:
        diagonal = matrix.diagonal()
        scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, 1.0))
        matrix *= scale
        matrix *= scale[:, None]
        failed = True
        nudge = 1e-13
        while failed:
            check_deadline()
            np.fill_diagonal(matrix, 1 + nudge)
            lower, failed = lapack.dpotrf(matrix.T, lower=True)
            nudge *= 100
        matrix[:] = lapack.dtrtri(lower, lower=True, overwrite_c=True)[0] * scale
    return matrices


def _finite(sums: np.ndarray) -> np.ndarray:
    if not np.isfinite(sums).all():
        raise InvalidInput(
            "The features are too large to fit: their squares overflow. Set scale to 'standard'.",
            field="scale",
        )
    return sums
