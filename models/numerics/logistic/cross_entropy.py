"""The objective of logistic regression: summed, weighted cross-entropy + ridge * |w|^2 / 2.

Coefficients are (d + 1, m), with the intercepts in the last row. m is 1 for two classes. Beyond two, adding
one vector to every class changes no probability, so the coefficients are kept summing to zero over classes.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from models.numerics.logistic.design import Design
from models.numerics.logistic.sigmoid import SCRATCH, STIFFNESS, add_rows
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import ENCODED, FLOATS, INT32S, STATE
from models.numerics.runtime.subroutines import subroutine

_NOT_KEPT = np.empty(0)


class Point(NamedTuple):
    """The cross-entropy alone at some coefficients, so that it serves every ridge."""

    coefficients: np.ndarray
    loss: float
    loss_gradient: np.ndarray
    # The pass over the rows leaves one of these two behind, so that a Hessian needs no pass of its own.
    curvatures: np.ndarray = _NOT_KEPT  # of dense rows, (n,): weight * stiffened p (1 - p), over all outputs
    residuals: np.ndarray = _NOT_KEPT  # of sparse rows, (n, m): p - [k is y]

    def value(self, ridge: float) -> float:
        weights = self.coefficients[:-1]
        return self.loss + ridge * float(np.vdot(weights, weights)) / 2

    def gradient(self, ridge: float) -> np.ndarray:
        gradient = self.loss_gradient.copy()
        gradient[:-1] += ridge * self.coefficients[:-1]
        return gradient


class CrossEntropy(ABC):
    """What the solvers need of the objective, whether its rows are dense or sparse."""

    def __init__(self, y: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        self.y = y
        self.weights = weights
        self.outputs = 1 if n_classes == 2 else n_classes

    @property
    @abstractmethod
    def columns(self) -> int: ...

    @abstractmethod
    def at(self, coefficients: np.ndarray) -> Point:
        """Return the loss and its gradient, from one pass over the rows."""

    @abstractmethod
    def scores(self, coefficients: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield each block of rows with its scores."""

    @abstractmethod
    def moments(self, point: Point) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the sums over the rows of curvature times x (d, m), times x^2 (d, m), and alone (m,)."""

    @abstractmethod
    def hyperplanes(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the weights (m, d) and intercepts (m,) for the columns as they were given."""

    def start(self) -> Point:
        """Return the best model that has intercepts only."""
        logs = np.log(np.bincount(self.y, self.weights))
        coefficients = np.zeros((self.columns + 1, self.outputs))
        coefficients[-1] = logs[1] - logs[0] if self.outputs == 1 else logs - logs.mean()
        return self.at(coefficients)

    def margins(self, coefficients: np.ndarray) -> Iterator[np.ndarray]:
        """Yield by how much each row's own class outscores each other class, a block of rows at a time."""
        for rows, scores in self.scores(coefficients):
            if self.outputs == 1:
                scores = np.column_stack([np.zeros(len(scores)), scores])
            own = np.arange(scores.shape[1]) == self.y[rows, None]
            yield (scores[own][:, None] - scores)[~own]


