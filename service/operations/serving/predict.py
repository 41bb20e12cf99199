"""What a fitted model does with rows: predict, evaluate and transform."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from models import selection
from models.data.frame import Frame
from models.errors import AnswerWarning, InvalidInput
from models.pipeline import Prediction
from service.errors import ApiError
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.tables import Limits, frame_of_plain_rows, labelled_problem


def warnings_as_json(warnings: Iterable[AnswerWarning]) -> list[dict[str, str]]:
    return [warning._asdict() for warning in dict.fromkeys(warnings)]


def run_model(
    model: ServedModel, frame: Frame, threshold: float | None = None, include: tuple[str, ...] = ()
) -> Prediction:
    """A prediction that is served, and so counted."""
    prediction = model.fitted.predict(frame, threshold, include)
    model.counter.count(prediction.predictions)
    return prediction


def predict(
    model: ServedModel,
    frame: Frame,
    warnings: Sequence[AnswerWarning] = (),
    threshold: float | None = None,
    include: tuple[str, ...] = (),
) -> dict[str, Any]:
    prediction = run_model(model, frame, threshold, include)
    return document(model, by_row(model, prediction), [*warnings, *prediction.warnings])


def predict_each(model: ServedModel, rows: list[Any], limits: Limits) -> list[dict[str, Any]] | None:
    """What `predict` answers for each row alone; None if any of them earns a warning or a refusal."""
    try:
        frame = frame_of_plain_rows(rows, None, model.schema, limits)
        if frame is None or (prediction := model.fitted.predict(frame)).warnings:
            return None
    except (ApiError, InvalidInput):
        return None
    model.counter.count(prediction.predictions)
    labels = model.labels(prediction.predictions)
    if prediction.probabilities is None:
        return [document(model, {"predictions": [label]}) for label in labels]
    return [
        document(model, {"predictions": [label], "probabilities": [probabilities]})
        for label, probabilities in zip(labels, prediction.probabilities.tolist(), strict=True)
    ]


def by_row(model: ServedModel, prediction: Prediction) -> dict[str, Any]:
    """The parts of an answer that have an entry for each row."""
    arrays: dict[str, Any] = {"predictions": model.labels(prediction.predictions)}
    if prediction.probabilities is not None:
        arrays["probabilities"] = prediction.probabilities
    return arrays | prediction.extras


def document(
    model: ServedModel, arrays: Mapping[str, Any], warnings: Sequence[AnswerWarning] = ()
) -> dict[str, Any]:
    head = {"model": model.id, "predictions": arrays["predictions"], "classes": model.fitted.classes}
    return {**head, **arrays, "warnings": warnings_as_json(warnings) if warnings else []}


def evaluate(
    model: ServedModel, source: TableSource, options: Mapping[str, Any], limits: Limits
) -> dict[str, Any]:
    table = source.table(limits, model.schema)
    problem, warnings = labelled_problem(
        table, model.schema, model.fitted.classes, options.get("target"), options.get("labels")
    )
    importance = "importance" in options.get("include", ())
    answer = selection.evaluate(model.fitted, problem, importance, options.get("threshold"))
    return {"model": model.id, **answer, "warnings": warnings_as_json(warnings) + answer["warnings"]}


def transform(model: ServedModel, frame: Frame, warnings: Sequence[AnswerWarning]) -> dict[str, Any]:
    names, coordinates, unseen = model.fitted.transform(frame)
    return {
        "model": model.id,
        "columns": names,
        "coordinates": np.ascontiguousarray(coordinates),
        "warnings": warnings_as_json([*warnings, *unseen]),
    }
