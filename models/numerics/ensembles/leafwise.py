"""Grows one tree of a boosted model, always splitting the leaf that gains most (Ke and others, 2017).

The tree starts as a root that holds a random share of the rows. Then two steps alternate:

1. `_read_rows` passes over the rows of the leaf that was just split. It shares them between the two
   children, and sums the smaller child's derivatives into a histogram. (The first time, it sums the root's.)
2. `_split_next` gets the larger child's histogram by subtraction, finds each child's best split, and then
   splits whichever of all the leaves gains most.

That ends at `max_leaves`, or when no leaf gains. Each leaf's value is then a share of its Newton step, from
the unrounded derivatives. Only the first step takes time in proportion to the rows, so only it uses threads.
"""

import math
from typing import NamedTuple

import numba
import numpy as np

from models.numerics.ensembles.histograms import (
    INTEGER_SUM,
    Layout,
    accumulate,
    add_rows,
    hessian_of,
    pack,
    slots_of,
)
from models.numerics.ensembles.splits import (
    NO_SPLIT,
    Limits,
    leaf_score,
    middle_step,
    place_empty_bins,
    split_levels,
    split_numbers,
)
from models.numerics.ensembles.stripes import (
    ROOT,
    Stripes,
    draw_root,
    most_go_left,
    row_count,
    share_rows,
    span_of,
)
from models.numerics.ensembles.trees import FEATURE, HIGH, LEFT, LOW, Split, Tree
from models.numerics.runtime.compiling import JIT, compiled
from models.numerics.runtime.subroutines import subroutine
from models.numerics.runtime.threads import blocks, free_threads, parallel_map
from models.numerics.tree.draws import draw_next, mix

_LEAST_HESSIAN = 1e-3  # in a leaf, where a row of weight 1 has at most 1
_LEAST_GRADIENT = 1e-200  # keeps the scale finite when every row is already fitted exactly
_LEAST_GAIN = 1e-9  # as a share of the leaf's own score; less is rounding
_CELLS_FOR_THREADS = 1 << 20  # fewer are read before another thread could wake

# Like a `subroutine`, a step counts no references to its two dozen arrays. But Python can call it too.
_step = numba.njit(**JIT, _nrt=False)  # type: ignore[call-overload]

_GRADIENT, _HESSIAN, _WEIGHT = range(3)  # the last axis of `sums`

# Kernels cannot change an object's attributes, so what changes is kept in numpy records.
_NODE = np.dtype(
    [
        ("parent", np.int64),
        ("left", np.int64),  # the left child, which the right one follows; 0 in a leaf
        ("histogram", np.int64),  # which of the histograms is this leaf's
        ("lowest_step", np.float64),  # monotone splits above the node bound its Newton step, in integer units
        ("highest_step", np.float64),
        # The node's best split. In a leaf it is still waiting for its turn, or has no gain.
        ("gain", np.float64),
        ("feature", np.int64),
        ("low", np.int64),
        ("high", np.int64),
    ],
    align=True,
)
_PROGRESS = np.dtype(
    [
        ("key", np.int64),  # seeds the tree's random choices
        ("gradient_scale", np.float64),  # a histogram's integer units in one unit of gradient
        ("hessian_scale", np.float64),
        ("node_count", np.int64),
        ("unread", np.int64),  # the leaf whose rows are to be summed next: the root, or a smaller child
        ("is_complete", np.bool_),
    ],
    align=True,
)

_Grown = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # the nodes' links, covers, values and gains


class Settings(NamedTuple):
    learning_rate: float
    largest_value: float  # of a leaf, in size
    max_leaves: int
    min_samples_leaf: int
    l2: float
    row_share: float
    features_tried: int  # in each leaf
    random_splits: bool
    directions: np.ndarray  # (features,) int8: 1 or -1 where the tree may only rise or only fall, else 0


