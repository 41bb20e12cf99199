"""The hinge problem by Newton's method on a smoothed hinge: an augmented Lagrangian method.

A stage replaces each row's step from a = 0 to a = C by a ramp that passes through its last multiplier:
a = weight * clip(last + stiffness * (1 - y f(x)), 0, C). The objective is then piecewise quadratic, and
Newton's method with an exact line search ends in a few steps. Only rows on the ramp enter the Hessian.
Each stage is stiffer than the last, until the duality gap of the true problem closes.
"""

import math

import numba
import numpy as np
from numba import types

from models.data.encodings import Matrix
from models.numerics.linear_svm.directions import newton_direction
from models.numerics.linear_svm.problem import Hinge, Inseparable, Solution, certify, stationarity_error
from models.numerics.rows import Rows, add_row, largest_sizes, row_kernel, sample_rows, squared_lengths
from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, STATE
from models.numerics.sparse import centre_full_columns

GAP = 1e-8
VIOLATION = 1e-6
MAX_STAGES = 150
MAX_STEPS = 1500
MAX_STAGE_STEPS = 100
STALLED_STAGES = 6
TOUCHING = 1e-9  # convex hulls this close, relative to each column's range, count as meeting
CENTRED = 0.5  # a mean within this many deviations of zero costs the Hessian no digit


class NewtonSolver:
    """Prepares the rows once, for any number of problems on them."""

    def __init__(self, X: Matrix, intercept: bool) -> None:
        self.one = float(intercept)  # each row's last entry, which goes with b and is not stored
        self.centre = np.zeros(X.shape[1])
        self.basis = None
        if isinstance(X, np.ndarray):
            X, self.centre, self.basis = _well_conditioned(X, intercept)
        elif intercept:
            X, self.centre = centre_full_columns(X)
        self.X = X
        self.reach = np.append(largest_sizes(X), self.one)
        self.mean_square = float(squared_lengths(X).mean())

    @np.errstate(all="ignore")  # absurd scales end as not converged
    def solve(self, problem: Hinge, tolerance: float = VIOLATION, gap: float = GAP) -> Solution:
        """Stop at this duality gap once no row's violation is over `tolerance`, or when steps run out."""
        signs, weights, C = problem
        plane = np.zeros(len(self.reach))  # w, then b
        levels = np.zeros(len(signs))  # a / weight, unclipped
        shortfalls = np.ones(len(signs))  # 1 - y f(x)
        stiffness = min(C / 2, 1 / max(self.mean_square * weights.mean(), 1e-250))
        loss: list[float] = []
        best = None
        steps = 0
        stalled = 0
        for _ in range(MAX_STAGES):
            levels += stiffness * shortfalls
            stage_steps = self._minimise(problem, stiffness, levels, plane, gap)
            steps += stage_steps
            np.clip(levels, 0, C, out=levels)
            multipliers = weights * levels
            shortfalls = 1 - signs * (self.X @ plane[:-1] + self.one * plane[-1])
            gradient = self._gradient(problem, multipliers, plane)
            mass = multipliers.sum()
            error = stationarity_error(gradient, self.reach, mass, plane[-1])
            proof = certify(problem, plane[:-1], multipliers, shortfalls, error)
            if math.isfinite(proof.primal):
                loss.append(proof.primal)
            elif (np.abs(plane - gradient)[:-1] <= TOUCHING * mass * self.reach[:-1]).all():
                raise Inseparable
            optimal = proof.within(gap, tolerance)
            if best is None or optimal or proof.primal <= best[0].primal:
                best = proof, plane * proof.stretch, multipliers
            # A ramp this steep is lost in rounding, so further stages can only repeat it.
            stalled = stalled + 1 if stiffness > 1e12 * levels.max() else 0
            if optimal or steps >= MAX_STEPS or stalled == STALLED_STAGES:
                break
            if not stalled:
                stiffness *= _stiffening(stage_steps)
        assert best is not None
        proof, plane, multipliers = best
        w = plane[:-1] if self.basis is None else self.basis @ plane[:-1]
        b = float(plane[-1] - w @ self.centre)
        return Solution(w, b, multipliers, proof.primal, proof.dual, loss, optimal)

    def _gradient(self, problem: Hinge, multipliers: np.ndarray, plane: np.ndarray) -> np.ndarray:
        if isinstance(self.X, np.ndarray):
            gradient = -_signed_sum(self.X, self.one, problem.signs, multipliers)
        else:
            coefficients = problem.signs * multipliers
            gradient = -np.append(coefficients @ self.X, self.one * coefficients.sum())
        gradient[:-1] += plane[:-1]
        return gradient

    def _minimise(
        self, problem: Hinge, stiffness: float, levels: np.ndarray, plane: np.ndarray, gap: float
    ) -> int:
        """Solve one stage in place, and return the number of steps taken."""
        _, weights, C = problem
        multipliers = weights * levels.clip(0, C)
        gradient = self._gradient(problem, multipliers, plane)
        mass = multipliers.sum()
        settled = 0  # steps in a row in which no row met or left the ramp, so that Newton's step was exact
        for step in range(MAX_STAGE_STEPS):
            check_deadline()
            # At a small C the objective hardly depends on w, which is therefore judged by its own size.
            enough = gap / 100 * min(mass, plane[:-1] @ plane[:-1])
            if settled == 3 or stationarity_error(gradient, self.reach, mass, plane[-1]) <= enough:
                return step
            ramp = np.flatnonzero((levels > 0) & (levels < C))
            direction = newton_direction(self.X, self.one, ramp, stiffness, weights, gradient)
            gains = self.X @ direction[:-1]
            crossings, mass = _take_step(
                self.X, self.one, *problem, stiffness, direction, gains, levels, plane, gradient
            )
            settled = 0 if crossings else settled + 1
        return MAX_STAGE_STEPS


