"""Predictions for a table of any size, written to a file a batch at a time."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import IO, Any

import numpy as np
import orjson

from models.data.frame import Frame
from models.errors import AnswerWarning, rows_counted_from
from models.pipeline import Prediction
from service.errors import ApiError
from service.operations.serving.predict import by_row, document, run_model
from service.operations.serving.served_model import ServedModel
from service.tables import CsvWriter, Table

Scored = Iterable[tuple[Table, Prediction]]


def score(
    model: ServedModel,
    batches: Iterable[tuple[Table, Frame]],
    threshold: float | None,
    include: tuple[str, ...],
) -> Iterator[tuple[Table, Prediction]]:
    done = 0
    for table, frame in batches:
        with rows_counted_from(done):
            prediction = run_model(model, frame, threshold, include)
        yield table, prediction
        done += len(frame)


def write_json(model: ServedModel, scored: Scored, file: IO[bytes], spool: Callable[[], IO[bytes]]) -> None:
    """The document that `predict` gives. Each of its arrays grows in a `spool` of its own meanwhile."""
    arrays: dict[str, IO[bytes]] = {}
    warnings: list[AnswerWarning] = []
    with ExitStack() as spools:
        for table, prediction in scored:
            for key, values in by_row(model, prediction).items():
                if key in arrays:
                    arrays[key].write(b",")
                else:
                    arrays[key] = spools.enter_context(spool())
                arrays[key].write(memoryview(orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY))[1:-1])
            warnings += table.warnings + prediction.warnings
        for place, (key, value) in enumerate(document(model, arrays, warnings).items()):
            file.write(b"%b%b:" % (b"," if place else b"{", orjson.dumps(key)))
            if key in arrays:
                value.seek(0)
                file.write(b"[")
                shutil.copyfileobj(value, file)
                file.write(b"]")
            else:
                file.write(orjson.dumps(value))
        file.write(b"}\n")


def write_csv(
    model: ServedModel, scored: Scored, file: IO[bytes], keep: Sequence[str]
) -> list[AnswerWarning]:
    writer = CsvWriter(file)
    warnings = []
    for table, prediction in scored:
        kept, own = table.kept(keep), _csv_columns(model, prediction)
        if clash := kept.keys() & own.keys():
            raise ApiError.at(
                422, f"The answer has its own column {min(clash)!r}; rename yours.", field="keep"
            )
        writer.write({**kept, **own})
        warnings += table.warnings + prediction.warnings
    return warnings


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
