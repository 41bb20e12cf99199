"""exp and log, to the last bit or two. Unlike the C library's, they vectorise inside a kernel's loop."""

import math

import numba
import numpy as np

from models.numerics.pool import JIT

_ROUNDER = 1.5 * 2**52  # adding it rounds to a whole number, which is left in the last bits
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
_UNDERFLOW = -708.0
_EXP_SERIES = np.array([1 / math.factorial(power) for power in range(13, -1, -1)])
_ATANH_SERIES = 1 / np.arange(33.0, 0, -2)

_in_order = numba.njit(**JIT, fastmath={"contract"}, forceinline=True)


@_in_order
def exp_of_negative(x: float) -> float:
    """exp of x <= 0, as 2^n exp(r)."""
    shifted = x * (1 / math.log(2)) + _ROUNDER
    n = shifted - _ROUNDER
    r = x - n * _LN2_HIGH - n * _LN2_LOW
    series = 0.0
    for term in range(len(_EXP_SERIES)):
        series = series * r + _EXP_SERIES[term]
    two_to_n = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return series * two_to_n if x > _UNDERFLOW else 0.0


@_in_order
def log1p_of_share(x: float) -> float:
    """log(1 + x) for 0 <= x <= 1, as 2 atanh(x / (2 + x))."""
    ratio = x / (2.0 + x)
    series = 0.0
    for term in range(len(_ATANH_SERIES)):
        series = series * (ratio * ratio) + _ATANH_SERIES[term]
    return 2.0 * ratio * series
