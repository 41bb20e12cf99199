"""A real `classifyd serve` process on a free loopback port."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests

CLASSIFYD = str(Path(sys.executable).with_name("classifyd"))
ADMIN_KEY = "test-admin-key-0123456789abcdef"
TRANSFER_SECRET = "shared by staging and production, and no one else"


def free_port():
    """On Linux it stays reserved: a server may listen there, but no other process is handed it by chance."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    if sys.platform == "linux":
        holder.detach()
    holder.close()
    return port


def clean_environment(**extra):
    """This process's variables without the service's settings, plus `extra`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CLASSIFYD_")}
    return inherited | {"NO_PROXY": "127.0.0.1,localhost"} | extra


def wait_until(condition, seconds=60, every=0.05):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(every)
    return value


def is_gone(process):
    """A process shows as a zombie while its other threads are still dying, and hold its sockets and locks."""
    try:
        process = psutil.Process(process) if isinstance(process, int) else process
        return not process.is_running() or (
            process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
        )
    except psutil.NoSuchProcess:
        return True


def kill_together(processes):
    """All are stopped first, so that none takes up the work of another and is then killed over it too."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)


class Server:
    def __init__(self, data_dir, *arguments, env=None, command=CLASSIFYD, cwd=None):
        self.data_dir = Path(data_dir)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {"CLASSIFYD_API_KEY": ADMIN_KEY, "CLASSIFYD_WORKERS": "1", "CLASSIFYD_NO_WARM_UP": "1"}
        self.env = clean_environment(**settings | {"CLASSIFYD_DATA_DIR": str(data_dir)} | (env or {}))
        self.key = self.env["CLASSIFYD_API_KEY"]
        self.command, self.arguments, self.cwd = command, arguments, cwd
        self.log_path = self.data_dir.with_name(f"{self.data_dir.name}-{self.port}.log")
        self.process = None

    def start(self):
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [self.command, "serve", "--port", str(self.port), *self.arguments],
                env=self.env,
                cwd=self.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            wait_until(self._is_ready, seconds=300)
        except BaseException:
            self.stop()
            raise
        return self

    def _is_ready(self):
        assert self.process.poll() is None, f"the server ended:\n{self.log_path.read_text()[-4000:]}"
        try:
            return self.get("/readyz", timeout=5).status_code == 200
        except (requests.ConnectionError, requests.Timeout):
            return False

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def run(self, *arguments):
        """What another `classifyd` command prints, under this server's settings."""
        done = subprocess.run([self.command, *arguments], env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def request(self, method, path, key=None, headers=None, timeout=500, **options):
        """`key=""` sends no key; the default is the admin key. A call may have to wait for the compiler."""
        key = self.key if key is None else key
        sent = ({"Authorization": f"Bearer {key}"} if key else {}) | (headers or {})
        return requests.request(method, self.url + path, headers=sent, timeout=timeout, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def put(self, path, **options):
        return self.request("PUT", path, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)
