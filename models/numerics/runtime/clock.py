"""The clock of time budgets. It stands still while a kernel compiles, so a first call loses no time."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Clock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stops = 0  # several threads may wait for the compiler at once
        self._stopped_at = 0.0
        self._lost_seconds = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._stopped_at if self._stops else time.monotonic()) - self._lost_seconds

    @contextmanager
    def stopped(self) -> Iterator[None]:
        with self._lock:
            if not self._stops:
                self._stopped_at = time.monotonic()
            self._stops += 1
        try:
            yield
        finally:
            with self._lock:
                self._stops -= 1
                if not self._stops:
                    self._lost_seconds += time.monotonic() - self._stopped_at


clock = _Clock()
