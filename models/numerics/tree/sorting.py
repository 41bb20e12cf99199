"""Sorts each column once. Growth only ever partitions these orders.

An entry is one int64: the value's rank among the column's distinct values, above the row's number. Values
ascend, with the missing ones last; but a sparse column, which mostly holds its least value, descends.
"""

import numba
import numpy as np
from numba import types

from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX
from models.numerics.runtime.threads import blocks, parallel_map

RANK_SHIFT = 32
ROW_MASK = 2**RANK_SHIFT - 1
MISSING_RANK = 2**31 - 1
NUMBER, SPARSE, CATEGORY = range(3)  # a column's layout

_MAGNITUDE = 2**63 - 1
_CELLS_PER_TASK = 150_000
_TILE_ROWS = 64
_KEYS = types.int64[:, ::1]


def sort_columns(X: np.ndarray, is_category: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted (d, n) entries, and each column's layout."""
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
        # last bits. Only rows that agree in all the others need their values looked up.
        _fill_keys(X, group.start, row_mask, values, keys)
        keys.sort()
        _rank(values, row_mask, keys)
        is_complete = keys[:, -1] >> RANK_SHIFT != MISSING_RANK
        is_mostly_least = keys[:, rows // 2] <= ROW_MASK  # the middle entry still has rank 0
        sparse = np.flatnonzero(~is_category[group] & is_mostly_least & is_complete)
        layouts[group.start + sparse] = SPARSE
        keys[sparse] = keys[sparse, ::-1]

    parallel_map(sort, blocks(columns, max(1, _CELLS_PER_TASK // rows)))
    return entries, layouts


@typed_kernel((FLOAT_MATRIX, types.int64, types.int64, types.float64[:, ::1], _KEYS))
def _fill_keys(X: np.ndarray, first: int, row_mask: int, values: np.ndarray, keys: np.ndarray) -> None:
    """Copy the columns from `first` on into `values`, and give each cell an integer that sorts alike."""
    for start in range(0, len(X), _TILE_ROWS):
        for column in range(len(keys)):
            for row in range(np.uint64(start), np.uint64(min(start + _TILE_ROWS, len(X)))):
                values[column, row] = X[row, first + column] + 0.0  # -0.0 becomes 0.0
    all_bits = values.view(np.int64)
    for column in range(len(keys)):
        for row in range(len(X)):
            bits = all_bits[column, row]
            # A float's bits sort as an integer's do, once a negative one's magnitude is flipped. NaN is last.
            in_order = _MAGNITUDE if np.isnan(values[column, row]) else bits ^ ((bits >> 63) & _MAGNITUDE)
            keys[column, row] = (in_order & ~row_mask) | row


@numba.njit(**JIT)
def _sort_by_value(values: np.ndarray, row_mask: int, keys: np.ndarray) -> None:
    keys[:] = keys[np.argsort(values[keys & row_mask], kind="mergesort")]


@typed_kernel((FLOAT_MATRIX, types.int64, _KEYS))
def _rank(all_values: np.ndarray, row_mask: int, all_keys: np.ndarray) -> None:
    """Turn sorted keys into entries. Keys that differ only in their row bits are ordered by true value."""
    for column in range(len(all_keys)):
        values = all_values[column]
        keys = all_keys[column]
        start = 0
        rank = -1
        while start < len(keys):
            # Find the run of keys from `start` to `stop` that differ only in their rows.
            first = keys[np.uint64(start)]
            stop = start + 1
            ascends = True
            while stop < len(keys) and keys[np.uint64(stop)] | row_mask == first | row_mask:
                before = keys[np.uint64(stop - 1)] & row_mask
                row = keys[np.uint64(stop)] & row_mask
                ascends &= not values[np.uint64(row)] < values[np.uint64(before)]
                stop += 1
            if not ascends:
                _sort_by_value(values, row_mask, keys[start:stop])
            rank = MISSING_RANK if first | row_mask == _MAGNITUDE else rank + 1
            previous = np.inf
            for position in range(np.uint64(start), np.uint64(stop)):
                row = keys[position] & row_mask
                if stop - start > 1:
                    rank += values[np.uint64(row)] > previous
                    previous = values[np.uint64(row)]
                keys[position] = rank << RANK_SHIFT | row
            start = stop
