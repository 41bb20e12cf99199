"""Finds that neighbouring rows are alike, as when a file has a clock or entities but no column for them."""

import numpy as np

from models.data.problem import Problem
from models.selection.structure.findings import Finding, go_one_way

LEAST_LIKENESS = 0.2  # the correlation of each row with the next
BEYOND_CHANCE = 4.0  # standard deviations


def find_alike_neighbours(problem: Problem, traits: np.ndarray) -> Finding | None:
    """Look at the target, and at the typical other trait. The target is the first of `traits`."""
    target = problem.target
    others = traits[:, 1:]
    if problem.classes is None:
        if go_one_way(np.diff(target)):
            return None  # sorted by the target, so that consecutive folds would have to extrapolate
        of_target = _likeness(traits[:, :1])[0]
    else:
        is_sorted = np.count_nonzero(np.diff(target)) < 2 * len(problem.classes)
        of_target = 0.0 if is_sorted else _likeness(traits[:, :1])[0]
        # Consecutive folds take each class's rows in turn, so a row's neighbours are those of its class.
        sizes = np.maximum(np.bincount(target), 1)
        by_class = np.argsort(target, kind="stable")
        classes = target[by_class]
        others = others[by_class]
        for trait in others.T:
            trait -= (np.bincount(classes, trait) / sizes)[classes]
    of_others = np.median(_likeness(others)) if others.shape[1] else 0.0
    if max(of_target, of_others) < max(LEAST_LIKENESS, BEYOND_CHANCE / np.sqrt(len(problem))):
        return None
    return Finding("consecutive", None, None, certain=False)


def _likeness(traits: np.ndarray) -> np.ndarray:
    """Return each column's correlation between a row and the next; 0 for a constant one."""
    centred = traits - traits.mean(axis=0)
    squares = (centred**2).sum(axis=0)
    return (centred[1:] * centred[:-1]).sum(axis=0) / np.where(squares > 0, squares, np.inf)
