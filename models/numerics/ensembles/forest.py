"""Grows one tree of a random forest (Breiman, 2001) or of extra trees (Geurts and others, 2006).

Nodes are taken breadth first. Each gets the best split among a few random features, which `forest_splits`
finds, or else becomes a leaf that holds its rows' mean target for each output.
"""

from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.forest_splits import (
    SUMS,
    WEIGHT,
    Examples,
    Search,
    best_level,
    best_threshold,
    clear_histogram,
    fill_histogram,
    gain_of,
    random_threshold,
    start_node,
)
from models.numerics.ensembles.trees import FEATURE, HIGH, LEFT, LOW, Split, Tree, partition
from models.numerics.runtime.compiling import compiled
from models.numerics.runtime.subroutines import inlined_by_llvm
from models.numerics.tree.draws import draw_below, draw_next, mix

_NO_FEATURE = -1


class Settings(NamedTuple):
    features_tried: int
    min_samples_leaf: int
    max_depth: int
    random_splits: bool


@compiled
def draw_rows(
    weights: np.ndarray, draws: int, with_replacement: bool, key: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows drawn for a tree, ascending, and every row's weight times its draws."""
    drawn = np.zeros(len(weights))
    if with_replacement:
        for draw in range(draws):
            row = draw_below(~key, draw, len(weights))
            drawn[row] += weights[row]
    rows = np.empty(draws + 1, np.uint32)
    count = 0
    for row in range(len(weights)):
        # Without replacement, a row's chance is the draws still due over the rows still to come.
        if not with_replacement and draw_below(~key, row, len(weights) - row) < draws - count:
            drawn[row] = weights[row]
        rows[count] = row  # the next row overwrites one that was not drawn, which needs no branch
        count += drawn[row] > 0
    return rows[:count], drawn


def grow_tree(
    examples: Examples, settings: Settings, rows: np.ndarray, weights: np.ndarray, key: int
) -> tuple[Tree, np.ndarray]:
    """Return a tree for these rows, whose leaves hold their mean targets, and each feature's gain."""
    most_nodes = 2 * max(len(rows) // settings.min_samples_leaf, 1)
    room = Tree(
        links=np.zeros((most_nodes, 4), np.int32),
        covers=np.empty(most_nodes),
        value_counts=np.zeros(most_nodes, np.int32),
        outputs=np.empty(len(rows), np.int32),
        values=np.empty(len(rows)),
    )
    gains = np.zeros(len(examples.bins))
    search = Search.for_rows(len(rows), examples.n_outputs)
    node_count, value_count = _grow(examples, settings, search, rows, weights, key, room, gains)
    tree = Tree(
        room.links[:node_count].copy(),
        room.covers[:node_count].copy(),
        room.value_counts[:node_count].copy(),
        room.outputs[:value_count].copy(),
        room.values[:value_count].copy(),
    )
    return tree, gains


@compiled
def _grow(
    examples: Examples,
    settings: Settings,
    search: Search,
    rows: np.ndarray,
    weights: np.ndarray,
    key: int,
    tree: Tree,
    gains: np.ndarray,
) -> tuple[int, int]:
    """Fill `tree` and `gains`, and return how many nodes and values the tree has.

    A split reorders its node's part of `rows`, so that each child's rows stand together.
    """
    features = np.arange(len(examples.bins))
    spare = np.empty_like(rows)
    starts = np.empty(len(tree.links), np.int64)  # each node's span of `rows`
    stops = np.empty_like(starts)
    depths = np.empty_like(starts)
    starts[0] = depths[0] = 0
    stops[0] = len(rows)
    node_count = 1
    value_count = 0
    for node in range(len(tree.links)):
        if node == node_count:
            break
        own = rows[starts[node] : stops[node]]
        width, is_pure = start_node(search, examples, own, weights)
        tree.covers[node] = search.totals[WEIGHT]
        feature = _NO_FEATURE
        if not is_pure and depths[node] < settings.max_depth and len(own) >= 2 * settings.min_samples_leaf:
            feature, split = _best_split(search, examples, settings, own, width, features, mix(key, node))
        if feature == _NO_FEATURE:
            tree.value_counts[node] = width - SUMS
            for place in range(SUMS, width):
                tree.outputs[value_count] = search.outputs[place]
                tree.values[value_count] = search.totals[place] / search.totals[WEIGHT]
                value_count += 1
            continue
        gains[feature] += gain_of(search, width, split)
        left = node_count
        right = left + 1
        node_count += 2
        tree.links[node, FEATURE] = feature
        tree.links[node, LOW] = split.low
        tree.links[node, HIGH] = split.high
        tree.links[node, LEFT] = left
        middle = starts[node] + partition(own, spare, examples.bins[feature], split.low, split.high)
        starts[left] = starts[node]
        stops[left] = starts[right] = middle
        stops[right] = stops[node]
        depths[left] = depths[right] = depths[node] + 1
    return node_count, value_count


@inlined_by_llvm
def _best_split(
    search: Search,
    examples: Examples,
    settings: Settings,
    rows: np.ndarray,
    width: int,
    features: np.ndarray,
    key: int,
) -> tuple[int, Split]:
    """Return the best of a few random features, and its split. If none of those has one, try more."""
    best_feature = _NO_FEATURE
    best = Split(-1.0, 0, 0)  # no score is negative
    for tried in range(len(features)):
        if tried >= settings.features_tried and best_feature != _NO_FEATURE:
            break
        feature = draw_next(features, tried, key)
        bin_count = fill_histogram(search, examples.bins[feature], rows, width)
        bins = search.occupied[:bin_count]
        if examples.unordered[feature]:
            split = best_level(search, bins, width, settings.min_samples_leaf, best)
        elif settings.random_splits:
            split = random_threshold(search, bins, width, settings.min_samples_leaf, best, key ^ ~feature)
        else:
            split = best_threshold(search, bins, width, settings.min_samples_leaf, best)
        clear_histogram(search, bins, width)
        if split.score > best.score:
            best_feature = feature
            best = split
    return best_feature, best
