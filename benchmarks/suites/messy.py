"""`POST /v1/train` on eight public tables with free-typed strings, many levels or a quantity to predict.
Each figure is a ratio of held-out log loss, or RMSE, to the better of one recorded run of CatBoost (500
iterations) and one of AutoGluon, so less is better. AutoGluon also runs here, held to 60 s a table and
without its neural networks."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

import pandas as pd
from scipy.stats import gmean

from benchmarks.held_out import Outcome, Parts, Trained, train_autogluon, train_ours
from benchmarks.public import public_file
from benchmarks.results import Result, at_most
from benchmarks.run import Run
from benchmarks.servers import Service

TABLES = (
    "midwest", "salaries", "open_payments", "california",
    "electricity", "flights", "insurance", "hotel_rates",
)  # fmt: skip
MEAN_RATIO = 0.98
WORST_RATIO = 1.10
MOST_SECONDS = 45

Outcomes = Callable[[str], Outcome]  # by table


def _recorded(table: str) -> pd.DataFrame:
    peers = pd.read_csv(public_file("messy/peers.csv"))
    return peers[(peers.table == table) & peers.method.isin(["catboost", "autogluon"])]


def parts_of(table: str) -> Parts:
    files = [public_file(f"messy/{table}-{part}.csv.gz") for part in ("train", "test")]
    described = _recorded(table).iloc[0]
    return Parts(files[0], files[1], described.target, described.task)


def _ratio(outcomes: Outcomes, tables: Sequence[str]) -> list[Result]:
    ratio = gmean([outcomes(table).loss / _recorded(table).loss.min() for table in tables])
    return [Result(float(ratio), "x", str(_seconds(outcomes, tables)[0]))]


def _seconds(outcomes: Outcomes, tables: Iterable[str]) -> list[Result]:
    return [Result(sum(outcomes(table).seconds for table in tables))]


def measure(run: Run) -> None:
    service = Service(run)
    tables = TABLES[: run.size(len(TABLES), 1)]

    def train(table: str) -> Trained:
        return train_ours(service, parts_of(table), cv={"shuffle": True})  # the tables were split at random

    @cache
    def trained(table: str) -> Trained:
        if not trained.cache_info().currsize:
            train(TABLES[0])  # loads the compiled code
        return train(table)

    def ours(table: str) -> Outcome:
        return trained(table).outcome

    @cache
    def autogluon(table: str) -> Outcome:
        return train_autogluon(run, parts_of(table))

    def one_table(table: str) -> list[Result]:
        [result] = _ratio(ours, [table])
        return [result._replace(quality=f"{result.quality}, {trained(table).members}")]

    def cut_short() -> list[Result]:
        return [Result(sum(trained(table).was_cut_short for table in tables), "tables")]

    for table in tables:
        peers = {"autogluon": partial(_ratio, autogluon, [table])}
        run.compare(f"{table}: loss", partial(one_table, table), peers, [at_most(WORST_RATIO)])
    for name, figure, most in (("geometric mean", _ratio, MEAN_RATIO), ("time", _seconds, MOST_SECONDS)):
        peers = {"autogluon": partial(figure, autogluon, tables)}
        run.compare(f"all tables: {name}", partial(figure, ours, tables), peers, [at_most(most)])
    run.compare("all tables: cut short by the time budget", cut_short, {}, [at_most(0)])
