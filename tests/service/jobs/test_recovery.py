"""Workers that die, stop and tidy up."""

import os
import random
import time
from dataclasses import replace

import pytest

from service.jobs.queue import Sender
from service.jobs.records import Records
from service.store.database.job_schema import jobs as job_rows
from service.store.spools import remove_abandoned_spools
from tests.server import is_gone, kill_together
from tests.service.jobs.rig import Caller, Parent, eventually, nth_run, runs, working

DAY = 24 * 3600


def worker_of(caller):
    return caller.parent.running("service.jobs.worker.main")[0]


def test_a_killed_worker_leaves_no_orphan_and_its_job_finishes_once(local_settings, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    # With a lease this long, only the dropped lock can tell the next worker that the first has died.
    with working(replace(local_settings, worker_lease_seconds=3600)) as caller:
        job_id = caller.submit("gated", upload="rows", log=log, gate=gate)
        native = caller.submit("publish", name="kept", then_stick=True, log=tmp_path / "native")
        orphans = [nth_run(log, 1), nth_run(tmp_path / "native", 2)]
        worker_of(caller).kill()
        eventually(lambda: all(is_gone(pid) for pid in orphans))
        gate.touch()
        assert caller.finish(job_id)["result"] == {"runs": 2, "request": {}, "upload": "rows"}
        assert caller.finish(native)["result"]["id"] == caller.store.models.record("kept")["id"] == "kept:1"


@pytest.mark.slow
def test_a_job_that_has_taken_three_workers_with_it_is_given_up(local_settings, tmp_path):
    with Caller(local_settings) as caller:
        job_id = caller.submit("gated", log=tmp_path / "log")
        for _ in range(3):
            Records(caller.store).claim(job_id)
        with Parent(local_settings):
            assert "3 workers died" in caller.finish(job_id)["error"]["detail"]
    assert not runs(tmp_path / "log")


@pytest.mark.slow
def test_a_stopped_worker_hands_its_job_back_however_often(local_settings, tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    with Caller(local_settings) as caller:
        job_id = caller.submit("gated", log=log, gate=gate)
        for number in range(1, 4):
            with Parent(local_settings):
                running = nth_run(log, number)
            assert is_gone(running) and not caller.jobs.worker_ready()
            assert caller.jobs.get(job_id)["status"] == "queued"
        gate.touch()
        with Parent(local_settings):
            assert caller.finish(job_id)["result"]["runs"] == 4


@pytest.mark.slow
def test_a_spread_job_keeps_its_finished_parts_when_its_worker_dies(local_settings, tmp_path):
    first, second, gate = tmp_path / "first", tmp_path / "second", tmp_path / "gate"
    with working(local_settings) as caller:
        parts = [{"number": 2, "log": first}, {"number": 3, "log": second, "gate": gate}]
        job_id = caller.submit("spread", parts=parts)
        running = nth_run(second, 1)
        worker_of(caller).kill()
        eventually(lambda: is_gone(running))
        gate.touch()
        assert caller.finish(job_id)["result"]["squares"] == [4, 9]
    assert (len(runs(first)), len(runs(second))) == (1, 2)


@pytest.mark.slow
def test_kills_at_random_moments_lose_no_job_and_publish_none_twice(any_settings, tmp_path):
    chance, submitted = random.Random(0), []
    with working(any_settings) as caller:
        for victim in ("service.jobs.compute.process", "service.jobs.worker.main", "parent") * 2:
            batch = [caller.submit("publish", name="m", log=tmp_path / "log") for _ in range(8)]
            submitted += batch
            caller.finish(batch[0])
            time.sleep(chance.random() / 20)
            if victim == "parent":
                caller.parent.kill()
                caller.parent.start()
            else:
                kill_together(caller.parent.running(victim))
        finished = [caller.finish(job_id) for job_id in submitted]
        assert {job["status"] for job in finished} == {"succeeded"}
        assert sorted(job["result"]["version"] for job in finished) == list(range(1, 49))
        assert caller.store.models.record("m")["version"] == 48


@pytest.mark.slow
def test_old_records_and_stray_uploads_are_pruned_but_totals_stay(local_settings):
    with Caller(local_settings) as caller:
        old, recent, broken = (caller.submit("echo") for _ in range(3))
        waiting = caller.submit("echo", upload="needed")
        stray, arriving = caller.spool("stray"), caller.spool("arriving")
        for path in (stray, caller.uploads / waiting):
            os.utime(path, (time.time() - DAY,) * 2)
        for job_id, days in ((old, 31), (recent, 29)):
            caller.jobs.cancel(job_id)
            aged = (
                job_rows.update().where(job_rows.c.id == job_id).values(finished_at=time.time() - days * DAY)
            )
            with caller.store.writing() as connection:
                connection.execute(aged)
        workflows = Sender(caller.store).client
        workflows.cancel_workflow(broken)
        remove_abandoned_spools(caller.store)
        assert set(caller.leftovers()) == {arriving, caller.uploads / waiting}
        os.utime(arriving, (time.time() - DAY,) * 2)

        with Parent(local_settings):
            assert caller.finish(waiting)["result"]["upload"] == "needed"
            assert caller.finish(broken)["status"] == "failed"
            eventually(lambda: not caller.leftovers())
        kept = {recent, broken, waiting}
        assert {job["id"] for job in caller.jobs.list(9)["items"]} == kept
        assert {workflow.workflow_id for workflow in workflows.list_workflows(name="run_job")} == kept
        assert sum(total["count"] for total in caller.jobs.statistics()["finished"]) == 4
