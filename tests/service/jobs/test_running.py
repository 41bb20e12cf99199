"""Jobs on a worker that stays alive."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

from service import logs
from service.jobs.queue import Sender
from service.settings import Settings
from service.store.database.job_schema import jobs as job_rows
from tests.server import is_gone
from tests.service.jobs.rig import eventually, nth_run, runs, working


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A user's folder, with modules that are named like ours."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("models.py", "service.py", "numpy.py"):
        (folder / name).write_text("raise SystemExit('the working directory was imported')")
    return folder


@pytest.fixture(scope="module")
def caller(home):
    settings = Settings(data_dir=home / "data", job_memory_mb=60)
    with working(settings, cwd=home, env={"CLASSIFYD_JOB_NICENESS": "7"}) as caller:
        yield caller


def test_a_job_gets_its_request_and_upload_and_leaves_no_file(caller):
    request = {"text": "naïve \x00", "numbers": [1, 2.5, None]}
    job = caller.run("echo", upload="a,b\n1,2\n", **request)
    assert (job["kind"], job["status"], job["error"]) == ("echo", "succeeded", None)
    assert job["result"] == {"request": request, "upload": "a,b\n1,2\n"}
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    eventually(lambda: not caller.leftovers())


def test_compute_runs_niced_in_the_parents_session_without_the_working_directory(caller, home):
    seen = caller.run("describe")["result"]
    assert seen["niceness"] == [max(7, os.nice(0))]
    assert seen["session"] == caller.parent.process.pid
    assert not {"", ".", str(home)} & set(seen["path"])
    assert seen["threads"] == str(joblib.cpu_count())
    assert seen["workers"] == 1 and not seen["has_dbos"]
    assert 3000 < seen["seconds_left"] < 3600 and 0 < seen["seconds_spent"] < 600


def test_jobs_run_once_and_free_their_slots(caller, tmp_path):
    gate, workflows = tmp_path / "gate", Sender(caller.store).client
    quick = [caller.run("gated", log=tmp_path / f"log{number}")["id"] for number in range(10)]
    slow = caller.submit("gated", log=tmp_path / "log", gate=gate)
    eventually(lambda: workflows.list_workflows(workflow_ids=[slow], status="PENDING"))
    gate.touch()
    eventually(lambda: len(workflows.list_workflows(workflow_ids=[*quick, slow], status="SUCCESS")) == 11)
    assert caller.jobs.get(slow)["status"] == "succeeded"
    assert [len(runs(log)) for log in tmp_path.glob("log*")] == [1] * 11


def test_progress_shows_while_a_job_runs(caller, tmp_path):
    job_id = caller.submit("gated", log=tmp_path / "log", gate=tmp_path / "gate")
    progress = eventually(lambda: caller.jobs.get(job_id)["progress"])
    assert (progress["done"], progress["total"]) == (1, 4) and progress["seconds_left"] >= 0
    assert caller.jobs.wait(job_id, 0.05)["status"] == "running"
    (tmp_path / "gate").touch()
    assert caller.finish(job_id)["progress"] == {"done": 4, "total": 4, "seconds_left": 0}


def test_the_time_left_is_within_the_budget(caller, tmp_path):
    job_id = caller.submit("gated", log=tmp_path / "log", gate=tmp_path / "gate", time_budget=15)
    eventually(lambda: caller.jobs.get(job_id)["progress"])
    with caller.store.writing() as connection:  # a pace at which the rest would take many minutes
        connection.execute(job_rows.update().where(job_rows.c.id == job_id).values(total=10**8))
    seconds_left = caller.jobs.get(job_id)["progress"]["seconds_left"]
    (tmp_path / "gate").touch()
    caller.finish(job_id)
    assert 0 <= seconds_left <= 15


def test_many_waiting_calls_each_get_their_own_result(caller):
    with ThreadPoolExecutor(30) as threads:
        finished = list(threads.map(lambda number: caller.run("echo", number=number), range(30)))
    assert [job["result"]["request"]["number"] for job in finished] == list(range(30))


def test_refusals_become_the_jobs_error(caller):
    invalid = caller.run("refuse", how="invalid")
    assert (invalid["status"], invalid["result"], invalid["error"]["status"]) == ("failed", None, 422)
    assert invalid["error"]["errors"] == [{"row": 3, "column": "age", "message": "Not a number."}]
    assert caller.run("refuse", how="refusal")["error"]["status"] == 413


def test_an_unexpected_exception_logs_its_frames_and_never_its_cell(caller):
    token = logs.request_id.set("request-7")
    job = caller.run("refuse", how="bug", cell="alice@example.org")
    logs.request_id.reset(token)
    assert job["error"]["status"] == 500 and job["id"] in job["error"]["detail"]
    del job["request"]  # which stands in for the table here
    assert "alice" not in str(job) and "ValueError" not in str(job)
    assert "alice" not in caller.parent.log_path.read_text()
    (entry,) = [entry for entry in caller.parent.log_entries() if "exception" in entry]
    assert (entry["job_id"], entry["request_id"]) == (job["id"], "request-7")
    assert entry["exception"][0]["type"] == "ValueError"
    assert "in refuse" in entry["exception"][0]["traceback"][-1]


def test_cancel_kills_native_code_and_another_process_takes_the_next_job(caller, tmp_path):
    job_id = caller.submit("stuck", upload="rows", log=tmp_path / "log")
    stuck = nth_run(tmp_path / "log", 1)
    job = caller.jobs.cancel(job_id)
    assert (job["status"], job["error"]["status"]) == ("cancelled", 409)
    eventually(lambda: is_gone(stuck))
    assert caller.run("echo")["status"] == "succeeded"
    assert caller.jobs.get(job_id) == job and runs(tmp_path / "log") == [stuck]
    assert not caller.leftovers()


def test_a_job_cancelled_after_publishing_has_succeeded(caller, tmp_path):
    job_id = caller.submit("publish", name="early", then_stick=True, log=tmp_path / "log")
    stuck = nth_run(tmp_path / "log", 2)
    job = caller.jobs.cancel(job_id)
    assert (job["status"], job["result"]["id"]) == ("succeeded", "early:1")
    eventually(lambda: is_gone(stuck))


def test_a_job_over_the_memory_limit_fails_alone(caller, tmp_path):
    neighbour = caller.submit("gated", log=tmp_path / "log", gate=tmp_path / "gate")
    nth_run(tmp_path / "log", 1)
    for job in (caller.run("hog", megabytes=100), caller.run("refuse", how="memory")):
        assert job["error"]["status"] == 422 and "memory; its limit is 60 MB" in job["error"]["detail"]
    (tmp_path / "gate").touch()
    assert caller.finish(neighbour)["result"]["runs"] == 1


def test_a_job_whose_process_is_killed_once_runs_again(caller, tmp_path):
    assert caller.run("crash", signal=signal.SIGKILL, times=1, log=tmp_path / "log")["result"] == {"runs": 2}


@pytest.mark.parametrize(
    ("number", "status", "reason"),
    [(signal.SIGSEGV, 500, "SIGSEGV"), pytest.param(signal.SIGKILL, 422, "memory", marks=pytest.mark.slow)],
)
def test_a_job_that_always_crashes_fails_with_its_reason(caller, tmp_path, number, status, reason):
    error = caller.run("crash", signal=number, times=9, log=tmp_path / "log")["error"]
    assert error["status"] == status and reason in error["detail"]
    assert len(runs(tmp_path / "log")) == 2


@pytest.mark.slow
def test_idle_processes_that_are_killed_cost_no_job(caller):
    caller.run("echo")
    for process in caller.parent.running("service.jobs.compute.process"):
        os.kill(process.pid, signal.SIGKILL)
        eventually(lambda process=process: is_gone(process))
    assert caller.run("echo")["status"] == "succeeded"


def test_more_spread_jobs_than_slots_all_finish_with_their_parts_in_order(caller):
    parts = [{"number": number} for number in (3, 1, 2)]
    submitted = [caller.submit("spread", upload=f"table {number}", parts=parts) for number in range(4)]
    for number, job_id in enumerate(submitted):
        job = caller.finish(job_id)
        assert job["result"]["squares"] == [9, 1, 4] and job["result"]["uploads"] == [f"table {number}"] * 3
        assert job["progress"]["total"] == 30
    assert [job["id"] for job in caller.jobs.list(4)["items"]] == submitted[::-1]
    eventually(lambda: not caller.leftovers())


def test_a_failed_part_fails_its_job(caller):
    job = caller.run("spread", parts=[{"number": 1}, {"number": -1}])
    assert job["error"]["errors"] == [{"field": "number", "message": "Negative."}]


def test_cancelling_a_spread_job_stops_its_parts(caller, tmp_path):
    part = {"number": 1, "log": tmp_path / "log", "gate": tmp_path / "never"}
    job_id = caller.submit("spread", parts=[part, part])
    eventually(lambda: (caller.jobs.get(job_id)["progress"] or {}).get("total") == 20)
    assert caller.jobs.get(job_id)["progress"]["done"] == 5
    assert caller.jobs.cancel(job_id)["status"] == "cancelled"
    eventually(lambda: is_gone(nth_run(tmp_path / "log", 1)))
    assert caller.run("spread", parts=[{"number": 2}])["result"]["squares"] == [4]
    assert len(runs(tmp_path / "log")) == 1


def test_a_job_past_its_time_limit_fails_whether_or_not_it_looks_at_the_clock(tmp_path):
    with working(Settings(data_dir=tmp_path / "data", max_job_seconds=1)) as caller:
        for job in (caller.run("polite"), caller.run("stuck", log=tmp_path / "log")):
            assert (job["status"], job["error"]["status"]) == ("failed", 422)
            assert "time limit of 1 s" in job["error"]["detail"]
        assert all(is_gone(pid) for pid in runs(tmp_path / "log"))
