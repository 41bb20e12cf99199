"""Which splits of a grown tree to keep. A choice of splits is a mask over its nodes."""

import heapq

import numpy as np
from numba import types

from models.numerics.runtime.compiling import compiled, typed_kernel
from models.numerics.runtime.signatures import INTEGERS, STATE
from models.numerics.tree.growth import Grown


def best_first(grown: Grown, allowed: np.ndarray, max_leaves: int) -> np.ndarray:
    """Return the splits made by always splitting the leaf that gains most."""
    gains, keys = grown.nodes["gain"], grown.nodes["key"]
    kept = np.zeros_like(allowed)
    frontier = [(0.0, 0, 0)] if allowed[0] else []
    leaves = 1
    while frontier and leaves < max_leaves:
        node = heapq.heappop(frontier)[-1]
        kept[node] = True
        leaves += 1
        for child in (node + 1, int(grown.right[node])):
            if allowed[child]:
                heapq.heappush(frontier, (-float(gains[child]), int(keys[child]), child))
    return kept


def cost_complexity(grown: Grown, allowed: np.ndarray, alpha: float) -> np.ndarray:
    """Return the splits of the smallest subtree that minimises mean impurity + alpha * leaves."""
    worth = np.where(allowed, grown.nodes["gain"] / grown.nodes["weight"][0] - alpha, 0.0)
    _add_worth_of_children(worth, allowed, grown.right)
    return worth > 0


@typed_kernel((STATE, types.boolean[::1], INTEGERS))
def _add_worth_of_children(worth: np.ndarray, allowed: np.ndarray, right: np.ndarray) -> None:
    for node in range(len(worth) - 1, -1, -1):
        if allowed[node]:
            worth[node] += max(worth[node + 1], 0.0) + max(worth[right[node]], 0.0)


@compiled
def reachable(splits: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return which nodes remain when only `splits` keep their children."""
    reached = np.zeros(len(splits), np.bool_)
    reached[0] = True
    for node in range(len(splits)):
        if reached[node] and splits[node]:
            reached[node + 1] = reached[right[node]] = True
    return reached


@compiled
def cut_leaves(splits: np.ndarray, right: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pruned tree's leaves, and for each of `nodes` the index of the leaf at or above it."""
    remains = reachable(splits, right)
    leaves, latest, count = np.empty(len(splits), np.int64), np.empty(len(splits), np.uint32), 0
    for node in range(len(splits)):
        leaves[count] = node
        count += remains[node] and not splits[node]
        latest[node] = count - 1  # in preorder, what was cut from below a leaf comes straight after it
    return leaves[:count], latest[nodes]
