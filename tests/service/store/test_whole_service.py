"""Stores that outlive the service which wrote them."""

import json
import tarfile

import numpy as np
import pytest

from tests.server import Server
from tests.service.store.released import ARCHIVES, body_of, fill, predict

pytestmark = pytest.mark.slow


def assert_remembers(server, expected):
    for ref, stored in expected["answers"].items():
        answer = predict(server, ref, key=expected["throw_away_key"])
        assert answer["model"] == stored["model"]
        assert answer["predictions"] == pytest.approx(stored["predictions"])
        np.testing.assert_allclose(answer["probabilities"] or [], stored["probabilities"] or [], atol=1e-6)
        body_of(server.get(f"/v1/models/{ref}/inspect"))
    trained = body_of(server.post("/v1/classifiers/lda/train", json=expected["training"]))
    assert trained["version"] == expected["versions"] + 1


@pytest.mark.parametrize("release", ["0.1.0"])
def test_the_store_of_each_release_still_opens(tmp_path, release):
    with tarfile.open(ARCHIVES / f"{release}.tar.gz") as archive:
        archive.extractall(tmp_path / "data", filter="data")
    with Server(tmp_path / "data") as server:
        assert_remembers(server, json.loads((tmp_path / "data" / "expected.json").read_text()))


def test_a_backup_of_a_running_service_restores_with_equal_predictions(tmp_path):
    with Server(tmp_path / "old") as old:
        expected = fill(old)
        old.run("backup", tmp_path / "backup")
    new = Server(tmp_path / "new")
    new.run("restore", tmp_path / "backup")
    with new:
        assert_remembers(new, expected)
