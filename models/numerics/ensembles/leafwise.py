"""Grows one tree of a boosted model, always splitting the leaf that gains most (Ke and others, 2017).

The tree starts as a root that holds a random share of the rows. Then two steps alternate:

1. `_read_rows` passes over the rows of the leaf that was just split. It shares them between the two
   children, and sums the smaller child's derivatives into a histogram. (The first time, it sums the root's.)
2. `split_next` gets the larger child's histogram by subtraction, finds each child's best split, and then
   splits whichever of all the leaves gains most.

That ends at `max_leaves`, or when no leaf gains. Each leaf's value is then a share of its Newton step, from
the unrounded derivatives. Only the first step takes time in proportion to the rows, so only it uses threads.
"""

import math

import numpy as np

from models.numerics.ensembles.histograms import INTEGER_SUM, Layout, add_rows, pack
from models.numerics.ensembles.leafwise_splits import add_leaf, split_next
from models.numerics.ensembles.leafwise_state import (
    GRADIENT,
    HESSIAN,
    LEAST_HESSIAN,
    NODE,
    PROGRESS,
    WEIGHT,
    Growth,
    Settings,
    is_full,
    step,
)
from models.numerics.ensembles.stripes import ROOT, Stripes, draw_root, row_count, share_rows, span_of
from models.numerics.ensembles.trees import FEATURE, HIGH, LEFT, LOW, Tree
from models.numerics.runtime.compiling import compiled
from models.numerics.runtime.subroutines import subroutine
from models.numerics.runtime.threads import blocks, free_threads, parallel_map

_LEAST_GRADIENT = 1e-200  # keeps the scale finite when every row is already fitted exactly
_CELLS_FOR_THREADS = 1 << 20  # fewer are read before another thread could wake

_Grown = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # the nodes' links, covers, values and gains


