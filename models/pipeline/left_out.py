"""How the features would change if one row were left out, for leave-one-out without refitting."""

import numpy as np

from models.data.frame import Frame
from models.data.problem import Problem, Recipe
from models.features.blocks.categories import Categories
from models.features.blocks.dates import Calendar, months_since_1970
from models.features.blocks.numbers import ROUNDING, Numbers
from models.features.levels import FEW_LEVELS
from models.pipeline.prepared import Prepared

_LEAST_VARIANCE_LEFT = 1e-4  # below this share, down-dating a variance cancels too many digits


def leave_one_out_rescale(
    problem: Problem, recipe: Recipe, prepared: Prepared
) -> tuple[np.ndarray | None, np.ndarray] | None:
    """Return the `rescale` of contract.LeaveOneOut, and a mask of the rows that need a refit instead.

    A row needs one if leaving it out does more to the features than rescale them. Return None if most do.
    """
    encoder = prepared.encoder
    if encoder.projection or len(encoder.products) or recipe.class_weight == "balanced" or len(problem) < 3:
        return None
    refit = np.zeros(len(problem), np.bool_) if problem.classes is None else _alone(problem.target)
    for block in encoder.blocks:
        if isinstance(block, Categories):
            changing = _changes_levels(block, problem.frame)
        elif isinstance(block, Numbers):
            changing = _changes_numbers(block, problem.frame)
        else:
            changing = None
        if changing is None:
            return None
        refit |= changing
    if encoder.scale == "none" or not encoder.numbers:
        return None, refit
    return _rescaling(encoder.numbers, prepared, refit)


def _changes_levels(block: Categories, frame: Frame) -> np.ndarray | None:
    """Return a mask of the rows without which a category has other levels, or None if any row may be one."""
    if any(len(each.kept) + len(each.pooled) > FEW_LEVELS for each in block.categories):
        return None
    codes = block.cells(frame)[0] if isinstance(block, Calendar) else frame.codes
    return np.any([_alone(codes[:, category.column] + 1) for category in block.categories], axis=0)


def _changes_numbers(block: Numbers, frame: Frame) -> np.ndarray | None:
    """Return a mask of the rows without which a number has no gap, or a date another period or season.

    Return None if a median may move.
    """
    numbers = block.values(frame)
    changing = _lone_extremes(numbers[:, block.dates])
    for seconds in frame.numbers.T[block.dates]:
        is_dated = ~np.isnan(seconds)
        changing[is_dated] |= _alone(months_since_1970(seconds[is_dated]))
    for column in block.gaps:
        missing = np.isnan(numbers[:, column])
        if not _median_is_steady(numbers[~missing, column]):
            return None
        changing |= _alone(missing.astype(np.int32))
    return changing


def _rescaling(
    block: Numbers, prepared: Prepared, refit: np.ndarray
) -> tuple[np.ndarray | None, np.ndarray] | None:
    """Return how leaving out each row rescales the numbers, and `refit` with the rows in doubt."""
    varying = np.flatnonzero(np.isfinite(block.divisor[: len(block.sources)]))
    scaled = prepared.training.X[:, varying]
    if np.isnan(scaled).any():
        return None
    if prepared.encoder.scale == "minmax":
        return None, refit | _lone_extremes(scaled)
    rows = len(scaled)
    squares = (scaled - scaled.mean(axis=0)) ** 2
    variance_left = (squares.sum(axis=0) - squares * (rows / (rows - 1))) / (rows - 1)
    rounding = ROUNDING * (1 + np.abs(block.offset[varying]) / block.divisor[varying])
    doubtful = variance_left < np.maximum(rounding**2, _LEAST_VARIANCE_LEFT)
    rescale = np.ones(prepared.training.X.shape)
    rescale[:, varying] = np.where(doubtful, 1.0, variance_left) ** -0.5
    return rescale, refit | doubtful.any(axis=1)


def _lone_extremes(numbers: np.ndarray) -> np.ndarray:
    """Return a mask of the rows that alone hold some column's lowest or highest number."""
    is_lone = np.zeros(len(numbers), np.bool_)
    for is_extreme in (numbers == np.fmin.reduce(numbers), numbers == np.fmax.reduce(numbers)):
        is_lone |= is_extreme[:, is_extreme.sum(axis=0) == 1].any(axis=1)
    return is_lone


def _alone(codes: np.ndarray) -> np.ndarray:
    """Return a mask of the rows that share their code with no other."""
    return np.bincount(codes)[codes] == 1


def _median_is_steady(values: np.ndarray) -> bool:
    """Return whether the median stays the same without any one of the values."""
    if len(values) < 2:
        return len(values) == 0
    ordered = np.sort(values)
    return ordered[len(values) // 2 - 1] == ordered[(len(values) + 1) // 2]
