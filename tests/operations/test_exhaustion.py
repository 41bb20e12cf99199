"""Running out of time, memory and disk. Each fails what met it, says why, and leaves the rest working."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.operations.helpers import SETTINGS, ok, predict, table, train, train_for_ages, versions
from tests.server import Server, wait_until

pytestmark = pytest.mark.slow

LIMITS = {"CLASSIFYD_MAX_JOB_SECONDS": "20", "CLASSIFYD_JOB_MEMORY_MB": "700"}


@contextmanager
def small_disk(folder):
    """Makes the folder a small disk of its own, where this user may mount one."""
    folder.mkdir()
    with ExitStack() as stack:
        mount = ["mount", "-t", "tmpfs", "-o", "size=48m,mode=700", "tmpfs", folder]
        if subprocess.run(mount, capture_output=True).returncode == 0:
            stack.callback(subprocess.run, ["umount", "--lazy", folder], check=True)
        yield folder


@pytest.fixture(scope="module")
def cramped(tmp_path_factory):
    with (
        small_disk(tmp_path_factory.mktemp("cramped") / "data") as folder,
        Server(folder, env=SETTINGS | LIMITS) as server,
    ):
        ok(train(server, "sound"))
        yield server


def assert_failed_alone(server, name):
    assert versions(server, name) == []
    ok(predict(server, "sound"))
    ok(train(server, "sound"), 201)


def test_a_fit_past_the_time_limit_fails_alone(cramped):
    refusal = ok(train_for_ages(cramped, "slow", headers={"Prefer": "wait=100"}), 422)
    assert "CLASSIFYD_MAX_JOB_SECONDS" in refusal["detail"]
    assert_failed_alone(cramped, "slow")


def test_a_fit_past_the_memory_limit_fails_alone(cramped):
    refusal = ok(train(cramped, "large", "knn", table(100_000, 20), polynomial=3, cv=False), 422)
    assert "CLASSIFYD_JOB_MEMORY_MB" in refusal["detail"]
    assert_failed_alone(cramped, "large")


@contextmanager
def disk_filled(server, spare_bytes):
    if not server.data_dir.is_mount():
        pytest.skip("this user may not mount a tmpfs")
    filler = server.data_dir / "filler"
    try:
        with pytest.raises(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        os.truncate(filler, filler.stat().st_size - spare_bytes)
        yield
    finally:
        filler.unlink()


@pytest.mark.parametrize(
    ("spare_bytes", "rows"), [(0, 60), (0, 30_000), (4_000_000, 3000)], ids=["form", "body", "artifact"]
)
def test_a_full_disk_is_a_503_that_stores_nothing_and_passes(cramped, spare_bytes, rows):
    with disk_filled(cramped, spare_bytes):
        refusal = ok(train(cramped, "unsaved", "knn", table(rows, 20), polynomial=2, cv=False), 503)
        assert "disk is full" in refusal["detail"]
        ok(predict(cramped, "sound"))
        for sent in ({"data": table(2)}, {"files": {"file": table(2)}}):
            assert len(ok(cramped.post("/v1/models/sound/predict", **sent))["predictions"]) == 2
        ok(cramped.get("/healthz"))
    wait_until(lambda: cramped.get("/readyz").ok)
    assert_failed_alone(cramped, "unsaved")
    assert list(cramped.data_dir.rglob("*.partial")) == []
    wait_until(lambda: not any((cramped.data_dir / "uploads").iterdir()), seconds=10)
