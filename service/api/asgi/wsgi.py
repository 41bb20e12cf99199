"""Runs Flask on threads, which it gives back before its answer is sent, so that a slow reader holds none."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from typing import Any

from a2wsgi.wsgi import build_environ
from flask import Flask
from werkzeug.test import run_wsgi_app
from werkzeug.wsgi import ClosingIterator

from service.settings import MB

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]

THREADS = 256  # started on demand; calls that wait for jobs may take half (see routes/jobs.py)
PIECE_BYTES = MB // 4


class FlaskOnThreads:
    def __init__(self, app: Flask) -> None:
        self._app = app
        self._threads = ThreadPoolExecutor(THREADS, "flask")

    async def answer(self, scope: Message, send: Send, caller_left: Callable[[], bool]) -> None:
        """Send Flask's answer in pieces. A thread makes each piece once the caller has taken the last."""
        loop, context = asyncio.get_running_loop(), copy_context()
        start, chunks, piece = await loop.run_in_executor(self._threads, context.run, self._begin, scope)
        with closing(chunks):
            await send(start)
            await send(piece)
            while piece["more_body"] and not caller_left():
                piece = await loop.run_in_executor(self._threads, context.run, _next_piece, chunks)
                await send(piece)

    def _begin(self, scope: Message) -> tuple[Message, ClosingIterator, Message]:
        """Call Flask. Return the head of its answer, the body's chunks, and the first piece of those."""
        environ: Any = build_environ(scope, None)  # type: ignore[arg-type]  # views find the body in the scope
        body, status, headers = run_wsgi_app(self._app, environ)
        encoded = [(name.encode("latin1"), value.strip().encode("latin1")) for name, value in headers]
        chunks = ClosingIterator(body)
        start = {"type": "http.response.start", "status": int(status[:3]), "headers": encoded}
        return start, chunks, _next_piece(chunks)


def _next_piece(chunks: Iterator[bytes]) -> Message:
    taken, size = [], 0
    while size < PIECE_BYTES and (chunk := next(chunks, None)) is not None:
        taken.append(chunk)
        size += len(chunk)
    return {"type": "http.response.body", "body": b"".join(taken), "more_body": size >= PIECE_BYTES}
