"""Time budgets. Long computations call `check_deadline` between steps, so a budget can end them."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """The innermost time budget is spent."""


@contextmanager
def time_budget(seconds: float) -> Iterator[None]:
    """Limit the time of the work inside, on the pool's threads too. An outer budget is never extended."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def check_deadline() -> None:
    if seconds_left() <= 0:
        raise OutOfTime
