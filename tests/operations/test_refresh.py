"""Refresh and its schedule through kills, restarts, backups and time, on one machine and on several."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psutil
import pytest
from sqlalchemy import update

from service.jobs import JobContext
from service.operations.monitoring.health.gauges import watch
from service.operations.refresh.job import run_refresh
from service.settings import Settings
from service.store import Store
from service.store.database.schema import refresh_schedules
from service.store.prediction_log import catalogue, segments, upkeep
from tests.cluster import Postgres
from tests.http.calls import answer, every_item, predict, send
from tests.http.test_monitoring import customers
from tests.http.test_refresh import deployed, events, in_production, live_through, name_of, refresh, turned
from tests.operations.helpers import ASYNC, SETTINGS, ended, job, processes, versions
from tests.operations.test_cluster import worker
from tests.server import Server, wait_until

pytestmark = pytest.mark.slow


def stale(server, **options):
    model = deployed(server, turned(100, 0), **options)
    live_through(server, model, customers(600, 1))
    return model


def schedule(server, model, key=None):
    answer(server.put(f"{model}/refresh/schedule", json={"cron": "@yearly", "promote": True}, key=key))


def store_of(server, **settings):
    return closing(Store(Settings(data_dir=server.data_dir, **settings)))


def bring_forward(server, **settings):
    """Make every schedule overdue. A worker looks at them as it starts, and then each minute."""
    with store_of(server, **settings) as store, store.writing() as connection:
        connection.execute(update(refresh_schedules).values(due_at=time.time() - 3 * 86_400))


def refresh_jobs(server):
    return [each for each in every_item(server, "/v1/jobs") if each["kind"] == "refresh"]


def test_a_schedule_outlives_a_backup_runs_once_as_its_key_and_stops_with_it(tmp_path):
    with Server(tmp_path / "old", env=SETTINGS) as server:
        kept, revoked = stale(server), stale(server)
        for model in (kept, revoked):
            key = server.run("keys", "create", "--scope", "admin", "--name", name_of(model)).strip()
            schedule(server, model, key)
        with store_of(server) as store:
            store.keys.revoke(store.keys.check(key).id)
        assert "was revoked" in answer(server.get(f"{revoked}/refresh/schedule"))["stopped"]
        server.run("backup", str(tmp_path / "backup"))
    server = Server(tmp_path / "new", env=SETTINGS)
    server.run("restore", str(tmp_path / "backup"))
    bring_forward(server)
    with server:
        [finished] = wait_until(lambda: events(server, kept, "refresh.finished"), seconds=200)
        [stopped] = events(server, revoked, "refresh.failed")
        [ran] = refresh_jobs(server)
        after = answer(server.get(f"{kept}/refresh/schedule"))
        assert (
            finished["actor"]
            == ran["created_by"]
            == in_production(server, kept)["created_by"]
            == name_of(kept)
        )
        assert after["last_job"] == ran["id"] and after["next_run_at"] > finished["time"]
        assert "was revoked" in stopped["details"]["reason"] and versions(server, name_of(revoked)) == [1]
        with store_of(server) as store:
            assert store.schedules.due() == []


@pytest.mark.cluster
def test_a_schedule_fires_once_with_two_workers_on_postgresql(s3, tmp_path):
    with ExitStack() as stack:
        url = stack.enter_context(Postgres()).new_database()
        shared = {"CLASSIFYD_DATABASE_URL": url, "CLASSIFYD_STORAGE_URL": s3.new_storage()}
        settings = SETTINGS | s3.environment | shared
        with Server(tmp_path / "api", env=settings) as server:
            model = stale(server)
            schedule(server, model)
        server = stack.enter_context(Server(tmp_path / "api", "--no-worker", env=settings))
        bring_forward(server, database_url=url)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda name: stack.enter_context(worker(tmp_path / name, settings)), "ab"))
        [finished] = wait_until(lambda: events(server, model, "refresh.finished"), seconds=200)
        assert finished["details"]["promoted"] and len(refresh_jobs(server)) == 1
        assert versions(server, name_of(model)) == [1, 2]


def test_a_refresh_that_is_killed_stores_one_version(server):
    model = stale(server, classifier="forest")
    job_id = answer(server.post(f"{model}/refresh", json={"promote": True}, headers=ASYNC), 202)["id"]
    wait_until(lambda: job(server, job_id)["status"] != "queued")
    for process in processes(server, "job worker") + processes(server, "compute"):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    found = ended(server, job_id)["result"]
    assert found["promoted"] and versions(server, name_of(model)) == [1, 2]
    assert len(events(server, model, "refresh.finished")) == 1


def test_a_job_that_runs_again_after_publishing_changes_nothing(server):
    model = stale(server)
    job_id = answer(server.post(f"{model}/refresh", json={"promote": True}, headers=ASYNC), 202)["id"]
    first = ended(server, job_id)
    answer(server.post(f"{model}/aliases/production/rollback", json={"expect": 2}))
    with store_of(server) as store:
        assert run_refresh(JobContext(job_id, store.settings, store), first["request"]) == first["result"]
    assert versions(server, name_of(model)) == [1, 2] and in_production(server, model)["version"] == 1


def test_rows_that_have_left_the_log_stay_in_the_history_even_of_a_deleted_version(server, monkeypatch):
    model = stale(server)
    refresh(server, model)
    assert server.delete(f"{model}:2").status_code == 204
    with store_of(server) as store, monkeypatch.context() as patch:
        later = catalogue.now() + 100 * catalogue.DAY
        patch.setattr(catalogue, "now", lambda: later)
        segments.retrying(lambda: upkeep.tidy(store, store.log.settings(name_of(model))))
    assert every_item(server, f"{model}/predictions") == []
    live_through(server, model, customers(100, 2))
    found = refresh(server, model)
    assert (found["new_outcomes"], answer(server.get(f"{model}:3"))["rows"]) == (100, 800)


def watched(server, model):
    """Take the turn of the log's maintenance now, and count drift's starts and ends. Its own may come too."""
    with store_of(server) as store:
        watch(store, store.log.settings(name_of(model)))
    return [len(events(server, model, f"drift.{action}")) for action in ("started", "ended")]


def test_the_start_and_the_end_of_drift_are_events(server):
    model = deployed(server, customers(1000, 0))
    predict(server, model, customers(100, 1, spend=lambda spend: spend + 12))
    assert watched(server, model) == watched(server, model) == [1, 0]
    assert events(server, model, "drift.started")[0]["details"] == {"version": 1, "columns": ["spend"]}
    predict(server, model, customers(4000, 2))
    assert watched(server, model) == watched(server, model) == [1, 1]


def test_drift_ends_with_its_model_and_starts_anew_in_the_next_of_that_name(server):
    model = deployed(server, customers(1000, 0))
    shifted = customers(100, 1, spend=lambda spend: spend + 12)
    predict(server, model, shifted)
    assert watched(server, model) == [1, 0]
    for path in (f"{model}/aliases/production", f"{model}:1?force=true"):
        assert server.delete(path).status_code == 204
    options = {"target": "churn", "exclude": ["customer", "region"], "name": name_of(model)}
    answer(send(server, "/v1/classifiers/lda/train", customers(1000, 0), **options), 201)
    answer(server.put(f"{model}/log", json={"id": "customer"}))
    predict(server, model, shifted)
    assert watched(server, model) == [2, 1]
    assert events(server, model, "drift.ended")[0]["details"] == {"version": 1, "columns": []}
