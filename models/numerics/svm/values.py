"""Kernel values, computed a cache-sized tile at a time.

Each value is summed over the features in one fixed order, so it is the same in any batch and on any thread,
which BLAS does not promise. Squared distances come from differences. The form |x|^2 + |z|^2 - 2 x.z
cancels on unscaled data, and serves only for wide or sparse rows that are short enough.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from models.data.encodings import Matrix
from models.numerics.rows import four_from, prefetch_cells, squared_lengths
from models.numerics.runtime.compiling import JIT, compiled, typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, INTEGERS, read_only
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.simd.exp_log import exp_of_negative
from models.numerics.simd.lanes import LANES, load, multiply, multiply_add, store, subtract, zeros

LINE = 8  # values in a line of the cache
PANEL_WIDTH = 192  # a tile stays in the first-level cache
FEATURES_AT_ONCE = 64  # and so do this many features of one run of lanes
PANEL_STEP = 32  # panels are padded to whole steps of a vectorised loop, and so to whole lanes
TASK_WORK = 20_000_000  # multiply-adds that are worth a task on the pool
ENTRY_WORK = 16  # what turning one distance into a kernel value costs, in multiply-adds

_PACKING_WORK = 64  # what packing one cell costs, in multiply-adds
_WIDE = 128  # from this many features, dense rows too gain much from products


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
# "contract" lets a multiplication and an addition fuse into one instruction.
_FUSED: dict[str, Any] = {**JIT, "fastmath": {"contract"}, "_nrt": False}
fused_subroutine = numba.njit(**_FUSED)
_inlined_by_llvm = numba.njit(**_FUSED, forceinline=True)


def radial_kernel(X: Matrix, gamma: float) -> Kernel:
    """Return exp(-gamma |x - z|^2), to be computed in the quickest way that is accurate near the rows X."""
    longest = 1000 if not isinstance(X, np.ndarray) else 32 if X.shape[1] >= _WIDE else 0
    short = longest and gamma * float(squared_lengths(X).max()) <= longest
    return Kernel(gamma, 0.0, 0, DISTANCES_BY_PRODUCTS if short else DISTANCES)


@compiled
def _aligned(size: int) -> np.ndarray:
    """Allocate values that start on a line of the cache, so that no vector straddles two lines."""
    spacious = np.empty(size + LINE)
    start = -(np.int64(spacious.ctypes.data) // 8) % LINE
    return spacious[start : start + size]


@typed_kernel((types.int64, types.int64))
def _empty_panels(rows: int, features: int) -> np.ndarray:
    count = max(1, -(-rows // PANEL_WIDTH))
    width = max(1, -(-rows // (count * PANEL_STEP))) * PANEL_STEP
    lines = -(-features // 4) * 4 + 1
    return _aligned(count * lines * width).reshape(count, lines, width)


@typed_kernel((FLOAT_MATRIX, INTEGERS, types.float64[:, :, ::1]), fastmath={"contract"})
def _fill_panels(X: np.ndarray, rows: np.ndarray, panels: np.ndarray) -> None:
    count, lines, width = panels.shape
    panels[:, X.shape[1] :] = 0.0
    for start in range(0, count * width, LINE):
        panel, column = panels[start // width], np.uint64(start % width)
        group = rows[start : start + LINE]
        for feature in range(X.shape[1]):
            for i in range(np.uint64(LINE)):  # unsigned: no test for a negative index
                x = X[np.uint64(group[i]), feature] if i < len(group) else 0.0
                panel[feature, column + i] = x
                panel[lines - 1, column + i] += x * x


def pack(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Copy X[rows] into transposed, zero-padded panels: (panels, features and then |x|^2, rows in each)."""
    panels = _empty_panels(len(rows), X.shape[1])
    count, lines, width = panels.shape
    parts = blocks(count, task_size(lines * width * _PACKING_WORK))
    parallel_map(lambda part: _fill_panels(X, rows[part.start * width :], panels[part]), parts)
    return panels


