"""How the features would change if one row were left out, for leave-one-out without refitting."""

import numpy as np

from models.data.problem import Problem, Recipe
from models.features.blocks.dates import split_dates
from models.features.blocks.numbers import ROUNDING
from models.features.levels import FEW_LEVELS
from models.pipeline.prepared import Prepared

_LEAST_VARIANCE_LEFT = 1e-4  # below this share, down-dating a variance cancels too many digits


def leave_one_out_rescale(
    problem: Problem, recipe: Recipe, prepared: Prepared
) -> tuple[np.ndarray | None, np.ndarray] | None:
    """Return the `rescale` of contract.LeaveOneOut, and a mask of the rows that need a refit instead.

    A row needs one if leaving it out does more to the features than rescale them. Return None if most do.
    """
    encoder, rows = prepared.encoder, len(problem)
    if encoder.texts or encoder.projection or len(encoder.products) or recipe.class_weight == "balanced":
        return None
    if rows < 3 or any(len(each.kept) + len(each.pooled) > FEW_LEVELS for each in encoder.categories):
        return None
    numbers, codes, _ = split_dates(problem.frame, encoder.dates)
    refit = np.zeros(rows, np.bool_) if problem.classes is None else _alone(problem.target)
    for category in encoder.categories:
        refit |= _alone(codes[:, category.column] + 1)
    for column in encoder.numbers.gaps:
        missing = np.isnan(numbers[:, column])
        if not _median_is_steady(numbers[~missing, column]):
            return None
        refit |= _alone(missing.astype(np.int32))
    if encoder.scale == "none":
        return None, refit
    varying = np.flatnonzero(np.isfinite(encoder.numbers.divisor[: numbers.shape[1]]))
    scaled = prepared.training.X[:, varying]
    if np.isnan(scaled).any():
        return None
    if encoder.scale == "minmax":
        for extreme in (scaled == scaled.min(axis=0), scaled == scaled.max(axis=0)):
            refit |= extreme[:, extreme.sum(axis=0) == 1].any(axis=1)
        return None, refit
    squares = (scaled - scaled.mean(axis=0)) ** 2
    variance_left = (squares.sum(axis=0) - squares * (rows / (rows - 1))) / (rows - 1)
    rounding = ROUNDING * (1 + np.abs(encoder.numbers.offset[varying]) / encoder.numbers.divisor[varying])
    doubtful = variance_left < np.maximum(rounding**2, _LEAST_VARIANCE_LEFT)
    rescale = np.ones(prepared.training.X.shape)
    rescale[:, varying] = np.where(doubtful, 1.0, variance_left) ** -0.5
    return rescale, refit | doubtful.any(axis=1)


def _alone(codes: np.ndarray) -> np.ndarray:
    """Return a mask of the rows that share their code with no other."""
    return np.bincount(codes)[codes] == 1


def _median_is_steady(values: np.ndarray) -> bool:
    """Return whether the median stays the same without any one of the values."""
    if len(values) < 2:
        return len(values) == 0
    ordered = np.sort(values)
    return ordered[len(values) // 2 - 1] == ordered[(len(values) + 1) // 2]
