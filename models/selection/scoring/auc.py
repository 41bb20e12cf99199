"""ROC AUC and average precision by fold, with each entry's influence on their means.

The influence is the derivative by the entry's weight (for AUC, DeLong's). With it a resample's value is
a weighted sum like any other, so the scores are ranked once and not once per resample.
"""

import numba
import numpy as np

from models.numerics.runtime.compiling import compiled, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, INTEGERS

_LINE_COLUMNS = 8  # of scores share a line of the cache, and so are copied out together


@compiled
def _distinct(values: np.ndarray) -> np.ndarray:
    levels, count = np.sort(values), 1
    for level in levels:
        if level != levels[count - 1]:
            levels[count] = level
            count += 1
    return levels[:count]


@compiled
def _slots(levels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """2d + 1 for a score equal to level d, and 2d for one between it and the level below.

    The binary searches advance in step, so that none waits for its own last comparison.
    """
    slots, size = np.zeros(len(scores), np.uint32), len(levels)
    while size > 1:
        half = np.uint32(size >> 1)
        for place in range(len(scores)):
            slots[place] += half * np.uint32(levels[slots[place] + half] <= scores[place])
        size -= size >> 1
    for place in range(len(scores)):
        level = levels[slots[place]]
        slots[place] = 2 * slots[place] + (scores[place] >= level) + (scores[place] > level)
    return slots


@compiled
def _rank_class(
    scores: np.ndarray, member: np.ndarray, members_scores: np.ndarray, influence: np.ndarray
) -> tuple[float, float]:
    """One class against the rest; adds to `influence` (2, n). Only the members' scores are sorted."""
    levels = _distinct(members_scores)
    n_members, n_others, lowest = len(members_scores), len(scores) - len(members_scores), levels[0]

    # Most of the others score no more than the lowest member, and fall in the first two slots unsearched.
    searched, count, below = np.empty(len(scores), np.uint32), np.uint64(0), 0
    for row in range(len(scores)):
        searched[count] = row
        count += np.uint64(member[row] | (scores[row] > lowest))
        below += scores[row] < lowest
    searched = searched[:count]
    slots = _slots(levels, scores[searched])
    counts = np.zeros((2 * len(levels) + 1, 2))  # others, members
    counts[0, 0], counts[1, 0] = below, len(scores) - len(searched) - below
    for place in range(len(searched)):
        counts[slots[place], np.uint8(member[searched[place]])] += 1

    effects = np.empty((len(counts), 2, 2))  # by slot, by membership, by metric
    members_from, others_from = float(n_members), float(n_others)  # in this slot or above
    pairs_won = precision_sum = gain = harm = 0.0
    for slot in range(len(counts)):
        others, members = counts[slot, 0], counts[slot, 1]
        flagged = max(members_from + others_from, 1.0)
        others_beaten = n_others - others_from + others / 2
        pairs_won += members * others_beaten
        precision_sum += members * members_from / flagged
        gain += members * others_from / flagged**2
        harm += members * members_from / flagged**2
        effects[slot, 0, 0] = (members_from - members / 2) / n_members
        effects[slot, 1, 0] = others_beaten / n_others
        effects[slot, 0, 1] = -harm / n_members
        effects[slot, 1, 1] = members_from / flagged + gain
        members_from -= members
        others_from -= others
    auc, average_precision = pairs_won / (n_members * n_others), precision_sum / n_members
    for slot in range(len(counts)):
        effects[slot, 0, 0] = (effects[slot, 0, 0] - auc) / n_others
        effects[slot, 1, 0] = (effects[slot, 1, 0] - auc) / n_members
        effects[slot, 1, 1] = (effects[slot, 1, 1] - average_precision) / n_members

    for metric in range(2):
        sums, under, level = influence[metric], effects[0, 0, metric], effects[1, 0, metric]
        for row in range(len(scores)):
            effect = under if scores[row] < lowest else level
            sums[row] += 0.0 if member[row] | (scores[row] > lowest) else effect
        for place in range(len(searched)):
            sums[searched[place]] += effects[slots[place], np.uint8(member[searched[place]]), metric]
    return auc, average_precision


@typed_kernel((FLOAT_MATRIX, numba.int32[::1], INTEGERS, INTEGERS))
def rank_folds(
    scores: np.ndarray, truth: np.ndarray, starts: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(folds, 2) AUC and average precision, and (2, entries) influences on their sums over folds.

    Column j of `scores` speaks for `classes[j]`. A fold's value is the mean over the classes that it
    can rank, having both members and others, and NaN if there is none.
    """
    values = np.zeros((len(starts) - 1, 2))
    influence = np.empty((2, len(truth)))
    for fold in range(len(values)):
        start, size = starts[fold], starts[fold + 1] - starts[fold]
        own_scores, own_truth = scores[start : start + size], truth[start : start + size]
        columns, sums, ranked = np.empty((_LINE_COLUMNS, size)), np.zeros((2, size)), 0
        for column, label in enumerate(classes):
            if column % _LINE_COLUMNS == 0:
                for row in range(size):
                    for offset in range(min(_LINE_COLUMNS, len(classes) - column)):
                        columns[offset, row] = own_scores[row, np.uint64(column + offset)]
            column_scores, member = columns[column % _LINE_COLUMNS], own_truth == label
            members_scores = column_scores[member]
            if 0 < len(members_scores) < size:
                auc, average_precision = _rank_class(column_scores, member, members_scores, sums)
                values[fold, 0] += auc
                values[fold, 1] += average_precision
                ranked += 1
        for metric in range(2):
            values[fold, metric] /= ranked
            for row in range(size):
                influence[metric, start + row] = sums[metric, row] / max(ranked, 1)
    return values, influence
