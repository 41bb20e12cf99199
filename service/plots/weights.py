"""The columns that matter most to a model, on a scale on which they can be compared."""

from typing import Any

import numpy as np

from models.algorithms.shared.hyperplanes import Hyperplanes
from models.algorithms.svm.support_vectors import Svm
from models.features.dates import split_dates
from service.operations.learning.plot_data import Sample
from service.operations.serving.served_model import ServedModel

MOST_COLUMNS = 20
MOST_CLASSES = 30


def has_planes(model: ServedModel) -> bool:
    learned = model.fitted.model
    if isinstance(learned, Svm):
        return learned.weights.size > 0 and len(learned.weights) == 1  # a linear kernel, two classes
    return isinstance(getattr(learned, "planes", learned), Hyperplanes)


def of_planes(model: ServedModel) -> dict[str, Any]:
    """Each weight times its column's spread, or else a column in grams would seem to count for nothing."""
    planes = model.fitted.inspect()["hyperplanes"]
    names = list(planes[0]["weights"])
    effects = np.array([list(plane["weights"].values()) for plane in planes[:MOST_CLASSES]]) * _spreads(model)
    shown = np.argsort(-np.abs(effects).max(axis=0), kind="stable")[:MOST_COLUMNS]
    return {
        "names": [names[column] for column in shown],
        "column_count": len(names),
        "values": effects[:, shown],
        "classes": [plane["class"] for plane in planes[:MOST_CLASSES]],
        "class_count": len(planes),
    }


def _spreads(model: ServedModel) -> np.ndarray:
    """A number's or a date's standard deviation; for a level, a gap or a word, the step to being present."""
    fitted, meanings = model.fitted, model.fitted.meanings.unprojected
    deviations = meanings.scale[: len(fitted.encoder.number_names)]
    if fitted.scale != "standard":  # only the sample can tell
        numbers = split_dates(Sample.of(model).frame, fitted.encoder.dates)[0]
        in_sample = np.ma.masked_invalid(numbers).std(axis=0).filled(0)
        deviations = np.where(in_sample > 0, in_sample, deviations)
    return np.concatenate([deviations, np.ones(len(meanings.names) - len(deviations))])


def of_tree(model: ServedModel) -> dict[str, Any]:
    shares = model.fitted.inspect()["importance"]
    names = list(shares)[:MOST_COLUMNS]
    return {"names": names, "column_count": len(shares), "values": np.array([shares[name] for name in names])}
