"""Stores that outlive the service which wrote them."""

import json
import tarfile

import numpy as np
import pytest

from tests.http.calls import every_item
from tests.http.description import Description
from tests.server import Server
from tests.service.store.released import (
    ARCHIVES,
    ROWS,
    WITH_SECRET,
    body_of,
    decisions,
    drifted,
    fill,
    logged,
    predict,
)
from tests.service.store.released_teams import answers, notes

pytestmark = pytest.mark.slow

RELEASES = sorted(path.name.removesuffix(".tar.gz") for path in ARCHIVES.iterdir())


def assert_same(answer, stored):
    assert answer["model"] == stored["model"]
    assert answer["predictions"] == pytest.approx(stored["predictions"])
    np.testing.assert_allclose(answer["probabilities"] or [], stored["probabilities"] or [], atol=1e-9)


def assert_remembers_its_log(server, expected):
    items = logged(server)
    if unsealed := expected.get("unsealed"):
        last, items = items[: len(ROWS)], items[len(ROWS) :]
        assert [item["id"] for item in last] == [f"last/{at}" for at in range(len(ROWS))]
        assert [item["prediction"] for item in last] == unsealed["predictions"]
        assert [item["probabilities"] for item in last] == (unsealed["probabilities"] or [None] * len(ROWS))
    assert len(items) == len(expected["log"]) == 11
    for item, stored in zip(items, expected["log"], strict=True):
        assert stored.items() <= item.items()
    assert all(item["explanations"] for item in logged(server, include="explanations"))
    versions = {item["model"].partition(":")[2] for item in items}
    reports = [body_of(server.get("/v1/models/churn/health", params={"version": each})) for each in versions]
    assert sum(period["outcomes"] for report in reports for period in report["periods"]) == 5
    assert body_of(server.post("/v1/datasets", json={"log": "churn"}))["rows"] == 5


def assert_remembers_its_team(server, team):
    model = "/v1/models/shop-large"
    for item, stored in zip(every_item(server, f"{model}/predictions"), team["logged"], strict=True):
        assert stored.items() <= item.items()
    assert every_item(server, "/v1/events", actor="shop") == team["events"]
    assert body_of(server.get(f"{model}/refresh/schedule"))["cron"] == "0 3 29 2 *"
    assert server.get("/v1/models/churn", key=team["key"]).status_code == 404
    for name, stored in team["answers"].items():
        assert_same(answers(server, name, team["rows"], team["key"]), stored)
        assert notes(server, name) == team["notes"][name]


def assert_remembers(server, expected):
    if "team" in expected:
        assert_remembers_its_team(server, expected["team"])
    if "log" in expected:  # first, since the predictions below are logged too
        assert_remembers_its_log(server, expected)
        history = body_of(server.get("/v1/models/churn/aliases/canary/history"))["items"]
        assert (
            history == expected["removed_alias"] and server.get("/v1/models/churn@canary").status_code == 404
        )
        assert_same(predict(server, "blend", table=expected["blend"]["table"]), expected["blend"]["answer"])
        assert {ref: decisions(server, ref) for ref in expected["answers"]} == expected["decisions"]
        assert {ref: drifted(server, ref) for ref in expected["answers"]} == expected["drifted"]
    for ref, stored in expected["answers"].items():
        table = {"rows": ROWS[: len(stored["predictions"])]}  # later releases were asked about more rows
        assert_same(predict(server, ref, expected["throw_away_key"], table), stored)
        body_of(server.post(f"/v1/models/{ref}/predict", json=table | {"include": ["explanations"]}))
        body_of(server.get(f"/v1/models/{ref}/inspect"))
    for id, stored in expected.get("datasets", {}).items():
        assert_same(predict(server, stored["model"], table={"dataset": id}), stored)
    trained = body_of(server.post("/v1/classifiers/lda/train", json=expected["training"]))
    assert trained["version"] == expected["versions"] + 1


