"""One node's span of a sorted column, and how it is shared out between the node's children.

In a sparse column only the leading entries, above rank 0, are kept up to date. The rest stand for "the
node's other rows" and may name any row of rank 0, so the column costs no more than its nonzero cells.
"""

import numpy as np

from models.numerics.runtime.subroutines import subroutine
from models.numerics.tree.sorting import MISSING_RANK, RANK_SHIFT, ROW_MASK, SPARSE


@subroutine
def is_constant(span: np.ndarray) -> bool:
    return (span[0] ^ span[-1]) <= ROW_MASK


@subroutine
def is_missing(entry: int) -> bool:
    return entry >> RANK_SHIFT == MISSING_RANK


@subroutine
def copy(source: np.ndarray, destination: np.ndarray) -> None:
    """Copy by a loop, which is far quicker than slice assignment with its checks for overlap."""
    for index in range(len(source)):
        destination[index] = source[index]


@subroutine
def live_length(span: np.ndarray, layout: int) -> int:
    """Return how many leading entries name the node's own rows."""
    if layout != SPARSE:
        return len(span)
    length = 0
    while length < len(span) and span[length] > ROW_MASK:
        length += 1
    return length


@subroutine
def fill_in_rows(span: np.ndarray, complete: np.ndarray, marks: np.ndarray) -> None:
    """Make a sparse span name all the node's rows, as the span `complete` does."""
    filled = live_length(span, SPARSE)
    for entry in complete:
        marks[entry & ROW_MASK] = False
    for entry in span[:filled]:
        marks[entry & ROW_MASK] = True
    for entry in complete:
        if not marks[entry & ROW_MASK]:
            span[filled] = entry & ROW_MASK
            filled += 1


@subroutine
def partition(span: np.ndarray, live: int, left_rows: int, goes_left: np.ndarray, spare: np.ndarray) -> None:
    """Move the live entries to the front of their side, in order."""
    stand_in = span[-1]
    left = right = np.uint64(0)
    for entry in span[:live]:
        # Written to both sides and kept on one, as a branch here would be mispredicted half the time.
        span[left] = spare[right] = entry
        side = np.uint64(goes_left[entry & ROW_MASK])
        left += side
        right += np.uint64(1) - side
    if live < len(span):
        for index in range(np.int64(left), live):
            span[index] = stand_in
    copy(spare[:right], span[left_rows:])
