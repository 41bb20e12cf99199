"""The parent process: it has the store migrated, then keeps gunicorn and a job worker running."""

import fcntl
import ipaddress
import logging
import os
import resource
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import psutil

from service import compile_cache, logs
from service.children import CLOSING_FILE_VARIABLE, describe_exit, runtime_folder, spawn, start_thread
from service.settings import Settings

log = logging.getLogger(__name__)

APPLICATION = "service.server.asgi:create()"
HANDLERS = "service.operations.learning.handlers"
PATIENCE_SECONDS = 10  # into a shutdown, calls that still wait for a job are told to come back later
STOP_SECONDS = 35
FINISH_SECONDS = 15  # for storing the last journals, through a short outage too
HEALTHY_SECONDS = 60  # a child that fails sooner than this has failed to start
MOST_FAILED_STARTS = 3
OPEN_FILES = 8192
TICK_SECONDS = 0.1
# glibc would give each of a web worker's threads a heap, and each heap would keep its largest call's memory.
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}


def serve(settings: Settings, application: str = APPLICATION, handlers: str = HANDLERS) -> None:
    """Serve HTTP, and run jobs unless `settings.no_worker`, until SIGTERM or SIGINT."""
    with _listen(settings) as listener:
        children = [
            Child("web server", ["service.server.gunicorn", application, str(listener.fileno())], listener)
        ]
        if not settings.no_worker:
            children.append(_job_worker(handlers))
        _supervise(settings, children, serving=True)


def work(settings: Settings, handlers: str = HANDLERS) -> None:
    """Run jobs until SIGTERM or SIGINT."""
    _supervise(settings, [_job_worker(handlers)], serving=False)


@dataclass
class Child:
    """A process that the supervisor keeps running."""

    name: str
    command: Sequence[str]
    listener: socket.socket | None = None
    process: subprocess.Popen | None = None
    started_at: float = 0.0
    failed_starts: int = 0

    def start(self, environment: dict[str, str], stdin: int = subprocess.DEVNULL) -> None:
        # gunicorn gets its own process group, out of reach of Ctrl-C, on which it would drop open requests.
        options: dict[str, Any] = {}
        if self.listener:
            options = {"pass_fds": [self.listener.fileno()], "process_group": 0}
            environment = environment | _ONE_HEAP
        self.process = spawn(*self.command, environment=environment, stdin=stdin, **options)
        self.started_at = time.monotonic()

    def restart_if_dead(self, environment: dict[str, str]) -> None:
        age = time.monotonic() - self.started_at
        if self.process is None or (code := self.process.poll()) is None or age < 1:
            return
        self.failed_starts = self.failed_starts + 1 if code > 0 and age < HEALTHY_SECONDS else 0
        if self.failed_starts == MOST_FAILED_STARTS:
            raise click.ClickException(f"The {self.name} keeps failing to start. The log above says why.")
        log.error("The %s %s; starting another.", self.name, describe_exit(code))
        self.start(environment)

    def ask_to_stop(self) -> None:
        if self.listener:
            self.listener.close()  # new callers are refused, rather than left waiting in its backlog
        if self.process:
            self.process.terminate()

    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()


def _job_worker(handlers: str) -> Child:
    return Child("job worker", ["service.jobs.worker.main", handlers])


