"""Learning, the registry, jobs and retries."""

import signal
import subprocess
import sys
import time
from email.utils import formatdate
from types import SimpleNamespace

import numpy as np
import pytest

from classifyd_client import Client, JobCancelled, Refused, Unreachable, transport
from tests.protocols.conftest import CHURN, ROOT, ROWS
from tests.server import clean_environment

TINY = {"table": [[0], [1], [8], [9]], "labels": list("aabb"), "cv": False}


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between retries, recorded instead of slept."""
    taken = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=taken.append, time=time.time))
    return taken


@pytest.fixture
def endless(tmp_path):
    """The arguments of a cross-validation that runs for minutes."""
    noise = np.random.default_rng(0).integers(0, 99, (3000, 6))
    noise[:, -1] %= 2
    np.savetxt(tmp_path / "noise.csv", noise, "%d", ",", header="a,b,c,d,e,y", comments="")
    options = {"target": "y", "cv": {"repeats": 100}, "grid": {"C": [1, 10, 100, 1000]}}
    return {"classifier": "svm", "table": str(tmp_path / "noise.csv"), **options}


def test_a_stored_table_is_validated_compared_and_deleted(client):
    stored = client.add_dataset(CHURN, name="for the client", delimiter=",", encoding="latin-1")["id"]
    assert client.dataset(stored)["rows"] == 400 and stored in [each["id"] for each in client.datasets()]
    tuned = client.cross_validate("knn", dataset=stored, target="Churn", grid={"k": range(3, 8, 2)})
    assert [candidate["params"]["k"] for candidate in tuned["candidates"]] == [3, 5, 7]
    compared = client.compare(dataset=stored, target="Churn", classifiers=["lda", "tree"])
    assert {entry["classifier"] for entry in compared["ranking"]} == {"lda", "tree"}
    client.delete_dataset(stored)
    with pytest.raises(Refused, match=r"^404"):
        client.dataset(stored)


def test_a_release_and_its_rollback(client):
    name = "client-release"
    for classifier in ("lda", "tree"):
        client.train(classifier, name=name, **TINY)
    assert [each["id"] for each in client.models(prefix=name)] == [f"{name}:2"]
    client.set_alias(name, "live", 1, expect=None)
    with pytest.raises(Refused, match=r"^409"):
        client.set_alias(name, "live", 2, expect=None)
    client.set_alias(name, "live", 2)
    assert client.inspect(f"{name}@live")["classifier"] == "tree"
    client.roll_back(name, "live", expect=2)
    assert client.model(f"{name}@live")["version"] == client.alias(name, "live")["version"] == 1
    with pytest.raises(ValueError, match="not a name"):
        client.delete_alias(f"{name}:2", "..")
    client.delete_alias(name, "live")
    client.delete_model(f"{name}:1")
    assert list(client.aliases(name)) == [] and [each["version"] for each in client.versions(name)] == [2]


def test_lists_follow_their_pages(client):
    for _ in range(3):
        client.train("lda", name="client-pages", **TINY)
    in_twos = client._items("/v1/models/client-pages/versions", limit="2")
    assert [each["version"] for each in in_twos] == [3, 2, 1]


def test_errors_carry_their_place(server, client, tmp_path):
    with pytest.raises(Refused, match="Did you mean 'target'") as raised:
        client.train("tree", CHURN, traget="Churn")
    assert (raised.value.status, raised.value.field, raised.value.row) == (422, "traget", None)
    (tmp_path / "bad.csv").write_text("x,y\n1,a\nmany,b\n3,a\n")
    with pytest.raises(Refused) as raised:  # by the job
        client.train("tree", tmp_path / "bad.csv", target="y", types={"x": "number"})
    assert (raised.value.status, raised.value.row, raised.value.column, raised.value.line) == (422, 1, "x", 3)
    with pytest.raises(Refused, match=r"^401"):
        next(Client(server.url).classifiers())


def test_the_key_may_end_in_a_newline_and_netrc_does_not_replace_it(server, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert len(list(Client(f"{server.url}/", f"{server.key}\n").classifiers())) == 10


def test_a_proxy_named_in_the_environment_is_used_and_its_cookie_returned(relay, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", relay.url)
    relay.script = [(204, {"Set-Cookie": "replica=2; Path=/"}), (204, {})]
    client = Client("http://127.0.0.1:9", "key", retries=0)
    client.delete_model("churn:1"), client.delete_model("churn:2")
    path, headers = relay.seen[1]
    assert (path, headers["Cookie"]) == ("http://127.0.0.1:9/v1/models/churn:2", "replica=2")


def test_options_may_be_keyed_by_numpy_labels(client):
    labels = np.array([0, 0, 1, 1])
    weights = dict(zip(np.unique(labels), np.array([1.0, 3.0]), strict=True))
    version = client.train("lda", name="client-weights", **TINY | {"labels": labels}, class_weight=weights)
    assert version["options"]["class_weight"] == {"0": 1, "1": 3}


def test_a_lost_answer_makes_no_second_version(server, client, relay, pauses):
    relay.script = ["lose", "lose", None, (503, {})]
    assert (
        Client(relay.url, server.key).train("lda", CHURN, target="Churn", name="client-once")["version"] == 1
    )
    assert len(pauses) == 3 and len(list(client.versions("client-once"))) == 1


def test_retries_wait_as_long_as_they_are_told(server, relay, model, pauses):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    relay.script = [
        (429, {"Retry-After": "7"}),
        (503, {"Retry-After": in_a_minute}),
        (502, {"Retry-After": "?"}),
    ]
    assert Client(relay.url, server.key).predict(model, ROWS)["model"] == model
    assert 7 <= pauses[0] < 9 and 30 < pauses[1] <= 75 and 1 <= pauses[2] <= 1.25


@pytest.mark.parametrize(
    ("fate", "requests"),
    [((503, {}), 3), ((500, {}), 1), ((429, {"Retry-After": "9999"}), 1), ((307, {"Location": "/there"}), 1)],
)
def test_retries_end(server, relay, pauses, fate, requests):
    relay.script = [fate] * 9
    with pytest.raises(Refused) as raised:
        Client(relay.url, server.key, retries=2).predict("any", ROWS)
    assert (raised.value.status, len(relay.seen)) == (fate[0], requests)


def test_no_answer_is_unreachable(server, relay, model, pauses):
    relay.script = ["lose"] * 3
    with pytest.raises(Unreachable):
        Client(relay.url, server.key, retries=2).predict(model, ROWS)
    assert len(pauses) == 2


def test_a_job_can_be_left_found_and_cancelled(client, endless):
    job = client.cross_validate(**endless, wait=False, idempotency_key="client-left")
    try:
        assert client.cross_validate(**endless, wait=False, idempotency_key="client-left")["id"] == job["id"]
        assert job["id"] in [each["id"] for each in client.jobs()]
    finally:
        client.cancel(job["id"])
    with pytest.raises(JobCancelled):
        client.wait(job["id"])


def test_progress_shows_and_ctrl_c_cancels_the_job(server, client, endless):
    program = f"""
import signal, sys
from classifyd_client import Client
assert not {{"numpy", "pandas"}} & set(sys.modules)
signal.signal(signal.SIGINT, signal.default_int_handler)
Client({server.url!r}, {server.key!r}, progress=True).cross_validate(**{endless!r})
"""
    environment = clean_environment(PYTHONPATH=str(ROOT / "client" / "src"))
    with subprocess.Popen([sys.executable, "-c", program], env=environment, stderr=subprocess.PIPE) as caller:
        shown = b""
        while b" fits" not in shown:
            more = caller.stderr.read1()
            assert more, shown
            shown += more
        caller.send_signal(signal.SIGINT)
        last_words = caller.stderr.read().decode()
    assert b"\rcross-validate: running, " in shown and "KeyboardInterrupt" in last_words
    assert client.job(last_words.split("The job ")[-1].split()[0])["status"] == "cancelled"
