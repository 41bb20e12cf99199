"""A fitted tree as flat arrays over its nodes, in preorder: a left child follows its parent."""

from dataclasses import dataclass

import numpy as np

from models.numerics.tree.walk import COLUMN, KIND, LEAF, RIGHT, descend

# The rows of `statistics`. Weight and gain are shares of the training rows' whole weight.
ROWS, WEIGHT, IMPURITY, GAIN, MEAN = range(5)


@dataclass(frozen=True)
class Nodes:
    criterion: str
    n_classes: int  # 0 for regression
    links: np.ndarray  # (nodes, 4) int32: KIND, COLUMN, RIGHT, MET_MISSING
    thresholds: np.ndarray  # (nodes,)
    statistics: np.ndarray  # (5, nodes)
    level_starts: np.ndarray  # (nodes + 1,) each node's span of `levels`
    levels: np.ndarray  # the codes that go left at subset splits, ascending
    class_starts: np.ndarray  # (nodes + 1,) each node's span of `classes` and `shares`
    classes: np.ndarray  # those present at leaves
    shares: np.ndarray
    weighted: bool = False  # whether rows had unequal weights, so that shares are not those of rows

    def leaves_of(self, X: np.ndarray) -> np.ndarray:
        return descend(X, self.links, self.thresholds, self.level_starts, self.levels)

    def column_gains(self, width: int) -> np.ndarray:
        return np.bincount(self.links[:, COLUMN], self.statistics[GAIN], width)

    def is_leaf(self, node: int) -> bool:
        return self.links.item(node, KIND) == LEAF

    def column(self, node: int) -> int:
        return self.links.item(node, COLUMN)

    def children(self, node: int) -> tuple[int, int]:
        return node + 1, self.links.item(node, RIGHT)

    def left_levels(self, node: int) -> list[int]:
        return self.levels[self.level_starts[node] : self.level_starts[node + 1]].tolist()

    def path_to(self, leaf: int) -> list[tuple[int, bool]]:
        """Return each split from the root to this leaf, and whether the path goes left there."""
        path, node = [], 0
        while node != leaf:
            left, right = self.children(node)
            path.append((node, leaf < right))
            node = left if leaf < right else right
        return path

    def probabilities_at(self, node: int) -> np.ndarray:
        """Return the classes' shares at any node, worked out from the leaves beneath it."""
        last = node
        while not self.is_leaf(last):
            last = self.children(last)[1]
        starts = self.class_starts[node : last + 2]
        weights = np.repeat(self.statistics[WEIGHT, node : last + 1], np.diff(starts))
        span = slice(starts[0], starts[-1])
        shares = self.shares[span] * (weights / self.statistics[WEIGHT, node])
        return np.bincount(self.classes[span], shares, self.n_classes)
