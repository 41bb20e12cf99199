"""Exact nearest neighbours among sparse rows.

An inverted index gives a query's rough distance to every row, at the cost of the cells that they share.
That form cancels digits, so the rows that it cannot rule out are measured again cell by cell, which gives
the same bits as for dense rows.
"""

from dataclasses import dataclass

import numpy as np
from numba import types
from scipy.sparse import csr_array

from models.numerics.knn.distances import (
    COSINE,
    EUCLIDEAN,
    MANHATTAN,
    empty_heaps,
    precedes,
    replace_farthest,
    sort_heaps,
)
from models.numerics.rows import CELLS, Cells, cells_of, squared_lengths
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOATS
from models.numerics.runtime.subroutines import subroutine
from models.numerics.sparse import INDEX_ARRAYS, IndexArrays, InvertedIndex, add_products, gap_sums

METRICS = (EUCLIDEAN, MANHATTAN, COSINE)
_ROUNDING = 1e-10  # of the two rows' sizes: more than a rough distance can be off


@dataclass(frozen=True)
class SparsePoints:
    index: InvertedIndex
    sizes: np.ndarray  # (n,) the sum of |x| for the Manhattan distance, else of x^2

    @classmethod
    def of(cls, X: csr_array, metric: int) -> "SparsePoints":
        index = InvertedIndex.of(X)
        return cls(index, abs(X).sum(axis=1) if metric == MANHATTAN else index.squares)

    def search(self, queries: csr_array, k: int, metric: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the distances and rows of each query's k nearest rows, nearest first."""
        return _search(cells_of(queries), self.index.arrays, self.sizes, k, metric)


def unit_rows(X: csr_array) -> csr_array:
    """Scale each row to length 1. An empty row stays empty, and so is at distance 1 from every other."""
    owners, largest = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr)), np.zeros(X.shape[0])
    np.maximum.at(largest, owners, np.abs(X.data))
    scaled = csr_array((X.data / largest[owners], X.indices, X.indptr), shape=X.shape)  # no square underflows
    scaled.data /= np.sqrt(squared_lengths(scaled))[owners]
    return scaled


@subroutine
def _add_overlaps(X: Cells, row: int, by_column: Cells, overlaps: np.ndarray) -> float:
    """Add (|x| + |z| - |x - z|) / 2 over the columns shared with each listed row z. Return the sum of |x|."""
    (values, columns, starts), (listed, owners, firsts) = X, by_column
    size = 0.0
    for cell in range(starts[row], starts[row + 1]):
        x, column = values[cell], columns[cell]
        size += abs(x)
        for slot in range(np.uint64(firsts[column]), np.uint64(firsts[column + 1])):
            overlaps[np.uint32(owners[slot])] += (abs(x) + abs(listed[slot]) - abs(x - listed[slot])) / 2
    return size


@typed_kernel((CELLS, INDEX_ARRAYS, FLOATS, types.int64, types.int64))
def _search(
    queries: Cells, index: IndexArrays, sizes: np.ndarray, k: int, metric: int
) -> tuple[np.ndarray, np.ndarray]:
    points, by_column, _ = index
    gaps, rows = empty_heaps(len(queries[2]) - 1, k)
    shared = np.zeros(len(sizes))
    for query in range(len(gaps)):
        if metric == MANHATTAN:
            size = _add_overlaps(queries, query, by_column, shared)
        else:
            size = add_products(queries, query, by_column, shared)
        limit = np.inf  # the k-th distance so far; squared, if it is Euclidean
        for row in range(len(sizes)):
            common, shared[row] = shared[row], 0.0
            total = 2.0 if metric == COSINE else size + sizes[row]
            rough = 1 - common if metric == COSINE else total - 2 * common
            if rough - _ROUNDING * total > limit:
                continue
            if metric == COSINE and common <= 0.5:
                gap = rough
            else:
                absolute, square = gap_sums(queries, query, points, row)
                gap = absolute if metric == MANHATTAN else square / 2 if metric == COSINE else np.sqrt(square)
            if precedes(gap, row, gaps[query, 0], rows[query, 0]):
                replace_farthest(gaps, rows, query, k, gap, row)
                limit = gaps[query, 0] ** 2 if metric == EUCLIDEAN else gaps[query, 0]
    sort_heaps(gaps, rows)
    return gaps, rows
