"""Grows one tree of a boosted model, always splitting the leaf that gains most (Ke and others, 2017).

With gradients that sum to G and Hessians to H, a leaf's Newton step is -G / (H + l2), and it lowers the loss
by about G^2 / (H + l2) / 2. Only the smaller child of a split needs a pass over its rows: the larger one's
histogram is its parent's less its sibling's.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from models.numerics.ensembles.histograms import (
    Layout,
    accumulate,
    best_split,
    fill,
    gradient_of,
    hessian_of,
)
from models.numerics.ensembles.trees import FEATURE, HIGH, LEFT, LOW, Tree, partition
from models.numerics.runtime.compiling import compiled
from models.numerics.runtime.inner import inner
from models.numerics.runtime.threads import blocks, free_threads, parallel_map
from models.numerics.tree.draws import draw_below, draw_next, mix

_INTEGER_SUM = 2.0**30  # of a tree's gradients' sizes, and of its Hessians; rounding adds at most 1 a row
_LEAST_HESSIAN = 1e-3  # in a leaf, where a row of weight 1 has at most 1
_LEAST_GAIN = 1e-9  # as a share of the node's own score; less is rounding
_CELLS_FOR_THREADS = 1 << 20  # fewer take less time than waking a thread does
_ALL_ROWS = 1 << 30

# A node's rows are rows[start:stop]. Until it is split, its best split waits in `feature`, `low` and `high`.
_FIELDS = ("start", "stop", "histogram", "total", "feature", "low", "high", "left")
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
    rows: np.ndarray  # those drawn for this tree, grouped by leaf
    spare: np.ndarray
    packed: np.ndarray  # by row number
    features: np.ndarray  # shuffled in place
    nodes: np.ndarray
    histograms: np.ndarray  # (max_leaves, slots)
    scales: np.ndarray  # the integers per unit of gradient, and of Hessian


class Grower:
    """The memory in which one thread grows tree after tree. Fill `gradients` and `hessians` before each."""

    def __init__(self, bins: np.ndarray, layout: Layout, settings: Settings) -> None:
        features, rows = bins.shape
        self._bins, self._layout, self._settings = bins, layout, settings
        self.gradients, self.hessians = np.empty(rows), np.empty(rows)
        self._work = _Work(
            np.empty(rows, np.uint32),
            np.empty(rows, np.uint32),
            np.empty(rows, np.int64),
            np.empty(features, np.int64),
            np.empty(2 * settings.max_leaves - 1, _NODE),
            np.empty((settings.max_leaves, layout.starts[-1]), np.int64),
            np.empty(2),
        )
        self._rows_for_threads = _CELLS_FOR_THREADS // (layout.dense_bins.shape[1] + 1)

    def grow(self, rows: np.ndarray, weights: np.ndarray, output: int, key: int) -> tuple[Tree, np.ndarray]:
        """Return a tree for a share of these rows, and each of its nodes' gain."""
        work, settings = self._work, self._settings
        _plant(work, settings, rows, self.gradients, self.hessians, key)
        most_rows = self._rows_for_threads if free_threads() > 1 else _ALL_ROWS
        count, unfilled = _grow(work, settings, self._bins, self._layout, key, most_rows, 1, 0, False)
        while unfilled >= 0:
            self._fill_on_threads(work.nodes[unfilled])
            count, unfilled = _grow(
                work, settings, self._bins, self._layout, key, most_rows, count, unfilled, True
            )
        links, covers, values, gains = _finish(work, settings, count, self.gradients, self.hessians, weights)
        return Tree(links, covers, np.ones(count, np.int32), np.full(count, output, np.int32), values), gains

    def _fill_on_threads(self, node: np.void) -> None:
        work = self._work
        rows = work.rows[node["start"] : node["stop"]]
        spans = blocks(len(rows), math.ceil(len(rows) / (3 * free_threads())))  # a late thread takes fewer
        parts = np.empty((len(spans), work.histograms.shape[1]), np.int64)
        totals = parallel_map(
            lambda part: fill(self._layout, rows[spans[part]], work.packed, parts[part]), range(len(spans))
        )
        node["total"] = sum(totals)
        parts.sum(axis=0, out=work.histograms[node["histogram"]])


@compiled
def _plant(
    work: _Work, settings: Settings, rows: np.ndarray, gradients: np.ndarray, hessians: np.ndarray, key: int
) -> None:
    """Draw the root's rows, and pack their derivatives as integers."""
    limit, drawn = np.int64(settings.row_share * _ALL_ROWS), np.uint64(0)
    for index in range(len(rows)):
        work.rows[drawn] = rows[index]
        drawn += np.uint64(limit == _ALL_ROWS or draw_below(~key, index, _ALL_ROWS) < limit)
    count: Any = max(np.int64(drawn), 1)
    gradient_sum = hessian_sum = 1e-200
    for index in range(count):
        gradient_sum += abs(gradients[work.rows[index]])
        hessian_sum += hessians[work.rows[index]]
    work.scales[0] = gradient_scale = _INTEGER_SUM / gradient_sum
    work.scales[1] = hessian_scale = _INTEGER_SUM / max(hessian_sum, _LEAST_HESSIAN)
    for index in range(count):
        row = work.rows[index]
        gradient = np.int64(np.rint(gradients[row] * gradient_scale))
        # No Hessian rounds to 0, so a bin whose sum is 0 is empty.
        work.packed[row] = (gradient << 32) + max(int(hessians[row] * hessian_scale + 0.5), 1)
    for feature in range(len(work.features)):
        work.features[feature] = feature
    _start_node(work.nodes[0], 0, count, 0, 0)


