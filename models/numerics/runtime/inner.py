"""Decorators for functions that only kernels call. They are compiled into the caller and cached with it."""

from numba.extending import register_jitable

# Counting references to a dozen arrays in each call would cost more than a small node's whole search.
inner = register_jitable(error_model="numpy", _nrt=False)
inlined = register_jitable(error_model="numpy", _nrt=False, inline="always")
merged = register_jitable(error_model="numpy", _nrt=False, forceinline=True)  # inlined later, by LLVM
allocating = register_jitable(error_model="numpy", _nrt=True)
