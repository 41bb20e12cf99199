"""The problem that the linear SVM solvers share, and the proof that a point solves it.

primal:  minimise |w|^2/2 + C * sum of weight_i * max(0, 1 - y_i (w.x_i + b))
dual:    maximise sum(a) - |sum of a_i y_i x_i|^2/2,  0 <= a_i <= C * weight_i,  sum(a y) = 0

An infinite C is the hard margin. With b fixed at 0, the dual has no equality.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import types

from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.floats import EPSILON
from models.numerics.runtime.signatures import FLOATS


class Inseparable(Exception):
    """A hard margin was asked for, and the classes' convex hulls meet."""


class Hinge(NamedTuple):
    signs: np.ndarray  # (n,) y, +1 or -1
    weights: np.ndarray  # (n,)
    C: float


class Solution(NamedTuple):
    w: np.ndarray
    b: float
    multipliers: np.ndarray  # (n,) a
    primal: float
    dual: float  # a lower bound on the best objective
    loss: list[float]  # the primal objective, by iteration
    converged: bool


class Certificate(NamedTuple):
    primal: float
    dual: float
    violation: float  # how far any row's y f(x) is from where its multiplier puts it
    stretch: float  # the primal objective is that of (w, b) times this

    def within(self, gap: float, violation: float) -> bool:
        """Return whether the duality gap, as a share of the objective, and the violation are this small."""
        return self.primal - self.dual <= gap * self.dual and self.violation <= violation


def certify(
    problem: Hinge, w: np.ndarray, multipliers: np.ndarray, shortfalls: np.ndarray, error: float
) -> Certificate:
    """Bound the optimum from both sides, given the shortfalls 1 - y f(x) and the `stationarity_error`."""
    slack, worst, paid, violation = _totals(problem.weights, problem.C, multipliers, shortfalls)
    norm = float(w @ w) / 2
    primal = norm + (problem.C * slack if slack else 0.0)
    dual = norm + paid - error
    # A separating plane can be stretched until no slack is left. At a huge C even rounding's slack counts.
    if worst < 1 and norm / (1 - worst) ** 2 < primal:
        return Certificate(norm / (1 - worst) ** 2, dual, violation, 1 / (1 - worst))
    return Certificate(primal, dual, violation, 1.0)


@typed_kernel((FLOATS, types.float64, FLOATS, FLOATS))
def _totals(
    weights: np.ndarray, C: float, multipliers: np.ndarray, shortfalls: np.ndarray
) -> tuple[float, float, float, float]:
    slack = worst = paid = violation = 0.0
    for i in range(len(weights)):
        shortfall, multiplier = shortfalls[i], multipliers[i]
        slack += weights[i] * max(shortfall, 0.0)
        worst = max(worst, shortfall)
        paid += multiplier * shortfall
        violation = max(violation, shortfall if multiplier < C * weights[i] else 0.0)
        violation = max(violation, -shortfall if multiplier > 0 else 0.0)
    return slack, worst, paid, violation


@typed_kernel((FLOATS, FLOATS, types.float64, types.float64))
def stationarity_error(gradient: np.ndarray, reach: np.ndarray, mass: float, b: float) -> float:
    """Return how far the Lagrangian is above its minimum over (w, b).

    `gradient` is w - sum(a y x), then -sum(a y). Sums of `mass` = sum(a) times columns as large as `reach`
    are known only up to rounding, which on unscaled data can dwarf w itself; that much is not counted.
    """
    error = 0.0
    for j in range(len(gradient)):
        excess = max(0.0, abs(gradient[j]) - 8 * EPSILON * mass * reach[j])
        error += excess * excess / 2 if j < len(gradient) - 1 else excess * (1 + abs(b))
    return error


def best_intercept(residuals: np.ndarray, can_rise: np.ndarray, can_fall: np.ndarray) -> float:
    """Return b, given each row's y - w.x and the ways in which its a*y can still move.

    It is the mean over the rows with 0 < a < C, else the middle of the interval that the others allow.
    """
    if (free := can_rise & can_fall).any():
        return float(residuals[free].mean())
    ends = (residuals[can_rise].max(initial=-math.inf), residuals[can_fall].min(initial=math.inf))
    finite = [float(end) for end in ends if math.isfinite(end)]
    return sum(finite) / len(finite)
