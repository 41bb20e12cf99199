import sqlite3

import pytest
from sqlalchemy import insert, select

from service.settings import Settings
from service.store import backup, backups, migrate, restore
from service.store.database import connection as database
from service.store.database import job_schema
from tests.service.store.helpers import blob_path, cache_of, publish, refused


def test_a_restored_store_holds_what_the_running_one_did_except_jobs(store, tmp_path, open_store):
    for number in (1.0, 2.0, 3.0):
        publish(store, weights=[number])
    store.models.delete("churn:3")
    store.aliases.set("churn", "live", 1, "ada"), store.aliases.set("churn", "live", 2, "bob")
    secret = store.keys.ensure_admin_key().read_text().strip()
    (tmp_path / "table").write_text("a\n1\n")
    store.datasets.add("old", tmp_path / "table", {}, {"rows": 1})
    with store.writing() as connection:
        job = {"id": "job", "kind": "train", "status": "running", "created_at": 0}
        connection.execute(insert(job_schema.jobs), job)

    backup(store.settings, tmp_path / "backup")
    files = [path for path in (tmp_path / "backup").rglob("*") if path.is_file()]
    assert not any(secret.encode() in path.read_bytes() for path in files)
    restore(Settings(data_dir=tmp_path / "new"), tmp_path / "backup")
    restored = open_store(Settings(data_dir=tmp_path / "new"))

    assert restored.models.list_versions("churn", 9) == store.models.list_versions("churn", 9)
    assert cache_of(restored).get("churn@live")["weights"] == [2.0]
    assert restored.aliases.get("churn", "live") == store.aliases.get("churn", "live")
    assert restored.keys.check(secret).scope == "admin"
    assert restored.keys.ensure_admin_key().read_text().strip() != secret
    assert restored.datasets.open("old")[0].read_text() == "a\n1\n"
    restored.datasets.add("new", tmp_path / "table", {}, {})
    assert [item["id"] for item in restored.datasets.list(9)["items"]] == ["new", "old"]
    assert publish(restored)["version"] == 4
    with restored.reading() as connection:
        assert connection.execute(select(job_schema.jobs)).all() == []


def test_a_backup_restores_into_either_kind_of_store_but_overwrites_nothing(
    local_store, settings, tmp_path, open_store
):
    publish(local_store, weights=[7.0])
    backup(local_store.settings, tmp_path / "backup")
    restore(settings, tmp_path / "backup")
    with refused(409, "overwrites nothing"):
        restore(settings, tmp_path / "backup")
    with refused(409, "not an empty folder"):
        backup(settings, tmp_path / "backup")
    assert cache_of(open_store(settings)).get("churn")["weights"] == [7.0]


def test_a_version_deleted_during_a_backup_does_not_spoil_it(store, tmp_path, open_store, monkeypatch):
    publish(store), publish(store)
    copy_files, doomed = backups._copy_files, ["churn:1"]

    def delete_then_copy(*arguments):
        if doomed:
            store.models.delete(doomed.pop())
        copy_files(*arguments)

    monkeypatch.setattr(backups, "_copy_files", delete_then_copy)
    backup(store.settings, tmp_path / "backup")
    restore(Settings(data_dir=tmp_path / "new"), tmp_path / "backup")
    restored = open_store(Settings(data_dir=tmp_path / "new"))
    assert [item["id"] for item in restored.models.list_versions("churn", 9)["items"]] == ["churn:2"]


def test_damage_stops_a_backup_and_what_it_left_cannot_be_restored(local_store, tmp_path):
    publish(local_store)
    blob_path(local_store, "churn").write_bytes(b"damaged")
    with refused(503, "checksum"):
        backup(local_store.settings, tmp_path / "backup")
    with refused(404, "not a finished backup"):
        restore(Settings(data_dir=tmp_path / "new"), tmp_path / "backup")


def test_a_damaged_backup_restores_no_version(local_store, tmp_path, open_store):
    publish(local_store)
    backup(local_store.settings, tmp_path / "backup")
    next((tmp_path / "backup").rglob("*.joblib")).write_bytes(b"damaged")
    with refused(503, "checksum"):
        restore(Settings(data_dir=tmp_path / "new"), tmp_path / "backup")
    assert open_store(Settings(data_dir=tmp_path / "new")).models.list_models(9)["items"] == []


def test_a_mistyped_data_folder_gives_no_empty_backup(tmp_path):
    with refused(404, "holds no store"):
        backup(Settings(data_dir=tmp_path / "typo"), tmp_path / "backup")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.cluster
def test_a_table_that_takes_longer_to_read_than_one_answer_may_is_backed_up(
    cluster_settings, tmp_path, open_store, monkeypatch
):
    store = open_store(cluster_settings)
    for number in range(20):
        store.keys.create(f"app {number}", "predict")
    with store.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE api_keys RENAME TO quick")
        connection.exec_driver_sql("CREATE VIEW api_keys AS SELECT *, pg_sleep(0.15)::text FROM quick")
    monkeypatch.setattr(database, "WAIT_SECONDS", 2)
    monkeypatch.setattr(backups, "ROWS_AT_ONCE", 1)
    backup(cluster_settings, tmp_path / "backup")
    restore(Settings(data_dir=tmp_path / "new"), tmp_path / "backup")
    assert len(open_store(Settings(data_dir=tmp_path / "new")).keys.list()) == 20


def test_too_old_a_sqlite_may_hold_a_backup_but_no_store(local_store, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    backup(local_store.settings, tmp_path / "backup")
    assert (tmp_path / "backup" / backups.REGISTRY_FILE).exists()
    with refused(422, r"needs 3\.35 or later"):
        migrate(Settings(data_dir=tmp_path / "new"))
