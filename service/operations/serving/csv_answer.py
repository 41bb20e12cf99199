"""Predictions as CSV, a row for each row that was sent."""

from typing import IO, Any

import numpy as np
import orjson

from models.pipeline import Prediction
from service.errors import ApiError
from service.operations.serving.predict import Scoring
from service.tables import CsvWriter

_SINGULAR = {"scores": "score", "distances": "distance", "explanations": "explanation"}


def write_csv(scoring: Scoring) -> IO[bytes]:
    """Write the kept columns and then the answers. The caller closes the file."""
    file = scoring.call.service.new_spool()
    writer = CsvWriter(file)
    for batch, prediction in scoring:
        kept = batch.kept(scoring.options.keep)
        answers = _columns_of(scoring, prediction)
        if clash := kept.keys() & answers.keys():
            message = f"The answer has its own column {min(clash)!r}; rename yours."
            raise ApiError.at(422, message, field="keep")
        writer.write({**kept, **answers})
    return file


def _columns_of(scoring: Scoring, prediction: Prediction) -> dict[str, Any]:
    model, top = scoring.model, scoring.options.top
    columns: dict[str, Any] = {"prediction": model.labels(prediction.predictions)}
    arrays = {_SINGULAR.get(key, key): values for key, values in prediction.extras.items()}
    if prediction.probabilities is not None and top:
        labels, shares = model.likeliest(prediction.probabilities, top)
        for place in range(labels.shape[1]):
            columns[f"top_{place + 1}"] = labels[:, place]
            columns[f"top_{place + 1}_probability"] = np.ascontiguousarray(shares[:, place])
    elif prediction.probabilities is not None:
        arrays = {"probability": prediction.probabilities, **arrays}
    for name, values in arrays.items():
        if isinstance(values, list):
            columns[name] = [orjson.dumps(value).decode() for value in values]
        elif values.ndim == 1:
            columns[name] = values
        else:
            for label, column in zip(model.fitted.classes or (), values.T, strict=True):
                columns[f"{name}_{label}"] = np.ascontiguousarray(column)
    return columns
