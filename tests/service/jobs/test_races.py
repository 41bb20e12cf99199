"""Unlucky moments, each forced on one piece of a worker inside this process."""

import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from service.children import start_thread
from service.errors import ApiError
from service.jobs.compute.pool import Pool
from service.jobs.leases import Leases
from service.jobs.records import Records
from service.jobs.worker import maintenance
from service.jobs.worker.attempt import Attempt
from service.jobs.worker.runner import Runner
from service.store.database.job_schema import job_workers
from tests.service.jobs.rig import HANDLERS, PATIENCE, Caller, environment_of, runs


@pytest.fixture
def caller(local_settings):
    with Caller(local_settings) as caller:
        yield caller


@pytest.fixture
def dying_pool(caller, monkeypatch):
    """Makes pools whose first processes die between being taken and getting their task."""
    for name, value in environment_of(caller.settings).items():
        monkeypatch.setenv(name, value)

    class DyingPool(Pool):
        def __init__(self, deaths):
            super().__init__(HANDLERS, memory_mb=1000)
            self.deaths = deaths

        def take(self, abandoned):
            process = super().take(abandoned)
            if self.deaths:
                self.deaths -= 1
                process.kill()
            return process

    return lambda **options: closing(DyingPool(**options))


@pytest.mark.slow
def test_a_process_that_dies_before_it_gets_the_task_is_no_crash_of_the_job(caller, dying_pool, tmp_path):
    records = Records(caller.store)
    job = records.claim(caller.submit("crash", signal=9, times=1, log=tmp_path / "log"))
    with dying_pool(deaths=2) as pool:
        assert Attempt(job, records, pool).compute() == b'{"runs":2}'


@pytest.mark.slow
def test_a_job_fails_if_no_process_lives_to_get_it(caller, dying_pool, tmp_path):
    records = Records(caller.store)
    job = records.claim(caller.submit("gated", log=tmp_path / "log"))
    with dying_pool(deaths=99) as pool, pytest.raises(ApiError, match="killed twice"):
        Attempt(job, records, pool).compute()
    assert not runs(tmp_path / "log")


def test_a_job_claimed_as_the_worker_stops_is_handed_back(caller):
    records, job_id = Records(caller.store), caller.submit("echo")
    claim_at_once, claimed, closed = records.claim, threading.Event(), threading.Event()

    def claim_slowly(job_id):
        job = claim_at_once(job_id)
        claimed.set()
        closed.wait(0.3)
        return job

    def no_process(abandoned):
        closed.wait()

    records.claim = claim_slowly
    runner = Runner(records, SimpleNamespace(take=no_process, close=lambda: None))
    start_thread(runner._run, job_id)
    assert claimed.wait(PATIENCE)
    runner.close(grace_seconds=0)
    closed.set()
    assert caller.jobs.get(job_id)["status"] == "queued"


@pytest.mark.parametrize("beats_since", [0, 1, 5])
def test_a_lease_that_ran_out_in_an_outage_costs_no_worker_its_jobs(caller, monkeypatch, beats_since):
    """The outage begins and ends in the middle of a look for dead workers."""
    now, taken_from, leases = [0.0], [], Leases(caller.store)
    lease = caller.settings.worker_lease_seconds
    monkeypatch.setattr(maintenance, "time", SimpleNamespace(monotonic=lambda: now[0], time=time.time))
    monkeypatch.setattr(maintenance.DBOS, "recover_workflows", taken_from.extend)
    monkeypatch.setattr(maintenance.DBOS, "list_workflows", lambda **_: [])
    watcher, census = maintenance.Maintenance(Records(caller.store), leases, "watcher"), leases.census

    def beat(times):
        for _ in range(times):
            now[0] += lease / maintenance.BEATS_PER_LEASE
            watcher._beat()

    def census_after_an_outage(**options):
        now[0] += 2 * lease
        with caller.store.writing() as connection:
            connection.execute(job_workers.update().values(lease_until=0))
        found = census(**options)
        beat(beats_since)
        return found

    leases.renew("other")
    beat(5)
    with monkeypatch.context() as outage:
        outage.setattr(leases, "census", census_after_an_outage)
        watcher._take_over()
    assert taken_from == []
    beat(5)
    watcher._take_over()
    assert taken_from == ["other"]
