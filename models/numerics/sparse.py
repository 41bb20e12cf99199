"""Arithmetic on sparse rows that more than one solver needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import types
from scipy.sparse import csr_array

from models.numerics.rows import CELLS, Cells, cells_of, squared_lengths
from models.numerics.runtime.signatures import FLOATS
from models.numerics.runtime.subroutines import subroutine

IndexArrays = tuple[Cells, Cells, np.ndarray]
INDEX_ARRAYS = types.Tuple((CELLS, CELLS, FLOATS))


def centre_full_columns(X: csr_array) -> tuple[csr_array, np.ndarray]:
    """Subtract the mean from each column that every row fills. Return the result and what was subtracted.

    A free intercept absorbs the shift, which saves the digits of a column far from zero and fills no cell.
    """
    rows, width = X.shape
    is_full = np.bincount(X.indices, minlength=width) == rows
    if not is_full.any():
        return X, np.zeros(width)
    centre = np.where(is_full, X.sum(axis=0) / rows, 0.0)
    return csr_array((X.data - centre[X.indices], X.indices, X.indptr), shape=X.shape), centre


@dataclass(frozen=True)
class InvertedIndex:
    """Sparse rows, listed by column too, so that a query costs only the cells that it shares with them."""

    rows: csr_array  # (n, d)
    columns: csr_array  # (d, n), the transpose
    squares: np.ndarray  # (n,) |x|^2

    @classmethod
    def of(cls, X: csr_array) -> "InvertedIndex":
        return cls(X, X.T.tocsr(), squared_lengths(X))

    @property
    def arrays(self) -> IndexArrays:
        """The three fields, in the form that kernels take."""
        return cells_of(self.rows), cells_of(self.columns), self.squares

    @cached_property
    def query_cost(self) -> int:
        """Roughly the multiply-adds of a query that resembles the rows."""
        counts = np.diff(self.columns.indptr).astype(np.float64)
        return len(self.squares) + int(counts @ counts / max(1, len(self.squares)))


@subroutine
def add_products(X: Cells, row: int, by_column: Cells, products: np.ndarray) -> float:
    """Add the dot products of one row of X with rows that are listed by column. Return the row's |x|^2."""
    (values, columns, starts), (listed, owners, firsts) = X, by_column
    square = 0.0
    for cell in range(starts[row], starts[row + 1]):
        x, column = values[cell], columns[cell]
        square += x * x
        for slot in range(np.uint64(firsts[column]), np.uint64(firsts[column + 1])):
            products[np.uint32(owners[slot])] += x * listed[slot]
    return square


@subroutine
def gap_sums(A: Cells, a: int, B: Cells, b: int) -> tuple[float, float]:
    """Return the sums of |x - z| and of (x - z)^2 over the columns of row a of A and row b of B."""
    (a_values, a_columns, a_starts), (b_values, b_columns, b_starts) = A, B
    i, i_stop, j, j_stop = a_starts[a], a_starts[a + 1], b_starts[b], b_starts[b + 1]
    sizes = squares = 0.0
    while i < i_stop or j < j_stop:
        in_a = i < i_stop and (j == j_stop or a_columns[i] <= b_columns[j])
        in_b = j < j_stop and (i == i_stop or b_columns[j] <= a_columns[i])
        gap = (a_values[i] if in_a else 0.0) - (b_values[j] if in_b else 0.0)
        sizes += abs(gap)
        squares += gap * gap
        i += in_a
        j += in_b
    return sizes, squares
