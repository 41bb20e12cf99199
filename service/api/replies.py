"""Answers and refusals as bytes, the same from Flask and from the event loop."""

import errno
import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from models.errors import InvalidInput, Notice
from service.errors import Refusal

log = logging.getLogger(__name__)

_JSON = [("Content-Type", "application/json")]
_STATUS_HEADERS = {
    401: [("WWW-Authenticate", "Bearer")],
    429: [("Retry-After", "2")],
    503: [("Retry-After", "1")],
}


class Reply(NamedTuple):
    """In the order that a Flask view may return."""

    content: bytes
    status: int
    headers: list[tuple[str, str]]


def json_reply(document: Any, status: int = 200, location: str | None = None) -> Reply:
    content = orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    return Reply(content, status, [*_JSON, ("Location", location)] if location else _JSON)


def model_headers(model_id: str, notices: Iterable[Notice]) -> list[tuple[str, str]]:
    """For an answer whose format has no place for its model and warnings."""
    codes = ", ".join(dict.fromkeys(notice.code for notice in notices))
    return [("X-Model", model_id), ("X-Warnings", codes)] if codes else [("X-Model", model_id)]


def as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InvalidInput):
        return Refusal.from_invalid_input(error)
    if isinstance(error, HTTPException):
        message = "No such route; /docs lists them." if error.code == 404 else error.description
        return Refusal.at(error.code or 400, message or error.name)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Refusal.at(503, "The service's disk is full; nothing was stored.")
    log.error("A request failed unexpectedly.", exc_info=error)
    return Refusal.at(500, "An internal error. The service's log has it under this answer's X-Request-Id.")


def error_reply(error: Exception, path: str) -> Reply:
    refusal = as_refusal(error)
    headers = list(_STATUS_HEADERS.get(refusal.status, []))
    if isinstance(error, MethodNotAllowed):
        headers.append(("Allow", ", ".join(sorted(error.valid_methods or ()))))
    if path == "/v2" or path.startswith("/v2/"):
        # Clients of the Open Inference Protocol read errors in this form only.
        return Reply(orjson.dumps({"error": refusal.detail}), refusal.status, _JSON + headers)
    content = json_reply(refusal.document()).content
    return Reply(content, refusal.status, [("Content-Type", "application/problem+json"), *headers])
