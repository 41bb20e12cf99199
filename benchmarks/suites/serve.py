"""One web worker on one core, with keys and metrics on, and wrk on another; the models take 30 features.
Latencies are under full load: 16 connections for one row, 2 for 1,000. Any answer but a 2xx is a failure."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import product

from benchmarks.load import Load, Meanwhile, repeating, sampling
from benchmarks.peer_servers import PEER_SERVERS, PeerServer, export_models, v2_request
from benchmarks.processes import move_to_core, on_core, two_cores, wait_until_quiet
from benchmarks.results import times
from benchmarks.run import Entrant, Run
from benchmarks.servers import CLASSIFIERS, Service
from benchmarks.tables import Table
from tests.server import wait_until

SIZES = {"one row": 1, "1,000 rows": 1000}
REFS = {"ID": ":1", "alias": "@live"}


def _predicting(
    service: Service,
    table: Table,
    count: int = 1,
    classifier: str = "logistic",
    form: str = "arrays",
    ref: str = "ID",
) -> Load:
    url = f"{service.server.url}/v1/models/{service.model(table, classifier)}{REFS[ref]}/predict"
    rows = table.rows(count, form)
    return Load(url, {"rows": rows}, len(rows), service.web_worker().pid, service.headers)


def _against_peers(run: Run, service: Service, table: Table) -> None:
    @cache
    def started(name: str) -> PeerServer:
        folder = export_models(table)
        with on_core(two_cores()[0]):
            return run.cleanup.enter_context(PEER_SERVERS[name](folder))

    def peer(name: str, count: int) -> Load:
        rows = table.rows(count)
        body = v2_request(rows) if name == "MLServer" else {"rows": rows}
        return Load(started(name).predict_url, body, len(rows), started(name).pid)

    def inferring(count: int) -> Load:
        url, rows = (
            f"{service.server.url}/v2/models/{service.model(table, 'logistic')}/infer",
            table.rows(count),
        )
        return Load(url, v2_request(rows), len(rows), service.web_worker().pid, service.headers)

    def invoking(count: int) -> Load:
        url = f"{service.server.url}/v1/models/{service.model(table, 'logistic')}/invocations"
        rows = table.rows(count)
        return Load(url, {"inputs": rows}, len(rows), service.web_worker().pid, service.headers)

    for size, count in SIZES.items():
        peers = {name: sampling(run, partial(peer, name, count)) for name in PEER_SERVERS}
        targets = [times(3, "FastAPI"), times(7, "MLServer")] if count == 1 else [times(3, "FastAPI")]
        run.compare(
            f"peers, {size}", sampling(run, partial(_predicting, service, table, count)), peers, targets
        )
        only_v2 = {"MLServer": peers["MLServer"]}
        run.compare(
            f"V2, {size}", sampling(run, partial(inferring, count)), only_v2, [times(3)] * (count == 1)
        )
        run.compare(f"MLflow, {size}", sampling(run, partial(invoking, count)), peers)

    def peer_on_objects() -> Load:
        url, rows = f"{started('FastAPI').predict_url}-objects", table.rows(1000, "objects")
        return Load(url, {"rows": rows}, len(rows), started("FastAPI").pid)

    ours = sampling(run, partial(_predicting, service, table, 1000, form="objects"))
    run.compare(
        "peers, 1,000 rows as objects", ours, {"FastAPI": sampling(run, peer_on_objects)}, [times(1.5)]
    )

    def alone(make: Callable[[], Load]) -> Entrant:
        return sampling(run, lambda: replace(make(), connections=1))

    peers = {name: alone(partial(peer, name, 1)) for name in PEER_SERVERS}
    run.compare("peers, one row, one connection", alone(partial(_predicting, service, table)), peers)


def _every_classifier(run: Run, service: Service, table: Table) -> None:
    for classifier, size, form, ref in product(CLASSIFIERS, SIZES, ("arrays", "objects"), REFS):
        if ref == "ID" or SIZES[size] == 1:  # finding the model is lost in the time of 1,000 rows
            load = partial(_predicting, service, table, SIZES[size], classifier, form, ref)
            run.compare(f"{classifier}, {size}, {form}, by {ref}", sampling(run, load, rounds=1))


def _prefixed_key(run: Run, service: Service, table: Table) -> None:
    def with_key(count: int, *options: str) -> Load:
        key = service.server.run("keys", "create", *options).strip()
        return replace(_predicting(service, table, count), headers={"Authorization": f"Bearer {key}"})

    for size, count in SIZES.items():
        ours = sampling(run, partial(with_key, count, "--prefix", "logistic-"))
        plain = sampling(run, partial(with_key, count))
        run.compare(f"a key with a prefix, {size}", ours, {}, [times(0.95)], {"no prefix": plain})


def _mixed_row(run: Run, service: Service, numeric: Table) -> None:
    mixed = Table.seeded(run, "mixed", 5000, numbers=20, categories=10)

    def mixed_load() -> Load:
        load = _predicting(service, mixed, form="objects")
        load.body["rows"][0] |= {"x0": None, "x3": None, "x21": None}
        return load

    numbers = {
        f"numbers as {form}": sampling(run, partial(_predicting, service, numeric, form=form))
        for form in ("arrays", "objects")
    }
    ours = sampling(run, mixed_load)
    run.compare("mixed row: an object with categories and nulls", ours, {}, [times(0.7)], numbers)


@contextmanager
def _running_job(service: Service, table: Table) -> Iterator[None]:
    """A search that keeps every core busy for far longer than the load lasts."""
    grid = {"C": [2.0**power for power in range(10)], "gamma": [2.0**-power for power in range(10)]}
    route, at_once = "/v1/classifiers/svm/cross-validate", {"Prefer": "respond-async"}
    answer = service.upload(route, table.file(), at_once, grid=grid, cv={"repeats": 50}, **table.roles)
    path = f"/v1/jobs/{answer.json()['id']}"
    try:
        wait_until(lambda: service.server.get(path).json()["progress"])
        yield
        if (status := service.server.get(path).json()["status"]) != "running":
            raise RuntimeError(f"The job did not outlast the load: it is {status}.")
    finally:
        service.server.post(f"{path}/cancel")
    wait_until_quiet(service.pid)


def _mixed_load(run: Run, table: Table) -> None:
    service = Service(run)  # its jobs may use every core; only its web worker is held to one
    large = Table.seeded(run, "upload", 200_000, numbers=30)

    def load() -> Load:
        move_to_core(service.web_worker(), two_cores()[0])
        return _predicting(service, table)

    def uploading() -> AbstractContextManager[None]:
        return repeating(partial(service.upload, "/v1/datasets", large.file()))

    conditions: dict[str, Meanwhile] = {
        "a job on every core": partial(_running_job, service, table),
        "45 MB uploads, one after another": uploading,
        "ten console pages a second": partial(repeating, partial(service.call, "GET", "/"), pause=0.1),
    }
    for name, meanwhile in conditions.items():
        targets = [times(0.7)] if "job" in name else []
        ours, idle = sampling(run, load, meanwhile=meanwhile), sampling(run, load)
        run.compare(f"mixed load: one row during {name}", ours, {}, targets, {"idle": idle})


def measure(run: Run) -> None:
    service, table = Service(run, one_core=True), Table.seeded(run, "numbers", 5000, numbers=30)
    _against_peers(run, service, table)
    _prefixed_key(run, service, table)
    _mixed_row(run, service, table)
    _every_classifier(run, service, table)
    _mixed_load(run, table)
