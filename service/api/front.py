"""The ASGI front: receives each body on the event loop, so that no slow client holds a thread.

Then the express lane answers, or Flask does. Request IDs, request metrics and the access log live here.
"""

import asyncio
import logging
import os
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from a2wsgi import WSGIMiddleware
from flask import Flask

from service import logs, metrics
from service.api.auth import Gate, Headers
from service.api.body import IN_MEMORY_BYTES, Body, too_large
from service.api.express import ExpressLane
from service.api.replies import Reply, error_reply
from service.errors import Refusal
from service.operations.service import Service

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
        given_id = headers.get(b"x-request-id", b"")
        is_traced = bool(given_id) and _REQUEST_ID.fullmatch(given_id)
        exchange = Exchange(headers, Body(self._settings), given_id if is_traced else _new_id())
        logs.request_id.set(exchange.id.decode())
        try:
            await self._answer(scope, receive, send, exchange)
        finally:
            exchange.body.discard()
            seconds = time.perf_counter() - started
            metrics.count_request(scope["method"], exchange.route, exchange.status, seconds)
            is_routine = exchange.status == 200 and exchange.route.endswith(_PREDICTIONS)
            if is_traced or not (is_routine or exchange.route in _PROBES):
                # The route's pattern, not the URL: a query can hold labels.
                log.info(
                    "%s %s %d in %.1f ms", scope["method"], exchange.route, exchange.status, seconds * 1e3
                )

    async def _answer(self, scope: Message, receive: Receive, send: Send, exchange: Exchange) -> None:
        try:
            if not await self._receive_body(scope, receive, exchange):
                return
            express = self._lane.answer(scope, exchange.headers, exchange.body)
        except Exception as error:
            return await _send_reply(send, exchange, error_reply(error, scope["path"]))
        if express:
            exchange.route, reply = express
            return await _send_reply(send, exchange, reply)

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                message["headers"].append((b"x-request-id", exchange.id))
            await send(message)

        await self._flask({**scope, "exchange": exchange}, receive, send_with_id)

    async def _receive_body(self, scope: Message, receive: Receive, exchange: Exchange) -> bool:
        """False if the client left first: half a table must never pass for a whole one."""
        if int(exchange.headers.get(b"content-length", 0)) > self._settings.max_body_bytes:
            raise too_large(self._settings)
        if not scope["query_string"].isascii():
            raise Refusal.at(400, "Percent-encode the query: it holds characters outside ASCII.")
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


async def _next_chunk(receive: Receive) -> Message:
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await receive()
    except TimeoutError:
        raise Refusal.at(408, f"The body stopped arriving for {STALL_SECONDS} s. Send it again.") from None


def _new_id() -> bytes:
    return os.urandom(12).hex().encode()


async def _send_reply(send: Send, exchange: Exchange, reply: Reply) -> None:
    exchange.status = reply.status
    headers = [(name.encode(), value.encode()) for name, value in reply.headers]
    headers += ((b"content-length", b"%d" % len(reply.content)), (b"x-request-id", exchange.id))
    await send({"type": "http.response.start", "status": reply.status, "headers": headers})
    await send({"type": "http.response.body", "body": reply.content})
