"""Grows one deep tree from the training rows, and prunes it to the tree that each candidate asks for."""

from collections.abc import Sequence

import numpy as np

from models.algorithms.shared.contract import Outputs, Training, Trial
from models.algorithms.shared.params import Params
from models.algorithms.tree.model import Tree
from models.algorithms.tree.nodes import GAIN, IMPURITY, MEAN, ROWS, WEIGHT
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.tree import pruning, scan
from models.numerics.tree.growth import grow, midpoints
from models.numerics.tree.leaves import class_shares
from models.numerics.tree.walk import (
    COLUMN,
    KIND,
    LEAF,
    MET_MISSING,
    RIGHT,
    SUBSET,
    descend,
    leaf_probabilities,
)

CRITERIA = {"entropy": scan.ENTROPY, "gini": scan.GINI, "squared-error": scan.SQUARED_ERROR}

_CACHED_NODES = 8192  # stay in the cache while each of their fields is read
_LIGHTEST = 1e-100  # beside a heaviest row of about 1: no weight, nor its square, may round to zero


class Growth:
    """A tree grown far enough for all `candidates`, which share a criterion, least leaf size and seed."""

    def __init__(self, training: Training, candidates: Sequence[Params]) -> None:
        shared, rows = candidates[0], len(training.y)
        self._training = training
        self._criterion = shared["criterion"] or ("entropy" if training.n_classes else "squared-error")
        self._target = _target(training, CRITERIA[self._criterion], shared["min_samples_leaf"])
        self._grown = grow(
            training.X,
            training.level_counts > 0,
            self._target,
            training.n_classes,
            max(min(each["max_depth"] or rows, (each["max_leaves"] or rows) - 1) for each in candidates),
            max(min(each["min_samples_split"] for each in candidates), 2 * shared["min_samples_leaf"]),
            shared["seed"],
        )
        nodes = self._grown.nodes
        self._split_rows = (nodes["end"] - nodes["start"]) * (nodes["kind"] != LEAF)  # 0 at a leaf
        self._depths = nodes["depth"].copy()

    def tree(self, params: Params) -> Tree:
        grown, splits = self._grown, self._splits(params)
        kept = pruning.reachable(splits, grown.right)
        nodes = grown.nodes if (whole := kept.all()) else grown.nodes.take(np.flatnonzero(kept))
        splits, right = splits[kept], grown.right if whole else (np.cumsum(kept) - 1)[grown.right[kept]]
        links, thresholds, level_starts, levels = self._routes(nodes, splits, right)
        statistics, total = np.empty((5, len(nodes))), nodes["weight"][0]

        def describe(block: slice) -> None:
            part = nodes[block]
            statistics[ROWS, block] = part["end"] - part["start"]
            statistics[WEIGHT, block] = part["weight"] / total
            statistics[IMPURITY, block] = part["cost"] / part["weight"]
            statistics[GAIN, block] = part["gain"] * splits[block] / total
            statistics[MEAN, block] = part["mean"]

        parallel_map(describe, blocks(len(nodes), _CACHED_NODES))
        return Tree(
            self._criterion,
            self._training.n_classes,
            links,
            thresholds,
            statistics,
            level_starts,
            levels,
            *self._classes(nodes, ~splits),
            weighted=len(self._target.weights) > 0,
        )

    def deepest_nodes(self, X: np.ndarray) -> np.ndarray:
        """Return each row's leaf in the unpruned tree, from which its leaf in any pruned one follows."""
        return descend(X, *self._routes(self._grown.nodes, self._split_rows > 0, self._grown.right))

    def trial(self, candidate: int, params: Params, deepest: np.ndarray) -> Trial:
        """Return what `tree(params)` predicts for the rows that have these `deepest_nodes`."""
        nodes, n_classes = self._grown.nodes, self._training.n_classes
        leaves, reached = pruning.cut_leaves(self._splits(params), self._grown.right, deepest)
        if not n_classes:
            return Trial(candidate, Outputs(values=nodes["mean"][leaves][reached]), True)
        shares = class_shares(self._grown.rows, nodes["start"][leaves], self._target, n_classes)
        probabilities = leaf_probabilities(reached, *shares, n_classes)
        return Trial(candidate, Outputs(probabilities=probabilities), True)

    def _routes(self, nodes: np.ndarray, splits: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the arrays that `descend` takes: links, thresholds, level starts and levels."""
        X = np.ascontiguousarray(self._training.X)
        links, thresholds = np.empty((len(nodes), 4), np.int32), np.empty(len(nodes))

        def route(block: slice) -> None:
            part, is_split = nodes[block], splits[block]
            links[block, KIND] = kinds = np.where(is_split, part["kind"], LEAF)
            links[block, COLUMN] = part["column"] * is_split
            links[block, RIGHT] = right[block] * is_split
            links[block, MET_MISSING] = part["met_missing"] * is_split
            thresholds[block] = midpoints(X, part, kinds < SUBSET)
            if (is_term := self._training.is_term) is not None:
                # A split between a term's absence and its least weight here is one on its presence.
                lacks_term = X[part["rows_at_cut"][:, 0] * is_split, links[block, COLUMN]] == 0
                thresholds[block][is_term[links[block, COLUMN]] & lacks_term] = 0.0

        parallel_map(route, blocks(len(nodes), _CACHED_NODES))
        return links, thresholds, *self._levels(nodes, np.flatnonzero(links[:, KIND] == SUBSET))

    def _splits(self, params: Params) -> np.ndarray:
        splits = self._split_rows >= params["min_samples_split"]
        if params["max_depth"]:
            splits &= self._depths < params["max_depth"]
        if params["max_leaves"]:
            splits = pruning.best_first(self._grown, splits, params["max_leaves"])
        if params["ccp_alpha"]:
            splits = pruning.cost_complexity(self._grown, splits, params["ccp_alpha"])
        return splits

    def _levels(self, nodes: np.ndarray, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the levels that each subset split sent left: each node's start, and the codes."""
        starts = nodes["start"][subsets]
        sizes = nodes["middle"][subsets] - starts
        owners = np.repeat(subsets, sizes)
        places = np.arange(len(owners)) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        codes = self._training.X[self._grown.rows[places], nodes["column"][owners]].astype(np.int64)
        stride = max(1, int(self._training.level_counts.max()))
        owners, codes = np.divmod(np.unique(owners * stride + codes), stride)
        return _starts(np.bincount(owners, minlength=len(nodes))), codes.astype(np.int32)

    def _classes(self, nodes: np.ndarray, is_leaf: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each node's start, and the leaves' classes and their shares."""
        if not (n_classes := self._training.n_classes):
            return np.zeros(1, np.int32), np.empty(0, np.int32), np.empty(0)
        firsts = nodes["start"][is_leaf]
        starts, classes, shares = class_shares(self._grown.rows, firsts, self._target, n_classes)
        return starts[_starts(is_leaf)], classes, shares


def _starts(counts: np.ndarray) -> np.ndarray:
    return np.cumulative_sum(counts, dtype=np.int32, include_initial=True)


def _target(training: Training, criterion: int, least_leaf: int) -> scan.Target:
    """Return the target in fresh, writable arrays, so that the kernels compile for one set of types."""
    labels = np.empty(0, np.uint32)
    values = weights = entropies = np.empty(0)
    if training.n_classes:
        labels = training.y.astype(np.uint32)
    else:
        values = training.y.astype(np.float64)
    if training.weights is not None and np.ptp(training.weights) > 0:
        # Scaling by a power of two is exact, so sums that were equal stay equal.
        weights = np.maximum(np.ldexp(training.weights, -np.frexp(training.weights.max())[1]), _LIGHTEST)
    elif criterion == scan.ENTROPY:
        counts = np.arange(len(labels) + 1.0)
        entropies = counts * np.log2(np.maximum(counts, 1))
    return scan.Target(criterion, labels, values, weights, entropies, least_leaf)
