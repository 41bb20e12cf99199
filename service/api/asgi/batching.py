"""One-row predictions that arrive in the same turn of the event loop share one pass through their model.

No row waits for others to arrive, and each gets the answer that it would get alone.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from models.errors import InvalidInput
from service.api.replies import Reply, json_reply
from service.errors import ApiError
from service.operations.service import Service
from service.operations.serving.batches import Batch
from service.operations.serving.json_answer import document_of, write_json
from service.operations.serving.predict import Scoring, serve
from service.operations.serving.served_model import ServedModel
from service.tables import frame_of_plain_rows, frame_of_rows


class _Group:
    def __init__(self) -> None:
        self.rows: list[Any] = []
        self.replies: list[Reply] | None = None


class _HasWarnings(Exception):
    """Some row of a group earns a warning, which must reach no other caller."""


class RowBatcher:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._open: dict[ServedModel, _Group] = {}

    def add(self, model: ServedModel, row: Any) -> Callable[[], Reply]:
        """Return a function that gives the row's reply or raises its error. Calling one closes the group."""
        group = self._open.get(model) or self._open.setdefault(model, _Group())
        group.rows.append(row)
        return partial(self._reply, model, group, len(group.rows) - 1)

    def _reply(self, model: ServedModel, group: _Group, index: int) -> Reply:
        if self._open.get(model) is group:
            del self._open[model]
            if len(group.rows) > 1:
                group.replies = self._serve_together(model, group.rows)
        if group.replies:
            return group.replies[index]
        frame = frame_of_rows([group.rows[index]], None, model.schema, self._service.limits)
        return json_reply(serve(self._service, model, [Batch(frame)], write_json))

    def _serve_together(self, model: ServedModel, rows: list[Any]) -> list[Reply] | None:
        """Return each row's reply, or None if any row is unusual and so all must be served one by one."""
        with suppress(ApiError, InvalidInput, _HasWarnings):
            if (frame := frame_of_plain_rows(rows, None, model.schema, self._service.limits)) is not None:
                return serve(self._service, model, [Batch(frame)], _write_each)
        return None


def _write_each(scoring: Scoring) -> list[Reply]:
    model, answers = scoring.model, []
    for _, prediction in scoring:
        labels = model.labels(prediction.predictions)
        if prediction.probabilities is None:
            answers += [{"predictions": [label]} for label in labels]
        else:
            pairs = zip(labels, prediction.probabilities.tolist(), strict=True)
            answers += [{"predictions": [label], "probabilities": [shares]} for label, shares in pairs]
    if scoring.warnings():
        raise _HasWarnings
    return [json_reply(document_of(model, arrays, [])) for arrays in answers]
