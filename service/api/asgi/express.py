"""The express lane: a plain, cheap prediction on a loaded model is answered on the event loop.

It never waits. Whatever it cannot take at once goes on to Flask, which uses the same gate, table field,
protocols and `serve` function.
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
from service.operations.serving.batches import batch_of_rows
from service.operations.serving.call import Call
from service.operations.serving.json_answer import write_json
from service.operations.serving.options import LABELS_ONLY
from service.operations.serving.predict import serve
from service.operations.serving.served_model import ServedModel
from service.tables import parse_json

MAX_COST = 5_000_000  # multiply-adds: a millisecond or two, which other requests can wait
MAX_VALUES = 50_000  # in the answer: as long again to write

_PREDICT = re.compile(r"/v1/models/([^/]+)/predict")
_INFER = re.compile(r"/v2/models/([^/]+)(?:/versions/([0-9]+))?/infer")
_INVOCATIONS = re.compile(r"/v1/models/([^/]+)/invocations")
_INVOCATION = Invocation()
_SMALL_INVOCATION = 32 * 1024  # bytes; the schema visits every column's name
_SHORT_TEXT = 16 * 1024  # bytes; a text's cost follows its length, which `cost_per_row` cannot know
_PLAIN_TYPES = {b"", b"application/json", b"application/x-www-form-urlencoded"}

Answer = Reply | Callable[[], Reply]  # a call must be made, and may raise a refusal
Answerer = Callable[[Call, Headers, bytes], Answer | None]


class ExpressLane:
    def __init__(self, service: Service, gate: Gate) -> None:
        self._service = service
        self._gate = gate
        self._batcher = RowBatcher()

    def answer(self, path: str, headers: Headers, content: bytes) -> tuple[str, Answer] | None:
        """Answer a POST that has no query. Return its route's pattern too, or None to pass it to Flask."""
        if b"content-encoding" in headers or not (match := self._match(path)):
            return None
        route, ref, answerer = match
        service = self._service
        model = self._gate.recognise("POST", headers) and service.cache.peek(ref)
        if not model or not service.journal.is_current():
            return None
        if len(content) > _SHORT_TEXT and model.reads_text:
            return None
        try:
            answer = answerer(Call.of(service, model, ref), headers, content)
        except (ApiError, InvalidInput, ValidationError):
            return None
        return (route, answer) if answer else None

    def _match(self, path: str) -> tuple[str, str, Answerer] | None:
        if found := _PREDICT.fullmatch(path):
            return "/v1/models/{ref}/predict", found[1], self._predict
        if found := _INFER.fullmatch(path):
            if found[2]:
                return "/v2/models/{name}/versions/{version}/infer", f"{found[1]}:{found[2]}", _infer
            return "/v2/models/{ref}/infer", found[1], _infer
        if found := _INVOCATIONS.fullmatch(path):
            return "/v1/models/{ref}/invocations", found[1], _invoke
        return None

    def _predict(self, call: Call, headers: Headers, content: bytes) -> Answer | None:
        if not _may_be_json(headers) or b"text/" in headers.get(b"accept", b"").lower():
            return None
        document = parse_json(content)
        if len(document) != 1:
            return None
        rows = check_rows(document.get("rows"))
        if not _is_cheap(call.model, count := len(rows)):
            return None
        if count == 1:
            return self._batcher.add(call, document["rows"].first())
        return json_reply(serve(call, [batch_of_rows(call, rows)], write_json))


def _infer(call: Call, headers: Headers, content: bytes) -> Reply | None:
    request, binary = split_body(call.model, headers, content)
    if not is_plain_inference(request) or not _is_cheap(call.model, request["inputs"][0]["shape"][0]):
        return None
    return infer(call, request, binary)


def _invoke(call: Call, headers: Headers, content: bytes) -> Reply | None:
    if not _may_be_json(headers) or len(content) > _SMALL_INVOCATION:
        return None
    rows, columns = rows_of(_INVOCATION.load(read_document(content)), call.model.schema)
    if not _is_cheap(call.model, len(rows)):
        return None
    labels, about_model = serve(call, [batch_of_rows(call, rows, columns)], write_invocation, LABELS_ONLY)
    reply = json_reply(labels)
    return reply._replace(headers=reply.headers + about_model)


def _is_cheap(model: ServedModel, rows: int) -> bool:
    values = rows * (1 + model.probability_count + model.neighbor_count)
    return rows * model.cost_per_row <= MAX_COST and values <= MAX_VALUES


def _may_be_json(headers: Headers) -> bool:
    return headers.get(b"content-type", b"").partition(b";")[0] in _PLAIN_TYPES
