"""Time budgets and cancellation. Long computations call `check_deadline` between steps, to be stoppable."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from models.numerics.runtime.clock import clock

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=lambda: False)


class OutOfTime(Exception):
    """The innermost time budget is spent."""


class Cancelled(Exception):
    """Nobody wants the result any more."""


@contextmanager
def cancelled_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Have `check_deadline` raise Cancelled inside the block once `condition` is true."""
    token = _is_cancelled.set(condition)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


@contextmanager
def time_budget(seconds: float) -> Iterator[None]:
    """Limit the time of the work inside, on the pool's threads too. An outer budget is never extended."""
    token = _deadline.set(min(_deadline.get(), clock.now() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return _deadline.get() - clock.now()


def check_deadline() -> None:
    if seconds_left() <= 0:
        raise OutOfTime
    if _is_cancelled.get()():
        raise Cancelled
