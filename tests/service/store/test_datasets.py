from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.store.helpers import refused

PROFILE = {"rows": 1, "columns": [{"name": "a"}, {"name": "b"}]}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b"a;b\n1;2\n")
    return path


def test_a_dataset_is_stored_once_and_deleted_with_its_file(store, table):
    record = store.datasets.add("abc", table, {"delimiter": ";"}, PROFILE)
    assert (
        store.datasets.add("abc", table, {"delimiter": ";"}, PROFILE) == record == store.datasets.get("abc")
    )
    path, *rest = store.datasets.open("abc")
    assert (path.read_bytes(), rest) == (table.read_bytes(), [{"delimiter": ";"}, record])
    assert len(store.blobs.listing()) == 1

    store.datasets.delete("abc")
    assert store.blobs.listing() == {}
    assert not path.exists()
    for id in ("abc", "\0"):
        with refused(404):
            store.datasets.open(id)


def test_equal_uploads_at_once_share_one_file_that_never_moves(store, table):
    def add(_):
        store.datasets.add("abc", table, {}, PROFILE)
        return store.datasets.open("abc")[0]

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(add, range(6)))) == 1
    assert len(store.blobs.listing()) == 1


def test_uploading_again_mends_a_lost_file(store, table):
    record = store.datasets.add("abc", table, {}, PROFILE)
    store.blobs.delete(*store.blobs.listing())
    with refused(503, "missing"):
        store.datasets.open("abc")
    assert store.datasets.add("abc", table, {}, PROFILE) == record
    assert store.datasets.open("abc")[0].read_bytes() == table.read_bytes()


def test_datasets_are_listed_newest_first_without_profiles(store, table):
    for id in "bca":
        store.datasets.add(id, table, {}, PROFILE)
    first = store.datasets.list(2)
    second = store.datasets.list(2, first["next"])
    assert [item["id"] for item in first["items"] + second["items"]] == ["a", "c", "b"]
    assert second["next"] is None
    assert second["items"][0].keys() == {"id", "rows", "column_count", "created_at"}
