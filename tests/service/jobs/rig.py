"""Real supervisors, workers and compute processes around the handlers of this folder."""

import json
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from service.actor import SERVICE
from service.jobs import Jobs
from service.jobs.queue import migrate_queue
from service.store import Store, migrate
from tests.server import clean_environment, is_gone, wait_until

ROOT = Path(__file__).parents[3]
HANDLERS = "tests.service.jobs.handlers"
PATIENCE = 180
PROGRAM = """
import sys, click
from service.server import supervisor
from service.settings import Settings
try:
    getattr(supervisor, sys.argv[1])(Settings.from_environment(), *sys.argv[2:])
except click.ClickException as error:
    sys.exit(error.message)
"""


def eventually(condition):
    return wait_until(condition, PATIENCE)


def runs(log):
    """The process IDs that have run a handler."""
    return [int(pid) for pid in log.read_text().split()] if log.exists() else []


def nth_run(log, number):
    eventually(lambda: len(runs(log)) >= number)
    return runs(log)[number - 1]


def environment_of(settings):
    return {
        **settings.as_environment(),
        "PYTHONPATH": str(ROOT),
        "CLASSIFYD_NO_WARM_UP": "1",
    }


class Parent:
    """`supervisor.work`, or the function and arguments that are named."""

    def __init__(self, settings, *call, cwd=None, env=None):
        self.log_path = settings.data_dir.with_name(f"{settings.data_dir.name}.log")
        self.command = [sys.executable, "-P", "-c", PROGRAM, *(call or ("work", HANDLERS))]
        self.environment, self.cwd = clean_environment(**environment_of(settings) | (env or {})), cwd
        self.start()

    def start(self):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                env=self.environment,
                cwd=self.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def running(self, module):
        """The descendants that run `module`, parents before children."""
        found = []
        for process in self.family():
            with suppress(psutil.Error):
                if module in process.cmdline():
                    found.append(process)
        return found

    def log_entries(self):
        return [json.loads(line) for line in self.log_path.read_text().splitlines()]

    def kill(self):
        family = self.family()
        self.process.kill()
        self.process.wait()
        eventually(lambda: all(is_gone(process) for process in family))

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Caller:
    """What a web worker holds."""

    def __init__(self, settings):
        migrate(settings)
        self.settings, self.store = settings, Store(settings)
        migrate_queue(self.store)
        self.jobs = Jobs(self.store)
        self.uploads = settings.data_dir / "uploads"

    def spool(self, text):
        self.uploads.mkdir(exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.uploads, delete=False) as file:
            file.write(text)
        return Path(file.name)

    def submit(self, kind, /, upload=None, **request):
        plain = json.loads(json.dumps(request, default=str))
        return self.jobs.submit(kind, plain, upload and self.spool(upload), SERVICE)

    def finish(self, job_id):
        job = self.jobs.wait(job_id, PATIENCE)
        assert job["finished_at"], job
        return job

    def run(self, kind, /, upload=None, **request):
        return self.finish(self.submit(kind, upload, **request))

    def leftovers(self):
        return [*self.uploads.glob("*"), *self.store.blobs.listing("jobs")]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.close()


@contextmanager
def working(settings, **options):
    """A caller whose `.parent` runs a worker that is ready."""
    with Caller(settings) as caller, Parent(settings, **options) as caller.parent:
        eventually(lambda: caller.jobs.worker_ready() or caller.parent.process.poll() is not None)
        assert caller.parent.process.poll() is None, caller.parent.log_path.read_text()
        yield caller
