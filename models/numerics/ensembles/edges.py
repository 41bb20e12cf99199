"""Where the bins of one column of numbers begin and end.

Bins hold equal numbers of rows, except that they also part at the column's *breaks*: a wide gap, or the step
from a rare extreme value that recurs, such as -1 for "unknown". Beyond a break the rows are likely of another
kind, and too few to be found by chance.

A *cut* i lies between the distinct values i and i + 1, in ascending order.
"""

import numpy as np

MOST_BREAKS = 8

# A gap is wide if it exceeds the span of this many distinct values beside it. Among values that are
# scattered evenly, one gap in 2 ** _NEIGHBOURS does.
_NEIGHBOURS = 20
_FEWEST_ROWS = 5  # fewer are not worth a bin at the end of a column, as they would not fill a leaf
_RARE_SHARE = 0.02
_BINS_PER_EXTRA = 16  # breaks, and each end, may take one bin in this many


def choose_edges(values: np.ndarray, most_bins: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the edges, each midway between two distinct values, and the places of the breaks among them."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    most_extras = most_bins // _BINS_PER_EXTRA
    breaks = _breaks(distinct, counts)[: min(most_extras, MOST_BREAKS)]
    if len(distinct) <= most_bins:
        cuts = np.arange(len(distinct) - 1)
    else:
        extras = np.union1d(breaks, _cuts_near_ends(counts, most_bins, most_extras))
        cuts = np.union1d(extras, _even_cuts(counts, most_bins - len(extras)))
    below = distinct[cuts]
    above = distinct[cuts + 1]
    midpoints = below + (above - below) / 2
    edges = np.where(midpoints < above, midpoints, below)  # adjacent floats have nothing between them
    return edges, np.searchsorted(cuts, breaks)


def _breaks(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the cuts that are breaks, the clearest first. A column of a few values has none."""
    if len(distinct) <= _NEIGHBOURS + 1:
        return np.empty(0, np.int64)
    spans = distinct[_NEIGHBOURS:] - distinct[:-_NEIGHBOURS]
    too_few = np.full(_NEIGHBOURS, np.inf)
    span_below = np.append(too_few, spans[:-1])
    span_above = np.append(spans[1:], too_few)
    with np.errstate(over="ignore"):
        clarity = np.diff(distinct) / np.minimum(span_below, span_above)
    for end in (0, -1):
        if _FEWEST_ROWS <= counts[end] <= _RARE_SHARE * counts.sum():
            clarity[end] = np.inf
    breaks = np.flatnonzero(clarity > 1)
    return breaks[np.argsort(-clarity[breaks], kind="stable")]


def _cuts_near_ends(counts: np.ndarray, most_bins: int, most_at_each: int) -> np.ndarray:
    """Return cuts that set the outermost 5, 10, 20 ... rows apart, up to an ordinary bin's size."""
    rows_up_to = np.cumsum(counts)
    rows = rows_up_to[-1]
    outermost = _FEWEST_ROWS * 2 ** np.arange(most_at_each)
    outermost = outermost[outermost < rows / most_bins]
    low_cuts = np.searchsorted(rows_up_to, outermost)
    high_cuts = np.searchsorted(rows_up_to, rows - outermost, side="right") - 1
    return np.append(low_cuts, high_cuts).clip(0, len(counts) - 2)


def _even_cuts(counts: np.ndarray, bins: int) -> np.ndarray:
    """Return cuts that give a very common value a bin of its own, and share the rest of the bins equally."""
    is_common = counts > 2 * counts.sum() / bins
    is_cut = is_common[:-1] | is_common[1:]
    others_up_to = np.cumsum(counts * ~is_common)
    spare = bins - is_cut.sum()
    is_cut[np.searchsorted(others_up_to[:-2], np.arange(1, spare) * others_up_to[-1] / spare)] = True
    return np.flatnonzero(is_cut)
