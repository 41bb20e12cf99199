"""A matrix for kernels that take one row at a time: as it is, or as its non-zero cells if those are few."""

import math
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload
from scipy.sparse import csr_array

from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INT32S
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.simd.prefetch import prefetch

SPARSE_BELOW = 0.15  # the share of cells that are not zero

CELLS = types.Tuple((FLOATS, INT32S, INT32S))
Cells = tuple[np.ndarray, np.ndarray, np.ndarray]  # the non-zero values, their columns, and each row's start
Rows = np.ndarray | Cells
Matrix = np.ndarray | csr_array
ROW_TYPES = (FLOAT_MATRIX, CELLS)

_GLIMPSE_ROWS = 127
_TASK_CELLS = 1 << 20
_RUN = 16  # cells tested at once for being all zero
_LINE = 64  # bytes in a cache line
_PREFETCHED_BYTES = 16 * _LINE  # of a row; by then the processor has seen the stride
_INLINED: Any = {"_nrt": False, "forceinline": True}
_ANY_ORDER: Any = _INLINED | {"fastmath": {"reassoc", "contract"}}


def cells_of(X: csr_array) -> Cells:
    """Return a sparse matrix as the three arrays that kernels take."""
    return X.data, X.indices.astype(np.int32, copy=False), X.indptr.astype(np.int32, copy=False)


def glimpse(X: np.ndarray) -> np.ndarray:
    """A few evenly spaced rows."""
    return X[:: math.ceil(len(X) / _GLIMPSE_ROWS)]


def compact(X: np.ndarray) -> Rows:
    sample = glimpse(X)
    return nonzero_cells(X) if np.count_nonzero(sample) < SPARSE_BELOW * sample.size else X


def nonzero_cells(X: np.ndarray, centre: np.ndarray | None = None) -> Cells:
    """Of X - centre."""
    origin = np.zeros(X.shape[1]) if centre is None else centre
    tasks = blocks(len(X), max(1, _TASK_CELLS // X.shape[1]))
    parts = parallel_map(lambda rows: _nonzero_cells(X[rows], origin), tasks)
    values, columns, lengths = map(np.concatenate, zip(*parts, strict=True))
    return values, columns, np.append(0, np.cumsum(lengths)).astype(np.int32)


@typed_kernel((FLOAT_MATRIX, FLOATS))
def _nonzero_cells(X: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, width = X.shape
    values, columns = np.empty(X.size), np.empty(X.size, np.int32)  # only what is written takes up memory
    lengths, filled = np.zeros(rows, np.int64), 0
    for row in range(rows):
        for run in range((width + _RUN - 1) // _RUN):
            first = _RUN * run
            if first + _RUN <= width:
                differing = 0
                for j in range(_RUN):
                    differing += X[row, np.uint64(first + j)] != centre[np.uint64(first + j)]
                if not differing:
                    continue
            for j in range(first, min(first + _RUN, width)):
                if X[row, j] != centre[j]:
                    values[filled], columns[filled] = X[row, j] - centre[j], j
                    filled += 1
                    lengths[row] += 1
    return values[:filled].copy(), columns[:filled].copy(), lengths


@numba.njit(**JIT, **_INLINED)
def four_from(rows: np.ndarray, i: int) -> tuple[Any, Any, Any, Any]:
    """rows[i : i + 4], with the last row repeated past the end."""
    last = len(rows) - 1
    a, b, c, d = rows[i], rows[min(i + 1, last)], rows[min(i + 2, last)], rows[min(i + 3, last)]
    return np.uint64(a), np.uint64(b), np.uint64(c), np.uint64(d)


def row_dot(rows: Any, row: int, w: np.ndarray) -> float:
    """x . w, where `w` may be longer than the row. Kernels get the twin below."""
    raise TypeError("Only kernels may call this.")


def add_row(rows: Any, row: int, factor: float, w: np.ndarray) -> None:
    """w += factor * x. Kernels get the twin below."""
    raise TypeError("Only kernels may call this.")


@overload(row_dot, jit_options=_ANY_ORDER)
def _row_dot(rows: Any, row: Any, w: Any) -> Any:
    def dense(rows: Any, row: Any, w: Any) -> Any:
        total = 0.0
        for j in range(rows.shape[1]):
            total += rows[row, j] * w[j]
        return total

    def sparse(rows: Any, row: Any, w: Any) -> Any:
        values, columns, starts = rows
        total = 0.0
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += values[cell] * w[np.uint32(columns[cell])]
        return total

    return dense if isinstance(rows, types.Array) else sparse


@overload(add_row, jit_options=_ANY_ORDER)
def _add_row(rows: Any, row: Any, factor: Any, w: Any) -> Any:
    def dense(rows: Any, row: Any, factor: Any, w: Any) -> Any:
        for j in range(rows.shape[1]):
            w[j] += factor * rows[row, j]

    def sparse(rows: Any, row: Any, factor: Any, w: Any) -> Any:
        values, columns, starts = rows
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            w[np.uint32(columns[cell])] += factor * values[cell]

    return dense if isinstance(rows, types.Array) else sparse


@numba.njit(**JIT, **_INLINED)
def prefetch_cells(X: np.ndarray, row: int, first: int, stop: int) -> None:
    """Starts loading X[row, first:stop], which may lie past the end."""
    for column in range(first, stop, _LINE // 8):
        prefetch(np.int64(X.ctypes.data) + 8 * (row * X.shape[1] + column))


def prefetch_row(rows: Any, row: int) -> None:
    """Starts loading a row. A dense one may lie past the end. Kernels get the twin below."""
    raise TypeError("Only kernels may call this.")


@overload(prefetch_row, jit_options=_INLINED)
def _prefetch_row(rows: Any, row: Any) -> Any:
    def dense(rows: Any, row: Any) -> Any:
        row_bytes = 8 * rows.shape[1]
        for offset in range(0, min(row_bytes + _LINE - 8, _PREFETCHED_BYTES), _LINE):
            prefetch(np.int64(rows.ctypes.data) + row * row_bytes + offset)

    def sparse(rows: Any, row: Any) -> Any:
        values, columns, starts = rows
        prefetch(np.int64(values.ctypes.data) + 8 * starts[row])
        prefetch(np.int64(columns.ctypes.data) + 4 * starts[row])

    return dense if isinstance(rows, types.Array) else sparse
