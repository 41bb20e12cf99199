"""Category columns: one-hot, or level codes. Missing is a level, and so is the pool of very rare ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import types

from models.data.encodings import UNSEEN_CODE, Encoding
from models.features.vocabulary import most_frequent, occurrences, used_levels
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import CODES, ENCODED, INTEGER_MATRIX, INTEGERS

POOLED = "(rare levels)"
MOST_LEVELS = 1000
_RARE_SHARE = 1 / 5000  # in a large vocabulary, a level is pooled below this share of the rows, or if alone
_UNSEEN = int(UNSEEN_CODE)
_SPARE_LEVELS = 256  # with this many more levels than cells, it pays to find those in use first


class _Slots(dict[str, int]):
    """A level's slot. One in another letter case is matched when exactly one known level fits."""

    @cached_property
    def _by_folded(self) -> dict[str, int]:
        slots: dict[str, int] = {}
        for level, slot in self.items():
            folded = level.casefold()
            slots[folded] = _UNSEEN if folded in slots else slot
        return slots

    def __missing__(self, level: str) -> int:
        return self._by_folded.get(level.casefold(), _UNSEEN)


@dataclass(frozen=True)
class Category:
    """One column. Its slots are the kept levels, then the pool if any, then missing if it occurred."""

    column: int  # among the frame's codes
    kept: list[str]
    pooled: list[str]
    has_missing: bool

    @classmethod
    def fit(cls, column: int, codes: np.ndarray, levels: Sequence[str], allowance: int) -> "Category":
        counts, missing = occurrences(codes, len(levels))
        kept = most_frequent(levels, counts, allowance, max(2, int(len(codes) * _RARE_SHARE)))
        counts[kept] = 0
        pooled = [levels[code] for code in np.flatnonzero(counts).tolist()]
        return cls(column, [levels[code] for code in kept], pooled, missing > 0)

    @property
    def levels(self) -> list[str | None]:
        """By slot; None is missing."""
        return [*self.kept, *[POOLED] * bool(self.pooled), *[None] * self.has_missing]

    def slots(self) -> _Slots:
        slots = _Slots(dict.fromkeys(self.pooled, len(self.kept)))
        slots.update(zip(self.kept, range(len(self.kept)), strict=True))
        return slots


@typed_kernel((CODES, INTEGER_MATRIX, INTEGERS, INTEGERS, types.int64, ENCODED, types.boolean[::1]))
def _write(
    codes: np.ndarray,
    layout: np.ndarray,
    level_counts: np.ndarray,
    slots: np.ndarray,
    first_slot: int,
    X: np.ndarray,
    unseen: np.ndarray,
) -> bool:
    """`slots` holds the slot of each of the frame's levels, column after column."""
    any_unseen = False
    for row in range(len(codes)):
        base = 0
        for index in range(len(layout)):
            code, start = codes[row, layout[index, 0]], layout[index, 1]
            slot = slots[base + code] if code >= 0 else layout[index, 2]
            base += level_counts[index]
            if first_slot < 0:
                X[row, start] = slot
            elif slot >= first_slot:
                X[row, start + slot - first_slot] = 1.0
            if slot == _UNSEEN:
                unseen[index] = any_unseen = True
    return any_unseen


class CategoryWriter:
    """Writes all the categories of a frame in one pass, from column `start` of X."""

    def __init__(self, categories: Sequence[Category], encoding: Encoding, start: int) -> None:
        self.one_hot = encoding in ("one-hot", "reference")
        self.first_slot = int(encoding == "reference") if self.one_hot else -1  # the first with a column
        self._columns = [category.column for category in categories]
        self._slots = [category.slots() for category in categories]
        self._layout = np.empty((len(categories), 3), np.int64)
        self.end = start
        for index, category in enumerate(categories):
            size = len(category.levels)
            self._layout[index] = category.column, self.end, size - 1 if category.has_missing else _UNSEEN
            self.end += size - self.first_slot if self.one_hot else 1

    def write(self, codes: np.ndarray, levels: Sequence[Sequence[str]], X: np.ndarray) -> list[int]:
        """X must hold zeros. Returns the columns of `codes` in which a level is new."""
        own = [levels[column] for column in self._columns]
        sizes = list(map(len, own))
        if sum(sizes) > codes.size + _SPARE_LEVELS:
            codes = codes.copy()
            for index, column in enumerate(self._columns):
                codes[:, column], own[index] = used_levels(codes[:, column], own[index])
            sizes = list(map(len, own))
        slots = [known[level] for known, given in zip(self._slots, own, strict=False) for level in given]
        unseen = np.zeros(len(own), np.bool_)
        tables = np.array(sizes, np.int64), np.array(slots, np.int64)
        if _write(codes, self._layout, *tables, self.first_slot, X, unseen):
            return [column for column, is_new in zip(self._columns, unseen.tolist(), strict=True) if is_new]
        return []
