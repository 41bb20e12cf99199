"""ROC AUC and average precision, with each row's influence on them.

The influence is the derivative by the row's weight (for AUC, DeLong's). With it a resample's value is
a weighted sum like any other, so the scores are ranked once and not once per resample.

Each class is ranked against the rest, and only its members' scores are sorted. They cut the line into
*slots*: slot 2i + 1 holds the scores equal to the i-th of them, and slot 2i those just below it. Both
metrics follow from how many scores fall in each slot, so the rows can be read a block at a time.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

import numba
import numpy as np

from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INTEGERS


def rank(
    scores_of: Callable[[slice], np.ndarray], blocks: Iterable[slice], columns: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the AUC and the average precision, (2,), and the rows' influences on them, (2, rows).

    `scores_of` gives a block of rows' scores, a column for each class. `columns` holds the column of each
    row's class, or -1 if it has none, and `own` the row's score in that column. The values are means
    over the classes that have both members and other rows, and NaN if there is no such class.
    """
    blocks = list(blocks)
    members = np.flatnonzero(columns >= 0)
    members = members[np.lexsort((own[members], columns[members]))]
    levels = own[members]

    @lru_cache(maxsize=1)  # a single block is searched only once
    def search(block: int) -> tuple[np.ndarray, np.ndarray]:
        scores = np.ascontiguousarray(scores_of(blocks[block]))
        starts = np.searchsorted(columns[members], np.arange(scores.shape[1] + 1))
        return _slots(scores, levels, starts), starts

    starts = search(0)[1]
    counts = np.zeros((2, 2 * len(levels) + len(starts) - 1))  # by slot: the other rows, the members
    own_slots = np.empty(len(columns), np.int64)
    for block, rows in enumerate(blocks):
        slots = search(block)[0]
        counts[0] += np.bincount(slots.ravel(), minlength=counts.shape[1])
        own_slots[rows] = slots[columns[rows], np.arange(slots.shape[1])]
    counts[1] = np.bincount(own_slots[members], minlength=counts.shape[1])
    counts[0] -= counts[1]

    effects, sums = np.zeros((2, *counts.shape)), np.zeros(2)
    ranked = _add_effects(counts, starts, len(columns), effects, sums)
    influence = np.zeros((2, len(columns)))
    if not ranked:
        return np.full(2, np.nan), influence
    for block, rows in enumerate(blocks):
        influence[:, rows] = [effect.take(search(block)[0]).sum(axis=0) for effect in effects[0]]
    influence[:, members] += (effects[1] - effects[0])[:, own_slots[members]]
    return sums / ranked, influence / ranked


@typed_kernel((FLOAT_MATRIX, FLOATS, INTEGERS))
def _slots(scores: np.ndarray, levels: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return each score's slot, (classes, rows). The slots are numbered on from one class to the next."""
    slots = np.empty((scores.shape[1], len(scores)), np.int64)
    for column in range(scores.shape[1]):
        first, end = starts[column], starts[column + 1]
        for row in range(len(scores)):
            score, place, size = scores[row, column], first, end - first
            if size == 0 or score < levels[first]:  # as most rows of other classes do
                slots[column, row] = 2 * first + column
                continue
            while size > 1:  # a binary search, without a branch, for the last level up to the score
                half = size >> 1
                place += half * (levels[np.uint64(place + half)] <= score)
                size -= half
            slots[column, row] = 2 * place + column + 1 + (score > levels[place])
    return slots


@typed_kernel((FLOAT_MATRIX, INTEGERS, numba.int64, numba.float64[:, :, ::1], numba.float64[::1]))
def _add_effects(
    counts: np.ndarray, starts: np.ndarray, rows: int, effects: np.ndarray, sums: np.ndarray
) -> int:
    """Add each class's two metrics to `sums`, and return how many classes could be ranked.

    `effects` (other or member, metric, slot) receives the influence of one row in each slot.
    """
    ranked = 0
    for column in range(len(starts) - 1):
        n_members = starts[column + 1] - starts[column]
        n_others = rows - n_members
        if n_members == 0 or n_others == 0:
            continue
        slots = range(2 * starts[column] + column, 2 * starts[column + 1] + column + 1)
        members_from, others_from = float(n_members), float(n_others)  # in this slot or above
        pairs_won = precision_sum = gain = harm = 0.0
        for slot in slots:
            others, members = counts[0, slot], counts[1, slot]
            flagged = max(members_from + others_from, 1.0)
            others_beaten = n_others - others_from + others / 2
            pairs_won += members * others_beaten
            precision_sum += members * members_from / flagged
            gain += members * others_from / flagged**2
            harm += members * members_from / flagged**2
            effects[0, 0, slot] = (members_from - members / 2) / n_members
            effects[1, 0, slot] = others_beaten / n_others
            effects[0, 1, slot] = -harm / n_members
            effects[1, 1, slot] = members_from / flagged + gain
            members_from -= members
            others_from -= others
        auc, average_precision = pairs_won / (n_members * n_others), precision_sum / n_members
        for slot in slots:
            effects[0, 0, slot] = (effects[0, 0, slot] - auc) / n_others
            effects[1, 0, slot] = (effects[1, 0, slot] - auc) / n_members
            effects[1, 1, slot] = (effects[1, 1, slot] - average_precision) / n_members
        sums[0] += auc
        sums[1] += average_precision
        ranked += 1
    return ranked
