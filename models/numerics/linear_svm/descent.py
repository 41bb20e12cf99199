"""The textbook first-order methods for lambda |w|^2/2 + mean hinge, where lambda = 1 / (C n).

Their steps need not descend, so both return the best iterate. Neither can tell by itself how far off that
is, so they are given the exact solution's lower bound to measure against.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numba import types

from models.data.encodings import Matrix
from models.numerics.linear_svm.problem import Hinge, Solution
from models.numerics.rows import Rows, add_row, row_dot, row_kernel, squared_lengths
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOATS, INTEGERS

CLOSE = 0.01  # an objective within this share of the optimum has converged
AIM = 0.005  # with no number of epochs given, descent goes on to this
MAX_EPOCHS = 100_000
MAX_CELL_VISITS = 5_000_000_000  # bounds the epochs too, unless they are given
FIRST_CYCLE = 100  # epochs over which the default step first decays
STEP_DECAY = 1e-3

Iterates = Iterator[tuple[np.ndarray, float, float]]  # w, b and their objective


class Descent:
    """Prepares the rows once, for any number of problems on them."""

    def __init__(self, X: Matrix, intercept: bool) -> None:
        self.X = X
        self.intercept = intercept
        self.mean_square = max(float(squared_lengths(X).mean()) / X.shape[1], 1.0)  # 1 on scaled columns

    def subgradient(self, problem: Hinge, step: float | None) -> Iterates:
        """Yield full-batch steps: w <- (1 - step lambda) w + (step/n) * sum of y x where y f(x) < 1."""
        signs, weights, C = problem
        rows, width = self.X.shape
        w, b, pulls, transposed = np.zeros(width), 0.0, signs * weights / rows, self.X.T
        shortfalls = np.ones(rows)
        for size in self._steps(problem, step):
            pull = pulls * (shortfalls > 0)
            w = (1 - size / (C * rows)) * w + size * (transposed @ pull)
            b += size * pull.sum() * self.intercept
            shortfalls = 1 - signs * (self.X @ w + b)
            yield w, b, _objective(problem, w, shortfalls)

    def _steps(self, problem: Hinge, step: float | None) -> Iterator[float]:
        """Yield `step` for ever if it is given. Otherwise yield ever longer cycles of decaying steps."""
        while step is not None:
            yield step
        largest = min(problem.C * len(problem.signs) / 2, 30 / (self.mean_square * problem.weights.mean()))
        for cycle in range(64):
            yield from np.geomspace(largest, largest * STEP_DECAY, FIRST_CYCLE << cycle).tolist()

    def pegasos(self, problem: Hinge, seed: int) -> Iterates:
        """Yield an iterate after each shuffled epoch of steps on single rows, of length 1 / (lambda t).

        t starts where the step suits the rows' length. From t = 1 the first steps would throw b out as far
        as 1/lambda, and having no penalty it would never quite come back.
        """
        rows, width = self.X.shape
        generator, total, b = np.random.default_rng(seed), np.zeros(width), 0.0
        t = problem.C * rows * self.mean_square * problem.weights.mean() if self.intercept else 0.0
        while True:
            b = _pegasos_epoch(self.X, *problem, self.intercept, generator.permutation(rows), t, total, b)
            t += rows
            w = total * (problem.C * rows / t)
            yield w, b, _objective(problem, w, 1 - problem.signs * (self.X @ w + b))

    def best(self, iterates: Iterates, problem: Hinge, epochs: int | None, exact: Solution) -> Solution:
        """Return the best of `epochs` iterates or, by default, of as many as come close to `exact`."""
        w, b = np.zeros(self.X.shape[1]), 0.0
        loss = [lowest := _objective(problem, w, np.ones(len(problem.signs)))]
        limit = epochs or min(MAX_EPOCHS, MAX_CELL_VISITS // (self.X.size + 10 * len(problem.signs)) + 1)
        with np.errstate(over="ignore", invalid="ignore"):  # a step that is too long diverges
            for next_w, next_b, objective in islice(iterates, limit):
                check_deadline()
                if not math.isfinite(objective):
                    break
                loss.append(objective)
                if objective < lowest:
                    w, b, lowest = next_w, float(next_b), objective
                if epochs is None and lowest <= (1 + AIM) * exact.dual:
                    break
        return exact._replace(
            w=w, b=b, primal=lowest, loss=loss, converged=lowest <= (1 + CLOSE) * exact.dual
        )


def _objective(problem: Hinge, w: np.ndarray, shortfalls: np.ndarray) -> float:
    return float(w @ w / 2 + problem.C * (problem.weights @ np.maximum(shortfalls, 0)))


_REAL = types.float64


@row_kernel(FLOATS, FLOATS, _REAL, types.boolean, INTEGERS, _REAL, _REAL[::1], _REAL)
def _pegasos_epoch(
    X: Rows,
    signs: np.ndarray,
    weights: np.ndarray,
    C: float,
    intercept: bool,
    order: np.ndarray,
    t: float,
    total: np.ndarray,
    b: float,
) -> float:
    """Run one epoch and return b. `total` sums y x over the updates, so that w = total / (lambda t)."""
    for i in order:
        score = row_dot(X, i, total) * C * len(order) / max(t, 1.0) + b
        t += 1
        if signs[i] * score < 1:
            pull = signs[i] * weights[i]
            add_row(X, i, pull, total)
            b += pull * C * len(order) / t if intercept else 0.0
    return b
