"""Staying fresh, by replay over HTTP: each month is predicted, its outcomes are sent, and `refresh` is called
with `promote`. The first version comes from /v1/train with no hint. Figures are means over the months."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.public import public_file
from benchmarks.results import Result, at_most
from benchmarks.run import Run
from benchmarks.servers import Service

PATIENT = 600  # seconds of `time_budget`, so that the machine's pace does not shape the models


class Month(NamedTuple):
    rows: pd.DataFrame
    answers: dict[str, list]
    before: str  # the version in production
    after: str


def _replay(
    service: Service, name: str, history: pd.DataFrame, months: Iterable[pd.DataFrame], **options: object
) -> Iterator[Month]:
    model = f"/v1/models/{name}"
    dataset = service.call("POST", "/v1/datasets", data=history.to_csv(index=False)).json()["id"]
    request = {"dataset": dataset, "target": "y", "name": name, "time_budget": PATIENT, **options}
    service.call("POST", "/v1/train", json=request)
    service.call("PUT", f"{model}/aliases/production", json={"version": 1})
    service.call("PUT", f"{model}/log", json={"id": "row"})
    for number, rows in enumerate(months):
        rows = rows.assign(row=[f"{number}-{at}" for at in range(len(rows))])
        table = rows.drop(columns="y").to_csv(index=False)
        answers = service.call("POST", f"{model}@production/predict", data=table).json()
        service.call("POST", f"{model}/outcomes", data=rows[["row", "y"]].to_csv(index=False))
        found = service.call("POST", f"{model}/refresh", json={"promote": True}).json()
        yield Month(rows, answers, found["champion"], found["model" if found["promoted"] else "champion"])


def _log_loss(probabilities: list, outcomes: pd.Series) -> float:
    right = np.array(probabilities)[np.arange(len(outcomes)), outcomes]
    return float(-np.log(np.maximum(right, 1e-15)).mean())


def _electricity(run: Run, service: Service) -> None:
    @cache
    def replayed() -> list[Month]:
        stream = pd.read_csv(public_file("later/electricity-stream.csv.gz")).rename(columns={"class": "y"})
        month = stream["timestamp"].str[:7]
        later = [rows for _, rows in stream[month >= "1997-03"].groupby(month)][: run.size(21, quick=1)]
        history = stream[month < "1997-03"].tail(run.size(len(stream), quick=1500))
        return list(_replay(service, "electricity", history, later))

    def log_loss() -> list[Result]:
        losses = [_log_loss(month.answers["probabilities"], month.rows["y"]) for month in replayed()]
        promotions = sum(month.before != month.after for month in replayed())
        return [Result(float(np.mean(losses)), "", f"{promotions} promotions in {len(losses)} months")]

    def errors() -> list[Result]:
        shares = [np.mean(month.answers["predictions"] != month.rows["y"]) for month in replayed()]
        return [Result(100 * float(np.mean(shares)), "%")]

    run.compare("electricity: log loss", log_loss, {}, [at_most(0.56)])
    run.compare("electricity: errors", errors, {}, [at_most(26)])


def _steady(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 5)).round(3), columns=list("abcde"))
    score = frame["a"] + frame["b"] * frame["c"] + np.sin(2 * frame["d"])
    return frame.assign(y=(score + random.logistic(size=rows) > 0).astype(int))


def _unchanging(run: Run, service: Service) -> list[Result]:
    """A promotion is wrong if the new version has the higher log loss on 50,000 further rows."""
    judges = _steady(run.size(50_000), 0)
    table = judges.to_parquet()

    def true_loss(version: str) -> float:
        return service.call("POST", f"/v1/models/{version}/evaluate", data=table).json()["metrics"][
            "log_loss"
        ]

    months: list[Month] = []
    for stream in range(1, run.size(5, quick=1) + 1):
        later = [_steady(300, 100 * stream + month) for month in range(run.size(8, quick=1))]
        months += _replay(service, f"steady-{stream}", _steady(1000, stream), later)
    promoted = [month for month in months if month.before != month.after]
    wrong = sum(true_loss(month.after) > true_loss(month.before) for month in promoted)
    return [
        Result(100 * wrong / len(months), "%", f"{wrong} of {len(promoted)} promotions in {len(months)} runs")
    ]


def _prices(first: int, days: int) -> pd.DataFrame:
    """Ten sales a day, of a price whose dependence on the size grows by the month."""
    random = np.random.default_rng(first)
    day = first + np.arange(10 * days) // 10
    size, age = random.uniform(1, 3, (2, len(day))).round(3)
    price = 100 * size * (1 + day / 365) - 20 * age + random.normal(0, 10, len(day))
    sold = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"date": sold, "size": size, "age": age, "y": price.round(2)})


def _quantity(run: Run, service: Service) -> list[Result]:
    later = [_prices(180 + 30 * month, 30) for month in range(run.size(8, quick=1))]
    fresh, stale = [], []
    for month in _replay(service, "prices", _prices(0, 180), later, task="regression"):
        fresh.append(np.sqrt(np.mean((month.answers["predictions"] - month.rows["y"]) ** 2)))
        first = service.call("POST", "/v1/models/prices:1/evaluate", data=month.rows.to_csv(index=False))
        stale.append(first.json()["metrics"]["rmse"])
    return [Result(float(np.mean(fresh)), "", f"never refreshed: {np.mean(stale):.3g}")]


def measure(run: Run) -> None:
    service = Service(run)
    _electricity(run, service)
    run.compare(
        "unchanging stream: a worse version promoted", partial(_unchanging, run, service), {}, [at_most(5)]
    )
    run.compare("a drifting price: RMSE", partial(_quantity, run, service))
