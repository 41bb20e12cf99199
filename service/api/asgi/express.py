"""The express lane: a plain, cheap prediction on a loaded model is answered on the event loop.

It never waits. Whatever it cannot take at once goes on to Flask, which uses the same gate, rules of
access, protocols and `serve` function, and so gives the same answer.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

from service.actor import Actor
from service.api.asgi.shared_pass import RowBatcher
from service.api.auth import Gate, Headers
from service.api.protocols.kserve import infer, split_body
from service.api.protocols.mlflow import read_rows, write_invocation
from service.api.replies import Reply, json_reply
from service.operations.service import Service
from service.operations.serving.batches import batch_of_rows
from service.operations.serving.call import Call
from service.operations.serving.commands import predict
from service.operations.serving.json_answer import write_json
from service.operations.serving.options import LABELS_ONLY
from service.operations.serving.predict import serve
from service.operations.serving.served_model import ServedModel
from service.tables import JsonRows, parse_json

MAX_COST = 5_000_000  # multiply-adds: a millisecond or two, which other requests can wait
MAX_VALUES = 50_000  # in the answer: as long again to write

_V1_URL = re.compile(rb"/v1/models/([^/?#]+)/(predict|invocations)")
_V2_URL = re.compile(rb"/v2/models/([^/?#]+)(?:/versions/([0-9]+))?/infer")
_SHORT_TEXT = 16 * 1024  # bytes; a text's cost follows its length, which `cost_of` cannot know
_PLAIN_TYPES = {b"", b"application/json", b"application/x-www-form-urlencoded"}

Answer = Callable[[], Reply]  # scores the rows, or raises their refusal
Answerer = Callable[[Call, Headers, bytes], Answer | None]


class ExpressLane:
    def __init__(self, service: Service, gate: Gate) -> None:
        self._service = service
        self._gate = gate
        self._batcher = RowBatcher()
        self._admitted = lru_cache(self._admit)  # a caller repeats a few URLs; no refusal is remembered

    def answer(self, url: bytes, headers: Headers, content: bytes) -> tuple[str, Answer] | None:
        """Return the pattern of a POST's route and its answer. None, or any error, passes it to Flask."""
        if b"content-encoding" in headers or not (actor := self._gate.recognise("POST", headers)):
            return None
        route, ref, answerer = self._admitted(actor, url)
        service = self._service
        model = service.cache.peek(ref)
        if not model or not service.journal.is_current():
            return None
        if len(content) > _SHORT_TEXT and model.reads_text:
            return None
        answer = answerer(Call.of(service, model, ref), headers, content)
        return (route, answer) if answer else None

    def _admit(self, actor: Actor, url: bytes) -> tuple[str, str, Answerer]:
        """Return a URL's route, model and answerer, or raise unless the actor may predict there."""
        route, quoted_ref, answerer = self._match(url)
        ref = unquote(quoted_ref.decode("ascii"))
        predict.admit(actor, ref)
        return route, ref, answerer

    def _match(self, url: bytes) -> tuple[str, bytes, Answerer]:
        if found := _V1_URL.fullmatch(url):
            if found[2] == b"predict":
                return "/v1/models/{ref}/predict", found[1], self._predict
            return "/v1/models/{ref}/invocations", found[1], _invoke
        if found := _V2_URL.fullmatch(url):
            if found[2]:
                return "/v2/models/{name}/versions/{version}/infer", b"%b:%b" % found.groups(), _infer
            return "/v2/models/{ref}/infer", found[1], _infer
        raise LookupError("The lane has no such route.")

    def _predict(self, call: Call, headers: Headers, content: bytes) -> Answer | None:
        accepted = headers.get(b"accept", b"").lower()
        if not _may_be_json(headers) or b"text/" in accepted or b"parquet" in accepted:
            return None
        document = parse_json(content)
        rows = document.get("rows")
        if len(document) != 1 or not isinstance(rows, JsonRows) or not _is_cheap(call.model, len(rows)):
            return None
        if len(rows) == 1:
            return self._batcher.add(call, rows.first())
        return lambda: json_reply(serve(call, [batch_of_rows(call, rows)], write_json))


def _infer(call: Call, headers: Headers, content: bytes) -> Answer | None:
    request, binary = split_body(call, headers, content)
    is_cheap = _is_cheap(call.model, request.inputs[0].shape[0])
    return partial(infer, call, request, binary) if is_cheap else None


def _invoke(call: Call, headers: Headers, content: bytes) -> Answer | None:
    if not _may_be_json(headers):
        return None
    rows, columns = read_rows(call, content)
    return partial(_reply_to_invocation, call, rows, columns) if _is_cheap(call.model, len(rows)) else None


def _reply_to_invocation(call: Call, rows: JsonRows | list[Any], columns: list[str] | None) -> Reply:
    labels, about_model = serve(call, [batch_of_rows(call, rows, columns)], write_invocation, LABELS_ONLY)
    return json_reply(labels, headers=about_model)


def _is_cheap(model: ServedModel, rows: int) -> bool:
    """Tell whether the event loop can afford these rows. Such rows always fit one batch."""
    values = rows * (model.label_weight + model.class_count + model.neighbor_count)
    return model.cost_of(rows) <= MAX_COST and values <= MAX_VALUES


def _may_be_json(headers: Headers) -> bool:
    return headers.get(b"content-type", b"").partition(b";")[0] in _PLAIN_TYPES
