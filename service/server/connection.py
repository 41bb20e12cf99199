"""uvicorn's HTTP connection, which first offers each small POST to the application's `answer_at_once`.

An ASGI call's task, events and messages cost more than a one-row prediction. So the parser's callbacks are
held back until the body is whole, and uvicorn hears of the request only if it is left unanswered.
The connection also drops a client that stalls, which uvicorn never does.
"""

import time
from collections.abc import Callable
from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol
from uvicorn_worker import UvicornWorker

MOST_HELD_BYTES = 1 << 20  # no more than the smallest limit on a body
STALL_SECONDS = 30.0  # a client that is silent for between this and twice as long is dropped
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
        self._closes_after_answer = False
        self._awaits_head = True
        self._progress = 0  # counts the requests read, and the times that the client has caught up

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._drop_if_stalled(None)

    def connection_lost(self, error: Exception | None) -> None:
        self._stall_check.cancel()
        super().connection_lost(error)

    def resume_writing(self) -> None:
        self._progress += 1
        super().resume_writing()

    def _drop_if_stalled(self, earlier: tuple[int, int] | None) -> None:
        """Drop a client that, since the last check, has neither finished its headers nor read any answer."""
        unsent = self.transport.get_write_buffer_size()
        state = (self._progress, unsent) if unsent or self._awaits_head else None
        self._stall_check = self.loop.call_later(STALL_SECONDS, self._drop_if_stalled, state)
        if state and state == earlier:
            self.transport.abort()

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
        """Rebuild the request's head without its offer of HTTP/2, on which httptools skips the body."""
        version = self.parser.get_http_version().encode()
        lines = [b"%b: %b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        return b"%b %b HTTP/%b\r\n%b\r\n" % (self.parser.get_method(), self.url, version, b"".join(lines))

    def _should_upgrade(self) -> bool:
        """Make uvicorn pass over a request that offers an upgrade, until it is parsed again."""
        return True

    def on_message_begin(self) -> None:
        self._is_idle = False
        self._awaits_head = True
        if self._unsent:
            self._flush()
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._awaits_head = False
        self._progress += 1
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
        if self._held is not None and not self.flow.write_paused:  # uvicorn waits for a slow reader
            assert self._answer_at_once
            if answer := self._answer_at_once(self.url, self._held_headers, b"".join(self._held)):
                self._held = None
                return self._send_soon(answer)
        self._release()
        super().on_message_complete()

    def eof_received(self) -> None:
        self._flush()
        super().eof_received()

    def shutdown(self) -> None:
        self._flush()
        self._release()  # or the connection would pass for idle, and be closed
        super().shutdown()

    def _send_soon(self, respond: Callable[[], Response]) -> None:
        """Answer after the other ready connections have been read, so that their rows can share a batch."""
        self._closes_after_answer = not (
            self.parser.should_keep_alive()
            and self.parser.get_http_version() == "1.1"
            and time.monotonic() < self.deadline
        )
        self._unsent = respond
        self.loop.call_soon(self._flush)
        self._is_idle = True

    def _flush(self) -> None:
        """Make and send the answer that is waiting, if there is one."""
        respond, self._unsent = self._unsent, None
        if respond is None:
            return
        status, headers, content = respond()
        if self._closes_after_answer:
            headers.append((b"connection", b"close"))
        lines = b"\r\n".join(map(b": ".join, self.server_state.default_headers + headers))
        if not self.transport.is_closing():
            self.transport.write(b"".join([STATUS_LINE[status], lines, b"\r\n\r\n", content]))
        if self._closes_after_answer:
            self.transport.close()

    def _check_idle(self) -> None:
        """Hand a quiet connection to uvicorn's time-outs, which cost too much to set for every request."""
        self._will_check_idle = False
        if self._is_idle:
            self.on_response_complete()  # starts the keep-alive timer
        elif not self.transport.is_closing():
            self._release()

    def _release(self) -> None:
        """Pass the request that was held back on to uvicorn, as far as it has come."""
        held, self._held = self._held, None
        if held is not None:
            super().on_headers_complete()
            super().on_body(b"".join(held))


class Worker(UvicornWorker):
    CONFIG_KWARGS = {  # noqa: RUF012
        **UvicornWorker.CONFIG_KWARGS,
        "http": Connection,
        "lifespan": "off",
        "server_header": False,
    }
