"""A graceful stop stores every answer, so that the disk may be thrown away; or else it fails and says so."""

import shutil
import signal
from collections import Counter
from contextlib import ExitStack

import pytest

from tests.operations.helpers import ok, processes
from tests.operations.log.helpers import (
    ask,
    erase,
    logged,
    query,
    start_logging,
    traffic,
    wait_for_more,
)
from tests.operations.test_cluster import worker
from tests.server import Server, kill_together

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def not_under_nohup():
    """A server would inherit an ignored SIGHUP from whatever started the tests."""
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGHUP, inherited)


def stored_rows(server):
    return query(server, "SELECT sum(rows) FROM log_segments")[0][0]


def ask_in_batches(server, name, prefix, rows=70_000):
    """A call so large that it gets a journal of its own."""
    ids = [f"{prefix}-{at}" for at in range(rows)]
    content = "who,x0,x1,x2\n" + "".join(f"{id},1,0,0\n" for id in ids)
    ok(server.post(f"/v1/models/{name}/predict", data=content, headers={"Content-Type": "text/csv"}))
    return ids


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGINT", "SIGHUP", "SIGTERM just after a crash"])
def test_a_stop_leaves_no_answer_on_the_disk(settings, tmp_path, ending):
    with Server(tmp_path / "data", env=settings) as server:
        name = start_logging(server)
        answered = ask_in_batches(server, name, "large") + ask(server, name, 3)
        if "crash" in ending:
            kill_together(processes(server, "web worker") + processes(server, "gunicorn"))
        server.process.send_signal(getattr(signal, ending.split()[0]))
        assert server.process.wait(60) == 0
    assert list(server.data_dir.glob("journals/*")) == [] and stored_rows(server) == len(answered)


@pytest.mark.parametrize("is_hurried", [False, True])
def test_a_stop_that_cannot_store_its_answers_fails_and_the_next_start_stores_them(tmp_path, is_hurried):
    with Server(tmp_path / "data") as server:
        name = start_logging(server)
        (obstacle := server.data_dir / "blobs" / "predictions").touch()  # where a folder is needed
        answered = ask(server, name, 3)
        server.process.send_signal(signal.SIGTERM)
        if is_hurried:
            server.process.send_signal(signal.SIGINT)
        assert server.process.wait(60) == 1
        assert f"Logged answers of {name} are not stored yet: 1 journal(s)" in server.log_path.read_text()
        obstacle.unlink()
        assert logged(server.start(), name) == Counter(answered)


@pytest.mark.cluster
def test_machines_that_are_replaced_under_load_lose_and_repeat_nothing(on_cluster, tmp_path):
    settings = on_cluster | {"CLASSIFYD_WORKERS": "2"}
    with ExitStack() as stack:
        apis = [stack.enter_context(Server(tmp_path / each, "--no-worker", env=settings)) for each in "ab"]
        stack.enter_context(worker(tmp_path / "worker", on_cluster))
        name = start_logging(apis[0])
        with traffic(apis, name) as answered:
            for api in (*apis, apis[0]):
                wait_for_more(answered)
                answered += ask_in_batches(api, name, len(answered))
                api.stop()
                assert api.process.returncode == 0
                shutil.rmtree(api.data_dir)
                api.start()
            wait_for_more(answered)
        apis[1].stop()
        shutil.rmtree(apis[1].data_dir)
        found = logged(apis[0], name)
        assert found.keys() >= set(answered) and set(found.values()) == {1}
        assert erase(apis[0], name, answered[0]).status_code == 204  # no machine that left is waited for
