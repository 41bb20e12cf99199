"""A column's cells as places in their text."""

from dataclasses import dataclass

import numpy as np

from models.numerics.rows import prefetch
from service.tables.scan.characters import WORD, are_equal, inlined, kernel, word_at, word_between

_ROWS_AHEAD = 48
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

    def keys(self) -> np.ndarray:
        """Equal for equal cells, and seldom for others."""
        fill_keys(self.data, self.starts, self.following, keys := np.empty(len(self), np.int64))
        return keys

    def distinct(self, keys: np.ndarray | None = None) -> tuple["Spans", np.ndarray]:
        """Those that differ in their bytes, in order of first appearance, and each row's index into them.

        `keys` are from `fill_keys`, if that was run while the text was still in the cache.
        """
        keys = self.keys() if keys is None else keys
        codes, firsts = np.empty(len(self), np.int32), np.empty(len(self), np.int32)
        bits = len(self).bit_length() + 1
        slots = np.zeros(1 << bits, np.int32)
        count = _number_distinct(self.data, self.starts, self.following, keys, bits, slots, firsts, codes)
        return self[firsts[:count]], codes


@inlined
def look_ahead(data: np.ndarray, starts: np.ndarray, row: int) -> None:
    """A column's cells lie far apart in its file, and each would be a wait for memory."""
    prefetch(np.int64(data.ctypes.data) + starts[np.uint64(min(row + _ROWS_AHEAD, len(starts) - 1))])


@kernel
def fill_keys(data: np.ndarray, starts: np.ndarray, following: np.ndarray, keys: np.ndarray) -> None:
    """A hash of each cell. The bytes of one that fits a word are their own."""
    for row in range(len(starts)):
        look_ahead(data, starts, row)
        key, at, stop = 0, np.int64(starts[row]), following[row] - 1
        while stop - at > WORD:
            key = (key ^ word_at(data, at)) * _SPREAD
            key ^= key >> 32
            at += WORD
        keys[row] = key ^ word_between(data, at, stop)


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
    """Fills `codes`, and each code's first row. `slots` is a hash table of codes plus one."""
    count = 0
    for row in range(len(starts)):
        start, length = np.int64(starts[row]), following[row] - starts[row] - 1
        if length > WORD:
            look_ahead(data, starts, row)
        slot = np.uint64(keys[row] * _SPREAD) >> np.uint64(64 - bits)
        while slots[slot]:
            first = np.uint64(firsts[np.uint64(slots[slot] - 1)])
            alike = keys[first] == keys[row] and following[first] - starts[first] - 1 == length
            if alike and (length <= WORD or are_equal(data, start, data, np.int64(starts[first]), length)):
                break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if not slots[slot]:
            slots[slot], firsts[count] = count + 1, row
            count += 1
        codes[row] = slots[slot] - 1
    return count
