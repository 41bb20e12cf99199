"""Runs Flask on threads, which it gives back before its answer is sent, so that a slow reader holds none."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from a2wsgi.wsgi import build_environ
from flask import Flask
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
        call, context = _Call(self._app, scope), copy_context()

        def on_thread(step: Callable[[], Any]) -> Awaitable[Any]:
            return asyncio.get_running_loop().run_in_executor(self._threads, context.run, step)

        try:
            piece = await on_thread(call.begin)
            await send({"type": "http.response.start", "status": call.status, "headers": call.headers})
            while True:
                await send({"type": "http.response.body", "body": piece, "more_body": not call.is_over})
                if call.is_over or caller_left():
                    return
                piece = await on_thread(call.next_piece)
        finally:
            call.close()


class _Call:
    """One WSGI call. The request's body is not in its environ: views read it from the exchange."""

    def __init__(self, app: Flask, scope: Message) -> None:
        self._app = app
        self._environ: Any = build_environ(scope, None)  # type: ignore[arg-type]
        self._chunks = ClosingIterator(())
        self.status = 500
        self.headers: list[tuple[bytes, bytes]] = []
        self.is_over = False

    def begin(self) -> bytes:
        self._chunks = ClosingIterator(self._app(self._environ, self._start_response))  # type: ignore[arg-type]
        return self.next_piece()

    def next_piece(self) -> bytes:
        chunks, size = [], 0
        for chunk in self._chunks:
            chunks.append(chunk)
            if (size := size + len(chunk)) >= PIECE_BYTES:
                break
        else:
            self.is_over = True
        return b"".join(chunks)

    def close(self) -> None:
        self._chunks.close()

    def _start_response(self, status: str, headers: Iterable[tuple[str, str]], _error: Any = None) -> None:
        self.status = int(status[:3])
        self.headers = [(name.encode("latin1"), value.strip().encode("latin1")) for name, value in headers]
