"""A table in two parts: `/v1/train` or AutoGluon learns from the first, and is scored on the second."""

import time
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.contender import Contender
from benchmarks.environments import python_of
from benchmarks.run import Run
from benchmarks.servers import Service

AUTOGLUON_SECONDS = 60


class Parts(NamedTuple):
    training: Path
    held_out: Path
    target: str
    task: str = "classification"


class Outcome(NamedTuple):
    loss: float  # log loss, or RMSE
    seconds: float  # of training


class Trained(NamedTuple):
    """Our outcome, with the version's record and all its metrics on the held-out rows."""

    outcome: Outcome
    record: dict[str, Any]
    metrics: dict[str, float]

    @property
    def was_cut_short(self) -> bool:
        return any(warning["code"] == "grid_cut_short" for warning in self.record["warnings"])

    @property
    def members(self) -> str:
        listed = (f"{each['classifier']} {each['weight']:.2f}" for each in self.record.get("members", ()))
        return ", ".join(listed) or self.record["classifier"]


def train_ours(service: Service, parts: Parts, **options: Any) -> Trained:
    service.server  # noqa: B018  Started before the clock.
    started = time.perf_counter()
    answer = service.upload("/v1/train", parts.training, target=parts.target, task=parts.task, **options)
    seconds = time.perf_counter() - started
    record = answer.json()
    metrics = service.upload(f"/v1/models/{record['id']}/evaluate", parts.held_out).json()["metrics"]
    loss = metrics["rmse" if parts.task == "regression" else "log_loss"]
    return Trained(Outcome(loss, seconds), record, metrics)


def train_autogluon(run: Run, parts: Parts) -> Outcome:
    """One run is enough, as it may take a minute."""
    contender = Contender(python_of("autogluon"))
    options = parts._asdict() | {"seconds": run.size(AUTOGLUON_SECONDS, 5), "folder": run.folder}
    try:
        contender.ask("prepare", "benchmarks.peers.autogluon_defaults:train", options)
        seconds = contender.ask("seconds_a_call", 1)
        return Outcome(float(contender.ask("quality")), seconds)
    finally:
        contender.stop()
