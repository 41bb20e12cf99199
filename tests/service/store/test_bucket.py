"""What the store expects of obstore, against a stand-in for S3 that can be slow or lack things."""

import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from service.settings import Settings
from service.store.blobs import artifacts, bucket
from tests.service.store.helpers import cache_of, publish, refused
from tests.service.store.test_faults import age_files

EMPTY_LISTING = b"<ListBucketResult></ListBucketResult>"


class Objects(BaseHTTPRequestHandler):
    """One bucket, `there`, without multipart uploads or bulk deletion."""

    def do_PUT(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.path.startswith("/there/"):
            return self.answer(404)
        self.server.during_upload()
        self.server.objects[self.path] = content
        self.answer(200)

    def do_GET(self):
        content = EMPTY_LISTING if "?list-type" in self.path else self.server.objects.get(self.path)
        self.answer(200 if content else 404, content or b"")

    do_HEAD = do_GET

    def do_DELETE(self):
        del self.server.objects[self.path]
        self.answer(204)

    def answer(self, status, content=b""):
        self.send_response(status)
        self.send_header("Content-Length", len(content))
        self.send_header("ETag", '"any"')
        self.send_header("Last-Modified", self.date_time_string())
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def stand_in(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Objects) as server:
        server.objects, server.during_upload = {}, lambda: None
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy-id")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def store_at(stand_in, tmp_path, open_store):
    return lambda url="s3://there": open_store(Settings(data_dir=tmp_path, storage_url=url))


def test_a_sweep_spares_a_model_that_has_been_uploading_for_long(stand_in, store_at):
    store = store_at()
    stand_in.during_upload = lambda: (age_files(store, store.settings.max_job_seconds), store.sweep())
    assert publish(store, weights=[7.0])["version"] == 1
    assert cache_of(store).get("churn")["weights"] == [7.0]


def test_a_copy_that_is_trimmed_while_it_loads_is_fetched_again(store_at, monkeypatch):
    store, load = store_at(), artifacts.load
    publish(store, weights=[7.0])

    def trim_then_load(path):
        monkeypatch.setattr(artifacts, "load", load)
        path.unlink()  # as a trim does that saw the copy before its row was committed
        return load(path)

    monkeypatch.setattr(artifacts, "load", trim_then_load)
    assert cache_of(store).get("churn")["weights"] == [7.0]


def test_a_large_upload_may_take_longer_than_an_answer(stand_in, store_at, monkeypatch):
    monkeypatch.setattr(bucket, "ANSWER_SECONDS", 1)
    blobs = store_at().blobs
    stand_in.during_upload = lambda: time.sleep(1.5)
    blobs.put_state("models/large", np.ones(200_000))
    assert stand_in.objects["/there/models/large"] == (blobs.folder / "models/large").read_bytes()


def test_files_are_deleted_from_a_server_without_bulk_deletion(stand_in, store_at):
    store = store_at()
    publish(store), publish(store)
    store.models.delete("churn:1")
    assert list(stand_in.objects) == [f"/there/{store.models.locate('churn:2').blob}"]


def test_the_endpoint_may_be_given_for_s3_alone(stand_in, store_at, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", os.environ["AWS_ENDPOINT_URL"])
    monkeypatch.setenv("AWS_ENDPOINT_URL", "https://127.0.0.1:9")
    publish(store_at())
    assert len(stand_in.objects) == 1


def test_an_absent_bucket_is_named_as_the_cause(store_at):
    with refused(503, "bucket .* does not exist"):
        publish(store_at("s3://absent"))


def test_an_unusable_address_is_refused_at_the_start(store_at, monkeypatch):
    with refused(422, "CLASSIFYD_STORAGE_URL"):
        store_at("s3://there/one//two")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "127.0.0.1:9")
    with refused(422, "AWS_ENDPOINT_URL must start with https://"):
        store_at()
