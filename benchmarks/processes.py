"""The memory and the cores of a process and its descendants."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.run import Absent
from tests.server import wait_until

MB = 2**20


def family(pid: int) -> list[psutil.Process]:
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def proportional_mb(pid: int) -> float:
    """Return the family's memory, with each shared page counted once."""
    return sum(process.memory_full_info().pss for process in family(pid)) / MB


def _cpu_seconds(pid: int) -> float:
    seconds = 0.0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:2])
    return seconds


def wait_until_quiet(pid: int) -> None:
    """Wait until the family has finished starting or compiling, and uses next to no processor time."""

    def is_quiet() -> bool:
        before = _cpu_seconds(pid)
        time.sleep(0.5)
        return 0 <= _cpu_seconds(pid) - before < 0.1

    wait_until(is_quiet, seconds=180)


class Peak:
    """Watches the kernel's high-water marks from now on. They miss no spike, and cost the watched nothing."""

    def __init__(self, pid: int) -> None:
        self._pid, self._members = pid, family(pid)
        self.restart()
        self._before = self.total_mb()

    def restart(self) -> None:
        for process in family(self._pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                Path(f"/proc/{process.pid}/clear_refs").write_text("5")

    def total_mb(self) -> float:
        kilobytes = 0
        for process in family(self._pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))
        return kilobytes / 1024

    def growth_mb(self) -> float:
        return max(self.total_mb() - self._before, 0)

    def is_whole(self) -> bool:
        """Return whether every process is still there: one that ends takes its mark with it."""
        return all(process.is_running() for process in self._members)

    def __str__(self) -> str:
        return f"+{self.growth_mb():.0f} ({self.total_mb():.0f})" if self.is_whole() else "unknown"


def two_cores() -> tuple[int, int]:
    cores = sorted(psutil.Process().cpu_affinity())
    if len(cores) < 2:
        raise Absent("it needs two cores")
    return cores[0], cores[-1]


@contextmanager
def on_core(core: int) -> Iterator[None]:
    """Processes started inside inherit the one core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def move_to_core(process: psutil.Process, core: int) -> None:
    for thread in process.threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, {core})
