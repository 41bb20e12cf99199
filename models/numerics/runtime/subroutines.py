"""Decorators for functions that only kernels call. They are compiled into the caller and cached with it.

All but `allocating_subroutine` do without numba's reference counting, so they cannot make an array.
Counting references to a dozen arrays in each call would cost more than a small node's whole search.
"""

from numba.extending import register_jitable

subroutine = register_jitable(error_model="numpy", _nrt=False)

allocating_subroutine = register_jitable(error_model="numpy", _nrt=True)

# The body is pasted into each caller before types are inferred, so it is compiled once for every call.
inlined_by_numba = register_jitable(error_model="numpy", _nrt=False, inline="always")

# The body is compiled once, and its machine code is pasted into each caller.
inlined_by_llvm = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