def assert_is_as_described(server, expected):
    description = Description(server.get("/openapi.yaml").text)
    paths = [
        f"/v1/models/{ref}" for ref in (*expected["answers"], "churn/versions", "churn/aliases/production")
    ]
    paths += [f"/v1/datasets/{id}" for id in (expected["training"]["dataset"], *expected.get("datasets", ()))]
    paths += ["/v1/models", "/v1/datasets", "/v1/jobs"]
    assert [fault for path in paths for fault in description.faults(server.get(path))] == []


def unpack(release, folder):
    with tarfile.open(ARCHIVES / f"{release}.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("release", RELEASES)
def test_the_store_of_each_release_still_opens(tmp_path, release):
    expected = unpack(release, tmp_path / "data")
    with Server(tmp_path / "data") as server:
        assert_is_as_described(server, expected)
        assert_remembers(server, expected)
        table = {"dataset": expected["training"]["dataset"]}
        if "drifted" not in expected:
            without_profile = server.post("/v1/models/churn:2/drift", json=table)
            assert without_profile.status_code == 409 and "needs retraining" in without_profile.text
        for version in range(1, expected["versions"] + 1):
            old = body_of(server.get(f"/v1/models/churn:{version}"))
            new = body_of(server.post(f"/v1/models/{old['id']}/retrain", json=table))
            for key in ("classifier", "features", "target", "positive"):
                assert new[key] == old[key]
        assert not body_of(server.post(f"/v1/models/{new['id']}/drift", json=table))["drifted"]


@pytest.mark.parametrize("release", [release for release in RELEASES if release != "0.1.0"])
def test_the_backup_of_each_release_still_restores(tmp_path, release):
    expected = unpack(release, tmp_path / "old") | {"unsealed": None}  # that call came after the backup
    server = Server(tmp_path / "new")
    server.run("restore", tmp_path / "old" / "backup")
    with server:
        assert_remembers(server, expected)


@pytest.mark.parametrize("release", RELEASES[RELEASES.index("0.3.0") + 1 :])
def test_the_package_of_each_release_still_imports(tmp_path, release):
    team = unpack(release, tmp_path / "old")["team"]
    with Server(tmp_path / "new", "--no-worker", env=WITH_SECRET) as server:
        body_of(
            server.post("/v1/models/shop-spend/versions", data=(tmp_path / "old" / "package").read_bytes())
        )
        assert_same(answers(server, "shop-spend", team["rows"]), team["answers"]["shop-spend"])


@pytest.mark.parametrize("release", RELEASES)
def test_a_version_of_each_release_can_be_packaged_and_refreshed(tmp_path, release):
    expected = unpack(release, tmp_path / "data")
    with Server(tmp_path / "data", env=WITH_SECRET) as server:
        package = server.get("/v1/models/churn:2/package")
        assert package.ok, package.text
        body_of(server.post("/v1/models/copy/versions", data=package.content))
        assert_is_as_described(server, expected | {"answers": ["copy"]})
        assert predict(server, "copy")["predictions"] == predict(server, "churn:2")["predictions"]

        body_of(server.put("/v1/models/copy/aliases/production", json={"version": 1}))
        body_of(server.put("/v1/models/copy/log", json={"id": "customer"}))
        labels = ["yes", "no"] * 20
        rows = [ROWS[0] | {"customer": at, "tenure": at, "left": left} for at, left in enumerate(labels)]
        predict(server, "copy@production", table={"rows": rows})
        body_of(server.post("/v1/models/copy/outcomes", json={"rows": rows}))
        refreshed = body_of(server.post("/v1/models/copy/refresh", json={"min_outcomes": 40}))
        assert body_of(server.get(f"/v1/models/{refreshed['model']}"))["rows"] == 100


def test_a_backup_of_a_running_service_restores_with_equal_predictions(tmp_path):
    with Server(tmp_path / "old") as old:
        expected = fill(old)
        old.run("backup", tmp_path / "backup")
    new = Server(tmp_path / "new")
    new.run("restore", tmp_path / "backup")
    with new:
        assert_remembers(new, expected)
