"""After a release. The rates count the time that the log then takes to seal what it was sent. Ten million
rows are one-row calls over 30 days, of 19 columns and an ID; a tenth have outcomes. Drift has 10 columns."""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks import population
from benchmarks.contender import Contender, peer_task
from benchmarks.environments import python_of
from benchmarks.load import Load
from benchmarks.results import Result, at_most, times
from benchmarks.run import Entrant, Run
from benchmarks.servers import Service
from benchmarks.tables import TARGET, Table, customer_frame
from benchmarks.task import Task
from service.operations.serving.served_model import ServedModel
from service.settings import MB, Settings
from service.store import Store
from service.store.prediction_log import records, segments
from service.store.prediction_log.catalogue import DAY, Source, now
from service.store.prediction_log.journal_format import JournalReader, Rows, encoded
from service.tables import Limits, Reading, frame_of, read_file

PEERS = ("Evidently", "NannyML")
SAMPLE_SECONDS = 2
DAYS = 30


def _rates(run: Run) -> None:
    service = Service(run, one_core=True)

    def entrant(table: Table, count: int, has_ids: bool, is_logged: bool) -> Iterator[Result]:
        model = f"/v1/models/{service.model(table, 'logistic')}"
        rows = table.rows(count, "objects" if has_ids else "arrays")
        rows = [row | {"customer": f"C-{at}"} for at, row in enumerate(rows)] if has_ids else rows
        url, worker = f"{service.server.url}{model}/predict", service.web_worker().pid
        load = Load(url, {"rows": rows}, len(rows), worker, service.headers)
        for _ in range(run.size(3, quick=1)):
            settings = {"id": "customer"} if has_ids else {}
            service.call(
                "PUT" if is_logged else "DELETE", f"{model}/log", json=settings if is_logged else None
            )
            load.warm_up()
            sample, start = load.sample(SAMPLE_SECONDS), time.perf_counter()
            service.call("GET", f"{model}/predictions?until=2000-01-01")
            yield sample._replace(value=sample.value / (1 + (time.perf_counter() - start) / SAMPLE_SECONDS))

    numbers = Table.seeded(run, "numbers", 5000, numbers=30)
    customers = Table(run, "customers", lambda: customer_frame(5000), exclude=("customer",))
    for size, count, share in (("one row", 1, 0.7), ("1,000 rows", 1000, 0.5)):
        for form, table in (
            ("30 numbers as arrays", numbers),
            ("19 columns and an ID as objects", customers),
        ):
            samples = partial(entrant, table, count, table is customers)
            off = {"log off": partial(samples, False)}
            run.compare(f"log on: {size}, {form}", partial(samples, True), {}, [times(share)], off)


