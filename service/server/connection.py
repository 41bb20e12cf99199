"""uvicorn's HTTP connection, which first offers each small POST to the application's `answer_at_once`.

An ASGI call's task, events and messages cost more than a one-row prediction. So the parser's callbacks are
held back until the body is whole, and uvicorn hears of the request only if it is left unanswered.
"""

import time
from collections.abc import Callable
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol
from uvicorn_worker import UvicornWorker

MOST_HELD_BYTES = 1 << 20  # no more than the smallest limit on a body
_IDLE_SECONDS = 1.0

Response = tuple[int, list[tuple[bytes, bytes]], bytes]  # status, headers and content
# From a POST's URL, headers and body to a call that gives the response; or to None, which declines it.
AnswerAtOnce = Callable[[bytes, dict[bytes, bytes], bytes], Callable[[], Response] | None]


class Connection(HttpToolsProtocol):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._answer_at_once: AnswerAtOnce | None = getattr(self.config.app, "answer_at_once", None)
        self._held: list[bytes] | None = None  # the body so far
        self._held_headers: dict[bytes, bytes] = {}
        self._unsent: Callable[[], Response] | None = None
        self._is_idle = self._will_check_idle = False

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                return self.parser.feed_data(data)
            except HttpParserUpgrade as offer:
                if b"upgrade" not in dict(self.headers):
                    return self.send_400_response("CONNECT is not served.")
                data = self._without_upgrade() + data[offer.args[0] :]
                self.parser = HttpRequestParser(self)
            except HttpParserError:
                return self.send_400_response("Invalid HTTP request received.")

    def _without_upgrade(self) -> bytes:
        """The request's head, to parse again: httptools skips the body of one that offers HTTP/2."""
        version = self.parser.get_http_version().encode()
        lines = [b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        return b"%b %b HTTP/%b\r\n%b\r\n" % (self.parser.get_method(), self.url, version, b"".join(lines))

    def _should_upgrade(self) -> bool:
        """Has uvicorn pass over a request that offers an upgrade, until it is parsed again."""
        return True

    def on_message_begin(self) -> None:
        self._is_idle = False
        if self._unsent:
            self._flush()
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._held_headers = headers = dict(self.headers)
        if (
            self._answer_at_once
            and self.parser.get_method() == b"POST"
            and 0 < int(headers.get(b"content-length", 0)) <= MOST_HELD_BYTES
            and not (self.expect_100_continue or self.parser.should_upgrade())
            and (self.cycle is None or self.cycle.response_complete)  # answers go in their requests' order
        ):
            self._held = []
            if not self._will_check_idle:
                self._will_check_idle = True
                self.loop.call_later(_IDLE_SECONDS, self._check_idle)
        else:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        if self._held is None:
            super().on_body(body)
        else:
            self._held.append(body)

    def on_message_complete(self) -> None:
        if self._held is not None and self._may_answer():
            assert self._answer_at_once
            if answer := self._answer_at_once(self.url, self._held_headers, b"".join(self._held)):
                self._held = None
                return self._send_soon(answer)
            self.scope["offered"] = True  # type: ignore[typeddict-unknown-key]
        self._release()
        super().on_message_complete()

    def eof_received(self) -> None:
        self._flush()
        super().eof_received()

    def shutdown(self) -> None:
        self._flush()
        self._release()  # or the connection would pass for idle, and be closed
        super().shutdown()

    def _may_answer(self) -> bool:
        """uvicorn waits for a slow reader, and closes a connection after its last answer."""
        return (
            not self.flow.write_paused
            and self.parser.should_keep_alive()
            and self.parser.get_http_version() == "1.1"
            and time.monotonic() < self.deadline
        )

    def _send_soon(self, respond: Callable[[], Response]) -> None:
        """Once the other connections that are ready have been read, so that their work can be shared."""
        self._unsent = respond
        self.loop.call_soon(self._flush)
        self._is_idle = True

    def _flush(self) -> None:
        respond, self._unsent = self._unsent, None
        if respond is None:
            return
        status, headers, content = respond()
        lines = [b"%b: %b\r\n" % header for header in self.server_state.default_headers + headers]
        if not self.transport.is_closing():
            self.transport.write(b"".join([STATUS_LINE[status], *lines, b"\r\n", content]))

    def _check_idle(self) -> None:
        """Leaves a quiet connection to the usual time-outs, which are too dear to set for every request."""
        self._will_check_idle = False
        if self._is_idle:
            self.on_response_complete()  # starts the keep-alive timer
        elif not self.transport.is_closing():
            self._release()

    def _release(self) -> None:
        held, self._held = self._held, None
        if held is not None:
            super().on_headers_complete()
            super().on_body(b"".join(held))


class Worker(UvicornWorker):
    CONFIG_KWARGS = {**UvicornWorker.CONFIG_KWARGS, "http": Connection, "server_header": False}  # noqa: RUF012
