"""Bounds the work that commands do on a web worker: how many large calls run at once, and for how long."""

from collections.abc import Iterator
from contextlib import contextmanager

from models.numerics.runtime.deadline import Cancelled, OutOfTime, cancelled_when, time_budget
from service import turns
from service.errors import ApiError
from service.operations.envelope import Envelope
from service.operations.service import Service
from service.operations.sources import TableSource

_PARSING_FACTOR = 50  # a file takes much longer to read than rows of numbers of its size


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
    size = max(envelope.size, source.size() * _PARSING_FACTOR if source else 0)
    try:
        with cancelled_when(envelope.caller_left), time_budget(seconds), turns.taking_turns():
            if is_large:
                turns.take_turn()
            turns.expect_bytes(size * values_per_row)
            yield
    except OutOfTime:
        message = f"The call took over {seconds:,} s (CLASSIFYD_MAX_JOB_SECONDS). Send fewer rows at a time."
        raise ApiError.at(422, message) from None
    except Cancelled:
        raise ApiError.at(408, "The connection was closed before the answer was ready.") from None
