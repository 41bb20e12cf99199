"""The classes at each leaf. Only those present are listed, so many classes cost no more than many rows."""

import numpy as np

from models.numerics.runtime.compiling import compiled
from models.numerics.tree.growth import Grown
from models.numerics.tree.scan import Target


class LeafClasses:
    """The classes at the leaves of any pruning of one grown tree."""

    def __init__(self, grown: Grown, target: Target, n_classes: int) -> None:
        self._rows, self._target, self._n_classes = grown.rows, target, n_classes
        if not len(target.weights):
            # Counts add up alike in any order, so a leaf's neighbouring rows of one class become one run.
            labels = target.labels.take(grown.rows)
            opens_run = np.append(True, labels[1:] != labels[:-1])
            opens_run[grown.nodes["start"]] = True
            firsts = np.flatnonzero(opens_run)
            self._runs = labels[firsts], np.diff(firsts, append=len(labels)).astype(np.float64)
            self._runs_before = np.append(0, np.cumsum(opens_run))

    def shares(self, firsts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each leaf's span of the classes, then those classes and their shares of its weight.

        Leaf i holds the grown tree's rows from firsts[i] up to firsts[i + 1].
        """
        bounds, target = np.concatenate([firsts, [len(self._rows)]], dtype=np.int64), self._target
        if not len(target.weights):
            return _shares(*self._runs, self._runs_before[bounds], self._n_classes)
        rows = _in_row_order(self._rows, bounds)
        return _shares(target.labels[rows], target.weights[rows], bounds, self._n_classes)


@compiled
def _shares(
    labels: np.ndarray, weights: np.ndarray, bounds: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts, totals = np.zeros(len(bounds), np.int32), np.zeros(n_classes)
    classes, shares = np.empty(len(labels), np.uint32), np.empty(len(labels))
    filled = np.uint64(0)
    for leaf in range(len(bounds) - 1):
        first, weight = filled, 0.0
        for place in range(np.uint64(bounds[leaf]), np.uint64(bounds[leaf + 1])):
            classes[filled] = label = labels[place]
            filled += np.uint64(totals[label] == 0)
            totals[label] += weights[place]
        for place in range(first, filled):
            weight += totals[classes[place]]
        for place in range(first, filled):
            shares[place] = totals[classes[place]] / weight
            totals[classes[place]] = 0.0
        starts[leaf + 1] = filled
    return starts, classes[:filled].astype(np.int32), shares[:filled].copy()


@compiled
def _in_row_order(rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Sort each leaf's rows, so that a sum's last bits do not depend on how deep the tree once grew."""
    leaf_of = np.empty(len(rows), np.int32)
    for leaf in range(len(bounds) - 1):
        for row in rows[bounds[leaf] : bounds[leaf + 1]]:
            leaf_of[row] = leaf
    ordered, places = np.empty_like(rows), bounds.copy()
    for row, owner in enumerate(leaf_of):
        ordered[places[owner]] = row
        places[owner] += 1
    return ordered


def warm_up() -> None:
    _in_row_order(np.zeros(1, np.int32), np.arange(2))
