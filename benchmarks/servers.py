"""Our service, with keys and metrics on and one web worker, started when a workload first needs it."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import psutil
import requests

from benchmarks.processes import family, on_core, two_cores, wait_until_quiet
from benchmarks.results import Result
from benchmarks.run import Run
from benchmarks.tables import Table
from benchmarks.task import Task
from benchmarks.timing import timings
from tests.server import CLASSIFYD, Server

CLASSIFIERS = ("logistic", "knn", "perceptron", "linear-svm", "svm", "tree", "lda", "forest", "boosting")
LONGEST_CALL_SECONDS = 300


def new_server(
    run: Run, *arguments: str, env: Mapping[str, str] | None = None, command: str = CLASSIFYD
) -> Server:
    return Server(Path(tempfile.mkdtemp(dir=run.folder)), *arguments, env=dict(env or {}), command=command)


class Service:
    def __init__(self, run: Run, make: Callable[[], Server] | None = None, one_core: bool = False) -> None:
        self._run, self._one_core = run, one_core
        self._make = make or (lambda: new_server(run))
        self._models: dict[tuple[str, str], str] = {}
        self._session = run.cleanup.enter_context(requests.Session())
        self._session.trust_env = False

    @cached_property
    def server(self) -> Server:
        with on_core(two_cores()[0]) if self._one_core else nullcontext():
            server = self._run.cleanup.enter_context(self._make())
        wait_until_quiet(server.process.pid)
        return server

    @property
    def pid(self) -> int:
        return self.server.process.pid

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.server.key}"}

    def web_worker(self) -> psutil.Process:
        """Find the one web worker. Its ancestors hold the listening socket too, but its children do not."""
        holders = []
        for process in family(self.pid):
            with suppress(psutil.NoSuchProcess):  # an idle compute process may end meanwhile
                if any(link.laddr.port == self.server.port for link in process.net_connections()):
                    holders.append(process)
        parents = {process.ppid() for process in holders}
        (worker,) = [process for process in holders if process.pid not in parents]
        return worker

    def call(
        self, method: str, path: str, headers: Mapping[str, str] | None = None, **options: Any
    ) -> requests.Response:
        """Wait for a job to end, unless `headers` prefers otherwise. Raise on any answer but a 2xx."""
        sent = self.headers | {"Prefer": f"wait={LONGEST_CALL_SECONDS}"} | dict(headers or {})
        answer = self._session.request(
            method, self.server.url + path, headers=sent, timeout=2 * LONGEST_CALL_SECONDS, **options
        )
        if answer.status_code // 100 != 2 or (answer.status_code == 202 and "wait" in sent["Prefer"]):
            raise RuntimeError(f"{method} {path} answered {answer.status_code}: {answer.text[:1000]}")
        return answer

    def upload(
        self, path: str, file: Path, headers: Mapping[str, str] | None = None, **options: Any
    ) -> requests.Response:
        return self.call("POST", path, headers, data=file.read_bytes(), params=as_fields(options))

    def model(self, table: Table, classifier: str) -> str:
        """Return the name of a model trained on the table. Its version 1 has the alias `live`."""
        key = (table.name, classifier)
        if key not in self._models:
            name = f"{classifier}-{len(self._models)}"
            route = f"/v1/classifiers/{classifier}/train"
            self.upload(route, table.file(), name=name, cv=False, **table.roles)
            self.call("PUT", f"/v1/models/{name}/aliases/live", json={"version": 1})
            self._models[key] = name
        return self._models[key]

    def timings(self, task: Task) -> Iterator[Result]:
        """Time a task that calls this service, and note the memory of all its processes."""
        return timings(self._run, self.pid, task.seconds_a_call, task.quality)


def as_fields(options: Mapping[str, Any]) -> dict[str, str]:
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in options.items()}
