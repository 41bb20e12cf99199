"""A category's levels, and their look-up. Missing is a level, and so is the pool of rare ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import types
from scipy.sparse import csr_array

from models.data.encodings import UNSEEN_CODE, Encoding
from models.data.largest import largest
from models.features.unknowns import Unknowns
from models.features.vocabulary import occurrences, used_levels
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import CODES, ENCODED, INTEGER_MATRIX, INTEGERS

Levels = Sequence[Sequence[str]]  # of each column of a frame's codes

POOLED = "(rare levels)"
FEW_LEVELS = 100  # up to this many, every level is kept, and the category alone makes no matrix sparse
_UNSEEN = int(UNSEEN_CODE)
_SPARE_LEVELS = 256  # with this many more levels than cells, it pays to find those in use first

# How many levels of a category get a column or a code. None of these depends on the number of rows.
_SPARSE_LEVELS = 100_000
_CODED_LEVELS = 1000
_DENSE_LEVELS = 250
_RARE_SHARE = 1 / 5000  # in dense rows, a level in a smaller share of the rows is not worth its place


class LevelLimits(NamedTuple):
    """How many of a category's many levels may be kept, and in how many rows each must occur."""

    most_levels: int
    least_rows: int


def level_limits(rows: int, encoding: Encoding, sparse: bool) -> LevelLimits:
    if sparse:
        return LevelLimits(_SPARSE_LEVELS, 2)
    if encoding == "means":  # a level takes no column, and even one row's target is worth knowing
        return LevelLimits(_SPARSE_LEVELS, 1)
    most_levels = _DENSE_LEVELS if encoding in ("one-hot", "reference") else _CODED_LEVELS
    return LevelLimits(most_levels, max(2, int(rows * _RARE_SHARE)))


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

    name: str  # of the table's column
    column: int  # among the frame's codes
    kept: list[str]
    pooled: list[str]
    has_missing: bool
    new_share: float  # of later rows, how many may be expected to bring a new level

    @classmethod
    def fit(
        cls, name: str, column: int, codes: np.ndarray, levels: Sequence[str], limits: LevelLimits
    ) -> "Category":
        """Of many levels, keep the commonest `most_levels` among those in `least_rows` rows or more."""
        counts, missing = occurrences(codes, len(levels))
        # In alphabetical order, so that the order of the rows never decides a tie.
        used = np.array(sorted(np.flatnonzero(counts).tolist(), key=levels.__getitem__), np.int64)
        kept = used
        new_share = 0.0
        if len(used) > FEW_LEVELS:
            common = used[counts[used] >= limits.least_rows]
            kept = common[largest(counts[common], limits.most_levels)]
            # By Good and Turing's estimate, new levels will come as often as lone ones did.
            new_share = int(np.count_nonzero(counts == 1)) / len(codes)
        counts[kept] = 0
        pooled = [levels[code] for code in used[counts[used] > 0].tolist()]
        return cls(name, column, [levels[code] for code in kept.tolist()], pooled, missing > 0, new_share)

    @property
    def size(self) -> int:
        """The number of slots."""
        return len(self.kept) + bool(self.pooled) + self.has_missing

    @property
    def levels(self) -> list[str | None]:
        """The level in each slot; None is missing."""
        return [*self.kept, *[POOLED] * bool(self.pooled), *[None] * self.has_missing]

    def slots(self) -> _Slots:
        slots = _Slots(dict.fromkeys(self.pooled, len(self.kept)))
        slots.update(zip(self.kept, range(len(self.kept)), strict=True))
        return slots


@typed_kernel(
    (CODES, INTEGER_MATRIX, INTEGERS, INTEGERS, types.int64, ENCODED, types.int64, types.int64[::1])
)
def _write(
    codes: np.ndarray,
    layout: np.ndarray,
    level_counts: np.ndarray,
    slots: np.ndarray,
    first_slot: int,
    X: np.ndarray,
    start: int,
    unseen: np.ndarray,
) -> bool:
    """Write the categories into X, count each one's unseen cells, and return whether there are any.

    `layout` has, for each category, its column in `codes`, its first column counted from `start`, and its
    slots for a missing cell and for a new level. `slots` holds the slot of each of the frame's levels,
    category after category.
    """
    any_unseen = False
    for row in range(len(codes)):
        base = 0
        for index in range(len(layout)):
            code = codes[row, layout[index, 0]]
            column = start + layout[index, 1]
            slot = slots[base + code] if code >= 0 else layout[index, 2]
            base += level_counts[index]
            if slot == _UNSEEN:
                slot = layout[index, 3]
                unseen[index] += 1
                any_unseen = True
            if first_slot < 0:
                X[row, column] = slot
            elif slot >= first_slot:
                X[row, column + slot - first_slot] = 1.0
    return any_unseen


class CategoryWriter:
    """Looks up the cells of several categories in one pass, and counts in `unknowns` those never seen."""

    def __init__(self, categories: Sequence[Category], encoding: Encoding) -> None:
        self.one_hot = encoding in ("one-hot", "reference")
        self.first_slot = int(encoding == "reference") if self.one_hot else -1  # the first with a column
        self._categories = categories
        self._columns = [category.column for category in categories]
        self._layout = np.empty((len(categories), 4), np.int64)
        self._width = 0
        for index, category in enumerate(categories):
            missing = category.size - 1 if category.has_missing else _UNSEEN
            # Where training pooled lone levels, a new level is one more of them.
            new = len(category.kept) if category.new_share and category.pooled else _UNSEEN
            self._layout[index] = category.column, self._width, missing, new
            self._width += category.size - self.first_slot if self.one_hot else 1
        self._side_by_side = self._layout.copy()
        self._side_by_side[:, 1] = range(len(categories))

    def write(self, codes: np.ndarray, levels: Levels, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        """Fill the categories' columns of X, which begin at `start` and must hold zeros."""
        self._write(codes, levels, self._layout, self.first_slot, X, start, unknowns)

    def slots(self, codes: np.ndarray, levels: Levels, unknowns: Unknowns) -> np.ndarray:
        """Return (rows, categories): each cell's slot as a float, or UNSEEN_CODE if it has none."""
        slots = np.empty((len(codes), len(self._columns)))
        self._write(codes, levels, self._side_by_side, -1, slots, 0, unknowns)
        return slots

    def sparse(self, codes: np.ndarray, levels: Levels, unknowns: Unknowns) -> csr_array:
        """Return the one-hot columns alone."""
        slots = self.slots(codes, levels, unknowns)
        has_column = slots >= self.first_slot
        indices = (slots + (self._layout[:, 1] - self.first_slot))[has_column].astype(np.int32)
        indptr = np.zeros(len(codes) + 1, np.int32)
        np.cumsum(has_column.sum(axis=1), out=indptr[1:])
        return csr_array((np.ones(len(indices)), indices, indptr), shape=(len(codes), self._width))

    @cached_property
    def _slots(self) -> list[_Slots]:
        return [category.slots() for category in self._categories]

    def _write(
        self,
        codes: np.ndarray,
        levels: Levels,
        layout: np.ndarray,
        first_slot: int,
        X: np.ndarray,
        start: int,
        unknowns: Unknowns,
    ) -> None:
        codes = np.ascontiguousarray(codes)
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
        if _write(codes, layout, *tables, first_slot, X, start, unseen):
            for category, count in zip(self._categories, unseen.tolist(), strict=True):
                if count:
                    unknowns["level", category.name] = count
