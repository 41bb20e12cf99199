"""What a job's handler is given, and what it may answer."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from service.actor import SERVICE, Actor
from service.jobs.leases import Leases
from service.settings import Settings
from service.store import Store


@dataclass
class JobContext:
    """A handler may run more than once for one job, so what it stores must be keyed by `job_id`."""

    job_id: str
    settings: Settings
    store: Store
    actor: Actor = SERVICE  # who submitted the job
    upload: Path | None = None
    parts: list[Any] | None = None  # the states of the parts, in order, after the handler answered Spread
    progress: Callable[[int, int], None] = lambda _done, _total: None
    started: float = 0.0  # on the monotonic clock
    deadline: float = math.inf

    @cached_property
    def workers(self) -> int:
        """Return how many workers are alive, this one included."""
        return max(1, Leases(self.store).count())

    def seconds_spent(self) -> float:
        return time.monotonic() - self.started

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()


class Spread(NamedTuple):
    """Asks that the handler of `kind` run on each request, on any worker and with the same upload.

    Each returns a state. The handler that asked is then called again, with those in `context.parts`.
    """

    kind: str
    requests: list[dict[str, Any]]
