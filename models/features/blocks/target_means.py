"""A category of many levels, described to an ensemble by how often each level occurs and its mean target.

A training row's mean comes only from the rows before it in a fixed shuffle, so that no row sees its own
label. A later row's comes from all the training rows (Prokhorenkova and others, 2018). Likewise, a training
row does not count itself, so a level that only it has looks just as a new level will.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numba import types

from models.data.frame import Frame
from models.features.block import Block, Span, TrainingRows
from models.features.levels import Category, CategoryWriter
from models.features.unknowns import Unknowns
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import ENCODED, FLOAT_MATRIX, INTEGERS

_FEW_LEVELS = 32  # one tree can set each of so many levels apart, and without the noise of a running mean
_MOST_BINNED_LEVELS = 255  # a tree can tell no more apart
_MOST_MEANS = 16  # a category gets a mean for each class, up to this many of the commonest
# A level's mean is shrunk as if this many more rows had the overall mean. That can be light, since the count
# beside it tells a tree how far to trust it.
_PRIOR_WEIGHT = 2.0
_MOST_PAIRS = 10
_MOST_PAIR_CELLS = 4_000_000  # nearly every row may bring a new pair of levels, which the model must store


@typed_kernel((FLOAT_MATRIX, INTEGERS, FLOAT_MATRIX, ENCODED, types.int64))
def _write(slots: np.ndarray, first_rows: np.ndarray, table: np.ndarray, X: np.ndarray, start: int) -> None:
    """Copy each cell's row of `table` into X, from column `start` on."""
    for row in range(len(slots)):
        column = start
        for category in range(len(first_rows)):
            entry = first_rows[category] + np.int64(slots[row, category])
            for statistic in range(table.shape[1]):
                X[row, column] = table[entry, statistic]
                column += 1


@dataclass(frozen=True)
class TargetMeans(Block):
    """For each category in turn, its level's count of rows and then its means, less the overall ones."""

    categories: tuple[Category, ...]
    table: np.ndarray  # (levels, 1 + means): for each category, zeros for a new level and a row for each slot

    kind = "target_means"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["TargetMeans"]:
        categories = tuple(category for category in rows.categories if _needs_means(category, rows))
        if not categories:
            return []
        summands = _summands(rows)
        tables = [_table(slots + 1, summands) for slots in _training_slots(categories, rows.frame).T]
        return [cls(categories, np.concatenate(tables))]

    @cached_property
    def first_rows(self) -> np.ndarray:
        """The row of `table` that holds each category's slot 0. That of a new level, slot -1, precedes it."""
        sizes = np.array([category.size for category in self.categories])
        return np.cumsum(sizes + 1) - sizes

    def spans(self) -> list[Span]:
        return [Span(category.name, "derived", self.table.shape[1]) for category in self.categories]

    def names(self) -> list[str]:
        return _names([category.name for category in self.categories], self.table)

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        slots = self._writer.slots(frame.codes, frame.levels, unknowns)
        _write(slots, self.first_rows, self.table, X, start)

    def training_values(self, rows: TrainingRows) -> np.ndarray:
        return _from_earlier_rows(_training_slots(self.categories, rows.frame).T, rows)

    def known_levels(self) -> Sequence[Category]:
        return self.categories

    @cached_property
    def _writer(self) -> CategoryWriter:
        return CategoryWriter(self.categories, "codes")


