"""The folds on which boosting decides when to stop.

Held-out rows must be as strange to the model as the rows that it will meet. If they have a copy or a close
relative among the training rows, memorising looks like progress, and boosting goes on for far too long.
"""

from typing import NamedTuple

import numpy as np

_FOLDS = 5


class Fold(NamedTuple):
    training: np.ndarray  # row numbers, ascending
    held_out: np.ndarray


def stopping_folds(
    y: np.ndarray, groups: np.ndarray | None, times: np.ndarray | None, seed: int
) -> list[Fold]:
    """Return folds that each hold out about a fifth of the rows: the latest, whole groups, or else any."""
    if times is not None and np.ptp(times) > 0:
        is_late = _is_late(times)
        return [Fold(np.flatnonzero(~is_late), np.flatnonzero(is_late))]
    if groups is None or np.ptp(groups) == 0:
        groups = np.arange(len(y))
    fold_of_row = _deal(y, groups, seed)
    return [
        Fold(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in range(fold_of_row.max() + 1)
    ]


def _is_late(times: np.ndarray) -> np.ndarray:
    """Mark the latest fifth of the rows. Rows of one moment stay together, and neither side is empty."""
    ordered = np.sort(times)
    cut = ordered[-(len(times) // _FOLDS)]
    return times >= cut if cut > ordered[0] else times > cut


def _deal(y: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Return each row's fold. Groups are dealt in order of their mean target, so the folds are alike."""
    _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    means = np.bincount(group_of_row, y) / sizes
    shuffled = np.random.default_rng([seed, 1]).permutation(len(sizes))
    by_mean = shuffled[np.argsort(means[shuffled], kind="stable")]
    return np.argsort(by_mean)[group_of_row] % _FOLDS
