"""What every block of an encoder receives and offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from models.data.encodings import Encoding, non_zeros
from models.data.frame import ColumnType, Frame
from models.data.problem import Recipe, Scale
from models.features.levels import Category, level_limits
from models.features.unknowns import Unknowns

# number:  the table's own number, or a date's elapsed days, perhaps shifted and scaled up or down
# flags:   0/1 columns of which at most one is 1, such as a category's levels
# codes:   one column of level codes
# terms:   a text's terms, each 0 where the text lacks it
# derived: any other numbers
Content: TypeAlias = Literal["number", "flags", "codes", "terms", "derived"]


class Span(NamedTuple):
    """Adjacent encoded columns that come from one table column, and hold the same sort of thing."""

    source: str  # the table column's name
    content: Content
    width: int = 1
    levels: Sequence[str | None] = ()  # what each code stands for; None is missing


@dataclass(frozen=True)
class TrainingRows:
    """The rows that blocks are fitted on, and the form in which the algorithm wants them."""

    frame: Frame
    target: np.ndarray  # class indices, or float64 values for regression
    weights: np.ndarray | None
    recipe: Recipe
    scale: Scale
    encoding: Encoding
    may_be_sparse: bool

    @cached_property
    def categories(self) -> list[Category]:
        """The levels of each column that is used whole, counted once for all the blocks that need them."""
        # Products are computed from dense factors, so they allow only as many levels as dense rows do.
        has_room = self.may_be_sparse and (self.recipe.polynomial or 1) == 1
        limits = level_limits(len(self.frame), self.encoding, has_room)
        places = self.frame.places("category")
        if self.encoding == "means":  # the other classifiers would show their users whole training texts
            places |= self.read_both_ways("text")
        return [
            Category.fit(name, column, self.frame.codes[:, column], self.frame.levels[column], limits)
            for name, column in places.items()
        ]

    def read_both_ways(self, type: ColumnType) -> dict[str, int]:
        """Return the `places` of the columns of this type that are used both whole and by their words."""
        places = self.frame.places(type)
        return {name: column for name, column in places.items() if name in self.recipe.both_ways}


class Block(ABC):
    """A fitted map from some of a frame's columns to adjacent columns of the encoded matrix.

    A block is a frozen dataclass, and its fields are what a version stores. It needs only the abstract
    members. Several blocks may read one column, and one block may read several.
    """

    kind: ClassVar[str]  # its name in stored versions, which must never change

    @classmethod
    @abstractmethod
    def fit(cls, rows: TrainingRows) -> Sequence["Block"]:
        """Return the blocks of this kind that these rows call for, which may be none."""

    @abstractmethod
    def spans(self) -> list[Span]:
        """Return where the block's columns come from and what they hold, in their order."""

    @abstractmethod
    def names(self) -> list[str]:
        """Return a name for each of the block's columns. A term's is "source:term"."""

    @abstractmethod
    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        """Fill X[:, start : start + width], which holds zeros. A row's values depend on no other row.

        Count in `unknowns` the cells to which training gives no meaning.
        """

    def sparse(self, frame: Frame, unknowns: Unknowns) -> csr_array:
        """Return what `write` writes, as a sparse matrix."""
        X = np.zeros((len(frame), self.width))
        self.write(frame, X, 0, unknowns)
        return non_zeros(X)

    def training_values(self, rows: TrainingRows) -> np.ndarray | None:
        """Return the (rows, width) values of the training rows, or None if they are encoded as any rows are.

        A block that learns from the target uses this to keep each row's own label out of its values.
        """
        return None

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each column's offset and scale: a value in its own units is encoded * scale + offset."""
        return np.zeros(self.width), np.ones(self.width)

    def known_levels(self) -> Sequence[Category]:
        """Return the table's columns that the block reads level by level, with the levels that it knows."""
        return ()

    @cached_property
    def width(self) -> int:
        return sum(span.width for span in self.spans())

    @property
    def is_mostly_zeros(self) -> bool:
        """Whether the block has so many empty cells that the whole matrix had better be sparse."""
        return False

    @property
    def cells_per_row(self) -> int:
        """Roughly how many of a row's cells a sparse matrix stores."""
        return self.width

    @property
    def cost_per_row(self) -> int:
        """How long a row takes beyond writing its cells, as so many multiply-adds."""
        return 0
