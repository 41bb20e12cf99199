"""Exact Shapley values of a sum of trees, as TreeSHAP defines them (Lundberg and others, 2020).

A player is a set of features. At a split on an absent player, a row goes both ways in proportion to the
covers. For one leaf, let z be the product of those proportions over a player's splits, and o be 1 if the row
itself follows all of them, else 0. With f(t) = z (1 - t) + o t, the leaf gives that player

    value * integral from 0 to 1 of (o - z) / f(t) * (product of f(t) over all players) dt.

The integrand is a polynomial, so Gauss-Legendre quadrature is exact with half as many points as a path has
players. One pass down a tree forms the products, and one pass up sums them over the leaves.
"""

import numpy as np
from numba import types

from models.numerics.ensembles.trees import BINS, FEATURE, HIGH, LEFT, LOW, Trees, goes_left
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import CODES, FLOATS, INT32S, INTEGERS
from models.numerics.runtime.threads import blocks, parallel_map

_TASK_STEPS = 1 << 24
_TREES = (INTEGERS, CODES, INT32S, INT32S, FLOATS)
_TRACED = (INT32S, INT32S, FLOATS, FLOATS, FLOATS)


def shapley_values(
    trees: Trees, players: np.ndarray, n_players: int, bins: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    """Return (rows, players) values of each row's sum for its own output. `players` has each feature's."""
    players = players.astype(np.int32)
    outputs = outputs.astype(np.int32)
    earlier, shares, most_players = _trace(trees.roots, trees.links, trees.covers, players)
    points, weights = np.polynomial.legendre.leggauss(most_players // 2 + 1)
    tables = trees.roots, trees.links, trees.value_starts, trees.outputs, trees.values
    traced = players, earlier, shares, (points + 1) / 2, weights / 2
    terms = np.zeros((len(outputs), n_players))

    def explain_block(rows: slice) -> None:
        check_deadline()
        _add_terms(bins[:, rows].copy(), outputs[rows], *tables, *traced, terms[rows])

    steps = len(trees.links) * len(points)
    parallel_map(explain_block, blocks(len(outputs), min(_TASK_STEPS // steps + 1, 256)))
    return terms


def expected_sums(trees: Trees, n_outputs: int) -> np.ndarray:
    """Return each output's sum when every player is absent: its mean over the training rows."""
    shares = trees.covers / np.repeat(trees.covers[trees.roots[:-1]], np.diff(trees.roots))
    return np.bincount(
        trees.outputs, trees.values * np.repeat(shares, np.diff(trees.value_starts)), n_outputs
    )


@typed_kernel((INTEGERS, CODES, FLOATS, INT32S))
def _trace(
    roots: np.ndarray, links: np.ndarray, covers: np.ndarray, players: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """For each node, find the last one above it that the same player's split led to, or else 0, and its z.

    Also return the most players on any path.
    """
    earlier = np.zeros(len(links), np.int32)
    shares = np.empty(len(links))
    parents = np.zeros(len(links), np.int32)
    counts = np.zeros(len(links), np.int32)
    most = 0
    for tree in range(len(roots) - 1):
        root = roots[tree]
        shares[root] = 1.0
        for node in range(roots[tree + 1] - root):
            left = links[root + node, LEFT]
            if not left:
                continue
            player = players[links[root + node, FEATURE]]
            above = node
            while above and players[links[root + parents[root + above], FEATURE]] != player:
                above = parents[root + above]
            for child in range(root + left, root + left + 2):
                parents[child] = node
                earlier[child] = above
                shares[child] = shares[root + above] * covers[child] / covers[root + node]
                counts[child] = counts[root + node] + (above == 0)
                most = max(most, counts[child])
    return earlier, shares, most


@typed_kernel((BINS, INT32S, *_TREES, *_TRACED, types.float64[:, ::1]))
def _add_terms(
    bins: np.ndarray,
    wanted: np.ndarray,
    roots: np.ndarray,
    links: np.ndarray,
    value_starts: np.ndarray,
    outputs: np.ndarray,
    values: np.ndarray,
    players: np.ndarray,
    earlier: np.ndarray,
    shares: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Add every tree's Shapley values to `terms`.

    A player's later split replaces its earlier f, so each node adds its own term less the earlier one.
    """
    most = 0
    for tree in range(len(roots) - 1):
        most = max(most, roots[tree + 1] - roots[tree])
    follows = np.empty(most)  # o
    leaf_values = np.empty(most)  # for the wanted output
    products = np.empty((most, len(points)))
    inverses = np.empty((most, len(points)))  # 1 / f
    for tree in range(len(roots) - 1):
        root = roots[tree]
        count = roots[tree + 1] - roots[tree]
        for row in range(len(wanted)):
            matters = False
            for node in range(count):
                leaf_values[node] = 0.0
                for entry in range(value_starts[root + node], value_starts[root + node + 1]):
                    if outputs[entry] == wanted[row]:
                        leaf_values[node] = values[entry]
                        matters = True
            if not matters:
                continue
            follows[0] = 1.0
            for point in range(len(points)):
                products[0, point] = weights[point]
                inverses[0, point] = 1.0
            for node in range(count):
                left = links[root + node, LEFT]
                if not left:
                    for point in range(len(points)):
                        products[node, point] *= leaf_values[node]
                    continue
                link = links[root + node]
                taken = left + (not goes_left(bins[link[FEATURE], row], link[LOW], link[HIGH]))
                for child in range(left, left + 2):
                    above = earlier[root + child]
                    z = shares[root + child]
                    follows[child] = o = follows[above] * (child == taken)
                    for point in range(len(points)):
                        factor = z + (o - z) * points[point]
                        products[child, point] = products[node, point] * inverses[above, point] * factor
                        inverses[child, point] = 1 / factor
            for node in range(count - 1, -1, -1):
                left = links[root + node, LEFT]
                if not left:
                    continue
                above = earlier[root + left]
                term = 0.0
                slope = follows[above] - shares[root + above]
                left_slope = follows[left] - shares[root + left]
                right_slope = follows[left + 1] - shares[root + left + 1]
                for point in range(len(points)):
                    products[node, point] = products[left, point] + products[left + 1, point]
                    term += (
                        left_slope * products[left, point] * inverses[left, point]
                        + right_slope * products[left + 1, point] * inverses[left + 1, point]
                        - slope * products[node, point] * inverses[above, point]
                    )
                terms[row, players[links[root + node, FEATURE]]] += term
