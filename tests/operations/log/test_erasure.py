"""After an erasure, a search of every byte finds the ID only where the answer said."""

import gzip
import http.client
import socket
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import psutil
import pytest

from service.store.prediction_log.catalogue import DAY, now
from tests.http.calls import codes, fault, predict, send, train
from tests.operations.helpers import ASYNC, ended, ok, processes, train_for_ages
from tests.operations.log.helpers import (
    erase,
    items,
    leave_journal,
    places_of,
    predict_for,
    query,
    record,
    revision,
    send_outcomes,
    start_logging,
    stored_files,
)
from tests.operations.test_cluster import worker
from tests.server import Server, is_gone, kill_together, wait_until

ID = "Zq7-Ada-Lovelace-1815"


def machine(folder, name, settings, *arguments):
    """A server all of whose files lie in the folder, the temporary ones too."""
    (folder / f"{name}-tmp").mkdir(exist_ok=True)
    return Server(folder / name, *arguments, env=settings | {"TMPDIR": str(folder / f"{name}-tmp")})


@contextmanager
def proxy_to(endpoint):
    """Passes requests on to the test's own S3 server, but fails deletes while `refuses_deletes` is set."""

    class Forwarder(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.command == "DELETE" and proxy.refuses_deletes:
                return self.send_error(403)
            connection = http.client.HTTPConnection(urlsplit(endpoint).netloc, timeout=30)
            connection.request(self.command, self.path, body, dict(self.headers))
            reply = connection.getresponse()
            self.send_response(reply.status)
            for header in reply.getheaders():
                if header[0].lower() != "transfer-encoding":
                    self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.read())
            connection.close()

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as proxy:
        proxy.refuses_deletes, proxy.url = False, f"http://127.0.0.1:{proxy.server_port}"
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        yield proxy
        proxy.shutdown()


def die_while_receiving(server, name):
    """Kills the web worker in the middle of a large call, whose first part it has written to its disk."""
    head = f"POST /v1/models/{name}/predict HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {server.key}\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"{head}Content-Length: 9000000\r\n\r\nwho,x0,x1,x2\n".encode())
        connection.sendall(f"{ID},1,2,3\n".encode() * 150_000)
        wait_until(lambda: any(path.stat().st_size for path in server.data_dir.glob("uploads/*")))
        kill_together(doomed := processes(server, "web worker"))
        wait_until(lambda: all(map(is_gone, doomed)))


@pytest.mark.slow
def test_an_erased_id_is_only_where_the_answer_says(settings, tmp_path):
    with ExitStack() as stack:
        if "CLASSIFYD_DATABASE_URL" in settings:
            here, there = (
                stack.enter_context(machine(tmp_path, each, settings, "--no-worker")) for each in "ab"
            )
            stack.enter_context(worker(tmp_path / "worker", settings | {"TMPDIR": str(tmp_path)}))
        else:
            here = there = stack.enter_context(machine(tmp_path, "a", settings))
        name = start_logging(here)
        predict_for(here, name, ID, "other"), items(here, name)
        wait_until(lambda: items(there, name, id=ID))  # which copies the file to that machine
        send_outcomes(here, name, ID, "other")
        assert ID in str(send_outcomes(here, name, ID.upper())["warnings"])  # so it is in a job's record
        erase(here, name, ID.upper())
        assert ID in fault(send(here, f"/v1/models/{name}/outcomes", [{"who": "x", "y": ID}]))["detail"]
        from_log = ok(here.post("/v1/datasets", json={"log": name}))["id"]
        uploaded = ok(send(there, "/v1/datasets", gzip.compress(f"WHO,y\n{ID},no\nb,yes\n".encode())))["id"]
        ok(send(here, "/v1/datasets", f"who,y\n{ID[:-1]},no\nb,yes\n"))
        die_while_receiving(there, name)
        predict_for(there, name, ID)  # this one is still in a journal
        (
            there.data_dir / ("blobs" if here is there else "blob-cache") / "predictions" / "a.partial"
        ).write_text(ID)
        assert len(places_of(ID, here, tmp_path)) >= 5

        report = ok(erase(here, name, ID), 200)
        assert set(report["datasets"]) == {from_log, uploaded} and from_log in report["message"]
        assert report["jobs"] == report["machines"] == report["versions"] == report["damaged"] == []
        blobs = [
            blob for id, blob in query(here, "SELECT id, blob FROM datasets") if id in report["datasets"]
        ]
        of_datasets = (*blobs, "database/datasets", "classifyd.db", "classifyd.db-wal")  # with their profiles
        assert [place for place in places_of(ID, here, tmp_path) if not place.endswith(of_datasets)] == []

        for dataset in report["datasets"]:
            assert here.delete(f"/v1/datasets/{dataset}").status_code == 204
        assert erase(here, name, ID).status_code == 204
        assert places_of(ID, here, tmp_path) == places_of(ID.upper(), here, tmp_path) == set()
        assert [(item["id"], item["outcome"]) for item in items(there, name)] == [("other", "yes")]


def test_a_fast_clock_brings_no_id_back_and_a_slow_one_loses_no_later_row(api):
    name = start_logging(api)
    leave_journal(api, name, record(name, ID, now() + DAY, with_layout=True))
    before = revision(api)
    assert len(items(api, name)) == 1 and erase(api, name, ID).status_code == 204
    leave_journal(api, name, record(name, ID, now() + DAY, with_layout=True), as_of=before)
    assert items(api, name) == []
    leave_journal(api, name, record(name, ID, now() - DAY, with_layout=True))
    assert len(items(api, name)) == 1


