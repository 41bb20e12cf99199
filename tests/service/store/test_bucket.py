"""What the store expects of obstore, against a stand-in for S3 that can be slow or lack things."""

import json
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
ROLE = {"AccessKeyId": "role-id", "SecretAccessKey": "s", "Token": "t", "Expiration": "2099-01-01T00:00:00Z"}


class Objects(BaseHTTPRequestHandler):
    """One bucket, `there`, without multipart uploads or bulk deletion. It hands out a role's keys too."""

    def do_PUT(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/latest/api/token":
            return self.answer(200, b"token")
        self.server.signatures.append(self.headers["Authorization"])
        if not self.path.startswith("/there/"):
            return self.answer(404)
        self.server.during_upload()
        self.server.objects[self.path] = content
        self.answer(200)

    def do_GET(self):
        if self.path == "/role" or self.path.startswith("/latest/meta-data/iam/security-credentials/r"):
            return self.answer(200, json.dumps(ROLE).encode())
        if self.path.startswith("/latest/"):
            return self.answer(200, b"role")
        content = EMPTY_LISTING if "?list-type" in self.path else self.server.objects.get(self.path)
        self.answer(200 if content else 404, content or b"")

    do_HEAD = do_GET

    def do_DELETE(self):
        self.server.objects.pop(self.path, None)
        self.answer(204)

    def answer(self, status, content=b""):
        if self.server.fault:
            status, code = self.server.fault
            content = f"<?xml?>\n<Error><Code>{code}</Code><Token-0>hunter2</Token-0></Error>".encode()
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
        server.fault, server.signatures = None, []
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


@pytest.mark.parametrize("fault", [(400, "ExpiredToken"), (403, "AccessDenied"), (404, "NoSuchBucket")])
def test_every_call_names_the_fault_that_s3_answered(stand_in, store_at, caplog, fault):
    blobs, stand_in.fault = store_at().blobs, fault
    calls = (blobs.exists, blobs.delete, blobs.listing)
    for call in (*calls, lambda key: blobs.local_path(key, "0"), lambda key: blobs.put_state(key, 1)):
        caplog.clear()
        with refused(503, fault[1]):
            call("models/any")
        assert fault[1] in caplog.text and "hunter2" not in caplog.text


def test_an_object_that_is_missing_from_a_bucket_that_is_there_is_called_missing(stand_in, store_at):
    blobs, stand_in.fault = store_at().blobs, (404, "NoSuchKey")
    assert not blobs.exists("models/any")
    with refused(503, "is missing"):
        blobs.local_path("models/any", "0")


@pytest.fixture
def no_keys(stand_in, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")


@pytest.mark.parametrize("empty", [[], ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]])
@pytest.mark.parametrize("role", ["instance", "pod"])
def test_a_role_that_the_operator_asks_for_signs_requests(
    stand_in, no_keys, store_at, monkeypatch, tmp_path, role, empty
):
    for name in empty:
        monkeypatch.setenv(name, "")
    here = os.environ["AWS_ENDPOINT_URL"]
    # Set for the pod too, so that a fall-back could reach only this stand-in, where it would fail.
    monkeypatch.setenv("AWS_METADATA_ENDPOINT", here if role == "instance" else f"{here}/absent")
    if role == "pod":
        (tmp_path / "token").write_text("token")
        monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", f"{here}/role")
        monkeypatch.setenv("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", str(tmp_path / "token"))
    publish(store_at())
    assert ["Credential=role-id/" in signature for signature in stand_in.signatures] == [True]


@pytest.mark.parametrize("half", ["AWS_REGION", "AWS_ROLE_ARN", "AWS_CONTAINER_CREDENTIALS_FULL_URI"])
def test_without_whole_credentials_no_client_is_made(no_keys, store_at, monkeypatch, half):
    monkeypatch.setattr(bucket, "S3Store", None)
    monkeypatch.setenv(half, os.environ["AWS_ENDPOINT_URL"])
    with refused(422, "needs keys or a role"):
        store_at()
