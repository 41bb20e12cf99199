"""Solves hinge problems exactly, by whichever method suits the table's shape."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from models.numerics.linear_svm.coordinates import CoordinateSolver
from models.numerics.linear_svm.newton import NewtonSolver
from models.numerics.linear_svm.problem import Hinge, Inseparable, Solution, best_intercept
from models.numerics.runtime.threads import parallel_map

TOLERANCE = 1e-4  # on each row's y f(x)
WIDE = 256  # with this many columns and rows, factoring Hessians costs more than many epochs
AT_BOUND = 1e-7  # a multiplier this close to a bound, relative to the largest, does not pin the intercept


def solve_hinges(
    X: np.ndarray, problems: Sequence[Hinge], intercept: bool = True, tolerance: float = TOLERANCE
) -> list[Solution]:
    """A solution for each problem on the rows X. Raises Inseparable for a hard margin that cannot be had."""
    solutions: dict[int, Solution] = {}
    if min(X.shape) >= WIDE:
        soft = [index for index, problem in enumerate(problems) if math.isfinite(problem.C)]
        solve = partial(CoordinateSolver(X, intercept).solve, tolerance=min(tolerance, TOLERANCE))
        attempts = parallel_map(solve, [problems[index] for index in soft])
        solutions = {index: found for index, found in zip(soft, attempts, strict=True) if found.converged}
    if left := [index for index in range(len(problems)) if index not in solutions]:
        solve = partial(NewtonSolver(X, intercept).solve, tolerance=tolerance)
        attempts = parallel_map(solve, [problems[index] for index in left])
        solutions.update(zip(left, attempts, strict=True))
    if not all(math.isfinite(solution.primal) for solution in solutions.values()):
        raise Inseparable
    return [
        _with_middle_intercept(X, problem, solutions[index]) if intercept else solutions[index]
        for index, problem in enumerate(problems)
    ]


def _with_middle_intercept(X: np.ndarray, problem: Hinge, solution: Solution) -> Solution:
    """With every multiplier at a bound, a whole interval of b is optimal, and solvers stop anywhere."""
    levels = solution.multipliers / problem.weights
    rounding = AT_BOUND * levels.max()
    above_zero, below_limit = levels > rounding, levels < problem.C - rounding
    if not solution.converged or (above_zero & below_limit).any():
        return solution
    can_rise = np.where(problem.signs > 0, below_limit, above_zero)
    return solution._replace(b=best_intercept(problem.signs - X @ solution.w, can_rise, ~can_rise))
