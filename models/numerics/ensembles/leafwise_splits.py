"""The second step of `leafwise`: finds the best splits of the newest leaves, and splits the best leaf."""

from models.numerics.ensembles.histograms import accumulate, hessian_of, slots_of
from models.numerics.ensembles.leafwise_state import LEAST_HESSIAN, Growth, is_full, step
from models.numerics.ensembles.splits import (
    NO_SPLIT,
    Limits,
    leaf_score,
    middle_step,
    place_empty_bins,
    split_levels,
    split_numbers,
)
from models.numerics.ensembles.stripes import ROOT, most_go_left, row_count
from models.numerics.ensembles.trees import Split
from models.numerics.runtime.subroutines import subroutine
from models.numerics.tree.draws import draw_next, mix

_LEAST_GAIN = 1e-9  # as a share of the leaf's own score; less is rounding


@step
def split_next(growth: Growth) -> None:
    """Search the newest leaves, whose rows were just read. Then split the best leaf, or complete the tree."""
    progress = growth.progress[0]
    if is_full(growth):
        progress.is_complete = True
        return
    _search_newest_leaves(growth)
    best = ROOT
    most_gain = 0.0
    for index in range(progress.node_count):
        node = growth.nodes[index]
        if not node.left and node.gain > most_gain:
            best = index
            most_gain = node.gain
    if most_gain > 0:
        _split(growth, best)
    else:
        progress.is_complete = True


@subroutine
def _can_split(growth: Growth, leaf: int) -> bool:
    return row_count(growth.stripes, leaf) >= 2 * growth.settings.min_samples_leaf


@subroutine
def _search_newest_leaves(growth: Growth) -> None:
    """Complete the histograms of the last two children, or of the root, and record their best splits."""
    progress = growth.progress[0]
    first = max(progress.node_count - 2, ROOT)
    last = progress.node_count - 1
    if not _can_split(growth, first) and not _can_split(growth, last):
        return
    smaller = growth.histograms[growth.nodes[progress.unread].histogram]
    accumulate(growth.layout, smaller)
    if progress.unread != ROOT:
        sibling = first if progress.unread == last else last
        larger = growth.histograms[growth.nodes[sibling].histogram]  # so far, it holds their parent's sums
        for slot in range(len(larger)):
            larger[slot] -= smaller[slot]
    for leaf in range(first, last + 1):
        if _can_split(growth, leaf):
            _search_leaf(growth, leaf)


@subroutine
def _search_leaf(growth: Growth, leaf: int) -> None:
    """Record the best split among a random share of the features. If none of those has one, try more."""
    settings = growth.settings
    layout = growth.layout
    node = growth.nodes[leaf]
    histogram = growth.histograms[node.histogram]
    limits = _limits(growth, leaf)
    key = mix(growth.progress[0].key, leaf)
    best = Split(NO_SPLIT, 0, 0)
    for tried in range(len(growth.features)):
        if tried >= settings.features_tried and best.score > NO_SPLIT:
            break
        feature = draw_next(growth.features, tried, key)
        sums = histogram[slots_of(layout, feature)]
        if layout.unordered[feature]:
            split = split_levels(sums, limits)
        else:
            breaks = layout.breaks[feature]
            direction = settings.directions[feature]
            split = split_numbers(sums, breaks, limits, direction, settings.random_splits, key ^ ~feature)
        if split.score > best.score:
            best = split
            node.feature = feature
    unsplit_score = leaf_score(histogram[-1], limits)
    if best.score - unsplit_score <= _LEAST_GAIN * abs(unsplit_score):
        return
    if not layout.unordered[node.feature]:
        best = place_empty_bins(histogram[slots_of(layout, node.feature)], best, settings.random_splits)
    node.gain = best.score - unsplit_score
    node.low = best.low
    node.high = best.high


@subroutine
def _limits(growth: Growth, leaf: int) -> Limits:
    """Return the settings as they bear on this leaf's splits, in the histograms' units."""
    scale = growth.progress[0].hessian_scale
    node = growth.nodes[leaf]
    hessian = hessian_of(growth.histograms[node.histogram, -1])
    # Histograms hold no counts, so a side's rows are estimated, to the nearest, by its share of the Hessian.
    of_fewest_rows = hessian * (growth.settings.min_samples_leaf - 0.5) / row_count(growth.stripes, leaf)
    least_hessian = int(max(of_fewest_rows, LEAST_HESSIAN * scale)) + 1
    return Limits(least_hessian, growth.settings.l2 * scale, node.lowest_step, node.highest_step)


@subroutine
def _split(growth: Growth, leaf: int) -> None:
    """Give a leaf two children. The larger takes over its histogram, and the smaller is read next."""
    progress = growth.progress[0]
    node = growth.nodes[leaf]
    left = add_leaf(growth, leaf)
    right = add_leaf(growth, leaf)
    node.left = left
    direction = growth.settings.directions[node.feature]
    if direction:
        # However the children are split later, no leaf of the lower may rise above a leaf of the higher.
        sums = growth.histograms[node.histogram][slots_of(growth.layout, node.feature)]
        boundary = middle_step(sums, node.low, node.high, _limits(growth, leaf))
        lower, higher = (left, right) if direction > 0 else (right, left)
        growth.nodes[lower].highest_step = boundary
        growth.nodes[higher].lowest_step = boundary
    # Guessing which is smaller lets one pass both share and sum the rows. A wrong guess only costs time.
    is_left_larger = most_go_left(growth.stripes, leaf, growth.layout.bins[node.feature], node.low, node.high)
    progress.unread = right if is_left_larger else left
    splits_so_far = progress.node_count // 2
    growth.nodes[progress.unread].histogram = splits_so_far  # each split brings one more into use


@subroutine
def add_leaf(growth: Growth, parent: int) -> int:
    """Append a leaf with its parent's histogram and bounds, and return its number."""
    leaf = growth.progress[0].node_count
    growth.progress[0].node_count += 1
    node = growth.nodes[leaf]
    node.parent = parent
    node.left = 0
    node.histogram = growth.nodes[parent].histogram
    node.lowest_step = growth.nodes[parent].lowest_step
    node.highest_step = growth.nodes[parent].highest_step
    node.gain = 0.0
    return leaf
