"""A model's answers over a plane of two features, with every other feature held at a typical value."""

import math

import numpy as np

from models.data.frame import MISSING_CODE
from service.operations.learning.plot_data import Sample
from service.operations.serving.served_model import ServedModel
from service.plots.contents import GridAxis, Legend, Regions

MOST_LEVELS = 12
MOST_CHOICES = 500  # of a wide table's columns, those that are ranked to find the best two
_FINEST, _COARSEST = 160, 24  # points along a side of the grid
_MOST_WORK = 1_000_000_000  # multiply-adds for the whole grid
_MOST_CELLS = 2_000_000


def legend_of(model: ServedModel) -> Legend:
    return {"classes": model.fitted.classes, "target_name": model.record["target"] or "Label"}


def _columns(model: ServedModel) -> dict[str, tuple[np.ndarray, list[str] | None]]:
    """Return the features that can be an axis, with their sample values (NaN if missing) and levels."""
    frame, encoder = Sample.of(model).frame, model.fitted.encoder
    types = dict(frame.features)
    with np.errstate(over="ignore"):
        spans = np.fmax.reduce(frame.numbers) - np.fmin.reduce(frame.numbers)
    columns: dict[str, tuple[np.ndarray, list[str] | None]] = {
        name: (values, None)
        for name, values, span in zip(encoder.number_names, frame.numbers.T, spans.tolist(), strict=True)
        if types[name] == "number" and 0 < span < 1e150
    }
    for name, codes, levels in zip(encoder.coded_names, frame.codes.T, frame.levels, strict=True):
        if 1 < len(levels) <= MOST_LEVELS:
            columns[name] = (np.where(codes == MISSING_CODE, np.nan, codes), list(levels))
    return columns


def choices(model: ServedModel) -> list[str]:
    """Rank the possible axes: numbers with many values first, then by how well each separates the target."""
    columns, target = _columns(model), Sample.of(model).target
    if model.fitted.classes is None:
        target = np.searchsorted(np.quantile(target, [0.25, 0.5, 0.75]), target)

    def rank(name: str) -> tuple[bool, float]:
        values, levels = columns[name]
        known = ~np.isnan(values)
        values, groups = values[known] - values[known].mean(), target[known]
        between = np.bincount(groups, values) ** 2 / np.maximum(np.bincount(groups), 1)
        return levels is not None or len(np.unique(values)) < 8, -between.sum() / (values @ values or 1)

    names = list(columns)
    return sorted(names[:MOST_CHOICES], key=rank) + names[MOST_CHOICES:]


def over(model: ServedModel, x: str, y: str) -> Regions:
    """Predict on a grid over two columns. The costlier a prediction is, the coarser is the grid."""
    fitted, sample, columns = model.fitted, Sample.of(model), _columns(model)
    points = min(
        _MOST_WORK // fitted.cost_per_row, _MOST_CELLS // (len(fitted.features) + len(fitted.classes or ()))
    )
    side = min(max(math.isqrt(points), _COARSEST), _FINEST)
    across, up = (_axis(name, *columns[name], side) for name in (x, y))
    grid = np.meshgrid(across["steps"], up["steps"])
    frame = sample.typical_row().take(np.zeros(grid[0].size, np.intp))
    for name, values in zip((x, y), grid, strict=True):
        if columns[name][1] is None:
            frame.numbers[:, fitted.encoder.number_names.index(name)] = values.ravel()
        else:
            frame.codes[:, fitted.encoder.coded_names.index(name)] = values.ravel()
    has_margins = sample.support is not None and len(fitted.classes or ()) == 2
    answer = fitted.predict(frame, include=["scores"] * has_margins)
    return {
        "x": across,
        "y": up,
        "answers": answer.predictions.reshape(grid[0].shape),
        "scores": answer.extras["scores"].reshape(grid[0].shape) if has_margins else None,
        "target": sample.target,
        "support": sample.support,
        "held": len(fitted.features) - 2,
        **legend_of(model),
    }


def _axis(name: str, values: np.ndarray, levels: list[str] | None, side: int) -> GridAxis:
    if levels:
        steps = np.arange(len(levels), dtype=np.float64)
    else:
        low, high = np.nanmin(values), np.nanmax(values)
        steps = np.linspace(low - (high - low) / 20, high + (high - low) / 20, side)
    return {"name": name, "levels": levels, "steps": steps, "values": values}
