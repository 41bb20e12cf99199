"""The kernel SVM's dual by sequential minimal optimisation over working sets, with shrinking.

In the signed coefficients c = a y: maximise y.c - c'Kc/2 with low <= c <= high and sum(c) = 0. With
residuals e = y - Kc, the optimum is where no row that can rise has a larger e than a row that can fall.
A round takes the worst rows, improves them in pairs on their own small kernel matrix (second-order
selection: Fan, Chen and Lin, 2005), and then updates every residual in one pass.
"""

import heapq
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numba import types

from models.numerics.runtime.compiling import JIT, compiled, typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, INTEGERS, STATE
from models.numerics.svm.sums import FEW_ROWS, KernelSums
from models.numerics.svm.values import KERNEL, Kernel, kernel_square

ROUNDS_PER_SHRINK = 4
STEPS_PER_MEMBER = 20  # bounds a round
ROUND_GAIN = 0.1  # a round ends when its rows' violation has fallen to this share
SHRUNK_GAIN = 0.01  # the same for a shrunk problem, before the rows left out are looked at again
FLAT = 1e-14  # stands in for a curvature that rounding, or an indefinite kernel, has made smaller

_INDEX_MASK = (1 << 24) - 1
_NO_KEY = -(1 << 63)
_INDICES = types.int64[::1]
_HOLDING_GIL: dict[str, Any] = {**JIT, "nogil": False}


@dataclass
class Dual:
    """The rows of one problem, and where its optimisation stands."""

    sums: KernelSums
    low: np.ndarray
    high: np.ndarray
    coefficients: np.ndarray
    residuals: np.ndarray


def _set_size(count: int) -> int:
    """Return the size of a working set. A small problem is solved whole, in one round."""
    if count <= 512:
        return count
    return 128 if count <= 2048 else 256 if count <= 8192 else 512


