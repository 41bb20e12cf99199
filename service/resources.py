"""How many processes and threads the service runs, and its shares of memory, within a container's limits."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import joblib
import psutil

from service.settings import MB, Settings

CGROUPS = Path("/sys/fs/cgroup")
MOST_PROCESSES = 4
MOST_MODEL_CACHE_MB = 1024
MB_FOR_EACH_WEB_WORKER = 512  # with its share of models and jobs
MB_FOR_EACH_COMPILER = 700
BASE_MB = 150  # the supervisor, gunicorn and the job worker together
PROCESS_MB = 120  # a web worker, or a compute process before its job
JOBS_SHARE = 0.8
MB_TO_STAY_WARM = 1900  # what a machine of 2 GB has, once its kernel has taken a share


@cache
def memory_mb() -> int:
    """Return the container's memory limit, under either version of cgroups, or else the machine's memory."""
    available = psutil.virtual_memory().total
    for group in _control_groups():
        for path in (CGROUPS / group / "memory.max", CGROUPS / "memory" / group / "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # absent, or "max"
                available = min(available, int(path.read_text()))
    return available // MB


def _control_groups() -> set[Path]:
    """Return this process's control groups and those above them. In a container, its own is the root."""
    groups = {Path()}
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            group = Path(line.split(":", 2)[2].lstrip("/"))
            groups |= {group, *group.parents}
    return groups


def threads(settings: Settings) -> int:
    return settings.threads or joblib.cpu_count()  # which heeds the affinity mask and the CPU quota


def web_workers(settings: Settings) -> int:
    return settings.workers or max(1, _processes_that_fit(memory_mb() // MB_FOR_EACH_WEB_WORKER))


def compilers() -> int:
    """Return how many processes may compile beside a running service. In a small container, none may."""
    return _processes_that_fit(max(0, memory_mb() // MB_FOR_EACH_COMPILER - 1))


def _processes_that_fit(by_memory: int) -> int:
    return min(joblib.cpu_count(), MOST_PROCESSES, by_memory)


def model_cache_mb(settings: Settings) -> int:
    return settings.model_cache_mb or min(MOST_MODEL_CACHE_MB, memory_mb() // 4 // web_workers(settings))


def jobs_memory_mb(settings: Settings) -> int:
    """Return the memory that a worker's running jobs may add to one idle compute process, all together."""
    rest = memory_mb() - BASE_MB - (web_workers(settings) + 1) * PROCESS_MB
    return max(settings.job_memory_mb, min(int(memory_mb() * JOBS_SHARE), rest), memory_mb() // 4)


def job_memory_mb(settings: Settings) -> int:
    return settings.job_memory_mb or jobs_memory_mb(settings)


def can_stay_warm() -> bool:
    """Return whether there is memory to keep an idle compute process for the next job."""
    return memory_mb() >= MB_TO_STAY_WARM


def limit_threads(settings: Settings) -> None:
    """Size the thread pools of this process and its children, ours and Arrow's, before they are loaded."""
    os.environ["CLASSIFYD_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(threads(settings))
