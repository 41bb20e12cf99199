"""A worker's warm compute processes, and the messages that it exchanges with them."""

import logging
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import psutil

from service.children import describe_exit, spawn, start_thread
from service.settings import MB, Settings

log = logging.getLogger(__name__)

# A compute process sends pairs: one of these words, and a value.
READY, BEGUN, PROGRESS, RESULT, SPREAD, REFUSED = "ready", "begun", "progress", "result", "spread", "refused"
BLOATED_BYTES = 1024 * MB  # a process that keeps this much after a job is replaced
MEMORY_SHARE = 0.8
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Task(NamedTuple):
    job_id: str
    attempt: int
    kind: str
    request: str
    request_id: str | None
    upload: str | None
    parts: list[dict[str, str]] | None
    started: float  # on the monotonic clock, which the processes of a machine share
    deadline: float


def memory_limit_mb(settings: Settings) -> int:
    if settings.job_memory_mb:
        return settings.job_memory_mb
    available = psutil.virtual_memory().total
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            available = min(available, int(Path(path).read_text()))
    return int(available * MEMORY_SHARE / MB)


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
        self.warm_bytes = 0

    def wait_until_warm(self) -> bool:
        try:
            self.connection.recv()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):  # lets it finish logging its reason
                self._process.wait(5)
            return False
        self.warm_bytes = self.resident_bytes()
        return True

    def resident_bytes(self) -> int:
        try:
            return self._statistics.memory_info().rss
        except psutil.Error:
            return 0

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> int:
        """Returns once it is gone, with its exit code."""
        self._process.kill()
        return self._process.wait()


class Pool:
    """Keeps a process more than the jobs have needed, so that killing one does not delay the next job.

    Processes start one at a time, to leave the other cores to requests.
    """

    def __init__(self, handlers: str, most: int) -> None:
        self.warm = threading.Event()
        self.cannot_start = threading.Event()
        self.most = most
        self._handlers = handlers
        self._wanted = 2
        self._all: set[ComputeProcess] = set()
        self._busy: set[ComputeProcess] = set()
        self._idle: list[ComputeProcess] = []
        self._changed = threading.Condition()
        self._closed = False
        start_thread(self._keep_full)

    def take(self, abandoned: Callable[[], bool]) -> ComputeProcess | None:
        """A warm process, to `give_back` later; or None, once `abandoned` says so."""
        with self._changed:
            while not abandoned():
                self._drop_dead()
                if self._idle:
                    process = self._idle.pop()
                    self._busy.add(process)
                    self._wanted = min(self.most, max(self._wanted, len(self._busy) + 1))
                    self._changed.notify_all()
                    return process
                self._changed.wait(0.1)
        return None

    def give_back(self, process: ComputeProcess) -> None:
        if process.resident_bytes() - process.warm_bytes > BLOATED_BYTES:
            process.kill()
        with self._changed:
            self._busy.discard(process)
            self._idle.append(process)
            self._drop_dead()
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for process in self._all:
                process.kill()

    def _drop_dead(self) -> None:
        for process in [process for process in self._idle if not process.is_alive()]:
            self._idle.remove(process)
            self._all.remove(process)
            process.connection.close()

    def _keep_full(self) -> None:
        while True:
            with self._changed:
                self._drop_dead()
                if self._closed or len(self._all) >= self._wanted:
                    self._changed.wait(1.0)
                    continue
            try:
                self._add_one()
            except OSError:  # out of memory or of processes, for the moment
                log.exception("Could not start a compute process")
                time.sleep(1.0)

    def _add_one(self) -> None:
        process = ComputeProcess(self._handlers)
        with self._changed:
            self._all.add(process)
        if process.wait_until_warm():
            self.warm.set()
        elif not self._closed:
            code = process.kill()
            log.error("A compute process %s while warming up.", describe_exit(code))
            if code > 0 and not self.warm.is_set():
                self.cannot_start.set()
            time.sleep(1.0)
        self.give_back(process)
