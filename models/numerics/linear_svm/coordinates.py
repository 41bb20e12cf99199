"""The hinge problem by coordinate ascent on its dual, with shrinking (Hsieh and others, 2008).

A step costs one row's stored cells, which suits wide tables. The free intercept is the multiplier of
sum(a y) = 0, and is found by the method of multipliers, moving once an epoch.
"""

import math

import numpy as np
from numba import types
from scipy.sparse import csr_array

from models.numerics.linear_svm.problem import Hinge, Solution, certify, stationarity_error
from models.numerics.perceptron import shuffle
from models.numerics.rows import ROW_TYPES, Rows, add_row, compact, row_dot
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOATS, INTEGERS, STATE

GAP = 1e-6  # the last digits come far more slowly than with Newton's method
EPOCHS_PER_CHECK = 25
MAX_CHECKS = 400
CELLS_PER_CHECK = 100_000_000


class CoordinateSolver:
    """Prepares the rows once, for any number of soft-margin problems on them."""

    def __init__(self, X: np.ndarray, intercept: bool) -> None:
        self.rows = compact(X)
        self.reach = np.zeros(X.shape[1] + 1)
        if isinstance(self.rows, tuple):
            self.X = csr_array(self.rows, shape=X.shape)
            self.squares, self.reach[:-1] = (self.X**2).sum(axis=1), abs(self.X).max(axis=0).toarray()
            self.lengths = np.diff(self.X.indptr)
        else:
            self.X = X
            self.squares, self.reach[:-1] = np.vecdot(X, X), np.maximum(X.max(axis=0), -X.min(axis=0))
            self.lengths = np.full(len(X), X.shape[1])
        # The weight of sum(a y)^2 / 2 in the augmented dual, as if a constant column had this square.
        self.coupling = (float(np.median(self.squares)) / 10 or 1.0) if intercept else 0.0
        # Beyond this many visits to cells, Newton's method would have been quicker.
        self.budget = X.size * min(X.shape) // 8
        self.epochs = int(np.clip(CELLS_PER_CHECK // (self.X.size + 1), 1, EPOCHS_PER_CHECK))

    def solve(self, problem: Hinge, tolerance: float) -> Solution:
        signs, limits = problem.signs, problem.C * problem.weights
        multipliers, plane = np.zeros(len(signs)), np.zeros(len(self.reach))  # w, then b
        w = plane[:-1]
        active, visited = np.arange(len(signs)), 0
        generator = np.random.default_rng(0)
        loss: list[float] = []
        for check in range(MAX_CHECKS):
            check_deadline()
            cells = int(self.lengths[active].sum())
            for _ in range(min(self.epochs, 2 << check)):
                shuffle(active, generator.random(len(active)))
                _epoch(self.rows, self.squares, signs, limits, self.coupling, active, multipliers, plane)
                visited += cells
            coefficients = multipliers * signs
            gradient = np.append(w - coefficients @ self.X, -coefficients.sum() if self.coupling else 0.0)
            shortfalls = 1 - signs * (self.X @ w + plane[-1])
            error = stationarity_error(gradient, self.reach, multipliers.sum(), plane[-1])
            proof = certify(problem, w, multipliers, shortfalls, error)
            loss.append(proof.primal)
            optimal = proof.within(GAP, tolerance)
            if optimal or visited > self.budget or not math.isfinite(proof.primal):
                break
            held_at_zero = (multipliers == 0) & (shortfalls < -proof.violation)
            held_at_limit = (multipliers == limits) & (shortfalls > proof.violation)
            active = np.flatnonzero(~(held_at_zero | held_at_limit))
        plane *= proof.stretch
        return Solution(w, float(plane[-1]), multipliers, proof.primal, proof.dual, loss, optimal)


@typed_kernel([(rows, FLOATS, FLOATS, FLOATS, types.float64, INTEGERS, STATE, STATE) for rows in ROW_TYPES])
def _epoch(
    rows: Rows,
    squares: np.ndarray,
    signs: np.ndarray,
    limits: np.ndarray,
    coupling: float,
    order: np.ndarray,
    multipliers: np.ndarray,
    plane: np.ndarray,
) -> None:
    """Maximises over each multiplier in turn."""
    imbalance = np.dot(multipliers, signs)
    for i in order:
        score = plane[-1] + coupling * imbalance + row_dot(rows, i, plane)
        best = min(max(multipliers[i] + (1 - signs[i] * score) / (squares[i] + coupling), 0.0), limits[i])
        change = (best - multipliers[i]) * signs[i]
        if change != 0:
            multipliers[i] = best
            imbalance += change
            add_row(rows, i, change, plane)
    plane[-1] += coupling * imbalance
