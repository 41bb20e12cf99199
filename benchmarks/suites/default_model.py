"""What users really call. The model that /v1/train publishes for Adult is asked with JSON objects, beside
CatBoost behind FastAPI, on one core each with wrk on the other. Then a small training after a pause."""

import shutil
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import pandas as pd

from benchmarks.environments import ROOT
from benchmarks.load import Load, sampling
from benchmarks.peer_servers import PeerServer, fastapi
from benchmarks.processes import on_core, two_cores
from benchmarks.public import public_file
from benchmarks.results import Result, times
from benchmarks.run import Run
from benchmarks.servers import Service
from service.jobs.compute.pool import IDLE_SECONDS

# A name, the rows in a call, the connections, and the ratio that is wanted.
WORKLOADS = (
    ("one row, one connection", 1, 1, 2),
    ("one row, 16 connections", 1, 16, 5),
    ("1,000 rows", 1000, 2, 2),
)
TEAM = "risk-"


def _training_file() -> Path:
    return public_file("quality/adult-train.csv.gz")


def _target() -> str:
    peers = pd.read_csv(public_file("quality/peers.csv"))
    return peers.loc[peers["table"] == "adult", "target"].iloc[0]


def _rows(count: int) -> list[dict[str, object]]:
    table = pd.read_csv(public_file("quality/adult-test.csv.gz"), nrows=count).drop(columns=_target())
    return table.fillna("").to_dict("records")


def _serving(run: Run) -> None:
    service = Service(run, one_core=True)

    @cache
    def our_url() -> str:
        service.upload("/v1/train", _training_file(), name=f"{TEAM}adult", target=_target())
        return f"{service.server.url}/v1/models/{TEAM}adult/predict"

    @cache
    def peer() -> PeerServer:
        folder = run.folder / "catboost"
        folder.mkdir()
        shutil.copyfile(_training_file(), folder / "train.csv.gz")
        (folder / "target").write_text(_target())
        with on_core(two_cores()[0]):
            return run.cleanup.enter_context(fastapi(folder, "catboost_app"))

    def ours(count: int, connections: int) -> Load:
        body = {"rows": _rows(count)}
        return Load(our_url(), body, count, service.web_worker().pid, service.headers, connections)

    def theirs(count: int, connections: int) -> Load:
        return Load(peer().predict_url, {"rows": _rows(count)}, count, peer().pid, {}, connections)

    for name, count, connections, wanted in WORKLOADS:
        run.compare(
            f"Adult, {name}",
            sampling(run, partial(ours, count, connections)),
            {"CatBoost": sampling(run, partial(theirs, count, connections))},
            [times(wanted)],
        )


def _after_a_pause(run: Run) -> None:
    service = Service(run)

    def train() -> Result:
        began = time.perf_counter()
        service.upload("/v1/classifiers/logistic/train", ROOT / "examples" / "churn.csv", target="Churn")
        return Result(time.perf_counter() - began)

    def paused() -> Iterator[Result]:
        train()
        time.sleep(0 if run.quick else IDLE_SECONDS * 1.1)
        yield train()

    def warm() -> Iterator[Result]:
        for _ in range(5):
            yield train()

    run.compare("a small training after a minute's pause", paused, {}, [times(1 / 3)], {"warm": warm})


def measure(run: Run) -> None:
    _serving(run)
    _after_a_pause(run)
