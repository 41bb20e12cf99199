"""Argument types of compiled kernels. A read-only type also takes writable arrays: one compile for both."""

from numba import types


def read_only(kind: types.Type, dimensions: int) -> types.Array:
    return types.Array(kind, dimensions, "C", readonly=True)


FLOATS = read_only(types.float64, 1)
FLOAT_MATRIX = read_only(types.float64, 2)
INTEGERS = read_only(types.int64, 1)
INTEGER_MATRIX = read_only(types.int64, 2)
INT32S = read_only(types.int32, 1)
CODES = read_only(types.int32, 2)

STATE = types.float64[::1]  # a solver's vector, updated in place
ENCODED = types.float64[:, ::1]  # the matrix being filled
