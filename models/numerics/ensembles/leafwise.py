"""Grows one tree of a boosted model, always splitting the leaf that gains most (Ke and others, 2017).

With gradients that sum to G and Hessians to H, a leaf's Newton step is -G / (H + l2), and it lowers the loss
by about G^2 / (H + l2) / 2. Only the smaller child of a split needs a pass over its rows: the larger one's
histogram is its parent's less its sibling's.

The rows are cut into stripes, and a node owns a span of each. Threads work on separate stripes. The cuts
depend only on the number of rows, so sums of floats are the same for any number of threads.
"""

import math
from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.histograms import Layout, accumulate, add_rows, best_split, unpack
from models.numerics.ensembles.trees import FEATURE, HIGH, LEFT, LOW, Tree, goes_left, partition
from models.numerics.runtime.compiling import compiled
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine
from models.numerics.runtime.threads import blocks, free_threads, parallel_map
from models.numerics.tree.draws import draw_below, draw_next, mix

_INTEGER_SUM = 2.0**30  # of a tree's gradients' sizes, and of its Hessians; rounding adds at most 1 a row
_LEAST_HESSIAN = 1e-3  # in a leaf, where a row of weight 1 has at most 1
_LEAST_GAIN = 1e-9  # as a share of the node's own score; less is rounding
_STRIPE_ROWS = 1 << 14  # at most
_CELLS_FOR_THREADS = 1 << 20  # a node with fewer is split before another thread could wake
_ALL_ROWS = 1 << 30
_SAMPLED_ROWS = 64

# Until a node is split, its best split waits in `feature`, `low` and `high`.
_FIELDS = ("parent", "histogram", "feature", "low", "high", "left")
_NODE = np.dtype([("gain", np.float64), *((name, np.int64) for name in _FIELDS)], align=True)


class Settings(NamedTuple):
    learning_rate: float
    largest_value: float
    max_leaves: int
    min_samples_leaf: int
    l2: float
    row_share: float
    features_tried: int
    random_splits: bool


class _Work(NamedTuple):
    settings: Settings
    layout: Layout
    weights: np.ndarray  # these four are by row number
    gradients: np.ndarray
    hessians: np.ndarray
    packed: np.ndarray
    rows: np.ndarray  # those drawn for this tree, grouped by leaf within each stripe
    spare: np.ndarray
    features: np.ndarray  # shuffled in place
    nodes: np.ndarray
    spans: np.ndarray  # (stripes, nodes, 2): where a node starts and stops in `rows`
    sums: np.ndarray  # (stripes, nodes, 3): a node's gradient, Hessian and weight, unrounded
    histograms: np.ndarray  # (max_leaves, slots)
    scales: np.ndarray  # the integers per unit of gradient, and of Hessian


