"""Kernel values, computed a cache-sized tile at a time.

Each value is summed over the features in one fixed order, so it is the same in any batch and on any thread,
which BLAS does not promise. Squared distances come from differences. The form |x|^2 + |z|^2 - 2 x.z
cancels on unscaled data, and serves only for short, mostly zero rows, whose zeros it can skip.
"""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from models.numerics.clock import check_deadline
from models.numerics.kernel.lanes import (
    LANES,
    as_exponent,
    load,
    multiply,
    multiply_add,
    spread,
    store,
    subtract,
    where_above,
)
from models.numerics.pool import JIT, blocks, compiled, parallel_map
from models.numerics.signatures import FLOAT_MATRIX, FLOATS, INTEGERS, read_only

LINE = 8  # values in a line of the cache
PANEL_WIDTH = 192  # a tile stays in the first-level cache
FEATURES_AT_ONCE = 32  # and so do this many features of one run of lanes
PANEL_STEP = 32  # panels are padded to whole steps of a vectorised loop, and so to whole lanes
TASK_WORK = 20_000_000  # multiply-adds that are worth a task on the pool
ENTRY_WORK = 16  # what turning one distance into a kernel value costs, in multiply-adds

_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_LN2_HIGH, _LN2_LOW = 0.693147180369123816490, 1.90821492927058770002e-10
_ROUNDER = 1.5 * 2.0**52 + 1023  # adding it leaves the nearest integer, biased, in the low bits
_UNDERFLOW = -680.0


class Kernel(NamedTuple):
    """(gamma x.z + coef0)^degree; degree 0 stands for exp(-gamma |x - z|^2)."""

    gamma: float
    coef0: float
    degree: int
    measure: int  # what the value is a function of, and how that is computed


PRODUCTS, DISTANCES, DISTANCES_BY_PRODUCTS = range(3)
LINEAR = Kernel(1.0, 0.0, 1, PRODUCTS)

KERNEL = numba.typeof(LINEAR)
PANELS = read_only(types.float64, 3)
# For helpers that allocate nothing: counting references to arrays that threads share would slow them.
_INNER: dict[str, Any] = {**JIT, "fastmath": {"contract"}, "_nrt": False}
inner = numba.njit(**_INNER)
_inlined = numba.njit(**_INNER, forceinline=True)


def radial_kernel(X: np.ndarray, gamma: float) -> Kernel:
    """exp(-gamma |x - z|^2), computed in the quickest way that is accurate near the rows X."""
    mostly_zero = np.count_nonzero(X != 0) < X.size / 8
    short = mostly_zero and gamma * float(np.einsum("ij,ij->i", X, X).max()) <= 1000
    return Kernel(gamma, 0.0, 0, DISTANCES_BY_PRODUCTS if short else DISTANCES)


