"""Bare numbers, such as -12.5 or 1e-3, as correctly rounded floats."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from service.tables.scan.characters import (
    COMMA,
    MINUS,
    ONES,
    PLUS,
    POINT,
    WORD,
    ZERO,
    byte_at,
    bytes_before,
    count_flags,
    flags_above,
    inlined,
    kernel,
    word_at,
    word_between,
    wrapping_sum,
)

_EXPONENT, _LOWER_CASE = ord("e"), 0x20

# What a cell shows. A column's traits are the union of its cells'.
NUMBER = 1
WITH_POINT = 2
WITH_COMMA = 4
WITH_EXPONENT = 8
SETTLED = 16  # its mark can only be a decimal one: 1.5, but not 1.500
LEADING_ZERO = 32
LAX = 64  # a number, but not in JSON: +1, 01, .5 or 1.
TEXT = 128  # no number, or one that is left to the general reader

LARGEST_EXACT_INTEGER = 2**53
_MOST_DIGITS = 19  # fit 64 bits
_MOST_ZEROS = 20
_EXACT_DIGITS = 15
_EXACT_POWER = 22
_FARTHEST_POWER = 250  # no product overflows, and no rounding error underflows

_WHOLE_TENS = 10 ** np.arange(WORD)
# Each power of ten as the sum of two floats.
_TENS = [Fraction(10) ** power for power in range(-_FARTHEST_POWER, _FARTHEST_POWER + 1)]
_TENS_HIGH = np.array([float(ten) for ten in _TENS])
_TENS_LOW = np.array([float(ten - Fraction(float(ten))) for ten in _TENS])


@inlined
def short_text(data: np.ndarray, start: int, stop: int) -> float:
    """A cell as `read_short_numbers` takes it: its word, in the bits of a float."""
    word = word_between(data, start, min(stop, start + WORD))
    return np.int64(word * (stop - start <= WORD)).view(np.float64)


@kernel
def read_short_numbers(cells: np.ndarray) -> int:
    """Replaces each `short_text` by its value, or by NaN if it needs `number_at`; returns their traits."""
    traits = 0
    for row in range(len(cells)):
        cells[row], shown = _short_number(np.float64(cells[row]).view(np.int64))
        traits |= shown
    return traits


@inlined
def _short_number(word: int) -> tuple[float, int]:
    """Only the commonest form, and with no branch, so that a loop of it runs in vector lanes."""
    negative = (word & 0xFF) == MINUS
    word = word >> 8 if negative else word
    count = count_flags(flags_above(word, 0))
    digits = (word ^ ZERO * ONES) << (8 * (WORD - count) & 63)  # the last digit on top, zeros in front
    mark = flags_above(digits, 9)
    marked, before_mark = digits & mark * 0xFF, mark - (mark != 0)
    point, comma = marked == mark * (POINT ^ ZERO), marked == mark * (COMMA ^ ZERO)
    decimals = mark * 0x0706050403020100 >> 56 & 7  # the bytes after the mark
    whole, zero_first = count - decimals - (mark != 0), (word & 0xFF) == ZERO
    fits = (mark & (mark - 1) == 0) & (point | comma) & (whole > 0) & ((mark == 0) | (decimals > 0))
    fits &= ~(zero_first & ((whole > 1) | (negative & (mark == 0))))  # not 007 or -0

    joined = (digits & before_mark) << 8 | (digits ^ marked) & ~before_mark
    value = _eight_digits(joined) / _TENS_HIGH[np.uint64(_FARTHEST_POWER + decimals)]
    marking = (WITH_POINT if point else WITH_COMMA) | SETTLED * _settles(whole, decimals, zero_first)
    return (-value if negative else value) if fits else math.nan, (NUMBER | marking * (mark != 0)) * fits


@inlined
def _eight_digits(word: int) -> Any:
    """The number whose digits are the word's bytes: pairs are joined, then fours, then all."""
    word = wrapping_sum(word * 10, word >> 8) & 0x00FF00FF00FF00FF
    word = wrapping_sum(word * 100, word >> 16) & 0x0000FFFF0000FFFF
    return np.int32(wrapping_sum(word * 10_000, word >> 32))


