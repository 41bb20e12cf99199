"""A column's cells as places in their text."""

from dataclasses import dataclass

import numpy as np

from models.numerics.rows import prefetch
from service.tables.scan.characters import WORD, are_equal, inlined, kernel, word_at, word_between

_ROWS_AHEAD = 16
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

    def distinct(self) -> tuple["Spans", np.ndarray]:
        """Those that differ in their bytes, in order of first appearance, and each row's index into them."""
        codes, firsts = np.empty(len(self), np.int32), np.empty(len(self), np.int32)
        keys, bits = np.empty(len(self), np.int64), len(self).bit_length() + 1
        slots = np.zeros(1 << bits, np.int32)
        count = _number_distinct(self.data, self.starts, self.following, bits, slots, keys, firsts, codes)
        return self[firsts[:count]], codes


@inlined
def look_ahead(data: np.ndarray, starts: np.ndarray, row: int) -> None:
    """A column's cells lie far apart in its file, and each would be a wait for memory."""
    prefetch(np.int64(data.ctypes.data) + starts[np.uint64(min(row + _ROWS_AHEAD, len(starts) - 1))])


@inlined
def _key(data: np.ndarray, at: int, length: int) -> int:
    """A hash of the bytes. Those of a word or less are their own."""
    key, stop = 0, at + length
    while stop - at > WORD:
        key = (key ^ word_at(data, at)) * _SPREAD
        key ^= key >> 32
        at += WORD
    return key ^ word_between(data, at, stop)


@kernel
def _number_distinct(
    data: np.ndarray,
    starts: np.ndarray,
    following: np.ndarray,
    bits: int,
    slots: np.ndarray,
    keys: np.ndarray,
    firsts: np.ndarray,
    codes: np.ndarray,
) -> int:
    """Fills `codes`, and each code's key and first row. `slots` is a hash table of codes plus one."""
    count = 0
    for row in range(len(starts)):
        look_ahead(data, starts, row)
        start, length = np.int64(starts[row]), following[row] - starts[row] - 1
        key = _key(data, start, length)
        slot = key * _SPREAD >> (64 - bits) & (len(slots) - 1)
        while slots[slot]:
            code = slots[slot] - 1
            other = np.int64(starts[firsts[code]])
            alike = keys[code] == key and following[firsts[code]] - other - 1 == length
            if alike and (length <= WORD or are_equal(data, start, data, other, length)):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            slots[slot], keys[count], firsts[count] = count + 1, key, row
            count += 1
        codes[row] = slots[slot] - 1
    return count
