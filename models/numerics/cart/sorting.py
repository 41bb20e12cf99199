"""Sorts each column once. Growth only ever partitions these orders.

An entry is one int64: the value's rank among the column's distinct values, above the row's number. Values
ascend, with the missing ones last; but a sparse column, which mostly holds its least value, descends.
"""

import numba
import numpy as np
from numba import types

from models.numerics.clock import check_deadline
from models.numerics.pool import JIT, blocks, parallel_map
from models.numerics.signatures import FLOAT_MATRIX

RANK_SHIFT = 32
ROW_MASK = 2**RANK_SHIFT - 1
MISSING_RANK = 2**31 - 1
NUMBER, SPARSE, CATEGORY = range(3)  # a column's layout

_MAGNITUDE = 2**63 - 1
_CELLS_PER_TASK = 150_000
_TILE_ROWS = 64
_KEYS = types.int64[:, ::1]


def sort_columns(X: np.ndarray, is_category: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(d, n) entries, and each column's layout."""
    X = np.ascontiguousarray(X)
    rows, columns = X.shape
    entries = np.empty((columns, rows), np.int64)
    layouts = np.where(is_category, CATEGORY, NUMBER)
    row_mask = 2 ** rows.bit_length() - 1

    def sort(group: slice) -> None:
        check_deadline()
        keys = entries[group]
        values = np.empty(keys.shape)
        # Sorting integers is several times quicker than an argsort, but the row displaces the value's
        # last bits. Where those mattered, a merge sort finishes the nearly sorted column in one pass.
        _fill_keys(X, group.start, row_mask, values, keys)
        keys.sort()
        for column in np.flatnonzero(~_rank(values, row_mask, keys)):
            order, own = keys[column] & ROW_MASK, slice(column, column + 1)
            keys[column] = order[np.argsort(values[column][order], kind="stable")]
            _rank(values[own], row_mask, keys[own])
        is_complete = keys[:, -1] >> RANK_SHIFT != MISSING_RANK
        sparse = np.flatnonzero(~is_category[group] & (keys[:, rows // 2] <= ROW_MASK) & is_complete)
        layouts[group.start + sparse], keys[sparse] = SPARSE, keys[sparse, ::-1]

    parallel_map(sort, blocks(columns, max(1, _CELLS_PER_TASK // rows)))
    return entries, layouts


@numba.njit((FLOAT_MATRIX, types.int64, types.int64, types.float64[:, ::1], _KEYS), **JIT)
def _fill_keys(X: np.ndarray, first: int, row_mask: int, values: np.ndarray, keys: np.ndarray) -> None:
    """Copies the columns from `first` on into `values`, and gives each cell an integer that sorts alike."""
    for start in range(0, len(X), _TILE_ROWS):
        for column in range(len(keys)):
            for row in range(np.uint64(start), np.uint64(min(start + _TILE_ROWS, len(X)))):
                values[column, row] = X[row, first + column] + 0.0  # -0.0 becomes 0.0
    all_bits = values.view(np.int64)
    for column in range(len(keys)):
        for row in range(len(X)):
            bits = all_bits[column, row]
            in_order = _MAGNITUDE if np.isnan(values[column, row]) else bits ^ ((bits >> 63) & _MAGNITUDE)
            keys[column, row] = (in_order & ~row_mask) | row


@numba.njit((FLOAT_MATRIX, types.int64, _KEYS), **JIT)
def _rank(values: np.ndarray, row_mask: int, keys: np.ndarray) -> np.ndarray:
    """Turns sorted keys into entries; returns whether each column's values really ascend."""
    ascends = np.empty(len(keys), np.bool_)
    for column in range(len(keys)):
        rank, previous, in_order = 0, values[column, keys[column, 0] & row_mask], True
        for position in range(keys.shape[1]):
            row = keys[column, position] & row_mask
            value = values[column, np.uint64(row)]
            rank += value > previous
            in_order &= not value < previous
            keys[column, position] = (MISSING_RANK if np.isnan(value) else rank) << RANK_SHIFT | row
            previous = value
        ascends[column] = in_order
    return ascends