class Grower:
    """The memory in which tree after tree grows on `rows`. Fill `gradients` and `hessians` before each."""

    def __init__(self, layout: Layout, settings: Settings, rows: np.ndarray, weights: np.ndarray) -> None:
        most_nodes = 2 * settings.max_leaves - 1
        stripes = Stripes.of(rows, most_nodes)
        self.gradients = np.empty(len(weights))
        self.hessians = np.empty(len(weights))
        self._most_rows_alone = _CELLS_FOR_THREADS // (len(layout.dense_starts) + 1)
        self._growth = Growth(
            settings,
            layout,
            weights,
            self.gradients,
            self.hessians,
            packed=np.empty(len(weights), np.int64),
            stripes=stripes,
            features=np.empty(len(layout.bins), np.int64),
            nodes=np.empty(most_nodes, NODE),
            progress=np.empty(1, PROGRESS),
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
def _grow(growth: Growth, key: int) -> _Grown:
    """Grow a whole tree on this thread."""
    first = np.int64(0)  # for a literal 0, numba would compile the steps a second time
    stop = len(growth.stripes.starts)
    _draw_rows(growth, first, stop, key)
    _start_tree(growth, key)
    _take_steps(growth, len(growth.stripes.offered))
    _sum_leaves(growth, first, stop)
    return _finish_tree(growth)


def _grow_on_threads(growth: Growth, key: int, most_rows_alone: int) -> _Grown:
    """Grow the same tree as `_grow`, with the stripes shared among threads in each pass over many rows."""
    stripe_count = len(growth.stripes.starts)
    tasks = blocks(stripe_count, math.ceil(stripe_count / free_threads()))
    parallel_map(lambda task: _draw_rows(growth, task.start, task.stop, key), tasks)
    _start_tree(growth, key)
    while not growth.progress[0]["is_complete"]:
        _read_rows_on_threads(growth, tasks)
        split_next(growth)
        _take_steps(growth, most_rows_alone)
    parallel_map(lambda task: _sum_leaves(growth, task.start, task.stop), tasks)
    return _finish_tree(growth)


def _read_rows_on_threads(growth: Growth, tasks: list[slice]) -> None:
    """Have each thread sum its stripes into a histogram of its own, and add those up."""
    unread = growth.nodes[growth.progress[0]["unread"]]
    histogram = growth.histograms[unread["histogram"]]
    parts = [histogram, *(np.empty_like(histogram) for _ in tasks[1:])]
    parallel_map(lambda i: _read_rows(growth, tasks[i].start, tasks[i].stop, parts[i]), range(len(tasks)))
    for part in parts[1:]:
        histogram += part


@step
def _draw_rows(growth: Growth, first: int, stop: int, key: int) -> None:
    """Draw the root's rows in these stripes, and sum the sizes of their derivatives."""
    for stripe in range(first, stop):
        draw_root(growth.stripes, stripe, growth.settings.row_share, key)
        gradient = hessian = _LEAST_GRADIENT
        for row in growth.stripes.rows[span_of(growth.stripes, stripe, ROOT)]:
            gradient += abs(growth.gradients[row])
            hessian += growth.hessians[row]
        growth.sums[stripe, ROOT, GRADIENT] = gradient
        growth.sums[stripe, ROOT, HESSIAN] = hessian


@step
def _start_tree(growth: Growth, key: int) -> None:
    """Make the tree a lone root, and choose the finest integer units in which no sum can overflow."""
    progress = growth.progress[0]
    progress.key = key
    progress.gradient_scale = INTEGER_SUM / growth.sums[:, ROOT, GRADIENT].sum()
    progress.hessian_scale = INTEGER_SUM / max(growth.sums[:, ROOT, HESSIAN].sum(), LEAST_HESSIAN)
    progress.node_count = 0
    progress.is_complete = False
    root = growth.nodes[ROOT]  # it is its own parent, and inherits these
    root.histogram = 0
    root.lowest_step = -np.inf
    root.highest_step = np.inf
    progress.unread = add_leaf(growth, parent=ROOT)
    for feature in range(len(growth.features)):
        growth.features[feature] = feature


@step
def _take_steps(growth: Growth, most_rows: int) -> None:
    """Alternate the two steps until the tree is complete, or the next has over `most_rows` to read.

    Staying in compiled code matters: a small leaf is split in less time than a call from Python takes.
    """
    progress = growth.progress[0]
    while not progress.is_complete:
        unread = growth.nodes[progress.unread]
        if row_count(growth.stripes, unread.parent) > most_rows:
            return
        _read_rows(growth, np.int64(0), len(growth.stripes.starts), growth.histograms[unread.histogram])
        split_next(growth)


@step
def _read_rows(growth: Growth, first: int, stop: int, histogram: np.ndarray) -> None:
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
        if not is_full(growth):  # a full tree's last leaves need their rows, but no histogram
            add_rows(growth.layout, stripes.rows[span_of(stripes, stripe, unread)], growth.packed, histogram)


@subroutine
def _pack_derivatives(growth: Growth, rows: np.ndarray) -> None:
    gradient_scale = growth.progress[0].gradient_scale
    hessian_scale = growth.progress[0].hessian_scale
    for row in rows:
        growth.packed[row] = pack(
            growth.gradients[row] * gradient_scale, growth.hessians[row] * hessian_scale
        )


@step
def _sum_leaves(growth: Growth, first: int, stop: int) -> None:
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
            growth.sums[stripe, node, GRADIENT] = gradient
            growth.sums[stripe, node, HESSIAN] = hessian
            growth.sums[stripe, node, WEIGHT] = weight


@compiled
def _finish_tree(growth: Growth) -> _Grown:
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
            covers[index] = growth.sums[:, index, WEIGHT].sum()
            values[index] = _leaf_value(growth, index)
    return links, covers, values, gains


@subroutine
def _leaf_value(growth: Growth, leaf: int) -> float:
    settings = growth.settings
    gradient = growth.sums[:, leaf, GRADIENT].sum()
    hessian = growth.sums[:, leaf, HESSIAN].sum()
    value = -settings.learning_rate * gradient / max(hessian + settings.l2, LEAST_HESSIAN)
    # The search saw rounded sums, so it is this clipping that makes a monotone tree exactly so.
    node = growth.nodes[leaf]
    unit = settings.learning_rate * growth.progress[0].hessian_scale / growth.progress[0].gradient_scale
    value = min(max(value, node.lowest_step * unit), node.highest_step * unit)
    return min(max(value, -settings.largest_value), settings.largest_value)
