"""Bounds the work that commands do on a web worker: how many large calls run at once, and for how long."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from models.numerics.runtime.deadline import Cancelled, OutOfTime, cancelled_when, check_deadline, time_budget
from service.errors import ApiError
from service.operations.envelope import Envelope
from service.operations.service import Service
from service.operations.sources import TableSource

MOST_RUNNING = 2  # more would only share the same cores, and add their memory
MOST_WAITING = 48  # each holds a thread, and most threads must stay free for small calls
# A call is large if the bytes of its table, times the values in a row's answer, exceed this.
_LARGE_FROM = 6_000_000
_UNPACKING_FACTOR = 50  # a file may be compressed

_running = threading.BoundedSemaphore(MOST_RUNNING)
_admitted = threading.BoundedSemaphore(MOST_RUNNING + MOST_WAITING)


@contextmanager
def bounded_work(
    service: Service,
    envelope: Envelope,
    values_per_row: int = 1,
    source: TableSource | None = None,
    is_large: bool = False,
) -> Iterator[None]:
    """Run the block, in its turn if the call is large. Stop it when its caller leaves or time is up."""
    seconds = service.settings.max_job_seconds
    size = max(envelope.size, source.size() * _UNPACKING_FACTOR if source else 0)
    try:
        with (
            cancelled_when(envelope.caller_left),
            time_budget(seconds),
            _turn() if is_large or size * values_per_row > _LARGE_FROM else nullcontext(),
        ):
            yield
    except OutOfTime:
        message = f"The call took over {seconds:,} s (CLASSIFYD_MAX_JOB_SECONDS). Send fewer rows at a time."
        raise ApiError.at(422, message) from None
    except Cancelled:
        raise ApiError.at(408, "The connection was closed before the answer was ready.") from None


@contextmanager
def _turn() -> Iterator[None]:
    """Wait until this large call may run, or refuse it if too many wait already."""
    if not _admitted.acquire(blocking=False):
        raise ApiError.at(429, "Too many large calls are waiting on this worker. Try again shortly.")
    try:
        while not _running.acquire(timeout=0.5):
            check_deadline()
        try:
            yield
        finally:
            _running.release()
    finally:
        _admitted.release()
