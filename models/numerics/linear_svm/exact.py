"""Solves hinge problems to a proven duality gap, by whichever method suits the table's shape."""

import math
from functools import cached_property

import numpy as np

from models.data.encodings import Matrix
from models.numerics.linear_svm import coordinates, newton
from models.numerics.linear_svm.coordinates import CoordinateSolver
from models.numerics.linear_svm.newton import NewtonSolver
from models.numerics.linear_svm.problem import Hinge, Inseparable, Solution, best_intercept

TOLERANCE = 1e-4  # on each row's y f(x)
WIDE = 256  # with this many columns and rows, factoring Hessians costs more than many epochs
# With this many sparse cells, the digits beyond this gap would take several times as long as all the others.
MANY_CELLS = 100_000
ROUGH_GAP = 1e-3
AT_BOUND = 1e-7  # a multiplier this close to a bound, relative to the largest, does not pin the intercept


class ExactSolver:
    """Prepares the rows once, for any number of problems on them."""

    def __init__(self, X: Matrix, intercept: bool = True) -> None:
        self._X, self._intercept = X, intercept
        self._coordinates = CoordinateSolver(X, intercept) if min(X.shape) >= WIDE else None

    @cached_property
    def _newton(self) -> NewtonSolver:
        return NewtonSolver(self._X, self._intercept)

    def solve(self, problem: Hinge, tolerance: float = math.inf) -> Solution:
        """Return the optimum, or raise Inseparable for a hard margin that does not exist.

        `tolerance` bounds each row's violation of the optimality conditions, if the default is looser.
        """
        is_soft, solution = math.isfinite(problem.C), None
        is_rough = is_soft and not isinstance(self._X, np.ndarray) and self._X.nnz >= MANY_CELLS
        if self._coordinates and is_soft:
            aims = (tolerance, ROUGH_GAP) if is_rough else (min(tolerance, TOLERANCE), coordinates.GAP)
            solution = self._coordinates.solve(problem, *aims)
        if solution is None or not solution.converged:
            aims = (tolerance, ROUGH_GAP) if is_rough else (min(tolerance, newton.VIOLATION), newton.GAP)
            solution = self._newton.solve(problem, *aims)
        if not math.isfinite(solution.primal):
            raise Inseparable
        return _with_middle_intercept(self._X, problem, solution) if self._intercept else solution


def _with_middle_intercept(X: Matrix, problem: Hinge, solution: Solution) -> Solution:
    """Centre b where every multiplier is at a bound, since a whole interval of b is then optimal."""
    levels = solution.multipliers / problem.weights
    rounding = AT_BOUND * levels.max()
    above_zero, below_limit = levels > rounding, levels < problem.C - rounding
    if not solution.converged or (above_zero & below_limit).any():
        return solution
    can_rise = np.where(problem.signs > 0, below_limit, above_zero)
    return solution._replace(b=best_intercept(problem.signs - X @ solution.w, can_rise, ~can_rise))
