"""What is to be learned (`Problem`) and how (`Recipe`)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from models.data.frame import Frame, Label

Scale = Literal["standard", "minmax", "none"]

# What a date tells a model, besides its weekday and hour. Elapsed time never goes beyond the training period.
# safe:    elapsed time; and the month, if training saw the months in two different years
# seasons: elapsed time and the month
# cycles:  as safe, without elapsed time
DateUse = Literal["safe", "seasons", "cycles"]


@dataclass(frozen=True)
class Problem:
    """Labelled rows. Every array has one entry per row of `frame`."""

    frame: Frame
    target: np.ndarray  # int32 indices into `classes`; float64 values for regression
    classes: tuple[Label, ...] | None  # sorted; None for regression. A subset of rows may lack some.
    row_numbers: np.ndarray  # int64 positions in the caller's table, which may have lost unlabelled rows
    weights: np.ndarray | None = None  # float64, above zero
    groups: np.ndarray | None = None  # int32 codes; a group stays within one fold
    times: np.ndarray | None = None  # float64; orders forward-in-time folds

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: np.ndarray) -> "Problem":
        per_row = ("target", "row_numbers", "weights", "groups", "times")
        taken = {name: values[rows] for name in per_row if (values := getattr(self, name)) is not None}
        return replace(self, frame=self.frame.take(rows), **taken)


class TextOptions(NamedTuple):
    """Which terms a text column is split into."""

    ngrams: int = 2  # runs of up to this many words
    characters: bool = False  # also runs of characters within words
    max_terms: int = 200_000  # for each text column, whatever the number of rows
    embedding: bool = False  # a text is read by the recipe's sentence encoder, and not by its terms


LONGEST_NGRAM = 5
MOST_TERMS = 2_000_000


@dataclass(frozen=True)
class Recipe:
    """A classifier and the options that shape its fit, as the caller gave them."""

    classifier: str
    params: Mapping[str, Any] = field(default_factory=dict)  # only those given; defaults come later
    scale: Scale | None = None  # None: the algorithm's default
    polynomial: int | None = None
    pca: int | None = None
    text: Mapping[str, Any] | None = None  # the fields of TextOptions that were given
    class_weight: Literal["balanced"] | Mapping[str, float] | None = None  # keyed by a label's text
    positive: Label | None = None
    threshold: float | Mapping[str, float] | None = None  # or a wanted recall, precision or share
    costs: Mapping[str, float] | None = None  # false_positive and false_negative
    calibrate: bool = False
    monotone: Mapping[str, Literal["up", "down"]] | None = None  # by column of numbers
    dates: DateUse = "safe"
    both_ways: Sequence[str] = ()  # categories to use by their words too, and texts to use whole too
    pairs: bool = False  # gives an ensemble the target means of pairs of categories
    defaults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by classifier, for this table
    sentence_encoder: str | None = None  # the checksum of the one that is at hand
    max_encoded_cells: int = 200_000_000

    @property
    def embeds_text(self) -> bool:
        return self.sentence_encoder is not None and TextOptions(**self.text or {}).embedding