@typed_kernel((PANELS,))
def tile_rows(panels: np.ndarray) -> int:
    """Return how many rows to measure at once. A panel that outgrows the cache should serve more of them."""
    return 16 if panels.shape[1] < 128 else 64


@compiled
def new_tile(panels: np.ndarray) -> np.ndarray:
    rows, width = tile_rows(panels), panels.shape[2] + LINE
    return _aligned(rows * width).reshape(rows, width)


@typed_kernel((FLOAT_MATRIX, INTEGERS, types.int64), fastmath={"contract"})
def row_squares(X: np.ndarray, rows: np.ndarray, measure: int) -> np.ndarray:
    """Return |x|^2 for each of X[rows], or zeros if the measure has no use for it."""
    squares = np.zeros(len(rows))
    for i in range(0, len(rows) if measure == DISTANCES_BY_PRODUCTS else 0, 4):
        a, b, c, d = four_from(rows, i)  # one sum alone would wait for each addition
        sum0 = sum1 = sum2 = sum3 = 0.0
        for k in range(X.shape[1]):
            sum0, sum1 = sum0 + X[a, k] * X[a, k], sum1 + X[b, k] * X[b, k]
            sum2, sum3 = sum2 + X[c, k] * X[c, k], sum3 + X[d, k] * X[d, k]
        for place in range(i, min(i + 4, len(rows))):
            squares[place] = (sum0, sum1, sum2, sum3)[place - i]
    return squares


@_inlined_by_llvm
def _add_term(total: Any, x: float, z: Any, of_gaps: bool) -> Any:
    if of_gaps:
        gap = subtract(x, z)
        return multiply_add(gap, gap, total)
    return multiply_add(x, z, total)


@_inlined_by_llvm
def _sum_terms(X: np.ndarray, rows: np.ndarray, panel: np.ndarray, tile: np.ndarray, of_gaps: bool) -> None:
    """Fill the tile with dot products or squared distances. Four rows share each load from the panel."""
    features = X.shape[1]
    for start in range(0, features, FEATURES_AT_ONCE):
        stop = min(start + FEATURES_AT_ONCE, features)
        for j in range(0, panel.shape[1], LANES):
            for i in range(0, len(rows), 4):
                # Each group of rows asks for a share of the features to come.
                for feature in range(stop + i, min(stop + i + 4, features)):
                    prefetch_cells(panel, feature, j, j + LANES)
                a, b, c, d = four_from(rows, i)
                sum0 = sum1 = sum2 = sum3 = zeros()
                if start:
                    sum0, sum1 = load(tile, i, j), load(tile, i + 1, j)
                    sum2, sum3 = load(tile, i + 2, j), load(tile, i + 3, j)
                for feature in range(start, stop):
                    z, k = load(panel, feature, j), np.uint64(feature)
                    sum0, sum1 = _add_term(sum0, X[a, k], z, of_gaps), _add_term(sum1, X[b, k], z, of_gaps)
                    sum2, sum3 = _add_term(sum2, X[c, k], z, of_gaps), _add_term(sum3, X[d, k], z, of_gaps)
                store(tile, i, j, sum0)
                store(tile, i + 1, j, sum1)
                store(tile, i + 2, j, sum2)
                store(tile, i + 3, j, sum3)


@_inlined_by_llvm
def to_distances(products: np.ndarray, line: int, square: float, squares: np.ndarray) -> None:
    """Turn a line of x.z into |x - z|^2, given |x|^2 and each |z|^2."""
    for j in range(len(squares)):
        products[line, j] = abs(square + squares[j] - 2 * products[line, j])


