"""The express lane: a plain, cheap prediction on a loaded model is answered on the event loop.

It never waits and never refuses. Whatever it cannot answer at once goes on to Flask, which uses the same
gate, table field and predict operation, and words every refusal.
"""

import re
from collections.abc import Callable
from typing import Any

from marshmallow import ValidationError

from models.errors import InvalidInput
from service.api.auth import Gate, Headers
from service.api.body import IN_MEMORY_BYTES, Body
from service.api.replies import Reply, json_reply
from service.api.schemas.fields import check_rows
from service.errors import Refusal
from service.operations.predict import predict
from service.operations.served import ServedModel
from service.operations.service import Service
from service.tables import frame_of_rows, parse_json

MAX_COST = 5_000_000  # multiply-adds: a millisecond or two, which other requests can wait

_PREDICT = re.compile(r"/v1/models/([^/]+)/predict")
_PLAIN_TYPES = {b"", b"application/json", b"application/x-www-form-urlencoded"}

Answerer = Callable[[ServedModel, Headers, bytes], Reply | None]


class ExpressLane:
    def __init__(self, service: Service, gate: Gate) -> None:
        self._service = service
        self._gate = gate

    def answer(self, scope: dict[str, Any], headers: Headers, body: Body) -> tuple[str, Reply] | None:
        """The route's pattern and the reply, or None to pass the request on."""
        if scope["method"] != "POST" or scope["query_string"] or b"content-encoding" in headers:
            return None
        if body.size > IN_MEMORY_BYTES or not (match := self._match(scope["path"])):
            return None
        route, ref, answerer = match
        if not self._gate.recognise("POST", headers) or not (model := self._service.cache.peek(ref)):
            return None
        try:
            reply = answerer(model, headers, body.read())
        except (Refusal, InvalidInput, ValidationError):
            return None
        return (route, reply) if reply else None

    def _match(self, path: str) -> tuple[str, str, Answerer] | None:
        if found := _PREDICT.fullmatch(path):
            return "/v1/models/{ref}/predict", found[1], self._predict
        return None

    def _predict(self, model: ServedModel, headers: Headers, content: bytes) -> Reply | None:
        media_type = headers.get(b"content-type", b"").partition(b";")[0]
        if media_type not in _PLAIN_TYPES or b"text/" in headers.get(b"accept", b""):
            return None
        document = parse_json(content)
        if len(document) != 1:
            return None
        rows = check_rows(document.get("rows"))
        if len(rows) * model.cost_per_row > MAX_COST:
            return None
        return json_reply(predict(model, frame_of_rows(rows, None, model.schema, self._service.limits)))
