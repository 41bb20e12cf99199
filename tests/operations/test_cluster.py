"""Two API machines and two workers, each with a folder of its own, on PostgreSQL and S3."""

import subprocess
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest

from tests.cluster import Postgres
from tests.operations.helpers import (
    ASYNC,
    SETTINGS,
    ended,
    job,
    log_entries,
    ok,
    predict,
    send,
    table,
    train,
    versions,
)
from tests.server import CLASSIFYD, Server, clean_environment, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.cluster]


@contextmanager
def worker(folder, settings):
    log_path = folder.with_suffix(".log")
    command = [CLASSIFYD, "worker", "--data-dir", folder]
    with log_path.open("wb") as log:
        process = subprocess.Popen(command, env=clean_environment(**settings), stderr=log)
    try:
        wait_until(lambda: "worker is ready" in log_path.read_text() or process.poll(), seconds=540)
        assert process.poll() is None, log_path.read_text()
        yield SimpleNamespace(process=process, log_path=log_path)
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def cluster(s3, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        database = stack.enter_context(Postgres())
        shared = {
            "CLASSIFYD_DATABASE_URL": database.new_database(),
            "CLASSIFYD_STORAGE_URL": s3.new_storage(),
        }
        settings = SETTINGS | s3.environment | shared
        apis = [stack.enter_context(Server(folder / name, "--no-worker", env=settings)) for name in "ab"]
        first = stack.enter_context(worker(folder / "worker", settings))
        yield SimpleNamespace(database=database, apis=apis, worker=first, settings=settings)


def test_a_release_or_a_revocation_on_one_machine_reaches_the_other(cluster):
    here, there = cluster.apis
    for version, api in enumerate(cluster.apis, 1):
        ok(train(api, "shared"), 201)
        ok(here.put("/v1/models/shared/aliases/production", json={"version": version}))
        expected = ok(predict(here, "shared@production"))
        assert expected["model"] == f"shared:{version}"
        wait_until(lambda expected=expected: ok(predict(there, "shared@production")) == expected, seconds=10)
    key = here.run("keys", "create").strip()
    ok(predict(there, "shared", key=key))
    here.run("keys", "revoke", here.run("keys", "list").split('"')[3])
    wait_until(lambda: predict(there, "shared", key=key).status_code == 401, seconds=10)


def test_loaded_models_predict_through_a_database_outage_and_the_rest_recovers(cluster):
    api = cluster.apis[0]
    for name in ("loaded", "unloaded"):
        ok(train(api, name))
    ok(api.put("/v1/models/loaded/aliases/production", json={"version": 1}))
    key = api.run("keys", "create").strip()
    expected = ok(predict(api, "loaded@production", key=key))
    job_id = ok(train(api, "underway", "svm", table(8000, 3), headers=ASYNC), 202)["id"]
    cluster.database.stop()
    try:
        for refused in (
            api.get("/readyz"),
            api.get("/v1/models"),
            predict(api, "unloaded"),
            train(api, "no"),
        ):
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        for ref in ("loaded", "loaded:1", "loaded@production"):
            assert ok(predict(api, ref, key=key)) == expected
        assert api.get("/readyz/predict").ok and api.get("/v2/health/ready").ok
        assert api.get("/healthz").ok and "classifyd_requests_total" in api.get("/metrics").text
    finally:
        cluster.database.start()
    wait_until(lambda: api.get("/readyz").ok)
    assert ended(api, job_id)["status"] == "succeeded"
    assert (versions(api, "underway"), versions(api, "no")) == ([1], [])
    ok(predict(api, "unloaded"))


def parts_run_by(machine, kind):
    return sum(entry.get("kind") == kind for entry in log_entries(machine.log_path))


def test_work_spreads_with_the_result_of_one_worker_even_if_one_dies_for_good(cluster, tmp_path):
    def start_grid(api):
        grid = {"C": np.geomspace(1e-4, 100, 60).tolist()}
        path = "/v1/classifiers/logistic/cross-validate"
        return ok(send(api, path, table(4000, 20), grid=grid, headers=ASYNC), 202)["id"]

    def start_compare(api):
        options = {"classifiers": ["logistic", "knn", "lda", "linear-svm"], "time_budget": 3000}
        return ok(send(api, "/v1/compare", table(1500, 20), headers=ASYNC, **options), 202)["id"]

    def result(job_id):
        outcome = ended(there, job_id)
        assert outcome["error"] is None
        return outcome["result"]

    here, there = cluster.apis
    grid, comparison = result(start_grid(here)), result(start_compare(here))
    assert len(comparison["ranking"]) == 4 and len(grid["candidates"]) == 60
    assert parts_run_by(cluster.worker, "part") == 0

    with worker(tmp_path / "second", cluster.settings) as second:
        assert result(start_grid(here)) == grid
        assert result(start_compare(here)) == comparison
        both = (cluster.worker, second)
        # Each job has two parts, and a part is logged after it has ended.
        wait_until(lambda: sum(parts_run_by(machine, "part") for machine in both) == 4)
        assert all(parts_run_by(machine, "part") for machine in both)

        job_id = start_compare(here)
        wait_until(lambda: job(here, job_id)["progress"], every=0.01)
        second.process.kill()
        assert result(job_id) == comparison
