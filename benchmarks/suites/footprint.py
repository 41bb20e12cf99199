"""What the service costs with its default settings: the wait for a first model, memory, and one call's effect
on others. Memory is PSS, in which a page that our processes share counts once."""

import gzip
import os
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache, partial
from importlib.metadata import distributions
from pathlib import Path

import orjson
import pandas as pd
import psutil
import requests
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks import contender
from benchmarks.environments import ROOT, python_of
from benchmarks.peer_servers import PEER_SERVERS, export_models
from benchmarks.processes import MB, Peak, proportional_mb, wait_until_quiet
from benchmarks.public import public_file
from benchmarks.results import Result, at_most
from benchmarks.run import Absent, Run
from benchmarks.servers import Service, new_server
from benchmarks.tables import Table
from service.jobs.compute.pool import IDLE_SECONDS
from tests.server import clean_environment, free_port, wait_until

STARTS = 3
CHURN = ROOT / "examples" / "churn.csv"
LOGISTIC, BEST = "/v1/classifiers/logistic/train", "/v1/train"
DEFAULTS = {"CLASSIFYD_WORKERS": "0", "CLASSIFYD_NO_WARM_UP": "0"}  # which the tests' server changes
# What service/resources.py chooses under a limit of 768 MB. The kernel enforces no limit here.
IN_768_MB = {"CLASSIFYD_WORKERS": "1", "CLASSIFYD_JOB_MEMORY_MB": "378", "CLASSIFYD_MODEL_CACHE_MB": "192"}
PEER_INSTALLS = {
    "FastAPI": ("libraries", ["fastapi", "uvicorn", "uvloop", "httptools", "orjson", "onnxruntime"]),
    "MLServer": ("mlserver", ["mlserver", "mlserver-sklearn"]),
}


def _installed_mb(requirements: Iterable[str], search: list[str]) -> float:
    """Add up the files of these packages and of all that they require, without bytecode."""
    installed = {canonicalize_name(package.name): package for package in distributions(path=search)}
    waiting, seen = [Requirement(text) for text in requirements], set()
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        for extra in ("", *wanted.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, installed[name].requires or ())
                waiting += [
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                ]
    files = (file for name in {name for name, _ in seen} for file in installed[name].files or ())
    return sum(file.size or 0 for file in files if file.suffix != ".pyc") / MB


def _our_install() -> list[Result]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [Result(_installed_mb(project["dependencies"], sys.path), "MB")]


def _peer_install(environment: str, packages: list[str]) -> list[Result]:
    folders = Path(python_of(environment)).parents[1].glob("lib/*/site-packages")
    return [Result(_installed_mb(packages, list(map(str, folders))), "MB")]


def _first_model(run: Run, route: str) -> list[Result]:
    """Time a newcomer's way, from `make serve` in a clone of the last commit to a trained model."""
    if run.quick:
        raise Absent("it installs and compiles")
    clone, port = tempfile.mkdtemp(dir=run.folder), free_port()
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    variables = clean_environment(CLASSIFYD_PORT=str(port), NUMBA_CACHE_DIR="")

    def train() -> requests.Response | None:
        assert make.poll() is None, "make serve has ended"
        options = {"files": {"file": CHURN.read_bytes()}, "data": {"target": "Churn"}}
        with suppress(requests.ConnectionError):
            return requests.post(f"http://127.0.0.1:{port}{route}", headers={"Prefer": "wait=600"}, **options)
        return None

    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["make", "serve"], cwd=clone, env=variables, process_group=0, **quiet) as make:
        try:
            (answer,) = wait_until(lambda: [] if (sent := train()) is None else [sent], seconds=900)
            seconds = time.perf_counter() - began
        finally:
            os.killpg(make.pid, signal.SIGKILL)
    assert answer.status_code == 201, answer.text
    return [Result(seconds)]


@cache
def _production_command(folder: Path) -> str:
    """Install the service as the image does, and return its command.

    Beside the developers' packages, Arrow would import pandas into every process. The files are copied, or
    the service would share their pages with this process.
    """
    uv, python = Path(sys.executable).with_name("uv"), folder / "production" / "bin" / "python"
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, python.parents[1]], check=True)
    options = ["--quiet", "--compile-bytecode", "--link-mode", "copy", "--python", python]
    subprocess.run(
        [uv, "pip", "install", *options, "-r", "requirements.lock", "-e", "."], cwd=ROOT, check=True
    )
    return str(python.with_name("classifyd"))


@contextmanager
def _service(run: Run, settings: dict[str, str]) -> Iterator[Service]:
    """Run a compiled service, and no other: that would take its share of the shared pages."""
    new_server(run).run("warm-up")
    with new_server(run, env=settings, command=_production_command(run.folder)) as server:
        yield Service(run, lambda: nullcontext(server))


def _train_and_predict(service: Service, route: str, file: Path, target: str) -> None:
    service.upload(route, file, target=target, name="model")
    service.upload("/v1/models/model/predict", file)
    row = pd.read_csv(file, nrows=1).drop(columns=target).to_json(orient="records")
    for _ in range(20):  # each on a new connection, so that every web worker loads the model
        service.server.post("/v1/models/model/predict", data=f'{{"rows": {row}}}').raise_for_status()