class _Growth(NamedTuple):
    """A growing tree, with all that it is grown from."""

    settings: Settings
    layout: Layout
    weights: np.ndarray  # these four are by row number
    gradients: np.ndarray
    hessians: np.ndarray
    packed: np.ndarray
    stripes: Stripes
    features: np.ndarray  # their numbers, which each leaf shuffles in place to draw its own
    nodes: np.ndarray  # of _NODE, in the order in which they were made
    progress: np.ndarray  # one _PROGRESS
    histograms: np.ndarray  # (max_leaves, slots)
    sums: np.ndarray  # (stripes, nodes, 3): a node's gradient, Hessian and weight, unrounded


class Grower:
    """The memory in which tree after tree grows on `rows`. Fill `gradients` and `hessians` before each."""

    def __init__(self, layout: Layout, settings: Settings, rows: np.ndarray, weights: np.ndarray) -> None:
        most_nodes = 2 * settings.max_leaves - 1
        stripes = Stripes.of(rows, most_nodes)
        self.gradients = np.empty(len(weights))
        self.hessians = np.empty(len(weights))
        self._most_rows_alone = _CELLS_FOR_THREADS // (len(layout.dense_starts) + 1)
        self._growth = _Growth(
            settings,
            layout,
            weights,
            self.gradients,
            self.hessians,
            packed=np.empty(len(weights), np.int64),
            stripes=stripes,
            features=np.empty(len(layout.bins), np.int64),
            nodes=np.empty(most_nodes, _NODE),
            progress=np.empty(1, _PROGRESS),
            histograms=np.empty((settings.max_leaves, layout.starts[-1] + 1), np.int64),
            sums=np.empty((len(stripes.starts), most_nodes, 3)),
        )

    def grow(self, output: int, key: int) -> tuple[Tree, np.ndarray]:
        """Return a tree that adds to this output, and each of its nodes' gain."""
        if len(self._growth.stripes.offered) > self._most_rows_alone and free_threads() > 1:
            links, covers, values, gains = _grow_on_threads(self._growth, key, self._most_rows_alone)
        else:
            links, covers, values, gains = _grow(self._growth, key)
        value_counts = np.ones(len(links), np.int32)
        outputs = np.full(len(links), output, np.int32)
        return Tree(links, covers, value_counts, outputs, values), gains


@compiled
def _grow(growth: _Growth, key: int) -> _Grown:
    """Grow a whole tree on this thread."""
    first = np.int64(0)  # for a literal 0, numba would compile the steps a second time
    stop = len(growth.stripes.starts)
    _draw_rows(growth, first, stop, key)
    _start_tree(growth, key)
    _take_steps(growth, len(growth.stripes.offered))
    _sum_leaves(growth, first, stop)
    return _finish_tree(growth)


def _grow_on_threads(growth: _Growth, key: int, most_rows_alone: int) -> _Grown:
    """Grow the same tree as `_grow`, with the stripes shared among threads in each pass over many rows."""
    stripe_count = len(growth.stripes.starts)
    tasks = blocks(stripe_count, math.ceil(stripe_count / free_threads()))
    parallel_map(lambda task: _draw_rows(growth, task.start, task.stop, key), tasks)
    _start_tree(growth, key)
    while not growth.progress[0]["is_complete"]:
        _read_rows_on_threads(growth, tasks)
        _split_next(growth)
        _take_steps(growth, most_rows_alone)
    parallel_map(lambda task: _sum_leaves(growth, task.start, task.stop), tasks)
    return _finish_tree(growth)


def _read_rows_on_threads(growth: _Growth, tasks: list[slice]) -> None:
    """Have each thread sum its stripes into a histogram of its own, and add those up."""
    unread = growth.nodes[growth.progress[0]["unread"]]
    histogram = growth.histograms[unread["histogram"]]
    parts = [histogram, *(np.empty_like(histogram) for _ in tasks[1:])]
    parallel_map(lambda i: _read_rows(growth, tasks[i].start, tasks[i].stop, parts[i]), range(len(tasks)))
    for part in parts[1:]:
        histogram += part


