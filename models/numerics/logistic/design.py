"""A training matrix arranged for many passes of a linear model with a free intercept."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse

from models.numerics.rows import SPARSE_BELOW, glimpse, nonzero_cells, prefetch_row
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INTEGERS
from models.numerics.runtime.threads import blocks, parallel_map

_BLOCK_CELLS = 65_536  # half a megabyte: a block is still in the cache for its second product
_BLOCKS_PER_TASK = 4  # less work than this does not repay a thread's wake-up
_SPAN_CELLS = 1 << 20
_MOST_TASKS = 12
_ROWS_AHEAD = 8
_RARE_BELOW = 0.03
_FEW_COLUMNS = 100
_MOST_ROWS_TO_ROTATE = 300  # beyond this the QR costs more than the passes that it saves

Block = Any  # some rows, dense or CSR


class Design:
    """X - centre, in blocks of rows; sparse if it is mostly zeros, as one-hot and TF-IDF columns are.

    The intercept absorbs any shift exactly, so columns far from zero are moved there to keep their digits.
    Penalised weights lie in the span of the rows' differences, so a short, wide table is rotated into that.
    """

    def __init__(self, X: np.ndarray, outputs: int, penalised: bool) -> None:
        self._basis, self._first_row = None, X[0]
        is_wide = len(X) <= _MOST_ROWS_TO_ROTATE and X.shape[1] >= max(2 * len(X), _FEW_COLUMNS)
        if penalised and is_wide and np.count_nonzero(X) > SPARSE_BELOW * X.size:
            self._basis, upper = linalg.qr((X[1:] - X[0]).T, mode="economic", overwrite_a=True)
            X = np.vstack([np.zeros(len(upper)), upper.T])
        self.rows, self.columns = X.shape
        sample = np.sort(glimpse(X), axis=0)
        self._median = median = sample[len(sample) // 2]
        self._mostly_constant = np.flatnonzero(np.mean(sample != median, axis=0) < _RARE_BELOW)
        self._centre = np.where(np.abs(median) > sample[-1] - sample[0], median, 0.0)
        self._X = X = np.ascontiguousarray(X)
        self.is_sparse = X.size > _BLOCK_CELLS and np.mean(sample != self._centre) < SPARSE_BELOW
        if self.is_sparse:
            self._matrix = sparse.csr_array(nonzero_cells(X, self._centre), shape=X.shape)
            self.cells_per_row = max(1.0, self._matrix.nnz / self.rows)
        else:
            self._matrix = X - self._centre if self._centre.any() else X
            self.cells_per_row = max(1.0, self.columns)
        # Each block also costs a gradient of `columns` rows, which its own cells should outweigh.
        size = int(max(_BLOCK_CELLS / (self.cells_per_row + outputs), 32 * self.columns / self.cells_per_row))
        parts = [(rows, self._matrix[rows]) for rows in blocks(self.rows, size)]
        per_task = max(_BLOCKS_PER_TASK, math.ceil(len(parts) / _MOST_TASKS))
        self._tasks = [
            [(rows, block, block.T) for rows, block in parts[task]] for task in blocks(len(parts), per_task)
        ]
        spans = min(math.ceil(X.size / _SPAN_CELLS), _MOST_TASKS)
        self._spans = blocks(self.rows, math.ceil(self.rows / max(spans, 1)))

    def hyperplanes(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Weights (m, d) and intercepts (m,) for the columns as they were given."""
        slopes, intercepts = coefficients[:-1], coefficients[-1] - self._centre @ coefficients[:-1]
        if self._basis is not None:
            slopes = self._basis @ slopes
            intercepts -= self._first_row @ slopes
        return np.ascontiguousarray(slopes.T), intercepts

    def total(self, term: Callable[[slice, Block, Block], np.ndarray]) -> np.ndarray:
        """The sum of term(rows, block, block transposed), in an order that no thread count changes."""

        def add_up(task: list[tuple[slice, Block, Block]]) -> np.ndarray:
            subtotal = term(*task[0])
            for part in task[1:]:
                subtotal += term(*part)
            return subtotal

        first, *others = parallel_map(add_up, self._tasks)
        return sum(others, first)

    def dense_total(self, term: Callable[[slice, np.ndarray], np.ndarray]) -> np.ndarray:
        """The same of term(rows, block), in far larger blocks, for a kernel that reads each row once."""
        first, *others = parallel_map(lambda rows: term(rows, self._matrix[rows]), self._spans)
        return sum(others, first)

    def with_ones(self, rows: np.ndarray, factors: np.ndarray | None = None) -> np.ndarray:
        """These rows, dense, with a last column of ones for the intercept; each times its factor."""
        return _with_ones(self._X, self._centre, rows, np.ones(len(rows)) if factors is None else factors)

    @cached_property
    def rare_cells(self) -> sparse.csr_array:
        """(n, some columns): 1 where a column that nearly always holds one value holds another."""
        columns = self._mostly_constant
        parts = blocks(self.rows, max(1, 16 * _BLOCK_CELLS // self.columns))
        differs = [sparse.csr_array(self._X[rows, columns] != self._median[columns]) for rows in parts]
        return sparse.vstack(differs, format="csr", dtype=np.float64)

    @property
    def has_rare_cells(self) -> bool:
        return len(self._mostly_constant) > 0


@typed_kernel((FLOAT_MATRIX, FLOATS, INTEGERS, FLOATS))
def _with_ones(X: np.ndarray, centre: np.ndarray, rows: np.ndarray, factors: np.ndarray) -> np.ndarray:
    extended = np.empty((len(rows), len(centre) + 1))
    for place in range(len(rows)):
        prefetch_row(X, rows[min(place + _ROWS_AHEAD, len(rows) - 1)])
        row, factor = np.uint64(rows[place]), factors[place]
        for j in range(len(centre)):
            extended[place, j] = factor * (X[row, j] - centre[j])
        extended[place, len(centre)] = factor
    return extended
