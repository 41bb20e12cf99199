"""Stores that outlive the service which wrote them."""

import json
import tarfile

import numpy as np
import pytest

from tests.server import Server
from tests.service.store.released import ARCHIVES, ROWS, body_of, fill, predict

pytestmark = pytest.mark.slow


def assert_same(answer, stored):
    assert answer["model"] == stored["model"]
    assert answer["predictions"] == pytest.approx(stored["predictions"])
    np.testing.assert_allclose(answer["probabilities"] or [], stored["probabilities"] or [], atol=1e-9)


def assert_remembers(server, expected):
    for ref, stored in expected["answers"].items():
        table = {"rows": ROWS[: len(stored["predictions"])]}  # later releases were asked about more rows
        assert_same(predict(server, ref, expected["throw_away_key"], table), stored)
        body_of(server.post(f"/v1/models/{ref}/predict", json=table | {"include": ["explanations"]}))
        body_of(server.get(f"/v1/models/{ref}/inspect"))
    for id, stored in expected.get("datasets", {}).items():
        assert_same(predict(server, stored["model"], table={"dataset": id}), stored)
    trained = body_of(server.post("/v1/classifiers/lda/train", json=expected["training"]))
    assert trained["version"] == expected["versions"] + 1


def unpack(release, folder):
    with tarfile.open(ARCHIVES / f"{release}.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_the_store_of_each_release_still_opens(tmp_path, release):
    expected = unpack(release, tmp_path / "data")
    with Server(tmp_path / "data") as server:
        assert_remembers(server, expected)
        table = {"dataset": expected["training"]["dataset"]}
        without_profile = server.post("/v1/models/churn:2/drift", json=table)
        assert without_profile.status_code == 409 and "needs retraining" in without_profile.text
        for version in range(1, expected["versions"] + 1):
            old = body_of(server.get(f"/v1/models/churn:{version}"))
            new = body_of(server.post(f"/v1/models/{old['id']}/retrain", json=table))
            for key in ("classifier", "features", "target", "positive"):
                assert new[key] == old[key]
        assert not body_of(server.post(f"/v1/models/{new['id']}/drift", json=table))["drifted"]


@pytest.mark.parametrize("release", ["0.2.0"])
def test_the_backup_of_each_release_still_restores(tmp_path, release):
    expected = unpack(release, tmp_path / "old")
    server = Server(tmp_path / "new")
    server.run("restore", tmp_path / "old" / "backup")
    with server:
        assert_remembers(server, expected)


def test_a_backup_of_a_running_service_restores_with_equal_predictions(tmp_path):
    with Server(tmp_path / "old") as old:
        expected = fill(old)
        old.run("backup", tmp_path / "backup")
    new = Server(tmp_path / "new")
    new.run("restore", tmp_path / "backup")
    with new:
        assert_remembers(new, expected)
