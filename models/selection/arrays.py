"""Argument types of this package's kernels. A read-only type also takes a writable array."""

from numba import types

INTEGERS = types.Array(types.int32, 1, "C", readonly=True)
POSITIONS = types.Array(types.int64, 1, "C", readonly=True)
VECTOR = types.Array(types.float64, 1, "C", readonly=True)
MATRIX = types.Array(types.float64, 2, "C", readonly=True)
