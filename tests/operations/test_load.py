"""Many callers at once, on two web workers."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.operations.helpers import (
    PATIENT,
    ROWS,
    at_once,
    connection_to_each_worker,
    job,
    ok,
    predict,
    processes,
    train,
    train_for_ages,
    versions,
)
from tests.server import is_gone, wait_until

pytestmark = pytest.mark.slow


def test_an_alias_switches_on_every_worker_at_once_and_no_request_fails(service):
    alias, url = "/v1/models/live/aliases/production", f"{service.url}/v1/models/live@production/predict"
    for classifier in ("logistic", "tree", "knn"):
        ok(train(service, "live", classifier))
    expected = {version: ok(predict(service, f"live:{version}")) for version in (1, 2, 3)}
    ok(service.put(alias, json={"version": 1}))
    done = threading.Event()

    def hammer():
        calls = 0
        while not done.is_set():
            assert ok(predict(service, "live@production")) in expected.values()
            calls += 1
        return calls

    with connection_to_each_worker(service) as sessions, ThreadPoolExecutor(4) as pool:
        callers = [pool.submit(hammer) for _ in range(4)]
        try:
            for turn in range(1, 31):
                version = turn % 3 + 1
                ok(sessions[turn % 2].put(service.url + alias, json={"version": version}))
                assert [ok(session.post(url, json=ROWS)) for session in sessions] == [expected[version]] * 2
            ok(service.post(f"{alias}/rollback", json={"expect": 1}))
            assert service.delete("/v1/models/live:1?force=true").status_code == 204
            assert [ok(session.post(url, json=ROWS)) for session in sessions] == [expected[3]] * 2
        finally:
            done.set()
        assert all(caller.result() for caller in callers)


def test_fifty_trains_at_once_give_versions_one_to_fifty(service):
    made = at_once(50, lambda _: ok(train(service, "crowd", cv=False), 201)["version"])
    assert sorted(made) == versions(service, "crowd") == list(range(1, 51))


def test_repeats_under_one_idempotency_key_give_one_version(service):
    headers = PATIENT | {"Idempotency-Key": "only-once"}
    made = at_once(20, lambda _: ok(train(service, "once", headers=headers), 201)["id"])
    assert set(made) == {"once:1"} and versions(service, "once") == [1]
    ok(train(service, "once", "tree", headers=headers), 422)


def busy_process(server):
    """The compute process that has worked for longer than reading a table would take."""
    start = {process: process.cpu_times().user for process in processes(server, "compute")}

    def is_busy(process):
        with suppress(psutil.NoSuchProcess):  # idle ones go
            return process.cpu_times().user > start.get(process, 0) + 6

    return wait_until(lambda: list(filter(is_busy, processes(server, "compute"))), seconds=180)[0]


def test_slow_clients_and_waiting_calls_hold_nothing_up_and_cancel_stops_a_compiled_fit(service):
    ok(train(service, "steady"))
    job_id = ok(train_for_ages(service, "endless"), 202)["id"]
    head = f"POST /v1/models/steady/predict HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {service.key}\r\n"
    openings = ["", head, f'{head}Content-Length: 1000\r\n\r\n{{"rows": [']
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(50))
        stack.callback(service.post, f"/v1/jobs/{job_id}/cancel")
        headers = {"Prefer": "wait=400"}
        waiting = [
            pool.submit(service.get, f"/v1/jobs/{job_id}", headers=headers, timeout=500) for _ in range(50)
        ]
        for number in range(200):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", service.port)))
            client.sendall(openings[number % 3].encode())
        fitting = busy_process(service)
        for _ in range(10):
            ok(service.get("/healthz", timeout=20))
            ok(predict(service, "steady", timeout=20))
            ok(service.post("/v1/models/steady/predict", json=ROWS | {"threshold": 0.3}, timeout=20))
        assert job(service, job_id)["status"] == "running" and not any(call.done() for call in waiting)

        assert ok(service.post(f"/v1/jobs/{job_id}/cancel"))["status"] == "cancelled"
        wait_until(lambda: is_gone(fitting), seconds=10)
        assert {ok(call.result())["status"] for call in waiting} == {"cancelled"}
    assert versions(service, "endless") == []
    ok(train(service, "steady"), 201)
