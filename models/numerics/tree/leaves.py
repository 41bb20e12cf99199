"""The classes at each leaf. Only those present are listed, so many classes cost no more than many rows."""

import numpy as np

from models.numerics.runtime.compiling import compiled
from models.numerics.tree.scan import Target, weight_of


@compiled
def class_shares(
    rows: np.ndarray, firsts: np.ndarray, target: Target, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each leaf's span of the classes, then those classes and their shares of its weight.

    Leaf i holds the grown tree's `rows` from firsts[i] up to firsts[i + 1].
    """
    bounds = np.append(firsts, np.int32(len(rows)))
    rows = _in_row_order(rows, bounds) if len(target.weights) else rows
    starts, totals = np.zeros(len(bounds), np.int32), np.zeros(n_classes)
    classes, shares = np.empty(len(rows), np.uint32), np.empty(len(rows))
    filled = np.uint64(0)
    for leaf in range(len(firsts)):
        first, weight = filled, 0.0
        for row in rows[bounds[leaf] : bounds[leaf + 1]]:
            classes[filled] = label = target.labels[row]
            filled += np.uint64(totals[label] == 0)
            totals[label] += weight_of(target, row)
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
