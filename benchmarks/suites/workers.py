"""Two job workers against one, on PostgreSQL and S3. Each worker has one core; the web worker, the database
and the storage share the same cores. Both must give the same quality. Starting them all takes a minute."""

import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import psycopg

from benchmarks.peer_servers import stopping
from benchmarks.processes import on_core, two_cores, wait_until_quiet
from benchmarks.results import Result, times
from benchmarks.run import Absent, Run
from benchmarks.servers import Service, new_server
from benchmarks.tables import Table
from benchmarks.task import Task
from tests.cluster import S3, Postgres, find_program
from tests.server import CLASSIFYD, Server, wait_until

TRAINS = 6


def _cluster(run: Run, postgres: Postgres, s3: S3, workers: int) -> Server:
    """Starts the workers, and returns their web server for the caller to start."""
    database = postgres.new_database()
    shared = s3.environment | {"CLASSIFYD_DATABASE_URL": database, "CLASSIFYD_STORAGE_URL": s3.new_storage()}
    processes = []
    for core in two_cores()[:workers]:
        machine = new_server(run, env=shared)
        with on_core(core), machine.log_path.open("ab") as log:
            process = subprocess.Popen([CLASSIFYD, "worker"], env=machine.env, stdout=log, stderr=log)
        processes.append((run.cleanup.enter_context(stopping(process)), machine.log_path))

    def all_joined() -> bool:
        for process, log_path in processes:
            if process.poll() is not None:
                raise RuntimeError(f"A worker ended:\n{log_path.read_text()[-3000:]}")
        try:
            with psycopg.connect(database) as connection:
                return connection.execute("SELECT count(*) FROM job_workers").fetchone() == (workers,)
        except psycopg.errors.UndefinedTable:
            return False

    wait_until(all_joined, seconds=540, every=0.5)
    for process, _ in processes:
        wait_until_quiet(process.pid)
    return new_server(run, "--no-worker", env=shared)


def _grid(service: Service, table: Table) -> str:
    grid = {"C": [0.1, 1, 10], "gamma": [0.003, 0.01, 0.03, 0.1]}
    route = "/v1/classifiers/svm/cross-validate"
    answer = service.upload(route, table.file(), grid=grid, cv={"folds": 6}, **table.roles).json()
    return f"{answer['metrics']['accuracy']:.2%}"


def _compare(service: Service, table: Table) -> str:
    ranking = service.upload("/v1/compare", table.file(), time_budget=200, **table.roles).json()["ranking"]
    return f"{ranking[0]['classifier']} {ranking[0]['metrics']['accuracy']:.2%}, {len(ranking)} ranked"


def _best_model(service: Service, table: Table) -> str:
    record = service.upload("/v1/train", table.file(), **table.roles).json()
    return f"log loss {record['validation']['metrics']['log_loss']:.5f}"


def _trains(service: Service, table: Table) -> str:
    send = partial(service.upload, "/v1/classifiers/svm/train", **table.roles)
    with ThreadPoolExecutor(TRAINS) as pool:
        answers = list(pool.map(send, [table.file()] * TRAINS))
    return f"{answers[0].json()['validation']['metrics']['accuracy']:.2%}"


def measure(run: Run) -> None:
    table = Table.seeded(run, "numbers", 5000, numbers=30)

    @cache
    def backends() -> tuple[Postgres, S3]:
        if not (find_program("postgres") and find_program("weed")):
            raise Absent("PostgreSQL or SeaweedFS is not installed; .ci/run shows how")
        return run.cleanup.enter_context(Postgres()), run.cleanup.enter_context(S3())

    @cache
    def cluster(workers: int) -> Service:
        return Service(run, partial(_cluster, run, *backends(), workers))

    def once(workers: int, job: Callable[[Service, Table], str], rows: Table) -> list[Result]:
        rows.file()  # written before the clock starts
        _grid(cluster(workers), table)  # starts each worker's compute process, which goes when it is idle
        task = Task(partial(job, cluster(workers), rows), str)
        return [Result(task.seconds_a_call(1), quality=task.quality())]

    jobs = {
        "/v1/train, 100k x 30": (_best_model, Table.seeded(run, "large", 100_000, numbers=20, categories=10)),
        "svm grid of 12, 6 folds": (_grid, table),
        "compare all": (_compare, table),
        f"{TRAINS} svm trains at once": (_trains, table),
    }
    for name, work in jobs.items():
        targets = [times(1.7)] * (name == "/v1/train, 100k x 30")
        run.compare(name, partial(once, 2, *work), {}, targets, {"one worker": partial(once, 1, *work)})
