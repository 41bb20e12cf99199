"""A dense training matrix, arranged for many passes of a linear model with a free intercept."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from models.numerics.rows import prefetch_row, sample_rows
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


class Design:
    """X - centre, in blocks of rows.

    The intercept absorbs any shift exactly, so columns far from zero are moved there to keep their digits.
    Penalised weights lie in the span of the rows' differences, so a short, wide table is rotated into that.
    """

    def __init__(self, X: np.ndarray, outputs: int, penalised: bool) -> None:
        self._basis, self._first_row = None, X[0]
        is_wide = len(X) <= _MOST_ROWS_TO_ROTATE and X.shape[1] >= max(2 * len(X), _FEW_COLUMNS)
        if penalised and is_wide:
            self._basis, upper = linalg.qr((X[1:] - X[0]).T, mode="economic", overwrite_a=True)
            X = np.vstack([np.zeros(len(upper)), upper.T])
        self.rows, self.columns = X.shape
        sample = np.sort(sample_rows(X), axis=0)
        self._median = median = sample[len(sample) // 2]
        self._mostly_constant = np.flatnonzero(np.mean(sample != median, axis=0) < _RARE_BELOW)
        self._centre = np.where(np.abs(median) > sample[-1] - sample[0], median, 0.0)
        self._X = X = np.ascontiguousarray(X)
        self._matrix = X - self._centre if self._centre.any() else X
        # Each block also costs a gradient of `columns` rows, which its own cells should outweigh.
        parts = blocks(self.rows, max(_BLOCK_CELLS // (self.columns + outputs), 32))
        per_task = max(_BLOCKS_PER_TASK, math.ceil(len(parts) / _MOST_TASKS))
        self._tasks = [parts[task] for task in blocks(len(parts), per_task)]
        spans = min(math.ceil(X.size / _SPAN_CELLS), _MOST_TASKS)
        self._spans = blocks(self.rows, math.ceil(self.rows / max(spans, 1)))

    def hyperplanes(self, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the weights (m, d) and intercepts (m,) for the columns as they were given."""
        slopes, intercepts = coefficients[:-1], coefficients[-1] - self._centre @ coefficients[:-1]
        if self._basis is not None:
            slopes = self._basis @ slopes
            intercepts -= self._first_row @ slopes
        return np.ascontiguousarray(slopes.T), intercepts

    def total(self, term: Callable[[slice, np.ndarray], np.ndarray]) -> np.ndarray:
        """Sum term(rows, block) over cache-sized blocks, in an order that no thread count changes."""

        def add_up(task: list[slice]) -> np.ndarray:
            subtotal = term(task[0], self._matrix[task[0]])
            for rows in task[1:]:
                subtotal += term(rows, self._matrix[rows])
            return subtotal

        first, *others = parallel_map(add_up, self._tasks)
        return sum(others, first)

    def total_by_spans(self, term: Callable[[slice, np.ndarray], np.ndarray]) -> np.ndarray:
        """Sum term(rows, block) over far larger blocks, for a kernel that reads each row once."""
        first, *others = parallel_map(lambda rows: term(rows, self._matrix[rows]), self._spans)
        return sum(others, first)

    def scores(self, coefficients: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield each block of rows with its scores."""
        for rows in blocks(self.rows, 1024):
            yield rows, self._matrix[rows] @ coefficients[:-1] + coefficients[-1]

    def with_ones(self, rows: np.ndarray, factors: np.ndarray | None = None) -> np.ndarray:
        """Return these rows with a last column of ones for the intercept, each times its factor."""
        return _with_ones(self._X, self._centre, rows, np.ones(len(rows)) if factors is None else factors)

    @cached_property
    def rare_cells(self) -> sparse.csr_array:
        """For the columns that nearly always hold one value, a matrix with 1 where they hold another."""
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