@inlined
def number_at(data: np.ndarray, start: int, stop: int) -> tuple[float, int]:
    """The value and traits of the cell between these places."""
    sign = byte_at(data, start, stop)
    first = start + ((sign == MINUS) | (sign == PLUS))
    digits, at = 0, first
    while ZERO <= byte_at(data, at, stop) <= ZERO + 9:  # seldom many, unlike decimals
        digits, at = wrapping_sum(10 * digits, data[np.uint64(at)] - ZERO), at + 1
    whole, decimals, power = at - first, 0, 0
    zero_first = byte_at(data, first, stop) == ZERO
    traits = NUMBER | LAX * ((sign == PLUS) | (whole == 0) | (zero_first & (whole > 1)))
    mark = byte_at(data, at, stop)
    if (mark == POINT) | (mark == COMMA):
        digits, at = _digits(data, at + 1, stop, digits)
        decimals = at - first - whole - 1
        traits |= (WITH_POINT if mark == POINT else WITH_COMMA) | LAX * (decimals == 0)
        traits |= SETTLED * _settles(whole, decimals, zero_first)
    count = whole + decimals
    if count == 0 or (count > _MOST_DIGITS and count - _leading_zeros(data, first, at) > _MOST_DIGITS):
        return math.nan, TEXT
    if byte_at(data, at, stop) | _LOWER_CASE == _EXPONENT:
        power_sign = byte_at(data, at + 1, stop)
        power_start = at + 1 + ((power_sign == MINUS) | (power_sign == PLUS))
        power, at = _digits(data, power_start, stop, 0)
        if not 0 < at - power_start <= 3:
            return math.nan, TEXT
        power = -power if power_sign == MINUS else power
        traits |= WITH_EXPONENT
    value = _scaled(digits, count, power - decimals)
    traits |= LEADING_ZERO * ((sign == ZERO) & (at - start > 1)) | TEXT * (math.isnan(value) | (at < stop))
    return value * (1 - 2 * (sign == MINUS)), traits


@inlined
def _settles(whole: int, decimals: int, zero_first: bool) -> bool:
    """Whether a mark with so many digits before and after it cannot be a thousands separator."""
    return (decimals != 3) | (whole == 0) | (whole > 3) | zero_first


@inlined
def _digits(data: np.ndarray, at: int, stop: int, number: int) -> tuple[int, int]:
    """`number` with the digits here appended, modulo 2**64, and their end."""
    while at + WORD <= stop and not flags_above(word_at(data, at) ^ ZERO * ONES, 9):
        number = wrapping_sum(number * 100_000_000, _eight_digits(word_at(data, at) ^ ZERO * ONES))
        at += WORD
    digits = word_between(data, at, min(at + WORD, stop)) ^ ZERO * ONES
    count = bytes_before(flags_above(digits, 9))
    last = _eight_digits(digits << 8 << 8 * (WORD - 1 - count))
    return wrapping_sum(number * _WHOLE_TENS[np.uint64(count)], last), at + count


@inlined
def _leading_zeros(data: np.ndarray, start: int, stop: int) -> int:
    zeros = 0
    for at in range(start, min(stop, start + _MOST_ZEROS)):
        if data[at] > ZERO:
            break
        zeros += data[at] == ZERO
    return zeros


@inlined
def _scaled(digits: int, count: int, power: int) -> float:
    """The float nearest to `count` unsigned `digits` times 10**`power`; NaN if it is uncertain."""
    if count <= _EXACT_DIGITS and abs(power) <= _EXACT_POWER:  # exact operands: one rounding
        ten = _TENS_HIGH[_FARTHEST_POWER + abs(power)]
        return digits / ten if power < 0 else digits * ten
    if abs(power) > _FARTHEST_POWER:
        return math.nan
    low = digits & 0x7FF * (digits >> 53 != 0)  # what a float has no room for
    high = float(np.uint64(digits - low))
    ten = _TENS_HIGH[_FARTHEST_POWER + power]
    product = high * ten
    rest = _rounding_error(high, ten, product) + high * _TENS_LOW[_FARTHEST_POWER + power] + low * ten
    doubt = product * 2.0**-90  # well above the errors in `rest`
    return product + rest if product + (rest - doubt) == product + (rest + doubt) else math.nan


@inlined
def _rounding_error(left: float, right: float, product: float) -> float:
    """Exactly left * right - product (Dekker, 1971)."""
    left_high, left_low = _halves(left)
    right_high, right_low = _halves(right)
    error = left_high * right_high - product
    return error + left_high * right_low + left_low * right_high + left_low * right_low


@inlined
def _halves(value: float) -> tuple[float, float]:
    spread = value * (2.0**27 + 1)
    high = spread - (spread - value)
    return high, value - high
