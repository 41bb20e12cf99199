"""Which levels of a category, or terms of a text, get a column of their own."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

_TARGET_BINS = 10


def information(X: csr_array, target: np.ndarray) -> np.ndarray:
    """Return, for each column, how much its being non-zero tells about the target.

    This is half the G statistic of the classes among the rows that have the column, against the classes'
    shares of all rows. A numeric target is first cut at its deciles.
    """
    if target.dtype.kind == "f":
        target = np.searchsorted(np.quantile(target, np.arange(1, _TARGET_BINS) / _TARGET_BINS), target)
    shares = np.bincount(target) / len(target)
    cells = (X.indices, np.repeat(target, np.diff(X.indptr)))
    by_class = csr_array((np.ones(X.nnz), cells), shape=(X.shape[1], len(shares))).tocoo()
    expected = by_class.sum(axis=1)[by_class.row] * shares[by_class.col]
    return np.bincount(by_class.row, by_class.data * np.log(by_class.data / expected), X.shape[1])


def occurrences(codes: np.ndarray, level_count: int) -> tuple[np.ndarray, int]:
    """Return how many of a column's rows have each level, and how many are missing."""
    counts = np.bincount(codes + 1, minlength=level_count + 1)
    return counts[1:], int(counts[0])


def used_levels(codes: np.ndarray, levels: Sequence[str]) -> tuple[np.ndarray, Sequence[str]]:
    """Return the same column without the levels that do not occur in it."""
    used = np.unique(codes[codes >= 0])
    renumbered = np.where(codes >= 0, np.searchsorted(used, codes), codes).astype(np.int32)
    return renumbered, [levels[code] for code in used.tolist()]
