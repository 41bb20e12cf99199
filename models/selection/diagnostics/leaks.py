"""Ways in which held-out rows' targets reach training: a telltale column, or copies of the rows."""

import numpy as np

from models.data.problem import Problem
from models.data.row_hashes import hash_rows
from models.numerics.runtime.threads import blocks
from models.selection.randomness import generator

SAMPLE_ROWS = 1000
FEWEST_PER_CLASS = 10
FEWEST_CHANGES = 10  # that chance would give; with fewer, a tidy column proves nothing
TELLTALE_CLASSES = 0.04  # of the disorder that chance gives: about 1 label in 100 at odds with the column
TELLTALE_VALUES = 0.005
COLUMNS_AT_ONCE = 256
FOLD_BITS = np.uint64(24)


def revealing_columns(problem: Problem) -> list[str]:
    """Return the columns that, once a sample is sorted by them, put equal targets next to each other."""
    sample = problem.take(_sample_rows(problem))
    frame = sample.frame
    found: set[str] = set()
    for block, coded in ((frame.numbers, False), (frame.codes, True)):
        names = np.array([feature.name for feature in frame.features if feature.is_coded == coded], object)
        for columns in blocks(len(names), COLUMNS_AT_ONCE):
            found.update(names[columns][_are_telltale(block[:, columns].T.copy(), coded, sample)])
    return [feature.name for feature in frame.features if feature.name in found]


def _sample_rows(problem: Problem) -> np.ndarray:
    """Draw rows in random order, so that ties say nothing, and evenly by class, so a rare one shows."""
    rng = generator()
    if problem.classes is None:
        return rng.choice(len(problem), min(len(problem), SAMPLE_ROWS), replace=False)
    counts = np.bincount(problem.target)
    quota = max(SAMPLE_ROWS / np.count_nonzero(counts), FEWEST_PER_CLASS)
    return rng.permutation(np.flatnonzero(rng.random(len(problem)) * counts[problem.target] < quota))


def _are_telltale(columns: np.ndarray, coded: bool, sample: Problem) -> np.ndarray:
    """Mark the columns, one in each row, in whose order the target changes far less than by chance."""
    order = np.argsort(columns, axis=1)
    # Levels have no order, so only rows of one level count as neighbours.
    paired = (
        np.diff(np.take_along_axis(columns, order, axis=1)) == 0
        if coded
        else np.ones_like(order[:, 1:], bool)
    )
    pairs = paired.sum(axis=1)
    if sample.classes is None:
        ranks = np.searchsorted(np.sort(sample.target), sample.target)
        disorder = (np.diff(ranks[order]) ** 2 * paired).sum(axis=1)
        by_chance = 2 * ranks.var() * pairs
        tidy = (disorder < TELLTALE_VALUES * by_chance) & (pairs >= 2 * FEWEST_CHANGES)
    else:
        shares = np.bincount(sample.target) / len(sample)
        unavoidable = 0 if coded else np.count_nonzero(shares) - 1
        disorder = ((np.diff(sample.target[order]) != 0) & paired).sum(axis=1) - unavoidable
        by_chance = (1 - shares @ shares) * pairs - unavoidable
        tidy = (disorder <= TELLTALE_CLASSES * by_chance) & (by_chance >= FEWEST_CHANGES)
    return tidy & (pairs >= 0.8 * len(sample))


def copies_across_folds(problem: Problem, assignment: np.ndarray) -> int:
    """Count the rows that repeat an earlier one, in the sets of equal rows that span several folds."""
    keys = hash_rows(problem.frame) + np.unique(problem.target, return_inverse=True)[1].astype(np.uint64)
    keys = np.sort(keys << FOLD_BITS | (assignment + 1).astype(np.uint64))  # by row, then by fold
    repeats = np.flatnonzero(np.diff(keys >> FOLD_BITS) == 0)
    sets = repeats - np.arange(len(repeats))  # constant along a run of equal rows
    return int(np.isin(sets, sets[keys[repeats] != keys[repeats + 1]]).sum())
