"""The web worker's side of drawing.

matplotlib holds the GIL, so drawing in a web worker would stall its predictions. A niced helper
process draws instead. It starts on first use and dies with the worker.
"""

import os
import pickle
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from service.children import runtime_folder, spawn
from service.errors import ApiError
from service.plots.contents import Content

MOST_WAITING = 64  # each holds one of the threads that predictions need too


class Painter:
    def __init__(self, niceness: int) -> None:
        self._niceness = niceness
        self._helper: subprocess.Popen | None = None
        # Only this thread touches the helper. It never ends, as a child dies with the thread that spawned it.
        self._thread = ThreadPoolExecutor(1, "painter")
        self._room = threading.BoundedSemaphore(MOST_WAITING)

    def prepare(self) -> None:
        """Start the helper in the background, for a caller who is about to ask for plots."""
        self._thread.submit(self._running_helper)

    def draw(self, kind: str, content: Content, format: str) -> bytes:
        if not self._room.acquire(blocking=False):
            raise ApiError.at(503, "Too many plots are waiting to be drawn. Try again shortly.")
        try:
            return self._thread.submit(self._ask, pickle.dumps((kind, content, format))).result()
        finally:
            self._room.release()

    def _running_helper(self) -> subprocess.Popen:
        if self._helper and self._helper.poll() is not None:
            self._dismiss(self._helper)
        if self._helper is None:
            config = os.environ.get("MPLCONFIGDIR") or str(runtime_folder() / "matplotlib")
            self._helper = spawn(
                "service.plots.drawing",
                str(self._niceness),
                environment={"MPLCONFIGDIR": config},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        return self._helper

    def _dismiss(self, helper: subprocess.Popen) -> None:
        self._helper = None
        with suppress(BrokenPipeError), helper:  # closes the pipes and waits
            helper.kill()

    def _ask(self, order: bytes) -> bytes:
        helper = self._running_helper()
        assert helper.stdin and helper.stdout
        try:
            helper.stdin.write(order)
            helper.stdin.flush()
            image: bytes | None = pickle.load(helper.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            self._dismiss(helper)
            raise ApiError.at(503, "The process that draws plots was stopped. Try again.") from None
        if image is None:
            raise RuntimeError("Drawing failed; the helper has logged where.")
        return image
