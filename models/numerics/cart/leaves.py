"""The classes at each leaf. Only those present are listed, so many classes cost no more than many rows."""

import numpy as np

from models.numerics.cart.scan import Target, weight_of
from models.numerics.pool import compiled


@compiled
def class_shares(
    rows: np.ndarray, bounds: np.ndarray, target: Target, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Leaf i holds rows[bounds[i] : bounds[i + 1]]. Returns each leaf's count of classes, then all the
    classes and their shares of the leaf's weight."""
    leaves = len(bounds) - 1
    if len(target.weights):
        rows = _in_row_order(rows, bounds)
    counts, totals = np.zeros(leaves, np.int32), np.zeros(n_classes)
    classes, shares = np.empty(len(rows), np.int32), np.empty(len(rows))
    filled = 0
    for leaf in range(leaves):
        first, weight = filled, 0.0
        for row in rows[bounds[leaf] : bounds[leaf + 1]]:
            label = target.labels[row]
            if totals[label] == 0:
                classes[filled] = label
                filled += 1
            totals[label] += weight_of(target, row)
        for place in range(first, filled):
            weight += totals[classes[place]]
        for place in range(first, filled):
            shares[place] = totals[classes[place]] / weight
            totals[classes[place]] = 0.0
        counts[leaf] = filled - first
    return counts, classes[:filled].copy(), shares[:filled].copy()


@compiled
def _in_row_order(rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Sorts each leaf's rows, so that a sum's last bits do not depend on how deep the tree once grew."""
    leaf_of = np.empty(len(rows), np.int32)
    for leaf in range(len(bounds) - 1):
        for row in rows[bounds[leaf] : bounds[leaf + 1]]:
            leaf_of[row] = leaf
    ordered, places = np.empty_like(rows), bounds.copy()
    for row, owner in enumerate(leaf_of):
        ordered[places[owner]] = row
        places[owner] += 1
    return ordered