def _memory_after_use(run: Run) -> list[Result]:
    with _service(run, DEFAULTS) as service:
        _train_and_predict(service, BEST, CHURN, "Churn")
        time.sleep(0 if run.quick else IDLE_SECONDS * 1.1)
        return [Result(proportional_mb(service.pid), "MB")]


def _sampled(work: Callable[[], object], sample: Callable[[], float]) -> float:
    """Return the largest of the samples taken while the work runs."""
    samples = []
    with ThreadPoolExecutor(1) as threads:
        working = threads.submit(work)
        while not (samples and working.done()):
            with suppress(psutil.NoSuchProcess):
                samples.append(sample())
            time.sleep(0.02)
        working.result()
    return max(samples)


def _peak_on_adult(run: Run, route: str) -> list[Result]:
    adult = public_file("tables/adult-train.csv")
    with _service(run, IN_768_MB) as service:
        work = partial(_train_and_predict, service, route, adult, pd.read_csv(adult, nrows=0).columns[-1])
        return [Result(_sampled(work, partial(proportional_mb, service.pid)), "MB")]


def _heavy_calls(run: Run) -> None:
    """Send calls that are small but ask for much, and watch the web worker and a second caller."""
    rows = run.size(20_000)
    bodies = {
        f"{rows:,} rows of 1,000 classes": orjson.dumps({"rows": [[0.5, 1.5]] * rows}),
        "an unknown field of 25 million arrays": b'{"rows": [[0, 1]], "x": [%b[]]}' % (b"[]," * 25_000_000),
    }

    @cache
    def effects(name: str) -> tuple[float, float]:
        with _service(run, {}) as service:
            labels = [f"c{at % 1000}" for at in range(3000)]
            table = {"rows": [[at % 1000, at % 7] for at in range(3000)], "labels": labels}
            service.call("POST", "/v1/classifiers/lda/train", json=table | {"name": "wide", "cv": False})
            predict = partial(service.server.post, "/v1/models/wide/predict")

            def small_call() -> float:
                began = time.perf_counter()
                predict(json={"rows": [[0, 1]]}).raise_for_status()
                return time.perf_counter() - began

            def heavy_call() -> None:
                with predict(data=packed, headers={"Content-Encoding": "gzip"}, stream=True) as answer:
                    assert answer.status_code in (200, 413, 422), answer.text
                    deque(answer.iter_content(MB), maxlen=0)

            packed = gzip.compress(bodies[name])
            small_call()
            peak = Peak(service.web_worker().pid)
            longest_wait = _sampled(heavy_call, small_call)
            return max(0.0, peak.growth_mb() - len(bodies[name]) / MB), longest_wait

    def growth(name: str) -> list[Result]:
        return [Result(effects(name)[0], "MB")]

    def wait(name: str) -> list[Result]:
        return [Result(effects(name)[1])]

    for name in bodies:
        run.compare(f"growth beyond the body: {name}", partial(growth, name), {}, [at_most(300)])
        run.compare(f"longest wait of another call: {name}", partial(wait, name), {}, [at_most(0.5)])


def measure(run: Run) -> None:
    contender.stop_all()
    for name, route, seconds in (("logistic", LOGISTIC, 40), ("/v1/train", BEST, 60)):
        run.compare(
            f"fresh clone to first model: {name}", partial(_first_model, run, route), {}, [at_most(seconds)]
        )
    _beside_peers(run)
    run.compare("idle memory, a minute after use", partial(_memory_after_use, run), {}, [at_most(450)])
    for name, route in (("logistic", LOGISTIC), ("/v1/train", BEST)):
        run.compare(f"peak memory on Adult: {name}", partial(_peak_on_adult, run, route), {}, [at_most(768)])
    _heavy_calls(run)


def _beside_peers(run: Run) -> None:
    table = Table.seeded(run, "footprint", 1000, numbers=30)

    @contextmanager
    def our_server() -> Iterator[int]:
        with new_server(run, env=DEFAULTS, command=_production_command(run.folder)) as server:
            yield server.process.pid

    @contextmanager
    def peer_server(name: str, folder: Path) -> Iterator[int]:
        with PEER_SERVERS[name](folder) as server:
            yield server.pid

    @cache
    def starter(name: str) -> Callable[[], AbstractContextManager[int]]:
        if name != "ours":
            return partial(peer_server, name, export_models(table))
        new_server(run).run("warm-up")  # the compiled code is cached from here on
        _production_command(run.folder)
        return our_server

    def start_up(name: str) -> Iterator[Result]:
        start = starter(name)
        for _ in range(run.size(STARTS, quick=1)):
            began = time.perf_counter()
            with start():
                seconds = time.perf_counter() - began
            yield Result(seconds)

    def idle_memory(name: str) -> list[Result]:
        with starter(name)() as pid:
            wait_until_quiet(pid)
            return [Result(proportional_mb(pid), "MB")]

    for title, entrant, targets in (
        ("start-up, until ready", start_up, [at_most(5)]),
        ("idle memory, at the start", idle_memory, [at_most(450)]),
    ):
        peers = {name: partial(entrant, name) for name in PEER_SERVERS}
        run.compare(title, partial(entrant, "ours"), peers, targets)
    installs = {name: partial(_peer_install, *install) for name, install in PEER_INSTALLS.items()}
    run.compare("install size, of the dependencies", _our_install, installs)
