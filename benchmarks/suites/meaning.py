"""The accuracy of `POST /v1/train` on the test rows of banking77, whose short messages have 77 intents,
when it learns from a few examples of each intent, drawn at random, or from all 10,003."""

from functools import partial

import pandas as pd

from benchmarks.held_out import Parts, train_ours
from benchmarks.load import Load
from benchmarks.public import public_file
from benchmarks.results import Result, Target, at_most, verdict
from benchmarks.run import Run
from benchmarks.servers import Service, new_server

TARGET = "category"
ENCODER = "Xenova/all-MiniLM-L6-v2"
# The accuracy to reach, by the examples a class. None is all of them.
WITHOUT_ENCODER = {5: 0.62, 10: 0.745, 30: 0.845, None: 0.91}
WITH_ENCODER = {5: 0.77, 10: 0.84, 30: 0.895, None: 0.93}
MESSAGE = {"rows": [{"text": "My new card has still not arrived, what can I do?"}]}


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


def _latency(run: Run, service: Service) -> list[Result]:
    """Return the time that one caller waits for a message's answer, from a model that uses the encoder."""
    version = service.upload("/v1/train", _parts(run, 10).training, target=TARGET).json()
    assert "sentence_encoder" in version
    url = f"{service.server.url}/v1/models/{version['id']}/predict"
    load = Load(url, MESSAGE, 1, service.web_worker().pid, service.headers, connections=1)
    load.warm_up()
    return [Result(1 / load.sample(3).value)]


def measure(run: Run) -> None:
    with_encoder = Service(run, lambda: new_server(run, env={"CLASSIFYD_EMBEDDING_MODEL": ENCODER}))
    for title, service, targets in (
        ("without an encoder", Service(run), WITHOUT_ENCODER),
        ("with the encoder", with_encoder, WITH_ENCODER),
    ):
        for examples, least in list(targets.items())[: run.size(len(targets), 1)]:
            name = f"{examples or 'all'} examples a class, {title}"
            run.compare(name, partial(_accuracy, run, service, examples), {}, [_at_least(least)])
    run.compare("one message, with the encoder", partial(_latency, run, with_encoder), {}, [at_most(0.01)])
