import os
import sqlite3
import time
from contextlib import closing

import joblib
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import event, insert, text

from service.settings import Settings
from service.store import Store, housekeeping, migrate
from service.store.database import job_schema, schema
from tests.service.store.helpers import blob_path, cache_of, publish, refused, run_python


def age_files(store, seconds=7200):
    for key, _ in store.blobs.local_files():
        os.utime(store.blobs.folder / key, (time.time() - seconds,) * 2)


@pytest.mark.parametrize("fault", ["flipped", "truncated", "swapped", "missing"])
def test_a_damaged_artifact_is_refused_before_it_is_unpickled(local_store, monkeypatch, fault):
    publish(local_store, weights=[1.0]), publish(local_store, weights=[2.0])
    path = blob_path(local_store, "churn:1")
    good = path.read_bytes()
    other = blob_path(local_store, "churn:2").read_bytes()
    damaged = {"flipped": good[:-1] + b"!", "truncated": good[:20], "swapped": other}
    path.unlink()
    if fault in damaged:
        path.write_bytes(damaged[fault])
    cache = cache_of(local_store)
    with monkeypatch.context() as watch, refused(503, "checksum|missing"):
        watch.setattr(joblib, "load", lambda *_, **__: pytest.fail("unpickled"))
        cache.get("churn:1")
    path.write_bytes(good)
    assert cache.get("churn:1")["weights"] == [1.0]


@pytest.mark.parametrize("dies_in", ["os.fsync", "job_schema.mark_published"])
def test_a_crash_while_publishing_leaves_no_version_and_is_swept_up(local_store, dies_in):
    publish(local_store)
    code = f"""
from service.store.database import job_schema
{dies_in} = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
store.models.publish("churn", {{"classifier": "svm"}}, {{}}, "job")
"""
    assert run_python(local_store.settings, code)[0] == -9
    assert local_store.models.record("churn")["version"] == 1
    local_store.sweep()
    # A whole file that is recent may belong to a publish in progress. A partial one shows that it does not.
    assert len(local_store.blobs.listing()) == (1 if dies_in == "os.fsync" else 2)
    age_files(local_store)
    local_store.sweep()
    assert list(local_store.blobs.listing()) == [local_store.models.locate("churn:1").blob]
    assert publish(local_store, job_id="job")["version"] == 2


def test_a_publish_whose_file_was_swept_first_commits_no_row(store, monkeypatch):
    monkeypatch.setattr(housekeeping, "ORPHAN_SECONDS", -60)
    put_state = store.blobs.put_state
    monkeypatch.setattr(store.blobs, "put_state", lambda *blob: (put_state(*blob), store.sweep())[0])
    with refused(503, "Try again"):
        publish(store)
    assert store.models.list_models(5)["items"] == []


def test_a_sweep_spares_the_files_of_another_database(tmp_path, open_store):
    shared = (tmp_path / "shared files").as_uri()
    owner, stranger = (open_store(Settings(data_dir=tmp_path / name, storage_url=shared)) for name in "ab")
    publish(owner)
    age_files(owner)
    stranger.sweep()
    assert blob_path(owner, "churn").is_relative_to(tmp_path / "shared files")
    assert cache_of(owner).get("churn")["version"] == 1


def test_a_sweep_keeps_the_files_of_unfinished_jobs_only(store, monkeypatch):
    monkeypatch.setattr(housekeeping, "JOB_FILE_SECONDS", -60)
    for status in ("queued", "failed"):
        with store.writing() as connection:
            job = {"id": status, "kind": "train", "status": status, "created_at": 0}
            connection.execute(insert(job_schema.jobs), job)
        store.blobs.put_state(f"jobs/{status}/part", {})
    store.sweep()
    assert list(store.blobs.listing()) == ["jobs/queued/part"]
    assert os.listdir(store.blobs.folder / "jobs") == ["queued"]


