"""A warm process for each contender, so that none shares threads, memory or libraries with another."""

import json
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from benchmarks.environments import child_variables, python_of
from benchmarks.processes import family
from benchmarks.results import Result
from benchmarks.run import Entrant, Run
from benchmarks.timing import timings

OUR_PATIENCE = 120  # seconds for one call

_running: dict[str, "Contender"] = {}


class Contender:
    def __init__(self, python: str) -> None:
        self.process = subprocess.Popen(
            [python, "-P", "-m", "benchmarks.task"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=child_variables() | {"PYTHONWARNINGS": "ignore:resource_tracker"},  # joblib, once stopped
            text=True,
        )

    def ask(self, *message: Any, patience: float | None = None) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(json.dumps(message, default=str), file=self.process.stdin, flush=True)
        if not select.select([self.process.stdout], [], [], patience)[0]:
            self.stop()
            raise TimeoutError
        if not (line := self.process.stdout.readline()):
            self.stop()
            raise RuntimeError("The contender's process ended; its error is above.")
        self.process.send_signal(signal.SIGSTOP)  # idle OpenMP and TBB threads spin into the next one's turn
        return json.loads(line)

    def stop(self) -> None:
        if self.process.poll() is None:
            for process in family(self.process.pid):
                with suppress(psutil.NoSuchProcess):
                    if "resource_tracker" not in " ".join(process.cmdline()):  # it tidies up, then ends
                        process.kill()
            self.process.wait()


def stop_all() -> None:
    while _running:
        _running.popitem()[1].stop()


def _samples(
    run: Run, name: str, python: str, maker: str, options: dict[str, Any], patience: float
) -> Iterator[Result]:
    if name not in _running or _running[name].process.poll() is not None:
        _running[name] = Contender(python)
    contender = _running[name]
    contender.ask("prepare", maker, options)
    seconds_a_call = partial(contender.ask, "seconds_a_call", patience=patience)
    try:
        yield from timings(run, contender.process.pid, seconds_a_call, partial(contender.ask, "quality"))
    except TimeoutError:
        yield Result(patience, stopped=True)


Options = Callable[[], dict[str, Any]]  # called only if the workload is chosen, as it may write large files


def our_task(run: Run, maker: str, options: Options, name: str = "ours") -> Entrant:
    """`maker` is "module:function" in benchmarks.ours; it takes the options and returns a `Task`."""
    return lambda: _samples(run, name, sys.executable, f"benchmarks.ours.{maker}", options(), OUR_PATIENCE)


def peer_task(
    run: Run, name: str, maker: str, options: Options, patience: float = 40, environment: str = "libraries"
) -> Entrant:
    """The same in benchmarks.peers. A peer that takes over `patience` seconds is stopped."""
    maker = f"benchmarks.peers.{maker}"
    return lambda: _samples(run, name, python_of(environment), maker, options(), patience)