class Grower:
    """The memory in which tree after tree grows on `rows`. Fill `gradients` and `hessians` before each."""

    def __init__(self, layout: Layout, settings: Settings, rows: np.ndarray, weights: np.ndarray) -> None:
        stripes = 1 << ((len(rows) - 1) // _STRIPE_ROWS).bit_length()  # a power of two shares out evenly
        nodes = 2 * settings.max_leaves - 1
        self._rows, self._stripes = rows, stripes
        self.gradients, self.hessians = np.empty((2, len(weights)))
        self._work = _Work(
            settings,
            layout,
            weights,
            self.gradients,
            self.hessians,
            packed=np.empty(len(weights), np.int64),
            rows=np.empty_like(rows),
            spare=np.empty_like(rows),
            features=np.empty(len(layout.bins), np.int64),
            nodes=np.empty(nodes, _NODE),
            spans=np.empty((stripes, nodes, 2), np.int64),
            sums=np.empty((stripes, nodes, 3)),
            histograms=np.empty((settings.max_leaves, layout.starts[-1] + 1), np.int64),
            scales=np.empty(2),
        )

    def grow(self, output: int, key: int) -> tuple[Tree, np.ndarray]:
        """Return a tree for a random share of the rows, and each of its nodes' gain."""
        work, most_rows = self._work, _CELLS_FOR_THREADS // (self._work.layout.dense_bins.shape[1] + 1)
        threads = free_threads() if len(self._rows) > most_rows else 1
        tasks = blocks(self._stripes, math.ceil(self._stripes / threads))
        most_rows = most_rows if len(tasks) > 1 else _ALL_ROWS
        parallel_map(lambda task: _draw_rows(work, task.start, task.stop, self._rows, key), tasks)
        count, unfilled = _grow(work, key, most_rows, 0, 0)
        while unfilled >= 0:
            self._fill_on_threads(unfilled, tasks)
            count, unfilled = _grow(work, key, most_rows, count, unfilled)
        parallel_map(lambda task: _sum_leaves(work, task.start, task.stop, count), tasks)
        links, covers, values, gains = _finish(work, count)
        return Tree(links, covers, np.ones(count, np.int32), np.full(count, output, np.int32), values), gains

    def _fill_on_threads(self, node: int, tasks: list[slice]) -> None:
        work, histogram = self._work, self._work.histograms[self._work.nodes[node]["histogram"]]
        parts = [histogram, *(np.empty_like(histogram) for _ in tasks[1:])]
        parallel_map(lambda i: _fill(work, tasks[i].start, tasks[i].stop, node, parts[i]), range(len(tasks)))
        for part in parts[1:]:
            histogram += part


@compiled
def _draw_rows(work: _Work, first: int, stop: int, rows: np.ndarray, key: int) -> None:
    """Draw the root's rows in these stripes, one at least in each, and sum their derivatives' sizes."""
    limit = int(work.settings.row_share * _ALL_ROWS)
    for stripe in range(first, stop):
        start = end = stripe * len(rows) // len(work.spans)
        for index in range(start, (stripe + 1) * len(rows) // len(work.spans)):
            work.rows[np.uint64(end)] = rows[np.uint64(index)]
            end += limit == _ALL_ROWS or draw_below(~key, index, _ALL_ROWS) < limit
        work.spans[stripe, 0, 0], work.spans[stripe, 0, 1] = start, max(end, start + 1)
        gradient = hessian = 1e-200
        for row in work.rows[_span(work, stripe, 0)]:
            gradient += abs(work.gradients[row])
            hessian += work.hessians[row]
        work.sums[stripe, 0, 0], work.sums[stripe, 0, 1] = gradient, hessian


@inlined_by_llvm
def _span(work: _Work, stripe: int, node: int) -> slice:
    return slice(work.spans[stripe, node, 0], work.spans[stripe, node, 1])


@compiled
def _fill(work: _Work, first: int, stop: int, node: int, histogram: np.ndarray) -> None:
    """Sum a new node's rows in these stripes into `histogram`.

    The root's derivatives are packed first. Any other node first shares its parent's rows with its sibling.
    """
    histogram[:] = 0
    for stripe in range(first, stop):
        if node:
            _part_rows(work, stripe, work.nodes[node]["parent"], work.spare[work.spans[first, 0, 0] :])
        else:
            _pack(work, work.rows[_span(work, stripe, 0)])
        if node < len(work.nodes) - 2:  # the last two nodes are never split
            add_rows(work.layout, work.rows[_span(work, stripe, node)], work.packed, histogram)


@subroutine
def _pack(work: _Work, rows: np.ndarray) -> None:
    """Round these rows' derivatives to integers. No Hessian becomes 0, so a bin whose sum is 0 is empty."""
    gradient_scale, hessian_scale = work.scales[0], work.scales[1]
    for row in rows:
        gradient = np.int64(np.rint(work.gradients[row] * gradient_scale))
        work.packed[row] = (gradient << 32) + max(int(work.hessians[row] * hessian_scale + 0.5), 1)


@subroutine
def _part_rows(work: _Work, stripe: int, parent: int, spare: np.ndarray) -> None:
    """Share a node's span of one stripe between its children."""
    split, spans, rows = work.nodes[parent], work.spans[stripe], work.rows[_span(work, stripe, parent)]
    lefts = partition(rows, spare, work.layout.bins[split["feature"]], split["low"], split["high"])
    left, right = spans[split["left"]], spans[split["left"] + 1]
    left[0], right[1] = spans[parent, 0], spans[parent, 1]
    left[1] = right[0] = left[0] + lefts


@compiled
def _grow(work: _Work, key: int, most_rows: int, count: int, smaller: int) -> tuple[int, int]:
    """Start a tree, or go on with one of `count` nodes whose node `smaller` has just been filled.

    Return the new count, and -1 if the tree is complete. A child of a node with over `most_rows` rows is
    returned instead, for the caller to `_fill` on several threads before it calls again.
    """
    nodes, is_filled = work.nodes, count > 0
    if not count:
        work.scales[0] = _INTEGER_SUM / work.sums[:, 0, 0].sum()
        work.scales[1] = _INTEGER_SUM / max(work.sums[:, 0, 1].sum(), _LEAST_HESSIAN)
        for feature in range(len(work.features)):
            work.features[feature] = feature
        count = 1
        _start_node(nodes[0], 0, 0)
    while True:
        histogram = work.histograms[nodes[smaller]["histogram"]]
        if not is_filled:
            if _size(work, nodes[smaller]["parent"]) > most_rows:
                return count, smaller
            # A literal 0 would compile a second version, and leave the threads' one out of the warm-up.
            _fill(work, np.int64(0), len(work.spans), smaller, histogram)
        if count == len(nodes):
            return count, -1
        if max(_size(work, max(count - 2, 0)), _size(work, count - 1)) >= 2 * work.settings.min_samples_leaf:
            accumulate(work.layout, histogram)
            if smaller:  # its sibling took over their parent's histogram
                inherited = work.histograms[nodes[nodes[smaller]["parent"]]["histogram"]]
                for slot in range(len(histogram)):
                    inherited[slot] -= histogram[slot]
            for newest in range(max(count - 2, 0), count):
                _choose_split(work, nodes[newest], _size(work, newest), mix(key, newest))

        best, most_gain = -1, 0.0
        for index in range(count):
            if not nodes[index]["left"] and nodes[index]["gain"] > most_gain:
                best, most_gain = index, nodes[index]["gain"]
        if best < 0:
            return count, -1
        nodes[best]["left"], smaller = count, count + _most_go_left(work, best)
        for child in (count, count + 1):
            _start_node(nodes[child], best, nodes[best]["histogram"])
        nodes[smaller]["histogram"] = count // 2 + 1
        count, is_filled = count + 2, False


@subroutine
def _start_node(node: np.void, parent: int, histogram: int) -> None:
    node["parent"], node["histogram"], node["gain"], node["left"] = parent, histogram, 0.0, 0


@subroutine
def _size(work: _Work, node: int) -> int:
    size = 0
    for stripe in range(len(work.spans)):
        size += work.spans[stripe, node, 1] - work.spans[stripe, node, 0]
    return size


@subroutine
def _most_go_left(work: _Work, node: int) -> bool:
    """Guess from a sample whether a split sends most of its rows left. A wrong guess only costs time."""
    split, step, lead = work.nodes[node], _size(work, node) // _SAMPLED_ROWS + 1, 0
    for stripe in range(len(work.spans)):
        for row in work.rows[_span(work, stripe, node)][::step]:
            lead += 2 * goes_left(work.layout.bins[split["feature"], row], split["low"], split["high"]) - 1
    return lead > 0


@subroutine
def _choose_split(work: _Work, node: np.void, rows: int, key: int) -> None:
    """Record the best split among a random share of the features; if none of those has one, try more."""
    settings, layout, histogram = work.settings, work.layout, work.histograms[node["histogram"]]
    if rows < 2 * settings.min_samples_leaf:
        return
    gradient, hessian = unpack(histogram[-1])
    # Histograms hold no counts, so a row counts by its share of the node's Hessian.
    least = max(hessian * (settings.min_samples_leaf - 0.5) / rows, _LEAST_HESSIAN * work.scales[1])
    l2, best = settings.l2 * work.scales[1], -1.0
    for tried in range(len(work.features)):
        if tried >= settings.features_tried and best >= 0:
            break
        feature = draw_next(work.features, tried, key)
        sums = histogram[layout.starts[feature] : layout.starts[feature + 1]]
        score, low, high = best_split(
            sums, layout.unordered[feature], int(least) + 1, l2, settings.random_splits, key ^ ~feature
        )
        if score > best:
            best, node["feature"], node["low"], node["high"] = score, feature, low, high
    unsplit = gradient * gradient / (hessian + l2)
    if best <= unsplit * (1 + _LEAST_GAIN):
        return
    node["gain"], feature = best - unsplit, node["feature"]
    if not layout.unordered[feature]:
        sums = histogram[layout.starts[feature] : layout.starts[feature + 1]]
        last = high = node["high"]
        if not sums[0]:  # no row here is missing: later ones go to the heavier side
            node["low"] = 2 * unpack(sums[high])[1] < hessian
        while not settings.random_splits and last + 1 < len(sums) and sums[last + 1] == sums[high]:
            last += 1
        node["high"] = (high + last) // 2  # the middle of the empty bins between the two sides


@compiled
def _sum_leaves(work: _Work, first: int, stop: int, count: int) -> None:
    """Sum the unrounded derivatives and the weights of each leaf's rows in these stripes."""
    for stripe in range(first, stop):
        for node in range(count):
            if work.nodes[node]["left"]:
                continue
            gradient = hessian = weight = 0.0
            for row in work.rows[_span(work, stripe, node)]:
                gradient += work.gradients[row]
                hessian += work.hessians[row]
                weight += work.weights[row]
            sums = work.sums[stripe, node]
            sums[0], sums[1], sums[2] = gradient, hessian, weight


@compiled
def _finish(work: _Work, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the links, covers, values and gains of the nodes."""
    settings = work.settings
    links, covers = np.zeros((count, 4), np.int32), np.zeros(count)
    values, gains = np.zeros(count), np.zeros(count)
    for index in range(count - 1, -1, -1):
        node = work.nodes[index]
        left = node["left"]
        if left:
            links[index, FEATURE], links[index, LEFT] = node["feature"], left
            links[index, LOW], links[index, HIGH] = node["low"], node["high"]
            covers[index] = covers[left] + covers[left + 1]
            gains[index] = node["gain"] / work.scales[0] * work.scales[1] / work.scales[0]
            continue
        gradient, hessian = work.sums[:, index, 0].sum(), work.sums[:, index, 1].sum()
        step = -settings.learning_rate * gradient / max(hessian + settings.l2, _LEAST_HESSIAN)
        values[index] = min(max(step, -settings.largest_value), settings.largest_value)
        covers[index] = work.sums[:, index, 2].sum()
    return links, covers, values, gains
