"""Serving a prediction. Every route and protocol comes through `serve`."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from models.errors import AnswerWarning, InvalidInput, rows_counted_from
from models.monitoring.input_check import InputCheck
from models.pipeline import Prediction
from service.operations.serving.batches import Batch, cut_to_size
from service.operations.serving.call import Call
from service.operations.serving.options import LABELS_AND_PROBABILITIES, PredictOptions
from service.operations.serving.served_model import ABSTAINED
from service.store.prediction_log.records import Answered

Answer = TypeVar("Answer")


def serve(
    call: Call,
    batches: Iterable[Batch],
    write: Callable[["Scoring"], Answer],
    options: PredictOptions = LABELS_AND_PROBABILITIES,
) -> Answer:
    """Score the rows, and return the answer that `write` makes of them in the caller's protocol.

    Rows are logged and counted only once `write` has returned, so a call that fails late leaves no trace.
    """
    options.check(call.model)
    scoring = Scoring(call, batches, options)
    if scoring.recording is None:
        answer = write(scoring)
    else:
        with scoring.recording:
            answer = write(scoring)
    try:  # on the event loop, the next turn comes after the answer has gone
        asyncio.get_running_loop().call_soon(scoring.count)
    except RuntimeError:
        scoring.count()
    return answer


class Scoring:
    """A call's rows on their way through the model. Iterating scores them, a batch at a time."""

    def __init__(self, call: Call, batches: Iterable[Batch], options: PredictOptions) -> None:
        self.call = call
        self.model = call.model
        self.options = options
        self.recording = call.service.journal.recording(call.log) if call.log else None
        self.predictions: list[np.ndarray] = []  # of each batch so far
        self.warnings: list[AnswerWarning] = []  # complete once the iteration has ended
        self._batches = batches

    def __iter__(self) -> Iterator[tuple[Batch, Prediction]]:
        model, options = self.model, self.options
        input_check = InputCheck(model.profile) if model.profile else None
        width = options.values_per_row(model)
        for batch in cut_to_size(self.call, self._batches, width, options.cost_per_row(model)):
            prediction = self._predict(batch)
            self.predictions.append(prediction.predictions)
            self._warn(batch.warnings() + prediction.warnings)
            if input_check:
                input_check.add(batch.frame)
            if self.recording:
                self._record(batch, prediction)
            yield batch, prediction
        if input_check:
            self._warn(input_check.warnings(from_one_source=len(self.call.request_ids) == 1))

    def count(self) -> None:
        """Add the rows and their warnings to the version's metrics."""
        for predictions in self.predictions:
            self.model.counter.count(predictions)
        if self.warnings:
            self.model.counter.count_warnings(self.warnings)

    def _predict(self, batch: Batch) -> Prediction:
        options = self.options
        try:
            prediction = self.model.fitted.predict(batch.frame, options.threshold, options.include)
        except InvalidInput:
            with rows_counted_from(batch.first_row):  # entered only now, as it is slow beside one row
                raise
        if options.abstain_below is None or prediction.probabilities is None:
            return prediction
        is_unsure = prediction.probabilities.max(axis=1) < options.abstain_below
        return prediction._replace(predictions=np.where(is_unsure, ABSTAINED, prediction.predictions))

    def _warn(self, warnings: list[AnswerWarning]) -> None:
        if warnings:
            self.warnings = list(dict.fromkeys(self.warnings + warnings))

    def _record(self, batch: Batch, prediction: Prediction) -> None:
        assert self.recording
        call, model, asked = self.call, self.model, self.options.threshold
        ids, extras = batch.logged
        if call.id_column and len(batch.frame) and (ids is None or None in ids):
            message = (
                f"Rows that have no {call.id_column!r} are logged without an ID. No outcome can be matched "
                "to them."
            )
            self._warn([AnswerWarning("missing_id", message)])
        threshold = model.fitted.rule.threshold if asked is None else asked
        answers = prediction.predictions, prediction.probabilities
        self.recording.add(
            Answered(
                model.layout, batch.frame, *answers, threshold, call.aliases, call.request_ids, ids, extras
            )
        )