@fused_subroutine
def measure_tile(
    X: np.ndarray,
    rows: np.ndarray,
    squares: np.ndarray,
    panel: np.ndarray,
    measure: int,
    tile: np.ndarray,
) -> None:
    """Set tile[i, j] to the squared distance, or the dot product, of X[rows[i]] and the panel's row j."""
    if measure == DISTANCES:
        _sum_terms(X, rows, panel, tile, True)
    else:
        _sum_terms(X, rows, panel, tile, False)
    if measure == DISTANCES_BY_PRODUCTS:
        for i in range(len(rows)):
            to_distances(tile, i, squares[i], panel[-1])


@_inlined_by_llvm
def value_of(measured: Any, kernel: Kernel) -> Any:
    """Turn lanes of squared distances, or of dot products, into kernel values."""
    gamma, coef0, degree, _ = kernel
    if degree == 0:
        return exp_of_negative(multiply(-gamma, measured))
    value = base = multiply_add(gamma, measured, coef0)
    for _ in range(degree - 1):
        value = multiply(value, base)
    return value


@typed_kernel((FLOAT_MATRIX, INTEGERS, PANELS, KERNEL, types.float64[:, ::1]))
def write_values(
    X: np.ndarray, rows: np.ndarray, panels: np.ndarray, kernel: Kernel, values: np.ndarray
) -> None:
    """Fill the first columns of `values` with K(X[rows], the packed rows and their padding)."""
    count, _, width = panels.shape
    tile, squares = new_tile(panels), row_squares(X, rows, kernel.measure)
    for start in range(0, len(rows), len(tile)):
        chunk = rows[start : start + len(tile)]
        for panel in range(count):
            measure_tile(X, chunk, squares[start:], panels[panel], kernel.measure, tile)
            for i in range(len(chunk)):
                for j in range(0, width, LANES):
                    store(values, start + i, panel * width + j, value_of(load(tile, i, j), kernel))


@typed_kernel((FLOAT_MATRIX, INTEGERS, PANELS, KERNEL))
def kernel_values(X: np.ndarray, rows: np.ndarray, panels: np.ndarray, kernel: Kernel) -> np.ndarray:
    """Return K(X[rows], the packed rows). Columns beyond the packed rows are padding."""
    count, _, width = panels.shape
    values = _aligned(len(rows) * count * width).reshape(len(rows), count * width)
    write_values(X, rows, panels, kernel, values)
    return values


@compiled
def kernel_square(X: np.ndarray, rows: np.ndarray, kernel: Kernel) -> np.ndarray:
    """Return the `kernel_matrix` of a few rows. Unlike that, compiled code can call this."""
    panels = _empty_panels(len(rows), X.shape[1])
    _fill_panels(X, rows, panels)
    return kernel_values(X, rows, panels, kernel)


def task_size(work_each: int, multiple: int = 1) -> int:
    """Return how many items of this many multiply-adds make one task."""
    return max(1, TASK_WORK // max(1, work_each * multiple)) * multiple


def rows_per_task(panels: np.ndarray) -> int:
    """Return how many rows to give `kernel_values` at once."""
    count, features, width = panels.shape
    return task_size(count * width * (features + ENTRY_WORK), tile_rows(panels))


def kernel_matrix(X: np.ndarray, rows: np.ndarray, kernel: Kernel) -> np.ndarray:
    """Return K(X[rows], X[rows]), with padding columns on its right."""
    panels = pack(X, rows)

    def band(part: slice) -> np.ndarray:
        check_deadline()
        return kernel_values(X, rows[part], panels, kernel)

    bands = parallel_map(band, blocks(len(rows), rows_per_task(panels)))
    return bands[0] if len(bands) == 1 else np.concatenate(bands)


def kernel_diagonal(X: Matrix, rows: np.ndarray, kernel: Kernel) -> np.ndarray:
    """Return K(x, x) for each of X[rows]; it is infinite where it overflows."""
    if kernel.degree == 0:
        return np.ones(len(rows))
    with np.errstate(over="ignore"):
        return (kernel.gamma * squared_lengths(X[rows]) + kernel.coef0) ** kernel.degree
