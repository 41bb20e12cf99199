"""Random forests and extra trees: the mean of deep trees, each grown on random rows and columns."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training
from models.algorithms.shared.params import SEED, Param, Params
from models.algorithms.shared.trees import (
    MAX_DEPTH,
    MOST_ROWS,
    SPLITS,
    TreeSum,
    bin_training,
    without_unused_features,
)
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning
from models.numerics.ensembles.forest import Settings, draw_rows, grow_tree
from models.numerics.ensembles.forest_splits import Examples
from models.numerics.ensembles.trees import Tree, Trees
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, free_threads, parallel_map

# These two bound a forest's size, however many rows the table has.
_MOST_DRAWS = 200_000  # of rows, for one tree
_DRAWS_PER_LEAF_ROW = 20_000

_PRIOR = 0.005  # the part of each probability that is the class's overall share, so that none is 0
_MOST_SCORED = 10_000  # rows in the out-of-bag score

PARAMS = (
    Param("trees", "integer", 100, "How many trees are averaged.", minimum=1, maximum=2000),
    Param(
        "max_features",
        "number",
        None,
        "The share of the columns that each node tries, or 'sqrt' of their count. "
        "Unset: 'sqrt' for classes, a third for regression.",
        above=0,
        maximum=1,
        choices=("sqrt",),
    ),
    Param(
        "min_samples_leaf",
        "integer",
        None,
        "The fewest distinct rows in a leaf. Unset: 1 for each 20,000 rows, and 10 at most.",
        minimum=1,
        maximum=MOST_ROWS,
        search=(None, 5),
    ),
    MAX_DEPTH,
    replace(SPLITS, search=("best", "random")),
    Param("bootstrap", "boolean", True, "Whether each tree's rows are drawn with replacement."),
    SEED,
)


@dataclass(frozen=True)
class Forest(TreeSum):
    """A fitted forest, whose trees add up to the class probabilities or to the predicted value."""

    max_features: float
    min_samples_leaf: int
    out_of_bag_rows: int
    out_of_bag_score: float | None  # accuracy, or R2

    converged = True

    def warnings(self) -> list[AnswerWarning]:
        return []

    def predict(self, X: np.ndarray) -> Outputs:
        sums = np.ascontiguousarray(self.sums(X))
        if not self.n_classes:
            return Outputs(values=sums[:, 0])
        return Outputs(probabilities=sums / sums.sum(axis=1, keepdims=True))  # rounding may take one past 1

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        score = {"rows": self.out_of_bag_rows, "accuracy" if self.n_classes else "r2": self.out_of_bag_score}
        return super().inspect(meanings) | {"out_of_bag": score if self.out_of_bag_rows else None}


def fit(training: Training, params: Params) -> Forest:
    binned, weights = bin_training(training, params["seed"])
    (features, rows) = binned.bins.shape
    n_classes = training.n_classes
    y = training.y
    if n_classes:
        baseline = _PRIOR * np.bincount(y, weights) / rows
        examples = Examples(binned.bins, binned.unordered, y.astype(np.uint32), np.ones(rows), n_classes)
    else:
        baseline = np.array([np.average(y, weights=weights)])
        examples = Examples(binned.bins, binned.unordered, np.zeros(rows, np.uint32), y - baseline, 1)
    draws = min(rows, _MOST_DRAWS)
    share = params["max_features"] or ("sqrt" if n_classes else 1 / 3)
    settings = Settings(
        max(round(math.sqrt(features) if share == "sqrt" else share * features), 1),
        params["min_samples_leaf"] or math.ceil(draws / _DRAWS_PER_LEAF_ROW),
        params["max_depth"] or rows,
        params["splits"] == "random",
    )
    tree_weight = (1 - _PRIOR if n_classes else 1) / params["trees"]
    scored = np.sort(np.random.default_rng(params["seed"]).permutation(rows)[:_MOST_SCORED])

    def grow(index: int) -> tuple[Tree, np.ndarray, np.ndarray]:
        check_deadline()
        key = (params["seed"] << 32) + index
        drawn, drawn_weights = draw_rows(weights, draws, params["bootstrap"], key)
        tree, gains = grow_tree(examples, settings, drawn, drawn_weights, key)
        np.multiply(tree.values, tree_weight, out=tree.values)
        return tree, gains, drawn_weights[scored] > 0

    grown, gains, in_bag = zip(*parallel_map(grow, range(params["trees"])), strict=True)
    trees = Trees.join(grown)
    has_answer, means = _out_of_bag(trees, binned.bins.take(scored, axis=1), np.array(in_bag), len(baseline))
    scored = scored[has_answer]
    return Forest(
        *without_unused_features(binned.binning, trees, np.sum(gains, axis=0)),
        baseline,
        n_classes,
        settings.features_tried / features,
        settings.min_samples_leaf,
        len(scored),
        _score(means + baseline[:, None], y[scored], weights[scored], n_classes),
    )


def _out_of_bag(
    trees: Trees, bins: np.ndarray, in_bag: np.ndarray, n_outputs: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return which rows some tree did not draw, and their (outputs, n) mean values over such trees."""

    def sums_of(rows: slice) -> np.ndarray:
        sums = np.zeros((n_outputs, rows.stop - rows.start))
        trees.add_to(sums, bins[:, rows].copy(), in_bag[:, rows].copy())
        return sums

    sums = np.hstack(parallel_map(sums_of, blocks(bins.shape[1], math.ceil(bins.shape[1] / free_threads()))))
    shares = 1 - in_bag.mean(axis=0)
    return shares > 0, sums[:, shares > 0] / shares[shares > 0]


def _score(means: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int) -> float | None:
    """Return the weighted accuracy, or R2, of (outputs, n) answers. None if it is not defined."""
    if not len(y):
        return None
    if n_classes:
        return float(np.average(means.argmax(axis=0) == y, weights=weights))
    variation = np.sum(weights * (y - np.average(y, weights=weights)) ** 2)
    return float(1 - np.sum(weights * (y - means[0]) ** 2) / variation) if np.ptp(y) and variation else None


ALGORITHM = Algorithm(
    name="forest",
    summary="A random forest, or extra trees: accurate with little tuning, and hard to overfit.",
    params=PARAMS,
    fit=fit,
    model_type=Forest,
    signed=False,
    probabilistic=True,
    regression=True,
    explains_class_1=True,
    default_scale="none",
    encoding=lambda params: "means",
)
