"""Drift and challenges on rows as they really come: the same customers again and again, days that differ,
many levels, a rare class, and outcomes for only some rows. These are shares of trials, not times."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks import population
from benchmarks.results import Result, at_most
from benchmarks.run import Run
from benchmarks.servers import Service
from benchmarks.tables import TARGET

Draw = Callable[[int], pd.DataFrame]  # from a seed
TRIALS = 200


def _labelled(frame: pd.DataFrame) -> pd.DataFrame:
    noise = np.random.default_rng(len(frame)).logistic(size=len(frame))
    return frame.assign(**{TARGET: (frame["age"] - 45) / 8 + noise > 0})


def _repeated(customers: int, times: int, change: str | None, seed: int) -> pd.DataFrame:
    """Customers who are scored every day, and whose tenure creeps up meanwhile."""
    frame = population.window(customers, seed, change).assign(customer=np.arange(customers))
    return pd.concat([frame.assign(tenure=frame["tenure"] + day / 1000) for day in range(times)])


def _days(first: int, days: int, rows: int, change: str | None, seed: int) -> pd.DataFrame:
    """Rows of days on each of which all charges are higher or lower together."""
    frame = population.window(rows, seed, change)
    day = np.arange(rows) * days // rows
    frame["charges"] += np.random.default_rng([seed, 1]).normal(0, 10, days)[day]
    return frame.assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(first + seed + day, "D"))


def _stores(rows: int, stores: int, seed: int) -> pd.DataFrame:
    store = np.random.default_rng([seed, 1]).integers(stores, size=rows)
    return population.window(rows, seed).assign(store=[f"S{number}" for number in store])


def _drift(run: Run, service: Service) -> None:
    training = {
        "customers": partial(population.reference, 1000),
        "days": partial(_days, 0, 200, 10_000, None, 0),
        "stores": partial(_stores, 2000, 300, 0),
    }

    @cache
    def route(name: str) -> str:
        table = _labelled(training[name]()).to_parquet()
        service.call("POST", f"/v1/classifiers/logistic/train?target={TARGET}&name={name}", data=table)
        return f"/v1/models/{name}/drift"

    def errors(name: str, draw: Draw, column: str | None, **options: str) -> list[Result]:
        """Return the share of reports that miss the column, or without one that flag anything."""
        wrong, count = 0, run.size(TRIALS, quick=3)
        for seed in range(1, count + 1):
            report = service.call("POST", route(name), data=draw(seed).to_parquet(), params=options).json()
            flagged = [each["name"] for each in report["columns"] if each["drifted"]]
            wrong += column not in flagged if column else report["drifted"]
        return [Result(100 * wrong / count, "%", f"{wrong} of {count}")]

    def copies(seed: int) -> pd.DataFrame:
        return pd.concat([population.window(100, seed)] * 30)

    unchanged = {
        "100 customers, 30 times each": partial(
            errors, "customers", partial(_repeated, 100, 30, None), None, groups="customer"
        ),
        "100 rows, 30 times each, with no ID": partial(errors, "customers", copies, None),
        "one of days that differ": partial(errors, "days", partial(_days, 200, 1, 1000, None), None),
        "a month of days that differ": partial(errors, "days", partial(_days, 200, 30, 3000, None), None),
        "300 stores": partial(errors, "stores", partial(_stores, 5000, 300), None),
    }
    for name, entrant in unchanged.items():
        run.compare(f"false alarms: {name}", entrant, {}, [at_most(2)])
    changed = {"300 stores, then one": partial(errors, "stores", partial(_stores, 500, 1), "store")}
    for change, (column, _) in population.CHANGES.items():
        customers = partial(_repeated, 1000, 5, change)
        changed[f"1,000 customers, 5 times each: {change}"] = partial(
            errors, "customers", customers, column, groups="customer"
        )
        changed[f"one day's 1,000 rows: {change}"] = partial(
            errors, "days", partial(_days, 200, 1, 1000, change), column
        )
    for name, entrant in changed.items():
        run.compare(f"missed: {name}", entrant, {}, [at_most(5)])


def _two_views(rows: int, offset: float, seed: int) -> pd.DataFrame:
    """Each of two columns shows the signal through noise of its own, so their models are equally good."""
    signal, first, second, noise = np.random.default_rng(seed).normal(size=(4, rows))
    return pd.DataFrame({"a": signal + first / 2, "b": signal + second / 2, TARGET: signal + noise > offset})


def _equal_challenges(run: Run, service: Service, offset: float, draw: Draw, **options: str) -> list[Result]:
    for column in "ab":  # trained on the same numbers
        training = _two_views(20_000, offset, 0)[["a", TARGET]].rename(columns={"a": column}).to_parquet()
        service.call("POST", f"/v1/classifiers/logistic/train?target={TARGET}&name={column}", data=training)
    better, count = 0, run.size(TRIALS, quick=3)
    for seed in range(1, count + 1):
        found = service.call(
            "POST", "/v1/models/a/challenge?champion=b", data=draw(seed).to_parquet(), params=options
        )
        better += found.json()["verdict"] == "better"
    return [Result(100 * better / count, "%", f"{better} of {count}")]


def _partial_outcomes(run: Run, service: Service) -> list[Result]:
    """Only the rows that a healthy model flags get outcomes."""
    training = _labelled(population.reference(1000)).to_parquet()
    service.call("POST", f"/v1/classifiers/logistic/train?target={TARGET}&name=loans", data=training)
    service.call("PUT", "/v1/models/loans/log", json={"id": "loan"})
    short, count = 0, run.size(50, quick=2)
    for seed in range(1, count + 1):
        since = pd.Timestamp.now("UTC").isoformat()
        rows = _labelled(population.window(2000 + seed, seed))
        rows["loan"] = [f"{seed}-{number}" for number in range(len(rows))]
        flagged = service.call("POST", "/v1/models/loans/predict", data=rows.to_parquet()).json()[
            "predictions"
        ]
        service.call(
            "POST",
            "/v1/models/loans/outcomes",
            data=rows.loc[np.equal(flagged, "true"), ["loan", TARGET]].to_parquet(),
        )
        health = service.call("GET", "/v1/models/loans/health", params={"since": since, "every": "month"})
        short += health.json()["periods"][-1]["falls_short"]
    return [Result(100 * short / count, "%", f"{short} of {count}")]


def measure(run: Run) -> None:
    service = Service(run)
    _drift(run, service)

    def customers(seed: int) -> pd.DataFrame:
        frame = _two_views(100, 0, seed).assign(customer=np.arange(100))
        return pd.concat([frame.assign(a=frame["a"] + month / 1000) for month in range(12)])

    rare = 3.84  # which one row in 300 exceeds
    equal = partial(_equal_challenges, run, service)
    for name, entrant in {
        "100 customers of 12 rows": partial(equal, 0, customers, groups="customer"),
        "one positive in 300, on 300 rows": partial(equal, rare, partial(_two_views, 300, rare)),
        "one positive in 300, on 6,000 rows": partial(equal, rare, partial(_two_views, 6000, rare)),
        "1,000 independent rows": partial(equal, 0, partial(_two_views, 1000, 0)),
    }.items():
        run.compare(f"challenge of equals called better: {name}", entrant, {}, [at_most(5)])
    flagged_only = partial(_partial_outcomes, run, service)
    run.compare("healthy, with outcomes of flagged rows only: falls short", flagged_only, {}, [at_most(2)])
