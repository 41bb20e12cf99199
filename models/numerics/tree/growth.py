"""Grows a tree by partitioning sorted columns, with separate subtrees on separate threads.

A node owns the same span of every column's entries. Its split depends on nothing but its rows and its key,
a hash of the seed and the path to it; so neither threads nor a limit on depth change any split.
"""

from typing import Any, NamedTuple

import numba
import numpy as np

from models.numerics.runtime.compiling import compiled, typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOAT_MATRIX
from models.numerics.runtime.subroutines import subroutine
from models.numerics.runtime.threads import free_threads, parallel_map
from models.numerics.tree.draws import mix
from models.numerics.tree.scan import ClassSums, Summary, Target, summarise, weight_of
from models.numerics.tree.search import Split, arrange, best_split
from models.numerics.tree.sorting import CATEGORY, ROW_MASK, SPARSE, sort_columns
from models.numerics.tree.spans import fill_in_rows, is_constant, is_missing, live_length, partition
from models.numerics.tree.walk import LEAF, MISSING_LEFT, MISSING_RIGHT, SUBSET

NODE = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("depth", np.int32),
        ("source", np.int32),  # the parent's split column, whose span is sure to hold this node's rows
        ("key", np.int64),
        # The rest is filled when the node is visited.
        ("kind", np.int32),
        ("column", np.int32),
        ("middle", np.int32),
        ("met_missing", np.int32),
        ("rows_at_cut", np.int32, 2),  # the rows on either side of a threshold; -1 for none above it
        ("weight", np.float64),
        ("cost", np.float64),
        ("gain", np.float64),
        ("mean", np.float64),
    ],
    align=True,
)
_NODE_BYTES = np.dtype((np.void, NODE.itemsize))  # numpy would copy records field by field

_MOST_CELLS = 30_000_000  # between checks of the deadline
_FEW_CELLS = 20_000  # not worth sharing between threads
_MOST_NODES = 32_768  # in one call


class Grown(NamedTuple):
    nodes: np.ndarray  # of NODE, in preorder: a left child follows its parent
    right: np.ndarray  # each split's right child
    rows: np.ndarray  # a node's rows are rows[start:end]


class SharedArrays(NamedTuple):
    """The arrays that all threads share. Each writes only within the spans of its own nodes."""

    entries: np.ndarray
    layouts: np.ndarray
    rows: np.ndarray
    max_depth: int
    least_split: int


def grow(
    X: np.ndarray,
    is_category: np.ndarray,
    target: Target,
    classes: int,
    max_depth: int,
    least_split: int,
    seed: int,
) -> Grown:
    rows, columns = X.shape
    shared = SharedArrays(*sort_columns(X, is_category), np.empty(rows, np.int32), max_depth, least_split)
    waiting = np.zeros(1, NODE)
    waiting["end"] = rows
    waiting["key"] = seed
    visited = []

    def advance(task: tuple[np.ndarray, int]) -> tuple[np.ndarray, np.ndarray]:
        check_deadline()
        roots, cells = task
        sizes = roots["end"] - roots["start"]
        done = np.empty(min(2 * int(sizes.sum()), _MOST_NODES), NODE)
        stack = np.empty(len(roots) + len(done), NODE)
        stack[: len(roots)] = roots
        spare = np.empty(sizes.max() + 1, np.int64)
        goes_left = np.empty(rows, np.uint8)
        count, height = _advance(
            shared, target, _new_class_sums(classes), stack, len(roots), done, cells, spare, goes_left
        )
        return done[:count], stack[:height]

    while len(waiting):
        sizes = waiting["end"] - waiting["start"]
        cells = int(sizes.sum()) * columns
        threads = free_threads()
        if threads == 1 or cells < _FEW_CELLS:
            tasks = [(waiting, _MOST_CELLS)]
        else:
            # Work in short rounds, and deal the unfinished nodes out again after each, the largest first.
            waiting = waiting[np.argsort(-sizes)]
            count = min(len(waiting), 4 * threads)
            tasks = [(waiting[first::count], min(cells, _MOST_CELLS)) for first in range(count)]
        results = parallel_map(advance, tasks)
        visited += [done for done, _ in results]
        waiting = np.concatenate([rest.view(_NODE_BYTES) for _, rest in results]).view(NODE)
    return Grown(*_in_preorder(visited, rows), shared.rows)


