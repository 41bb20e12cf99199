"""Where the folds put a row that has no time, or no group."""

import numpy as np

MOST_MISSING = 0.5  # a column with more gaps says too little about the rows


def filled_times(times: np.ndarray) -> np.ndarray:
    """Give a row without a time that of the row above it.

    If such rows counted as the earliest, every fold would learn from the neighbours of the rows it scores.
    """
    known = ~np.isnan(times)
    return times[np.maximum.accumulate(np.where(known, np.arange(len(times)), known.argmax()))]


def filled_groups(codes: np.ndarray) -> np.ndarray:
    """Give each row without a group, whose code is negative, a group of its own."""
    is_missing = codes < 0
    return np.where(is_missing, codes.max() + np.cumsum(is_missing), codes).astype(np.int32)
