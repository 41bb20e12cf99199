"""The parent, gunicorn and the worker as real processes, around a small application."""

import fcntl
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import psutil
import pytest
import requests

from service.server import supervisor
from service.settings import Settings
from tests.operations.helpers import processes
from tests.server import free_port, is_gone
from tests.service.jobs.rig import (
    HANDLERS,
    PATIENCE,
    ROOT,
    Parent,
    eventually,
    nth_run,
)

APPLICATION = "tests.service.jobs.application:create()"


class Service(Parent):
    def __init__(self, folder, application=APPLICATION, env=None, **settings):
        self.port = settings.pop("port", None) or free_port()
        chosen = Settings(data_dir=folder / "data", port=self.port, workers=1, **settings)
        super().__init__(chosen, "serve", application, HANDLERS, cwd=folder, env=env)

    def get(self, path, **query):
        return requests.get(f"http://127.0.0.1:{self.port}{path}", params=query, timeout=PATIENCE).json()

    def info(self):
        """None while nothing answers."""
        assert self.process.poll() is None, self.log_path.read_text()
        try:
            return self.get("/info")
        except requests.ConnectionError:
            return None

    def refuses_connections(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0


def test_serves_from_a_users_folder_restarts_gunicorn_and_leaves_no_orphan(tmp_path):
    for name in ("models.py", "service.py", "gunicorn.conf.py", "uvicorn_worker.py"):
        (tmp_path / name).write_text("raise SystemExit('the working directory was imported')")
    with Service(tmp_path) as service:
        first = eventually(service.info)
        assert not {"", ".", str(tmp_path)} & set(first["path"]) and Path(first["metrics"]).is_dir()
        assert (tmp_path / "data/admin.key").read_text().strip() not in service.log_path.read_text()
        assert any("admin.key" in entry["message"] for entry in service.log_entries())

        psutil.Process(first["pid"]).parent().kill()
        eventually(lambda: is_gone(first["pid"]))
        assert service.get("/info")["pid"] != first["pid"]  # the caller waits, and is not refused
        assert service.get("/echo")["status"] == "succeeded"

        assert len(service.family()) >= 4
        service.kill()
        assert service.refuses_connections()


@pytest.mark.parametrize(
    ("number", "send"),
    [(signal.SIGTERM, os.kill), pytest.param(signal.SIGINT, os.killpg, marks=pytest.mark.slow)],
)
def test_a_signal_lets_open_requests_and_their_jobs_finish(tmp_path, number, send):
    log, gate = tmp_path / "log", tmp_path / "gate"
    with Service(tmp_path) as service, ThreadPoolExecutor(1) as threads:
        metrics = Path(eventually(service.info)["metrics"])
        waiting = threads.submit(service.get, "/gated", log=log, gate=gate)
        nth_run(log, 1)
        family = service.family()
        send(service.process.pid, number)
        eventually(service.refuses_connections)
        gate.touch()
        assert waiting.result()["result"]["runs"] == 1
        assert service.process.wait(PATIENCE) == 0
        eventually(lambda: all(is_gone(process) for process in family))
        assert not metrics.exists()
        assert {entry["level"] for entry in service.log_entries()} == {"info"}


@pytest.mark.slow
def test_a_call_that_outlasts_a_shutdown_gets_its_job_which_resumes_after_a_restart(tmp_path):
    log, gate = tmp_path / "log", tmp_path / "gate"
    with Service(tmp_path) as service, ThreadPoolExecutor(1) as threads:
        eventually(service.info)
        waiting = threads.submit(service.get, "/gated", log=log, gate=gate)
        nth_run(log, 1)
        assert service.stop() == 0
        assert waiting.result()["status"] == "running"
        service.start()
        assert nth_run(log, 2)


@pytest.mark.slow
def test_a_web_worker_may_warm_up_for_longer_than_a_hung_one_is_given(tmp_path):
    program = "import sys; from service.server import gunicorn as web; web.HUNG_SECONDS = 2\n"
    program += "web.WebServer(sys.argv[1], int(sys.argv[2])).run()"
    variables = {"BOOT_SECONDS": "6", "CLASSIFYD_WORKERS": "1"}
    variables |= {"CLASSIFYD_DATA_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = [sys.executable, "-c", program, APPLICATION, str(listener.fileno())]
        options = {"pass_fds": [listener.fileno()], "stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(arguments, env=os.environ | variables, **options) as gunicorn:
            try:  # any answer shows that a worker came up; this one has no database
                assert requests.get(f"http://127.0.0.1:{listener.getsockname()[1]}/info", timeout=60).text
            finally:
                gunicorn.terminate()


@pytest.mark.slow
def test_an_application_that_cannot_start_ends_the_service(tmp_path):
    with Service(tmp_path, "no_such_module:create()", no_worker=True) as service:
        assert service.process.wait(PATIENCE) == 1
    assert "no_such_module" in service.log_path.read_text()
    assert service.log_path.read_text().endswith("keeps failing to start. The log above says why.\n")


@pytest.mark.slow
def test_an_unreachable_database_is_reported_without_its_password(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://user:hunter2@127.0.0.1:{closed.getsockname()[1]}/none"
        with Service(tmp_path, database_url=url) as service:
            assert service.process.wait(PATIENCE) == 1
    text = service.log_path.read_text()
    assert "database is unavailable" in text and "hunter2" not in text


def test_the_folder_of_the_metrics_is_locked_against_cleaners_of_the_temporary_folder():
    with supervisor._scratch_folder() as folder:
        descriptor = os.open(folder, os.O_RDONLY)
        with pytest.raises(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)  # as systemd-tmpfiles asks
        os.close(descriptor)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, nothing is imported before the fork")
def test_gunicorn_has_no_thread_and_no_database_to_hand_to_its_forks(server):
    master = processes(server, "gunicorn")[0]
    assert master.num_threads() == 1
    assert not [file for file in master.open_files() if "classifyd.db" in file.path]


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(click.ClickException, match=f"127.0.0.1:{port}: .*in use.*--port"):
            supervisor.serve(Settings(data_dir=tmp_path / "data", port=port))
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_no_auth_is_refused_off_loopback(tmp_path, host):
    with pytest.raises(click.ClickException, match="loopback only"):
        supervisor.serve(Settings(data_dir=tmp_path, host=host, no_auth=True))


def test_a_child_dies_with_its_parent_on_systems_other_than_linux_too():
    child = (
        "import sys, time; from service.children import die_with_parent; sys.platform = 'darwin';"
        "die_with_parent(int(sys.argv[1])); print(flush=True); time.sleep(600)"
    )
    parent = (
        "import os, subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1], str(os.getpid())])"
    )
    with subprocess.Popen([sys.executable, "-c", parent, child], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"\n"
        (orphan,) = psutil.Process(process.pid).children()
        process.kill()
        eventually(lambda: is_gone(orphan))
