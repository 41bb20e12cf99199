"""A whole service's log under kills, a full disk and outages: what was answered is there, once."""

from collections import Counter
from contextlib import ExitStack

import pytest

from tests.operations.helpers import ok, processes
from tests.operations.log.helpers import (
    ask,
    assert_logged_once,
    logged,
    start_logging,
    traffic,
    wait_for_more,
)
from tests.operations.test_cluster import worker
from tests.operations.test_exhaustion import disk_filled, small_disk
from tests.operations.test_metrics import by_label, scrape
from tests.server import Server, is_gone, kill_together, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def cramped(settings, tmp_path):
    with small_disk(tmp_path / "data") as folder, Server(folder, env=settings) as server:
        yield server


def test_answers_outlive_kill_9_of_each_process(settings, tmp_path):
    with Server(tmp_path / "data", env=settings | {"CLASSIFYD_WORKERS": "2"}) as server:
        start_logging(server, "killed")
        with traffic([server], "killed") as answered:
            for kind in ("compute", "job worker", "web worker", "gunicorn", "service"):
                wait_for_more(answered)
                doomed = processes(server, kind)
                doomed += (
                    processes(server, "service")[0].children(recursive=True) if kind == "service" else []
                )
                kill_together(doomed)
                wait_until(lambda doomed=doomed: all(map(is_gone, doomed)))
            server.process.wait()
            server.start()
            wait_for_more(answered)
        assert_logged_once(server, "killed", answered)


def test_a_full_disk_refuses_the_answer_or_counts_the_loss(cramped):
    start_logging(cramped, "strict"), start_logging(cramped, "lenient", on_failure="answer")
    answered = ask(cramped, "strict")
    ask(cramped, "lenient")
    assert logged(cramped, "strict").total() == logged(cramped, "lenient").total() == 1
    with disk_filled(cramped, 0):
        assert ask(cramped, "strict", 500) == [] and len(ask(cramped, "lenient", 500)) == 500
    assert by_label(scrape(cramped), "classifyd_unlogged_rows_total", "model") == {"lenient": 500}
    answered += ask(cramped, "strict")
    assert logged(cramped, "strict") == Counter(answered) and len(answered) == 2


@pytest.mark.cluster
def test_a_disk_that_fills_while_s3_is_down_empties_itself_afterwards(s3, on_cluster, tmp_path):
    with small_disk(tmp_path / "data") as folder, Server(folder, env=on_cluster) as server:
        start_logging(server, "stuck")
        answered = ask(server, "stuck")
        with ExitStack() as full_disk:
            s3.stop()
            try:
                answered += ask(server, "stuck", 5000)
                kill_together(processes(server, "web worker"))  # so its journal is left to its successor
                wait_until(lambda: answered.extend(more := ask(server, "stuck")) or more)
                full_disk.enter_context(disk_filled(server, 0))
                assert len(answered) == 5002 and ask(server, "stuck", 500) == []
            finally:
                s3.start()
            answered += wait_until(lambda: ask(server, "stuck", 500), every=1)
        assert logged(server, "stuck") == Counter(answered)


def test_scheduled_maintenance_gives_prometheus_its_gauges(service):
    start_logging(service, "watched")
    ids = ask(service, "watched", 100, x0=500)
    ok(service.post("/v1/models/watched/outcomes", json={"rows": [{"who": id, "y": "no"} for id in ids]}))
    wait_until(lambda: by_label(scrape(service), "classifyd_outcomes", "model")["watched"] == 100, 600, 1)
    text = scrape(service)
    assert by_label(text, "classifyd_drifted", "column", model="watched")["x0"] == 1
    assert by_label(text, "classifyd_expected_metric", "metric", model="watched")["accuracy"] > 0.99
    assert dict(by_label(text, "classifyd_realised_metric", "metric", model="watched"))["accuracy"] == 0
    warnings = by_label(text, "classifyd_prediction_warnings_total", "code", model="watched", version="1")
    assert warnings == {"out_of_range": 1}


@pytest.mark.cluster
def test_several_machines_log_through_outages_and_erase_for_one_another(database, s3, on_cluster, tmp_path):
    with ExitStack() as stack:
        here, there = apis = [
            stack.enter_context(Server(tmp_path / name, "--no-worker", env=on_cluster)) for name in "ab"
        ]
        stack.enter_context(worker(tmp_path / "worker", on_cluster))
        start_logging(here, "shared")
        wait_until(lambda: ask(there, "shared") and logged(here, "shared") and ask(here, "shared"), every=1)
        with traffic(apis, "shared") as answered:
            for part in (database, s3):
                part.stop()
                try:
                    wait_for_more(answered)
                    assert ask(here, "shared") and ask(there, "shared")
                finally:
                    part.start()
                wait_for_more(answered)
                kill_together(processes(there, "web worker"))
                wait_until(lambda: ask(there, "shared"))
        wait_until(lambda: not any(path for api in apis for path in api.data_dir.glob("journals/*")), 120)
        assert_logged_once(here, "shared", answered)

        [known] = ask(there, "shared")
        receipt = ok(here.post("/v1/models/shared/outcomes", json={"rows": [{"who": known, "y": "no"}]}))
        assert receipt["matched"] == 1
        gone, kept = ask(there, "shared", 2)
        assert here.delete(f"/v1/models/shared/predictions?id={gone}").status_code == 204
        assert gone not in wait_until(lambda: kept in (ids := logged(here, "shared")) and ids)