@_step
def _draw_rows(growth: _Growth, first: int, stop: int, key: int) -> None:
    """Draw the root's rows in these stripes, and sum the sizes of their derivatives."""
    for stripe in range(first, stop):
        draw_root(growth.stripes, stripe, growth.settings.row_share, key)
        gradient = hessian = _LEAST_GRADIENT
        for row in growth.stripes.rows[span_of(growth.stripes, stripe, ROOT)]:
            gradient += abs(growth.gradients[row])
            hessian += growth.hessians[row]
        growth.sums[stripe, ROOT, _GRADIENT] = gradient
        growth.sums[stripe, ROOT, _HESSIAN] = hessian


@_step
def _start_tree(growth: _Growth, key: int) -> None:
    """Make the tree a lone root, and choose the finest integer units in which no sum can overflow."""
    progress = growth.progress[0]
    progress.key = key
    progress.gradient_scale = INTEGER_SUM / growth.sums[:, ROOT, _GRADIENT].sum()
    progress.hessian_scale = INTEGER_SUM / max(growth.sums[:, ROOT, _HESSIAN].sum(), _LEAST_HESSIAN)
    progress.node_count = 0
    progress.is_complete = False
    root = growth.nodes[ROOT]  # it is its own parent, and inherits these
    root.histogram = 0
    root.lowest_step = -np.inf
    root.highest_step = np.inf
    progress.unread = _add_leaf(growth, parent=ROOT)
    for feature in range(len(growth.features)):
        growth.features[feature] = feature


@_step
def _take_steps(growth: _Growth, most_rows: int) -> None:
    """Alternate the two steps until the tree is complete, or the next has over `most_rows` to read.

    Staying in compiled code matters: a small leaf is split in less time than a call from Python takes.
    """
    progress = growth.progress[0]
    while not progress.is_complete:
        unread = growth.nodes[progress.unread]
        if row_count(growth.stripes, unread.parent) > most_rows:
            return
        _read_rows(growth, np.int64(0), len(growth.stripes.starts), growth.histograms[unread.histogram])
        _split_next(growth)


@_step
def _read_rows(growth: _Growth, first: int, stop: int, histogram: np.ndarray) -> None:
    """In these stripes, give the newest leaves their rows, and sum the unread one's into `histogram`."""
    stripes = growth.stripes
    unread = growth.progress[0].unread
    parent = growth.nodes[unread].parent
    split = growth.nodes[parent]
    spare = stripes.spare[stripes.starts[first, ROOT] :]  # no other thread's part starts here
    histogram[:] = 0
    for stripe in range(first, stop):
        if unread == ROOT:
            _pack_derivatives(growth, stripes.rows[span_of(stripes, stripe, ROOT)])
        else:
            bins = growth.layout.bins[split.feature]
            share_rows(stripes, stripe, spare, parent, split.left, bins, split.low, split.high)
        if not _is_full(growth):  # a full tree's last leaves need their rows, but no histogram
            add_rows(growth.layout, stripes.rows[span_of(stripes, stripe, unread)], growth.packed, histogram)


@subroutine
def _pack_derivatives(growth: _Growth, rows: np.ndarray) -> None:
    gradient_scale = growth.progress[0].gradient_scale
    hessian_scale = growth.progress[0].hessian_scale
    for row in rows:
        growth.packed[row] = pack(
            growth.gradients[row] * gradient_scale, growth.hessians[row] * hessian_scale
        )


@_step
def _split_next(growth: _Growth) -> None:
    """Search the newest leaves, whose rows were just read. Then split the best leaf, or complete the tree."""
    progress = growth.progress[0]
    if _is_full(growth):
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
def _is_full(growth: _Growth) -> bool:
    return growth.progress[0].node_count == len(growth.nodes)


