"""Fits a sigmoid to scores (Platt, 1999), by Newton's method with a line search."""

import numba
import numpy as np

from models.numerics.runtime.compiling import compiled, typed_kernel
from models.numerics.runtime.signatures import FLOATS

NEWTON_STEPS = 100


def fit_sigmoid(scores: np.ndarray, member: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Return the slope and offset. Platt's softened targets keep both finite on separable scores."""
    members = np.count_nonzero(member)
    targets = np.where(member, (members + 1) / (members + 2), 1 / (len(member) - members + 2))
    share = targets @ weights / weights.sum()
    prior = float(np.log(share / (1 - share)))
    centre = np.median(scores)
    deviations = scores - centre
    spread = np.abs(deviations).mean()
    if spread <= 1e-12 * abs(centre):
        return 0.0, prior
    slope, offset = _newton(deviations / spread, targets, weights, prior)
    if slope <= 0:  # scores that point the wrong way are noise; turning them round would be to learn it
        return 0.0, prior
    return slope / spread, offset - slope * centre / spread


@compiled
def _loss_and_step(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, slope: float, offset: float
) -> tuple[float, float, float, float]:
    """Return the cross-entropy, Newton's step for the slope and the offset, and its promised fall."""
    loss = by_slope = by_offset = mixed = 0.0
    slope_curvature = offset_curvature = 1e-12
    for row, score in enumerate(scores):
        log_odds = slope * score + offset
        tail = np.exp(-abs(log_odds))
        probability = (1.0 if log_odds >= 0 else tail) / (1 + tail)
        loss += weights[row] * (max(log_odds, 0.0) + np.log1p(tail) - targets[row] * log_odds)
        residual = weights[row] * (probability - targets[row])
        curvature = weights[row] * tail / (1 + tail) ** 2
        by_slope += residual * score
        by_offset += residual
        slope_curvature += curvature * score * score
        offset_curvature += curvature
        mixed += curvature * score
    determinant = slope_curvature * offset_curvature - mixed * mixed
    slope_step = (mixed * by_offset - offset_curvature * by_slope) / determinant
    offset_step = (mixed * by_slope - slope_curvature * by_offset) / determinant
    return loss, slope_step, offset_step, -(by_slope * slope_step + by_offset * offset_step)


@typed_kernel((FLOATS, FLOATS, FLOATS, numba.float64))
def _newton(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, offset: float
) -> tuple[float, float]:
    slope, length = 0.0, 1.0
    loss, slope_step, offset_step, fall = _loss_and_step(scores, targets, weights, slope, offset)
    for _ in range(NEWTON_STEPS):
        if not fall > 1e-12 * loss:
            break
        next_slope, next_offset = slope + length * slope_step, offset + length * offset_step
        tried = _loss_and_step(scores, targets, weights, next_slope, next_offset)
        if tried[0] <= loss - 1e-4 * length * fall:
            slope, offset, length = next_slope, next_offset, 1.0
            loss, slope_step, offset_step, fall = tried
        else:
            length /= 4
    return slope, offset
