"""Large files. Reading includes typing the columns and, on our side, building the matrix that a fit takes."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.contender import our_task, peer_task
from benchmarks.load import repeating
from benchmarks.operations import Operations
from benchmarks.processes import Peak
from benchmarks.results import Result, at_most, times
from benchmarks.run import Run
from benchmarks.servers import Service
from benchmarks.tables import TARGET, Table, customer_frame, message_frame, seeded_frame, timestamp_frame

PROBE_PAUSE_SECONDS = 0.005
STALL_SECONDS = 0.1
ENGINES = {"pandas": "c", "pyarrow engine": "pyarrow"}


def _reading(run: Run, table: Table, peers_named: Iterable[str] = ENGINES) -> None:
    def options(**more: str) -> dict[str, Any]:
        return {"path": table.file(), **more}

    peers = {
        name: peer_task(run, name, "script:read_csv", partial(options, engine=ENGINES[name]))
        for name in peers_named
    }
    ours = our_task(run, "reading:read_csv", partial(options, target=table.target))
    run.compare(f"read a 100 MB CSV of {table.name}", ours, peers)


def _thirds(frame: pd.DataFrame) -> pd.DataFrame:
    """Computed numbers, which pandas writes with all their digits."""
    return (frame / 3).assign(**{TARGET: frame[TARGET]})


def _scoring(run: Run) -> None:
    service = Service(run)
    training = Table.seeded(run, "training", 5000, numbers=12, categories=4)
    million = Operations(run, service, Table.seeded(run, "million", 1_000_000, numbers=12, categories=4))

    def worker_peak() -> list[Result]:
        task = million.scoring(training)
        peak = Peak(service.web_worker().pid)
        task.seconds_a_call(1)
        return [Result(peak.total_mb(), "MB", task.quality(), str(peak))]

    def latency(during: Callable[[], Any]) -> Iterator[Result]:
        route, body = f"/v1/models/{service.model(training, 'logistic')}/predict", {"rows": training.rows(1)}
        waits: list[float] = []

        def probe() -> None:
            start = time.perf_counter()
            service.call("POST", route, json=body)
            waits.append(time.perf_counter() - start)

        service.call("POST", route, json=body)
        with repeating(probe, PROBE_PAUSE_SECONDS):
            during()
        p50, p99 = np.percentile(waits, [50, 99])
        yield Result(max(waits), quality=f"p50 {Result(p50)}, p99 {Result(p99)} of {len(waits)}")

    run.compare("score a million rows: web worker's peak", worker_peak, {}, [at_most(1000)])
    run.compare("score a million rows: time", *million.score(training), [times(1)])
    run.compare(
        "score a million rows: slowest other prediction",
        lambda: latency(million.scoring(training).work),
        targets=[at_most(STALL_SECONDS)],
        baselines={"idle": partial(latency, partial(time.sleep, 1))},
    )


def measure(run: Run) -> None:
    _reading(run, Table.seeded(run, "numbers", 450_000, numbers=30))
    _reading(run, Table.seeded(run, "numbers, categories and gaps", 500_000, numbers=20, categories=10))
    _reading(
        run, Table(run, "17-digit numbers", lambda: _thirds(seeded_frame(run.size(170_000), numbers=30)))
    )
    _reading(run, Table(run, "categories and an identifier", lambda: customer_frame(run.size(520_000))))
    _reading(run, Table(run, "timestamps", lambda: timestamp_frame(run.size(1_400_000))))
    _reading(run, Table(run, "messages", lambda: message_frame(run.size(700_000))))
    spanning = Table(run, "messages with line ends", lambda: message_frame(run.size(700_000), ".\n"))
    _reading(run, spanning, ["pandas"])  # whose pyarrow engine fails on such a file
    _scoring(run)
