"""A column's cells as places in their text."""

from dataclasses import dataclass

import numpy as np

from models.numerics.rows import prefetch
from service.tables.scan.characters import (
    ONES,
    SPACE,
    WORD,
    are_equal,
    inlined,
    kernel,
    word_at,
    word_between,
)

_ROWS_AHEAD = 48
_FEW_BITS = 14
_RECENT = 1024
_SPREAD = 0x9E3779B97F4A7C15 - 2**64  # 2**64 over the golden ratio, as a signed word


@dataclass(frozen=True, eq=False)
class Spans:
    """Each cell ends one byte, its delimiter, before its place in `following`."""

    data: np.ndarray
    starts: np.ndarray
    following: np.ndarray

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: slice | np.ndarray) -> "Spans":
        return Spans(self.data, self.starts[rows], self.following[rows])

    def room(self) -> np.ndarray:
        """A buffer for the cells, their delimiters and one byte more."""
        return np.empty(int((self.following - self.starts).sum()) + 1, np.uint8)

    def hashes(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each cell, 0 if it is empty; and whether it is ASCII with no space or control code at an end."""
        hashes, are_bare = np.empty(len(self), np.int64), np.empty(len(self), np.bool_)
        _fill_hashes(self.data, self.starts, self.following, hashes, are_bare)
        return hashes, are_bare

    def distinct(self, keys: np.ndarray | None = None) -> tuple["Spans", np.ndarray]:
        """Those that differ in their bytes, in order of first appearance, and each row's index into them.

        `keys` are from `fill_keys`, if that was run while the text was still in the cache.
        """
        cells = self.data, self.starts, self.following
        if keys is None:
            fill_keys(*cells, keys := np.empty(len(self), np.int64), no_recent_keys())
        codes, firsts = np.empty(len(self), np.int32), np.empty(len(self), np.int32)
        enough = len(self).bit_length() + 1
        for bits in (min(_FEW_BITS, enough), enough):  # most columns fit a table that stays in the cache
            count = _number_distinct(*cells, keys, bits, np.zeros(1 << bits, np.int32), firsts, codes)
            if count >= 0:
                break
        return self[firsts[:count]], codes


def no_recent_keys() -> np.ndarray:
    return np.zeros(_RECENT, np.int64)


@inlined
def look_ahead(data: np.ndarray, starts: np.ndarray, row: int) -> None:
    """A column's cells lie far apart in its file, and each would be a wait for memory."""
    prefetch(np.int64(data.ctypes.data) + starts[np.uint64(min(row + _ROWS_AHEAD, len(starts) - 1))])


@inlined
def _hash(data: np.ndarray, at: int, stop: int) -> tuple[int, int]:
    """And the union of the words' bits. The bytes of a cell that fits a word are their own hash."""
    mixed = union = 0
    while stop - at > WORD:
        mixed = (mixed ^ word_at(data, at)) * _SPREAD
        mixed ^= mixed >> 32
        union |= word_at(data, at)
        at += WORD
    last = word_between(data, at, stop)
    return mixed ^ last, union | last


@kernel
def _fill_hashes(
    data: np.ndarray, starts: np.ndarray, following: np.ndarray, hashes: np.ndarray, are_bare: np.ndarray
) -> None:
    for row in range(len(starts)):
        start, stop = np.int64(starts[row]), following[row] - 1
        hashes[row], union = _hash(data, start, stop)
        are_bare[row] = start < stop and min(data[start], data[stop - 1]) > SPACE and not union >> 7 & ONES


@kernel
def fill_keys(
    data: np.ndarray, starts: np.ndarray, following: np.ndarray, keys: np.ndarray, recent: np.ndarray
) -> None:
    """Cells of one length and one key are equal, so a repeat needs no second look at the text.

    The upper half of a key is a hash. A short cell's whole key is its bytes, mixed with no loss. The lower
    half of a longer one's is a place that has its bytes: that of a `recent` key if it can be, or its own.
    """
    for row in range(len(starts)):
        look_ahead(data, starts, row)
        start, length = np.int64(starts[row]), following[row] - starts[row] - 1
        key = _hash(data, start, start + length)[0] * _SPREAD
        if length > WORD:
            half = key >> 32
            slot = np.uint64(half & _RECENT - 1)
            key, place = recent[slot], recent[slot] & 0xFFFFFFFF
            if key >> 32 != half or place > start or not are_equal(data, start, data, place, length):
                key = recent[slot] = half << 32 | start
        keys[row] = key


@kernel
def _number_distinct(
    data: np.ndarray,
    starts: np.ndarray,
    following: np.ndarray,
    keys: np.ndarray,
    bits: int,
    slots: np.ndarray,
    firsts: np.ndarray,
    codes: np.ndarray,
) -> int:
    """Fills `codes`, and each code's first row. `slots` is a hash table of rows plus one; -1 if it fills."""
    count = 0
    for row in range(len(starts)):
        if bits > _FEW_BITS:
            ahead = _slot_of(keys[np.uint64(min(row + _ROWS_AHEAD, len(starts) - 1))], bits)
            prefetch(np.int64(slots.ctypes.data) + slots.itemsize * np.int64(ahead))
        start, length = np.int64(starts[row]), following[row] - starts[row] - 1
        slot = _slot_of(keys[row], bits)
        while slots[slot]:
            other = np.uint64(slots[slot] - 1)
            if keys[other] >> 32 == keys[row] >> 32 and following[other] - starts[other] - 1 == length:
                if keys[other] == keys[row]:
                    break
                if are_equal(data, start, data, np.int64(starts[other]), length):
                    slots[slot] = row + 1  # the rows to come are likelier to have this one's key
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if slots[slot]:
            codes[row] = codes[other]
        elif 2 * count < len(slots):
            slots[slot], codes[row], firsts[count] = row + 1, count, row
            count += 1
        else:
            return -1
    return count


@inlined
def _slot_of(key: int, bits: int) -> np.uint64:
    return np.uint64(key) >> np.uint64(64 - bits)
