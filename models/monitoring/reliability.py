"""What a model's probabilities are worth: how often, in validation, each of them came true.

A grown tree says 100% of every row, and weighted classes inflate a rare one. Expecting outcomes to match
such probabilities would make a healthy model look broken.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

_TAIL = np.array([1e-4, 0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.4])
_EDGES = np.concatenate([_TAIL, [0.5], 1 - _TAIL[::-1]])
_PRIOR_ROWS = 3  # draw a thin bin of one class towards what all the classes show there
_DOUBT = 0.01  # the chance that true probabilities are corrected all the same


@dataclass(frozen=True)
class Reliability:
    """Curves from a stated probability to the share that came true. There are none if the two agree."""

    stated: np.ndarray  # (classes, bins), rising
    observed: np.ndarray

    @classmethod
    def fit(cls, probabilities: np.ndarray, target: np.ndarray) -> "Reliability":
        """Learn from out-of-fold probabilities (rows, classes) and the rows' true classes."""
        classes, bins = probabilities.shape[1], len(_EDGES) + 1
        cells = np.searchsorted(_EDGES, probabilities) + bins * np.arange(classes)

        def summed(chosen: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
            return np.bincount(chosen, weights, classes * bins).reshape(classes, bins).astype(np.float64)

        rows = summed(cells.ravel())
        promised = summed(cells.ravel(), probabilities.ravel())
        hits = summed(cells[np.arange(len(target)), target])
        if _agree(rows, promised, hits):
            return cls.as_stated()
        used = rows.any(axis=0)
        rows, promised, hits = rows[:, used], promised[:, used], hits[:, used]

        def shares(sums: np.ndarray) -> np.ndarray:
            pooled = sums.sum(axis=0) / rows.sum(axis=0)
            return (sums + _PRIOR_ROWS * pooled) / (rows + _PRIOR_ROWS)

        return cls(shares(promised), shares(hits))

    @classmethod
    def as_stated(cls) -> "Reliability":
        return cls(np.empty((0, 0)), np.empty((0, 0)))

    def chances(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the true chance of each class, for rows that were given these probabilities."""
        if not self.stated.size:
            return probabilities
        columns = map(np.interp, probabilities.T, self.stated, self.observed)
        chances = np.column_stack(list(columns)) + 1e-12
        # The curves need not sum to 1. Most metrics turn on the likeliest class, so the others give way.
        likeliest = np.arange(len(chances)), probabilities.argmax(axis=1)
        own = np.minimum(chances[likeliest], 1)
        chances[likeliest] = 0
        chances *= ((1 - own) / chances.sum(axis=1))[:, None]
        chances[likeliest] = own
        return chances


def _agree(rows: np.ndarray, promised: np.ndarray, hits: np.ndarray) -> bool:
    """Tell whether each bin's hits are within chance of its promise, by Hosmer and Lemeshow's test."""
    if len(rows) == 2:  # the second class only mirrors the first
        rows, promised, hits = rows[:1], promised[:1], hits[:1]
    # Adding 1 keeps a bin that promises next to nothing from deciding alone.
    variances = promised * (1 - promised / np.maximum(rows, 1)) + 1
    statistic = np.sum((hits - promised) ** 2 / variances)
    freedom = max(float(np.sum(1 - 1 / variances)), 1)
    return bool(statistic < chdtri(freedom, _DOUBT))
