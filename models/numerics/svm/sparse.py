"""Kernel values of sparse rows, whose dot products come from an inverted index."""

import numpy as np
from scipy.sparse import csr_array

from models.numerics.rows import CELLS, Cells, cells_of
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOATS, INTEGERS
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.simd.lanes import LANES
from models.numerics.sparse import INDEX_ARRAYS, IndexArrays, InvertedIndex, add_products, gap_sums
from models.numerics.svm.sums import KernelSums, add_kernel_row, to_values
from models.numerics.svm.values import (
    DISTANCES,
    DISTANCES_BY_PRODUCTS,
    ENTRY_WORK,
    KERNEL,
    Kernel,
    fused_subroutine,
    task_size,
    to_distances,
)

_GROUP_ROWS = 2048  # their products and sums stay in the first-level cache
_LARGEST_EXPONENT = 600


@fused_subroutine
def _measure_row(
    X: Cells, row: int, index: IndexArrays, measure: int, measured: np.ndarray, line: int
) -> None:
    """Fill a line with the row's squared distances, or dot products, to the indexed rows."""
    indexed, by_column, squares = index
    for j in range(measured.shape[1]):
        measured[line, j] = 0.0
    if measure == DISTANCES:
        for j in range(len(squares)):
            measured[line, j] = gap_sums(X, row, indexed, j)[1]
        return
    square = add_products(X, row, by_column, measured[line])
    if measure == DISTANCES_BY_PRODUCTS:
        to_distances(measured, line, square, squares)


@typed_kernel((CELLS, INTEGERS, FLOATS, INDEX_ARRAYS, KERNEL))
def _sums(
    X: Cells, rows: np.ndarray, coefficients: np.ndarray, index: IndexArrays, kernel: Kernel
) -> np.ndarray:
    width = -(-len(index[2]) // LANES) * LANES
    sums, measured = np.zeros((1, width)), np.empty((1, width))
    for place, row in enumerate(rows):
        _measure_row(X, row, index, kernel.measure, measured, 0)
        add_kernel_row(measured, 0, kernel, coefficients[place], sums, 0)
    return sums[0]


@typed_kernel((CELLS, INTEGERS, INDEX_ARRAYS, KERNEL))
def sparse_kernel_values(X: Cells, rows: np.ndarray, index: IndexArrays, kernel: Kernel) -> np.ndarray:
    """Return K(X[rows], the indexed rows), with padding columns on its right."""
    values = np.empty((len(rows), -(-len(index[2]) // LANES) * LANES))
    for place, row in enumerate(rows):
        _measure_row(X, row, index, kernel.measure, values, place)
    to_values(values, kernel)
    return values


def column_effects(
    x: csr_array, index: InvertedIndex, kernel: Kernel, coefficients: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Return what coefficients . values would lose if each of a row's cells matched no indexed row.

    `values` are the kernel values of the single row x with the indexed rows.
    """
    shared = index.columns[x.indices].tocoo()
    cells, owners = shared.coords
    products = shared.data * x.data[cells]
    if kernel.degree == 0:
        without = values[owners] * np.exp(np.minimum(-2 * kernel.gamma * products, _LARGEST_EXPONENT))
    else:
        dots = np.bincount(owners, products)
        without = (kernel.gamma * (dots[owners] - products) + kernel.coef0) ** kernel.degree
    return np.bincount(cells, coefficients[owners] * (values[owners] - without), x.nnz)


class SparseKernelSums(KernelSums):
    has_square = True

    def __init__(self, X: csr_array, rows: np.ndarray) -> None:
        super().__init__(X, rows)
        self._cells = cells_of(X)
        self._groups = [self._index(rows[group]) for group in blocks(len(rows), _GROUP_ROWS)]

    def _index(self, rows: np.ndarray) -> IndexArrays:
        return InvertedIndex.of(self.X[rows]).arrays

    def part(self, positions: np.ndarray, remember: bool = True) -> KernelSums:
        return SparseKernelSums(self.X, self.rows[positions])

    def square(self, positions: np.ndarray, kernel: Kernel) -> np.ndarray:
        rows = self.rows[positions]
        is_whole = len(self._groups) == 1 and np.array_equal(rows, self.rows)
        return sparse_kernel_values(
            self._cells, rows, self._groups[0] if is_whole else self._index(rows), kernel
        )

    def of_any(self, sources: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        def sums(groups: slice) -> np.ndarray:
            check_deadline()
            return np.concatenate(
                [_sums(self._cells, sources, coefficients, group, kernel) for group in self._groups[groups]]
            )

        parts = blocks(len(self._groups), task_size(len(sources) * _GROUP_ROWS * 4 * ENTRY_WORK))
        return np.concatenate(parallel_map(sums, parts))[: len(self.rows)]
