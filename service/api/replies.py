"""Answers and errors as bytes, the same from Flask and from the event loop."""

import logging
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

import orjson
from flask import Response
from werkzeug.exceptions import HTTPException, MethodNotAllowed
from werkzeug.wsgi import FileWrapper

from models.errors import AnswerWarning, InvalidInput
from service.errors import ApiError
from service.operations.serving.json_answer import JSON_OPTIONS
from service.settings import MB
from service.store.durable_files import disk_full, is_disk_full

log = logging.getLogger(__name__)

_JSON = [("Content-Type", "application/json")]
_STATUS_HEADERS = {
    401: [("WWW-Authenticate", "Bearer")],
    429: [("Retry-After", "2")],
    503: [("Retry-After", "1")],
}


class Reply(NamedTuple):
    """A whole response, with its parts in the order that a Flask view may return them."""

    content: bytes
    status: int
    headers: list[tuple[str, str]]


def json_reply(document: Any, status: int = 200, headers: Iterable[tuple[str, str]] = ()) -> Reply:
    """Reply with a value as JSON. Bytes are taken to be JSON already."""
    content = document if type(document) is bytes else orjson.dumps(document, option=JSON_OPTIONS)
    return Reply(content, status, [*_JSON, *headers])


def content_response(
    content: bytes | IO[bytes], media_type: str = "application/json", headers: Iterable[tuple[str, str]] = ()
) -> Response:
    """Respond with bytes, or with a file that has just been written. The response closes the file."""
    if isinstance(content, bytes):
        return Response(content, headers=list(headers), mimetype=media_type)
    length = ("Content-Length", str(content.tell()))
    content.seek(0)
    return Response(FileWrapper(content, MB // 4), headers=[*headers, length], mimetype=media_type)


def model_headers(model_id: str, warnings: Iterable[AnswerWarning]) -> list[tuple[str, str]]:
    """Return the headers that name the model and the warnings, for a format with no place for them."""
    codes = ", ".join(dict.fromkeys(warning.code for warning in warnings))
    return [("X-Model", model_id), ("X-Warnings", codes)] if codes else [("X-Model", model_id)]


def as_api_error(error: Exception) -> ApiError:
    """Return what to tell the caller about any exception, and log one that is our own fault."""
    if isinstance(error, ApiError):
        return error
    if isinstance(error, InvalidInput):
        return ApiError.from_invalid_input(error)
    if isinstance(error, MethodNotAllowed):
        return ApiError.at(405, f"This route takes only these methods: {_allowed_methods(error)}.")
    if isinstance(error, HTTPException):
        message = "No such route; /docs lists them." if error.code == 404 else error.description
        return ApiError.at(error.code or 400, message or error.name)
    if is_disk_full(error):
        return disk_full()
    log.error("A request failed unexpectedly.", exc_info=error)
    return ApiError.at(500, "An internal error. The service's log has it under this answer's X-Request-Id.")


def _allowed_methods(error: MethodNotAllowed) -> str:
    return ", ".join(sorted(error.valid_methods or ()))


def error_reply(raised: Exception, path: str) -> Reply:
    error = as_api_error(raised)
    headers = list(_STATUS_HEADERS.get(error.status, []))
    if isinstance(raised, MethodNotAllowed):
        headers.append(("Allow", _allowed_methods(raised)))
    if path == "/v2" or path.startswith("/v2/"):
        # Clients of the Open Inference Protocol read errors in this form only.
        return Reply(orjson.dumps({"error": error.detail}), error.status, _JSON + headers)
    content = json_reply(error.document()).content
    return Reply(content, error.status, [("Content-Type", "application/problem+json"), *headers])
