"""Decision trees, alone and in ensembles."""

import numpy as np

from models.algorithms.shared.capabilities import HasTree, HasTreeSum
from models.algorithms.tree.nodes import MEAN
from models.export.graph import INT64, Tensor, side_by_side
from models.numerics.ensembles.binning import Binning
from models.numerics.ensembles.trees import LEFT, Trees
from models.numerics.tree.walk import COLUMN, KIND, LEAF, MISSING_LEFT, RIGHT, SUBSET

_AT_MOST, _EQUAL = 0, 4  # TreeEnsemble's BRANCH_LEQ and BRANCH_EQ
# Some releases of onnxruntime take a root for a leaf if its two children, a leaf and a split, have the same
# number. Unused leaves at the start keep every tree's leaves ahead of its first splits.
_SPARE_LEAVES = 2


def tree_estimates(X: Tensor, tree: HasTree) -> Tensor:
    """Return the classes' shares (n, classes) or the mean (n, 1) in each row's leaf."""
    leaves = _descend(X, tree)
    if not tree.n_classes:
        return leaves.index_into(tree.statistics[MEAN])
    return _add_in_order(leaves, np.zeros(tree.n_classes), tree.class_starts, tree.classes, tree.shares)


def ensemble_sums(X: Tensor, model: HasTreeSum, are_votes: bool) -> Tensor:
    """Return (n, outputs). Votes often tie, so they are added in the model's own order, to the same bits."""
    trees = model.trees
    if are_votes:
        owners = np.repeat(np.arange(len(trees)), np.diff(trees.roots))
        leaves = _ensemble(X, model, len(trees), owners, np.arange(len(owners), dtype=np.float64)).cast(INT64)
        return _add_in_order(leaves, model.baseline, trees.value_starts, trees.outputs, trees.values)
    entries = trees.value_starts[:-1]  # a leaf has just one
    targets, weights = trees.outputs.take(entries, mode="clip"), trees.values.take(entries, mode="clip")
    return _ensemble(X, model, len(model.baseline), targets, weights) + model.baseline


def _descend(X: Tensor, tree: HasTree) -> Tensor:
    """Return (n, 1): each row's leaf, reached a level at a time.

    TreeEnsemble has splits on sets too, but onnxruntime copies the subtree beneath one for each member.
    """
    kinds, nodes = tree.links[:, KIND], np.arange(len(tree.links))
    is_split = kinds != LEAF
    left, right = np.where(is_split, nodes + 1, nodes), np.where(is_split, tree.links[:, RIGHT], nodes)
    # A subset's node and one of its levels make one key: the level's code plus the node's own base.
    bases = np.where(kinds == SUBSET, nodes * 2.0**24, np.nan)
    keys = bases.repeat(np.diff(tree.level_starts)) + tree.levels

    def go_down(node: Tensor, _: Tensor) -> Tensor:
        value = X.apply("GatherElements", node.index_into(tree.links[:, COLUMN] * is_split), axis=1)
        goes_left = value <= node.index_into(np.where(kinds == SUBSET, np.nan, tree.thresholds))
        missing_goes_left = value.apply("IsNaN").apply("And", node.index_into(kinds == MISSING_LEFT))
        goes_left = goes_left.apply("Or", missing_goes_left)
        if len(keys):
            key = value + node.index_into(bases)
            found = key.apply(
                "LabelEncoder", keys_tensor=keys, values_int64s=[1] * len(keys), default_int64=0
            )
            goes_left = goes_left.apply("Or", found.equals(np.array(1)))
        return goes_left.choose(node.index_into(left), node.index_into(right))

    depth, splits = 0, nodes[:1]
    while len(splits := splits[is_split[splits]]):
        depth, splits = depth + 1, np.concatenate([left[splits], right[splits]])
    return X.graph.loop(depth, X.for_each_row(nodes[:1]), go_down, INT64)


def _add_in_order(
    leaves: Tensor, baseline: np.ndarray, starts: np.ndarray, outputs: np.ndarray, values: np.ndarray
) -> Tensor:
    """Return (n, outputs): `baseline` plus, for each of a row's leaves, its span of `values` at `outputs`."""
    first, end = (leaves.with_axis(2).index_into(each) for each in (starts[:-1], starts[1:]))
    entries = first + np.arange(np.diff(starts).max(), dtype=starts.dtype)
    entries = (entries < end).choose(entries, starts[-1:]).apply("Flatten")  # short spans are filled with 0
    outputs, values = np.pad(outputs, (0, 1)), np.pad(values, (0, 1))
    return leaves.for_each_row(baseline).apply(
        "ScatterElements", entries.index_into(outputs), entries.index_into(values), axis=1, reduction="add"
    )


def _ensemble(X: Tensor, model: HasTreeSum, width: int, targets: np.ndarray, weights: np.ndarray) -> Tensor:
    """Return (n, width): the sums of the leaves' `weights` at their `targets`, both given for every node."""
    binning, trees = model.binning, model.trees
    is_leaf = trees.links[:, LEFT] == 0
    is_listed = ~is_leaf
    is_listed[trees.roots[:-1]] = True  # a tree of one leaf is a split with that leaf on both sides
    places = np.cumsum(is_listed) - 1
    numbers = np.where(is_leaf, np.cumsum(is_leaf) - 1 + _SPARE_LEAVES, places)
    left, right = (each[is_listed] for each in _children(trees))
    feature, low, high, _ = trees.links[is_listed].T
    is_category = np.diff(binning.level_starts)[feature] > 0
    return _features(X, binning).apply(
        "TreeEnsemble",
        n_targets=width,
        tree_roots=places[trees.roots[:-1]].tolist(),
        nodes_featureids=feature.tolist(),
        nodes_modes=np.where(low > 1, _EQUAL, _AT_MOST).astype(np.uint8),
        nodes_splits=np.where(is_category, high, binning.edges[feature, high]),
        nodes_missing_value_tracks_true=(low == 0).astype(int).tolist(),
        nodes_truenodeids=numbers[left].tolist(),
        nodes_trueleafs=is_leaf[left].astype(int).tolist(),
        nodes_falsenodeids=numbers[right].tolist(),
        nodes_falseleafs=is_leaf[right].astype(int).tolist(),
        leaf_targetids=np.pad(targets[is_leaf], (_SPARE_LEAVES, 0)).tolist(),
        leaf_weights=np.pad(weights[is_leaf], (_SPARE_LEAVES, 0)),
    )


def _children(trees: Trees) -> tuple[np.ndarray, np.ndarray]:
    """Return each node's left and right child, among all the nodes. A leaf is its own child."""
    places, nodes = trees.links[:, LEFT], np.arange(len(trees.links))
    left = np.where(places > 0, trees.roots[:-1].repeat(np.diff(trees.roots)) + places, nodes)
    return left, left + (places > 0)


def _features(X: Tensor, binning: Binning) -> Tensor:
    """Return (n, features): numbers as they are, and categories as their bins, with NaN for bin 0."""
    values, is_category = X.take(binning.columns), np.diff(binning.level_starts) > 0
    if not is_category.any():
        return values
    entries = values.take(np.flatnonzero(is_category)) + (binning.level_starts[:-1][is_category] + 1.0)
    bins = entries.cast(INT64).index_into(np.where(binning.level_bins, binning.level_bins, np.nan))
    sources = np.where(is_category, len(is_category) + np.cumsum(is_category) - 1, range(len(is_category)))
    return side_by_side([values, bins]).take(sources)
