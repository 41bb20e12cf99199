"""Kernel values, computed a cache-sized tile at a time.

Each value is summed over the features in one fixed order, so it is the same in any batch and on any thread,
which BLAS does not promise. Squared distances come from differences. The form |x|^2 + |z|^2 - 2 x.z
cancels on unscaled data, and serves only for short, mostly zero rows, whose zeros it can skip.
"""

import math
from typing import NamedTuple

import numba
import numpy as np
from numba import types

from models.numerics.clock import check_deadline
from models.numerics.pool import JIT, blocks, parallel_map
from models.numerics.signatures import FLOAT_MATRIX, FLOATS, INTEGERS, read_only

TILE_ROWS = 16
PANEL_WIDTH = 192  # a tile and four features of a panel stay in the first-level cache
LANES = 32  # panels are padded to whole steps of a vectorised loop
TASK_WORK = 20_000_000  # multiply-adds that are worth a task on the pool
ENTRY_WORK = 16  # what turning one distance into a kernel value costs, in multiply-adds

_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_LN2_HIGH, _LN2_LOW = 0.693147180369123816490, 1.90821492927058770002e-10
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in a float's low bits
_UNDERFLOW = -680.0


class Kernel(NamedTuple):
    """(gamma x.z + coef0)^degree; degree 0 stands for exp(-gamma |x - z|^2)."""

    gamma: float
    coef0: float
    degree: int
    measure: int  # what the value is a function of, and how that is computed


PRODUCTS, DISTANCES, DISTANCES_BY_PRODUCTS = range(3)
LINEAR = Kernel(1.0, 0.0, 1, PRODUCTS)

_KERNEL = numba.typeof(LINEAR)
_PANELS = read_only(types.float64, 3)
_fused = numba.njit(**JIT, fastmath={"contract"})


def radial_kernel(X: np.ndarray, gamma: float) -> Kernel:
    """exp(-gamma |x - z|^2), computed in the quickest way that is accurate near the rows X."""
    mostly_zero = np.count_nonzero(X != 0) < X.size / 8
    short = mostly_zero and gamma * float(np.einsum("ij,ij->i", X, X).max()) <= 1000
    return Kernel(gamma, 0.0, 0, DISTANCES_BY_PRODUCTS if short else DISTANCES)


