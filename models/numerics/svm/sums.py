"""Weighted sums of kernel values, which is all that SMO reads of the rows.

They are computed afresh or remembered, and the two agree bit for bit.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from models.data.encodings import Matrix
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INTEGERS
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.simd.lanes import LANES, load, multiply_add, store
from models.numerics.svm.values import (
    ENTRY_WORK,
    KERNEL,
    LINEAR,
    PANELS,
    Kernel,
    fused_subroutine,
    measure_tile,
    new_tile,
    pack,
    row_squares,
    rows_per_task,
    task_size,
    value_of,
    write_values,
)

FEW_ROWS = 4096  # up to here a square matrix is affordable
MANY_FEATURES = 32  # from here a distance is quicker read back than computed again
_GATHERED_FEATURES = 128  # and from here, even one that is picked out of its row


@fused_subroutine
def add_kernel_row(
    measured: np.ndarray, row: int, kernel: Kernel, coefficient: float, sums: np.ndarray, line: int
) -> None:
    """Add coefficient * the kernel values of measured[row] to sums[line]."""
    for j in range(0, sums.shape[1], LANES):
        value = value_of(load(measured, row, j), kernel)
        store(sums, line, j, multiply_add(coefficient, value, load(sums, line, j)))


@fused_subroutine
def to_values(measured: np.ndarray, kernel: Kernel) -> None:
    """Overwrite distances or dot products, in whole lanes, with their kernel values."""
    for row in range(len(measured)):
        for j in range(0, measured.shape[1], LANES):
            store(measured, row, j, value_of(load(measured, row, j), kernel))


@typed_kernel((FLOAT_MATRIX, INTEGERS, FLOATS, PANELS, KERNEL))
def _fresh_sums(
    X: np.ndarray, rows: np.ndarray, coefficients: np.ndarray, panels: np.ndarray, kernel: Kernel
) -> np.ndarray:
    count, _, width = panels.shape
    sums, tile = np.zeros((count, width)), new_tile(panels)
    squares = row_squares(X, rows, kernel.measure)
    for panel in range(count):
        for start in range(0, len(rows), len(tile)):
            chunk = rows[start : start + len(tile)]
            measure_tile(X, chunk, squares[start:], panels[panel], kernel.measure, tile)
            for i in range(len(chunk)):
                add_kernel_row(tile, i, kernel, coefficients[start + i], sums, panel)
    return sums.reshape(count * width)


@typed_kernel((FLOAT_MATRIX, INTEGERS, FLOATS, KERNEL))
def _remembered_sums(
    memory: np.ndarray, slots: np.ndarray, coefficients: np.ndarray, kernel: Kernel
) -> np.ndarray:
    sums = np.zeros((1, memory.shape[1]))
    for i in range(len(slots)):
        add_kernel_row(memory, slots[i], kernel, coefficients[i], sums, 0)
    return sums[0]


@typed_kernel((FLOAT_MATRIX, INTEGERS, INTEGERS, KERNEL))
def _remembered_square(
    memory: np.ndarray, slots: np.ndarray, positions: np.ndarray, kernel: Kernel
) -> np.ndarray:
    square = np.zeros((len(slots), -(-len(slots) // LANES) * LANES))
    for i in range(len(slots)):
        for j in range(len(slots)):
            square[i, j] = memory[slots[i], np.uint64(positions[j])]
    to_values(square, kernel)
    return square


class KernelSums:
    """Weighted sums of kernel values at the rows X[rows], in memory that is linear in their number."""

    has_square = False  # whether `square` offers a quicker way than computing from X

    def __init__(self, X: Matrix, rows: np.ndarray) -> None:
        self.X: Any = X
        self.rows = rows

    @cached_property
    def panels(self) -> np.ndarray:
        return pack(self.X, self.rows)

    def part(self, positions: np.ndarray, remember: bool = True) -> "KernelSums":
        """Return the sums at some of these rows, which may `remember` values if that is quicker."""
        return (kernel_sums if remember else KernelSums)(self.X, self.rows[positions])

    def square(self, positions: np.ndarray, kernel: Kernel) -> np.ndarray:
        """Return the padded kernel matrix of these rows. Only sums that set `has_square` offer it."""
        raise NotImplementedError

    def of_any(self, sources: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        """Return coefficients @ K(X[sources], X[rows])."""
        panels = self.panels
        count, features, width = panels.shape

        def sums(part: slice) -> np.ndarray:
            check_deadline()
            return _fresh_sums(self.X, sources, coefficients, panels[part], kernel)

        parts = blocks(count, task_size(len(sources) * width * (features + ENTRY_WORK)))
        return np.concatenate(parallel_map(sums, parts))[: len(self.rows)]

    def of(self, positions: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        """Return coefficients @ K(X[rows[positions]], X[rows])."""
        return self.of_any(self.rows[positions], coefficients, kernel)


class RememberedKernelSums(KernelSums):
    """Keeps each row's kernel values until the kernel changes.

    For `many_kernels` it keeps the distances or dot products instead, which serve every kernel, unless the
    rows are so narrow that those cost less than the kernel function.

    It can grow to a square matrix, so it suits few rows; and it serves one thread at a time.
    """

    def __init__(self, X: np.ndarray, rows: np.ndarray, many_kernels: bool) -> None:
        super().__init__(X, rows)
        self._keeps_values = not many_kernels or X.shape[1] < MANY_FEATURES
        count, _, width = self.panels.shape
        self._memory = np.empty((len(rows), count * width))  # filled from the top: the rest costs no pages
        self._slots = np.full(len(rows), -1)
        self._filled = 0
        self._kept = LINEAR
        self.has_square = X.shape[1] >= _GATHERED_FEATURES

    def square(self, positions: np.ndarray, kernel: Kernel) -> np.ndarray:
        rest = self._remember(positions, kernel)
        return _remembered_square(self._memory, self._slots[positions], positions, rest)

    def of(self, positions: np.ndarray, coefficients: np.ndarray, kernel: Kernel) -> np.ndarray:
        rest = self._remember(positions, kernel)
        return _remembered_sums(self._memory, self._slots[positions], coefficients, rest)[: len(self.rows)]

    def _remember(self, positions: np.ndarray, kernel: Kernel) -> Kernel:
        """Store these rows' values, and return the kernel function that is still to be applied to them."""
        unchanged = LINEAR._replace(measure=kernel.measure)
        kept, rest = (kernel, unchanged) if self._keeps_values else (unchanged, kernel)
        if kept != self._kept:
            self._slots[:], self._filled, self._kept = -1, 0, kept
        if not self._filled and self.X.shape[1] >= len(self.rows):
            self._remember_all(kept)  # with more features than rows, most rows come to support the margin
        new, room = positions[self._slots[positions] < 0], self._memory[self._filled :]

        def remember(part: slice) -> None:
            check_deadline()
            write_values(self.X, self.rows[new[part]], self.panels, kept, room[part])

        parallel_map(remember, blocks(len(new), rows_per_task(self.panels)))
        self._slots[new] = np.arange(self._filled, self._filled + len(new))
        self._filled += len(new)
        return rest

    def _remember_all(self, kernel: Kernel) -> None:
        """Store every row's values. The matrix is symmetric, so only its lower half is computed."""
        count, width, memory = len(self.rows), self.panels.shape[2], self._memory
        step = math.gcd(width, 64)

        def remember(part: slice) -> None:
            check_deadline()
            own = part.start // width
            write_values(self.X, self.rows[part], self.panels[: own + 1], kernel, memory[part])
            memory[: own * width, part] = memory[part, : own * width].T

        memory[:, count:] = 0.0
        parallel_map(remember, reversed(blocks(count, step)))
        self._slots[:], self._filled = np.arange(count), count


def kernel_sums(X: np.ndarray, rows: np.ndarray) -> KernelSums:
    """Return the quicker kind of sums for one fit on these dense rows."""
    remember = len(rows) <= FEW_ROWS and X.shape[1] >= MANY_FEATURES
    return RememberedKernelSums(X, rows, many_kernels=False) if remember else KernelSums(X, rows)
