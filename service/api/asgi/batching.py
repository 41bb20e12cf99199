"""One-row predictions that arrive in the same turn of the event loop share one pass through their model.

Nothing waits for company, and a row's answer is what it would be alone.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from service.api.replies import Reply, json_reply
from service.operations.serving.predict import predict, predict_each
from service.operations.serving.served_model import ServedModel
from service.tables import Limits, frame_of_rows


class _Batch:
    def __init__(self) -> None:
        self.rows: list[Any] = []
        self.answers: list[dict[str, Any]] | None = None


class RowBatcher:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._open: dict[ServedModel, _Batch] = {}

    def add(self, model: ServedModel, row: Any) -> Callable[[], Reply]:
        """Gives a call that returns the row's reply or raises its refusal. The first call ends the batch."""
        batch = self._open.get(model) or self._open.setdefault(model, _Batch())
        batch.rows.append(row)
        return partial(self._reply, model, batch, len(batch.rows) - 1)

    def _reply(self, model: ServedModel, batch: _Batch, index: int) -> Reply:
        if self._open.get(model) is batch:
            del self._open[model]
            if len(batch.rows) > 1:
                batch.answers = predict_each(model, batch.rows, self._limits)
        if batch.answers:
            return json_reply(batch.answers[index])
        return json_reply(
            predict(model, frame_of_rows([batch.rows[index]], None, model.schema, self._limits))
        )