class DenseCrossEntropy(CrossEntropy):
    def __init__(
        self, X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray, penalised: bool
    ) -> None:
        super().__init__(y, n_classes, weights)
        self.design = Design(X, self.outputs, penalised)
        self.passes = 0

    @property
    def columns(self) -> int:
        return self.design.columns

    def at(self, coefficients: np.ndarray) -> Point:
        self.passes += 1
        curvatures = np.empty(self.design.rows)
        slopes = np.ascontiguousarray(coefficients[:-1])
        intercepts = coefficients[-1].copy()

        def of_many_classes(rows: slice, block: np.ndarray) -> np.ndarray:
            sums = np.zeros((len(coefficients) + 1, self.outputs))  # the gradient, then a row for the loss
            work = block @ slopes
            sums[-1, 0] = to_softmax_residuals(
                work, intercepts, self.y[rows], self.weights[rows], curvatures[rows], sums[-2]
            )
            sums[:-2] = block.T @ work
            return sums

        def of_two_classes(rows: slice, block: np.ndarray) -> np.ndarray:
            sums = np.zeros((len(coefficients) + 1, 1))
            y = self.y[rows]
            weights = self.weights[rows]
            scratch = np.empty(SCRATCH)
            add_rows(
                block, slopes.ravel(), intercepts[0], y, weights, curvatures[rows], scratch, sums.ravel()
            )
            return sums

        design = self.design
        sums = design.total_by_spans(of_two_classes) if self.outputs == 1 else design.total(of_many_classes)
        return Point(coefficients, float(sums[-1, 0]), sums[:-1], curvatures=curvatures)

    def scores(self, coefficients: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        return self.design.scores(coefficients)

    def moments(self, point: Point) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        slopes = point.coefficients[:-1]
        intercepts = point.coefficients[-1]

        def of_block(rows: slice, block: np.ndarray) -> np.ndarray:
            if self.outputs == 1:
                spread = point.curvatures[rows, None]
            else:
                spread = (
                    softmax_spread(block @ slopes + intercepts, self.y[rows])[1] * self.weights[rows, None]
                )
            return np.vstack([block.T @ spread, np.square(block).T @ spread, spread.sum(axis=0)])

        sums = self.design.total(of_block)
        return sums[: self.columns], sums[self.columns : -1], sums[-1]

    def hyperplanes(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.design.hyperplanes(coefficients)


def softmax_spread(scores: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return p and the stiffened p (1 - p), for the (n, m) scores of more than two classes."""
    p = softmax(scores, axis=1)
    misses = p - (y[:, None] == np.arange(p.shape[1]))
    return p, p * (1 - p) + STIFFNESS * misses**2 + 1e-15  # 1 - p is known no better than that


def to_softmax_residuals(
    scores: np.ndarray,
    intercepts: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    curvatures: np.ndarray,
    residual_sums: np.ndarray,
) -> float:
    """Overwrite the scores with weight * (p - [k is y]), fill `curvatures`, and return the rows' loss."""
    loss = _subtract_largest(scores, intercepts, y, weights)
    np.exp(scores, out=scores)  # numpy's is vectorised; numba's is not
    return loss + _softmax_residuals(scores, y, weights, curvatures, residual_sums)


@typed_kernel((ENCODED, FLOATS, INT32S, FLOATS))
def _subtract_largest(
    scores: np.ndarray, intercepts: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> float:
    """Make each row's largest score 0, and return the part of the loss that is linear in the scores."""
    loss = 0.0
    for row in range(len(y)):
        largest = -np.inf
        for k in range(len(intercepts)):
            largest = max(largest, scores[row, k] + intercepts[k])
        for k in range(len(intercepts)):
            scores[row, k] = scores[row, k] + intercepts[k] - largest
        loss -= weights[row] * scores[row, y[row]]
    return loss


@typed_kernel((ENCODED, INT32S, FLOATS, STATE, STATE))
def _softmax_residuals(
    odds: np.ndarray, y: np.ndarray, weights: np.ndarray, curvatures: np.ndarray, residual_sums: np.ndarray
) -> float:
    """Overwrite exp(scores) with weight * (p - [k is y]), and return the rest of the loss."""
    loss = 0.0
    for row in range(len(y)):
        # The other classes are summed apart, so that 1 - p keeps its digits when p is nearly 1.
        own = odds[row, y[row]]
        odds[row, y[row]] = 0.0
        others = squares = 0.0
        for k in range(len(residual_sums)):
            others += odds[row, k]
            squares += odds[row, k] ** 2
        share = 1.0 / (own + others)
        loss += weights[row] * _log1p(others + (own - 1.0))
        spread = others * (2 * own + others) - squares + STIFFNESS * (others * others + squares)
        curvatures[row] = weights[row] * spread * share * share
        odds[row, y[row]] = -others
        share *= weights[row]
        for k in range(len(residual_sums)):
            odds[row, k] *= share
            residual_sums[k] += odds[row, k]
    return loss


@subroutine
def _log1p(x: float) -> float:
    """Return log(1 + x) for x >= 0 through the quicker `log`, with the sum's rounding error put back."""
    rounded = 1.0 + x
    return math.log(rounded) + (x - (rounded - 1.0)) / rounded
