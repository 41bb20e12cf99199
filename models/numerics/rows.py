"""Dense and sparse rows behind one interface, for kernels that take one row at a time.

A kernel is written once, with `row_dot`, `add_row` and `prefetch_row`, and declared with `row_kernel`. It
is then compiled for whichever form of matrix it is given.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload
from scipy.sparse import csr_array

from models.data.encodings import Matrix
from models.numerics.runtime.compiling import JIT, Kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INT32S
from models.numerics.simd.prefetch import prefetch

# Inside a kernel, a sparse matrix is its stored values, their columns, and where each row starts.
Cells = tuple[np.ndarray, np.ndarray, np.ndarray]
CELLS = types.Tuple((FLOATS, INT32S, INT32S))
Rows = np.ndarray | Cells

_SAMPLE_ROWS = 127
_LINE = 64  # bytes in a cache line
_PREFETCHED_BYTES = 16 * _LINE  # of a dense row; by then the processor has seen the stride
_PREFETCHED_CELLS = 32  # of a sparse row: about those of a short text
_INLINED: Any = {"_nrt": False, "forceinline": True}
_ANY_ORDER: Any = _INLINED | {"fastmath": {"reassoc", "contract"}}


def cells_of(X: csr_array) -> Cells:
    """Return a sparse matrix as the three arrays that kernels take."""
    return X.data, X.indices.astype(np.int32, copy=False), X.indptr.astype(np.int32, copy=False)


def sample_rows(X: np.ndarray) -> np.ndarray:
    """Return a few evenly spaced rows."""
    return X[:: math.ceil(len(X) / _SAMPLE_ROWS)]


def squared_lengths(X: Matrix) -> np.ndarray:
    """Return |x|^2 for each row."""
    return np.vecdot(X, X) if isinstance(X, np.ndarray) else X.power(2) @ np.ones(X.shape[1])


def largest_sizes(X: Matrix) -> np.ndarray:
    """Return the largest absolute value in each column."""
    if isinstance(X, np.ndarray):
        return np.maximum(X.max(axis=0), -X.min(axis=0))
    largest = np.zeros(X.shape[1])
    np.maximum.at(largest, X.indices, np.abs(X.data))
    return largest


class RowKernel(Kernel):
    """A kernel whose first argument is a dense or sparse matrix. Each form is compiled when first met."""

    def __init__(self, function: Callable[..., Any], other_types: tuple[Any, ...]) -> None:
        super().__init__(function, (FLOAT_MATRIX, *other_types), {})
        self._sparse = Kernel(function, (CELLS, *other_types), {})

    def load(self) -> Any:
        self._sparse.load()
        return super().load()

    def __call__(self, *arguments: Any) -> Any:
        X, *others = arguments
        return super().load()(*arguments) if isinstance(X, np.ndarray) else self._sparse(cells_of(X), *others)


def row_kernel(*other_types: Any) -> Callable[[Callable[..., Any]], RowKernel]:
    """Declare a `RowKernel` with the types of its arguments after the matrix."""
    return lambda function: RowKernel(function, other_types)


@numba.njit(**JIT, **_INLINED)
def four_from(rows: np.ndarray, i: int) -> tuple[Any, Any, Any, Any]:
    """Return rows[i : i + 4], with the last row repeated past the end."""
    last = len(rows) - 1
    a, b, c, d = rows[i], rows[min(i + 1, last)], rows[min(i + 2, last)], rows[min(i + 3, last)]
    return np.uint64(a), np.uint64(b), np.uint64(c), np.uint64(d)


def row_dot(rows: Any, row: int, w: np.ndarray) -> float:
    """Return the dot product of a row and `w`, which may be longer. The overload below implements it."""
    raise TypeError("Only kernels may call this.")


def add_row(rows: Any, row: int, factor: float, w: np.ndarray) -> None:
    """Add a multiple of a row to `w`. The overload below implements it."""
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
    """Start loading X[row, first:stop], which may lie past the end."""
    for column in range(first, stop, _LINE // 8):
        prefetch(np.int64(X.ctypes.data) + 8 * (row * X.shape[1] + column))


def prefetch_row(rows: Any, row: int) -> None:
    """Start loading a row; a dense one may lie past the end. The overload below implements it."""
    raise TypeError("Only kernels may call this.")


@overload(prefetch_row, jit_options=_INLINED)
def _prefetch_row(rows: Any, row: Any) -> Any:
    def dense(rows: Any, row: Any) -> Any:
        row_bytes = 8 * rows.shape[1]
        for offset in range(0, min(row_bytes + _LINE - 8, _PREFETCHED_BYTES), _LINE):
            prefetch(np.int64(rows.ctypes.data) + row * row_bytes + offset)

    def sparse(rows: Any, row: Any) -> Any:
        values, columns, starts = rows
        for cell in range(starts[row], starts[row] + _PREFETCHED_CELLS, _LINE // 8):
            prefetch(np.int64(values.ctypes.data) + 8 * cell)
            prefetch(np.int64(columns.ctypes.data) + 4 * cell)

    return dense if isinstance(rows, types.Array) else sparse
