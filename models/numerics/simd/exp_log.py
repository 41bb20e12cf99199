"""exp and log, to the last bit or two. Unlike the C library's, they vectorise inside a kernel's loop."""

import math
from typing import Any

import numba
import numpy as np

from models.numerics.runtime.compiling import JIT
from models.numerics.simd.lanes import as_exponent, multiply, multiply_add, subtract, where_above

_ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves the nearest integer, biased, in the low bits
_LN2_HIGH = float.fromhex("0x1.62e42feep-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
_UNDERFLOW = -680.0  # leaves room to multiply the result without meeting slow, subnormal numbers
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ATANH_SERIES = 1 / np.arange(33.0, 0, -2)

_in_order = numba.njit(**JIT, fastmath={"contract"}, forceinline=True)


@_in_order
def exp_of_negative(x: Any) -> Any:
    """Return exp(x) for a number or lanes x <= 0, computed as 2^n exp(r)."""
    shifted = multiply_add(x, 1 / math.log(2), _ROUNDER)
    n = subtract(shifted, _ROUNDER)
    r = multiply_add(n, -_LN2_LOW, multiply_add(n, -_LN2_HIGH, x))
    series = multiply_add(_EXP_SERIES[0], r, _EXP_SERIES[1])
    for term in range(2, len(_EXP_SERIES)):
        series = multiply_add(series, r, _EXP_SERIES[term])
    return where_above(x, _UNDERFLOW, multiply(series, as_exponent(shifted)))


@_in_order
def log1p_of_share(x: float) -> float:
    """Return log(1 + x) for 0 <= x <= 1, computed as 2 atanh(x / (2 + x))."""
    ratio = x / (2.0 + x)
    series = 0.0
    for term in range(len(_ATANH_SERIES)):
        series = series * (ratio * ratio) + _ATANH_SERIES[term]
    return 2.0 * ratio * series
