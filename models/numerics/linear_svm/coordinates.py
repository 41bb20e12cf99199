"""The hinge problem by coordinate ascent on its dual, with shrinking (Hsieh and others, 2008).

A step costs one row's stored cells, which suits wide tables. The free intercept is the multiplier of
sum(a y) = 0, and is found by the method of multipliers, moving once an epoch.

The work goes in rounds. A round drops the rows whose multipliers sit firmly at a bound, and runs epochs
on the rest. Then all rows are checked, and any that was dropped too soon comes back.
"""

import math

import numpy as np
from numba import types

from models.data.encodings import Matrix
from models.numerics.linear_svm.problem import Hinge, Solution, certify
from models.numerics.rows import Rows, add_row, prefetch_row, row_dot, row_kernel, squared_lengths
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOATS, STATE
from models.numerics.simd.prefetch import prefetch

GAP = 1e-6  # the last digits come far more slowly than with Newton's method
MAX_ROUNDS = 400
EPOCHS_PER_ROUND = 100
PASSES_PER_ROUND = 5  # bounds its visits to rows too, so that a time budget is checked often
ROUND_GAIN = 0.03  # a round ends when its rows' violation has fallen to this share
FIRMLY = 0.1  # a row is dropped if it is held at a bound by this share of the largest violation
SPARSE_PASSES = 1000  # Newton's method on sparse rows costs about this many epochs over all of them
_ROWS_AHEAD = 8


class CoordinateSolver:
    """Prepares the rows once, for any number of soft-margin problems on them."""

    def __init__(self, X: Matrix, intercept: bool) -> None:
        self.X = X
        self.squares = squared_lengths(X)
        self.intercept = intercept
        # The weight of sum(a y)^2 / 2 in the augmented dual, as if a constant column had this square.
        self.coupling = (float(np.median(self.squares)) / 30 or 1.0) if intercept else 0.0
        # Beyond this many visits to rows, Newton's method would have been quicker.
        self.budget = X.shape[0] * (min(X.shape) // 8 if isinstance(X, np.ndarray) else SPARSE_PASSES)

    def solve(self, problem: Hinge, tolerance: float, gap: float = GAP) -> Solution:
        """Stop at this duality gap once no row's violation is over `tolerance`, or else at the budget."""
        signs = problem.signs
        limits = problem.C * problem.weights
        multipliers = np.zeros(len(signs))
        plane = np.zeros(self.X.shape[1] + 1)  # w, then b
        # Against all the rest, a class's b ends near -1. From there, most rows never need a multiplier.
        plane[-1] = self.intercept * (signs @ limits) / limits.sum()
        fixed = (self.X, self.squares, signs, limits, self.coupling)
        w = plane[:-1]
        active = np.arange(len(signs))
        visits = 0
        violation = 1.0
        imbalance = 0.0
        generator = np.random.default_rng(0)
        loss: list[float] = []
        for _ in range(MAX_ROUNDS):
            check_deadline()
            generator.shuffle(active)
            visits += _round(*fixed, violation, imbalance, active, multipliers, plane)
            shortfalls = 1 - signs * (self.X @ w + plane[-1])
            imbalance = float(multipliers @ signs)
            error = self.intercept * abs(imbalance) * (1 + abs(plane[-1]))
            proof = certify(problem, w, multipliers, shortfalls, error)
            loss.append(proof.primal)
            optimal = proof.within(gap, tolerance)
            violation = proof.violation
            if optimal or visits > self.budget or not math.isfinite(proof.primal):
                break
            held_at_zero = (multipliers == 0) & (shortfalls < -FIRMLY * violation)
            held_at_limit = (multipliers == limits) & (shortfalls > FIRMLY * violation)
            active = np.flatnonzero(~(held_at_zero | held_at_limit))
        plane *= proof.stretch
        return Solution(w, float(plane[-1]), multipliers, proof.primal, proof.dual, loss, optimal)


@row_kernel(FLOATS, FLOATS, FLOATS, *(types.float64,) * 3, types.int64[::1], STATE, STATE)
def _round(
    X: Rows,
    squares: np.ndarray,
    signs: np.ndarray,
    limits: np.ndarray,
    coupling: float,
    violation: float,
    imbalance: float,
    active: np.ndarray,
    multipliers: np.ndarray,
    plane: np.ndarray,
) -> int:
    """Maximise over each active multiplier in turn, epoch after epoch. Return the number of visits.

    `violation` is the largest so far, and `imbalance` is sum(a y).
    """
    by_row = (squares.ctypes.data, signs.ctypes.data, limits.ctypes.data, multipliers.ctypes.data)
    goal = ROUND_GAIN * violation
    count = len(active)
    visits = 0
    np.random.seed(count)  # numba's generator, of which each thread has its own
    for _ in range(EPOCHS_PER_ROUND):
        firmly = FIRMLY * violation
        violation = 0.0
        kept = 0
        for position in range(count):
            # Rows come in random order, so a later one's data is fetched into the cache meanwhile.
            coming = active[min(position + _ROWS_AHEAD, count - 1)]
            prefetch_row(X, coming)
            for address in by_row:
                prefetch(np.int64(address) + 8 * coming)
            i = active[position]
            shortfall = 1 - signs[i] * (plane[-1] + coupling * imbalance + row_dot(X, i, plane))
            best = min(max(multipliers[i] + shortfall / (squares[i] + coupling), 0.0), limits[i])
            change = (best - multipliers[i]) * signs[i]
            if change != 0:
                violation = max(violation, abs(shortfall))
                multipliers[i] = best
                imbalance += change
                add_row(X, i, change, plane)
            elif abs(shortfall) > firmly:  # held at a bound, so it is dropped for the rest of the round
                continue
            # The row takes a random place among those kept, which shuffles them for the next epoch.
            place = int(np.random.random() * (kept + 1))
            active[kept] = active[place]
            active[place] = i
            kept += 1
        plane[-1] += coupling * imbalance
        visits = visits + count
        count = kept
        if violation <= goal or visits >= PASSES_PER_ROUND * len(signs):
            break
    return visits
