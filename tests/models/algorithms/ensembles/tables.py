"""Small tables whose columns have so few distinct values that binning loses nothing."""

import numpy as np

from models.algorithms import ALGORITHMS
from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import resolve


def coarse_table(n_classes, rows=600, width=5, gaps=0.0, weighted=False, seed=0):
    """The last column is mostly zero, so that histograms store it sparsely."""
    random = np.random.default_rng(seed)
    X = random.integers(-15, 16, (rows, width)) / 8
    X[:, -1] *= random.random(rows) < 0.1
    signal = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + 2 * X[:, -1] + random.normal(size=rows)
    cuts = np.quantile(signal, np.linspace(0, 1, n_classes + 1)[1:-1])
    y = np.searchsorted(cuts, signal).astype(np.int32) if n_classes else signal
    X[random.random(X.shape) < gaps * np.where(signal > 0, 1.5, 0.5)[:, None]] = np.nan
    weights = random.uniform(0.5, 2, rows) if weighted else None
    return Training(
        X, y, n_classes, np.zeros(width, np.int32), weights / weights.mean() if weighted else None
    )


def params_of(name, **given):
    return resolve(ALGORITHMS[name].params, given)


def fitted(name, training, **given):
    return ALGORITHMS[name].fit(training, params_of(name, **given))
