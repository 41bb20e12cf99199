"""A typed table in memory: what the reader produces and the feature encoders consume."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from models.errors import AnswerWarning

ColumnType = Literal["number", "category", "text", "date"]
Label = str | int | float | bool

MISSING_CODE = -1


def label_text(label: Label) -> str:
    """Return a label or a cell as JSON spells it, without quotes. Files, form fields and keys name it so."""
    if isinstance(label, bool):
        return "true" if label else "false"
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return str(label)


class Feature(NamedTuple):
    name: str
    type: ColumnType

    @property
    def is_coded(self) -> bool:
        return self.type in ("category", "text")


@dataclass(frozen=True, slots=True)
class Frame:
    """Columns in two blocks, each in the order of `features`.

    numbers: (rows, number and date features) float64, C order. NaN is missing; nothing is infinite.
        A date is seconds since 1970-01-01 UTC.
    codes: (rows, category and text features) int32, C order: an index into that column's `levels`,
        or MISSING_CODE. Levels are distinct, in no particular order, and need not all occur.
    """

    features: tuple[Feature, ...]
    numbers: np.ndarray
    codes: np.ndarray
    levels: tuple[Sequence[str], ...] = ()
    # What training has worked out from a column's levels. Frames taken from this one share it, as folds do.
    derived: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    warnings: tuple[AnswerWarning, ...] = ()  # about how the cells were read, for the answer to pass on

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: np.ndarray | slice) -> "Frame":
        if isinstance(rows, slice) or rows.dtype == bool:
            return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])
        return replace(self, numbers=self.numbers.take(rows, axis=0), codes=self.codes.take(rows, axis=0))
