"""ROC AUC and average precision by fold, with each entry's influence on their means.

The influence is the derivative by the entry's weight (for AUC, DeLong's). With it a resample's value is
a weighted sum like any other, so the scores are ranked once and not once per resample.
"""

import numba
import numpy as np

from models.numerics.pool import JIT, compiled
from models.numerics.signatures import FLOAT_MATRIX, INTEGERS


@compiled
def _rank_class(scores: np.ndarray, member: np.ndarray, influence: np.ndarray) -> tuple[float, float]:
    """One class against the rest; adds to `influence` (n, 2). Only the members' scores are sorted."""
    levels = np.sort(scores[member])
    n_members, n_others = len(levels), len(scores) - len(levels)
    distinct = 1
    for level in levels:
        if level != levels[distinct - 1]:
            levels[distinct] = level
            distinct += 1

    # Slot 2d + 1 holds the scores equal to level d; slot 2d, those between it and the level below.
    slots = np.empty(len(scores), np.int32)
    counts = np.zeros((2 * distinct + 1, 2))  # others, members
    for row, score in enumerate(scores):
        low, size = 0, distinct if score > levels[0] else 1
        while size > 1:
            half = size >> 1
            low += half * (levels[low + half] <= score)
            size -= half
        slots[row] = 2 * low + (score >= levels[low]) + (score > levels[low])
        counts[slots[row], np.int64(member[row])] += 1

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

    for row in range(len(slots)):
        for metric in range(2):
            influence[row, metric] += effects[slots[row], np.int64(member[row]), metric]
    return auc, average_precision


@numba.njit((FLOAT_MATRIX, numba.int32[::1], INTEGERS, INTEGERS), **JIT)
def rank_folds(
    scores: np.ndarray, truth: np.ndarray, starts: np.ndarray, classes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(folds, 2) AUC and average precision, and (entries, 2) influences on their sums over folds.

    Column j of `scores` speaks for `classes[j]`. A fold's value is the mean over the classes that it
    can rank, having both members and others, and NaN if there is none.
    """
    values = np.zeros((len(starts) - 1, 2))
    influence = np.zeros((len(truth), 2))
    for fold in range(len(values)):
        start, size = starts[fold], starts[fold + 1] - starts[fold]
        column_scores, member = np.empty(size), np.empty(size, np.bool_)
        ranked = 0
        for column, label in enumerate(classes):
            members = 0
            for row in range(size):
                column_scores[row] = scores[start + row, column]
                member[row] = truth[start + row] == label
                members += member[row]
            if 0 < members < size:
                auc, average_precision = _rank_class(column_scores, member, influence[start : start + size])
                values[fold, 0] += auc
                values[fold, 1] += average_precision
                ranked += 1
        for metric in range(2):
            values[fold, metric] /= ranked
            for row in range(start, start + size):
                influence[row, metric] /= max(ranked, 1)
    return values, influence
