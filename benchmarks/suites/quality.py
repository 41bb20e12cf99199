"""The accuracy of `POST /v1/train` and of boosting, with their defaults, on twelve public tables. Each figure
is a ratio to CatBoost's defaults (500 iterations) on the same held-out rows, so less is better. Error is
1 - AUC for two classes, else the error rate. CatBoost's time is that of its default 1,000 iterations."""

import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.contender import Contender
from benchmarks.environments import python_of
from benchmarks.public import public_file
from benchmarks.results import Result, at_most, times
from benchmarks.run import Run
from benchmarks.servers import Service

TABLES = (
    "titanic", "vehicle", "credit_g", "hpc", "churn", "bank",
    "phoneme", "sms_spam", "telco", "lending", "adult", "amazon",
)  # fmt: skip
ROUTES = {"/v1/train": "/v1/train", "boosting": "/v1/classifiers/boosting/train?cv=false"}
TARGETS = {"/v1/train": 0.95, "boosting": 1.02}
WORST_LOG_LOSS = 1.15


class Score(NamedTuple):
    log_loss: float  # as a ratio to CatBoost's
    error: float
    reported: float  # the version's own log loss, as a ratio to the held-out one
    seconds: float
    model: str


def _catboost(table: str) -> pd.Series:
    return pd.read_csv(public_file("quality/peers.csv"), index_col=["table", "method"]).loc[table, "catboost"]


def _score(service: Service, table: str, route: str) -> Score:
    peer, test = _catboost(table), public_file(f"quality/{table}-test.csv.gz")
    service.server  # noqa: B018  Started before the clock.
    started = time.perf_counter()
    record = service.upload(route, public_file(f"quality/{table}-train.csv.gz"), target=peer.target).json()
    seconds = time.perf_counter() - started
    probabilities = np.array(
        service.upload(f"/v1/models/{record['id']}/predict", test).json()["probabilities"]
    )
    labels = pd.read_csv(test, dtype=str, keep_default_na=False)[peer.target].str.strip()
    truth = labels.map([str(label) for label in record["classes"]].index)
    binary, loss = len(record["classes"]) == 2, log_loss(truth, probabilities)
    error = (
        1 - roc_auc_score(truth, probabilities[:, 1]) if binary else np.mean(probabilities.argmax(1) != truth)
    )
    reported = record["validation"]["metrics"]["log_loss"] if record["validation"] else np.nan
    members = ", ".join(f"{each['classifier']} {each['weight']:.2f}" for each in record.get("members", ()))
    return Score(
        loss / peer.log_loss, error / peer.error, reported / loss, seconds, members or record["classifier"]
    )


def _catboost_seconds(tables: tuple[str, ...]) -> Iterator[Result]:
    """One run is enough: it takes minutes."""
    contender, seconds = Contender(python_of("libraries")), 0.0
    try:
        for table in tables:
            options = {
                "path": public_file(f"quality/{table}-train.csv.gz"),
                "target": _catboost(table).target,
            }
            contender.ask("prepare", "benchmarks.peers.catboost_defaults:train", options)
            seconds += contender.ask("seconds_a_call", 1)
    finally:
        contender.stop()
    yield Result(seconds)


def measure(run: Run) -> None:
    service, tables = Service(run), TABLES[: run.size(len(TABLES), 2)]

    @cache
    def score(name: str, table: str) -> Score:
        if not score.cache_info().currsize:
            _score(service, TABLES[0], ROUTES["/v1/train"])  # loads the compiled code
        return _score(service, table, ROUTES[name])

    def one_table(name: str, table: str) -> list[Result]:
        found = score(name, table)
        return [
            Result(found.log_loss, "x", f"error {found.error:.3f} x, {found.seconds:.1f} s, {found.model}")
        ]

    def overall(name: str, field: str, combine: Callable = gmean, unit: str = "x") -> list[Result]:
        return [Result(combine([getattr(score(name, table), field) for table in tables]), unit)]

    for table in tables:
        run.compare(
            f"/v1/train: {table}, log loss",
            partial(one_table, "/v1/train", table),
            {},
            [at_most(WORST_LOG_LOSS)],
        )
    for name, target in TARGETS.items():
        for field in ("log_loss", "error"):
            title = f"{name}: {field.replace('_', ' ')}, geometric mean"
            run.compare(title, partial(overall, name, field), {}, [at_most(target)])
    run.compare("/v1/train: reported log loss over held-out", partial(overall, "/v1/train", "reported"))
    peers = {"catboost": partial(_catboost_seconds, tables)}
    run.compare(
        "/v1/train: total time", partial(overall, "/v1/train", "seconds", sum, "s"), peers, [times(2)]
    )
