"""The fitted tree."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.algorithms.tree import description
from models.algorithms.tree.nodes import MEAN, Nodes
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning
from models.numerics.tree.walk import leaf_probabilities

_COST_PER_LEVEL = 10


@dataclass(frozen=True)
class Tree(Nodes):
    """The nodes, with the methods that every model has."""

    converged = True

    @property
    def cost_per_row(self) -> int:
        return _COST_PER_LEVEL * len(self.links).bit_length() + self.n_classes

    def warnings(self) -> list[AnswerWarning]:
        return []

    def predict(self, X: np.ndarray) -> Outputs:
        leaves = self.leaves_of(X)
        if not self.n_classes:
            return Outputs(values=self.statistics[MEAN].take(leaves))
        shares = self.class_starts, self.classes, self.shares
        return Outputs(probabilities=leaf_probabilities(leaves, *shares, self.n_classes))

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        return description.inspect(self, meanings)

    def outline(self, meanings: ColumnMeanings) -> dict[str, Any]:
        return description.outline(self, meanings)

    def explain(self, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        return description.explain(self, X, meanings)
