"""Which predictions an outcome belongs to, and the table that they make together."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from tests.http.calls import answer, codes, fault, messages, predict, send, train
from tests.http.test_monitoring import as_csv
from tests.operations import helpers
from tests.operations.helpers import ok
from tests.operations.log.helpers import items, predict_for, send_outcomes, start_logging


def timed(api, name, time, **options):
    return ok(send(api, f"/v1/models/{name}/outcomes", [{"who": "a", "y": "yes", "time": time}], **options))


def by_version(api, name):
    return [(item["model"][-1], item["outcome"]) for item in reversed(items(api, name))]


def test_a_version_in_shadow_shares_the_outcomes_and_last_months_keeps_its_own(api):
    name = start_logging(api)
    ok(helpers.train(api, name, cv=False))
    for version in (1, 1, 2):
        predict_for(api, f"{name}:{version}", "a")
    assert send_outcomes(api, name, "a", y="no")["matched"] == 1
    assert by_version(api, name) == [("1", None), ("1", "no"), ("2", "no")]
    send_outcomes(api, name, "a", y="yes")
    assert by_version(api, name) == [("1", None), ("1", "yes"), ("2", "yes")]
    assert ok(api.post("/v1/datasets", json={"log": name}))["rows"] == 1
    predict_for(api, f"{name}:2", "a"), send_outcomes(api, name, "a", y="no")
    assert by_version(api, name) == [("1", None), ("1", "yes"), ("2", "yes"), ("2", "no")]
    assert ok(api.post("/v1/datasets", json={"log": name}))["rows"] == 2


def test_a_date_means_that_whole_day_but_no_prediction_after_it_was_sent(api):
    name = start_logging(api)
    predict_for(api, name, "a")
    today = datetime.fromisoformat(items(api, name)[0]["time"]).date()
    for time in (f"{today}", f"{today} 00:00:00", f"{today:%d %b %Y}", f"{today + timedelta(1)}"):
        receipt = timed(api, name, time)
        assert (receipt["matched"], receipt["warnings"]) == (1, [])
    early = timed(api, name, f"{today - timedelta(1)}")
    assert early["matched"] == 0 and f"'a' at {today - timedelta(1)}T23:59:59Z" in messages(early)
    predict_for(api, name, "a")
    assert by_version(api, name) == [("1", "yes"), ("1", None)]


def test_local_times_match_in_their_zone_or_are_explained(api):
    name = start_logging(api)
    predict_for(api, name, "a")
    soon = datetime.now(UTC) + timedelta(seconds=1)
    west, east = (
        f"{soon.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M:%S.%f}" for zone in ("America/Denver", "Asia/Tokyo")
    )
    unexplained = timed(api, name, west)
    assert (unexplained["matched"], codes(unexplained)) == (0, {"outcome_before_prediction"})
    assert "`timezone`" in messages(unexplained) and codes(timed(api, name, east)) == {"future_time"}
    for time, options in (
        (west, {"timezone": "America/Denver"}),
        (east, {"timezone": "Asia/Tokyo"}),
        (soon.isoformat(), {"timezone": "Asia/Tokyo"}),  # its own offset counts
    ):
        receipt = timed(api, name, time, **options)
        assert (receipt["matched"], receipt["warnings"]) == (1, [])
    body = {"rows": [{"who": "a", "y": "no", "time": west}]}
    assert ok(api.post(f"/v1/models/{name}/outcomes", json=body | {"time": None}))["matched"] == 1
    assert (
        fault(api.post(f"/v1/models/{name}/outcomes", json=body | {"timezone": "Mars"}))["field"]
        == "timezone"
    )


def test_unknown_ids_come_with_the_likely_reason(api):
    name = start_logging(api)
    assert "logged without 'who', or there are none" in messages(send_outcomes(api, name, "c1"))
    predict_for(api, name, "c1", "c2", 7)
    assert "'C2' is logged as 'c2'" in messages(send_outcomes(api, name, "C9", "C2"))
    assert "'007' is logged as '7'" in messages(send_outcomes(api, name, "007"))
    other = messages(send_outcomes(api, name, "c1", "customer-1"))
    assert "1 outcome(s)" in other and "'customer-1'" in other and "such as 'c1', 'c2', '7'" in other


@pytest.mark.parametrize("role", ["target", "feature"])
def test_a_target_or_a_feature_may_be_called_time(api, role):
    rows = [{"who": f"r{at}", "x": at % 7, "time": at * 1.5 % 11, "y": at % 3 / 2} for at in range(40)]
    target, features = ("time", ["x"]) if role == "target" else ("y", ["x", "time"])
    name = train(api, "knn", rows, target=target, features=features, task="regression", cv=False)["name"]
    ok(api.put(f"/v1/models/{name}/log", json={"id": "who"}))
    predict(api, f"/v1/models/{name}", rows)
    for columns in ({"who", "time", target}, rows[0].keys()):
        sent = [{column: row[column] for column in columns} for row in rows]
        assert ok(send(api, f"/v1/models/{name}/outcomes", sent))["matched"] == 40
    assert [item["outcome"] for item in items(api, name)] == [row[target] for row in rows]


@pytest.mark.parametrize("folds", [{"time": "day"}, {"groups": "shop"}])
def test_a_recipe_with_folds_and_weights_retrains_from_the_log(api, folds):
    random = np.random.default_rng(0)
    rows = [
        {"who": f"r{at}", "x": x, "day": f"2024-{at // 20 + 1:02}-{at % 20 + 1:02}", "shop": f"s{at % 12}"}
        | {"w": 1 + at % 3 / 2, "y": "yes" if x + random.normal() > 0 else "no"}
        for at, x in enumerate(random.normal(size=120).round(3).tolist())
    ]
    first = train(api, "logistic", rows, target="y", features=["x"], weight="w", cv=folds | {"folds": 3})
    path, [column] = f"/v1/models/{first['name']}", folds.values()
    ok(api.put(f"{path}/log", json={"id": "who"}))
    predict(api, path, rows[:1]), predict(api, path, rows[1:40]), predict(api, path, as_csv(rows[40:80]))
    predict(api, path, [list(row.values()) for row in rows[80:]], columns=[key.upper() for key in rows[0]])
    assert not codes(predict(api, path, [{"who": "bare", "x": 0}, {"who": "odd", "x": 0, "w": [1]}]))
    extras = {item["id"]: item["extras"] for item in items(api, first["name"], limit=1000)}
    assert extras["r1"] == {column: rows[1][column], "w": "1.5"}
    assert extras["bare"] == extras["odd"] == {column: None, "w": None}

    ok(send(api, f"{path}/outcomes", rows))
    dataset = answer(api.post("/v1/datasets", json={"log": first["name"]}), 201)
    second = answer(api.post(f"{path}/retrain", json={"dataset": dataset["id"]}), 201)
    assert (second["version"], second["recipe"]) == (2, first["recipe"])
    assert second["validation"]["metrics"] == pytest.approx(first["validation"]["metrics"])
