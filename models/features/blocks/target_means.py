"""A category of many levels, described to an ensemble by how often each level occurs and its mean target.

A training row's mean comes only from the rows before it in a fixed shuffle, so that no row sees its own
label. A later row's comes from all the training rows (Prokhorenkova and others, 2018).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import types

from models.data.frame import Frame
from models.features.block import Block, Span, TrainingRows
from models.features.levels import Category, CategoryWriter
from models.features.unknowns import Unknowns
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import ENCODED, FLOAT_MATRIX, INTEGERS

_FEW_LEVELS = 32  # one tree can set each of these apart, and without the noise of a running mean
_MOST_BINNED_LEVELS = 255  # a tree can tell no more apart
_MOST_MEANS = 16  # a category gets a mean for each class, up to this many of the commonest
_PRIOR_WEIGHT = 10.0  # a level's mean is shrunk as if this many more rows had the overall mean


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
        tables = []
        for category, slots in zip(categories, _training_slots(categories, rows.frame), strict=True):
            counts = np.bincount(slots + 1, minlength=category.size + 1)
            sums = np.array([np.bincount(slots + 1, summand, len(counts)) for summand in summands])
            tables.append(_statistics(counts, sums))
        return [cls(categories, np.concatenate(tables))]

    @cached_property
    def first_rows(self) -> np.ndarray:
        """The row of `table` that holds each category's slot 0. That of a new level, slot -1, precedes it."""
        sizes = np.array([category.size for category in self.categories])
        return np.cumsum(sizes + 1) - sizes

    def spans(self) -> list[Span]:
        return [Span(category.name, "derived", self.table.shape[1]) for category in self.categories]

    def names(self) -> list[str]:
        statistics = ["count", *(f"target mean {place}" for place in range(1, self.table.shape[1]))]
        return [f"{category.name} ({statistic})" for category in self.categories for statistic in statistics]

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        slots = self._writer.slots(frame.codes, frame.levels, unknowns)
        _write(slots, self.first_rows, self.table, X, start)

    def training_values(self, rows: TrainingRows) -> np.ndarray:
        summands = _summands(rows)
        shuffled = np.random.default_rng(0).permutation(len(rows.frame))
        values = []
        for slots in _training_slots(self.categories, rows.frame):
            check_deadline()
            values.append(_statistics(np.bincount(slots)[slots], _earlier_sums(summands, slots, shuffled)))
        return np.hstack(values)

    def known_levels(self) -> Sequence[Category]:
        return self.categories

    @cached_property
    def _writer(self) -> CategoryWriter:
        return CategoryWriter(self.categories, "codes")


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


def _training_slots(categories: Sequence[Category], frame: Frame) -> np.ndarray:
    """Return the (categories, rows) slots of the rows that the categories were fitted on."""
    return CategoryWriter(categories, "codes").slots(frame.codes, frame.levels, {}).T.astype(np.int32, "C")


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


def _earlier_sums(summands: np.ndarray, slots: np.ndarray, shuffled: np.ndarray) -> np.ndarray:
    """Return, for each row, the sums over the rows of its level that come before it in `shuffled`."""
    order = shuffled[np.argsort(slots[shuffled].astype(np.uint16), kind="stable")]  # 16 bits sort by radix
    counts = np.bincount(slots)
    level_start = np.repeat(np.cumsum(counts) - counts, counts)
    earlier = np.empty_like(summands)
    for sums, summand in zip(earlier, summands, strict=True):
        running = np.append(0.0, np.cumsum(summand[order]))
        sums[order] = running[:-1] - running[level_start]
    return earlier


def _statistics(counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Return (n, 1 + means): the counts, and the shrunk means that follow from sums of the `_summands`."""
    return np.column_stack([counts, *(sums[1:] / (sums[0] + _PRIOR_WEIGHT))])
