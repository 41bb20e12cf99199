"""Several machines on PostgreSQL and S3. Each has a data folder of its own."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from service.errors import ApiError
from service.jobs.leases import Leases
from tests.server import is_gone
from tests.service.jobs.rig import Caller, Parent, eventually, nth_run, runs

pytestmark = pytest.mark.cluster


def machine(settings, name):
    return Parent(replace(settings, data_dir=settings.data_dir.with_name(name)))


def wait_for_workers(caller, count):
    eventually(lambda: Leases(caller.store).count() == count)


def test_parts_spread_over_two_workers_and_one_takes_over_when_the_other_dies(shared_settings, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    parts = [{"number": number, "log": log, "gate": gate} for number in (2, 3)]
    # Both workers start on an empty database, so their migrations race too.
    with machine(shared_settings, "a") as a, machine(shared_settings, "b"), Caller(shared_settings) as caller:
        wait_for_workers(caller, 2)
        assert caller.run("describe")["result"]["workers"] == 2
        job_id = caller.submit("spread", upload="table", parts=parts)
        nth_run(log, 2)
        gate.touch()
        expected = {"squares": [4, 9], "uploads": ["table"] * 2, "machines": ["a", "b"]}
        assert caller.finish(job_id)["result"] == expected
        eventually(lambda: not caller.leftovers())  # they go after the job ends, unless `a` is killed first

        gate.unlink()
        job_id = caller.submit("spread", upload="table", parts=parts)
        nth_run(log, 4)
        a.kill()
        gate.touch()
        assert caller.finish(job_id)["result"] == expected | {"machines": ["b"]}
        assert len(runs(log)) == 5
        wait_for_workers(caller, 1)
        eventually(lambda: not caller.leftovers())


def test_a_spread_job_survives_the_worker_that_was_waiting_for_its_parts(shared_settings, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    with Caller(shared_settings) as caller, machine(shared_settings, "a") as a:
        job_id = caller.submit("spread", parts=[{"number": 2, "log": log, "gate": gate}])
        nth_run(log, 1)
        a.kill()
        gate.touch()
        with machine(shared_settings, "b"):
            assert caller.finish(job_id)["result"] == {"squares": [4], "uploads": [None], "machines": ["b"]}


def test_a_worker_that_comes_back_from_silence_drops_the_job_it_lost(shared_settings, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    with Caller(shared_settings) as caller, machine(shared_settings, "a") as a:
        job_id = caller.submit("publish", name="once", log=log, gate=gate)
        first = nth_run(log, 1)
        worker = psutil.Process(first).parent()
        worker.suspend()
        with machine(shared_settings, "b"):
            nth_run(log, 2)
            worker.resume()
            eventually(lambda: is_gone(first))
            gate.touch()
            assert caller.finish(job_id)["result"]["id"] == "once:1"
        assert (
            caller.run("echo")["status"] == "succeeded" and a.running("service.jobs.worker.main")[0] == worker
        )


def test_a_cancel_reaches_a_worker_on_another_machine(shared_settings, tmp_path):
    with Caller(shared_settings) as caller, machine(shared_settings, "a"):
        job_id = caller.submit("stuck", upload="table", log=tmp_path / "log")
        stuck = nth_run(tmp_path / "log", 1)
        assert caller.jobs.cancel(job_id)["status"] == "cancelled"
        eventually(lambda: is_gone(stuck))
        assert not caller.leftovers()


def test_jobs_outlast_an_outage_longer_than_the_lease(shared_settings, postgres, tmp_path):
    slow, publishing = ({"log": tmp_path / name, "gate": tmp_path / f"{name}-gate"} for name in "sp")
    with (
        Caller(shared_settings) as caller,
        machine(shared_settings, "a"),
        machine(shared_settings, "b"),
        ThreadPoolExecutor(1) as threads,
    ):
        wait_for_workers(caller, 2)
        slow_id = caller.submit("gated", **slow)
        waiting = threads.submit(caller.finish, caller.submit("publish", name="kept", **publishing))
        nth_run(slow["log"], 1)
        nth_run(publishing["log"], 1)
        time.sleep(1)
        postgres.stop()
        try:
            publishing["gate"].touch()
            with pytest.raises(ApiError) as refused:
                caller.submit("echo", upload="table")
            assert refused.value.status == 503 and not caller.leftovers()
            time.sleep(shared_settings.worker_lease_seconds + 2)
        finally:
            postgres.start()
        assert waiting.result()["result"]["id"] == "kept:1"
        wait_for_workers(caller, 2)
        slow["gate"].touch()
        assert caller.finish(slow_id)["result"]["runs"] == 1
        assert caller.run("echo")["status"] == "succeeded"


def test_an_upload_without_shared_storage_fails_with_the_way_out(shared_settings):
    unshared = replace(shared_settings, storage_url="")
    with Caller(unshared) as caller, machine(unshared, "a"):
        assert "CLASSIFYD_STORAGE_URL" in caller.run("echo", upload="table")["error"]["detail"]


def test_jobs_run_after_a_failover_has_left_the_old_connections_silent(shared_settings, postgres):
    with Caller(shared_settings) as caller, machine(shared_settings, "a"):
        assert caller.run("echo")["status"] == "succeeded"
        with caller.store.reading() as connection:
            # A stopped backend would keep its locks, which a new primary does not have.
            idle = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle'"
            backends = [psutil.Process(pid) for pid in connection.exec_driver_sql(idle).scalars()]
        try:
            for backend in backends:
                backend.suspend()
            with Caller(shared_settings) as later:
                assert later.run("echo")["status"] == "succeeded"
        finally:
            for backend in backends:
                backend.resume()
