"""What the encoded columns mean, so that a model can describe itself in the table's own terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from models.data.frame import Label
from models.data.largest import largest

LISTED_TERMS = 20


@dataclass(frozen=True)
class ColumnMeanings:
    """Names and units of the d encoded columns, the classes and the training rows."""

    names: Sequence[str]  # "tenure", "Contract=One year", "pc1"
    sources: Sequence[str]  # the table column behind each; a derived column stands for itself
    offset: np.ndarray  # (d,) a value in the column's own units is encoded * scale + offset
    scale: np.ndarray  # (d,) 0 for a constant column, which is encoded as 0
    levels: Sequence[Sequence[str | None] | None]  # for a column of codes, its levels (None is missing)
    classes: Sequence[Label]  # in the order of the model's class indices; empty for regression
    row_numbers: np.ndarray  # each training row's number in the caller's table
    terms: Sequence[str | None] = ()  # for a column of a text, its term; may be empty if there is no text
    measured_from: np.ndarray | None = None  # see `mean`
    dates: Collection[int] = ()  # the columns whose own units are a date's days since 1970
    # After PCA: encoded = (row in `base` - centre) @ components.T
    base: "ColumnMeanings | None" = None
    centre: np.ndarray | None = None
    components: np.ndarray | None = None

    @property
    def unprojected(self) -> "ColumnMeanings":
        return self.base or self

    @cached_property
    def mean(self) -> np.ndarray:
        """The encoded row that a linear model's explanations are measured from: its mean training row."""
        return np.zeros(len(self.names)) if self.measured_from is None else self.measured_from

    @cached_property
    def source_names(self) -> list[str]:
        """The distinct `sources`, in order."""
        return list(dict.fromkeys(self.sources))

    @cached_property
    def owners(self) -> np.ndarray:
        """For each encoded column, the place of its source in `source_names`."""
        places = {source: place for place, source in enumerate(self.source_names)}
        return np.array([places[source] for source in self.sources])

    @cached_property
    def is_term(self) -> np.ndarray:
        """For each encoded column, whether it is a term of a text. It is then 0 where the term is absent."""
        return np.array([term is not None for term in self.terms or [None] * len(self.names)])

    @cached_property
    def has_terms(self) -> bool:
        return bool(self.is_term.any())

    def strongest_terms(self, columns: np.ndarray, amounts: np.ndarray, key: str) -> list[dict[str, Any]]:
        """List the terms among some encoded columns whose `amounts` are largest in size, as JSON values."""
        counted = self.is_term[columns] & (amounts != 0)
        columns, amounts = columns[counted], amounts[counted]
        strongest = largest(np.abs(amounts), LISTED_TERMS)
        strongest = strongest[np.argsort(-np.abs(amounts[strongest]), kind="stable")]
        return [
            {"column": self.sources[column], "term": self.terms[column], key: amount}
            for column, amount in zip(columns[strongest].tolist(), amounts[strongest].tolist(), strict=True)
        ]

    def own_units(self, weights: np.ndarray, intercepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Restate linear functions, (m, d) and (m,), over the `unprojected` columns in their own units."""
        if self.base is not None:
            weights = weights @ self.components
            return self.base.own_units(weights, intercepts - weights @ self.centre)
        own = np.divide(weights, self.scale, out=np.zeros_like(weights), where=self.scale != 0)
        return own, intercepts - own @ self.offset
