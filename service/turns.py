"""Lets only a few large calls run at once on a web worker.

A request's size does not tell its cost: a tiny file may unpack to long texts, and a few rows may be dear to
explain. So whatever finds out says so here, before it does the work, and a call that has grown large waits.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from models.numerics.runtime.deadline import check_deadline
from service.errors import ApiError

MOST_RUNNING = 2  # more would only share the same cores, and add their memory
MOST_WAITING = 48  # each holds a thread, and most threads must stay free for small calls
_LARGE_BYTES = 6_000_000
_LARGE_MULTIPLY_ADDS = 50_000_000  # some tens of milliseconds

_running = threading.BoundedSemaphore(MOST_RUNNING)
_admitted = threading.BoundedSemaphore(MOST_RUNNING + MOST_WAITING)


class _Call(ExitStack):
    """A call's work so far. Leaving it gives back its turn, if it took one."""

    multiply_adds = 0
    _has_turn = False

    def take_turn(self) -> None:
        """Wait until this call may run, or refuse it if too many wait already."""
        if self._has_turn:
            return
        if not _admitted.acquire(blocking=False):
            raise ApiError.at(429, "Too many large calls are waiting on this worker. Try again shortly.")
        self.callback(_admitted.release)
        while not _running.acquire(timeout=0.5):
            check_deadline()
        self.callback(_running.release)
        self._has_turn = True


_call: ContextVar[_Call | None] = ContextVar("call", default=None)


@contextmanager
def taking_turns() -> Iterator[None]:
    """Treat the block as one call. Outside such a block, as in a job, nothing waits."""
    with _Call() as call:
        token = _call.set(call)
        try:
            yield
        finally:
            _call.reset(token)


def take_turn() -> None:
    """Say that the call is large."""
    if call := _call.get():
        call.take_turn()


def expect_bytes(size: int) -> None:
    """Say that the call is about to hold this many bytes in all."""
    if size > _LARGE_BYTES:
        take_turn()


def expect_work(multiply_adds: int) -> None:
    """Say that the call is about to compute this much more."""
    if call := _call.get():
        call.multiply_adds += multiply_adds
        if call.multiply_adds > _LARGE_MULTIPLY_ADDS:
            call.take_turn()
