"""Minimisers of the cross-entropy: Newton's method with L-BFGS between Hessians, and gradient descent.

Both stop on the Newton decrement g'H^-1 g, about twice the distance to the least value, which no change of
units alters. See Nocedal and Wright, Numerical Optimization, chapters 3 and 7.
"""

from typing import NamedTuple

import numpy as np

from models.numerics.logistic.cross_entropy import CrossEntropy, DenseCrossEntropy, Point
from models.numerics.logistic.curvature import Curvature, diagonal_inverse
from models.numerics.logistic.secants import Secants
from models.numerics.runtime.deadline import check_deadline

MOST_ITERATIONS = 5_000
_MOST_BACKTRACKS = 60
_ROUNDING = 1e-13  # of a value summed over many rows
_GOOD_PROGRESS = 0.03  # while each step cuts the decrement to this share, the Hessian is good enough
_MOST_IDLE_STEPS = 8
NEAR_ENOUGH = 1e-9  # the decrement, as a share of the value, that still counts when rounding ends the search


class Descent(NamedTuple):
    point: Point
    values: list[float]  # the objective at the start and after each step
    converged: bool


class Newton:
    """Newton's method for dense rows. It keeps its last Hessian between calls, which helps a warm start."""

    def __init__(self, objective: DenseCrossEntropy) -> None:
        self._objective = objective
        self._curvature = Curvature(objective)

    def minimise(self, point: Point, ridge: float, tolerance: float, floor: float = 0.0) -> Descent:
        """Stop when the decrement is at most tolerance * max(value, floor)."""
        values, gradient = [point.value(ridge)], point.gradient(ridge)
        inverse = self._curvature.last_inverse(ridge) or self._curvature.inverse(point, ridge)
        steps = Secants(gradient.shape)
        direction = -inverse(gradient)
        decrement = -np.vdot(gradient, direction)
        while len(values) <= MOST_ITERATIONS and not is_idle(values):
            reached = line_search(self._objective, point, ridge, direction, decrement)
            if reached is not None:
                steps.add(*_step_between(point, reached, ridge))
                point, gradient = reached, reached.gradient(ridge)
                values.append(point.value(ridge))
                direction = -steps.solve(gradient, inverse)
                previous, decrement = decrement, -np.vdot(gradient, direction)
                if abs(decrement) <= tolerance * max(values[-1], floor):
                    return Descent(point, values, True)
                if decrement < _GOOD_PROGRESS * previous or not self._curvature.is_due():
                    continue
            elif not steps:
                break
            inverse = self._curvature.inverse(point, ridge)
            steps.clear()
            direction = -inverse(gradient)
            decrement = -np.vdot(gradient, direction)
        return Descent(point, values, bool(abs(decrement) <= NEAR_ENOUGH * max(values[-1], floor)))


class GradientDescent:
    """Full-batch steps against the gradient, of Barzilai and Borwein's length, cut until they descend."""

    def __init__(self, objective: CrossEntropy) -> None:
        self._objective = objective

    def minimise(self, point: Point, ridge: float, tolerance: float, floor: float = 0.0) -> Descent:
        values = [point.value(ridge)]
        inverse = diagonal_inverse(self._objective, point, ridge)  # only to judge convergence
        length = 1 / (self._objective.weights.sum() + ridge)
        while True:
            gradient = point.gradient(ridge)
            decrement = np.vdot(gradient, inverse(gradient)) / max(values[-1], floor)
            if decrement <= tolerance or len(values) > MOST_ITERATIONS or is_idle(values):
                break
            slope = length * np.vdot(gradient, gradient)
            reached = line_search(self._objective, point, ridge, -length * gradient, slope)
            if reached is None:
                break
            move, change = _step_between(point, reached, ridge)
            if (curvature := np.vdot(move, change)) > 0:
                length = curvature / np.vdot(change, change)
            point = reached
            values.append(point.value(ridge))
        return Descent(point, values, bool(decrement <= max(tolerance, NEAR_ENOUGH)))


def is_idle(values: list[float]) -> bool:
    """Return whether the last several steps have gained nothing."""
    return len(values) > _MOST_IDLE_STEPS and values[-1] >= values[-1 - _MOST_IDLE_STEPS]


def _step_between(start: Point, end: Point, ridge: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the move from one point to another, and the change in the gradient."""
    move = end.coefficients - start.coefficients
    change = end.loss_gradient - start.loss_gradient
    change[:-1] += ridge * move[:-1]
    return move, change


def line_search(
    objective: CrossEntropy, point: Point, ridge: float, direction: np.ndarray, slope: float
) -> Point | None:
    """Backtrack until the value, which starts to fall at the rate `slope`, has fallen enough; else None."""
    if not slope > 0:
        return None
    start, length = point.value(ridge), 1.0
    for _ in range(_MOST_BACKTRACKS):
        check_deadline()
        trial = objective.at(point.coefficients + length * direction)
        rise = trial.value(ridge) - start
        if rise <= -1e-4 * length * slope:
            return trial
        # Near the optimum the fall is lost in rounding, but the derivative still shows an overshoot.
        if rise <= _ROUNDING * start and np.vdot(trial.gradient(ridge), direction) <= 0.9 * slope:
            return trial
        del trial  # it can be as large as the model
        parabola = length * slope / (2 * (rise + length * slope))
        length *= min(parabola, 0.5) if parabola > 0.1 else 0.1
    return None
