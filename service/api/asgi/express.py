"""The express lane: a plain, cheap prediction on a loaded model is answered on the event loop.

It never waits. Whatever it cannot take at once goes on to Flask, which uses the same gate, table field,
protocols and predict operation.
"""

import re
from collections.abc import Callable

from marshmallow import ValidationError

from models.errors import InvalidInput
from service.api.asgi.batching import RowBatcher
from service.api.auth import Gate, Headers
from service.api.protocols.documents import read_document
from service.api.protocols.kserve import infer, split_body
from service.api.protocols.mlflow import rows_of, write_invocation
from service.api.replies import Reply, json_reply
from service.api.schemas.fields import check_rows
from service.api.schemas.protocols import Invocation, is_plain_inference
from service.errors import ApiError
from service.operations.service import Service
from service.operations.serving.batches import Batch
from service.operations.serving.json_answer import write_json
from service.operations.serving.predict import LABELS_ONLY, serve
from service.operations.serving.served_model import ServedModel
from service.tables import frame_of_rows, parse_json

MAX_COST = 5_000_000  # multiply-adds: a millisecond or two, which other requests can wait
MAX_VALUES = 50_000  # in the answer: as long again to write

_PREDICT = re.compile(r"/v1/models/([^/]+)/predict")
_INFER = re.compile(r"/v2/models/([^/]+)(?:/versions/([0-9]+))?/infer")
_INVOCATIONS = re.compile(r"/v1/models/([^/]+)/invocations")
_INVOCATION = Invocation()
_SMALL_INVOCATION = 32 * 1024  # bytes; the schema visits every column's name
_PLAIN_TYPES = {b"", b"application/json", b"application/x-www-form-urlencoded"}

Answer = Reply | Callable[[], Reply]  # a call must be made, and may raise a refusal
Answerer = Callable[[ServedModel, Headers, bytes], Answer | None]


class ExpressLane:
    def __init__(self, service: Service, gate: Gate) -> None:
        self._service = service
        self._gate = gate
        self._batcher = RowBatcher(service)

    def answer(self, path: str, headers: Headers, content: bytes) -> tuple[str, Answer] | None:
        """For a POST with no query: the route's pattern and the answer, or None to pass the request on."""
        if b"content-encoding" in headers or not (match := self._match(path)):
            return None
        route, ref, answerer = match
        if not self._gate.recognise("POST", headers) or not (model := self._service.cache.peek(ref)):
            return None
        try:
            answer = answerer(model, headers, content)
        except (ApiError, InvalidInput, ValidationError):
            return None
        return (route, answer) if answer else None

    def _match(self, path: str) -> tuple[str, str, Answerer] | None:
        if found := _PREDICT.fullmatch(path):
            return "/v1/models/{ref}/predict", found[1], self._predict
        if found := _INFER.fullmatch(path):
            if found[2]:
                return "/v2/models/{name}/versions/{version}/infer", f"{found[1]}:{found[2]}", self._infer
            return "/v2/models/{ref}/infer", found[1], self._infer
        if found := _INVOCATIONS.fullmatch(path):
            return "/v1/models/{ref}/invocations", found[1], self._invoke
        return None

    def _predict(self, model: ServedModel, headers: Headers, content: bytes) -> Answer | None:
        if not _may_be_json(headers) or b"text/" in headers.get(b"accept", b"").lower():
            return None
        document = parse_json(content)
        if len(document) != 1:
            return None
        rows = check_rows(document.get("rows"))
        if not _is_cheap(model, count := len(rows)):
            return None
        if count == 1:
            return self._batcher.add(model, document["rows"].first())
        frame = frame_of_rows(rows, None, model.schema, self._service.limits)
        return json_reply(serve(self._service, model, [Batch(frame)], write_json))

    def _infer(self, model: ServedModel, headers: Headers, content: bytes) -> Reply | None:
        request, binary = split_body(model, headers, content)
        if not is_plain_inference(request) or not _is_cheap(model, request["inputs"][0]["shape"][0]):
            return None
        return infer(self._service, model, request, binary)

    def _invoke(self, model: ServedModel, headers: Headers, content: bytes) -> Reply | None:
        if not _may_be_json(headers) or len(content) > _SMALL_INVOCATION:
            return None
        rows, columns = rows_of(_INVOCATION.load(read_document(content)), model.schema)
        if not _is_cheap(model, len(rows)):
            return None
        frame = frame_of_rows(rows, columns, model.schema, self._service.limits)
        answer, about_model = serve(self._service, model, [Batch(frame)], write_invocation, LABELS_ONLY)
        reply = json_reply(answer)
        return reply._replace(headers=reply.headers + about_model)


def _is_cheap(model: ServedModel, rows: int) -> bool:
    values = rows * (1 + model.probability_count + model.neighbor_count)
    return rows * model.cost_per_row <= MAX_COST and values <= MAX_VALUES


def _may_be_json(headers: Headers) -> bool:
    return headers.get(b"content-type", b"").partition(b";")[0] in _PLAIN_TYPES
