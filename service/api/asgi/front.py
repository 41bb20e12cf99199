"""The ASGI front: receives each body on the event loop, so that no slow client holds a thread.

Then the express lane answers, or Flask does. Request IDs, request metrics and the access log live here.
"""

import asyncio
import logging
import random
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import unquote

from a2wsgi import WSGIMiddleware
from flask import Flask

from service import logs, metrics
from service.api.asgi.body import IN_MEMORY_BYTES, Body, too_large
from service.api.asgi.express import Answer, ExpressLane
from service.api.auth import Gate, Headers
from service.api.replies import Reply, error_reply
from service.errors import ApiError
from service.operations.service import Service
from service.server.connection import Response

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

log = logging.getLogger("service.requests")

THREADS = 256  # started on demand; calls that wait for jobs may take half (see routes/jobs.py)
STALL_SECONDS = 120  # far less than the hour after which a spooled file is swept away as abandoned
_REQUEST_ID = re.compile(rb"[\w.:-]{1,128}")
# Too frequent to log, unless the caller asks by sending a request ID. The metrics count them.
_PREDICTIONS = ("/predict", "/infer", "/invocations")
_PROBES = ("/healthz", "/readyz", "/metrics", "/v2/health/live", "/v2/health/ready")


@dataclass(slots=True)
class Exchange:
    """One request on its way through. Flask finds it in the ASGI scope."""

    headers: Headers
    body: Body
    id: bytes
    route: str = "unmatched"
    status: int = 499  # stays so if the client leaves before an answer


class Front:
    def __init__(self, service: Service, gate: Gate, flask_app: Flask) -> None:
        self._settings = service.settings
        self._gate = gate
        self._lane = ExpressLane(service, gate)
        self._flask: Any = WSGIMiddleware(flask_app, workers=THREADS)  # type: ignore[arg-type]

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._flask(scope, receive, send)
        started = time.perf_counter()
        headers = dict(scope["headers"])
        given_id = _given_id(headers)
        exchange = Exchange(headers, Body(self._settings), given_id or _new_id())
        logs.request_id.set(exchange.id.decode())
        try:
            await self._answer(scope, receive, send, exchange)
        finally:
            exchange.body.discard()
            _record(scope["method"], exchange.route, exchange.status, started, given_id)

    def answer_at_once(self, url: bytes, headers: Headers, content: bytes) -> Callable[[], Response] | None:
        """The express lane for a POST that arrived whole, before it becomes an ASGI call."""
        if b"?" in url or b"#" in url:
            return None
        started = time.perf_counter()
        try:
            express = self._lane.answer(unquote(url.decode("ascii")), headers, content)
        except Exception:
            return None  # Flask meets the same fault, and reports it
        if not express:
            return None
        return partial(_finish, *express, headers, started)

    async def _answer(self, scope: Message, receive: Receive, send: Send, exchange: Exchange) -> None:
        try:
            if not await self._receive_body(scope, receive, exchange):
                return
            express = self._express(scope, exchange)
        except Exception as error:
            return await _send_reply(send, exchange, error_reply(error, scope["path"]))
        if express:
            exchange.route, answer = express
            return await _send_reply(send, exchange, _reply_of(exchange.route, answer))

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                message["headers"].append((b"x-request-id", exchange.id))
            await send(message)

        await self._flask({**scope, "exchange": exchange}, receive, send_with_id)

    def _express(self, scope: Message, exchange: Exchange) -> tuple[str, Answer] | None:
        """For the requests that the connection could not offer, such as chunked ones."""
        if "offered" in scope or scope["method"] != "POST" or scope["query_string"]:
            return None
        if exchange.body.size > IN_MEMORY_BYTES:
            return None
        return self._lane.answer(scope["path"], exchange.headers, exchange.body.read())

    async def _receive_body(self, scope: Message, receive: Receive, exchange: Exchange) -> bool:
        """False if the client left first: half a table must never pass for a whole one."""
        if int(exchange.headers.get(b"content-length", 0)) > self._settings.max_body_bytes:
            raise too_large(self._settings)
        if not scope["query_string"].isascii():
            raise ApiError.at(400, "Percent-encode the query: it holds characters outside ASCII.")
        may_use_disk = False
        message = await receive()
        while message["type"] == "http.request":
            if not may_use_disk and exchange.body.size + len(message["body"]) > IN_MEMORY_BYTES:
                await asyncio.to_thread(self._gate.identify, scope["method"], exchange.headers)
                may_use_disk = True
            exchange.body.write(message["body"])
            if not message["more_body"]:
                return True
            message = await _next_chunk(receive)
        return False


def _reply_of(route: str, answer: Answer) -> Reply:
    try:
        return answer() if callable(answer) else answer
    except Exception as error:
        return error_reply(error, route)


def _finish(route: str, answer: Answer, headers: Headers, started: float) -> Response:
    given_id = _given_id(headers)
    request_id = given_id or _new_id()
    logs.request_id.set(request_id.decode())
    reply = _reply_of(route, answer)
    _record("POST", route, reply.status, started, given_id)
    return reply.status, _headers_of(reply, request_id), reply.content


def _given_id(headers: Headers) -> bytes | None:
    given = headers.get(b"x-request-id")
    return given if given and _REQUEST_ID.fullmatch(given) else None


async def _next_chunk(receive: Receive) -> Message:
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await receive()
    except TimeoutError:
        raise ApiError.at(408, f"The body stopped arriving for {STALL_SECONDS} s. Send it again.") from None


def _new_id() -> bytes:
    return b"%024x" % random.getrandbits(96)


def _record(method: str, route: str, status: int, started: float, given_id: bytes | None) -> None:
    seconds = time.perf_counter() - started
    metrics.count_request(method, route, status, seconds)
    if given_id or not ((status == 200 and route.endswith(_PREDICTIONS)) or route in _PROBES):
        # The route's pattern, not the URL: a query can hold labels.
        log.info("%s %s %d in %.1f ms", method, route, status, seconds * 1e3)


def _headers_of(reply: Reply, request_id: bytes) -> list[tuple[bytes, bytes]]:
    headers = [(name.encode(), value.encode()) for name, value in reply.headers]
    headers += ((b"content-length", b"%d" % len(reply.content)), (b"x-request-id", request_id))
    return headers


async def _send_reply(send: Send, exchange: Exchange, reply: Reply) -> None:
    exchange.status = reply.status
    headers = _headers_of(reply, exchange.id)
    await send({"type": "http.response.start", "status": reply.status, "headers": headers})
    await send({"type": "http.response.body", "body": reply.content})
