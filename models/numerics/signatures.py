"""Argument types of compiled kernels. A read-only type also takes writable arrays: one compile for both."""

from numba import types

FLOATS = types.Array(types.float64, 1, "C", readonly=True)
FLOAT_MATRIX = types.Array(types.float64, 2, "C", readonly=True)
INTEGERS = types.Array(types.int64, 1, "C", readonly=True)
INTEGER_MATRIX = types.Array(types.int64, 2, "C", readonly=True)
CODES = types.Array(types.int32, 2, "C", readonly=True)
ENCODED = types.float64[:, ::1]  # the matrix being filled
