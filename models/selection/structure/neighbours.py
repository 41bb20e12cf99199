"""Finds that neighbouring rows are alike, as when a file has a clock or entities but no column for them."""

from collections.abc import Sequence

import numpy as np

from models.data.problem import Problem
from models.selection.structure.findings import Finding, go_one_way, ranks_of

JUDGED_ROWS = 5000  # from the top of the file
LEAST_LIKENESS = 0.2  # the correlation of each row with the next
BEYOND_CHANCE = 4.0  # standard deviations


def find_alike_neighbours(problem: Problem, traits: Sequence[np.ndarray]) -> Finding | None:
    """Look at the target, which is the first of `traits`, and at the typical one of the others."""
    steps = np.diff(problem.target)
    if problem.classes is None and go_one_way(steps):
        return None  # sorted by the target, so that consecutive folds would have to extrapolate
    is_sorted_by_class = np.count_nonzero(steps) < 2 * len(problem.classes or ())
    target, *others = (ranks_of(trait[:JUDGED_ROWS]) for trait in traits)
    of_target = 0.0 if is_sorted_by_class else _likeness(target)
    if problem.classes is not None:
        others = [_within_classes(trait, problem.target[:JUDGED_ROWS]) for trait in others]
    of_others = np.median([_likeness(trait) for trait in others] or [0.0])
    if max(of_target, of_others) < max(LEAST_LIKENESS, BEYOND_CHANCE / np.sqrt(len(target))):
        return None
    return Finding("consecutive", None, None, certain=False)


def _within_classes(trait: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the differences from each class's mean, class after class, as consecutive folds take them."""
    means = np.bincount(classes, trait) / np.maximum(np.bincount(classes), 1)
    return (trait - means[classes])[np.argsort(classes, kind="stable")]


def _likeness(trait: np.ndarray) -> float:
    """Return the correlation between each row and the next; 0 for a constant."""
    centred = trait - trait.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1.0))