@inner
def _start_node(node: np.void, start: int, stop: int, histogram: int, total: int) -> None:
    node["start"], node["stop"], node["histogram"], node["total"] = start, stop, histogram, total
    node["gain"], node["left"] = 0.0, 0


@compiled
def _grow(
    work: _Work,
    settings: Settings,
    bins: np.ndarray,
    layout: Layout,
    key: int,
    most_rows: int,
    count: int,
    smaller: int,
    is_filled: bool,
) -> tuple[int, int]:
    """Go on growing a tree of `count` nodes, whose node `smaller` is next to get its histogram.

    Return the new count, and -1 if the tree is complete. A node with over `most_rows` rows is returned
    instead, for the caller to fill on several threads before it calls again.
    """
    nodes = work.nodes
    while True:
        node, sibling = nodes[smaller], nodes[max(smaller + 1 if smaller % 2 else smaller - 1, 0)]
        if sibling["stop"] - sibling["start"] >= 2 * settings.min_samples_leaf:  # or neither can be split
            histogram = work.histograms[node["histogram"]]
            if not is_filled:
                if node["stop"] - node["start"] > most_rows:
                    return count, smaller
                node["total"] = fill(layout, work.rows[node["start"] : node["stop"]], work.packed, histogram)
            accumulate(layout, histogram, node["total"])
            if smaller:  # the sibling holds its parent's sums so far
                sibling["total"] -= node["total"]
                inherited = work.histograms[sibling["histogram"]]
                for slot in range(len(histogram)):
                    inherited[slot] -= histogram[slot]
            for newest in range(max(count - 2, 0), count):
                _choose_split(work, settings, layout, nodes[newest], mix(key, newest))
        is_filled = False

        best, most_gain = -1, 0.0
        for index in range(count):
            if not nodes[index]["left"] and nodes[index]["gain"] > most_gain:
                best, most_gain = index, nodes[index]["gain"]
        if best < 0:
            return count, -1
        parent = nodes[best]
        start, stop, parent["left"] = parent["start"], parent["stop"], count
        codes = bins[parent["feature"]]
        middle = start + partition(work.rows[start:stop], work.spare, codes, parent["low"], parent["high"])
        _start_node(nodes[count], start, middle, parent["histogram"], parent["total"])
        _start_node(nodes[count + 1], middle, stop, parent["histogram"], parent["total"])
        smaller = count + (middle - start > stop - middle)
        count += 2
        nodes[smaller]["histogram"] = count // 2
        if count == len(nodes):
            return count, -1


@inner
def _choose_split(work: _Work, settings: Settings, layout: Layout, node: np.void, key: int) -> None:
    """Record the best split among a random share of the features; if none of those has one, try more."""
    rows, total = node["stop"] - node["start"], node["total"]
    if rows < 2 * settings.min_samples_leaf:
        return
    # Histograms hold no counts, so a row counts by its share of the node's Hessian.
    least = max(hessian_of(total) * (settings.min_samples_leaf - 0.5) / rows, _LEAST_HESSIAN * work.scales[1])
    l2, histogram, best = settings.l2 * work.scales[1], work.histograms[node["histogram"]], -1.0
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
    unsplit = gradient_of(total) * gradient_of(total) / (hessian_of(total) + l2)
    if best <= unsplit * (1 + _LEAST_GAIN):
        return
    node["gain"], feature = best - unsplit, node["feature"]
    if not layout.unordered[feature]:
        sums = histogram[layout.starts[feature] : layout.starts[feature + 1]]
        last = high = node["high"]
        if not sums[0]:  # no row here is missing: later ones go to the heavier side
            node["low"] = 2 * hessian_of(sums[high]) < hessian_of(total)
        while not settings.random_splits and last + 1 < len(sums) and sums[last + 1] == sums[high]:
            last += 1
        node["high"] = (high + last) // 2  # the middle of the empty bins between the two sides


@compiled
def _finish(
    work: _Work,
    settings: Settings,
    count: int,
    gradients: np.ndarray,
    hessians: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the links, covers, values and gains of the nodes. Values come from unrounded derivatives."""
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
        gradient = hessian = cover = 0.0
        for place in range(np.uint64(node["start"]), np.uint64(node["stop"])):
            row = work.rows[place]
            gradient, hessian, cover = (
                gradient + gradients[row],
                hessian + hessians[row],
                cover + weights[row],
            )
        step = -settings.learning_rate * gradient / max(hessian + settings.l2, _LEAST_HESSIAN)
        values[index], covers[index] = min(max(step, -settings.largest_value), settings.largest_value), cover
    return links, covers, values, gains
