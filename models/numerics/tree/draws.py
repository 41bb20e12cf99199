"""Random choices inside kernels. Each is a hash of a key and a counter, so no thread shares a generator."""

import numpy as np

from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine


@inlined_by_llvm
def mix(key: int, number: int) -> int:
    """Return a 64-bit hash of both, by SplitMix64's finaliser."""
    bits = np.uint64(key) + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inlined_by_llvm
def draw_below(key: int, number: int, limit: int) -> int:
    """Return a uniform integer from 0 up to, but not including, `limit` (at most 2^31)."""
    return ((mix(key, number) & 0xFFFFFFFF) * limit) >> 32


@subroutine
def draw_next(items: np.ndarray, drawn: int, key: int) -> int:
    """Take one step of a shuffle: move a random one of items[drawn:] to items[drawn], and return it."""
    place = drawn + draw_below(key, drawn, len(items) - drawn)
    items[drawn], items[place] = items[place], items[drawn]
    return items[drawn]