def _fill_log(run: Run, service: Service, name: str) -> None:
    """Write a month of calls through the log's own code, since a server logs only at the present time."""
    day = Table(run, "a day", lambda: customer_frame(run.size(10_000_000 // DAYS + 1)))
    settings, random, ids = Settings(data_dir=service.server.data_dir), np.random.default_rng(0), []
    with closing(Store(settings)) as store:
        model = ServedModel.load(store, name)
        frame = frame_of(read_file(day.file("parquet"), Reading(), Limits.of(settings)), model.schema)
        answers, rows = model.fitted.predict(frame)[:2], len(frame)
        call = records.Answered(model.layout, frame, *answers, 0.5, ["live"], [""], None)
        [(_, template)] = JournalReader(BytesIO(encoded(call, "customer", 0, True)), 0, None)
        revision, _ = store.log.running()
        for number in range(DAYS):
            start = now() - (DAYS - number) * DAY
            names = [f"C-{id}" for id in (number * rows + random.permutation(rows) + 10**7).tolist()]
            digits = random.bytes(16 * rows).hex()
            columns = {
                "time": pa.array(np.sort(random.integers(start, start + DAY, rows)), records.TIME),
                "request_id": pa.array([digits[at : at + 32] for at in range(0, len(digits), 32)]),
                "id": pa.array(names),
                "key": pa.array(records.keys_of(names)),
            }
            table = template
            for column, values in columns.items():
                table = table.set_column(table.schema.get_field_index(column), column, values)
            source = Source(name, f"{name}.{number}", revision)
            segments.add(store, source, lambda _, table=table: [Rows("customer", table)])
            ids += names[::10]
    labels = np.tile(day.frame[TARGET][::10], DAYS)
    outcomes = Table(run, "outcomes", lambda: pd.DataFrame({"customer": ids, TARGET: labels}))
    service.upload(f"/v1/models/{name}/outcomes", outcomes.file("parquet"))


def _large_log(run: Run) -> None:
    service = Service(run)

    @cache
    def model() -> str:
        name = service.model(
            Table(run, "customers", lambda: customer_frame(5000), exclude=("customer",)), "logistic"
        )
        service.call("PUT", f"/v1/models/{name}/log", json={"id": "customer"})
        service.call("DELETE", f"/v1/models/{name}/log")  # so that no gauges are worked out beside the timing
        _fill_log(run, service, name)
        service.call("GET", f"/v1/models/{name}/health?since=2100-01-01")
        return f"/v1/models/{name}"

    def asking(path: str, key: str) -> Entrant:
        def timings() -> Iterator[Result]:
            call = partial(service.call, "GET", model() + path)
            call()  # which compiles the matching of outcomes
            return service.timings(Task(call, lambda answer: f"{len(answer.json()[key])} {key}"))

        return timings

    def size() -> list[Result]:
        model()
        return [
            Result(sum(path.stat().st_size for path in service.server.data_dir.rglob("*.parquet")) / MB, "MB")
        ]

    run.compare(
        "ten million rows: find an ID", asking("/predictions?id=C-10000010", "items"), {}, [at_most(2)]
    )
    run.compare("ten million rows: 30 days of health", asking("/health", "periods"), {}, [at_most(5)])
    run.compare("ten million rows: size", size, {}, [at_most(1000)])


def _drift(run: Run) -> None:
    service = Service(run)

    @cache
    def route(rows: int) -> str:
        frame = population.reference(rows)
        labelled = frame.assign(**{TARGET: frame["age"] + 10 * np.sin(frame["balance"]) > 45})
        return (
            f"/v1/models/{service.model(Table(run, f'reference {rows}', lambda: labelled), 'logistic')}/drift"
        )

    def flagged(rows: int, content: bytes) -> set[str]:
        columns = service.call("POST", route(rows), data=content).json()["columns"]
        return {column["name"] for column in columns if column["drifted"]}

    @cache
    def peer(library: str) -> Contender:
        run.cleanup.callback((contender := Contender(python_of(library.lower()))).stop)
        return contender

    def trials(rows: int, ours: int, theirs: int, change: str | None) -> list[Result]:
        """Return our share of errors, with the peers' shares of flagged windows beside it."""
        ours, theirs = run.size(ours, quick=3), run.size(theirs, quick=1)
        share = population.flagged_share(lambda frame: flagged(rows, frame.to_parquet()), rows, ours, change)
        notes = [f"flags {share:.1%} of {ours}"]
        for library in () if run.ours_only else PEERS:
            options = {"library": library, "rows": rows, "count": theirs, "change": change}
            peer(library).ask("prepare", "benchmarks.peers.drift:trials", options)
            peer(library).ask("seconds_a_call", 1)
            notes.append(f"{library} {peer(library).ask('quality')}")
        return [Result(100 * (1 - share if change else share), "%", "; ".join(notes))]

    large = run.size(100_000)
    for rows, ours, theirs in ((100, 500, 10), (1000, 500, 10), (large, 50, 2)):
        run.compare(
            f"false alarms at {rows:,} rows", partial(trials, rows, ours, theirs, None), {}, [at_most(2)]
        )
    for change in population.CHANGES:
        run.compare(
            f"missed at 1,000 rows: {change}", partial(trials, 1000, 100, 2, change), {}, [at_most(5)]
        )

    million = Table(run, "million", lambda: population.window(run.size(1_000_000), 1, "another unit"))

    def ours_on_a_million() -> Iterator[Result]:
        work = partial(flagged, large, million.file("parquet").read_bytes())
        route(large)
        return service.timings(Task(work, lambda names: f"flags {sorted(names)}"))

    def options(library: str) -> dict[str, object]:
        return {"library": library, "path": million.file("parquet"), "rows": large}

    peers = {
        name: peer_task(run, name, "drift:check_file", partial(options, name), environment=name.lower())
        for name in PEERS
    }
    run.compare("drift on a million rows", ours_on_a_million, peers, [times(2)])


def measure(run: Run) -> None:
    _rates(run)
    _large_log(run)
    _drift(run)
