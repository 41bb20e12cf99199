"""No change of a log's settings, nor of its model, loses or mixes up rows unasked."""

import pytest

from service.store.prediction_log.catalogue import DAY, now
from tests.http.calls import answer, fault
from tests.operations.helpers import ok, train
from tests.operations.log.helpers import (
    erase,
    items,
    leave_journal,
    predict_for,
    query,
    record,
    revision,
    send_outcomes,
    start_logging,
)
from tests.server import Server


def put(api, name, **fields):
    return api.put(f"/v1/models/{name}/log", json=fields)


def chosen(log):
    return log["id"], log["keep_days"], log["on_failure"]


def ids(api, name):
    return sorted(item["id"] for item in items(api, name))


def leave_old_rows(api, name, *days):
    leave_journal(
        api, name, b"".join(record(name, f"{each} days", now() - each * DAY, True) for each in days)
    )


def test_only_the_given_fields_change_and_null_clears_one(api):
    name = start_logging(api, keep_days=400)
    assert chosen(ok(put(api, name, on_failure="answer"))) == ("who", 400, "answer")
    assert api.delete(f"/v1/models/{name}/log").status_code == 204
    assert chosen(ok(put(api, name))) == ("who", 400, "answer")
    assert chosen(ok(put(api, name, id=None))) == (None, 400, "answer")
    assert chosen(ok(put(api, name, keep_days=None, on_failure=None))) == (None, 90, "refuse")
    assert chosen(ok(api.get(f"/v1/models/{name}/log"))) == (None, 90, "refuse")


def test_a_shorter_time_counts_the_rows_that_it_would_delete(api):
    name = start_logging(api, keep_days=400)
    leave_old_rows(api, name, 500, 300, 200, 100, 10)
    for keep_days, rows in ((250, 1), (None, 3), (1, 4)):
        problem = answer(put(api, name, keep_days=keep_days, on_failure="answer"), 409)
        assert (problem["code"], problem["facts"]["rows"]) == ("needs_force", rows)
        assert f"delete {rows} logged rows" in problem["detail"]
    assert chosen(ok(api.get(f"/v1/models/{name}/log"))) == ("who", 400, "refuse")
    ok(put(api, name, keep_days=350))
    assert len(ids(api, name)) == 4
    ok(put(api, name, keep_days=150, force=True))
    assert ids(api, name) == ["10 days", "100 days"]


def test_a_new_model_under_an_old_name_starts_empty_and_the_old_log_stays_within_reach(api):
    name = start_logging(api, keep_days=400)
    old, path = f"{name}~1", f"/v1/models/{name}"
    leave_old_rows(api, name, 300, 200)
    predict_for(api, name, "a", "b", "c"), send_outcomes(api, name, "a", "b")
    before = revision(api)
    assert api.delete(f"{path}:1?force=true").status_code == 204
    assert ok(put(api, name, keep_days=250, force=True))["is_on"] is False
    assert erase(api, name, "c").status_code == 204
    assert ids(api, name) == ["200 days", "a", "b"]

    ok(train(api, name, cv=False))
    predict_for(api, name, "unasked")
    assert old in fault(api.get(f"{path}/log"), 404)["detail"] and items(api, name) == []
    log = ok(put(api, name, id="who"))
    assert (log["keep_days"], log["earlier_logs"]) == (90, [old])
    leave_journal(api, name, record(name, "late", with_layout=True), as_of=before)  # from a machine cut off
    predict_for(api, name, "a")
    assert [(item["id"], item["outcome"]) for item in items(api, name)] == [("a", None)]
    assert ids(api, old) == ["200 days", "a", "b", "late"]

    assert sum(period["rows"] for period in ok(api.get(f"/v1/models/{old}/health"))["periods"]) == 4
    assert answer(put(api, old, keep_days=100), 409)["facts"]["rows"] == 1
    ok(put(api, old, keep_days=100, force=True))
    assert erase(api, name, "a").status_code == 204
    assert (ids(api, name), ids(api, old)) == ([], ["b", "late"])
    fault(api.get(f"/v1/models/{name}~7/predictions"), 404)


def test_the_logs_changes_are_events_that_name_no_id(api):
    name = start_logging(api)
    predict_for(api, name, "Ada Secret"), send_outcomes(api, name, "Ada Secret", "Bo Secret")
    erase(api, name, "Ada Secret"), api.delete(f"/v1/models/{name}/log")
    events = query(api, f"SELECT action, actor, details FROM events WHERE model = '{name}' ORDER BY id")[-4:]
    actions, actors, details = zip(*events, strict=True)
    assert actions == ("log.changed", "outcomes.added", "log.erased", "log.stopped") and len(set(actors)) == 1
    assert '"rows":2,"matched":1' in details[1] and "Secret" not in str(details)


@pytest.mark.slow
@pytest.mark.cluster
def test_a_change_holds_on_every_machine_once_it_is_answered(on_cluster, tmp_path):
    with (
        Server(tmp_path / "a", env=on_cluster) as here,
        Server(tmp_path / "b", "--no-worker", env=on_cluster) as there,
    ):
        name = start_logging(here)
        for column in "abcde":  # each is a new chance to answer by the settings from before
            ok(put(here, name, id=column))
            predict_for(there, name, f"by {column}", column=column)
        assert [item["id"] for item in items(there, name)] == [f"by {column}" for column in "edcba"]
