"""One epoch of mistake-driven learning: where y f(x) <= 0, w += y x and b += y (Rosenblatt, 1958)."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from models.numerics.affine import dot
from models.numerics.pool import JIT
from models.numerics.signatures import FLOAT_MATRIX, FLOATS, INTEGERS

_ROWS_AHEAD = 8
_LINE = 64  # bytes in a cache line
_PREFETCHED_BYTES = 16 * _LINE  # of a row; by then the processor has seen the stride


def _emit_prefetch(typing_context: Any, address: Any) -> Any:
    """Starts loading the cache line at an address. Shuffled rows otherwise each wait for memory."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # To read, kept in every cache level, as data.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), word(0), word(3), word(1)])
        return context.get_dummy_value()

    return types.void(types.int64), generate


_prefetch: Any = intrinsic(_emit_prefetch)


@numba.njit((types.int64[::1], FLOATS), **JIT)
def shuffle(order: np.ndarray, uniform: np.ndarray) -> None:
    """Fisher-Yates in place, from one draw in [0, 1) per position; a few times faster than numpy's."""
    for position in range(1, len(order)):
        other = min(int(uniform[position] * (position + 1)), position)
        order[position], order[other] = order[other], order[position]


@numba.njit((FLOAT_MATRIX, FLOATS, INTEGERS, types.int64, types.float64[::1], types.float64[::1]), **JIT)
def correct_mistakes(
    X: np.ndarray, steps: np.ndarray, order: np.ndarray, visited: int, plane: np.ndarray, lag: np.ndarray
) -> int:
    """Visits the rows in `order` and returns how many were wrong. `steps` are y times the row's weight.

    `plane` is w followed by b. `lag` sums each update times the number of visits before it, so that after
    T visits the mean of all T planes is plane - lag / T.
    """
    width = X.shape[1]
    first_row, row_bytes = np.int64(X.ctypes.data), 8 * width
    mistakes = 0
    for position in range(len(order)):
        coming = order[min(position + _ROWS_AHEAD, len(order) - 1)]
        _prefetch(np.int64(steps.ctypes.data) + 8 * coming)
        for offset in range(0, min(row_bytes + _LINE - 8, _PREFETCHED_BYTES), _LINE):
            _prefetch(first_row + coming * row_bytes + offset)
        x, step = X[order[position]], steps[order[position]]
        score = dot(plane, x) + plane[width]
        if np.copysign(1.0, step) * score > 0:
            continue
        mistakes += 1
        late_step = step * (visited + position)
        for j in range(width):
            plane[j] += step * x[j]
            lag[j] += late_step * x[j]
        plane[width] += step
        lag[width] += late_step
    return mistakes
