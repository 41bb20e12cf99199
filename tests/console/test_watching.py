"""Health, the log's settings and erasure, on a log that reaches weeks back."""

import pytest

from tests.console.history import day_of, log_past_calls, released
from tests.console.pages import commands_of, faults_of, fields_of, text_of
from tests.console.tables import csv_of, customers

pytestmark = pytest.mark.slow


def logged_rows(server, name):
    return sum(period["rows"] for period in server.get(f"/v1/models/{name}/health").json()["periods"])


def test_health_says_when_a_change_began_and_which_days_were_silent(server, admin):
    released(server, "console-break")
    calls = [(ago, 1, "production", customers(ago, later=ago <= 20)) for ago in (44, 40, 21, 20, 19, 1)]
    log_past_calls(server, "console-break", calls)
    server.post(
        "/v1/models/console-break/outcomes", json={"rows": [row for *_, rows in calls for row in rows]}
    )
    page = admin.get("/console/models/console-break/health?now=1")
    text = text_of(page)
    assert f"It answered 1,800 rows in 44 days: {day_of(44):%F} to {day_of(1):%F}" in text
    assert f"nothing for 38 days: {day_of(43):%F} to {day_of(41):%F}," in text
    assert f"have differed from the training rows since {day_of(20):%F}." in text
    assert f"has scored clearly worse than expected since {day_of(20):%F}." in text
    assert page.text.count("<text ") == 8


def test_health_draws_the_version_that_it_names(server, admin):
    released(server, "console-shadow", versions=2)
    shadowed = [(ago, 2, None, customers(ago) + customers(ago + 50)) for ago in (2, 1)]
    log_past_calls(server, "console-shadow", [*shadowed, (1, 1, "production", customers(9, later=True))])
    health = "/console/models/console-shadow/health?now=1"
    text = text_of(admin.get(health))
    assert "The health of console-shadow:1 It answered 300 rows" in text
    assert "Also answering in this time: console-shadow:2" in text
    assert "in the rows that console-shadow:1 answered" in text and "age Training Recent" in text
    other = text_of(admin.get(f"{health}&version=2"))
    assert "The health of console-shadow:2 It answered 1,200 rows" in other
    assert "No column has drifted" in other and "Rows with drift" not in other and "Realised," not in other


def test_fewer_days_delete_rows_only_once_that_very_number_is_confirmed(server, admin):
    released(server, "console-days")
    log_past_calls(server, "console-days", [(ago, 1, None, customers(ago)) for ago in (40, 20, 0)])
    path = "/console/models/console-days/log"
    asked = admin.post(path, data={"id": "customer", "keep_days": "30"})
    assert "would delete 300 logged rows" in faults_of(asked)["log-keep_days"]
    assert "Delete those 300 rows for good" in asked.text
    confirmed = fields_of(asked, "/log") | {"force": "true"}
    assert "Delete those 600 rows" in admin.post(path, data=confirmed | {"keep_days": "10"}).text
    assert logged_rows(server, "console-days") == 900
    assert admin.post(path, data=confirmed).status_code == 200
    assert logged_rows(server, "console-days") == 600


def test_a_log_that_is_off_says_so_and_a_train_key_is_shown_only_what_it_may_do(server, admin, visit, keys):
    released(server, "console-off")
    model, trainer = "/console/models/console-off", visit(keys["train"])
    assert "To the log's settings" not in trainer.get(f"{model}/predictions").text
    admin.post(f"{model}/log", data={"id": "customer"})
    admin.post(f"{model}/log", data={"stop": "1"})
    for tab in ("health", "predictions"):
        text = text_of(admin.get(f"{model}/{tab}?now=1"))
        assert "The log is off" in text and "within seconds" not in text
    for path in ("", "/1", "/health?now=1", "/predictions?now=1&id=C1", "/retrain"):
        page = trainer.get(model + path)
        assert not any("-X PUT" in command or "-X DELETE" in command for command in commands_of(page))
        assert "Erase" not in page.text


def test_a_version_is_not_offered_as_its_own_challenger(server, admin):
    released(server, "console-self")
    page = admin.get("/console/models/console-self/retrain")
    assert "version" not in fields_of(page, "/challenge") and "No version is newer" in page.text
    form = {"version": "1", "champion": "console-self@production"}
    refused = admin.post(
        "/console/models/console-self/challenge", data=form, files={"file": ("a.csv", csv_of(customers(1)))}
    )
    assert "is the champion itself" in faults_of(refused)["challenge-version"]


def test_a_refresh_with_no_older_rows_has_a_page(server, admin):
    released(server, "console-no-table")
    job = server.post(
        "/v1/models/console-no-table/refresh", json={"dataset": None}, headers={"Prefer": "respond-async"}
    ).json()
    assert job["request"]["dataset"] is None
    page = admin.get(f"/console/jobs/{job['id']}")
    assert page.status_code == 200
    assert "Refreshing a model" in text_of(page)
