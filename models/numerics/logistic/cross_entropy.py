"""The objective of logistic regression: summed, weighted cross-entropy + ridge * |w|^2 / 2.

Coefficients are (d + 1, m), with the intercepts in the last row. m is 1 for two classes. Beyond two, adding
one vector to every class changes no probability, so the coefficients are kept summing to zero over classes.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models.numerics.logistic.design import Block, Design
from models.numerics.logistic.sigmoid import SCRATCH, STIFFNESS, add_rows, to_residuals
from models.numerics.runtime.compiling import compiled
from models.numerics.runtime.threads import blocks


class Point(NamedTuple):
    """The cross-entropy alone at some coefficients, so that it serves every ridge."""

    coefficients: np.ndarray
    loss: float
    loss_gradient: np.ndarray
    row_curvatures: np.ndarray  # (n,) weight * (p (1 - p), stiffened), summed over the m outputs

    def value(self, ridge: float) -> float:
        weights = self.coefficients[:-1]
        return self.loss + ridge * float(np.vdot(weights, weights)) / 2

    def gradient(self, ridge: float) -> np.ndarray:
        gradient = self.loss_gradient.copy()
        gradient[:-1] += ridge * self.coefficients[:-1]
        return gradient


class CrossEntropy:
    def __init__(
        self, X: np.ndarray, y: np.ndarray, n_classes: int, weights: np.ndarray | None, penalised: bool
    ) -> None:
        self.outputs = 1 if n_classes == 2 else n_classes
        self.design = Design(X, self.outputs, penalised)
        self.y = np.array(y, dtype=np.int32)  # copied, as read-only arrays would compile the kernels again
        self.weights = np.ones(len(y)) if weights is None else np.array(weights)
        self.is_fused = self.outputs == 1 and not self.design.is_sparse  # one kernel makes the whole pass
        self.passes = 0

    def start(self) -> Point:
        """The best model that has intercepts only."""
        logs = np.log(np.bincount(self.y, self.weights))
        coefficients = np.zeros((self.design.columns + 1, self.outputs))
        coefficients[-1] = logs[1] - logs[0] if self.outputs == 1 else logs - logs.mean()
        return self.at(coefficients)

    def at(self, coefficients: np.ndarray) -> Point:
        """Loss and gradient from one pass over the rows."""
        self.passes += 1
        curvatures = np.empty(self.design.rows)
        slopes, intercepts = np.ascontiguousarray(coefficients[:-1]), coefficients[-1].copy()

        def of_block(rows: slice, block: Block, transposed: Block) -> np.ndarray:
            sums = np.zeros((len(coefficients) + 1, self.outputs))  # the gradient, then a row for the loss
            y, weights = self.y[rows], self.weights[rows]
            work = block @ slopes  # scores, then residuals
            if self.outputs == 1:
                losses = np.empty(len(y))
                to_residuals(work.ravel(), intercepts[0], y, weights, curvatures[rows], losses, sums.ravel())
            else:
                loss = _subtract_largest(work, intercepts, y, weights)
                np.exp(work, out=work)  # numpy's is vectorised; numba's is not
                sums[-1, 0] = loss + _softmax_residuals(work, y, weights, curvatures[rows], sums[-2])
            sums[:-2] = transposed @ work
            return sums

        def of_dense_pair(rows: slice, block: np.ndarray) -> np.ndarray:
            sums = np.zeros((len(coefficients) + 1, 1))
            y, weights = self.y[rows], self.weights[rows]
            scratch = np.empty(SCRATCH)
            add_rows(
                block, slopes.ravel(), intercepts[0], y, weights, curvatures[rows], scratch, sums.ravel()
            )
            return sums

        design = self.design
        sums = design.dense_total(of_dense_pair) if self.is_fused else design.total(of_block)
        return Point(coefficients, float(sums[-1, 0]), sums[:-1], curvatures)

    def margins(self, coefficients: np.ndarray) -> Iterator[np.ndarray]:
        """By how much each row's own class outscores each other class, a block of rows at a time."""
        for rows in blocks(self.design.rows, 1024):
            scores = self.design.with_ones(np.arange(rows.start, rows.stop)) @ coefficients
            if self.outputs == 1:
                scores = np.column_stack([np.zeros(len(scores)), scores])
            own = np.arange(scores.shape[1]) == self.y[rows, None]
            yield (scores[own][:, None] - scores)[~own]


@compiled
def _subtract_largest(
    scores: np.ndarray, intercepts: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> float:
    """Makes each row's largest score 0, and returns the part of the loss that is linear in the scores."""
    loss = 0.0
    for row in range(len(y)):
        largest = -np.inf
        for k in range(len(intercepts)):
            largest = max(largest, scores[row, k] + intercepts[k])
        for k in range(len(intercepts)):
            scores[row, k] = scores[row, k] + intercepts[k] - largest
        loss -= weights[row] * scores[row, y[row]]
    return loss


@compiled
def _softmax_residuals(
    odds: np.ndarray, y: np.ndarray, weights: np.ndarray, curvatures: np.ndarray, residual_sums: np.ndarray
) -> float:
    """Overwrites exp(scores) with weight * (p - [k is y]), and returns the rest of the loss."""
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


@compiled
def _log1p(x: float) -> float:
    """log(1 + x) for x >= 0 through the quicker `log`, with the sum's rounding error put back."""
    rounded = 1.0 + x
    return math.log(rounded) + (x - (rounded - 1.0)) / rounded


def warm_up() -> None:
    for n_classes in (2, 3):
        CrossEntropy(np.eye(n_classes), np.arange(n_classes), n_classes, None, penalised=True).start()