@compiled
def _aligned(size: int) -> np.ndarray:
    """Empty values that start on a line of the cache, so that no vector straddles two lines."""
    spacious = np.empty(size + LINE)
    start = -(np.int64(spacious.ctypes.data) // 8) % LINE
    return spacious[start : start + size]


@numba.njit((FLOAT_MATRIX, INTEGERS), **JIT, fastmath={"contract"})
def pack(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """X[rows] as transposed, zero-padded panels: (panels, features and then |x|^2, rows in a panel)."""
    count = max(1, -(-len(rows) // PANEL_WIDTH))
    width = max(1, -(-len(rows) // (count * PANEL_STEP))) * PANEL_STEP
    lines = -(-X.shape[1] // 4) * 4 + 1
    cells = _aligned(count * lines * width)
    cells[:] = 0.0
    panels = cells.reshape(count, lines, width)
    for start in range(0, len(rows), LINE):
        panel, column = divmod(start, width)
        group = rows[start : start + LINE]
        for feature in range(X.shape[1]):
            for i in range(len(group)):
                x = X[np.uint64(group[i]), feature]  # unsigned: no test for a negative index
                panels[panel, feature, np.uint64(column + i)] = x
                panels[panel, -1, np.uint64(column + i)] += x * x
    return panels


@numba.njit((PANELS,), **JIT)
def tile_rows(panels: np.ndarray) -> int:
    """Rows to measure at once: more where a panel outgrows the cache, so that each pass over it does more."""
    return 16 if panels.shape[1] < 128 else 64


@compiled
def _new_tile(panels: np.ndarray) -> np.ndarray:
    rows, width = tile_rows(panels), panels.shape[2] + LINE
    return _aligned(rows * width).reshape(rows, width)


@_inlined
def _add_squared_gap(total: Any, x: float, z: Any) -> Any:
    gap = subtract(spread(x), z)
    return multiply_add(gap, gap, total)


@inner
def _distances(X: np.ndarray, rows: np.ndarray, panel: np.ndarray, tile: np.ndarray) -> None:
    """Four rows at a time share each load from the panel. A short last group repeats its last row."""
    features, last = X.shape[1], len(rows) - 1
    for start in range(0, features, FEATURES_AT_ONCE):
        span = slice(start, min(start + FEATURES_AT_ONCE, features))
        for j in range(0, panel.shape[1], LANES):
            for i in range(0, len(rows), 4):
                x0, x1 = X[rows[i], span], X[rows[min(i + 1, last)], span]
                x2, x3 = X[rows[min(i + 2, last)], span], X[rows[min(i + 3, last)], span]
                sum0 = sum1 = sum2 = sum3 = spread(0.0)
                if start:
                    sum0, sum1 = load(tile, i, j), load(tile, i + 1, j)
                    sum2, sum3 = load(tile, i + 2, j), load(tile, i + 3, j)
                for k in range(len(x0)):
                    z = load(panel, start + k, j)
                    sum0, sum1 = _add_squared_gap(sum0, x0[k], z), _add_squared_gap(sum1, x1[k], z)
                    sum2, sum3 = _add_squared_gap(sum2, x2[k], z), _add_squared_gap(sum3, x3[k], z)
                store(tile, i, j, sum0)
                store(tile, i + 1, j, sum1)
                store(tile, i + 2, j, sum2)
                store(tile, i + 3, j, sum3)


@inner
def _products(X: np.ndarray, rows: np.ndarray, panel: np.ndarray, tile: np.ndarray) -> None:
    """Skips the zeros of X. A spare column of the tile gathers |x|^2."""
    features, width = X.shape[1], panel.shape[1]
    for i in range(len(rows)):
        for j in range(width + 1):
            tile[i, j] = 0.0
    for k in range(0, features, 4):
        for i in range(len(rows)):
            row = rows[i]
            x0 = X[row, k]
            x1 = X[row, k + 1] if k + 1 < features else 0.0
            x2 = X[row, k + 2] if k + 2 < features else 0.0
            x3 = X[row, k + 3] if k + 3 < features else 0.0
            if x0 != 0 and x1 != 0 and x2 != 0 and x3 != 0:
                tile[i, width] = tile[i, width] + x0 * x0 + x1 * x1 + x2 * x2 + x3 * x3
                for j in range(width):
                    total = tile[i, j] + x0 * panel[k, j] + x1 * panel[k + 1, j]
                    tile[i, j] = total + x2 * panel[k + 2, j] + x3 * panel[k + 3, j]
            elif x0 != 0 or x1 != 0 or x2 != 0 or x3 != 0:
                for feature in range(k, min(k + 4, features)):
                    x = X[row, feature]
                    if x != 0:
                        tile[i, width] += x * x
                        for j in range(0, width, LANES):
                            store(
                                tile, i, j, multiply_add(spread(x), load(panel, feature, j), load(tile, i, j))
                            )


@inner
def _measure(X: np.ndarray, rows: np.ndarray, panel: np.ndarray, measure: int, tile: np.ndarray) -> None:
    """tile[i, j] = the squared distance, or else the dot product, of X[rows[i]] and the panel's row j."""
    if measure == DISTANCES:
        _distances(X, rows, panel, tile)
        return
    _products(X, rows, panel, tile)
    if measure == DISTANCES_BY_PRODUCTS:
        width = panel.shape[1]
        for i in range(len(rows)):
            square = tile[i, width]
            for j in range(width):
                tile[i, j] = abs(square + panel[-1, j] - 2 * tile[i, j])


@_inlined
def _exp(x: Any) -> Any:
    """exp of lanes x <= 0 to the last bit or two, as 2^n exp(r)."""
    shifted = multiply_add(x, spread(1 / math.log(2)), spread(_ROUNDER))
    n = subtract(shifted, spread(_ROUNDER))
    r = multiply_add(n, spread(-_LN2_LOW), multiply_add(n, spread(-_LN2_HIGH), x))
    series = spread(_EXP_SERIES[0])
    for power in range(1, len(_EXP_SERIES)):
        series = multiply_add(series, r, spread(_EXP_SERIES[power]))
    return where_above(x, spread(_UNDERFLOW), multiply(series, as_exponent(shifted)))


@_inlined
def _value(measured: Any, kernel: Kernel) -> Any:
    """Lanes of kernel values, from their squared distances or dot products."""
    gamma, coef0, degree, _ = kernel
    if degree == 0:
        return _exp(multiply(spread(-gamma), measured))
    value = base = multiply_add(spread(gamma), measured, spread(coef0))
    for _ in range(degree - 1):
        value = multiply(value, base)
    return value


@numba.njit((FLOAT_MATRIX, INTEGERS, PANELS, KERNEL), **JIT)
def kernel_values(X: np.ndarray, rows: np.ndarray, panels: np.ndarray, kernel: Kernel) -> np.ndarray:
    """K(X[rows], the packed rows). Columns beyond the packed rows are padding."""
    count, _, width = panels.shape
    values = _aligned(len(rows) * count * width).reshape(len(rows), count * width)
    tile = _new_tile(panels)
    for start in range(0, len(rows), len(tile)):
        chunk = rows[start : start + len(tile)]
        for panel in range(count):
            _measure(X, chunk, panels[panel], kernel.measure, tile)
            for i in range(len(chunk)):
                for j in range(0, width, LANES):
                    store(values, start + i, panel * width + j, _value(load(tile, i, j), kernel))
    return values


@numba.njit((FLOAT_MATRIX, INTEGERS, PANELS, types.int64, INTEGERS, types.float64[:, :, ::1]), **JIT)
def _remember(
    X: np.ndarray, rows: np.ndarray, panels: np.ndarray, measure: int, slots: np.ndarray, memory: np.ndarray
) -> None:
    count, _, width = panels.shape
    tile = _new_tile(panels)
    for start in range(0, len(rows), len(tile)):
        chunk = rows[start : start + len(tile)]
        for panel in range(count):
            _measure(X, chunk, panels[panel], measure, tile)
            for i in range(len(chunk)):
                for j in range(width):
                    memory[slots[start + i], panel, j] = tile[i, j]


@inner
def _add_kernel_row(
    measured: np.ndarray, row: int, kernel: Kernel, coefficient: float, sums: np.ndarray, line: int
) -> None:
    """sums[line] += coefficient * the kernel values of measured[row]."""
    for j in range(0, sums.shape[1], LANES):
        value = _value(load(measured, row, j), kernel)
        store(sums, line, j, multiply_add(spread(coefficient), value, load(sums, line, j)))


@numba.njit((FLOAT_MATRIX, INTEGERS, FLOATS, PANELS, KERNEL), **JIT)
def _fresh_sums(
    X: np.ndarray, rows: np.ndarray, coefficients: np.ndarray, panels: np.ndarray, kernel: Kernel
) -> np.ndarray:
    count, _, width = panels.shape
    sums, tile = np.zeros((count, width)), _new_tile(panels)
    for panel in range(count):
        for start in range(0, len(rows), len(tile)):
            chunk = rows[start : start + len(tile)]
            _measure(X, chunk, panels[panel], kernel.measure, tile)
            for i in range(len(chunk)):
                _add_kernel_row(tile, i, kernel, coefficients[start + i], sums, panel)
    return sums.reshape(count * width)


@numba.njit((FLOAT_MATRIX, INTEGERS, FLOATS, KERNEL), **JIT)
def _remembered_sums(
    memory: np.ndarray, slots: np.ndarray, coefficients: np.ndarray, kernel: Kernel
) -> np.ndarray:
    sums = np.zeros((1, memory.shape[1]))
    for i in range(len(slots)):
        _add_kernel_row(memory, slots[i], kernel, coefficients[i], sums, 0)
    return sums[0]


def _task_size(work_each: int, multiple: int = 1) -> int:
    """How many items of this many multiply-adds make one task."""
    return max(1, TASK_WORK // max(1, work_each * multiple)) * multiple


def rows_per_task(panels: np.ndarray) -> int:
    """How many rows to give `kernel_values` at once."""
    count, features, width = panels.shape
    return _task_size(count * width * (features + ENTRY_WORK), tile_rows(panels))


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
