"""What a fitted model does with rows: predict, score to CSV, evaluate and transform."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np
import orjson

from models import selection
from models.errors import InvalidInput, Notice
from models.frame import Frame
from models.pipeline import Prediction
from service.errors import Refusal
from service.operations.served import ServedModel
from service.operations.sources import TableSource
from service.tables import CsvWriter, Limits, Table, frame_of_plain_rows, labelled_problem


def warnings_of(notices: Iterable[Notice]) -> list[dict[str, str]]:
    return [notice._asdict() for notice in dict.fromkeys(notices)]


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
    notices: Sequence[Notice] = (),
    threshold: float | None = None,
    include: tuple[str, ...] = (),
) -> dict[str, Any]:
    prediction = run_model(model, frame, threshold, include)
    warnings = warnings_of([*notices, *prediction.notices]) if notices or prediction.notices else []
    labels = model.labels(prediction.predictions)
    return _answer(model, labels, prediction.probabilities, prediction.extras, warnings)


def predict_each(model: ServedModel, rows: list[Any], limits: Limits) -> list[dict[str, Any]] | None:
    """What `predict` answers for each row alone; None if any of them earns a warning or a refusal."""
    try:
        frame = frame_of_plain_rows(rows, None, model.schema, limits)
        if frame is None or (prediction := model.fitted.predict(frame)).notices:
            return None
    except (Refusal, InvalidInput):
        return None
    model.counter.count(prediction.predictions)
    labels = model.labels(prediction.predictions)
    if prediction.probabilities is None:
        return [_answer(model, [label], None, {}, []) for label in labels]
    by_row = zip(labels, prediction.probabilities.tolist(), strict=True)
    return [_answer(model, [label], [probabilities], {}, []) for label, probabilities in by_row]


def _answer(
    model: ServedModel, labels: list[Any], probabilities: Any, extras: dict[str, Any], warnings: list[Any]
) -> dict[str, Any]:
    answer = {"model": model.id, "predictions": labels, "classes": model.fitted.classes}
    if probabilities is not None:
        answer["probabilities"] = probabilities
    return {**answer, **extras, "warnings": warnings}


def write_csv(
    model: ServedModel,
    batches: Iterable[tuple[Table, Frame]],
    file: BinaryIO,
    keep: Sequence[str],
    threshold: float | None,
    include: tuple[str, ...],
) -> list[Notice]:
    writer = CsvWriter(file)
    notices = []
    for table, frame in batches:
        prediction = run_model(model, frame, threshold, include)
        kept, own = table.kept(keep), _csv_columns(model, prediction)
        if clash := kept.keys() & own.keys():
            raise Refusal.at(
                422, f"The answer has its own column {min(clash)!r}; rename yours.", field="keep"
            )
        writer.write({**kept, **own})
        notices += table.notices + prediction.notices
    return notices


def _csv_columns(model: ServedModel, prediction: Prediction) -> dict[str, Any]:
    classes = model.fitted.classes or ()
    columns: dict[str, Any] = {"prediction": model.labels(prediction.predictions)}
    singular = {"scores": "score", "distances": "distance", "explanations": "explanation"}
    for key, values in {"probability": prediction.probabilities, **prediction.extras}.items():
        name = singular.get(key, key)
        if isinstance(values, list):
            columns[name] = [orjson.dumps(value).decode() for value in values]
        elif values is not None and values.ndim == 1:
            columns[name] = values
        elif values is not None:
            columns |= {
                f"{name}_{label}": np.ascontiguousarray(values[:, at]) for at, label in enumerate(classes)
            }
    return columns


def evaluate(
    model: ServedModel, source: TableSource, options: Mapping[str, Any], limits: Limits
) -> dict[str, Any]:
    table = source.table(limits, model.schema)
    problem, notices = labelled_problem(
        table, model.schema, model.fitted.classes, options.get("target"), options.get("labels")
    )
    importance = "importance" in options.get("include", ())
    answer = selection.evaluate(model.fitted, problem, importance, options.get("threshold"))
    return {"model": model.id, **answer, "warnings": warnings_of(notices) + answer["warnings"]}


def transform(model: ServedModel, frame: Frame, notices: Sequence[Notice]) -> dict[str, Any]:
    names, coordinates, unseen = model.fitted.transform(frame)
    return {
        "model": model.id,
        "columns": names,
        "coordinates": np.ascontiguousarray(coordinates),
        "warnings": warnings_of([*notices, *unseen]),
    }
