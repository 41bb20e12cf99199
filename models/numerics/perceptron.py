"""One epoch of the perceptron: where y f(x) <= 0, w += y x and b += y (Rosenblatt, 1958)."""

import numpy as np
from numba import types

from models.numerics.rows import Rows, add_row, prefetch_row, row_dot, row_kernel
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOATS, INTEGERS, STATE
from models.numerics.simd.prefetch import prefetch

_ROWS_AHEAD = 8


@typed_kernel((types.int64[::1], FLOATS))
def shuffle(order: np.ndarray, uniform: np.ndarray) -> None:
    """Shuffle in place, from one draw in [0, 1) for each position. numpy's shuffle costs half an epoch."""
    for position in range(1, len(order)):
        other = min(int(uniform[position] * (position + 1)), position)
        order[position], order[other] = order[other], order[position]


@row_kernel(FLOATS, INTEGERS, types.int64, STATE, STATE)
def correct_mistakes(
    X: Rows, steps: np.ndarray, order: np.ndarray, visited: int, plane: np.ndarray, lag: np.ndarray
) -> int:
    """Visit the rows in `order` and return how many were wrong. `steps` are y times the row's weight.

    `plane` is w followed by b. `lag` sums each update times the number of visits before it, so that after
    T visits the mean of all T planes is plane - lag / T.
    """
    width = len(plane) - 1
    mistakes = 0
    for position in range(len(order)):
        coming = order[min(position + _ROWS_AHEAD, len(order) - 1)]
        prefetch(np.int64(steps.ctypes.data) + 8 * coming)
        prefetch_row(X, coming)
        row = order[position]
        step, score = steps[row], row_dot(X, row, plane) + plane[width]
        if np.copysign(1.0, step) * score > 0:
            continue
        mistakes += 1
        late_step = step * (visited + position)
        add_row(X, row, step, plane)
        add_row(X, row, late_step, lag)
        plane[width] += step
        lag[width] += late_step
    return mistakes