@dataclass
class Smo:
    kernel: Kernel
    steps: int = 0
    step_limit: int = 0
    loss: list[float] = field(default_factory=lambda: [0.0])  # minus the dual objective, by round

    def optimise(self, dual: Dual, tolerance: float) -> bool:
        """Improve `dual` in place, and return whether it came within tolerance before steps ran out."""
        state = dual.low, dual.high, dual.coefficients, dual.residuals
        count = len(dual.low)
        size = _set_size(count)
        members = np.empty(0, np.int64)
        rounds = 0
        while True:
            check_deadline()
            top, bottom = _extremes(*state)
            if top - bottom <= tolerance or self.steps >= self.step_limit:
                return top - bottom <= tolerance
            rounds += 1
            if count > FEW_ROWS and rounds % ROUNDS_PER_SHRINK == 0:
                # Shrink to the rows that are in some violating pair, if that halves the problem.
                active = (dual.coefficients < dual.high) & (dual.residuals >= bottom)
                active |= (dual.coefficients > dual.low) & (dual.residuals <= top)
                if active.sum() <= count / 2:
                    self._optimise_part(dual, active, max(tolerance, SHRUNK_GAIN * (top - bottom)))
                    rounds -= 1
                    continue
            target = max(tolerance / 2, ROUND_GAIN * (top - bottom) if count > size else 0.0)
            if dual.sums.has_square:
                members = _working_set(*state, members, size, top, bottom)
                block = dual.sums.square(members, self.kernel)
                moved, changes, steps, gain = _improve(*state, members, block, top, target)
            else:
                members, block, (moved, changes, steps, gain) = _round(
                    state, dual.sums.X, dual.sums.rows, self.kernel, members, size, top, bottom, target
                )
            if count == size:  # the block is the whole matrix
                dual.residuals -= (changes @ block[moved])[:count]
            else:
                dual.residuals -= dual.sums.of(moved, changes, self.kernel)
            self.steps += max(steps, size // 4)
            self.loss.append(self.loss[-1] - gain)

    def _optimise_part(self, dual: Dual, active: np.ndarray, tolerance: float) -> None:
        arrays = (dual.low, dual.high, dual.coefficients, dual.residuals)
        part = Dual(dual.sums.part(active), *(array[active] for array in arrays))
        self.optimise(part, tolerance)
        changes = part.coefficients - dual.coefficients[active]
        moved = np.flatnonzero(changes)
        dual.coefficients[active] = part.coefficients
        dual.residuals[active] = part.residuals
        del part
        idle = dual.sums.part(~active)
        dual.residuals[~active] -= idle.of_any(dual.sums.rows[active][moved], changes[moved], self.kernel)


@compiled
def _key(value: float, index: int) -> int:
    """Pack `value` and `index` into an integer that sorts as `value`, so that an argmax can vectorise.

    A float's bits sort as an integer's do, once a negative one's magnitude is flipped. The index then takes
    the place of the last 24 bits, which only tell nearly equal values apart.
    """
    bits = np.float64(value).view(np.int64)
    in_order = bits ^ ((bits >> 63) & ~_NO_KEY)
    return (in_order & ~_INDEX_MASK) | index  # type: ignore[return-value]


@typed_kernel((STATE,) * 4, **_HOLDING_GIL)  # quicker than handing the GIL over
def _extremes(
    low: np.ndarray, high: np.ndarray, coefficients: np.ndarray, residuals: np.ndarray
) -> tuple[float, float]:
    """Return the largest residual among rows that can rise, and the smallest among rows that can fall."""
    top = -math.inf
    bottom = math.inf
    for i in range(len(low)):
        top = max(top, residuals[i] if coefficients[i] < high[i] else -math.inf)
        bottom = min(bottom, residuals[i] if coefficients[i] > low[i] else math.inf)
    return top, bottom


@compiled
def _take_largest(values: np.ndarray, count: int, taken: np.ndarray, members: list[int]) -> None:
    """Append up to `count` rows not yet taken whose values are largest and above zero."""
    heap = [0] * count
    for i in range(len(values)):
        key = _key(values[i], i)
        if key > heap[0] and values[i] > 0 and not taken[i]:
            heapq.heapreplace(heap, key)
    for key in heap:
        if key:
            taken[key & _INDEX_MASK] = True
            members.append(key & _INDEX_MASK)


@typed_kernel((*(STATE,) * 4, _INDICES, types.int64, types.float64, types.float64))
def _working_set(
    low: np.ndarray,
    high: np.ndarray,
    coefficients: np.ndarray,
    residuals: np.ndarray,
    previous: np.ndarray,
    size: int,
    top: float,
    bottom: float,
) -> np.ndarray:
    """Choose the worst violators, and recent rows that are still off their bounds, which stops zigzags."""
    count = len(low)
    if count <= size:
        return np.arange(count)
    taken = np.zeros(count, np.bool_)
    members = [0] * 0  # an empty list whose type numba can tell
    free = [i for i in previous if low[i] < coefficients[i] < high[i]]
    for i in free[-(size // 2) :]:
        taken[i] = True
        members.append(i)
    excess = np.empty(count)
    for i in range(count):
        excess[i] = residuals[i] - bottom if coefficients[i] < high[i] else 0.0
    _take_largest(excess, (size - len(members)) // 2, taken, members)
    for i in range(count):
        excess[i] = top - residuals[i] if coefficients[i] > low[i] else 0.0
    _take_largest(excess, size - len(members), taken, members)
    return np.array(members)


@typed_kernel((*(STATE,) * 4, _INDICES, FLOAT_MATRIX, types.float64, types.float64))
def _improve(
    all_low: np.ndarray,
    all_high: np.ndarray,
    all_coefficients: np.ndarray,
    all_residuals: np.ndarray,
    members: np.ndarray,
    K: np.ndarray,
    origin: float,
    target: float,
) -> tuple[np.ndarray, np.ndarray, int, float]:
    """Run SMO on one working set. Return the rows moved, their changes, the steps and the gain."""
    size = len(members)
    low = np.empty(size)
    high = np.empty(size)
    c = np.empty(size)
    e = np.empty(size)
    diagonal = np.empty(size)
    for t, row in enumerate(members):
        low[t] = all_low[row]
        high[t] = all_high[row]
        diagonal[t] = K[t, t]
        c[t] = all_coefficients[row]
        e[t] = all_residuals[row] - origin  # near 0, keys are finest
    i = j = steps = 0
    length = gain = 0.0
    while steps < STEPS_PER_MEMBER * size:
        # One pass applies the last step to the residuals, and finds i: the largest that can rise.
        first = _NO_KEY
        for t in range(size):
            e[t] -= length * (K[i, t] - K[j, t])
            first = max(first, _key(e[t], t) if c[t] < high[t] else _NO_KEY)
        i = first & _INDEX_MASK
        top = e[i]
        own = diagonal[i]
        # Of the rows that can fall, j is the one whose step with i gains most. `widest` is the violation.
        second = widest = 0
        for t in range(size):
            gap = top - e[t] if (c[t] > low[t]) & (top > e[t]) else 0.0
            curvature = max(own + diagonal[t] - 2 * K[i, t], FLAT)
            second = max(second, _key(gap * gap / curvature, t))
            widest = max(widest, _key(gap, 0))
        if first == _NO_KEY or widest < _key(target, 0):
            break
        j = second & _INDEX_MASK
        gap = top - e[j]
        curvature = own + diagonal[j] - 2 * K[i, j]
        room_up = high[i] - c[i]
        room_down = c[j] - low[j]
        length = min(gap / max(curvature, FLAT), room_up, room_down)
        c[i] = high[i] if length == room_up else c[i] + length
        c[j] = low[j] if length == room_down else c[j] - length
        gain += length * (gap - length * curvature / 2)
        steps += 1
    moved = np.empty(size, np.int64)
    changes = np.empty(size)
    count = 0
    for t, row in enumerate(members):
        if c[t] != all_coefficients[row]:
            moved[count] = row
            changes[count] = c[t] - all_coefficients[row]
            all_coefficients[row] = c[t]
            count += 1
    return moved[:count], changes[:count], steps, gain


@typed_kernel(
    (types.UniTuple(STATE, 4), FLOAT_MATRIX, INTEGERS, KERNEL, _INDICES, types.int64, *(types.float64,) * 3),
)
def _round(
    state: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    X: np.ndarray,
    rows: np.ndarray,
    kernel: Kernel,
    previous: np.ndarray,
    size: int,
    top: float,
    bottom: float,
    target: float,
) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, np.ndarray, int, float]]:
    """Choose a working set and improve it, all in one call so that threads do not queue for the GIL."""
    low, high, coefficients, residuals = state
    members = _working_set(low, high, coefficients, residuals, previous, size, top, bottom)
    block = kernel_square(X, rows[members], kernel)
    return members, block, _improve(low, high, coefficients, residuals, members, block, top, target)
