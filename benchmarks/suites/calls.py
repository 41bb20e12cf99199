"""Whole HTTP calls on a warm service, beside the obvious pandas + scikit-learn script in a warm process.
The classifier is logistic unless named, and train has `cv` false; its quality is the accuracy on 500 of the
training rows. The script is stopped after 15 s. A warm service keeps freed memory, so read its peak."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from benchmarks.contender import our_task
from benchmarks.operations import Operations, Pair
from benchmarks.processes import MB, Peak
from benchmarks.results import Peers, Result, at_most, times
from benchmarks.run import Run
from benchmarks.servers import CLASSIFIERS, Service
from benchmarks.tables import FORMATS, Table
from benchmarks.task import Task

KERNEL_BUDGET_MB = 256
CLIENT_SLOWDOWN = 1.2
BRIEF_SECONDS = 0.1


def _twice_unless_brief(ours: Result, peers: Peers) -> str:
    """Set no target for a brief call, which is mostly the queueing and syncing that a script does without."""
    return "" if ours.value < BRIEF_SECONDS else times(2)(ours, peers)


def _other_calls(calls: Operations) -> Iterator[tuple[str, Pair]]:
    yield "cross-validate", calls.cross_validate()
    yield "compare logistic, tree and lda", calls.compare()
    yield "evaluate", calls.evaluate()
    yield "explanations", calls.explain()
    yield "store a dataset", calls.store_dataset()
    yield "batch scoring", calls.score()


def _other_formats(calls: Operations) -> Iterator[tuple[str, Pair]]:
    yield "format multipart, train", calls.train("logistic", form=True)
    for extension in FORMATS[1:]:
        yield f"format {extension}, train", calls.train("logistic", extension)


def _every_call(run: Run, service: Service) -> None:
    iris = Operations(run, service, Table.public(run, "iris", "published/iris.csv", "Species"))
    run.compare(
        "iris: train with default validation", *iris.train("logistic", validate=True), [at_most(0.15)]
    )
    unused = ("PassengerId", "Name", "Ticket", "Cabin")
    seeded = (
        Table.seeded(run, "usual 5k", 5000, numbers=8, categories=4),
        Table.seeded(run, "tenfold 50k", 50_000, numbers=8, categories=4),
    )
    tables = (
        Table.public(run, "titanic 891", "tables/titanic.csv", "Survived", unused),
        Table.public(run, "telco 7k", "tables/Telco-Customer-Churn.csv", "Churn", ("customerID",)),
        *seeded,
    )
    for table in (*tables, Table.public(run, "adult 33k", "tables/adult-train.csv", "target")):
        calls = Operations(run, service, table)
        for classifier in CLASSIFIERS:
            run.compare(f"{table.name}: train {classifier}", *calls.train(classifier), [_twice_unless_brief])
    for pairs, chosen in ((_other_calls, tables), (_other_formats, seeded)):
        for table in chosen:
            for name, pair in pairs(Operations(run, service, table)):
                run.compare(f"{table.name}: {name}", *pair, [_twice_unless_brief])


def _exports(run: Run, service: Service) -> None:
    table = Table.seeded(run, "export", 30_000, numbers=8, categories=4)

    def exporting(classifier: str, params: dict[str, int]) -> Iterator[Result]:
        route = f"/v1/classifiers/{classifier}/train"
        record = service.upload(route, table.file(), params=params, cv=False, **table.roles).json()
        download = partial(service.call, "GET", f"/v1/models/{record['id']}/export.onnx")
        return service.timings(Task(download, lambda answer: f"{len(answer.content) / MB:.1f} MB"))

    for classifier, size in {"boosting": "rounds", "forest": "trees"}.items():
        ours = partial(exporting, classifier, {size: 500})
        run.compare(f"export {classifier} of 500 trees, from 30k rows", ours)


def _client(run: Run, service: Service) -> None:
    table = Table.seeded(run, "client", 1000, numbers=30)

    def options(count: int) -> dict[str, Any]:
        server, ref = service.server, f"{service.model(table, 'logistic')}:1"
        return {"url": server.url, "key": server.key, "ref": ref, "rows": table.rows(count, "objects")}

    for size, count in {"one row": 1, "1,000 rows": 1000}.items():
        client = our_task(run, "client:through_client", partial(options, count))
        bare = our_task(run, "client:through_requests", partial(options, count), name="requests")
        run.compare(f"client: {size}", client, {}, [times(round(1 / CLIENT_SLOWDOWN, 2))], {"requests": bare})


def _job_memory(run: Run) -> None:
    """Over a fresh service's idle size, so what an earlier job left behind counts against a later one."""
    service, columns = Service(run), 50
    watch = cache(lambda: Peak(service.pid))

    def growth(table: Table, classifier: str) -> list[Result]:
        watch().restart()
        service.model(table, classifier)
        if not watch().is_whole():
            raise RuntimeError("The job's process was replaced, so its peak is unknown.")
        return [Result(watch().growth_mb(), "MB")]

    for classifier in sorted(CLASSIFIERS, key=lambda name: name == "svm"):
        rows, budget = (20_000, KERNEL_BUDGET_MB) if classifier == "svm" else (200_000, 0)
        table = Table.seeded(run, f"memory {rows}", rows, numbers=columns)
        target = at_most(4 * rows * columns * 8 / MB + budget)
        name = f"job memory: {classifier}, {rows // 1000}k x {columns}"
        run.compare(name, partial(growth, table, classifier), {}, [target])


def measure(run: Run) -> None:
    service = Service(run)
    _every_call(run, service)
    _exports(run, service)
    _client(run, service)
    _job_memory(run)
