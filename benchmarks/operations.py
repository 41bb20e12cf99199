"""Each call of the service on one table, paired with the script that would replace it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import requests

from benchmarks import quality
from benchmarks.contender import peer_task
from benchmarks.run import Entrant, Run
from benchmarks.servers import Service, as_fields
from benchmarks.tables import Table
from benchmarks.task import Task

COMPARED = ("logistic", "tree", "lda")
SCRIPT_PATIENCE = 15
AS_CSV = {"Accept": "text/csv"}


class Pair(NamedTuple):
    ours: Entrant
    peers: dict[str, Entrant]


def _accuracy(answer: requests.Response) -> str:
    return f"{answer.json()['metrics']['accuracy']:.2%}"


def _automatic_grids() -> dict[str, dict[str, Any]]:
    from models.algorithms import ALGORITHMS  # loads all the compiled code, which other workloads can skip

    return {name: {p.name: p.search for p in ALGORITHMS[name].params if p.search} for name in COMPARED}


@dataclass
class Operations:
    run: Run
    service: Service
    table: Table

    def train(
        self, classifier: str, extension: str = "csv", validate: bool = False, form: bool = False
    ) -> Pair:
        route = f"/v1/classifiers/{classifier}/train"
        options = self.table.roles | ({} if validate else {"cv": False})

        def send(file: Path) -> requests.Response:
            if form:
                upload = {"file": file.read_bytes()}
                return self.service.call("POST", route, files=upload, data=as_fields(options))
            return self.service.upload(route, file, **options)

        def describe(answer: requests.Response) -> str:
            evaluation = f"/v1/models/{answer.json()['id']}/evaluate"
            return _accuracy(self.service.upload(evaluation, self.table.head_file()))

        def task() -> Task:
            file = self.table.file(extension)
            return Task(lambda: send(file), describe)

        def script_options() -> dict[str, Any]:
            files = {"out": self._out, "head": self.table.head_file()}
            return self._labelled(extension) | files | {"classifier": classifier, "validate": validate}

        return self._pair(task, "train", script_options)

    def cross_validate(self) -> Pair:
        def task() -> Task:
            return self._upload("/v1/classifiers/logistic/cross-validate", _accuracy, **self.table.roles)

        return self._pair(task, "cross_validate", self._labelled)

    def compare(self) -> Pair:
        def describe(answer: requests.Response) -> str:
            ranking = answer.json()["ranking"]
            scores = [candidate["score"] or 0 for entry in ranking for candidate in entry["candidates"]]
            return f"{quality.best_candidate(max(scores))} of {len(scores)}"

        def task() -> Task:
            return self._upload("/v1/compare", describe, classifiers=COMPARED, **self.table.roles)

        return self._pair(task, "compare", lambda: self._labelled() | {"grids": _automatic_grids()})

    def evaluate(self) -> Pair:
        return self._pair(
            lambda: self._upload(f"{self._model}/evaluate", _accuracy), "evaluate", self._labelled
        )

    def explain(self) -> Pair:
        def task() -> Task:
            return self._upload(f"{self._model}/predict", include="explanations")

        return self._pair(task, "explain", self._labelled)

    def store_dataset(self) -> Pair:
        def script_options() -> dict[str, Any]:
            return {"path": self.table.file(), "out": self._out}

        def task() -> Task:
            # Blank lines make each upload new: a table that is stored already would not be written again.
            content = self.table.file().read_bytes()
            uploads = (content + b"\n" * blank_lines for blank_lines in count())
            return Task(lambda: self.service.call("POST", "/v1/datasets", data=next(uploads)))

        return self._pair(task, "store_dataset", script_options)

    def score(self, training: Table | None = None) -> Pair:
        def script_options() -> dict[str, Any]:
            return self._labelled() | {"out": self._out, "training": (training or self.table).file()}

        return self._pair(lambda: self.scoring(training), "score", script_options)

    def scoring(self, training: Table | None = None) -> Task:
        """The table in and CSV out, by a model of the table or of `training`."""

        def describe(answer: requests.Response) -> str:
            if (rows := answer.content.count(b"\n") - 1) != len(self.table.frame):
                raise RuntimeError(f"{rows} rows came back for {len(self.table.frame)}.")
            return f"{rows:,} rows"

        model = self.service.model(training or self.table, "logistic")
        return self._upload(f"/v1/models/{model}/predict", describe, headers=AS_CSV)

    @property
    def _model(self) -> str:
        return f"/v1/models/{self.service.model(self.table, 'logistic')}"

    @property
    def _out(self) -> Path:
        return self.run.folder / "script-output"

    def _labelled(self, extension: str = "csv") -> dict[str, Any]:
        return {"path": self.table.file(extension), "roles": self.table.roles}

    def _upload(self, route: str, describe: Callable[[Any], str] = lambda _: "", **options: Any) -> Task:
        file = self.table.file()
        return Task(lambda: self.service.upload(route, file, **options), describe)

    def _pair(self, task: Callable[[], Task], script: str, options: Callable[[], dict[str, Any]]) -> Pair:
        peer = peer_task(self.run, "script", f"script:{script}", options, SCRIPT_PATIENCE)
        return Pair(lambda: self.service.timings(task()), {"script": peer})