def test_no_room_for_an_artifact_is_a_refusal_that_leaves_nothing(local_store):
    code = """
import numpy, resource
from service.errors import ApiError
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
try:
    store.models.publish("churn", {"classifier": "svm"}, {"weights": numpy.ones(1 << 18)}, "job")
except ApiError as refusal:
    print(refusal.status, refusal.detail)
"""
    assert run_python(local_store.settings, code)[1].startswith("503 The service's disk is full")
    assert local_store.blobs.listing() == {}
    assert publish(local_store)["version"] == 1


def test_no_room_in_the_database_is_a_refusal_that_leaves_nothing(local_store):
    def forbid_growth(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")

    event.listen(local_store.engine, "checkout", forbid_growth)
    with refused(503, "disk is full"):
        publish(local_store, classes=["x" * 1_000_000])
    assert local_store.blobs.listing() == {}


def test_loaded_models_and_known_keys_outlast_a_lost_database_file(local_store):
    store, database = local_store, local_store.settings.data_dir / "classifyd.db"
    _, secret = store.keys.create("app", "predict")
    publish(store, "unloaded"), publish(store)
    cache = cache_of(store)
    cache.get("churn"), store.keys.check(secret)
    store.changes.close()
    publish(store, "unloaded")  # a change that this process has no time to read
    store.engine.dispose()
    database.rename(database.with_name("away"))

    assert cache.get("churn") is cache.peek("churn:1")
    assert store.keys.check(secret).name == "app"
    for call in (store.ping, lambda: cache.get("unloaded"), lambda: store.keys.check("unknown")):
        with refused(503):
            call()
    assert not database.exists()

    database.with_name("away").rename(database)
    assert cache.get("unloaded")["version"] == 2


def test_the_migrations_make_the_declared_tables(store):
    with store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_database_of_a_newer_release_is_refused(store):
    with store.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with refused(409, "newer release"):
        migrate(store.settings)


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (tmp_path / "classifyd.db").write_bytes(b"something else" * 100)
    with refused(503):
        migrate(Settings(data_dir=tmp_path))


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ({"database_url": "mysql://user:secret@127.0.0.1/db"}, "postgresql://"),
        ({"database_url": "postgresql://user:secret@127.0.0.1:port/db"}, "HOST:PORT"),
        ({"storage_url": "/a/folder"}, "s3://"),
        ({"storage_url": "s3://bucket"}, "AWS_ACCESS_KEY_ID"),
    ],
)
def test_unusable_locations_are_refused_with_advice(tmp_path, monkeypatch, setting, advice):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    with refused(422, advice):
        Store(Settings(data_dir=tmp_path, **setting))


def test_the_write_ahead_log_shrinks_again_after_a_large_result(local_store):
    log = local_store.settings.data_dir / "classifyd.db-wal"
    job = {"kind": "compare", "status": "succeeded", "created_at": 0}
    sizes = []
    for id, result in (("large", "0" * 40_000_000), ("small", "0")):
        with local_store.writing() as connection:
            connection.execute(insert(job_schema.jobs), job | {"id": id, "result": result})
        sizes.append(log.stat().st_size)
        local_store.checkpoint()
    assert sizes[1] < 20_000_000 < sizes[0]


def test_the_log_reaches_the_database_only_at_a_checkpoint_that_holds_the_write_lock(local_store):
    path = local_store.settings.data_dir / "classifyd.db"
    job = {
        "id": "large",
        "kind": "compare",
        "status": "succeeded",
        "created_at": 0,
        "result": "0" * 8_000_000,
    }
    with local_store.writing() as connection:
        connection.execute(insert(job_schema.jobs), job)
    assert path.stat().st_size < 1_000_000
    locked_out = []

    @event.listens_for(local_store.engine, "before_cursor_execute")
    def try_to_write(_connection, _cursor, statement, *_):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(path, timeout=0)) as rival, pytest.raises(sqlite3.OperationalError):
                rival.execute("BEGIN IMMEDIATE")
            locked_out.append(True)

    local_store.checkpoint()
    assert locked_out and path.stat().st_size > 8_000_000
