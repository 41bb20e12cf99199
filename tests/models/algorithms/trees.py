"""Small tables and short calls for the tests of trees."""

import numpy as np

from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import resolve
from models.algorithms.tree import ALGORITHM


def training_of(X, y, weights=None, level_counts=None):
    """Float targets mean regression."""
    X, y = np.ascontiguousarray(X, dtype=float), np.asarray(y)
    level_counts = np.array(level_counts or [0] * X.shape[1], np.int32)
    if y.dtype.kind == "f":
        return Training(X, y, 0, level_counts, weights)
    return Training(X, y.astype(np.int32), int(y.max()) + 1, level_counts, weights)


def fit(X, y, weights=None, level_counts=None, **params):
    return ALGORITHM.fit(training_of(X, y, weights, level_counts), resolve(ALGORITHM.params, params))


def answers(tree, X):
    outputs = tree.predict(np.array(X, dtype=float))
    return outputs.probabilities.argmax(axis=1) if tree.n_classes else outputs.values


def mixed_table(seed, rows, classes, weighted=False):
    """Distinct numbers, mostly zeros, numbers with gaps, and categories of five and two levels."""
    rng = np.random.default_rng(seed)
    gappy = np.where(rng.random(rows) < 0.3, np.nan, rng.integers(0, 6, rows))
    X = np.column_stack(
        [
            rng.normal(size=rows),
            rng.integers(-4, 4, rows).clip(0),
            gappy,
            *rng.integers(0, [[5], [2]], (2, rows)),
        ]
    )
    y = X[:, 0] + X[:, 3] % 2 + np.isnan(gappy) + rng.normal(size=rows)
    if classes:
        y = y.argsort().argsort() * classes // rows
    return training_of(X, y, rng.uniform(0.2, 5, rows) if weighted else None, [0, 0, 0, 5, 2])
