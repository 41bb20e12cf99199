"""A throw-away PostgreSQL and S3 server (SeaweedFS) on loopback, and fixtures that use them.

A folder of tests gets the three fixtures by importing them in its conftest.py.
"""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.server import free_port, wait_until

TOOLS = Path(__file__).parents[1] / ".tools" / "conda" / "bin"
BUCKET = "classifyd"


def find_program(name):
    """Look on PATH, in this environment, among what `.ci/run` installs, and where Debian keeps servers."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ["PATH"], Path(sys.executable).parent, TOOLS, *postgres, "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


class Daemon:
    """A server with a folder of its own. `stop` then `start` is an outage that loses nothing."""

    stop_signal = signal.SIGKILL

    def __init__(self, program):
        self.program = find_program(program)
        assert self.program, f"{program} is not installed; `.ci/run` shows how to get it"
        self.folder = Path(tempfile.mkdtemp(prefix=f"classifyd-{program}-"))
        self.process = None
        self.process_options = {"cwd": self.folder, "stdin": subprocess.DEVNULL}

    def start(self):
        log_path = self.folder / "log"
        with log_path.open("ab") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, **self.process_options)

        def is_ready():
            assert self.process.poll() is None, log_path.read_text()[-4000:]
            return self.answers()

        wait_until(is_ready, seconds=120, every=0.1)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait(60)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Daemon):
    stop_signal = signal.SIGQUIT  # drops the clients, and skips the final checkpoint

    def __init__(self):
        super().__init__("postgres")
        self.port = free_port()
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            user = pwd.getpwnam("nobody")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self.process_options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        options = ["--username=classifyd", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        initdb = [find_program("initdb"), "-D", "data", *options]
        subprocess.run(initdb, check=True, capture_output=True, **self.process_options)

    def command(self):
        settings = ["--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--max_connections=300"]
        return [self.program, "-D", "data", f"--port={self.port}", "--fsync=off", *settings]

    def url(self, database):
        return f"postgresql://classifyd@127.0.0.1:{self.port}/{database}"

    def answers(self):
        try:
            psycopg.connect(self.url("postgres"), connect_timeout=2).close()
        except psycopg.OperationalError:
            return False
        return True

    def new_database(self):
        """The URL of an empty database."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class S3(Daemon):
    def __init__(self):
        super().__init__("weed")
        names = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        self.ports = {name: free_port() for name in names}
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "dummy-id",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
            "AWS_REGION": "us-east-1",
            "NO_PROXY": "127.0.0.1,localhost",
        }
        # The server makes an administrator of these keys, whose first write creates the bucket.
        self.process_options["env"] = self.environment | {"HOME": str(self.folder)}

    def command(self):
        return [
            *(self.program, "server", "-s3", f"-dir={self.folder}", "-master.telemetry=false"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.peers=none"),
            *("-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=50MiB"),
            *(f"-{part}.localSocket={self.folder}/{part}.sock" for part in ("filer", "s3")),
            *(f"-{name}={port}" for name, port in self.ports.items()),
        ]

    def client(self, url=f"s3://{BUCKET}"):
        return S3Store.from_url(
            url,
            endpoint=self.environment["AWS_ENDPOINT_URL"],
            access_key_id=self.environment["AWS_ACCESS_KEY_ID"],
            secret_access_key=self.environment["AWS_SECRET_ACCESS_KEY"],
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def answers(self):
        """For its first 15 s, SeaweedFS takes a first write but stalls or fails those that follow."""
        client = self.client()
        try:
            client.put("ready", b"ready" * 1000)
            with ThreadPoolExecutor(4) as threads:
                list(threads.map(lambda number: client.put(f"ready-{number}", b"ready"), range(4)))
        except (BaseError, FileNotFoundError):
            return False
        return True

    def new_storage(self):
        """The URL of an empty prefix."""
        return f"s3://{BUCKET}/{secrets.token_hex(6)}"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server:
        yield server


@pytest.fixture
def cluster_environment(postgres, s3, monkeypatch):
    """The variables of a new, empty cluster. Those that reach S3 are set in this process too."""
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    return s3.environment | {
        "CLASSIFYD_DATABASE_URL": postgres.new_database(),
        "CLASSIFYD_STORAGE_URL": s3.new_storage(),
    }