def _in_preorder(parts: list[np.ndarray], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the nodes in preorder, and each split's right child: the first node to start at its middle."""
    # Preorder is the order of the nodes' first rows and, among nodes that share one, of their depths.
    keys = np.concatenate([part["start"] * np.int64(rows) + part["depth"] for part in parts])
    places = np.empty(len(keys), np.intp)
    places[np.argsort(keys, kind="stable")] = np.arange(len(keys))
    starting = np.bincount(keys // rows, minlength=rows)
    first_starting = np.cumsum(starting) - starting
    nodes = np.empty(len(keys), NODE)
    right = np.empty(len(keys), np.intp)
    ends = np.cumsum([len(part) for part in parts])

    def put(part: np.ndarray, own: np.ndarray) -> None:
        nodes.view(_NODE_BYTES)[own] = part.view(_NODE_BYTES)
        right[own] = first_starting[part["middle"]]

    pairs = zip(parts, np.split(places, ends[:-1]), strict=True)
    parallel_map(lambda pair: put(*pair), pairs, most_threads=1 if len(keys) < _MOST_NODES else None)
    return nodes, right


@typed_kernel((FLOAT_MATRIX, numba.from_dtype(NODE)[::1], numba.boolean[::1]))
def midpoints(X: np.ndarray, nodes: np.ndarray, is_numeric: np.ndarray) -> np.ndarray:
    """Return each numeric split's threshold, which is infinite if it only sets missing values apart."""
    thresholds = np.zeros(len(nodes))
    for index in np.flatnonzero(is_numeric):
        node = nodes[index]
        below = X[node.rows_at_cut[0], node.column]
        above = X[node.rows_at_cut[1], node.column]
        midpoint = below / 2 + above / 2
        # Between adjacent floats the midpoint can round up, which would send both values left.
        threshold = midpoint if midpoint < above else below
        thresholds[index] = np.inf if node.rows_at_cut[1] < 0 else threshold
    return thresholds


def _new_class_sums(classes: int) -> ClassSums:
    size = max(classes, 1)
    room = size + 32  # the spare places keep two threads' sums out of one cache line
    counts = np.empty((room, 2), np.uint32)
    arrays = np.empty(room, np.uint32), np.zeros(room), np.empty(room), np.empty((room, 2)), counts
    return ClassSums(*(array[:size] for array in arrays))


@compiled
def _advance(
    shared: SharedArrays,
    target: Target,
    class_sums: ClassSums,
    stack: np.ndarray,
    height: int,
    done: np.ndarray,
    cells: int,
    spare: np.ndarray,
    goes_left: np.ndarray,
) -> tuple[int, int]:
    """Visit nodes depth first until `cells` are spent. Return the new lengths of `done` and `stack`."""
    count = 0
    while height and cells > 0 and count < len(done):
        height -= 1
        done[count] = stack[height]
        node = done[count]
        count += 1
        _visit(node, shared, target, class_sums, spare, goes_left)
        if node.kind == LEAF:
            continue
        cells -= (node.end - node.start) * len(shared.entries)
        for side, (start, end) in enumerate(((node.middle, node.end), (node.start, node.middle))):
            child = stack[height]
            child.start = start
            child.end = end
            child.depth = node.depth + 1
            child.source = node.column
            child.key = mix(node.key, side)
            height += 1
    return count, height


@subroutine
def _visit(
    node: np.record,
    shared: SharedArrays,
    target: Target,
    class_sums: ClassSums,
    spare: np.ndarray,
    goes_left: np.ndarray,
) -> None:
    """Summarise a node, and either split it and share its entries out, or record its rows as a leaf's."""
    entries = shared.entries
    start: Any = np.int64(node.start)
    end: Any = np.int64(node.end)
    own = entries[node.source][start:end]
    summary = summarise(own, target, class_sums)
    node.weight = summary.weight
    node.cost = summary.cost
    node["mean"] = summary.origin + summary.shift
    node.kind = LEAF
    node.column = 0
    node.middle = start
    node.met_missing = 0
    node.gain = 0.0
    if not summary.is_pure and node.depth < shared.max_depth and end - start >= shared.least_split:
        split = best_split(entries, start, end, shared.layouts, summary, node.key, spare)
        if split.cut.position:
            layout = shared.layouts[split.column]
            span = entries[split.column][start:end]
            if layout == SPARSE and split.column != node.source:
                fill_in_rows(span, own, goes_left)
            arrange(span, layout, split.ordering, summary, spare)
            _record_split(node, split, layout, spare[: end - start], summary, goes_left)
            _partition_columns(node, shared, goes_left, spare)
    if node.kind == LEAF:
        for index, entry in enumerate(own):
            shared.rows[start + index] = entry & ROW_MASK
    for label in class_sums.present[: summary.classes]:
        class_sums.totals[label] = 0.0


@subroutine
def _record_split(
    node: np.record, split: Split, layout: int, arranged: np.ndarray, summary: Summary, goes_left: np.ndarray
) -> None:
    """Describe the split in `node`, and mark the rows that go left."""
    position = split.cut.position
    first_weight = 0.0
    for entry in arranged[:position]:
        first_weight += weight_of(summary.target, entry & ROW_MASK)
    first_is_heavier = 2 * first_weight > summary.weight
    below = arranged[position - 1]
    above = arranged[position]
    node.rows_at_cut[0] = below & ROW_MASK
    node.rows_at_cut[1] = above & ROW_MASK
    node.met_missing = is_missing(arranged[0]) or is_missing(arranged[-1])
    swap = False  # whether the entries after the cut make the left child, and not those before it
    # What this node never met, be it a level or a missing value, follows the heavier side.
    if layout == CATEGORY:
        node.kind = SUBSET
        swap = first_is_heavier
    elif layout == SPARSE:  # its values descend
        node.kind = MISSING_RIGHT if first_is_heavier else MISSING_LEFT
        swap = True
        node.rows_at_cut[0] = above & ROW_MASK
        node.rows_at_cut[1] = below & ROW_MASK
    elif is_missing(below) or is_missing(above):  # the cut only sets the missing values apart
        node.kind = MISSING_RIGHT
        swap = is_missing(below)
        node.rows_at_cut[1] = -1
    elif is_missing(arranged[0]) or (first_is_heavier and not node.met_missing):
        node.kind = MISSING_LEFT
    else:
        node.kind = MISSING_RIGHT
    for index, entry in enumerate(arranged):
        goes_left[entry & ROW_MASK] = (index < position) != swap
    node.middle = node.end - position if swap else node.start + position
    node.column = split.column
    node.gain = split.cut.gain if split.cut.gain > summary.tolerance else 0.0


@subroutine
def _partition_columns(
    node: np.record, shared: SharedArrays, goes_left: np.ndarray, spare: np.ndarray
) -> None:
    larger_child = max(node.middle - node.start, node.end - node.middle)
    children_may_split = node.depth + 1 < shared.max_depth and larger_child >= shared.least_split
    for column in range(len(shared.entries)):
        span = shared.entries[column][node.start : node.end]
        # A constant column is left as it is: any part of its span still shows as constant, and is skipped.
        if column == node.column or (children_may_split and not is_constant(span)):
            live = len(span) if column == node.column else live_length(span, shared.layouts[column])
            partition(span, live, node.middle - node.start, goes_left, spare)
