"""What the splits on the way to a node say of each column, in words and in the table's own units."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from models.algorithms.tree.nodes import Nodes
from models.data.column_meanings import ColumnMeanings
from models.numerics.tree.walk import KIND, MET_MISSING, MISSING_LEFT, SUBSET

Turn = tuple[int, bool]  # a split's node, and whether the way goes left there

_MOST_LEVELS_NAMED = 30
_DAY_SECONDS = 86_400


def turns_by_column(tree: Nodes, leaf: int) -> dict[int, list[Turn]]:
    """Group the turns on the way to a leaf by encoded column, in the order of each column's first split."""
    turns = defaultdict(list)
    for node, left in tree.path_to(leaf):
        turns[tree.column(node)].append((node, left))
    return turns


def condition(tree: Nodes, meanings: ColumnMeanings, turns: Sequence[Turn]) -> str:
    """Return the one set of levels, or the one range, that these turns on a single column leave."""
    first_node = turns[0][0]
    column = tree.column(first_node)
    if tree.links[first_node, KIND] == SUBSET:
        return _levels_condition(tree, meanings, column, turns)
    return _range_condition(tree, meanings, column, turns)


def number_name(meanings: ColumnMeanings, column: int) -> str:
    """Return what a condition calls a column that is split at thresholds."""
    if meanings.is_term[column]:
        return f"the weight of {meanings.terms[column]!r} in {meanings.sources[column]}"
    return meanings.sources[column] if column in meanings.dates else meanings.names[column]


def threshold_of(tree: Nodes, meanings: ColumnMeanings, node: int) -> float:
    """Return a threshold in its column's own units. It is infinite if it only sets missing values apart."""
    column = tree.column(node)
    return float(tree.thresholds[node] * meanings.scale[column] + meanings.offset[column])


def level_names(meanings: ColumnMeanings, column: int, codes: Iterable[int]) -> list[str | None]:
    levels = meanings.levels[column]
    assert levels is not None
    return [levels[code] for code in sorted(codes)]


def level_text(level: str | None) -> str:
    return "missing" if level is None else repr(level)


def _levels_condition(tree: Nodes, meanings: ColumnMeanings, column: int, turns: Sequence[Turn]) -> str:
    required = [set(tree.left_levels(node)) for node, left in turns if left]
    excluded = {code for node, left in turns if not left for code in tree.left_levels(node)}
    codes = set.intersection(*required) - excluded if required else excluded
    levels = [level_text(level) for level in level_names(meanings, column, codes)]
    name = meanings.names[column]
    if len(levels) == 1:
        return f"{name} {'is' if required else 'is not'} {levels[0]}"
    if (unnamed := len(levels) - _MOST_LEVELS_NAMED) > 0:
        levels[_MOST_LEVELS_NAMED:] = [f"and {unnamed} more"]
    return f"{name} {'in' if required else 'not in'} {{{', '.join(levels)}}}"


def _range_condition(tree: Nodes, meanings: ColumnMeanings, column: int, turns: Sequence[Turn]) -> str:
    above = max((threshold_of(tree, meanings, node) for node, left in turns if not left), default=-math.inf)
    at_most = min((threshold_of(tree, meanings, node) for node, left in turns if left), default=math.inf)
    if meanings.is_term[column] and (at_most == 0 or (above == 0 and at_most == math.inf)):
        presence = "absent from" if at_most == 0 else "present in"
        return f"{meanings.terms[column]!r} is {presence} {meanings.sources[column]}"
    name = number_name(meanings, column)
    write = _date_text if column in meanings.dates else _number_text
    if above == math.inf:
        return f"{name} is missing"
    if above == -math.inf and at_most == math.inf:
        return f"{name} is not missing"
    if above == -math.inf:
        comparison = f"{name} <= {write(at_most)}"
    elif at_most == math.inf:
        comparison = f"{name} > {write(above)}"
    else:
        comparison = f"{write(above)} < {name} <= {write(at_most)}"
    holds_missing_rows = all(
        tree.links[node, MET_MISSING] and left == (tree.links[node, KIND] == MISSING_LEFT)
        for node, left in turns
    )
    return f"({comparison} or missing)" if holds_missing_rows else comparison


def _number_text(number: float) -> str:
    """Write a threshold without rounding noise: 0.15, not 0.15000000000000002. Whole digits all stay."""
    return f"{number:.15g}" if abs(number) < 1e14 else repr(number)


def _date_text(days: float) -> str:
    """Write days since 1970 as a time in UTC, to the minute, or as much finer as it needs."""
    moment = np.datetime64(round(days * _DAY_SECONDS * 1000), "ms")
    return str(moment).replace("T", " ").removesuffix(".000").removesuffix(":00")
