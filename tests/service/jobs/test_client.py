"""Submitting, listing and cancelling, with no worker. Each test runs on both databases."""

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from service.actor import Actor
from service.errors import ApiError
from service.jobs import failures
from service.jobs.context import Spread
from service.jobs.records import Records
from service.store.database.job_schema import jobs as job_rows
from tests.service.jobs.rig import Caller

ANN = Actor("ann", "Ann", "train")


@pytest.fixture
def caller(any_settings):
    with Caller(replace(any_settings, max_waiting_jobs=5)) as caller:
        yield caller


def status_of_error(action, *arguments):
    with pytest.raises(ApiError) as caught:
        action(*arguments)
    return caught.value.status


def test_a_job_waits_while_there_is_no_worker(caller):
    job = caller.jobs.wait(caller.submit("echo"), 0.05)
    assert job["status"] == "queued"
    assert [job[name] for name in ("progress", "result", "error", "started_at", "finished_at")] == [None] * 5
    assert not caller.jobs.worker_ready()


@pytest.mark.parametrize("job_id", ["0" * 24, "", "nul\x00", "\ud800", "x" * 10_000], ids=range(5))
def test_an_unknown_job_is_not_found(caller, job_id):
    assert status_of_error(caller.jobs.get, job_id) == 404
    assert status_of_error(caller.jobs.cancel, job_id) == 404
    assert status_of_error(caller.jobs.wait, job_id, 60) == 404


def test_concurrent_submissions_stop_exactly_at_the_queue_limit(caller):
    def submit(_):
        try:
            return caller.submit("echo", upload="rows")
        except ApiError as refusal:
            return refusal.status

    with ThreadPoolExecutor(12) as threads:
        outcomes = list(threads.map(submit, range(12)))
    assert outcomes.count(429) == 7 and len(caller.leftovers()) == 5
    caller.jobs.cancel(next(outcome for outcome in outcomes if outcome != 429))
    assert len(caller.leftovers()) == 4 and submit(0) != 429


def test_concurrent_repeats_under_one_key_are_one_job(caller):
    def submit(_):
        return caller.jobs.submit("echo", {}, caller.spool("rows"), ANN, "retry-1", "same")

    with ThreadPoolExecutor(16) as threads:
        assert len(set(threads.map(submit, range(16)))) == 1
    assert caller.jobs.statistics()["queued"] == 1 and len(caller.leftovers()) == 1


def test_an_idempotency_key_belongs_to_one_request_of_one_caller_for_a_day(caller):
    def submit(kind="echo", key_id="ann", fingerprint="same"):
        return caller.jobs.submit(kind, {}, None, ANN._replace(id=key_id), "retry-1", fingerprint)

    def age(hours):
        with caller.store.writing() as connection:
            connection.execute(job_rows.update().values(created_at=time.time() - hours * 3600))

    first = submit()
    assert status_of_error(submit, "echo", "ann", "other") == 422
    assert status_of_error(submit, "describe") == 422
    assert submit(key_id="bob") != first
    age(23.9)
    assert submit() == first
    age(24.1)
    second = submit(fingerprint="other")
    assert second != first and submit(fingerprint="other") == second


def test_a_repeat_is_answered_even_when_the_queue_is_full(caller):
    first = [caller.jobs.submit("echo", {}, None, ANN, f"key-{number}") for number in range(5)]
    assert caller.jobs.submit("echo", {}, None, ANN, "key-2") == first[2]


def test_lists_come_in_pages_newest_first_and_by_status(caller):
    submitted = [caller.submit("echo") for _ in range(5)]
    caller.jobs.cancel(submitted[1])
    first = caller.jobs.list(3)
    second = caller.jobs.list(2, first["next"])
    assert [job["id"] for job in first["items"] + second["items"]] == submitted[::-1]
    assert second["next"] is None and "result" not in first["items"][0]
    assert [job["id"] for job in caller.jobs.list(9, status="cancelled")["items"]] == [submitted[1]]
    assert status_of_error(caller.jobs.list, 3, "nonsense") == 422


def test_a_job_keeps_its_request_but_not_its_labels(caller):
    job_id = caller.submit("echo", target="Churn", labels=["alice", "bob"])
    assert caller.jobs.get(job_id)["request"] == {"target": "Churn"}
    assert (
        caller.jobs.cancel(job_id)["request"]
        == caller.jobs.list(1)["items"][0]["request"]
        == {"target": "Churn"}
    )
    with caller.store.reading() as connection:
        assert "alice" not in str(connection.execute(job_rows.select()).all())


def test_a_cancel_ends_a_wait_and_is_counted_once(caller):
    job_id = caller.submit("echo")
    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(caller.finish, job_id)
        cancelled = caller.jobs.cancel(job_id)
        assert waiting.result() == cancelled == caller.jobs.cancel(job_id)
    total = {"kind": "echo", "status": "cancelled", "count": 1, "seconds": 0}
    assert caller.jobs.statistics() == {"queued": 0, "running": 0, "finished": [total]}


def test_a_cancel_and_a_publication_never_both_win(caller):
    def publish(job_id):
        try:
            return caller.store.models.publish("raced", {"classifier": "tree"}, {"w": [1]}, job_id)
        except ApiError:
            return None

    def cancel(job_id, delay):
        time.sleep(delay)
        return caller.jobs.cancel(job_id)

    with ThreadPoolExecutor(2) as threads:
        for step in range(15):
            job_id = caller.submit("publish")
            published, job = threads.submit(publish, job_id), threads.submit(cancel, job_id, step / 1000)
            assert job.result()["result"] == published.result() == caller.store.models.published_by(job_id)
            assert job.result()["status"] == ("succeeded" if published.result() else "cancelled")
    too_late = caller.jobs.cancel(caller.submit("publish"))
    assert publish(too_late["id"]) is None


def test_an_attempt_that_was_taken_over_changes_nothing(caller):
    records, job_id = Records(caller.store), caller.submit("echo")
    stale, current = records.claim(job_id), records.claim(job_id)
    records.report(job_id, stale.attempt, (1, 2))
    records.add_parts(stale, Spread("square", [{}]))
    records.hand_back(job_id, stale.attempt)
    records.fail(job_id, failures.killed(), stale.attempt)
    records.succeed(job_id, b'"stale"', stale.attempt)
    job = caller.jobs.get(job_id)
    assert (job["status"], job["progress"], records.parts(job_id)) == ("running", None, [])
    records.succeed(job_id, b'"current"', current.attempt)
    assert caller.jobs.get(job_id)["result"] == "current" and records.claim(job_id) is None


def test_submitting_without_a_database_is_a_503_that_keeps_no_file(local_settings):
    with Caller(local_settings) as caller:
        caller.store.close()
        with sqlite3.connect(path := local_settings.data_dir / "classifyd.db") as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.close()
        path.rename(away := path.with_name("away"))
        assert status_of_error(caller.submit, "echo", "rows") == 503
        assert not caller.leftovers()
        away.rename(path)
        assert caller.jobs.get(caller.submit("echo"))["status"] == "queued"