def test_training_on_an_id_leaves_it_nowhere_but_in_the_datasets(api):
    ids = [f"{ID}-trained", *(f"Zq7-{at}" for at in range(59))]
    rows = [{"who": ids[at // 3], "x": at % 7, "y": "ab"[at % 7 > 2]} for at in range(180)]
    name = train(api, "logistic", rows, target="y", cv={"groups": "who"})["name"]
    path = f"/v1/models/{name}"
    (
        ok(api.put(f"{path}/aliases/production", json={"version": 1})),
        ok(api.put(f"{path}/log", json={"id": "who"})),
    )
    predict(api, path, rows[::3]), ok(send(api, f"{path}/outcomes", rows[::3]))
    dataset = ok(api.post("/v1/datasets", json={"log": name}))["id"]
    ok(api.post(f"{path}/retrain", json={"dataset": dataset}))
    unseen = [row | {"x": row["x"] + 0.5} for row in rows]
    ok(send(api, f"{path}:2/challenge", unseen, champion=f"{name}:1", by="who"))
    assert ok(erase(api, name, ids[0]), 200)["datasets"] == [dataset]
    assert api.delete(f"/v1/datasets/{dataset}").status_code == erase(api, name, ids[0]).status_code == 204
    assert places_of(ids[0], api, api.data_dir.parent) == set()


def test_a_version_that_took_the_id_as_a_feature_is_named(api):
    rows = [{"who": [ID, "b", "c"][at % 3], "y": "ab"[at % 2]} for at in range(30)]
    version = train(api, "logistic", rows, target="y", types={"who": "category"}, cv=False)
    ok(api.put(f"/v1/models/{version['name']}/log", json={"id": "who"}))
    predict(api, f"/v1/models/{version['id']}", [{"who": ID}, {"who": "never trained on"}])
    report = ok(erase(api, version["name"], ID), 200)
    assert (report["predictions"], report["versions"]) == (1, [version["id"]])
    assert erase(api, version["name"], "never trained on").status_code == 204


@pytest.mark.slow
def test_outcomes_that_wait_in_the_queue_are_named_and_then_stored_without_the_id(settings, tmp_path):
    with machine(tmp_path, "a", settings | {"CLASSIFYD_JOB_SLOTS": "1"}) as server:
        name = start_logging(server)
        predict_for(server, name, ID, "other")
        blocker = ok(train_for_ages(server, "never-published"), 202)
        for process in wait_until(lambda: processes(server, "compute")):
            process.suspend()
        queued = send_outcomes(server, name, ID, "other", headers=ASYNC)
        assert ok(erase(server, name, ID), 200)["jobs"] == [queued["id"]]
        ok(server.post(f"/v1/jobs/{blocker['id']}/cancel"))
        kill_together(processes(server, "compute"))
        receipt = ended(server, queued["id"])["result"]
        assert (receipt["rows"], receipt["matched"], codes(receipt)) == (1, 1, {"erased_ids"})
        wait_until(lambda: not places_of(ID, server, tmp_path), every=0.5)


@pytest.mark.slow
@pytest.mark.cluster
def test_a_delete_that_s3_refuses_is_no_erasure(on_cluster, tmp_path):
    with (
        proxy_to(on_cluster["AWS_ENDPOINT_URL"]) as proxy,
        machine(tmp_path, "a", on_cluster | {"AWS_ENDPOINT_URL": proxy.url}) as server,
    ):
        name = start_logging(server)
        proxy.refuses_deletes = True
        predict_for(server, name, ID, "other"), send_outcomes(server, name, ID)
        fault(erase(server, name, ID), 503)
        assert stored_files(server, "jobs") and len(places_of(ID, server, tmp_path)) >= 3
        proxy.refuses_deletes = False
        assert erase(server, name, ID).status_code == 204
        assert places_of(ID, server, tmp_path) == set()


@pytest.mark.slow
@pytest.mark.cluster
def test_a_machine_that_is_down_is_named_and_forgets_the_id_when_it_returns(on_cluster, tmp_path):
    with (
        machine(tmp_path, "a", on_cluster) as here,
        machine(tmp_path, "b", on_cluster, "--no-worker") as there,
    ):
        name = start_logging(here)
        predict_for(there, name, ID)
        assert len(items(there, name)) == 1  # which copies the file to that machine
        predict_for(there, name, ID, "other")
        kill_together(
            family := [parent := psutil.Process(there.process.pid), *parent.children(recursive=True)]
        )
        wait_until(lambda: all(map(is_gone, family)))
        assert ok(erase(here, name, ID), 200)["machines"] == [socket.gethostname()]
        assert {place.partition("/")[0] for place in places_of(ID, here, tmp_path)} == {"b"}
        assert ok(erase(here, name, "another"), 200)["machines"]
        assert erase(here, name, "another", forget_machines="true").status_code == 204
        there.start()  # all the same
        wait_until(lambda: not places_of(ID, here, tmp_path), every=0.5)
        assert [item["id"] for item in items(here, name)] == ["other"]
        assert wait_until(lambda: erase(here, name, ID).status_code == 204)
