"""Logged predictions without pause, beside a cycle of the other calls. Each line is taken between two cycles,
over all the service's processes. After the first third, memory and file descriptors should stay flat."""

import time
from contextlib import suppress
from itertools import count, cycle
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.load import repeating
from benchmarks.operations import AS_CSV
from benchmarks.processes import family, proportional_mb
from benchmarks.results import figure, print_heading, print_row, verdict
from benchmarks.run import Run
from benchmarks.servers import CLASSIFIERS, Service
from benchmarks.tables import Table
from tests.server import wait_until

LINES = 12
FLAT = 1.05  # the last third's median over the middle third's


class Use(NamedTuple):
    memory: float
    descriptors: int
    threads: int
    processes: int

    @classmethod
    def of(cls, pid: int) -> "Use":
        members, descriptors, threads = family(pid), 0, 0
        for process in members:
            with suppress(psutil.NoSuchProcess):
                descriptors += process.num_fds()
                threads += process.num_threads()
        return cls(proportional_mb(pid), descriptors, threads, len(members))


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
    return sum(period["rows"] for period in service.call("GET", f"{model}/health").json()["periods"])


def _monitor(service: Service, table: Table, model: str, customer: int) -> None:
    """Make the calls with which an owner watches a logged model."""
    service.call("GET", f"{model}/predictions", params={"id": customer, "include": "explanations"})
    service.call("POST", f"{model}/outcomes", json={"rows": [{"id": customer, table.target: customer % 2}]})
    service.call("GET", f"{model}/health")
    service.upload(f"{model}/drift", table.file())
    service.call("GET", f"{model}/export.onnx")


def measure(run: Run) -> None:
    if not run.wants("mixed calls"):
        return
    service, table = Service(run), Table.seeded(run, "mixed", 2000, numbers=8, categories=4)
    model, [row], ids = f"/v1/models/{service.model(table, 'logistic')}", table.rows(1, "objects"), count()
    service.call("PUT", f"{model}/log", json={"id": "id"})

    def predict() -> None:
        service.call("POST", f"{model}@live/predict", json={"rows": [row | {"id": next(ids)}]})

    seconds = 1 if run.quick else run.soak_minutes * 60
    classifiers, cycles, history = cycle(CLASSIFIERS), 0, []
    print_heading(("Minute", "Cycles", "Memory, MB", "File descriptors", "Threads", "Processes"))
    start = time.monotonic()
    for line in range(1, run.size(LINES, quick=3) + 1):
        with repeating(predict):
            while cycles < line or time.monotonic() - start < seconds * line / LINES:
                _one_cycle(service, table, next(classifiers))
                _monitor(service, table, model, customer=cycles)
                cycles += 1
        history.append(Use.of(service.pid))
        print_row([f"{(time.monotonic() - start) / 60:.1f}", *map(figure, (cycles, *history[-1]))])
    third = len(history) // 3
    print()
    sent = next(ids)
    with suppress(AssertionError):  # the last journal takes a few seconds to be sealed
        wait_until(lambda: _logged_rows(service, model) == sent, seconds=30, every=1)
    logged = _logged_rows(service, model)
    print(f"- {sent:,} predictions sent and {logged:,} logged; {verdict('the same', logged == sent)}")
    for name in ("memory", "descriptors"):
        values = [getattr(use, name) for use in history]
        growth = median(values[-third:]) / median(values[third:-third])
        flat = verdict(f"at most {FLAT}", growth <= FLAT)
        print(f"- Last third over middle third, {name}: {growth:.3f}; {flat}")
