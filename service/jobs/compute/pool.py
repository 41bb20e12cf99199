"""A worker's compute processes, which start on demand and go when idle, and the messages that they take."""

import logging
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import NamedTuple

import psutil

from service.children import spawn, start_thread
from service.jobs.records import Claim
from service.resources import PROCESS_MB
from service.settings import MB

log = logging.getLogger(__name__)

# A compute process sends pairs: one of these words, and a value.
READY, BEGUN, PROGRESS, RESULT, SPREAD, REFUSED = "ready", "begun", "progress", "result", "spread", "refused"
IDLE_SECONDS = 60.0
MOST_KEPT_MB = 1024  # a process that keeps more than this after a job is ended at once
MOST_WARM_MB = 256  # and one that keeps more than this does not outlast its idle minute


class WorkOrder(NamedTuple):
    job: Claim
    parts: list[dict[str, str]] | None  # the receipts of a spread job's parts, once all are done
    started: float  # on the monotonic clock, which the processes of a machine share
    deadline: float


class ComputeProcess:
    def __init__(self, handlers: str) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self._process = spawn(
                "service.jobs.compute.process",
                handlers,
                str(theirs.fileno()),
                environment={},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
            self.connection = Connection(ours.detach())
        self._statistics = psutil.Process(self._process.pid)
        self._ready_bytes: int | None = None
        self.idle_since = time.monotonic()

    def is_ready(self, wait_seconds: float) -> bool:
        """Return whether the process has finished its imports. Raise EOFError if it has died over them."""
        if self._ready_bytes is None and self.connection.poll(wait_seconds):
            self.connection.recv()
            self._ready_bytes = self._resident_bytes()
        return self._ready_bytes is not None

    def growth_mb(self) -> float:
        """Return the memory that the process has added since it was ready."""
        return 0 if self._ready_bytes is None else max(0, self._resident_bytes() - self._ready_bytes) / MB

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> int:
        """Kill the process, wait until it is gone, and return its exit code."""
        self._process.kill()
        return self._process.wait()

    def _resident_bytes(self) -> int:
        try:
            return self._statistics.memory_info().rss
        except psutil.Error:
            return 0


class Pool:
    """Hands out one process for each running job. The queues bound how many those are."""

    def __init__(self, handlers: str, memory_mb: int, stays_warm: bool = False) -> None:
        """If `stays_warm`, the process that was used last is kept, to spare the next job a second's start."""
        self._handlers = handlers
        self._stays_warm = stays_warm
        self._memory_mb = memory_mb
        self._busy: set[ComputeProcess] = set()
        self._idle: list[ComputeProcess] = []  # the most recently used is last
        self._reservations: list[int] = []  # threads, of which the first has the pool to itself
        self._changed = threading.Condition()
        self._closed = False
        self._spawner = ThreadPoolExecutor(1, "spawner")  # a thread that lasts, as `spawn` requires
        start_thread(self._keep_trimming)

    def take(self, abandoned: Callable[[], bool]) -> ComputeProcess | None:
        """Return a process, which may still be starting, to `give_back` later; or None, once `abandoned`."""
        with self._changed:
            while not abandoned():
                if not self._closed and self._is_this_threads_turn():
                    self._end_idle(lambda process: not process.is_alive())
                    if process := self._idle.pop() if self._idle else self._start_process():
                        self._busy.add(process)
                        return process
                self._changed.wait(0.1)
        return None

    def give_back(self, process: ComputeProcess) -> None:
        process.idle_since = time.monotonic()
        with self._changed:
            self._busy.discard(process)
            self._idle.append(process)
            self._end_idle(lambda idle: not idle.is_alive() or idle.growth_mb() > MOST_KEPT_MB)
            self._changed.notify_all()

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Let the calling thread's job run alone: it waits for those that run, and later ones wait for it."""
        self._reservations.append(threading.get_ident())
        try:
            yield
        finally:
            self._reservations.remove(threading.get_ident())

    def must_make_room(self, process: ComputeProcess) -> bool:
        """Return whether the running jobs together are over the memory, and this one is the largest."""
        with self._changed:
            growth = {other: other.growth_mb() for other in (*self._busy, *self._idle)}
            if sum(growth.values()) + PROCESS_MB * (len(growth) - 1) <= self._memory_mb:
                return False
            if self._idle:
                self._end_idle(lambda _: True)
                return False
            return len(growth) > 1 and growth[process] == max(growth.values())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for process in (*self._busy, *self._idle):
                process.kill()

    def _start_process(self) -> ComputeProcess | None:
        try:
            return self._spawner.submit(ComputeProcess, self._handlers).result()
        except OSError:  # out of memory or of processes, for the moment
            log.exception("Could not start a compute process")
            self._changed.wait(1.0)
            return None

    def _is_this_threads_turn(self) -> bool:
        first = self._reservations[:1]
        return not first or (first == [threading.get_ident()] and not self._busy)

    def _end_idle(self, condition: Callable[[ComputeProcess], bool]) -> None:
        for process in list(filter(condition, self._idle)):
            self._idle.remove(process)
            process.kill()
            process.connection.close()

    def _keep_trimming(self) -> None:
        while not self._closed:
            time.sleep(IDLE_SECONDS / 20)
            with self._changed:
                self._end_idle(self._has_idled_enough)

    def _has_idled_enough(self, process: ComputeProcess) -> bool:
        if self._stays_warm and process is self._idle[-1] and process.growth_mb() <= MOST_WARM_MB:
            return False
        return time.monotonic() - process.idle_since > IDLE_SECONDS
