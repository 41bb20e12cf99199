"""Tells the caller how many fits are done."""

import threading
from collections.abc import Callable

Progress = Callable[[int, int], None]  # fits done, fits in all


class FitCounter:
    """Reports fits, from any thread, as a count that only rises. Without `progress` it does nothing."""

    def __init__(self, progress: Progress | None = None, total: int = 0) -> None:
        self._progress = progress
        self._total = total
        self._done = 0
        self._lock = threading.Lock()
        self.add(0)

    def add(self, fits: int) -> None:
        if self._progress:
            with self._lock:
                self._done = min(self._done + fits, self._total)
                self._progress(self._done, self._total)

    def finish(self) -> None:
        """Report that nothing is left to do. Fits that were skipped leave the total."""
        self._total = self._done
        self.add(0)
