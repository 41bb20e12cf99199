"""A typed table in memory: what the reader produces and the feature encoders consume."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from models.errors import AnswerWarning

ColumnType = Literal["number", "category", "text", "date", "vector"]
Label = str | int | float | bool

MISSING_CODE = -1

_Derived = TypeVar("_Derived")
_deriving = threading.Lock()  # folds that start together wait for one of them to do the work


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
        return self.type in ("category", "text", "vector")


@dataclass(frozen=True, slots=True)
class Frame:
    """Columns in two blocks, each in the order of `features`.

    numbers: (rows, number and date features) float64, C order. NaN is missing; nothing is infinite.
        A date is seconds since 1970-01-01 UTC.
    codes: (rows, category, text and vector features) int32, C order: an index into that column's `levels`,
        or MISSING_CODE. Levels are distinct, in no particular order, and need not all occur. Those of a
        vector are described in `models.data.vectors`.
    """

    features: tuple[Feature, ...]
    numbers: np.ndarray
    codes: np.ndarray
    levels: tuple[Sequence[str], ...] = ()
    # What `derive` has worked out. Frames taken from this one share it, as folds do.
    derived: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    warnings: tuple[AnswerWarning, ...] = ()  # about how the cells were read, for the answer to pass on

    def __len__(self) -> int:
        return len(self.numbers)

    def places(self, *types: ColumnType) -> dict[str, int]:
        """Return the features of these types by name, each with its column in `numbers` or in `codes`."""
        numbered = [feature for feature in self.features if not feature.is_coded]
        coded = [feature for feature in self.features if feature.is_coded]
        return {
            feature.name: column
            for features in (numbered, coded)
            for column, feature in enumerate(features)
            if feature.type in types
        }

    def derive(self, column: int, key: Hashable, compute: Callable[[Sequence[str]], _Derived]) -> _Derived:
        """Return compute(levels) for a column of `codes`, worked out once for all folds and candidates.

        This is for what needs no fitting, such as splitting texts. `key` tells one computation from another.
        """
        with _deriving:
            if (result := self.already_derived(column, key)) is None:
                result = compute(self.levels[column])
                self.derived[column, key] = self.levels[column], result
        return result

    def already_derived(self, column: int, key: Hashable) -> Any:
        """Return what `derive` has worked out for these very levels, or None."""
        levels, result = self.derived.get((column, key), (None, None))
        return result if levels is self.levels[column] else None

    def take(self, rows: np.ndarray | slice) -> "Frame":
        if isinstance(rows, slice) or rows.dtype == bool:
            return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])
        return replace(self, numbers=self.numbers.take(rows, axis=0), codes=self.codes.take(rows, axis=0))
