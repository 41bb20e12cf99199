"""Stores with data folders of their own, which share PostgreSQL and S3 as machines do."""

import signal
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import psutil
import psycopg
import pytest

from service.settings import Settings
from service.store import migrate
from service.store.database import connection as database
from tests.cluster import S3, Postgres
from tests.server import wait_until
from tests.service.store.helpers import blob_path, cache_of, publish, refused

pytestmark = pytest.mark.cluster


@pytest.fixture
def machines(cluster_settings, tmp_path, open_store):
    return [open_store(replace(cluster_settings, data_dir=tmp_path / name)) for name in ("here", "there")]


def test_releases_revocations_and_deletions_reach_another_machine(machines):
    here, there = machines
    cache = cache_of(there)
    record, secret = here.keys.create("app", "predict")
    assert there.keys.check(secret).name == "app"
    publish(here), publish(here)
    here.aliases.set("churn", "live", 1, "ada")
    assert cache.get("churn@live")["version"] == 1
    copy = blob_path(there, "churn:1")
    assert copy.exists()

    here.aliases.set("churn", "live", 2, "ada")
    here.keys.revoke(record["id"])
    here.models.delete("churn:1", force=True)
    assert wait_until(lambda: cache.get("churn@live")["version"] == 2)
    assert wait_until(lambda: there.keys.check(secret) is None)
    assert wait_until(lambda: not copy.exists())


def test_a_large_model_is_mapped_on_another_machine(machines):
    here, there = machines
    weights = np.random.default_rng(0).random(2_000_000)  # uploaded in several parts
    publish(here, weights=weights)
    found = cache_of(there).get("churn")["weights"]
    assert isinstance(found.base, np.memmap)
    np.testing.assert_array_equal(found, weights)


def test_a_damaged_copy_is_fetched_again_but_a_damaged_original_is_refused(machines, s3):
    here, there = machines
    publish(here, weights=[5.0])
    blob_path(here, "churn").write_bytes(b"damaged")
    assert cache_of(here).get("churn")["weights"] == [5.0]
    s3.client(here.settings.storage_url).put(here.models.locate("churn").blob, b"damaged")
    with refused(503, "checksum"):
        cache_of(there).get("churn")
    assert list(there.blobs.local_files()) == []


@contextmanager
def stopped(server):
    server.stop()
    yield
    server.start()


@contextmanager
def frozen(server):
    """Connections stay open, and nothing answers."""
    parent = psutil.Process(server.process.pid)
    parent.send_signal(signal.SIGSTOP)
    wait_until(lambda: parent.status() == psutil.STATUS_STOPPED)  # from now on no child comes or goes
    children = parent.children()
    try:
        for child in children:
            child.send_signal(signal.SIGSTOP)
        yield
    finally:
        for process in (*children, parent):
            process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("outage", [stopped, frozen])
def test_loaded_models_and_known_keys_outlast_a_database_outage(tmp_path, open_store, monkeypatch, outage):
    monkeypatch.setattr(database, "WAIT_SECONDS", 3)
    with Postgres() as postgres:
        store = open_store(Settings(data_dir=tmp_path, database_url=postgres.new_database()))
        publish(store), publish(store, "unloaded")
        store.aliases.set("churn", "live", 1, "ada")
        _, secret = store.keys.create("app", "predict")
        cache = cache_of(store)
        model, key = cache.get("churn:1"), store.keys.check(secret)
        with outage(postgres):
            for call in (store.ping, lambda: cache.get("unloaded"), lambda: publish(store)):
                with refused(503, "database"):
                    call()
            assert cache.peek("churn@live") is model
            assert store.keys.peek(secret) == key
        assert publish(store)["version"] == cache.get("churn")["version"] == 2


def test_a_storage_outage_is_a_refusal_that_publishes_nothing(tmp_path, open_store, monkeypatch):
    with S3() as s3:
        for name, value in s3.environment.items():
            monkeypatch.setenv(name, value)
        store = open_store(Settings(data_dir=tmp_path, storage_url=s3.new_storage()))
        publish(store)
        with stopped(s3):
            for call in (lambda: publish(store), store.sweep):
                with refused(503, "S3"):
                    call()
            assert cache_of(store).get("churn")["version"] == 1
        assert publish(store)["version"] == 2


def test_a_role_that_may_not_create_tables_is_told_so(postgres, tmp_path):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE ROLE guest LOGIN")
        connection.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")  # the default from PostgreSQL 15
    with refused(422, "owner"):
        migrate(Settings(data_dir=tmp_path, database_url=url.replace("//classifyd@", "//guest@")))


def test_a_database_with_no_encoding_keeps_any_text(postgres, open_store, tmp_path):
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute("CREATE DATABASE plain ENCODING 'SQL_ASCII' TEMPLATE template0")
    store = open_store(Settings(data_dir=tmp_path, database_url=postgres.url("plain")))
    store.models.publish("cities", {"classifier": "knn", "classes": ["Köln", "東京"]}, {}, "job")
    assert store.models.record("cities")["classes"] == ["Köln", "東京"]
