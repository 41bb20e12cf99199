"""Commands run where no service has been."""

import subprocess

import pytest

from tests.server import CLASSIFYD, clean_environment, free_port


def run(folder, *arguments):
    command = [CLASSIFYD, *arguments]
    return subprocess.run(command, cwd=folder, env=clean_environment(), capture_output=True, text=True)


@pytest.mark.parametrize("arguments", [("keys", "list"), ("keys", "revoke", "abc"), ("backup", "copy")])
def test_the_wrong_folder_is_not_taken_for_an_empty_store(tmp_path, arguments):
    done = run(tmp_path, *arguments)
    assert done.returncode == 1 and "--data-dir" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_key_may_be_made_before_the_first_start_and_the_new_store_is_named(tmp_path):
    done = run(tmp_path, "keys", "create")
    assert done.stdout.startswith("cfd_") and str(tmp_path / ".classifyd") in done.stderr


def test_the_health_checks_pass_only_where_a_service_or_worker_runs(server, tmp_path):
    server.run("check", "--port", str(server.port))
    server.run("check", "--worker")
    for arguments in (["--port", str(free_port())], ["--worker"]):
        assert run(tmp_path, "check", *arguments).returncode == 1
