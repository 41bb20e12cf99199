"""Category columns: one-hot, or level codes. Missing is a level, and so is the pool of very rare ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import types
from scipy.sparse import csr_array

from models.data.encodings import UNSEEN_CODE, Encoding
from models.data.largest import largest
from models.features.vocabulary import occurrences, used_levels
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import CODES, ENCODED, INTEGER_MATRIX, INTEGERS

POOLED = "(rare levels)"
FEW_LEVELS = 100  # up to this many, every level is kept, and the category alone makes no matrix sparse
_UNSEEN = int(UNSEEN_CODE)
_SPARE_LEVELS = 256  # with this many more levels than cells, it pays to find those in use first


class _Slots(dict[str, int]):
    """Maps a level to its slot. One in another letter case is matched when exactly one known level fits."""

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
    new_share: float  # of later rows, how many may be expected to bring a new level

    @classmethod
    def fit(
        cls, column: int, codes: np.ndarray, levels: Sequence[str], most_levels: int, least_rows: int
    ) -> "Category":
        """Of many levels, keep the commonest `most_levels` among those in `least_rows` rows or more."""
        counts, missing = occurrences(codes, len(levels))
        # In alphabetical order, so that the order of the rows never decides a tie.
        used = np.array(sorted(np.flatnonzero(counts).tolist(), key=levels.__getitem__), np.int64)
        kept, new_share = used, 0.0
        if len(used) > FEW_LEVELS:
            common = used[counts[used] >= least_rows]
            kept = common[largest(counts[common], most_levels)]
            # By Good and Turing's estimate, new levels will come as often as lone ones did.
            new_share = int(np.count_nonzero(counts == 1)) / len(codes)
        counts[kept] = 0
        pooled = [levels[code] for code in used[counts[used] > 0].tolist()]
        return cls(column, [levels[code] for code in kept.tolist()], pooled, missing > 0, new_share)

    @property
    def levels(self) -> list[str | None]:
        """The level in each slot; None is missing."""
        return [*self.kept, *[POOLED] * bool(self.pooled), *[None] * self.has_missing]

    def slots(self) -> _Slots:
        slots = _Slots(dict.fromkeys(self.pooled, len(self.kept)))
        slots.update(zip(self.kept, range(len(self.kept)), strict=True))
        return slots


@typed_kernel((CODES, INTEGER_MATRIX, INTEGERS, INTEGERS, types.int64, ENCODED, types.int64[::1]))
def _write(
    codes: np.ndarray,
    layout: np.ndarray,
    level_counts: np.ndarray,
    slots: np.ndarray,
    first_slot: int,
    X: np.ndarray,
    unseen: np.ndarray,
) -> bool:
    """Write the categories into X, count each one's unseen cells, and return whether there are any.

    `layout` has, for each category, its column in `codes`, its first column in X, and its slots for a missing
    cell and for a new level. `slots` holds the slot of each of the frame's levels, category after category.
    """
    any_unseen = False
    for row in range(len(codes)):
        base = 0
        for index in range(len(layout)):
            code, start = codes[row, layout[index, 0]], layout[index, 1]
            slot = slots[base + code] if code >= 0 else layout[index, 2]
            base += level_counts[index]
            if slot == _UNSEEN:
                slot = layout[index, 3]
                unseen[index] += 1
                any_unseen = True
            if first_slot < 0:
                X[row, start] = slot
            elif slot >= first_slot:
                X[row, start + slot - first_slot] = 1.0
    return any_unseen


class CategoryWriter:
    """Writes all the categories of a frame in one pass, from column `start` of X."""

    def __init__(self, categories: Sequence[Category], encoding: Encoding, start: int) -> None:
        self.one_hot = encoding in ("one-hot", "reference")
        self.first_slot = int(encoding == "reference") if self.one_hot else -1  # the first with a column
        self._columns = [category.column for category in categories]
        self._slots = [category.slots() for category in categories]
        self._layout = np.empty((len(categories), 4), np.int64)
        self.start = self.end = start
        for index, category in enumerate(categories):
            size = len(category.levels)
            missing = size - 1 if category.has_missing else _UNSEEN
            # Where training pooled lone levels, a new level is one more of them.
            new = len(category.kept) if category.new_share else _UNSEEN
            self._layout[index] = category.column, self.end, missing, new
            self.end += size - self.first_slot if self.one_hot else 1

    def write(self, codes: np.ndarray, levels: Sequence[Sequence[str]], X: np.ndarray) -> dict[int, int]:
        """Fill the categories' columns of X, which must hold zeros.

        Return how many cells training never saw, for each column of `codes` that has any.
        """
        return self._write(codes, levels, self._layout, self.first_slot, X)

    def sparse(self, codes: np.ndarray, levels: Sequence[Sequence[str]]) -> tuple[csr_array, dict[int, int]]:
        """Return the one-hot columns alone, and the unseen cells as `write` does."""
        side_by_side = self._layout.copy()
        side_by_side[:, 1] = range(len(side_by_side))
        slots = np.empty((len(codes), len(side_by_side)))
        unseen = self._write(codes, levels, side_by_side, -1, slots)
        has_column = slots >= self.first_slot
        indices = (slots + (self._layout[:, 1] - self.start - self.first_slot))[has_column].astype(np.int32)
        indptr = np.zeros(len(codes) + 1, np.int32)
        np.cumsum(has_column.sum(axis=1), out=indptr[1:])
        shape = (len(codes), self.end - self.start)
        return csr_array((np.ones(len(indices)), indices, indptr), shape=shape), unseen

    def _write(
        self,
        codes: np.ndarray,
        levels: Sequence[Sequence[str]],
        layout: np.ndarray,
        first_slot: int,
        X: np.ndarray,
    ) -> dict[int, int]:
        own = [levels[column] for column in self._columns]
        sizes = list(map(len, own))
        if sum(sizes) > codes.size + _SPARE_LEVELS:
            codes = codes.copy()
            for index, column in enumerate(self._columns):
                codes[:, column], own[index] = used_levels(codes[:, column], own[index])
            sizes = list(map(len, own))
        slots = [known[level] for known, given in zip(self._slots, own, strict=False) for level in given]
        unseen = np.zeros(len(own), np.int64)
        tables = np.array(sizes, np.int64), np.array(slots, np.int64)
        if _write(codes, layout, *tables, first_slot, X, unseen):
            return {
                column: count for column, count in zip(self._columns, unseen.tolist(), strict=True) if count
            }
        return {}