def _stiffening(stage_steps: int) -> int:
    """Return how many times stiffer the next stage is. The easier the last one was, the bolder the jump."""
    if stage_steps <= 2:
        return 30
    return 8 if stage_steps <= 10 else 3


def _well_conditioned(X: np.ndarray, intercept: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Return (X - centre) @ basis, the centre and the basis (or None), which spare the Hessian's digits."""
    mean = X.mean(axis=0)
    sample = sample_rows(X)
    # Standardised columns need no shift, and so no copy. Nor do indicators, unless they are nearly always 1.
    is_indicator = ((sample == 0) | (sample == 1)).all(axis=0) & (mean >= 0) & (mean <= 0.95)
    is_centred = (np.abs(mean) <= CENTRED * sample.std(axis=0)) | is_indicator
    centre = np.where(is_centred | (not intercept), 0.0, mean)
    X = X - centre if centre.any() else X
    # An orthonormal change of basis leaves |w| alone. It drops the directions that no row spans, or
    # puts an offset that cannot be subtracted into one column, where it harms the Hessian no more.
    basis = None
    if X.shape[1] > len(X):
        basis = np.linalg.qr(X.T)[0]
    elif not intercept:
        order = np.argsort(-np.abs(mean))  # largest first, so that no small column is mixed with it
        basis = np.linalg.qr(mean[order, None], mode="complete")[0][np.argsort(order)]
    return np.ascontiguousarray(X if basis is None else X @ basis), centre, basis


@numba.njit(**JIT, inline="always")
def _add(total: float, lost: float, term: float) -> tuple[float, float]:
    """Add a term by Kahan's method, and return the new total and what its rounding lost."""
    term -= lost
    summed = total + term
    return summed, (summed - total) - term


@typed_kernel((FLOAT_MATRIX, types.float64, FLOATS, FLOATS))
def _signed_sum(X: np.ndarray, one: float, signs: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    """Return sum(a y x) by compensated summation, as one class's terms can far exceed the total."""
    width = X.shape[1]
    total = np.zeros(width + 1)
    lost = np.zeros(width + 1)
    for i in range(len(X)):
        if multipliers[i] != 0:
            coefficient = multipliers[i] * signs[i]
            for j in range(width):
                total[j], lost[j] = _add(total[j], lost[j], coefficient * X[i, j])
            total[width], lost[width] = _add(total[width], lost[width], coefficient * one)
    return total


@numba.njit(**JIT, fastmath=False)
def _clip(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@numba.njit(**JIT, fastmath={"reassoc", "contract", "nsz"})
def _bend(
    levels: np.ndarray, gains: np.ndarray, weights: np.ndarray, C: float, shift: float
) -> tuple[float, float]:
    """Return what the rows add to the slope when levels fall by shift * gains, and its derivative."""
    added = rate = 0.0
    for i in range(len(levels)):
        level = levels[i]
        gain = gains[i]
        before = _clip(level, 0.0, C)
        unclipped = shift * gain + (before - level)
        fall = _clip(unclipped, before - C, before)
        added += weights[i] * gain * fall
        rate += weights[i] * gain * gain * (fall == unclipped)
    return added, rate


@numba.njit(**JIT)
def _line_search(
    levels: np.ndarray,
    gains: np.ndarray,
    weights: np.ndarray,
    C: float,
    stiffness: float,
    first_slope: float,
    norm: float,
) -> float:
    """Find the step at which the slope, which rises piecewise linearly, is zero, by bracketed Newton."""
    low = 0.0
    high = math.inf
    length = 1.0
    for _ in range(100):
        added, rate = _bend(levels, gains, weights, C, length * stiffness)
        slope = first_slope + length * norm + added
        if abs(slope) <= -1e-6 * first_slope:
            return length
        if slope < 0:
            low = length
        else:
            high = length
        length -= slope / (norm + stiffness * rate)
        if low < length < high:
            continue
        # Newton's step left the bracket: stride towards an end that is still open, or else halve it.
        if high == math.inf:
            length = 4 * low
        elif low == 0:
            length = high / 8
        else:
            length = (low + high) / 2
    return low


@row_kernel(types.float64, FLOATS, FLOATS, types.float64, types.float64, FLOATS, *(STATE,) * 4)
def _take_step(
    X: Rows,
    one: float,
    signs: np.ndarray,
    weights: np.ndarray,
    C: float,
    stiffness: float,
    direction: np.ndarray,
    gains: np.ndarray,
    levels: np.ndarray,
    plane: np.ndarray,
    gradient: np.ndarray,
) -> tuple[int, float]:
    """Move to the minimum along `direction`. Return how many rows met or left the ramp, and sum(a).

    `gains` comes as the rows' products with the direction's w.
    """
    for i in range(len(signs)):
        gains[i] = signs[i] * (gains[i] + one * direction[-1])
    norm = np.dot(direction[:-1], direction[:-1])
    length = _line_search(levels, gains, weights, C, stiffness, np.dot(gradient, direction), norm)
    for j in range(len(plane)):
        plane[j] += length * direction[j]
        gradient[j] += length * direction[j] if j < len(plane) - 1 else 0.0
    crossings = 0
    mass = 0.0
    for i in range(len(signs)):
        before = _clip(levels[i], 0.0, C)
        levels[i] -= length * stiffness * gains[i]
        after = _clip(levels[i], 0.0, C)
        mass += weights[i] * after
        if after != before:
            crossings += min(before, after) == 0 or max(before, after) == C
            change = (after - before) * weights[i] * signs[i]
            add_row(X, i, -change, gradient)
            gradient[-1] -= change * one
    return crossings, mass
