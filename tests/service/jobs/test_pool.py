"""Compute processes come on demand, go when idle, and share the memory."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from service.jobs.compute import pool
from service.jobs.records import Records
from service.jobs.worker.attempt import Attempt
from service.jobs.worker.upkeep import Upkeep
from service.store.prediction_log.catalogue import now
from tests.server import is_gone
from tests.service.jobs.rig import HANDLERS, Caller, Parent, environment_of, eventually, nth_run, runs
from tests.service.store.helpers import publish


@pytest.fixture
def stays_warm():
    return False


@pytest.fixture
def compute(local_settings, monkeypatch, stays_warm):
    """Runs a job in a pool with room for two processes and 100 MB, whose processes go after 0.2 s."""
    for name, value in environment_of(local_settings).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.2)
    processes = pool.Pool(HANDLERS, memory_mb=pool.PROCESS_MB + 100, stays_warm=stays_warm)
    with Caller(local_settings) as caller, closing(processes):
        records = Records(caller.store)

        def compute(kind, **request):
            job = records.claim(caller.submit(kind, **request))
            return json.loads(Attempt(job, records, processes).compute())

        yield compute


def test_an_idle_process_goes_and_the_next_job_starts_another(compute, tmp_path):
    log = tmp_path / "log"
    compute("gated", log=log)
    eventually(lambda: is_gone(nth_run(log, 1)))
    assert compute("gated", log=log)["runs"] == len(set(runs(log))) == 2


@pytest.mark.parametrize("stays_warm", [True])
def test_where_memory_allows_the_last_process_outlasts_a_pause(compute, tmp_path):
    log = tmp_path / "log"
    compute("gated", log=log)
    time.sleep(3 * pool.IDLE_SECONDS)
    assert compute("gated", log=log)["runs"] == 2
    assert len(set(runs(log))) == 1


@pytest.mark.slow
def test_of_two_jobs_that_do_not_fit_together_the_larger_runs_again_alone(compute, tmp_path):
    small, large, gate = tmp_path / "small", tmp_path / "large", tmp_path / "gate"
    with ThreadPoolExecutor(2) as threads:
        first = threads.submit(compute, "hold", megabytes=45, log=small, gate=gate)
        nth_run(small, 1)
        second = threads.submit(compute, "hold", megabytes=80, log=large, gate=gate)
        eventually(lambda: is_gone(nth_run(large, 1)))
        gate.touch()
    assert first.result() == {"runs": 1, "sum": 45 << 20}
    assert second.result() == {"runs": 2, "sum": 80 << 20}


@pytest.mark.slow
def test_the_logs_maintenance_starts_a_process_only_when_it_is_due_and_leaves_no_job(any_settings, tmp_path):
    with Caller(any_settings) as caller:
        publish(caller.store), caller.store.log.change("churn", {}, "tester")
        no_pool = Upkeep(Records(caller.store), None)
        no_pool.maintain_logs()  # which would fail if it asked for a process
        caller.store.log.note_maintenance("churn", now(), {"outcomes": 1})  # these gauges have gone stale
        with Parent(any_settings) as parent:
            nth_run(tmp_path / "maintained", 1)
        assert caller.jobs.list(9)["items"] == []
        assert {entry["level"] for entry in parent.log_entries()} == {"info"}
