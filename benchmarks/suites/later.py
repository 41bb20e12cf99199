"""`POST /v1/train`, told only the target and the task, on public tables whose held-out rows came later or
from other people. A loss is log loss or RMSE. "Told" is a recorded run of 0.3.0 with the right `cv`, and
`staff` has a date that is no clock. AutoGluon is told no more than we are, and is held to 60 s a table."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from statistics import median

import pandas as pd
from scipy.stats import gmean

from benchmarks.held_out import Outcome, Parts, Trained, train_autogluon, train_ours
from benchmarks.public import public_file
from benchmarks.results import Result, at_most
from benchmarks.run import Run
from benchmarks.servers import Service

STRUCTURED = ("wages", "voices", "electricity", "flights", "hotel")
# amazon, like staff, has a column in doubt, for which a quick model is scored both ways.
UNSTRUCTURED = {"quality/churn": "churn", "quality/adult": "target", "quality/amazon": "ACTION"}
MOST_FACTOR = 1.25
MOST_OVER_TOLD = 1.0
OVER_A_CONSTANT = 1.02
MOST_CHANGE = 1.01
MOST_TIME = 1.1

Outcomes = Callable[[str], Outcome]  # by table


def _recorded(table: str) -> pd.Series:
    return pd.read_csv(public_file("later/index.csv"), index_col="table").loc[table]


def _parts(table: str) -> Parts:
    training, later = (public_file(f"later/{table}-{part}.csv.gz") for part in ("train", "later"))
    return Parts(training, later, _recorded(table).target, _recorded(table).task)


def _reported(trained: Trained) -> float:
    validation = trained.record["validation"]
    return validation["metrics"][validation["metric"]]


def _over(recorded: str, outcomes: Outcomes, tables: Sequence[str]) -> list[Result]:
    """The geometric mean of the real losses, as ratios to a recorded one."""
    ratios = [outcomes(table).loss / _recorded(table)[recorded] for table in tables]
    return [Result(float(gmean(ratios)), "x", ", ".join(f"{outcomes(table).loss:.5g}" for table in tables))]


def _worse_than_a_constant(outcomes: Outcomes, tables: Sequence[str]) -> list[Result]:
    worse = [table for table in tables if outcomes(table).loss > OVER_A_CONSTANT * _recorded(table).constant]
    return [Result(len(worse), "tables", ", ".join(worse))]


def _time_added(service: Service, parts: Callable[[], Parts], pairs: int) -> Iterator[Result]:
    """The time of a call that looks for a structure, over that of one which is told that there is none."""
    train_ours(service, parts())  # loads the compiled code
    ratios = []
    for _ in range(pairs):
        looking = train_ours(service, parts()).outcome.seconds
        told = train_ours(service, parts(), cv={"shuffle": True}).outcome.seconds
        ratios.append(looking / told)
    yield Result(median(ratios), "x")


def _unstructured_parts(table: str) -> Parts:
    if table == "staff":
        return _parts(table)
    training, held_out = (public_file(f"{table}-{part}.csv.gz") for part in ("train", "test"))
    return Parts(training, held_out, UNSTRUCTURED[table])


def measure(run: Run) -> None:
    service = Service(run)
    tables = STRUCTURED[: run.size(len(STRUCTURED), 2)]

    @cache
    def trained(table: str) -> Trained:
        return train_ours(service, _parts(table))

    def ours(table: str) -> Outcome:
        return trained(table).outcome

    @cache
    def autogluon(table: str) -> Outcome:
        return train_autogluon(run, _parts(table))

    def one_table(table: str) -> list[Result]:
        [result] = _over("told_real", ours, [table])
        scheme = trained(table).record["validation"]["scheme"]
        found = f"reported {_reported(trained(table)):.5g} on {scheme['kind']} by {scheme['column']}"
        return [result._replace(quality=f"{result.quality}, {found}, {trained(table).members}")]

    def factor() -> list[Result]:
        ratios = [ours(table).loss / _reported(trained(table)) for table in tables]
        return [Result(float(gmean([max(ratio, 1 / ratio) for ratio in ratios])), "x")]

    def beside_autogluon(name: str, figure: Callable, of_tables: Sequence[str], most: float) -> None:
        peers = {"autogluon": partial(figure, autogluon, of_tables)}
        run.compare(name, partial(figure, ours, of_tables), peers, [at_most(most)])

    for table in tables:
        peers = {"autogluon": partial(_over, "told_real", autogluon, [table])}
        run.compare(f"{table}: real loss over told", partial(one_table, table), peers)
    run.compare("all tables: factor between reported and real loss", factor, {}, [at_most(MOST_FACTOR)])
    beside_autogluon("all tables: real loss over told", partial(_over, "told_real"), tables, MOST_OVER_TOLD)
    beside_autogluon("all tables: over 2% worse than a constant", _worse_than_a_constant, tables, 0)
    beside_autogluon("staff: real loss over 0.3.0's", partial(_over, "default_real"), ["staff"], MOST_CHANGE)
    for table in [*UNSTRUCTURED, "staff"][: run.size(len(UNSTRUCTURED) + 1, 1)]:
        added = partial(_time_added, service, partial(_unstructured_parts, table), run.size(5, 1))
        run.compare(f"{table.removeprefix('quality/')}: time with looking", added, {}, [at_most(MOST_TIME)])
