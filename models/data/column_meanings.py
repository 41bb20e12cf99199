"""What the encoded columns mean, so that a model can describe itself in the table's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.data.frame import Label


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
    # After PCA: encoded = (row in `base` - centre) @ components.T
    base: "ColumnMeanings | None" = None
    centre: np.ndarray | None = None
    components: np.ndarray | None = None

    @property
    def unprojected(self) -> "ColumnMeanings":
        return self.base or self

    def own_units(self, weights: np.ndarray, intercepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same linear functions, (m, d) and (m,), over `unprojected` columns in their own units."""
        if self.base is not None:
            weights = weights @ self.components
            return self.base.own_units(weights, intercepts - weights @ self.centre)
        own = np.divide(weights, self.scale, out=np.zeros_like(weights), where=self.scale != 0)
        return own, intercepts - own @ self.offset
