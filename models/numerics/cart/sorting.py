"""Sorts each column once. Growth only ever partitions these orders.

An entry is one int64: the value's rank among the column's distinct values, above the row's number. Values
ascend, with the missing ones last; but a sparse column, which mostly holds its least value, descends.
"""

import numpy as np

from models.numerics.clock import check_deadline
from models.numerics.pool import blocks, compiled, parallel_map

RANK_SHIFT = 32
ROW_MASK = 2**RANK_SHIFT - 1
MISSING_RANK = 2**31 - 1
NUMBER, SPARSE, CATEGORY = range(3)  # a column's layout

_MAGNITUDE = 2**63 - 1
_CELLS_PER_TASK = 100_000


def sort_columns(X: np.ndarray, is_category: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(d, n) entries, and each column's layout."""
    rows, columns = X.shape
    entries = np.empty((columns, rows), np.int64)
    layouts = np.where(is_category, CATEGORY, NUMBER)
    row_mask = 2 ** rows.bit_length() - 1

    def sort(group: slice) -> None:
        check_deadline()
        for column, keys in enumerate(entries[group], group.start):
            values = X[:, column] + 0.0  # a contiguous copy, in which -0.0 is 0.0
            # Sorting integers is several times quicker than an argsort, but the row displaces the value's
            # last bits. Where those mattered, a merge sort finishes the nearly sorted column in one pass.
            _fill_keys(values, row_mask, keys)
            keys.sort()
            keys &= row_mask
            ascending = values[keys]
            if not _add_ranks(ascending, keys):
                exact = np.argsort(ascending, kind="stable")
                keys[:] = keys[exact] & ROW_MASK
                _add_ranks(ascending[exact], keys)
            if not is_category[column] and keys[rows // 2] <= ROW_MASK and not np.isnan(ascending[-1]):
                layouts[column], keys[:] = SPARSE, keys[::-1]

    parallel_map(sort, blocks(columns, max(1, _CELLS_PER_TASK // rows)))
    return entries, layouts


@compiled
def _fill_keys(values: np.ndarray, row_mask: int, keys: np.ndarray) -> None:
    for row, bits in enumerate(values.view(np.int64)):
        in_order = _MAGNITUDE if np.isnan(values[row]) else bits ^ ((bits >> 63) & _MAGNITUDE)
        keys[row] = (in_order & ~row_mask) | row


@compiled
def _add_ranks(ascending: np.ndarray, rows: np.ndarray) -> bool:
    """Turns rows into entries; returns whether the values really ascend."""
    rank, previous, in_order = 0, ascending[0], True
    for position, value in enumerate(ascending):
        rank += value > previous
        in_order &= not value < previous
        rows[position] |= (MISSING_RANK if np.isnan(value) else rank) << RANK_SHIFT
        previous = value
    return in_order