@dataclass(frozen=True)
class PairMeans(Block):
    """As `TargetMeans`, for pairs of such categories. Trees cannot work a pair out from its two means."""

    categories: tuple[Category, ...]
    pairs: np.ndarray  # (2, pairs): the places of each pair's two categories, the wider one first
    keys: np.ndarray  # ascending: the pairs of levels that training saw; see `key_terms`
    table: np.ndarray  # (1 + keys, 1 + means): zeros for a new pair of levels, and then a row for each key

    kind = "pair_means"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["PairMeans"]:
        if not rows.recipe.pairs:
            return []
        summands = _summands(rows)
        wide = [category for category in rows.categories if _needs_means(category, rows)]
        wide.sort(key=lambda category: category.size, reverse=True)
        # All the pairs among the widest few come before any pair with a narrower one.
        ranked = sorted(combinations(range(len(wide[: _MOST_PAIRS + 1])), 2), key=lambda pair: pair[1])
        chosen = ranked[: min(_MOST_PAIRS, _MOST_PAIR_CELLS // summands.size)]
        if not chosen:
            return []
        pairs = np.array(chosen).T
        categories = tuple(wide[: pairs.max() + 1])
        by_row = _pair_keys(_training_slots(categories, rows.frame), categories, pairs)
        keys, places = np.unique(by_row.T.ravel(), return_inverse=True)
        return [cls(categories, pairs, keys, _table(places + 1, np.tile(summands, len(chosen))))]

    def spans(self) -> list[Span]:
        # Explanations are by the table's columns, so a pair counts for the one with more levels.
        return [Span(self.categories[wider].name, "derived", self.table.shape[1]) for wider in self.pairs[0]]

    def names(self) -> list[str]:
        names = [category.name for category in self.categories]
        return _names([f"{names[wider]}*{names[other]}" for wider, other in self.pairs.T], self.table)

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        entries = self._entries(self._writer.slots(frame.codes, frame.levels, {}).astype(np.int64))
        X[:, start : start + self.width] = self.table[entries].reshape(len(X), self.width)

    def training_values(self, rows: TrainingRows) -> np.ndarray:
        return _from_earlier_rows(self._entries(_training_slots(self.categories, rows.frame)).T, rows)

    def _entries(self, slots: np.ndarray) -> np.ndarray:
        """Return (rows, pairs): the rows of `table` for these (rows, categories) slots."""
        keys = _pair_keys(slots, self.categories, self.pairs)
        after = np.searchsorted(self.keys, keys, "right")
        return after * (self.keys[after - 1] == keys)

    @cached_property
    def _writer(self) -> CategoryWriter:
        return CategoryWriter(self.categories, "codes")


def key_terms(categories: Sequence[Category], pairs: np.ndarray) -> tuple[int, np.ndarray]:
    """Return `radix` and each pair's `base`: a key is base + first slot * radix + second slot.

    That is the number whose three digits are the pair's place and its two slots plus 1, as a slot may be -1.
    """
    radix = max(category.size for category in categories) + 1
    return radix, np.arange(pairs.shape[1]) * radix**2 + radix + 1


def _pair_keys(slots: np.ndarray, categories: Sequence[Category], pairs: np.ndarray) -> np.ndarray:
    radix, bases = key_terms(categories, pairs)
    return bases + slots[:, pairs[0]] * radix + slots[:, pairs[1]]


def means_suffice(category: Category, rows: TrainingRows) -> bool:
    """Return whether a category's means take the place of its codes. They do unless some class has none."""
    return _needs_means(category, rows) and len(_classes(rows.target)) <= _MOST_MEANS


def _needs_means(category: Category, rows: TrainingRows) -> bool:
    if rows.encoding != "means" or category.size <= _FEW_LEVELS:
        return False
    return category.size > _MOST_BINNED_LEVELS or len(_classes(rows.target)) <= _MOST_MEANS


def _classes(target: np.ndarray) -> np.ndarray:
    """Return the classes that occur, the commonest first. Regression has none."""
    if target.dtype.kind == "f":
        return np.empty(0, np.int64)
    counts = np.bincount(target)
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]


def _names(titles: Sequence[str], table: np.ndarray) -> list[str]:
    statistics = ["count", *(f"target mean {place}" for place in range(1, table.shape[1]))]
    return [f"{title} ({statistic})" for title in titles for statistic in statistics]


def _training_slots(categories: Sequence[Category], frame: Frame) -> np.ndarray:
    """Return the (rows, categories) slots of the rows that the categories were fitted on."""
    return CategoryWriter(categories, "codes").slots(frame.codes, frame.levels, {}).astype(np.int64)


def _summands(rows: TrainingRows) -> np.ndarray:
    """Return (1 + means, rows): the weights, scaled to average 1, and each weighted, centred target."""
    weights = np.ones(len(rows.target)) if rows.weights is None else rows.weights / rows.weights.max()
    weights /= weights.mean()
    classes = _classes(rows.target)
    if len(classes) == 0:
        targets = [rows.target]
    elif len(classes) <= 2:  # one mean tells the other
        targets = [rows.target == classes.max()]
    else:
        targets = [rows.target == label for label in classes[:_MOST_MEANS]]
    return np.array([weights, *(weights * (each - np.average(each, weights=weights)) for each in targets)])


def _table(levels: np.ndarray, summands: np.ndarray) -> np.ndarray:
    """Return the statistics of each level from 0 on, given each row's level."""
    return _statistics(np.bincount(levels), np.array([np.bincount(levels, summand) for summand in summands]))


def _from_earlier_rows(columns: Iterable[np.ndarray], rows: TrainingRows) -> np.ndarray:
    """Return the training rows' statistics for each of these columns of levels, side by side."""
    summands = _summands(rows)
    shuffled = np.random.default_rng(0).permutation(len(rows.frame))
    values = []
    for levels in columns:
        check_deadline()
        other_rows = np.bincount(levels)[levels] - 1
        values.append(_statistics(other_rows, _earlier_sums(summands, levels, shuffled)))
    return np.hstack(values)


def _earlier_sums(summands: np.ndarray, levels: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Return, for each row, the sums over the rows of its level that come before it in `shuffled`."""
    counts = np.bincount(levels)
    narrow = levels.astype(np.min_scalar_type(len(counts)))  # up to 16 bits, numpy sorts in linear time
    order = shuffled[np.argsort(narrow[shuffled], kind="stable")]
    level_start = np.repeat(np.cumsum(counts) - counts, counts)
    earlier = np.empty_like(summands)
    for sums, summand in zip(earlier, summands, strict=True):
        running = np.append(0.0, np.cumsum(summand[order]))
        sums[order] = running[:-1] - running[level_start]
    return earlier


def _statistics(counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Return (n, 1 + means): the counts, and the shrunk means that follow from sums of the `_summands`."""
    return np.column_stack([counts, *(sums[1:] / (sums[0] + _PRIOR_WEIGHT))])