@subroutine
def _can_split(growth: _Growth, leaf: int) -> bool:
    return row_count(growth.stripes, leaf) >= 2 * growth.settings.min_samples_leaf


@subroutine
def _search_newest_leaves(growth: _Growth) -> None:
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
def _search_leaf(growth: _Growth, leaf: int) -> None:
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
def _limits(growth: _Growth, leaf: int) -> Limits:
    """Return the settings as they bear on this leaf's splits, in the histograms' units."""
    scale = growth.progress[0].hessian_scale
    node = growth.nodes[leaf]
    hessian = hessian_of(growth.histograms[node.histogram, -1])
    # Histograms hold no counts, so a side's rows are estimated, to the nearest, by its share of the Hessian.
    of_fewest_rows = hessian * (growth.settings.min_samples_leaf - 0.5) / row_count(growth.stripes, leaf)
    least_hessian = int(max(of_fewest_rows, _LEAST_HESSIAN * scale)) + 1
    return Limits(least_hessian, growth.settings.l2 * scale, node.lowest_step, node.highest_step)


@subroutine
def _split(growth: _Growth, leaf: int) -> None:
    """Give a leaf two children. The larger takes over its histogram, and the smaller is read next."""
    progress = growth.progress[0]
    node = growth.nodes[leaf]
    left = _add_leaf(growth, leaf)
    right = _add_leaf(growth, leaf)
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
def _add_leaf(growth: _Growth, parent: int) -> int:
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


@_step
def _sum_leaves(growth: _Growth, first: int, stop: int) -> None:
    """Sum the unrounded derivatives and the weights of each leaf's rows in these stripes."""
    for stripe in range(first, stop):
        for node in range(growth.progress[0].node_count):
            if growth.nodes[node].left:
                continue
            gradient = hessian = weight = 0.0
            for row in growth.stripes.rows[span_of(growth.stripes, stripe, node)]:
                gradient += growth.gradients[row]
                hessian += growth.hessians[row]
                weight += growth.weights[row]
            growth.sums[stripe, node, _GRADIENT] = gradient
            growth.sums[stripe, node, _HESSIAN] = hessian
            growth.sums[stripe, node, _WEIGHT] = weight


@compiled
def _finish_tree(growth: _Growth) -> _Grown:
    progress = growth.progress[0]
    links = np.zeros((progress.node_count, 4), np.int32)
    covers = np.zeros(progress.node_count)
    values = np.zeros(progress.node_count)
    gains = np.zeros(progress.node_count)
    for index in range(progress.node_count - 1, -1, -1):  # children before their parents
        node = growth.nodes[index]
        if node.left:
            links[index, FEATURE] = node.feature
            links[index, LOW] = node.low
            links[index, HIGH] = node.high
            links[index, LEFT] = node.left
            covers[index] = covers[node.left] + covers[node.left + 1]
            # A score is G^2 / H. In this order, undoing their scales cannot overflow.
            gains[index] = (
                node.gain / progress.gradient_scale * progress.hessian_scale / progress.gradient_scale
            )
        else:
            covers[index] = growth.sums[:, index, _WEIGHT].sum()
            values[index] = _leaf_value(growth, index)
    return links, covers, values, gains


@subroutine
def _leaf_value(growth: _Growth, leaf: int) -> float:
    settings = growth.settings
    gradient = growth.sums[:, leaf, _GRADIENT].sum()
    hessian = growth.sums[:, leaf, _HESSIAN].sum()
    value = -settings.learning_rate * gradient / max(hessian + settings.l2, _LEAST_HESSIAN)
    # The search saw rounded sums, so it is this clipping that makes a monotone tree exactly so.
    node = growth.nodes[leaf]
    unit = settings.learning_rate * growth.progress[0].hessian_scale / growth.progress[0].gradient_scale
    value = min(max(value, node.lowest_step * unit), node.highest_step * unit)
    return min(max(value, -settings.largest_value), settings.largest_value)
