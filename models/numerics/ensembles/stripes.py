"""Which rows are in each node of a growing tree.

One array holds the tree's row numbers, and a split reorders them so that each child's stand together. The
array is cut into stripes, and a node owns a span of each, so threads can reorder separate stripes at once.
The cuts depend only on the number of rows, so sums of floats are the same for any number of threads.
"""

from typing import NamedTuple

import numpy as np

from models.numerics.ensembles.trees import goes_left, partition
from models.numerics.runtime.subroutines import inlined_by_llvm, subroutine
from models.numerics.tree.draws import draw_below

ROOT = 0

_STRIPE_ROWS = 1 << 14  # at most
_CERTAIN = 1 << 30  # a row's chance to be drawn is counted in this many parts
_SAMPLED_ROWS = 64


class Stripes(NamedTuple):
    offered: np.ndarray  # uint32: the rows from which each tree draws its own
    rows: np.ndarray  # those drawn, grouped by leaf within each stripe
    spare: np.ndarray  # room for reordering them
    starts: np.ndarray  # (stripes, nodes): where a node's rows start in `rows`
    stops: np.ndarray

    @classmethod
    def of(cls, offered: np.ndarray, most_nodes: int) -> "Stripes":
        count = 1 << ((len(offered) - 1) // _STRIPE_ROWS).bit_length()  # a power of two shares out evenly
        return cls(
            offered,
            rows=np.empty_like(offered),
            spare=np.empty_like(offered),
            starts=np.empty((count, most_nodes), np.int64),
            stops=np.empty((count, most_nodes), np.int64),
        )


@inlined_by_llvm
def span_of(stripes: Stripes, stripe: int, node: int) -> slice:
    """Return where in `rows` a node's rows of one stripe are."""
    return slice(stripes.starts[stripe, node], stripes.stops[stripe, node])


@subroutine
def row_count(stripes: Stripes, node: int) -> int:
    count = 0
    for stripe in range(len(stripes.starts)):
        count += stripes.stops[stripe, node] - stripes.starts[stripe, node]
    return count


@subroutine
def draw_root(stripes: Stripes, stripe: int, share: float, key: int) -> None:
    """Give the root a random share of one stripe's rows, and one at least."""
    start = stripe * len(stripes.offered) // len(stripes.starts)
    end = (stripe + 1) * len(stripes.offered) // len(stripes.starts)
    chance = int(share * _CERTAIN)
    stop = start
    for index in range(start, end):
        # Every row is written, and the next overwrites one that was not drawn. That needs no branch.
        stripes.rows[np.uint64(stop)] = stripes.offered[np.uint64(index)]
        stop += chance == _CERTAIN or draw_below(~key, index, _CERTAIN) < chance
    stripes.starts[stripe, ROOT] = start
    stripes.stops[stripe, ROOT] = max(stop, start + 1)


@subroutine
def share_rows(
    stripes: Stripes,
    stripe: int,
    spare: np.ndarray,
    parent: int,
    left: int,
    bins: np.ndarray,
    low: int,
    high: int,
) -> None:
    """Share a parent's rows in one stripe between its children, the nodes `left` and `left + 1`."""
    start = stripes.starts[stripe, parent]
    middle = start + partition(stripes.rows[span_of(stripes, stripe, parent)], spare, bins, low, high)
    stripes.starts[stripe, left] = start
    stripes.stops[stripe, left] = middle
    stripes.starts[stripe, left + 1] = middle
    stripes.stops[stripe, left + 1] = stripes.stops[stripe, parent]


@subroutine
def most_go_left(stripes: Stripes, node: int, bins: np.ndarray, low: int, high: int) -> bool:
    """Guess from a sample whether a split would send most of a node's rows left."""
    step = row_count(stripes, node) // _SAMPLED_ROWS + 1
    lead = 0
    for stripe in range(len(stripes.starts)):
        for row in stripes.rows[span_of(stripes, stripe, node)][::step]:
            lead += 2 * goes_left(bins[row], low, high) - 1
    return lead > 0
