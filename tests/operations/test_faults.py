"""Kills, damage and restarts of a whole service. Nothing that it acknowledged may be lost."""

import json
import os
import random
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.operations.helpers import (
    ASYNC,
    ROWS,
    SETTINGS,
    ended,
    job,
    ok,
    predict,
    processes,
    table,
    train,
    train_for_ages,
    versions,
)
from tests.server import Server, is_gone, kill_together, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def victim(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("victim") / "data", env=SETTINGS) as running:
        yield running


def artifacts(server):
    with closing(sqlite3.connect(server.data_dir / "classifyd.db")) as database:
        rows = database.execute("SELECT id, blob FROM versions").fetchall()
    return {id: server.data_dir / "blobs" / blob for id, blob in rows}


@pytest.mark.parametrize("kind", ["compute", "job worker", "web worker", "gunicorn", "service"])
def test_every_accepted_training_is_published_once_despite_kill_9(victim, kind):
    name, data = kind.replace(" ", "-"), table(8000, 3)
    ok(train(victim, name, "svm", data))
    expected = ok(predict(victim, f"{name}:1"))["predictions"]
    family = psutil.Process(victim.process.pid).children(recursive=True)
    accepted = [ok(train(victim, name, "svm", data, headers=ASYNC), 202)["id"] for _ in range(8)]
    time.sleep(random.Random(kind).uniform(0, 0.3))
    assert job(victim, accepted[-1])["status"] in ("queued", "running")
    killed, web_workers = processes(victim, kind), processes(victim, "web worker")
    kill_together(killed)
    wait_until(lambda: all(map(is_gone, killed)))
    if kind == "gunicorn":
        wait_until(lambda: all(map(is_gone, web_workers)))
    if kind == "service":
        victim.process.wait()
        wait_until(lambda: all(map(is_gone, family)))
        victim.start()
    ok(victim.get("/healthz", timeout=400))  # a caller waits for the replacement, and is not refused

    results = [ended(victim, job_id) for job_id in accepted]
    assert killed and [result["error"] for result in results] == [None] * 8
    assert sorted(result["result"]["version"] for result in results) == list(range(2, 10))
    assert versions(victim, name) == list(range(1, 10))
    for result in results:
        assert ok(predict(victim, result["result"]["id"]))["predictions"] == expected
    adopted = set(family) - set(psutil.Process(victim.process.pid).children(recursive=True))
    assert all(map(is_gone, adopted))


@pytest.mark.parametrize("damage", ["flipped", "swapped", "missing"])
def test_a_damaged_artifact_is_refused_until_it_is_put_back(victim, damage):
    damaged, sound = (ok(train(victim, damage, classifier))["id"] for classifier in ("lda", "tree"))
    files = artifacts(victim)
    original = files[damaged].read_bytes()
    files[damaged].unlink()
    if damage != "missing":
        flipped = original[:-20] + bytes([original[-20] ^ 1]) + original[-19:]
        files[damaged].write_bytes(flipped if damage == "flipped" else files[sound].read_bytes())
    refusal = ok(predict(victim, damaged), 503)
    ok(predict(victim, sound))
    files[damaged].write_bytes(original)
    assert ("is missing" if damage == "missing" else "checksum") in refusal["detail"]
    ok(predict(victim, damaged))


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) != 0


def test_sigterm_drains_and_a_restart_carries_on_and_clears_up(victim):
    ok(train(victim, "kept", "svm", calibrate=True))
    expected = ok(predict(victim, "kept:1"))
    family = psutil.Process(victim.process.pid).children(recursive=True)
    body = json.dumps(ROWS).encode()
    head = (
        f"POST /v1/models/kept:1/predict HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {victim.key}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )
    with ThreadPoolExecutor(1) as pool, socket.create_connection(("127.0.0.1", victim.port), 60) as slow:
        slow.sendall(head.encode() + body[:5])
        waiting = pool.submit(train_for_ages, victim, "endless", headers={})
        wait_until(lambda: ok(victim.get("/v1/jobs?status=running"))["items"])
        victim.process.send_signal(signal.SIGTERM)
        wait_until(lambda: refuses_connections(victim))
        slow.sendall(body[5:])
        assert json.loads(slow.makefile("rb").read().partition(b"\r\n\r\n")[2]) == expected
        job_id = ok(waiting.result(), 202)["id"]
    assert victim.process.wait(90) == 0
    wait_until(lambda: all(map(is_gone, family)))

    # What a kill between writing a file and committing its row leaves, some hours on.
    kept = artifacts(victim)
    uploads, models = victim.data_dir / "uploads", victim.data_dir / "blobs" / "models"
    for path in (kept["kept:1"].with_suffix(".orphan"), models / "a.partial", uploads / "spooled"):
        path.write_bytes(b"left behind")
    for path in (*models.iterdir(), *uploads.iterdir()):
        os.utime(path, (time.time() - 7200,) * 2)

    victim.start()
    assert ok(predict(victim, "kept:1")) == expected
    wait_until(lambda: job(victim, job_id)["status"] == "running")
    wait_until(lambda: {*models.iterdir(), *uploads.iterdir()} == {*kept.values(), uploads / job_id})
    assert ok(victim.post(f"/v1/jobs/{job_id}/cancel"))["status"] == "cancelled"


def test_a_backup_taken_during_training_restores_whole_versions(victim, tmp_path):
    ok(train(victim, "saved", "knn"))
    ok(victim.put("/v1/models/saved/aliases/production", json={"version": 1}))
    with ThreadPoolExecutor(1) as pool:
        backup = pool.submit(victim.run, "backup", tmp_path / "backup")
        while not backup.done():
            ok(train(victim, "saved", cv=False))
        backup.result()
    copy = Server(tmp_path / "restored", "--no-worker")
    copy.run("restore", tmp_path / "backup")
    with copy:
        for ref in ("saved@production", *(f"saved:{version}" for version in versions(copy, "saved"))):
            assert ok(predict(copy, ref)) == ok(predict(victim, ref))
