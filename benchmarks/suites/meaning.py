"""The accuracy of `POST /v1/train` on the test rows of banking77, whose short messages have 77 intents,
when it learns from a few examples of each intent, drawn at random, or from all 10,003."""

from functools import partial

import pandas as pd

from benchmarks.held_out import Parts, train_ours
from benchmarks.public import public_file
from benchmarks.results import Result, Target, verdict
from benchmarks.run import Run
from benchmarks.servers import Service

TARGET = "category"
# The accuracy to reach by words and characters alone, by the examples a class. None is all of them.
LEAST_ACCURACY = {5: 0.62, 10: 0.745, 30: 0.845, None: 0.91}


def _parts(run: Run, examples: int | None) -> Parts:
    training = public_file("tables/banking77-train.csv.gz")
    if examples:
        drawn = pd.read_csv(training).sample(frac=1, random_state=0).groupby(TARGET).head(examples)
        training = run.folder / f"banking77-{examples}.csv"
        drawn.to_csv(training, index=False)
    return Parts(training, public_file("tables/banking77-test.csv.gz"), TARGET)


def _accuracy(run: Run, service: Service, examples: int | None) -> list[Result]:
    trained = train_ours(service, _parts(run, examples))
    remarks = [f"log loss {trained.outcome.loss:.3f}", f"{trained.outcome.seconds:.1f} s", trained.members]
    if trained.was_cut_short:
        remarks.append("cut short")
    return [Result(100 * trained.metrics["accuracy"], "%", ", ".join(remarks))]


def _at_least(accuracy: float) -> Target:
    return lambda ours, _: verdict(f"at least {accuracy:.1%}", ours.value >= 100 * accuracy)


def measure(run: Run) -> None:
    service = Service(run)
    for examples, least in list(LEAST_ACCURACY.items())[: run.size(len(LEAST_ACCURACY), 1)]:
        name = f"{examples or 'all'} examples a class, without an encoder"
        run.compare(name, partial(_accuracy, run, service, examples), {}, [_at_least(least)])
