"""Bytes one at a time, eight at a time as a word, or a block at a time in vector lanes.

A word is a little-endian integer, whose first byte is lowest. Places in a block are the bits of an integer.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from models.numerics.runtime.compiling import JIT

# Without reference counts, which would cost more than the reading.
_OPTIONS: dict[str, Any] = {**JIT, "_nrt": False}
kernel = numba.njit(**_OPTIONS)
inlined = numba.njit(**_OPTIONS, forceinline=True)

TAB, LF, CR, SPACE, QUOTE, PLUS, COMMA, MINUS, POINT, ZERO = b'\t\n\r "+,-.0'

WORD = 8
BLOCK = 64
ONES = 0x0101010101010101  # times a byte, that byte in every place


@inlined
def byte_at(data: np.ndarray, at: int, stop: int) -> int:
    """From `stop` on there are only line ends."""
    return data[np.uint64(at)] if at < stop else LF


@inlined
def is_line_end(byte: int) -> bool:
    return (byte == LF) | (byte == CR)


@inlined
def wrapping_sum(left: int, right: int) -> Any:
    """The compiler takes it for granted that a signed sum never overflows."""
    return np.int64(np.uint64(left) + np.uint64(right))


_BLOCK = ir.VectorType(ir.IntType(8), BLOCK)


def _pointer(context: Any, builder: Any, kind: Any, place: Any, to: Any) -> Any:
    """With no check: the callers of these intrinsics make sure that the whole word or block exists."""
    array, at = place
    address = builder.gep(context.make_array(kind)(context, builder, array).data, [at])
    return builder.bitcast(address, to.as_pointer())


def _emit_word_at(typing_context: Any, data: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, data, arguments, ir.IntType(64)), align=1)

    return types.int64(data, types.int64), generate


def _emit_places_of(typing_context: Any, data: Any, at: Any, byte: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = builder.load(_pointer(context, builder, data, arguments[:2], _BLOCK), align=1)
        first = builder.insert_element(_BLOCK(None), arguments[2], ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), BLOCK)(None))
        return builder.bitcast(builder.icmp_unsigned("==", block, everywhere), ir.IntType(BLOCK))

    return types.int64(data, types.int64, types.uint8), generate


def _emit_copy_block(typing_context: Any, data: Any, at: Any, target: Any, to: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = builder.load(_pointer(context, builder, data, arguments[:2], _BLOCK), align=1)
        builder.store(block, _pointer(context, builder, target, arguments[2:], _BLOCK), align=1)

    return types.void(data, types.int64, target, types.int64), generate


word_at: Any = intrinsic(_emit_word_at)
places_of: Any = intrinsic(_emit_places_of)
copy_block: Any = intrinsic(_emit_copy_block)


def word_of(text: str) -> int:
    return int.from_bytes(text.encode(), "little")


@inlined
def word_between(data: np.ndarray, start: int, stop: int) -> int:
    """A word's bytes or fewer, filled up with zeros."""
    if start + WORD <= len(data):
        half = 4 * (stop - start)  # a shift by all 64 bits is undefined
        return word_at(data, start) & ~(-1 << half << half)
    word: Any = 0
    for at in range(start, stop):
        word |= np.int64(data[at]) << 8 * (at - start)
    return word


@inlined
def flags_above(word: int, limit: int) -> int:
    """1 in each byte that exceeds `limit`, which is below 128."""
    return (wrapping_sum(word & 0x7F * ONES, (0x7F - limit) * ONES) | word) >> 7 & ONES


@inlined
def count_flags(flags: int) -> int:
    return flags * ONES >> 56


@inlined
def first_place(places: int) -> int:
    """BLOCK if there is none."""
    return trailing_zeros(places)  # type: ignore[call-arg]


@inlined
def bytes_before(flags: int) -> int:
    """How many precede the first flag; WORD if there is none."""
    return first_place(flags) >> 3


@inlined
def flags_equal(word: int, byte: int) -> int:
    return flags_above(word ^ byte * ONES, 0) ^ ONES


@inlined
def are_equal(data: np.ndarray, at: int, other: np.ndarray, other_at: int, length: int) -> bool:
    while length > WORD:
        if word_at(data, at) != word_at(other, other_at):
            return False
        at, other_at, length = at + WORD, other_at + WORD, length - WORD
    return word_between(data, at, at + length) == word_between(other, other_at, other_at + length)
