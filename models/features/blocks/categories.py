"""Category columns: one-hot, or level codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from models.data.encodings import Encoding
from models.data.frame import Frame
from models.features.block import Block, Span, TrainingRows
from models.features.blocks.target_means import means_suffice
from models.features.levels import FEW_LEVELS, Category, CategoryWriter
from models.features.unknowns import Unknowns


@dataclass(frozen=True)
class Categories(Block):
    """All the categories of a table, in one block so that one pass over the rows writes them."""

    categories: tuple[Category, ...]
    encoding: Encoding

    kind = "categories"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["Categories"]:
        categories = tuple(category for category in rows.categories if not means_suffice(category, rows))
        return [cls(categories, rows.encoding)] if categories else []

    @cached_property
    def writer(self) -> CategoryWriter:
        return CategoryWriter(self.categories, self.encoding)

    def spans(self) -> list[Span]:
        if not self.writer.one_hot:
            return [Span(category.name, "codes", levels=category.levels) for category in self.categories]
        return [Span(each.name, "flags", each.size - self.writer.first_slot) for each in self.categories]

    def names(self) -> list[str]:
        if not self.writer.one_hot:
            return [self.title(category) for category in self.categories]
        return [
            f"{self.title(category)}={'(missing)' if level is None else level}"
            for category in self.categories
            for level in category.levels[self.writer.first_slot :]
        ]

    def title(self, category: Category) -> str:
        """Return what the names of a category's columns begin with."""
        return category.name

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        self.writer.write(frame.codes, frame.levels, X, start, unknowns)

    def sparse(self, frame: Frame, unknowns: Unknowns) -> csr_array:
        return self.writer.sparse(frame.codes, frame.levels, unknowns)

    def known_levels(self) -> Sequence[Category]:
        return self.categories

    @property
    def is_mostly_zeros(self) -> bool:
        return any(len(category.kept) > FEW_LEVELS for category in self.categories)

    @property
    def cells_per_row(self) -> int:
        return len(self.categories)
