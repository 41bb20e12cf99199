"""The cross-entropy of two classes over some rows. `sums` holds the gradient in w, in b, then the loss."""

from typing import Any

import numba
import numpy as np
from numba import types

from models.numerics.rows import add_row, prefetch_row, row_dot
from models.numerics.runtime.compiling import JIT, typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX, FLOATS, INT32S, STATE
from models.numerics.simd.exp_log import exp_of_negative, log1p_of_share

# A row that is confidently wrong pulls hard but has no curvature, which would send a Newton step far away.
# So Hessians, which only steer, count p (1 - p) + STIFFNESS * (p - y)^2.
STIFFNESS = 0.02

SCRATCH = 512
_CACHED_CELLS = 4096  # rows are taken this many cells at a time, to be in the first cache when read again

# Counting references to the slices of so few rows would cost a third as much as their arithmetic.
_UNCOUNTED: dict[str, Any] = {**JIT, "_nrt": False}
_any_order = numba.njit(**_UNCOUNTED, fastmath={"reassoc", "contract"})


@_any_order
def _total(values: np.ndarray) -> float:
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    return total


@_any_order
def _write_scores(X: np.ndarray, slopes: np.ndarray, scores: np.ndarray) -> None:
    """Fill `scores` with X @ slopes. Taking four rows at a time loads each slope a quarter as often."""
    for quad in range(len(X) // 4):
        row = 4 * quad
        a = b = c = d = 0.0
        for j in range(len(slopes)):
            a += slopes[j] * X[row, j]
            b += slopes[j] * X[row + 1, j]
            c += slopes[j] * X[row + 2, j]
            d += slopes[j] * X[row + 3, j]
        scores[row], scores[row + 1], scores[row + 2], scores[row + 3] = a, b, c, d
    for row in range(len(X) // 4 * 4, len(X)):
        scores[row] = row_dot(X, row, slopes)


@_any_order
def _add_multiples(X: np.ndarray, factors: np.ndarray, sums: np.ndarray) -> None:
    """Add factors @ X to `sums`. These rows are in the cache by now, so prefetch the next ones meanwhile."""
    for quad in range(len(X) // 4):
        row = 4 * quad
        for coming in range(len(X) + row, len(X) + row + 4):
            prefetch_row(X, coming)
        a, b, c, d = factors[row], factors[row + 1], factors[row + 2], factors[row + 3]
        for j in range(X.shape[1]):
            sums[j] += a * X[row, j] + b * X[row + 1, j] + c * X[row + 2, j] + d * X[row + 3, j]
    for row in range(len(X) // 4 * 4, len(X)):
        add_row(X, row, factors[row], sums)


@typed_kernel((STATE, types.float64, INT32S, FLOATS, STATE, STATE, STATE), **_UNCOUNTED)
def to_residuals(
    scores: np.ndarray,
    intercept: float,
    y: np.ndarray,
    weights: np.ndarray,
    curvatures: np.ndarray,
    losses: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Overwrite the scores with weight * (p - y), and add to the last two `sums`. `losses` is scratch."""
    for row in range(len(y)):
        sign, weight = 2.0 * y[row] - 1.0, weights[row]
        margin = sign * (scores[row] + intercept)
        odds = exp_of_negative(-abs(margin))
        likelier = 1.0 / (1.0 + odds)
        miss = likelier * (odds if margin > 0 else 1.0)
        losses[row] = weight * (log1p_of_share(odds) - (0.0 if margin > 0 else margin))
        scores[row] = -sign * weight * miss
        curvatures[row] = weight * (odds * likelier * likelier + STIFFNESS * miss * miss)
    sums[-2] += _total(scores)
    sums[-1] += _total(losses[: len(y)])


@typed_kernel((FLOAT_MATRIX, FLOATS, types.float64, INT32S, FLOATS, STATE, STATE, STATE), **_UNCOUNTED)
def add_rows(
    X: np.ndarray,
    slopes: np.ndarray,
    intercept: float,
    y: np.ndarray,
    weights: np.ndarray,
    curvatures: np.ndarray,
    scratch: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add these rows' gradient and loss to `sums`, reading X once. `scratch` holds SCRATCH values."""
    size = min(32 * max(1, _CACHED_CELLS // (32 * X.shape[1])), SCRATCH // 2)
    for start in range(0, len(X), size):
        rows = slice(start, min(start + size, len(X)))
        scores, losses = scratch[: rows.stop - start], scratch[size:]
        _write_scores(X[rows], slopes, scores)
        to_residuals(scores, intercept, y[rows], weights[rows], curvatures[rows], losses, sums)
        _add_multiples(X[rows], scores, sums)
