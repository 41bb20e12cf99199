"""The columns that matter most to a model, on a scale on which they can be compared."""

import numpy as np

from models.algorithms.shared.capabilities import HasPlanes
from models.algorithms.shared.trees import HasGains, importance
from models.features.blocks.vectors import Vector
from service.operations.learning.plot_data import Sample
from service.operations.serving.served_model import ServedModel
from service.plots.contents import Importance, Weights

MOST_COLUMNS = 20
MOST_CLASSES = 30


def has_planes(model: ServedModel) -> bool:
    learned = model.fitted.model
    return isinstance(learned, HasPlanes) and learned.planes is not None


def of_planes(model: ServedModel) -> Weights:
    """Return the largest weights, each times its column's spread, so that units do not decide their size."""
    planes, meanings = model.fitted.model.planes, model.fitted.meanings
    names, classes = meanings.unprojected.names, meanings.classes[-len(planes.weights) :]
    effects, _ = meanings.own_units(planes.weights[:MOST_CLASSES], planes.intercepts[:MOST_CLASSES])
    effects *= _spreads(model)
    shown = np.argsort(-np.abs(effects).max(axis=0), kind="stable")[:MOST_COLUMNS]
    return {
        "names": [names[column] for column in shown],
        "column_count": len(names),
        "values": effects[:, shown],
        "classes": list(classes[:MOST_CLASSES]),
        "class_count": len(classes),
    }


def _spreads(model: ServedModel) -> np.ndarray:
    """Return the standard deviation of each number, date or vector, and 1 for a level, a gap or a term."""
    fitted, meanings = model.fitted, model.fitted.meanings.unprojected
    deviations = meanings.scale[: len(fitted.encoder.number_names)]
    if fitted.encoder.numbers and fitted.encoder.scale != "standard":  # only the sample can tell
        numbers = fitted.encoder.numbers.values(Sample.of(model).frame)
        in_sample = np.ma.masked_invalid(numbers).std(axis=0).filled(0)
        deviations = np.where(in_sample > 0, in_sample, deviations)
    spreads = np.concatenate([deviations, np.ones(len(meanings.names) - len(deviations))])
    for block, start in fitted.encoder.placed_blocks:
        if isinstance(block, Vector):
            spreads[start : start + block.length] = block.usual_deviation
    return spreads


def has_splits(model: ServedModel) -> bool:
    learned = model.fitted.model
    return isinstance(learned, HasGains) and any(learned.column_gains(len(model.fitted.meanings.names)))


def of_splits(model: ServedModel) -> Importance:
    """Return the columns whose splits gain most, with their shares of all the gain."""
    shares = importance(model.fitted.model, model.fitted.meanings)["importance"]
    names = list(shares)[:MOST_COLUMNS]
    return {"names": names, "column_count": len(shares), "values": np.array([shares[name] for name in names])}