def _listen(settings: Settings) -> socket.socket:
    """Open the socket in the parent, so that callers wait instead of failing while gunicorn restarts."""
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        if settings.no_auth and not ipaddress.ip_address(address[0]).is_loopback:
            raise click.ClickException(
                f"--no-auth serves on loopback only, and {settings.host} is not a loopback address. "
                "Leave out --no-auth, or use --host 127.0.0.1."
            )
        return socket.create_server((str(address[0]), settings.port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise click.ClickException(
            f"Cannot listen on {settings.host}:{settings.port}: {error}. Choose another --port or --host."
        ) from None


def _supervise(settings: Settings, children: list[Child], serving: bool) -> None:
    logs.configure()
    settings = replace(settings, data_dir=settings.data_dir.resolve())
    _allow_open_files()
    signals: list[int] = []
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in (signal.SIGTERM, signal.SIGINT, *([] if is_under_nohup else [signal.SIGHUP])):
        signal.signal(number, lambda received, _frame: signals.append(received))
    log.info("Starting. This takes a few seconds.")
    compile_cache.make_writable(settings.data_dir)
    with _scratch_folder() as scratch:
        environment = {
            **settings.as_environment(),
            "PROMETHEUS_MULTIPROC_DIR": str(scratch),
            CLOSING_FILE_VARIABLE: str(scratch / "closing"),
        }
        try:
            # The children start at once, and wait for this pipe to close before they touch the store.
            gate, gate_keeper = os.pipe()
            for child in children:
                child.start(environment, stdin=gate)
            _prepare_store(environment, needs_key=serving and not settings.no_auth)
            os.close(gate_keeper)
            os.close(gate)
            if not settings.no_warm_up:
                start_thread(spawn("service.compile_cache", environment=environment, process_group=0).wait)
            try:
                _keep_running(children, environment, signals)
                log.info("Shutting down. A second signal stops at once.")
                _drain(children, signals, scratch / "closing")
            finally:
                _kill(children)
                _finish(settings, environment, signals)
        finally:
            _kill(children)


def _keep_running(children: list[Child], environment: dict[str, str], signals: list[int]) -> None:
    while not signals:
        time.sleep(TICK_SECONDS)
        for child in children:
            if not signals:
                child.restart_if_dead(environment)


def _kill(children: list[Child]) -> None:
    for child in children:
        child.kill()


def _finish(settings: Settings, environment: dict[str, str], signals: list[int]) -> None:
    """Have the last journals stored, and a cluster told that this machine is gone. Fail if any remain."""
    journals = settings.journals()
    deadline = time.monotonic() + FINISH_SECONDS

    def is_patient() -> bool:
        return len(signals) < 2 and time.monotonic() < deadline

    def remaining() -> list[Path]:
        return [path for path in journals if path.exists()]

    is_needed = bool(settings.database_url) or any(settings.journals_dir.glob("*"))
    while is_needed and is_patient():
        process = spawn("service.server.finish", environment=environment, process_group=0)
        while process.poll() is None and is_patient():
            time.sleep(TICK_SECONDS / 4)
        process.kill()
        process.wait()
        is_needed = bool(remaining())
    if left := remaining():
        names = ", ".join(sorted({path.name.partition(".")[0] for path in left}))
        raise click.ClickException(
            f"Logged answers of {names} are not stored yet: {len(left)} journal(s) remain in "
            f"{settings.journals_dir}. Keep that folder; the next start with it stores them."
        )


def _prepare_store(environment: dict[str, str], needs_key: bool) -> None:
    arguments = ["--key"] if needs_key else []
    options: dict[str, Any] = {"stdout": subprocess.PIPE, "text": True, "process_group": 0}
    process = spawn("service.server.prepare", *arguments, environment=environment, **options)
    reason = process.communicate()[0].strip()
    if process.returncode:
        raise click.ClickException(reason or "The store could not be prepared. The log above says why.")


def _drain(children: list[Child], signals: list[int], closing_file: Path) -> None:
    """Stop the web server first, so that the jobs its open requests wait for can still finish."""
    for child in children:
        child.ask_to_stop()
        began = time.monotonic()
        while child.is_running() and len(signals) < 2 and time.monotonic() - began < STOP_SECONDS:
            time.sleep(TICK_SECONDS / 4)
            if time.monotonic() - began > PATIENCE_SECONDS:
                closing_file.touch()


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """Make an empty folder for this run, and remove those that killed runs left behind."""
    try:
        root = runtime_folder()
    except OSError as error:
        raise click.ClickException(f"Cannot use the temporary folder: {error}") from None
    folder = root / f"run-{os.getpid()}"
    for other in root.glob("run-*"):
        if other == folder or not psutil.pid_exists(int(other.name.removeprefix("run-"))):
            shutil.rmtree(other, ignore_errors=True)
    folder.mkdir()
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # systemd-tmpfiles spares a locked folder. Writing to a mapped file need not make it look recent.
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield folder
    finally:
        os.close(descriptor)
        shutil.rmtree(folder, ignore_errors=True)


def _allow_open_files() -> None:
    """Raise the limit on open files: at macOS's 256, a few hundred idle connections would use it up."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        with suppress(ValueError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (OPEN_FILES if hard < 0 else min(OPEN_FILES, hard), hard)
            )
