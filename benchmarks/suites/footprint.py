"""What a server costs before its first request: start-up time, idle memory and install size."""

import sys
import time
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks import contender
from benchmarks.environments import ROOT, python_of
from benchmarks.peer_servers import PEER_SERVERS, export_models
from benchmarks.processes import MB, proportional_mb, wait_until_quiet
from benchmarks.results import Result, at_most
from benchmarks.run import Run
from benchmarks.servers import new_server
from benchmarks.tables import Table

STARTS = 3
PEER_INSTALLS = {
    "FastAPI": ("libraries", ["fastapi", "uvicorn", "uvloop", "httptools", "orjson", "onnxruntime"]),
    "MLServer": ("mlserver", ["mlserver", "mlserver-sklearn"]),
}


def _installed_mb(requirements: Iterable[str], search: list[str]) -> float:
    """The files of these packages and of all that they require, without bytecode."""
    installed = {canonicalize_name(package.name): package for package in distributions(path=search)}
    waiting, seen = [Requirement(text) for text in requirements], set()
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        for extra in ("", *wanted.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, installed[name].requires or ())
                waiting += [
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                ]
    files = (file for name in {name for name, _ in seen} for file in installed[name].files or ())
    return sum(file.size or 0 for file in files if file.suffix != ".pyc") / MB


def _our_install() -> list[Result]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [Result(_installed_mb(project["dependencies"], sys.path), "MB")]


def _peer_install(environment: str, packages: list[str]) -> list[Result]:
    folders = Path(python_of(environment)).parents[1].glob("lib/*/site-packages")
    return [Result(_installed_mb(packages, list(map(str, folders))), "MB")]


def measure(run: Run) -> None:
    """Call this while no other service runs: one would take its share of the shared pages."""
    contender.stop_all()
    table = Table.seeded(run, "footprint", 1000, numbers=30)

    @contextmanager
    def our_server() -> Iterator[int]:
        with new_server(run) as server:
            yield server.process.pid

    @contextmanager
    def peer_server(name: str, folder: Path) -> Iterator[int]:
        with PEER_SERVERS[name](folder) as server:
            yield server.pid

    @cache
    def starter(name: str) -> Callable[[], AbstractContextManager[int]]:
        if name != "ours":
            return partial(peer_server, name, export_models(table))
        new_server(run).run("warm-up")  # the compiled code is cached from here on
        return our_server

    def start_up(name: str) -> Iterator[Result]:
        start = starter(name)
        for _ in range(run.size(STARTS, quick=1)):
            began = time.perf_counter()
            with start():
                seconds = time.perf_counter() - began
            yield Result(seconds)

    def idle_memory(name: str) -> list[Result]:
        with starter(name)() as pid:
            wait_until_quiet(pid)
            return [Result(proportional_mb(pid), "MB")]

    for title, entrant, targets in (
        ("start-up, until ready", start_up, [at_most(5)]),
        ("idle memory, shared pages counted once", idle_memory, []),
    ):
        peers = {name: partial(entrant, name) for name in PEER_SERVERS}
        run.compare(title, partial(entrant, "ours"), peers, targets)
    installs = {name: partial(_peer_install, *install) for name, install in PEER_INSTALLS.items()}
    run.compare("install size, of the dependencies", _our_install, installs)
