"""Sends rows down a tree stored in preorder, where a left child follows its parent."""

import numba
import numpy as np
from numba import types

from models.numerics.rows import prefetch_row
from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.signatures import CODES, FLOAT_MATRIX, FLOATS, INT32S
from models.numerics.runtime.threads import blocks, parallel_map

# Kinds of node. At a threshold, values up to it go left; at a subset, its listed levels do.
MISSING_LEFT, MISSING_RIGHT, SUBSET, LEAF = range(4)
KIND, COLUMN, RIGHT, MET_MISSING = range(4)  # the columns of `links`

_TASK_ROWS = 8192
_GROUP = 128
_LEVELS = 4  # descended between checks of which rows have reached a leaf


@numba.njit(**JIT, inline="always")
def _is_listed(levels: np.ndarray, low: int, high: int, code: float) -> bool:
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if levels[middle] <= code else (low, middle)
    return levels[low] == code


@typed_kernel((FLOAT_MATRIX, CODES, FLOATS, INT32S, INT32S))
def _find_leaves(
    X: np.ndarray, links: np.ndarray, thresholds: np.ndarray, level_starts: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """Send a group of rows down a level at a time, so that their waits for memory overlap."""
    leaves = np.empty(len(X), np.uint32)
    rows, nodes = np.empty(_GROUP, np.uint32), np.empty(_GROUP, np.uint32)
    count = started = 0
    while count or started < len(X):
        while count < _GROUP and started < len(X):
            rows[count], nodes[count] = started, 0
            prefetch_row(X, started + _GROUP)
            count, started = count + 1, started + 1
        for _ in range(_LEVELS):
            for place in range(count):
                node = nodes[place]
                kind, value = links[node, KIND], X[rows[place], np.uint32(links[node, COLUMN])]
                if kind == SUBSET:
                    right = not _is_listed(levels, level_starts[node], level_starts[node + 1], value)
                elif np.isnan(value):
                    right = kind == MISSING_RIGHT
                else:
                    right = value > thresholds[node]
                # Arithmetic in place of branches, which would be mispredicted half the time.
                stride = 1 + ((links[node, RIGHT] - node - 1) & -np.int64(right))
                nodes[place] = node + (stride & -np.int64(kind != LEAF))
        remaining = np.uint64(0)
        for place in range(count):
            row, node = rows[place], nodes[place]
            leaves[row] = nodes[remaining] = node
            rows[remaining] = row
            remaining += np.uint64(links[node, KIND] != LEAF)
        count = np.int64(remaining)  # type: ignore[assignment]
    return leaves


def descend(X: np.ndarray, *routes: np.ndarray) -> np.ndarray:
    """Return each row's leaf. `routes` are the links, thresholds, level starts and levels."""
    X = np.ascontiguousarray(X)
    if len(X) <= _TASK_ROWS:
        return _find_leaves(X, *routes)
    return np.concatenate(
        parallel_map(lambda rows: _find_leaves(X[rows], *routes), blocks(len(X), _TASK_ROWS))
    )


@typed_kernel((types.uint32[::1], INT32S, INT32S, FLOATS, types.int64))
def leaf_probabilities(
    leaves: np.ndarray, class_starts: np.ndarray, classes: np.ndarray, shares: np.ndarray, n_classes: int
) -> np.ndarray:
    probabilities = np.zeros((len(leaves), n_classes))
    for row, leaf in enumerate(leaves):
        for place in range(class_starts[leaf], class_starts[leaf + 1]):
            probabilities[row, classes[place]] = shares[place]
    return probabilities
