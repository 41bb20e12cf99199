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
from scipy.linalg.lapack import dposv
from scipy.sparse import csr_array

from models.numerics.linear_svm.problem import Hinge, Inseparable, Solution, certify, stationarity_error
from models.numerics.rows import compact, glimpse
from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INTEGERS, STATE
from models.numerics.runtime.threads import blocks, parallel_map

GAP = 1e-8
VIOLATION = 1e-6
MAX_STAGES = 150
MAX_STEPS = 1500
MAX_STAGE_STEPS = 100
STALLED_STAGES = 6
RIDGE = 1e-13  # of the Hessian's diagonal; keeps it definite where rounding has swallowed the penalty
TOUCHING = 1e-9  # convex hulls this close, relative to each column's range, count as meeting
CENTRED = 0.5  # a mean within this many deviations of zero costs the Hessian no digit
BLOCK_CELLS = 1 << 19


class NewtonSolver:
    """Prepares the rows once, for any number of problems on them."""

    def __init__(self, X: np.ndarray, intercept: bool) -> None:
        rows, width = X.shape
        mean = X.mean(axis=0)
        self.one = float(intercept)  # each row's last entry, which goes with b and is not stored
        # Standardised columns need no shift, and so no copy. Nor do indicators, whose zeros save time.
        sample = glimpse(X)
        is_centred = (np.abs(mean) <= CENTRED * sample.std(axis=0)) | _is_indicator(sample, mean)
        self.centre = np.where(is_centred | (not intercept), 0.0, mean)
        # An orthonormal change of basis leaves |w| alone. It drops the directions that no row spans, or
        # puts an offset that cannot be subtracted into one column, where it harms the Hessian no more.
        self.basis = None
        if width > rows:
            self.basis = np.linalg.qr((X - self.centre).T)[0]
        elif not intercept:
            order = np.argsort(-np.abs(mean))  # largest first, so that no small column is mixed with it
            self.basis = np.linalg.qr(mean[order, None], mode="complete")[0][np.argsort(order)]
        X = X - self.centre if self.centre.any() else X
        self.X = np.ascontiguousarray(X if self.basis is None else X @ self.basis)
        # For products alone: without its zeros, if X is mostly those.
        cells = compact(self.X) if self.X.size > BLOCK_CELLS else self.X
        self._quick_X = csr_array(cells, shape=self.X.shape) if isinstance(cells, tuple) else cells
        self.reach = np.append(np.maximum(self.X.max(axis=0), -self.X.min(axis=0)), self.one)
        self.mean_square = float(np.vdot(self.X, self.X)) / rows

    @np.errstate(over="ignore", invalid="ignore")  # absurd scales end as not converged
    def solve(self, problem: Hinge, tolerance: float = VIOLATION) -> Solution:
        signs, weights, C = problem
        plane = np.zeros(len(self.reach))  # w, then b
        levels, shortfalls = np.zeros(len(signs)), np.ones(len(signs))  # a level is a / weight, unclipped
        stiffness = min(C / 2, 1 / max(self.mean_square * weights.mean(), 1e-250))
        loss: list[float] = []
        best, steps, stalled = None, 0, 0
        for _ in range(MAX_STAGES):
            levels += stiffness * shortfalls
            stage_steps = self._minimise(problem, stiffness, levels, plane)
            steps += stage_steps
            np.clip(levels, 0, C, out=levels)
            multipliers = weights * levels
            shortfalls = 1 - signs * (self._quick_X @ plane[:-1] + self.one * plane[-1])
            gradient = self._gradient(problem, multipliers, plane)
            mass = multipliers.sum()
            error = stationarity_error(gradient, self.reach, mass, plane[-1])
            proof = certify(problem, plane[:-1], multipliers, shortfalls, error)
            if math.isfinite(proof.primal):
                loss.append(proof.primal)
            elif (np.abs(plane - gradient)[:-1] <= TOUCHING * mass * self.reach[:-1]).all():
                raise Inseparable
            optimal = proof.within(GAP, min(tolerance, VIOLATION))
            if best is None or optimal or proof.primal <= best[0].primal:
                best = proof, plane * proof.stretch, multipliers
            stalled = stalled + 1 if stiffness > 1e12 * levels.max() else 0
            if optimal or steps >= MAX_STEPS or stalled == STALLED_STAGES:
                break
            if not stalled:
                stiffness *= 30 if stage_steps <= 2 else 8 if stage_steps <= 10 else 3
        assert best is not None
        proof, plane, multipliers = best
        w = plane[:-1] if self.basis is None else self.basis @ plane[:-1]
        b = float(plane[-1] - w @ self.centre)
        return Solution(w, b, multipliers, proof.primal, proof.dual, loss, optimal)

    def _gradient(self, problem: Hinge, multipliers: np.ndarray, plane: np.ndarray) -> np.ndarray:
        gradient = -_signed_sum(self.X, self.one, problem.signs, multipliers)
        gradient[:-1] += plane[:-1]
        return gradient

    def _minimise(self, problem: Hinge, stiffness: float, levels: np.ndarray, plane: np.ndarray) -> int:
        """Solves one stage in place; returns the steps taken."""
        _, weights, C = problem
        multipliers = weights * levels.clip(0, C)
        gradient = self._gradient(problem, multipliers, plane)
        mass, settled = multipliers.sum(), 0
        for step in range(MAX_STAGE_STEPS):
            check_deadline()
            # At a small C the objective hardly depends on w, which is therefore judged by its own size.
            enough = GAP / 100 * min(mass, plane[:-1] @ plane[:-1])
            if settled == 3 or stationarity_error(gradient, self.reach, mass, plane[-1]) <= enough:
                return step
            direction = self._direction(_on_ramp(levels, C), weights, stiffness, gradient)
            gains = self._quick_X @ direction[:-1]
            crossings, mass = _take_step(
                self.X, self.one, *problem, stiffness, direction, gains, levels, plane, gradient
            )
            settled = 0 if crossings else settled + 1
        return MAX_STAGE_STEPS

    def _direction(
        self, ramp: np.ndarray, weights: np.ndarray, stiffness: float, gradient: np.ndarray
    ) -> np.ndarray:
        size = len(gradient)

        def curvature(part: slice) -> np.ndarray:
            check_deadline()
            rows = _scaled_rows(self.X, self.one, ramp[part], weights, stiffness)
            return rows.T @ rows

        if len(ramp) <= (part_rows := max(BLOCK_CELLS // size, size)):
            hessian = curvature(slice(None))
        else:
            hessian, parts = np.zeros((size, size)), blocks(len(ramp), part_rows)
            for wave in blocks(len(parts), max(2, BLOCK_CELLS // size**2)):
                for term in parallel_map(curvature, parts[wave]):
                    hessian += term
        hessian[-1, -1] = hessian[-1, -1] or stiffness * 1e-9  # with no row on the ramp, b has no curvature
        penalty, ridge = 1.0, RIDGE
        while ridge < 1:
            _raise_diagonal(hessian, penalty, ridge)
            _, direction, failed = dposv(hessian.T, -gradient)
            if not failed:
                return direction
            penalty, ridge = 0.0, 100 * ridge
        return -gradient / hessian.diagonal()


@typed_kernel((FLOATS, types.float64))
def _on_ramp(levels: np.ndarray, C: float) -> np.ndarray:
    rows, count = np.empty(len(levels), np.int64), np.uint64(0)
    for i in range(len(levels)):
        rows[count] = i
        count += np.uint64((levels[i] > 0) & (levels[i] < C))
    return rows[:count]


@typed_kernel((types.float64[:, ::1], types.float64, types.float64))
def _raise_diagonal(hessian: np.ndarray, penalty: float, ridge: float) -> None:
    """Adds the penalty, which b is spared, and then the share `ridge` of each entry."""
    for j in range(len(hessian)):
        hessian[j, j] = (hessian[j, j] + penalty * (j < len(hessian) - 1)) * (1 + ridge)


def _is_indicator(sample: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """By column. One that is nearly always 1 would be hard to tell from the intercept."""
    return ((sample == 0) | (sample == 1)).all(axis=0) & (mean >= 0) & (mean <= 0.95)


@numba.njit(**JIT, inline="always")
def _add(total: float, lost: float, term: float) -> tuple[float, float]:
    """Kahan's sum: the new total, and what its rounding lost."""
    term -= lost
    summed = total + term
    return summed, (summed - total) - term


@typed_kernel((FLOAT_MATRIX, types.float64, FLOATS, FLOATS))
def _signed_sum(X: np.ndarray, one: float, signs: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    """sum(a y x), compensated: a class's terms alone can be far larger than the total."""
    width = X.shape[1]
    total, lost = np.zeros(width + 1), np.zeros(width + 1)
    for i in range(len(X)):
        if multipliers[i] != 0:
            coefficient = multipliers[i] * signs[i]
            for j in range(width):
                total[j], lost[j] = _add(total[j], lost[j], coefficient * X[i, j])
            total[width], lost[width] = _add(total[width], lost[width], coefficient * one)
    return total


@typed_kernel((FLOAT_MATRIX, types.float64, INTEGERS, FLOATS, types.float64))
def _scaled_rows(
    X: np.ndarray, one: float, rows: np.ndarray, weights: np.ndarray, stiffness: float
) -> np.ndarray:
    scaled = np.empty((len(rows), X.shape[1] + 1))
    for position, row in enumerate(rows):
        factor = math.sqrt(stiffness * weights[row])
        for j in range(X.shape[1]):
            scaled[position, j] = factor * X[row, j]
        scaled[position, -1] = factor * one
    return scaled


@numba.njit(**JIT, fastmath=False)
def _clip(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@numba.njit(**JIT, fastmath={"reassoc", "contract", "nsz"})
def _bend(
    levels: np.ndarray, gains: np.ndarray, weights: np.ndarray, C: float, shift: float
) -> tuple[float, float]:
    """What the rows add to the slope when levels fall by shift * gains, and that sum's rate in `shift`."""
    added = rate = 0.0
    for i in range(len(levels)):
        level, gain = levels[i], gains[i]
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
    """The root of the slope, which is piecewise linear and rising: Newton's method inside a bracket."""
    low, high, length = 0.0, math.inf, 1.0
    for _ in range(100):
        added, rate = _bend(levels, gains, weights, C, length * stiffness)
        slope = first_slope + length * norm + added
        if abs(slope) <= -1e-6 * first_slope:
            return length
        low, high = (length, high) if slope < 0 else (low, length)
        length -= slope / (norm + stiffness * rate)
        if not low < length < high:
            length = 4 * low if high == math.inf else high / 8 if low == 0 else (low + high) / 2
    return low


@typed_kernel(
    (FLOAT_MATRIX, types.float64, FLOATS, FLOATS, types.float64, types.float64, FLOATS, *(STATE,) * 4)
)
def _take_step(
    X: np.ndarray,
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
    """Moves to the minimum along `direction`. Returns how many rows met or left the ramp, and sum(a).

    `gains` comes as the rows' products with the direction's w.
    """
    for i in range(len(X)):
        gains[i] = signs[i] * (gains[i] + one * direction[-1])
    norm = np.dot(direction[:-1], direction[:-1])
    length = _line_search(levels, gains, weights, C, stiffness, np.dot(gradient, direction), norm)
    for j in range(len(plane)):
        plane[j] += length * direction[j]
        gradient[j] += length * direction[j] if j < len(plane) - 1 else 0.0
    crossings, mass = 0, 0.0
    for i in range(len(X)):
        before = _clip(levels[i], 0.0, C)
        levels[i] -= length * stiffness * gains[i]
        after = _clip(levels[i], 0.0, C)
        mass += weights[i] * after
        if after != before:
            crossings += min(before, after) == 0 or max(before, after) == C
            change = (after - before) * weights[i] * signs[i]
            for j in range(X.shape[1]):
                gradient[j] -= change * X[i, j]
            gradient[-1] -= change * one
    return crossings, mass
