"""Choosing the few largest of many values, the same way on every run."""

import numpy as np


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Return the indices of the `count` largest values, ascending. Of equal ones, the earlier are taken."""
    if count == 0 or len(values) <= count:
        return np.arange(min(len(values), count))
    least = np.partition(values, -count)[-count]
    taken = values > least
    taken[np.flatnonzero(values == least)[: count - np.count_nonzero(taken)]] = True
    return np.flatnonzero(taken)
