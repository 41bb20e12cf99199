"""From training rows to a grown tree, and from that to each stored tree that is a cut of it."""

from collections.abc import Sequence

import numpy as np

from models.algorithms.tree.model import Tree
from models.contract import Training
from models.numerics.cart import pruning, scan
from models.numerics.cart.growth import grow
from models.numerics.cart.leaves import class_shares
from models.numerics.cart.walk import LEAF, SUBSET
from models.params import Params

CRITERIA = {"entropy": scan.ENTROPY, "gini": scan.GINI, "squared-error": scan.SQUARED_ERROR}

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

    def tree(self, params: Params) -> Tree:
        grown, splits = self._grown, self._splits(params)
        kept = pruning.reachable(splits, grown.right)
        nodes = grown.nodes if (whole := kept.all()) else grown.nodes.take(np.flatnonzero(kept))
        splits, right = splits[kept], grown.right if whole else (np.cumsum(kept) - 1)[grown.right[kept]]
        kinds = np.where(splits, nodes["kind"], LEAF)
        links = np.column_stack([kinds, nodes["column"], right, nodes["met_missing"]]).astype(np.int32)
        links[~splits, 1:] = 0
        weights, total = nodes["weight"], nodes["weight"][0]
        statistics = [
            nodes["end"] - nodes["start"],
            weights / total,
            nodes["cost"] / weights,
            nodes["gain"] * splits / total,
            nodes["mean"],
        ]
        return Tree(
            self._criterion,
            self._training.n_classes,
            links,
            self._thresholds(nodes, np.flatnonzero(kinds < SUBSET)),
            np.stack(statistics),
            *self._levels(nodes, np.flatnonzero(kinds == SUBSET)),
            *self._classes(nodes, np.flatnonzero(~splits)),
        )

    def _splits(self, params: Params) -> np.ndarray:
        nodes = self._grown.nodes
        splits = (nodes["kind"] != LEAF) & (nodes["end"] - nodes["start"] >= params["min_samples_split"])
        if params["max_depth"]:
            splits &= nodes["depth"] < params["max_depth"]
        if params["max_leaves"]:
            splits = pruning.best_first(self._grown, splits, params["max_leaves"])
        if params["ccp_alpha"]:
            splits = pruning.cost_complexity(self._grown, splits, params["ccp_alpha"])
        return splits

    def _thresholds(self, nodes: np.ndarray, numeric: np.ndarray) -> np.ndarray:
        """Midpoints; infinite where a split only parts the missing values from the rest."""
        rows = nodes["rows_at_cut"][numeric]
        below, above = self._training.X[rows, nodes["column"][numeric, None]].T
        midpoints = below / 2 + above / 2
        thresholds = np.zeros(len(nodes))
        # Between adjacent floats the midpoint can round up, which would send both values left.
        thresholds[numeric] = np.where(rows[:, 1] < 0, np.inf, np.where(midpoints < above, midpoints, below))
        return thresholds

    def _levels(self, nodes: np.ndarray, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The levels among the rows that each subset split sent left."""
        starts = nodes["start"][subsets]
        sizes = nodes["middle"][subsets] - starts
        owners = np.repeat(subsets, sizes)
        places = np.arange(len(owners)) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        codes = self._training.X[self._grown.rows[places], nodes["column"][owners]].astype(np.int64)
        stride = max(1, int(self._training.level_counts.max()))
        owners, codes = np.divmod(np.unique(owners * stride + codes), stride)
        return _starts(np.bincount(owners, minlength=len(nodes))), codes.astype(np.int32)

    def _classes(self, nodes: np.ndarray, leaves: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        counts, rows = np.zeros(len(nodes), np.int32), self._grown.rows
        if not self._training.n_classes:
            return _starts(counts[:0]), counts[:0].copy(), np.empty(0)
        bounds = np.append(nodes["start"][leaves], len(rows))
        counts[leaves], classes, shares = class_shares(rows, bounds, self._target, self._training.n_classes)
        return _starts(counts), classes, shares


def _starts(counts: np.ndarray) -> np.ndarray:
    return np.append(0, np.cumsum(counts)).astype(np.int32)


def _target(training: Training, criterion: int, least_leaf: int) -> scan.Target:
    """Fresh, writable arrays throughout, so that the kernels compile once."""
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
