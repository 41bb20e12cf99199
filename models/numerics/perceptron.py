"""One epoch of the perceptron: where y f(x) <= 0, w += y x and b += y (Rosenblatt, 1958)."""

import numpy as np
from numba import types

from models.numerics.rows import Rows, add_row, prefetch_row, row_dot, row_kernel
from models.numerics.runtime.signatures import FLOATS, INT32S, INTEGERS, STATE
from models.numerics.simd.prefetch import prefetch

_ROWS_AHEAD = 8


@row_kernel(INT32S, FLOATS, types.int64, INTEGERS, types.int64, STATE, STATE)
def correct_mistakes(
    X: Rows,
    classes: np.ndarray,
    weights: np.ndarray,
    positive: int,
    order: np.ndarray,
    visited: int,
    plane: np.ndarray,
    lag: np.ndarray,
) -> int:
    """Visit the rows in `order` and return how many were wrong. y is +1 for the class `positive`.

    `plane` is w followed by b. `lag` sums each update times the number of visits before it, so that after
    T visits the mean of all T planes is plane - lag / T.
    """
    width = len(plane) - 1
    mistakes = 0
    for position in range(len(order)):
        coming = order[min(position + _ROWS_AHEAD, len(order) - 1)]
        prefetch(np.int64(classes.ctypes.data) + 4 * coming)
        prefetch(np.int64(weights.ctypes.data) + 8 * coming)
        prefetch_row(X, coming)
        row = order[position]
        sign = 2.0 * (classes[row] == positive) - 1.0
        if sign * (row_dot(X, row, plane) + plane[width]) > 0:
            continue
        mistakes += 1
        step = sign * weights[row]
        late_step = step * (visited + position)
        add_row(X, row, step, plane)
        add_row(X, row, late_step, lag)
        plane[width] += step
        lag[width] += late_step
    return mistakes
