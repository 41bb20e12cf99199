"""What the tree algorithms share: importance, and the sum of trees that is a forest or a boosted model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np

from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import Param
from models.data.column_meanings import ColumnMeanings
from models.numerics.ensembles.binning import Binned, Binning, fit_bins
from models.numerics.ensembles.shapley import expected_sums, shapley_values
from models.numerics.ensembles.trees import FEATURE, LEFT, Trees
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, parallel_map

MOST_ROWS = 2**31 - 1  # the largest value of a parameter that counts rows
MAX_DEPTH = Param(
    "max_depth",
    "integer",
    None,
    "The most splits on the way to a leaf; unset for no limit.",
    minimum=1,
    maximum=MOST_ROWS,
)
SPLITS = Param(
    "splits",
    "choice",
    "best",
    "Whether each column that a node tries offers its 'best' threshold, or a 'random' one.",
    choices=("best", "random"),
)

_LIGHTEST = 1e-12  # beside the heaviest row; a lighter one would vanish from sums
_TASK_ROWS = 2048
_TASK_COST = 1 << 27
_COST_PER_STEP = 16  # a step down a tree, or of a search for a bin, takes as long as this many multiply-adds
# Small trees take many rows at once. Setting out costs as much as walking some rows, and the rest are cheap.
_ROWS_AT_FULL_COST = 32
_NODES_PER_MULTIPLY_ADD = 8


@runtime_checkable
class HasGains(Protocol):
    def column_gains(self, width: int) -> np.ndarray:
        """Return how much the splits on each of the `width` encoded columns lowered the training loss."""


def bin_training(training: Training, seed: int) -> tuple[Binned, np.ndarray]:
    """Return the rows as features, and their weights scaled to average 1."""
    weights = training.weights_or_ones()
    weights = np.maximum(weights / weights.max(), _LIGHTEST)
    weights /= weights.mean()
    return fit_bins(training.X, training.level_counts, seed), weights


def importance(model: HasGains, meanings: ColumnMeanings) -> dict[str, Any]:
    """Return a model's gains as shares, for inspect: by table column, largest first, and by term."""
    gains = model.column_gains(len(meanings.sources))
    shares = gains / (gains.sum() or 1)
    by_source = zip(meanings.source_names, np.bincount(meanings.owners, shares).tolist(), strict=True)
    described: dict[str, Any] = {"importance": dict(sorted(by_source, key=lambda item: -item[1]))}
    if meanings.has_terms:
        described["terms"] = meanings.strongest_terms(np.arange(len(shares)), shares, "importance")
    return described


def without_unused_features(
    binning: Binning, trees: Trees, gains: np.ndarray
) -> tuple[Binning, Trees, np.ndarray]:
    """Return the first three fields of a `TreeSum`. This renumbers the features in `trees` itself."""
    is_used = np.bincount(trees.links[:, FEATURE], minlength=len(gains)) > 0
    trees.links[:, FEATURE] = (np.cumsum(is_used) - 1)[trees.links[:, FEATURE]]
    return binning.keep(np.flatnonzero(is_used)), trees, gains[is_used]


@dataclass(frozen=True)
class TreeSum:
    """A row's sums, one for each output, are `baseline` plus the values of the leaves that it reaches."""

    binning: Binning
    trees: Trees
    gains: np.ndarray  # (features,) how much the splits on each lowered the training loss
    baseline: np.ndarray  # (outputs,)
    n_classes: int  # 0 for regression

    @cached_property
    def cost_per_row(self) -> int:
        steps = len(self.trees) * (self.trees.mean_depth + 1)
        return int(_COST_PER_STEP * steps) + self._cost_beside_trees

    def cost_of(self, rows: int) -> int:
        """Return roughly the multiply-adds that so many rows take together."""
        if rows <= _ROWS_AT_FULL_COST or not self.trees.are_small:
            return rows * self.cost_per_row
        in_bulk = len(self.trees.links) // _NODES_PER_MULTIPLY_ADD + len(self.trees) + self._cost_beside_trees
        return _ROWS_AT_FULL_COST * self.cost_per_row + (rows - _ROWS_AT_FULL_COST) * in_bulk

    @cached_property
    def explanation_cost(self) -> int:
        """The cost of explaining one row, which visits every node of the trees that add to one output."""
        share = 1 / len(self.baseline) if self.trees.are_small else 1
        return int(len(self.trees.links) * (6 + share * _COST_PER_STEP * (4 + self.trees.mean_depth / 2)))

    def sums(self, X: np.ndarray) -> np.ndarray:
        """Return (n, outputs)."""
        rows = min(_TASK_ROWS, _TASK_COST // self.cost_per_row + 1)
        if len(X) <= rows:
            return self._sums(X)
        return np.concatenate(parallel_map(lambda block: self._sums(X[block]), blocks(len(X), rows)))

    def column_gains(self, width: int) -> np.ndarray:
        return np.bincount(self.binning.columns, self.gains, width)

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        return {
            "trees": len(self.trees),
            "leaves": int(np.count_nonzero(self.trees.links[:, LEFT] == 0)),
            "mean_depth": self.trees.mean_depth,
            **importance(self, meanings),
        }

    def explain(self, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        """Give each row's sum (for class 1 of two, else the best) as its mean plus a part for each column."""
        sums = self.sums(X)
        outputs = np.full(len(X), sums.shape[1] - 1) if self.n_classes == 2 else sums.argmax(axis=1)
        parts, labels = self._shapley(X, outputs, meanings), meanings.classes[-sums.shape[1] :]
        explanations = []
        for row, output in enumerate(outputs.tolist()):
            by_source = np.bincount(meanings.owners, parts[row]).tolist()
            explanation: dict[str, Any] = {"class": labels[output]} if labels else {}
            explanation |= {
                "score": float(sums[row, output]),
                "intercept": float(self._means[output]),
                "contributions": dict(zip(meanings.source_names, by_source, strict=True)),
            }
            if meanings.has_terms:  # naming a word that the row lacks would show the training rows' words
                own = np.flatnonzero(X[row])
                explanation["terms"] = meanings.strongest_terms(own, parts[row, own], "contribution")
            explanations.append(explanation)
        return explanations

    def _sums(self, X: np.ndarray) -> np.ndarray:
        check_deadline()
        sums = self.baseline.repeat(len(X)).reshape(len(self.baseline), len(X))
        self.trees.add_to(sums, self.binning.apply(X))
        return sums.T

    def _shapley(self, X: np.ndarray, outputs: np.ndarray, meanings: ColumnMeanings) -> np.ndarray:
        """Return the (n, d) Shapley values of each row's sum for its own one of the outputs.

        The players are the table's columns, except that each term of a text is one. A player's value stands
        at the first of its encoded columns.
        """
        firsts = np.unique(meanings.owners, return_index=True)[1]
        players = np.where(meanings.is_term, np.arange(X.shape[1]), firsts[meanings.owners])
        bins = self.binning.apply(X)
        return shapley_values(self.trees, players[self.binning.columns], X.shape[1], bins, outputs)

    @property
    def _cost_beside_trees(self) -> int:
        """The cost of finding a row's bins, and of starting its sums."""
        return 2 * _COST_PER_STEP * len(self.gains) + len(self.baseline)

    @cached_property
    def _means(self) -> np.ndarray:
        return self.baseline + expected_sums(self.trees, len(self.baseline))
