"""One two-class kernel SVM, solved within bounded work.

SMO crawls when C is large and the kernel matrix is nearly of low rank. Just then K = F F' for a narrow F,
and the problem is a linear SVM on F's rows, which Newton's method solves at any C. Where all the rows need
too wide an F, those near the margin may not. SMO then goes on from where such a leap lands.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.data.encodings import Matrix
from models.numerics.linear_svm.newton import NewtonSolver
from models.numerics.linear_svm.problem import Hinge, Inseparable, best_intercept
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.floats import EPSILON
from models.numerics.svm.smo import Dual, Smo
from models.numerics.svm.sums import KernelSums
from models.numerics.svm.values import Kernel, kernel_diagonal

STEPS_PER_ROW = (10, 30, 120, 500, 2000)  # runs of SMO; a leap is tried after each
PARTIAL_LEAPS = 5
FACTOR_CELLS = 1 << 23
FACTOR_WORK_PER_STEP = 1500  # rows * rank^2 that take about as long as a step of SMO
POLISH_STEPS_PER_ROW = 200


class Machine(NamedTuple):
    """f(x) = sum of coefficients * K(support row, x) + intercept."""

    support: np.ndarray  # positions among the problem's rows
    coefficients: np.ndarray  # a y
    intercept: float
    norm: float  # |w|
    primal: float
    dual: float
    loss: list[float]
    converged: bool


def solve_dual(sums: KernelSums, problem: Hinge, kernel: Kernel, tolerance: float) -> Machine:
    """Solve one two-class problem. Raises Inseparable for a hard margin that float64 cannot find."""
    signs, limits, count = problem.signs, problem.C * problem.weights, len(problem.signs)
    low, high = np.where(signs > 0, 0.0, -limits), np.where(signs > 0, limits, 0.0)
    dual, smo = Dual(sums, low, high, np.zeros(count), signs.copy()), Smo(kernel)
    if math.isinf(problem.C) and _has_contradiction(sums.X[sums.rows], signs):
        raise Inseparable
    converged = _optimise(dual, smo, problem, tolerance)
    # Residuals are sums of terms this large; beyond their rounding, a small violation proves nothing.
    largest = np.abs(kernel_diagonal(sums.X, sums.rows, kernel) * dual.coefficients).max()
    return _machine(dual, problem, smo.loss, converged and bool(EPSILON * largest <= tolerance))


def _optimise(dual: Dual, smo: Smo, problem: Hinge, tolerance: float) -> bool:
    count = len(problem.signs)

    def run(steps_per_row: int) -> bool:
        smo.step_limit = smo.steps + steps_per_row * max(count, 500)
        return smo.optimise(dual, tolerance)

    for steps_per_row in STEPS_PER_ROW:
        if run(steps_per_row):
            return True
        if _leap(dual, smo, problem, np.arange(count), tolerance):
            return run(POLISH_STEPS_PER_ROW)
        for _ in range(PARTIAL_LEAPS):
            if not _leap(dual, smo, problem, _contenders(dual, problem.signs), tolerance):
                break
            if run(1):
                return True
    return False


def _contenders(dual: Dual, signs: np.ndarray) -> np.ndarray:
    """Return the support vectors, and as many again of the rows that come closest to joining them."""
    coefficients, residuals = dual.coefficients, dual.residuals
    intercept = best_intercept(residuals, coefficients < dual.high, coefficients > dual.low)
    shortfalls = np.where(coefficients != 0, np.inf, signs * (residuals - intercept))
    return np.sort(np.argsort(-shortfalls, kind="stable")[: 2 * np.count_nonzero(coefficients)])


def _leap(dual: Dual, smo: Smo, problem: Hinge, members: np.ndarray, tolerance: float) -> bool:
    """Try to solve the problem on `members` through a low-rank factor, at about the cost of SMO so far."""
    signs, weights, C = part = Hinge(problem.signs[members], problem.weights[members], problem.C)
    rank = min(math.isqrt(FACTOR_WORK_PER_STEP * smo.steps // len(members)), FACTOR_CELLS // len(members))
    sums = dual.sums.part(members, remember=False)
    factor = _factor(sums, smo.kernel, rank, tolerance / (100 * C * weights.max()))
    if factor is None:
        return False
    coefficients = np.zeros(len(problem.signs))
    coefficients[members] = NewtonSolver(factor, True).solve(part).multipliers * signs
    _restart(dual, smo, problem, coefficients)
    return True


def _machine(dual: Dual, problem: Hinge, loss: list[float], converged: bool) -> Machine:
    signs, coefficients, residuals = problem.signs, dual.coefficients, dual.residuals
    intercept = best_intercept(residuals, coefficients < dual.high, coefficients > dual.low)
    square = max(0.0, float(coefficients @ (signs - residuals)))
    slacks = np.maximum(signs * (residuals - intercept), 0)
    if math.isfinite(problem.C):
        primal = square / 2 + problem.C * float(problem.weights @ slacks)
    elif slacks.max() < 1:
        primal = square / 2 / (1 - float(slacks.max())) ** 2  # stretched until no slack is left
    else:
        raise Inseparable
    support = np.flatnonzero(coefficients)
    objective = _objective(signs, coefficients, residuals)
    return Machine(
        support, coefficients[support], intercept, math.sqrt(square), primal, objective, loss, converged
    )


def _objective(signs: np.ndarray, coefficients: np.ndarray, residuals: np.ndarray) -> float:
    return float(coefficients @ (signs + residuals)) / 2


def _has_contradiction(X: Matrix, signs: np.ndarray) -> bool:
    """Return whether one row occurs in both classes."""
    if isinstance(X, np.ndarray):
        keys = [row.tobytes() for row in X + 0.0]  # adding 0 gives -0.0 the bytes of 0.0
    else:
        keys = [X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in pairwise(X.indptr)]
    return len(set(zip(keys, signs.tolist(), strict=True))) > len(set(keys))


def _factor(sums: KernelSums, kernel: Kernel, rank: int, negligible: float) -> np.ndarray | None:
    """Find F with K = F F' to within `negligible`, by pivoted Cholesky; None if `rank` is too small."""
    diagonal = kernel_diagonal(sums.X, sums.rows, kernel)
    floor = np.maximum(100 * EPSILON * diagonal, negligible)
    left, columns = diagonal.copy(), np.empty((min(rank, len(diagonal)), len(diagonal)))
    for found in range(len(columns) + 1):
        check_deadline()
        left[left <= floor] = 0
        pivot = left.argmax()
        if left[pivot] == 0:
            return np.ascontiguousarray(columns[:found].T) if found else None
        if found < len(columns):
            column = sums.of(np.array([pivot]), np.ones(1), kernel) - columns[:found, pivot] @ columns[:found]
            columns[found] = column / math.sqrt(left[pivot])
            left -= columns[found] ** 2
            left[pivot] = 0
    return None


def _restart(dual: Dual, smo: Smo, problem: Hinge, coefficients: np.ndarray) -> None:
    """Move to `coefficients`, with sum(c) = 0 restored, if the true kernel finds them better."""
    excess = coefficients.sum()
    heavier = coefficients * excess > 0
    free = heavier & (coefficients > dual.low) & (coefficients < dual.high)
    givers = free if abs(coefficients[free].sum()) > abs(excess) else heavier
    if givers.any():
        coefficients[givers] *= 1 - excess / coefficients[givers].sum()
    support = np.flatnonzero(coefficients)
    residuals = problem.signs - dual.sums.of(support, coefficients[support], smo.kernel)
    objective = _objective(problem.signs, coefficients, residuals)
    if objective > _objective(problem.signs, dual.coefficients, dual.residuals):
        dual.coefficients, dual.residuals = coefficients, residuals
        smo.loss.append(-objective)
