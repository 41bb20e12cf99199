"""Kernel sums over rows that share few of their non-zero columns, as texts do.

Each column lists the rows that fill it, so a row's dot products cost only the cells that it has in common.
"""

import numpy as np
from numba import types

from models.numerics.rows import CELLS, Cells, glimpse
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOATS, INTEGERS
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.simd.lanes import LANES
from models.numerics.svm.sums import KernelSums, add_kernel_row, to_values
from models.numerics.svm.values import (
    DISTANCES_BY_PRODUCTS,
    ENTRY_WORK,
    KERNEL,
    Kernel,
    inner,
    task_size,
    to_distances,
)

_SHARED_CELL_WORK = 100  # a cell that two rows have in common costs as much as this many dense columns
_GROUP_ROWS = 2048  # their products and sums stay in the first-level cache

Index = tuple[Cells, np.ndarray]  # some rows' cells by column, and their |z|^2, padded to whole lanes
_INDEX = types.Tuple((CELLS, types.float64[::1]))


def overlaps_little(X: np.ndarray) -> bool:
    shares = np.mean(glimpse(X) != 0, axis=0)
    return bool(_SHARED_CELL_WORK * (1 + shares @ shares) < X.shape[1])


@typed_kernel((CELLS, INTEGERS, types.int64), fastmath={"contract"})
def _index(cells: Cells, rows: np.ndarray, features: int) -> Index:
    values, columns, starts = cells
    firsts = np.zeros(features + 2, np.int64)  # shifted by one, so that filling leaves each column's start
    for row in rows:
        for cell in range(starts[row], starts[row + 1]):
            firsts[columns[cell] + 2] += 1
    firsts = np.cumsum(firsts)
    listed, owners = np.empty(firsts[-1]), np.empty(firsts[-1], np.int32)
    squares = np.zeros(-(-len(rows) // LANES) * LANES)
    for place, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            slot = firsts[columns[cell] + 1]
            listed[slot], owners[slot], firsts[columns[cell] + 1] = values[cell], place, slot + 1
            squares[place] += values[cell] * values[cell]
    return (listed, owners, firsts.astype(np.int32)), squares


@inner
def _measure_row(cells: Cells, row: int, index: Index, measure: int, measured: np.ndarray, line: int) -> None:
    """Fills a line with the row's distances or dot products to the indexed rows."""
    (values, columns, starts), ((listed, owners, firsts), squares) = cells, index
    square = 0.0
    for j in range(len(squares)):
        measured[line, j] = 0.0
    for cell in range(starts[row], starts[row + 1]):
        x, column = values[cell], columns[cell]
        square += x * x
        for slot in range(np.uint64(firsts[column]), np.uint64(firsts[column + 1])):
            measured[line, np.uint32(owners[slot])] += x * listed[slot]
    if measure == DISTANCES_BY_PRODUCTS:
        to_distances(measured, line, square, squares)


@typed_kernel((CELLS, INTEGERS, FLOATS, _INDEX, KERNEL))
def _sums(
    cells: Cells, rows: np.ndarray, coefficients: np.ndarray, index: Index, kernel: Kernel
) -> np.ndarray:
    sums, measured = np.zeros((1, len(index[1]))), np.empty((1, len(index[1])))
    for place, row in enumerate(rows):
        _measure_row(cells, row, index, kernel.measure, measured, 0)
        add_kernel_row(measured, 0, kernel, coefficients[place], sums, 0)
    return sums[0]


@typed_kernel((CELLS, INTEGERS, types.int64, KERNEL))
def _square(cells: Cells, rows: np.ndarray, features: int, kernel: Kernel) -> np.ndarray:
    index = _index(cells, rows, features)
    square = np.empty((len(rows), len(index[1])))
    for place, row in enumerate(rows):
        _measure_row(cells, row, index, kernel.measure, square, place)
    to_values(square, kernel)
    return square


class SparseKernelSums(KernelSums):
    """For kernels that are computed from dot products. `cells` are those of all of X."""

    has_square = True

    def __init__(self, X: np.ndarray, rows: np.ndarray, cells: Cells) -> None:
        super().__init__(X, rows)
        self._cells = cells
        self._groups = [_index(cells, rows[group], X.shape[1]) for group in blocks(len(rows), _GROUP_ROWS)]

    def part(self, positions: np.ndarray) -> KernelSums:
        return SparseKernelSums(self.X, self.rows[positions], self._cells)

    def square(self, positions: np.ndarray, kernel: Kernel) -> np.ndarray:
        return _square(self._cells, self.rows[positions], self.X.shape[1], kernel)

    def of_any(self, sources: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        def sums(groups: slice) -> np.ndarray:
            check_deadline()
            return np.concatenate(
                [_sums(self._cells, sources, coefficients, group, kernel) for group in self._groups[groups]]
            )

        parts = blocks(len(self._groups), task_size(len(sources) * _GROUP_ROWS * 4 * ENTRY_WORK))
        return np.concatenate(parallel_map(sums, parts))[: len(self.rows)]
