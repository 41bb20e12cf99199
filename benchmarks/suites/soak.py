"""Logged predictions without pause, beside a cycle of the other calls, a refresh each minute and a webhook.
Each line is taken between two cycles, over all the service's processes. After the first third, memory and
file descriptors should stay flat. In the end every prediction should be logged, and every event delivered."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count, cycle
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.load import repeating
from benchmarks.operations import AS_CSV
from benchmarks.processes import MB, family, proportional_mb
from benchmarks.results import figure, print_heading, print_row, verdict
from benchmarks.run import Run
from benchmarks.servers import CLASSIFIERS, Service, new_server
from benchmarks.tables import Table
from tests.receiver import Receiver
from tests.server import wait_until

LINES = 12
FLAT = 1.05  # the last third's median over the middle third's
OUTCOMES_IN_A_CYCLE = 50


class Use(NamedTuple):
    memory: float
    web_worker_memory: float  # its private pages
    descriptors: int
    threads: int
    processes: int

    @classmethod
    def of(cls, service: Service) -> "Use":
        members = family(service.pid)
        descriptors = threads = 0
        for process in members:
            with suppress(psutil.NoSuchProcess):
                descriptors += process.num_fds()
                threads += process.num_threads()
        private = service.web_worker().memory_full_info().uss / MB
        return cls(proportional_mb(service.pid), private, descriptors, threads, len(members))


def _one_cycle(service: Service, table: Table, classifier: str) -> None:
    """Leaves no model or dataset behind, so that any growth is a leak."""
    file, route = table.file(), f"/v1/classifiers/{classifier}"
    dataset = service.upload("/v1/datasets", file).json()["id"]
    stored = {"dataset": dataset, **table.roles}
    record = service.call("POST", f"{route}/train", json=stored | {"name": "soak"}).json()
    service.call("POST", f"{route}/cross-validate", json=stored)
    model, alias = f"/v1/models/{record['id']}", "/v1/models/soak/aliases/live"
    service.call("PUT", alias, json={"version": record["version"]})
    explained = {"rows": table.rows(20, "objects"), "include": ["explanations"]}
    service.call("POST", "/v1/models/soak@live/predict", json=explained)
    service.upload(f"{model}/predict", file, AS_CSV)
    service.upload(f"{model}/evaluate", file)
    plot = service.call("GET", f"{model}/plots").json()["items"][0]["kind"]
    for page in (f"{model}/inspect", f"{model}/plots/{plot}.svg", "/", "/v1/models", "/v1/jobs", "/metrics"):
        service.call("GET", page)
    if (status := service.server.post(f"{model}/predict", json={"rows": [[1]]}).status_code) != 422:
        raise RuntimeError(f"A row that is too short got {status}.")
    for path in (alias, model, f"/v1/datasets/{dataset}"):
        service.call("DELETE", path)


def _logged_rows(service: Service, model: str) -> int:
    periods = service.call("GET", f"{model}/health").json()["periods"]
    return sum(sum(period["models"].values()) for period in periods)


def _monitor(service: Service, table: Table, model: str, cycles: int) -> None:
    """Make the calls with which an owner watches a logged model."""
    labels = table.frame[table.target].tolist()
    customers = range(cycles * OUTCOMES_IN_A_CYCLE, (cycles + 1) * OUTCOMES_IN_A_CYCLE)
    outcomes = [{"id": customer, table.target: labels[customer % len(labels)]} for customer in customers]
    service.call("GET", f"{model}/predictions", params={"id": customers[0], "include": "explanations"})
    service.call("POST", f"{model}/outcomes", json={"rows": outcomes})
    service.call("GET", f"{model}/health")
    service.upload(f"{model}/drift", table.file())
    service.call("GET", f"{model}/export.onnx")


def _events(service: Service) -> Iterator[dict[str, str]]:
    query = {"limit": 100}
    while True:
        page = service.call("GET", "/v1/events", params=query).json()
        yield from page["items"]
        if not page["next"]:
            return
        query["after"] = page["next"]


def _check_log(service: Service, model: str, sent: int) -> bool:
    with suppress(AssertionError):  # the last journal takes a few seconds to be sealed
        wait_until(lambda: _logged_rows(service, model) == sent, seconds=30, every=1)
    logged = _logged_rows(service, model)
    print(f"- {sent:,} predictions sent and {logged:,} logged; {verdict('the same', logged == sent)}")
    return logged == sent


def _check_refreshes(service: Service) -> bool:
    def endings() -> Counter[str]:
        actions = (event["action"] for event in _events(service))
        return Counter(action for action in actions if action.startswith("refresh."))

    with suppress(AssertionError):  # a short soak may end before the schedule's first turn
        wait_until(endings, seconds=150, every=1)
    counts = endings()
    finished = counts["refresh.finished"]
    failed = counts["refresh.failed"]
    is_met = finished > 0 and not failed
    print(f"- {finished:,} refreshes finished and {failed:,} failed; {verdict('some, and none', is_met)}")
    return is_met


def _check_deliveries(service: Service, receiver: Receiver) -> bool:
    recorded = {event["id"] for event in _events(service)}

    def delivered() -> set[str]:
        return recorded & {post["webhook-id"] for post in receiver.posts}

    with suppress(AssertionError):
        wait_until(lambda: delivered() == recorded, seconds=60, every=1)
    arrived = len(delivered())
    is_met = arrived == len(recorded)
    print(f"- {len(recorded):,} events recorded and {arrived:,} delivered; {verdict('the same', is_met)}")
    return is_met


def _print_growth(history: list[Use]) -> None:
    third = len(history) // 3
    for name in ("memory", "web_worker_memory", "descriptors"):
        values = [getattr(use, name) for use in history]
        growth = median(values[-third:]) / median(values[third:-third])
        flat = verdict(f"at most {FLAT}", growth <= FLAT)
        print(f"- Last third over middle third, {name.replace('_', ' ')}: {growth:.3f}; {flat}")


def measure(run: Run) -> None:
    if not run.wants("mixed calls"):
        return
    receiver = run.cleanup.enter_context(Receiver())
    service = Service(run, partial(new_server, run, env=receiver.environment))
    table = Table.seeded(run, "mixed", 2000, numbers=8, categories=4)
    rows = table.rows(len(table.frame), "objects")
    model = f"/v1/models/{service.model(table, 'logistic')}"
    service.call("PUT", f"{model}/log", json={"id": "id"})
    schedule = {"cron": "* * * * *", "alias": "live", "min_outcomes": OUTCOMES_IN_A_CYCLE}
    service.call("PUT", f"{model}/refresh/schedule", json=schedule)
    customers = count()

    def predict() -> None:
        customer = next(customers)
        row = rows[customer % len(rows)] | {"id": customer}
        row["x1"] += (customer + 1) * 1e-9  # a refresh is judged only on rows that training did not have
        service.call("POST", f"{model}@live/predict", json={"rows": [row]})

    seconds = 1 if run.quick else run.soak_minutes * 60
    classifiers = cycle(CLASSIFIERS)
    cycles = 0
    history = []
    print_heading(
        ("Minute", "Cycles", "Memory, MB", "Web worker, MB", "File descriptors", "Threads", "Processes")
    )
    start = time.monotonic()
    for line in range(1, run.size(LINES, quick=3) + 1):
        with repeating(predict):
            while cycles < line or time.monotonic() - start < seconds * line / LINES:
                _one_cycle(service, table, next(classifiers))
                _monitor(service, table, model, cycles)
                cycles += 1
        history.append(Use.of(service))
        print_row([f"{(time.monotonic() - start) / 60:.1f}", *map(figure, (cycles, *history[-1]))])
    print()
    checks = {
        "the log": _check_log(service, model, sent=next(customers)),
        "refreshes": _check_refreshes(service),
        "the webhook": _check_deliveries(service, receiver),
    }
    run.failures += [name for name, is_met in checks.items() if not is_met]
    _print_growth(history)
