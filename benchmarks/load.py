"""Load from wrk, which has a core to itself, and work that goes on beside it."""

import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import orjson
import requests

from benchmarks.environments import HERE
from benchmarks.processes import Peak, on_core, two_cores
from benchmarks.results import Result
from benchmarks.run import Absent, Entrant, Run

WARM_UP_CALLS = 5
SAMPLE_SECONDS = 1

Meanwhile = Callable[[], AbstractContextManager[None]]


@dataclass
class Load:
    url: str
    body: Any
    rows: int
    pid: int  # whose memory to report
    headers: Mapping[str, str] = field(default_factory=dict)
    connections: int = 0  # by default 16 for one row, else 2

    def warm_up(self) -> None:
        for _ in range(WARM_UP_CALLS):
            answer = requests.post(self.url, json=self.body, headers=dict(self.headers), timeout=60)
            if answer.status_code != 200:
                raise RuntimeError(f"{self.url} answered {answer.status_code}: {answer.text[:1000]}")

    def sample(self, seconds: int) -> Result:
        """Requests a second for one row, else rows a second. Raises unless every answer was a 2xx."""
        if not shutil.which("wrk"):
            raise Absent("wrk is not installed")
        connections = self.connections or (16 if self.rows == 1 else 2)
        command = ["wrk", "--threads=1", f"--connections={connections}", "--timeout=30s"]
        command += [f"--duration={seconds}s", f"--script={HERE / 'post.lua'}"]
        command += [f"--header={name}: {value}" for name, value in self.headers.items()]
        peak = Peak(self.pid)
        with tempfile.NamedTemporaryFile(buffering=0) as body, on_core(two_cores()[1]):
            body.write(orjson.dumps(self.body))
            printed = subprocess.check_output([*command, self.url, "--", body.name], timeout=seconds + 60)
        seen = orjson.loads(printed.splitlines()[-1])
        if seen["failed"] or not seen["requests"]:
            raise RuntimeError(f"{self.url}: {seen['failed']} requests failed, {seen['requests']} ended.")
        return Result(
            seen["requests"] * self.rows / seen["seconds"],
            "requests/s" if self.rows == 1 else "rows/s",
            f"p50 {Result(seen['p50'])}, p99 {Result(seen['p99'])}",
            str(peak),
        )


def sampling(
    run: Run, make: Callable[[], Load], rounds: int = 7, meanwhile: Meanwhile = nullcontext
) -> Entrant:
    """Return an entrant that samples a load for a second in each round."""

    def samples() -> Iterator[Result]:
        load = make()
        load.warm_up()
        for _ in range(run.size(rounds, quick=1)):
            with meanwhile():
                sample = load.sample(SAMPLE_SECONDS)
            yield sample

    return samples


@contextmanager
def repeating(work: Callable[[], Any], pause: float = 0) -> Iterator[None]:
    """Calls `work` again and again on another thread. Its failure is raised on leaving."""
    leaving = threading.Event()

    def loop() -> None:
        work()
        while not leaving.wait(pause):
            work()

    with ThreadPoolExecutor(1) as pool:
        looping = pool.submit(loop)
        try:
            yield
        finally:
            leaving.set()
        looping.result()
