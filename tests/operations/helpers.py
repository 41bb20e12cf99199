"""Tables, calls and process look-ups that the tests of the whole service share."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np
import psutil
import requests

from tests.server import wait_until

SETTINGS = {"CLASSIFYD_JOB_NICENESS": "0"}  # or jobs would starve beside the other tests
ASYNC = {"Prefer": "respond-async"}
PATIENT = {"Prefer": "wait=110"}
ROWS = {"rows": [[0.5, -1.0, 2.0], [-2.0, 0.25, 0.0]]}


@cache
def table(rows=60, columns=3, noise=0.5):
    """A CSV whose `y` follows the sign of its first column."""
    random = np.random.default_rng(0)
    cells = random.normal(size=(rows, columns)).round(3)
    labels = np.where(cells[:, 0] + noise * random.normal(size=rows) > 0, "yes", "no")
    lines = [",".join([*map(str, row), label]) for row, label in zip(cells.tolist(), labels, strict=True)]
    return "\n".join([",".join([*(f"x{at}" for at in range(columns)), "y"]), *lines]).encode()


def ok(response, status=None):
    assert response.status_code == status if status else response.ok, response.text
    return response.json()


def send(server, path, data=None, headers=PATIENT, key=None, **options):
    fields = {name: value if isinstance(value, str) else json.dumps(value) for name, value in options.items()}
    files = {"file": ("table.csv", data or table())}
    return server.post(path, files=files, data={"target": "y", **fields}, headers=headers, key=key)


def train(server, name, classifier="logistic", data=None, **options):
    return send(server, f"/v1/classifiers/{classifier}/train", data, name=name, **options)


def train_for_ages(server, name, headers=ASYNC):
    """A kernel SVM on pure noise, which would take many minutes."""
    data = table(60_000, 20, noise=100)
    return train(server, name, "svm", data, params={"C": 1e5}, cv=False, headers=headers)


def predict(server, ref, **options):
    return server.post(f"/v1/models/{ref}/predict", json=ROWS, **options)


def job(server, job_id):
    return ok(server.get(f"/v1/jobs/{job_id}"))


def ended(server, job_id):
    def outcome():
        seen = ok(server.get(f"/v1/jobs/{job_id}", headers={"Prefer": "wait=5"}))
        return seen["status"] not in ("queued", "running") and seen

    return wait_until(outcome, seconds=300)


def versions(server, name):
    page = server.get(f"/v1/models/{name}/versions?limit=100")
    return [] if page.status_code == 404 else sorted(item["version"] for item in ok(page)["items"])


def at_once(count, call):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(call, range(count)))


def log_entries(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def processes(server, kind):
    """The server's own live processes of one kind."""
    parent = psutil.Process(server.process.pid)
    found = {"service": [parent]}
    for child in parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            command = child.cmdline()
            web = "gunicorn" if child.ppid() == parent.pid else "web worker"
            kinds = {
                "service.server.gunicorn": web,
                "service.jobs.worker.main": "job worker",
                "service.jobs.compute.process": "compute",
            }
            for module in kinds.keys() & command:
                found.setdefault(kinds[module], []).append(child)
    return found.get(kind, [])


@contextmanager
def connection_to_each_worker(server):
    """Two kept-alive sessions. Each connects while one worker is suspended, so reaches the other."""
    wait_until(lambda: len(processes(server, "web worker")) == 2)
    with requests.Session() as first, requests.Session() as second:
        for session, other in zip((first, second), processes(server, "web worker"), strict=True):
            session.headers["Authorization"] = f"Bearer {server.key}"
            other.suspend()
            try:
                wait_until(lambda other=other: other.status() == psutil.STATUS_STOPPED)
                ok(session.get(f"{server.url}/healthz", timeout=120))
            finally:
                other.resume()
        yield first, second
