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
from service.operations.serving.batches import Batch, batch_of_rows
from service.operations.serving.call import Call
from service.operations.serving.json_answer import document_of, write_json
from service.operations.serving.logged_cells import cells_in_rows
from service.operations.serving.predict import Scoring, serve
from service.operations.serving.served_model import ServedModel
from service.tables import frame_of_plain_rows


class _Group:
    """The calls that wait for one pass, and their rows."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.rows: list[Any] = []
        self.replies: list[Reply] | None = None


class _NotAlike(Exception):
    """The rows of a group cannot share an answer: one earns a warning, or they need several batches."""


class RowBatcher:
    """Collects each model's single rows until the first of their replies is asked for."""

    def __init__(self) -> None:
        self._open: dict[ServedModel, _Group] = {}

    def add(self, call: Call, row: Any) -> Callable[[], Reply]:
        """Return a function that gives the row's reply or raises its error. Calling one closes the group."""
        group = self._open.get(call.model)
        if group is None or group.calls[0].log is not call.log:
            group = self._open[call.model] = _Group()
        group.calls.append(call)
        group.rows.append(row)
        return partial(self._reply, group, len(group.rows) - 1)

    def _reply(self, group: _Group, index: int) -> Reply:
        call = group.calls[index]
        if self._open.get(call.model) is group:
            del self._open[call.model]
            if len(group.rows) > 1:
                group.replies = _serve_together(group.calls, group.rows)
        if group.replies:
            return group.replies[index]
        return json_reply(serve(call, [batch_of_rows(call, [group.rows[index]])], write_json))


def _serve_together(calls: list[Call], rows: list[Any]) -> list[Reply] | None:
    """Return each row's reply, or None if any row is unusual and so all must be served one by one."""
    aliases, request_ids = [call.aliases[0] for call in calls], [call.request_ids[0] for call in calls]
    joint = calls[0]._replace(aliases=aliases, request_ids=request_ids)
    with suppress(ApiError, InvalidInput, _NotAlike):
        if (frame := frame_of_plain_rows(rows, None, joint.model.schema, joint.service.limits)) is not None:
            return serve(joint, [Batch(frame, cells_in_rows(joint, rows))], _write_each)
    return None


def _write_each(scoring: Scoring) -> list[Reply]:
    model, answers = scoring.model, []
    for batch, prediction in scoring:
        if batch.first_row:
            raise _NotAlike
        labels = model.labels(prediction.predictions)
        if prediction.probabilities is None:
            answers += [{"predictions": [label]} for label in labels]
        else:
            pairs = zip(labels, prediction.probabilities.tolist(), strict=True)
            answers += [{"predictions": [label], "probabilities": [shares]} for label, shares in pairs]
    if scoring.warnings:
        raise _NotAlike
    return [json_reply(document_of(model, arrays, [])) for arrays in answers]
