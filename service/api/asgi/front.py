"""The ASGI front: receives each body on the event loop, so that no slow client holds a thread.

Flask then answers. A small prediction may be answered sooner, by the express lane, through `answer_at_once`.
Request IDs, request metrics and the access log for both ways live here.
"""

import asyncio
import logging
import random
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from flask import Flask

from service import logs, metrics
from service.api.asgi.body import Body, too_large
from service.api.asgi.express import Answer, ExpressLane
from service.api.asgi.wsgi import FlaskOnThreads, Message, Send
from service.api.auth import Gate, Headers
from service.api.replies import Reply, error_reply
from service.errors import ApiError
from service.operations.service import Service
from service.server.connection import Response

Receive = Callable[[], Awaitable[Message]]

log = logging.getLogger("service.requests")

ANONYMOUS_BYTES = 64 * 1024  # more of a body is kept only for a caller with a key
STALL_SECONDS = 120  # far less than the hour after which a spooled file is swept away as abandoned
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_REQUEST_ID = re.compile(rb"[\w.:-]{1,128}")
# Too frequent to log, unless the caller asks by sending a request ID. The metrics count them.
_PREDICTIONS = ("/predict", "/infer", "/invocations")
_PROBES = ("/healthz", "/readyz", "/readyz/predict", "/metrics", "/v2/health/live", "/v2/health/ready")


class _Arrival:
    """A request's ID, which is the caller's own if it sent a valid one, and the time at which it came."""

    def __init__(self, headers: Headers) -> None:
        given = headers.get(b"x-request-id")
        self._is_named = given is not None and _REQUEST_ID.fullmatch(given) is not None
        self._started = time.perf_counter()
        self.id = given if given and self._is_named else b"%024x" % random.getrandbits(96)
        logs.request_id.set(self.id.decode())

    def record(self, method: str, route: str, status: int) -> None:
        """Count the answered request, and write its line of the access log."""
        seconds = time.perf_counter() - self._started
        metrics.count_request(method, route, status, seconds)
        if self._is_named or not ((status == 200 and route.endswith(_PREDICTIONS)) or route in _PROBES):
            # The route's pattern, not the URL: a query can hold labels.
            log.info("%s %s %d in %.1f ms", method, route, status, seconds * 1e3)


@dataclass
class Exchange:
    """A request on its way through Flask, which finds it in the ASGI scope."""

    headers: Headers
    body: Body
    id: bytes
    route: str = "unmatched"
    status: int = 499  # stays so if the client leaves before an answer
    caller_left: bool = False  # long work polls this, and stops


class Front:
    def __init__(self, service: Service, gate: Gate, flask_app: Flask) -> None:
        self._settings = service.settings
        self._gate = gate
        self._lane = ExpressLane(service, gate)
        self._flask = FlaskOnThreads(flask_app)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        arrival = _Arrival(headers := dict(scope["headers"]))
        exchange = Exchange(headers, Body(self._settings), arrival.id)
        try:
            await self._answer(scope, receive, send, exchange)
        finally:
            exchange.body.discard()
            arrival.record(scope["method"], exchange.route, exchange.status)

    def answer_at_once(self, url: bytes, headers: Headers, content: bytes) -> Callable[[], Response] | None:
        """Offer a whole POST to the express lane. Return a call that gives the response, or else None."""
        arrival = _Arrival(headers)
        try:
            express = self._lane.answer(url, headers, content)
        except Exception:
            return None  # Flask meets the same fault, and reports it
        return express and partial(_finish, *express, arrival)

    async def _answer(self, scope: Message, receive: Receive, send: Send, exchange: Exchange) -> None:
        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start" and not exchange.caller_left:
                exchange.status = message["status"]
                message["headers"].append((b"x-request-id", exchange.id))
            await send(message)

        try:
            if not await self._receive_body(scope, receive, exchange):
                return
        except Exception as error:
            return await _send_reply(send_with_id, error_reply(error, scope["path"]))
        watcher = asyncio.create_task(_notice_departure(receive, exchange))
        try:
            await self._flask.answer({**scope, "exchange": exchange}, send_with_id, watcher.done)
        finally:
            watcher.cancel()

    async def _receive_body(self, scope: Message, receive: Receive, exchange: Exchange) -> bool:
        """Return False if the client left first: half a table must never pass for a whole one."""
        if int(exchange.headers.get(b"content-length", 0)) > self._settings.max_body_bytes:
            raise too_large(self._settings)
        if not scope["query_string"].isascii():
            raise ApiError.at(400, "Percent-encode the query: it holds characters outside ASCII.")
        has_key = False
        while (message := await _next_chunk(receive))["type"] == "http.request":
            if not has_key and exchange.body.size + len(message["body"]) > ANONYMOUS_BYTES:
                await asyncio.to_thread(self._gate.identify, scope["method"], exchange.headers)
                has_key = True
            exchange.body.write(message["body"])
            if not message["more_body"]:
                return True
        return False


async def _notice_departure(receive: Receive, exchange: Exchange) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    exchange.caller_left = True


def _finish(route: str, answer: Answer, arrival: _Arrival) -> Response:
    logs.request_id.set(arrival.id.decode())  # other requests may have been read since this one
    try:
        reply = answer()
    except Exception as error:
        reply = error_reply(error, route)
    arrival.record("POST", route, reply.status)
    return reply.status, [*_headers_of(reply), (b"x-request-id", arrival.id)], reply.content


async def _next_chunk(receive: Receive) -> Message:
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await receive()
    except TimeoutError:
        raise ApiError.at(408, f"The body stopped arriving for {STALL_SECONDS} s. Send it again.") from None


def _headers_of(reply: Reply) -> list[tuple[bytes, bytes]]:
    headers = [(name.encode(), value.encode()) for name, value in reply.headers]
    return [*headers, (b"content-length", b"%d" % len(reply.content)), _NO_SNIFFING]


async def _send_reply(send: Send, reply: Reply) -> None:
    await send({"type": "http.response.start", "status": reply.status, "headers": _headers_of(reply)})
    await send({"type": "http.response.body", "body": reply.content})