@numba.njit((FLOAT_MATRIX, INTEGERS), **JIT, fastmath={"contract"})
def pack(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """X[rows] as transposed, zero-padded panels: (panels, features and then |x|^2, rows in a panel)."""
    count = max(1, -(-len(rows) // PANEL_WIDTH))
    width = max(1, -(-len(rows) // (count * LANES))) * LANES
    panels = np.zeros((count, -(-X.shape[1] // 4) * 4 + 1, width))
    for position, row in enumerate(rows):
        panel, column = divmod(position, width)
        square = 0.0
        for feature in range(X.shape[1]):
            x = X[row, feature]
            if x != 0:
                panels[panel, feature, column] = x
                square += x * x
        panels[panel, -1, column] = square
    return panels


@_fused
def _new_tile(width: int) -> np.ndarray:
    return np.empty((TILE_ROWS, width + 8))


@_fused
def _measure(X: np.ndarray, rows: np.ndarray, panel: np.ndarray, measure: int, tile: np.ndarray) -> None:
    """tile[i, j] = the squared distance, or else the dot product, of X[rows[i]] and the panel's row j."""
    features, width = X.shape[1], panel.shape[1]
    for i in range(len(rows)):
        tile[i, width] = 0.0  # a spare column gathers |x|^2
        for j in range(width):
            tile[i, j] = 0.0
    for k in range(0, features, 4):
        for i in range(len(rows)):
            row = rows[i]
            x0 = X[row, k]
            x1 = X[row, k + 1] if k + 1 < features else 0.0
            x2 = X[row, k + 2] if k + 2 < features else 0.0
            x3 = X[row, k + 3] if k + 3 < features else 0.0
            if measure == DISTANCES:
                for j in range(width):
                    a, b = x0 - panel[k, j], x1 - panel[k + 1, j]
                    c, d = x2 - panel[k + 2, j], x3 - panel[k + 3, j]
                    tile[i, j] = tile[i, j] + a * a + b * b + c * c + d * d
            elif x0 != 0 or x1 != 0 or x2 != 0 or x3 != 0:
                tile[i, width] = tile[i, width] + x0 * x0 + x1 * x1 + x2 * x2 + x3 * x3
                for j in range(width):
                    total = tile[i, j] + x0 * panel[k, j] + x1 * panel[k + 1, j]
                    tile[i, j] = total + x2 * panel[k + 2, j] + x3 * panel[k + 3, j]
    if measure == DISTANCES_BY_PRODUCTS:
        for i in range(len(rows)):
            square = tile[i, width]
            for j in range(width):
                tile[i, j] = abs(square + panel[-1, j] - 2 * tile[i, j])


@_fused
def _exp(x: float) -> float:
    """exp of x <= 0 to the last bit or two, as 2^n exp(r). Unlike the C library's, it vectorises."""
    shifted = x * (1 / math.log(2)) + _ROUNDER
    n = shifted - _ROUNDER
    r = x - n * _LN2_HIGH - n * _LN2_LOW
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * r + coefficient
    two_to_n = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return series * two_to_n if x > _UNDERFLOW else 0.0


@_fused
def _apply(measured: np.ndarray, kernel: Kernel, values: np.ndarray) -> None:
    """Turns squared distances or dot products into kernel values."""
    gamma, coef0, degree, _ = kernel
    if degree == 0:
        for j in range(len(values)):
            values[j] = _exp(-gamma * measured[j])
        return
    for j in range(len(values)):
        values[j] = gamma * measured[j] + coef0
    for _ in range(degree - 1):
        for j in range(len(values)):
            values[j] *= gamma * measured[j] + coef0


@numba.njit((FLOAT_MATRIX, INTEGERS, _PANELS, _KERNEL), **JIT)
def kernel_values(X: np.ndarray, rows: np.ndarray, panels: np.ndarray, kernel: Kernel) -> np.ndarray:
    """K(X[rows], the packed rows). Columns beyond the packed rows are padding."""
    count, _, width = panels.shape
    values = np.empty((len(rows), count, width))
    tile = _new_tile(width)
    for start in range(0, len(rows), TILE_ROWS):
        chunk = rows[start : start + TILE_ROWS]
        for panel in range(count):
            _measure(X, chunk, panels[panel], kernel.measure, tile)
            for i in range(len(chunk)):
                _apply(tile[i], kernel, values[start + i, panel])
    return values.reshape(len(rows), count * width)


@numba.njit((FLOAT_MATRIX, INTEGERS, _PANELS, types.int64, INTEGERS, types.float64[:, :, ::1]), **JIT)
def _remember(
    X: np.ndarray, rows: np.ndarray, panels: np.ndarray, measure: int, slots: np.ndarray, memory: np.ndarray
) -> None:
    count, _, width = panels.shape
    tile = _new_tile(width)
    for start in range(0, len(rows), TILE_ROWS):
        chunk = rows[start : start + TILE_ROWS]
        for panel in range(count):
            _measure(X, chunk, panels[panel], measure, tile)
            for i in range(len(chunk)):
                for j in range(width):
                    memory[slots[start + i], panel, j] = tile[i, j]


@_fused
def _add_kernel_row(
    measured: np.ndarray, kernel: Kernel, coefficient: float, scratch: np.ndarray, sums: np.ndarray
) -> None:
    _apply(measured, kernel, scratch)
    for j in range(len(sums)):
        sums[j] += coefficient * scratch[j]


@numba.njit((FLOAT_MATRIX, INTEGERS, FLOATS, _PANELS, _KERNEL), **JIT)
def _fresh_sums(
    X: np.ndarray, rows: np.ndarray, coefficients: np.ndarray, panels: np.ndarray, kernel: Kernel
) -> np.ndarray:
    count, _, width = panels.shape
    sums, tile, scratch = np.zeros((count, width)), _new_tile(width), np.empty(width)
    for panel in range(count):
        for start in range(0, len(rows), TILE_ROWS):
            chunk = rows[start : start + TILE_ROWS]
            _measure(X, chunk, panels[panel], kernel.measure, tile)
            for i in range(len(chunk)):
                _add_kernel_row(tile[i], kernel, coefficients[start + i], scratch, sums[panel])
    return sums.reshape(count * width)


@numba.njit((FLOAT_MATRIX, INTEGERS, FLOATS, _KERNEL), **JIT)
def _remembered_sums(
    memory: np.ndarray, slots: np.ndarray, coefficients: np.ndarray, kernel: Kernel
) -> np.ndarray:
    sums, scratch = np.zeros(memory.shape[1]), np.empty(memory.shape[1])
    for i in range(len(slots)):
        _add_kernel_row(memory[slots[i]], kernel, coefficients[i], scratch, sums)
    return sums


def _task_size(work_each: int, multiple: int = 1) -> int:
    """How many items of this many multiply-adds make one task."""
    return max(1, TASK_WORK // max(1, work_each * multiple)) * multiple


def rows_per_task(panels: np.ndarray) -> int:
    """How many rows to give `kernel_values` at once."""
    count, features, width = panels.shape
    return _task_size(count * width * (features + ENTRY_WORK), TILE_ROWS)


def kernel_matrix(X: np.ndarray, rows: np.ndarray, kernel: Kernel) -> np.ndarray:
    """K(X[rows], X[rows]), with padding columns on its right."""
    panels = pack(X, rows)

    def band(part: slice) -> np.ndarray:
        check_deadline()
        return kernel_values(X, rows[part], panels, kernel)

    bands = parallel_map(band, blocks(len(rows), rows_per_task(panels)))
    return bands[0] if len(bands) == 1 else np.concatenate(bands)


def kernel_diagonal(X: np.ndarray, rows: np.ndarray | slice, kernel: Kernel) -> np.ndarray:
    """K(x, x) of X[rows]; infinite where it overflows."""
    if kernel.degree == 0:
        return np.ones(len(X[rows, 0]))
    X = X[rows]
    with np.errstate(over="ignore"):
        return (kernel.gamma * np.einsum("ij,ij->i", X, X) + kernel.coef0) ** kernel.degree


class KernelSums:
    """Weighted sums of kernel values at the rows X[rows], in memory that is linear in their number."""

    def __init__(self, X: np.ndarray, rows: np.ndarray) -> None:
        self.X = X
        self.rows = rows
        self.panels = pack(X, rows)

    def of_any(self, sources: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        """coefficients @ K(X[sources], X[rows])."""
        count, features, width = self.panels.shape

        def sums(part: slice) -> np.ndarray:
            check_deadline()
            return _fresh_sums(self.X, sources, coefficients, self.panels[part], kernel)

        parts = blocks(count, _task_size(len(sources) * width * (features + ENTRY_WORK)))
        return np.concatenate(parallel_map(sums, parts))[: len(self.rows)]

    def of(self, positions: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        """coefficients @ K(X[rows[positions]], X[rows])."""
        return self.of_any(self.rows[positions], coefficients, kernel)


class RememberedKernelSums(KernelSums):
    """The same sums, bit for bit, keeping each row's distances or dot products for any later kernel.

    It can grow to a square matrix, so it suits few rows; and it serves one thread at a time.
    """

    def __init__(self, X: np.ndarray, rows: np.ndarray) -> None:
        super().__init__(X, rows)
        count, _, width = self.panels.shape
        self._memory = np.empty((len(rows), count, width))  # filled from the top: the rest costs no pages
        self._slots = np.full(len(rows), -1)
        self._filled = 0
        self._measure = DISTANCES

    def of(self, positions: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        if kernel.measure != self._measure:
            self._slots[:], self._filled, self._measure = -1, 0, kernel.measure
        new = positions[self._slots[positions] < 0]
        slots = np.arange(self._filled, self._filled + len(new))

        def remember(part: slice) -> None:
            check_deadline()
            _remember(self.X, self.rows[new[part]], self.panels, kernel.measure, slots[part], self._memory)

        parallel_map(remember, blocks(len(new), rows_per_task(self.panels)))
        self._slots[new] = slots
        self._filled += len(new)
        memory = self._memory.reshape(len(self.rows), -1)
        return _remembered_sums(memory, self._slots[positions], coefficients, kernel)[: len(self.rows)]
