"""Newton's method for sparse rows, with each step solved by preconditioned conjugate gradients.

It needs only products with the Hessian, and a few arrays of the model's size. L-BFGS would keep twenty. The
first steps are solved roughly, and later ones ever more exactly (Nocedal and Wright, section 7.1).
"""

import numpy as np
from scipy.linalg.blas import daxpy

from models.numerics.logistic.cross_entropy import Point
from models.numerics.logistic.curvature import diagonal_inverse
from models.numerics.logistic.descent import NEAR_ENOUGH, Descent, is_idle, line_search
from models.numerics.logistic.sparse import SparseCrossEntropy

_MOST_STEPS = 200
_MOST_PRODUCTS = 250  # in one step
_ROUGHEST = 0.05  # a step may leave this share of the gradient's preconditioned square


class ConjugateNewton:
    def __init__(self, objective: SparseCrossEntropy) -> None:
        self._objective = objective

    def minimise(self, point: Point, ridge: float, tolerance: float, floor: float = 0.0) -> Descent:
        """Stop when the estimated Newton decrement is at most tolerance * max(value, floor)."""
        values = [point.value(ridge)]
        while len(values) <= _MOST_STEPS and not is_idle(values):
            size = max(values[-1], floor)
            direction, decrement, left = self._step(point, ridge, size, tolerance)
            reached = line_search(self._objective, point, ridge, direction, decrement)
            if reached is None:
                break
            point = reached
            values.append(point.value(ridge))
            del direction
            # Newton's method squares the error, and to that comes what the step left unsolved.
            if (decrement / size) ** 2 + left * decrement / size <= tolerance:
                return Descent(point, values, True)
        return Descent(point, values, bool(decrement <= NEAR_ENOUGH * size))

    def _step(
        self, point: Point, ridge: float, size: float, tolerance: float
    ) -> tuple[np.ndarray, float, float]:
        """Solve H p = -g. Return p, the decrement -g.p, and the share of g's square that is left unsolved."""
        inverse = diagonal_inverse(self._objective, point, ridge)
        residual, step = point.gradient(ridge), np.zeros(point.coefficients.shape)
        search = inverse(residual)
        first = square = float(np.vdot(residual, search))
        decrement = 0.0
        for _ in range(_MOST_PRODUCTS):
            product = self._objective.hessian_times(point, search)
            _add_multiple(product[:-1], ridge, search[:-1])
            if not (curvature := float(np.vdot(search, product))) > 0:
                break
            _add_multiple(step, -square / curvature, search)
            _add_multiple(residual, -square / curvature, product)
            decrement += square * square / curvature
            del product
            turned = inverse(residual)
            previous, square = square, float(np.vdot(residual, turned))
            # Solve as exactly as the point is near the optimum, but no further than the tolerance needs.
            distance, left = decrement / size, square / first
            if left <= _ROUGHEST and (left <= distance or left * distance <= tolerance / 10):
                break
            _add_multiple(turned, square / previous, search)
            search = turned
        return step, decrement, square / first if first else 0.0


def _add_multiple(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    """Add factor * source to a contiguous `target`, without a temporary array."""
    daxpy(source.reshape(-1), target.reshape(-1), a=factor)
