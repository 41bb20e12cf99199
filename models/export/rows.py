"""Encoded rows in a graph, and sums over their columns.

A runtime adds up a matrix product in any order that suits it. The last bit of a sum can decide a tie, or a
tree's split on a principal component, so these sums are loops that add in the order of `numerics.affine`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from models.export.graph import Tensor

_LANES = 4  # a dense row is added up in this many running sums


class OneHot(NamedTuple):
    """A category's columns, which are too many to write out."""

    place: Tensor  # (n, 1) which of them holds the 1; negative if none does
    columns: range


class Rows(NamedTuple):
    dense: Tensor  # (n, width): the first columns. With a width of 0, it has one column that nothing reads.
    width: int
    one_hot: Sequence[OneHot] = ()  # the other columns
    sparse: bool = False  # whether the model is asked with sparse rows


def affine(rows: Rows, weights: np.ndarray, intercepts: np.ndarray) -> Tensor:
    """Return (n, m): rows @ weights.T + intercepts."""
    if rows.sparse:
        total = sum_over_columns(rows, weights, Tensor.__mul__)
        for place, columns in rows.one_hot:
            table = np.pad(weights[:, columns].T, ((2, 0), (0, 0)))  # zeros for the places -2 and -1
            total += (place.take(0) + np.array(2)).index_into(table)
        return total + intercepts
    # Each lane takes every fourth column, and the first takes those left over, while the others add zeros.
    whole = rows.width - rows.width % _LANES
    order = np.append(np.arange(whole), np.arange(whole, rows.width).repeat(_LANES)).reshape(-1, _LANES)
    factors = weights.T[order]
    factors[whole // _LANES :, 1:] = 0
    lanes = _running_sums(rows.dense, order, factors, Tensor.__mul__)
    a, b, c, d = (lanes.take(lane, axis=0) for lane in range(_LANES))
    return ((a + b) + (c + d)).apply("Transpose") + intercepts


def sum_over_columns(rows: Rows, vectors: np.ndarray, term: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """Return (n, m): for each row x and vector v, the sum of term(x[j], v[j]) over the dense columns."""
    order = np.arange(rows.width)[:, None]
    return _running_sums(rows.dense, order, vectors.T[order], term).take(0, axis=0).apply("Transpose")


def _running_sums(
    X: Tensor, order: np.ndarray, factors: np.ndarray, term: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """Return (lanes, m, n), given X's columns by (step, lane) and their factors by (step, lane, m)."""
    columns = X.apply("Transpose").with_axis(1)
    start = X.graph.add("Expand", np.zeros((*factors.shape[1:], 1)), columns.take(0, axis=0).apply("Shape"))

    def add_terms(sums: Tensor, step: Tensor) -> Tensor:
        return sums + term(
            columns.apply("Gather", step.index_into(order)), step.index_into(factors[..., None])
        )

    return X.graph.loop(len(order), start, add_terms) if len(order) else start
