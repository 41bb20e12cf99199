"""Predictions as a CSV or Parquet table, with a row for each row that was sent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import orjson
import pyarrow as pa

from models.pipeline import Prediction
from service.errors import ApiError
from service.operations.serving.predict import Scoring
from service.tables import CsvWriter, parquet_writer
from service.tables.column import Column, Origin, column_of_values

_SINGULAR = {"scores": "score", "distances": "distance", "explanations": "explanation"}


def write_csv(scoring: Scoring) -> IO[bytes]:
    """Return the answer as a CSV file, which the caller closes."""
    file = scoring.call.service.new_spool()
    writer = CsvWriter(file)
    for columns in _batches(scoring):
        writer.write(columns)
    return file


def write_parquet(scoring: Scoring) -> IO[bytes]:
    """Return the answer as a Parquet file, which the caller closes."""
    file = scoring.call.service.new_spool()
    with scoring.call.service.new_spool() as spool:
        parquet_writer.write_parquet(_batches(scoring), file, spool)
    return file


def _batches(scoring: Scoring) -> Iterator[dict[str, Column]]:
    """Yield each batch's kept columns and then its answers, by name."""
    for batch, prediction in scoring:
        kept = batch.kept(scoring.options.keep)
        answers = _answers(scoring, prediction)
        if clash := kept.keys() & answers.keys():
            message = f"The answer has its own column {min(clash)!r}; rename yours."
            raise ApiError.at(422, message, field="keep")
        yield kept | answers


def _answers(scoring: Scoring, prediction: Prediction) -> dict[str, Column]:
    """Return the answer's columns. Their types follow from the model, whatever the rows are."""
    model = scoring.model
    classes = model.fitted.classes or ()
    label_type = _column(classes).cells.type if classes else pa.float64()
    columns = {"prediction": _column(model.labels(prediction.predictions), label_type)}
    arrays = {_SINGULAR.get(key, key): values for key, values in prediction.extras.items()}
    if prediction.probabilities is not None and scoring.options.top:
        labels, shares = model.likeliest(prediction.probabilities, scoring.options.top)
        for place in range(labels.shape[1]):
            columns[f"top_{place + 1}"] = _column(labels[:, place], label_type)
            columns[f"top_{place + 1}_probability"] = _column(shares[:, place])
    elif prediction.probabilities is not None:
        arrays = {"probability": prediction.probabilities, **arrays}
    for name, values in arrays.items():
        if isinstance(values, list):
            columns[name] = _column([orjson.dumps(value).decode() for value in values])
        elif values.ndim == 1:
            columns[name] = _column(values)
        else:
            for label, of_class in zip(classes, values.T, strict=True):
                columns[f"{name}_{label}"] = _column(of_class)
    return columns


def _column(values: Sequence[Any] | np.ndarray, kind: pa.DataType | None = None) -> Column:
    column = column_of_values("", values, Origin())
    return column if kind is None else replace(column, cells=column.cells.cast(kind))
