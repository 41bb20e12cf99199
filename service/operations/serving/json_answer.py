"""Predictions as JSON. An answer of several batches is built in a file, and is never whole in memory."""

import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain
from typing import IO, Any, TypedDict

import numpy as np
import orjson

from models.data.frame import Label
from models.errors import AnswerWarning, as_json
from models.pipeline import Prediction
from service.operations.service import Service
from service.operations.serving.batches import Batch
from service.operations.serving.predict import Scoring
from service.operations.serving.served_model import ServedModel

Arrays = Mapping[str, Any]  # by their key in the answer; each has an entry for each row
Content = bytes | IO[bytes]  # a file is positioned at its end, and its reader closes it
LikelyClass = TypedDict("LikelyClass", {"class": Label, "probability": float})

JSON_OPTIONS = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE


def write_json(scoring: Scoring) -> Content:
    """Write the answer of the predict route."""
    model = scoring.model
    parts = (arrays_of(scoring, batch, prediction) for batch, prediction in scoring)
    return join_json(scoring.call.service, parts, lambda arrays: document_of(model, arrays, scoring.warnings))


def document_of(model: ServedModel, arrays: Arrays, warnings: list[AnswerWarning]) -> Arrays:
    head = {"model": model.id, "predictions": arrays["predictions"], "classes": model.fitted.classes}
    return {**head, **arrays, "warnings": as_json(warnings) if warnings else []}


def arrays_of(scoring: Scoring, batch: Batch, prediction: Prediction) -> Arrays:
    """Return what the answer says about each row of one batch."""
    model, options = scoring.model, scoring.options
    arrays: dict[str, Any] = {"predictions": model.labels(prediction.predictions)}
    if prediction.probabilities is not None:
        if options.top:
            arrays["top"] = _top(model, prediction.probabilities, options.top)
        else:
            arrays["probabilities"] = prediction.probabilities
    if options.keep:
        kept = {name: column.values() for name, column in batch.kept(options.keep).items()}
        arrays["kept"] = [dict(zip(kept, row, strict=True)) for row in zip(*kept.values(), strict=True)]
    return arrays | prediction.extras


def _top(model: ServedModel, probabilities: np.ndarray, count: int) -> list[list[LikelyClass]]:
    labels, shares = model.likeliest(probabilities, count)
    return [
        [{"class": label, "probability": share} for label, share in zip(*row, strict=True)]
        for row in zip(labels.tolist(), shares.tolist(), strict=True)
    ]


def join_json(service: Service, parts: Iterator[Arrays], enclose: Callable[[Arrays], Arrays]) -> Content:
    """Join the batches' arrays end to end, and write the document that `enclose` puts around them."""
    first = next(parts)
    if (second := next(parts, None)) is None:
        return orjson.dumps(enclose(first), option=JSON_OPTIONS)
    with ExitStack() as stack:
        spools = {key: stack.enter_context(service.new_spool()) for key in first}
        for arrays in chain([first, second], parts):
            for key, spool in spools.items():
                spool.write(b"," if spool.tell() else b"[")
                spool.write(memoryview(orjson.dumps(arrays[key], option=orjson.OPT_SERIALIZE_NUMPY))[1:-1])
        file = service.new_spool()
        for place, (key, value) in enumerate(enclose(spools).items()):
            file.write(b"%b%b:" % (b"," if place else b"{", orjson.dumps(key)))
            if key in spools:
                value.seek(0)
                shutil.copyfileobj(value, file)
                file.write(b"]")
            else:
                file.write(orjson.dumps(value))
        file.write(b"}\n")
        return file
