"""The best split of one node, over all columns.

Every kind of split is a cut of some ordering of the node's entries: by value with the missing ones last, the
same with the missing ones first, or by level. So one scan serves them all.
"""

from typing import NamedTuple

import numpy as np

from models.numerics.runtime.subroutines import allocating_subroutine, subroutine
from models.numerics.tree.draws import mix
from models.numerics.tree.levels import level_orders
from models.numerics.tree.scan import Cut, Summary, scan
from models.numerics.tree.sorting import CATEGORY, RANK_SHIFT
from models.numerics.tree.spans import copy, is_constant, is_missing, live_length

_SORTED, _MISSING_FIRST = range(2)  # the orderings of a number column; a category numbers its own


class Split(NamedTuple):
    cut: Cut
    column: int
    ordering: int


@subroutine
def best_split(
    entries: np.ndarray, start: int, end: int, layouts: np.ndarray, node: Summary, key: int, spare: np.ndarray
) -> Split:
    """Return the node's best split, whose cut is at position 0 if there is none. `spare` is overwritten."""
    best = Split(Cut(-np.inf, 0, 0), 0, 0)
    for column in range(len(entries)):
        ordered = entries[column][start:end]
        if is_constant(ordered):
            continue
        salt = mix(key, -1 - column)
        if layouts[column] == CATEGORY and _most_ranks(ordered) > 2:  # two levels part in one way only
            best = _best_subset(ordered, column, node, best, salt, spare)
            continue
        live, ranks = live_length(ordered, layouts[column]), _most_ranks(ordered)
        for ordering in range(2 if is_missing(ordered[-1]) else 1):
            if ordering == _MISSING_FIRST:
                _put_missing_first(ordered, spare)
                ordered = spare[: end - start]
            cut = scan(ordered, live, ranks, node, best.cut, salt + ordering)
            if cut.position:
                best = Split(cut, column, ordering)
    return best


@allocating_subroutine
def arrange(ordered: np.ndarray, layout: int, ordering: int, node: Summary, out: np.ndarray) -> None:
    """Write one column's entries in the ordering that `best_split` chose."""
    if layout == CATEGORY and _most_ranks(ordered) > 2:
        bounds, orders = level_orders(ordered, node)
        _put_levels_in_order(ordered, bounds, orders[ordering], out)
    elif ordering == _MISSING_FIRST:
        _put_missing_first(ordered, out)
    else:
        copy(ordered, out)


@subroutine
def _most_ranks(ordered: np.ndarray) -> int:
    """Return an upper bound on the number of distinct values, from the first and last ranks."""
    return abs((ordered[-1] >> RANK_SHIFT) - (ordered[0] >> RANK_SHIFT)) + 1


@allocating_subroutine
def _best_subset(
    ordered: np.ndarray, column: int, node: Summary, best: Split, salt: int, spare: np.ndarray
) -> Split:
    bounds, orders = level_orders(ordered, node)
    rows, levels = len(ordered), len(bounds) - 1
    for ordering in range(len(orders)):
        _put_levels_in_order(ordered, bounds, orders[ordering], spare)
        cut = scan(spare[:rows], rows, levels, node, best.cut, salt + ordering)
        if cut.position:
            best = Split(cut, column, ordering)
    return best


@subroutine
def _put_levels_in_order(ordered: np.ndarray, bounds: np.ndarray, order: np.ndarray, out: np.ndarray) -> None:
    filled = 0
    for level in order:
        copy(ordered[bounds[level] : bounds[level + 1]], out[filled:])
        filled += bounds[level + 1] - bounds[level]


@subroutine
def _put_missing_first(ordered: np.ndarray, out: np.ndarray) -> None:
    present = len(ordered)
    while is_missing(ordered[present - 1]):
        present -= 1
    copy(ordered[present:], out)
    copy(ordered[:present], out[len(ordered) - present :])
