import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import psutil
import pytest

from service.errors import ApiError
from service.settings import MB
from service.store import ModelCache
from service.store.blobs import artifacts
from tests.server import wait_until
from tests.service.store.helpers import blob_path, cache_of, publish, refused, run_python


def test_peek_answers_for_every_ref_of_a_loaded_version(store):
    publish(store)
    store.aliases.set("churn", "live", 1, "ada")
    cache = cache_of(store)
    assert cache.peek("churn:1") is None
    model = cache.get("churn:1")
    assert all(cache.peek(ref) is model for ref in ("churn:1", "churn", "churn@live"))
    assert cache.peek("churn@other") is None


def test_a_change_by_another_process_is_seen_at_once_without_polling(store):
    publish(store)
    store.aliases.set("churn", "live", 1, "ada")
    cache = cache_of(store)
    store.changes.close()
    cache.get("churn@live")
    code = """
store.models.publish("churn", {"classifier": "svm"}, {}, "job")
store.aliases.set("churn", "live", 2, "ada")
store.models.delete("churn:1", force=True)
"""
    assert run_python(store.settings, code)[0] == 0
    assert cache.peek("churn@live") is None
    assert cache.get("churn@live")["id"] == cache.get("churn")["id"] == "churn:2"
    with refused(404):
        cache.get("churn:1")


def test_a_change_whose_writer_died_before_announcing_it_is_found(store):
    publish(store)
    cache = cache_of(store)
    cache.get("churn")
    code = """
store.changes._announce = lambda count: os.kill(os.getpid(), signal.SIGKILL)
store.models.publish("churn", {"classifier": "svm"}, {}, "job")
"""
    assert run_python(store.settings, code)[0] == -9
    assert wait_until(lambda: cache.get("churn")["id"] == "churn:2")


def test_no_request_fails_or_goes_back_while_releases_replace_each_other(store, settings, open_store):
    cache, finished = cache_of(open_store(settings)), threading.Event()
    released = store.aliases.set("churn", "live", publish(store)["version"], "ada")["version"]

    def predict():
        while not finished.wait(0.001):
            floor = released
            assert (cache.peek("churn@live") or cache.get("churn@live"))["version"] >= floor

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(predict) for _ in range(3)]
        try:
            for _ in range(20):
                released = store.aliases.set("churn", "live", publish(store)["version"], "ada")["version"]
                store.models.delete(f"churn:{released - 1}", force=True)
        finally:
            finished.set()
    assert [reader.result() for reader in readers] == [None] * 3


@pytest.mark.parametrize("step", ["load_state", "load"])
def test_a_version_replaced_while_it_loads_gives_way_to_the_next(store, monkeypatch, step):
    publish(store), publish(store)
    store.aliases.set("churn", "live", 1, "ada")
    owner = store.blobs if step == "load_state" else artifacts

    def replace_then_load(*arguments):
        monkeypatch.setattr(owner, step, load)
        store.aliases.set("churn", "live", 2, "ada")
        store.models.delete("churn:1")
        if owner is store.blobs:
            raise ApiError(503, "As when S3 breaks off the download of a deleted file.")
        return load(*arguments)

    load = getattr(owner, step)
    monkeypatch.setattr(owner, step, replace_then_load)
    assert cache_of(store).get("churn@live")["version"] == 2


def test_requests_that_arrive_together_load_a_model_once(local_store):
    publish(local_store)
    built = []
    cache = ModelCache(local_store, lambda record, state: built.append(record["id"]) or state)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(cache.get, ["churn"] * 8))
    assert built == ["churn:1"]


def test_the_least_recently_used_models_make_room(local_store, open_store):
    for name, size in [("a", 0.4), ("b", 0.4), ("c", 0.4), ("huge", 2)]:
        publish(local_store, name, np.zeros(int(size * MB), np.uint8))
    cache = cache_of(open_store(replace(local_store.settings, model_cache_mb=1)))

    def loaded():
        return [name for name in ("a", "b", "c", "huge") if cache.peek(name)]

    cache.get("a"), cache.get("b"), cache.peek("a"), cache.get("c")
    assert loaded() == ["a", "c"]
    cache.get("huge")
    assert loaded() == ["huge"]


def test_only_large_arrays_stay_mapped_and_deleting_lets_them_go(local_store):
    large = np.arange(artifacts.MAPPED_FROM_BYTES // 8, dtype=np.float64)
    small = [np.full((2, 3), number, np.int32, order="F") for number in range(20)]
    local_store.models.publish("big", {"classifier": "knn"}, {"large": large, "small": small}, "job")
    path, cache = str(blob_path(local_store, "big")), cache_of(local_store)

    def descriptors():
        return sum(file.path == path for file in psutil.Process().open_files())

    model = cache.get("big")
    for found, stored in zip([model["large"], *model["small"]], [large, *small], strict=True):
        np.testing.assert_array_equal(found, stored, strict=True)
        assert type(found) is np.ndarray
        assert found.flags.aligned and not found.flags.writeable
        assert found.flags.f_contiguous
    assert isinstance(model["large"].base, np.memmap)
    assert descriptors() == 1

    held = weakref.ref(model["large"])
    del model
    local_store.models.delete("big:1")
    assert wait_until(lambda: held() is None)


def test_an_artifact_of_a_newer_format_is_refused(local_store, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(artifacts, "FORMAT", artifacts.FORMAT + 1)
        publish(local_store)
    with refused(503, "newer release"):
        cache_of(local_store).get("churn")
