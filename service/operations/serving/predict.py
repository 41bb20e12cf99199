"""Serving a prediction. Every route and protocol comes through `serve`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from models.errors import AnswerWarning, InvalidInput, rows_counted_from
from models.monitoring.input_check import InputCheck
from models.pipeline import Prediction
from service.operations.service import Service
from service.operations.serving.batches import Batch, cut_to_size
from service.operations.serving.served_model import ABSTAINED, ServedModel

Answer = TypeVar("Answer")

_VALUES_PER_NEIGHBOR = 3  # its row, distance and label
_VALUES_PER_EXPLAINED_COLUMN = 2  # its part of the score, and the row's own value


class PredictOptions(NamedTuple):
    """What a caller asks about each row, beyond its label and probabilities."""

    threshold: float | None = None
    include: tuple[str, ...] = ()
    top: int | None = None
    abstain_below: float | None = None
    keep: tuple[str, ...] = ()
    probabilities: bool = True  # false where the protocol's answer has labels alone

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "PredictOptions":
        """Pick them out of a checked request."""
        lists = {name: tuple(dict.fromkeys(options.get(name, ()))) for name in ("include", "keep")}
        return cls(**{name: options[name] for name in cls._fields if name in options} | lists)

    def values_per_row(self, model: ServedModel) -> int:
        """Estimate how many values the answer holds for each row."""
        classes = model.probability_count if self.probabilities else 0
        values = 1 + (2 * min(self.top, classes) if self.top else classes) + len(self.keep)
        for name in self.include:
            if name in ("scores", "distances"):
                values += len(model.fitted.classes or ())
            else:
                values += _VALUES_PER_NEIGHBOR * model.neighbor_count
            if name == "explanations":
                values += _VALUES_PER_EXPLAINED_COLUMN * len(model.fitted.features)
        return values


LABELS_AND_PROBABILITIES = PredictOptions()
LABELS_ONLY = PredictOptions(probabilities=False)


class Scoring:
    """A call's rows on their way through a model. Iterating scores them, a batch at a time."""

    def __init__(
        self, service: Service, model: ServedModel, batches: Iterable[Batch], options: PredictOptions
    ) -> None:
        self.service = service
        self.model = model
        self.options = options
        self.predictions: list[np.ndarray] = []  # of each batch so far
        self._batches = batches
        self._warnings: list[AnswerWarning] = []
        self._input_check = model.profile and InputCheck(model.profile)

    def __iter__(self) -> Iterator[tuple[Batch, Prediction]]:
        width, limit = self.options.values_per_row(self.model), self.service.settings.max_answer_values
        for batch in cut_to_size(self.model, self._batches, width, limit):
            with rows_counted_from(batch.first_row):
                prediction = self._predict(batch)
            self.predictions.append(prediction.predictions)
            self._warnings += batch.warnings() + prediction.warnings
            if self._input_check:
                self._input_check.add(batch.frame)
            yield batch, prediction

    def warnings(self) -> list[AnswerWarning]:
        """Return the warnings about the whole call. Ask once every batch has been scored."""
        unlike_training = self._input_check.warnings() if self._input_check else []
        return list(dict.fromkeys(self._warnings + unlike_training))

    def _predict(self, batch: Batch) -> Prediction:
        options = self.options
        prediction = self.model.fitted.predict(batch.frame, options.threshold, options.include)
        if options.abstain_below is None or prediction.probabilities is None:
            return prediction
        is_unsure = prediction.probabilities.max(axis=1) < options.abstain_below
        return prediction._replace(predictions=np.where(is_unsure, ABSTAINED, prediction.predictions))


def serve(
    service: Service,
    model: ServedModel,
    batches: Iterable[Batch],
    write: Callable[[Scoring], Answer],
    options: PredictOptions = LABELS_AND_PROBABILITIES,
) -> Answer:
    """Score the rows, and return the answer that `write` makes of them in the caller's protocol.

    Rows are counted only after `write` has returned, so a call that fails on its last row leaves no trace.
    """
    _check_options(model, options)
    scoring = Scoring(service, model, batches, options)
    answer = write(scoring)
    for predictions in scoring.predictions:
        model.counter.count(
            predictions if options.abstain_below is None else predictions[predictions != ABSTAINED]
        )
    return answer


def warnings_as_json(warnings: Iterable[AnswerWarning]) -> list[dict[str, str]]:
    return [warning._asdict() for warning in dict.fromkeys(warnings)]


def _check_options(model: ServedModel, options: PredictOptions) -> None:
    if not model.probability_count and (options.top or options.abstain_below is not None):
        field = "top" if options.top else "abstain_below"
        advice = "Train it with `calibrate`." if model.fitted.classes else "It is a regression model."
        raise InvalidInput(f"`{field}` needs probabilities, and {model.id} has none. {advice}", field=field)
