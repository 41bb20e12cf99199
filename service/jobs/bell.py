"""Tells other processes at once that the database has changed.

A ring may be lost, so every listener also polls, slowly. A message is a job's ID, a queue's name, or
empty for "look at everything". PostgreSQL carries rings between machines; beside SQLite, named pipes do.
"""

import errno
import hashlib
import logging
import os
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

import sqlalchemy as sa

from service.children import runtime_folder, start_thread
from service.store import Store

log = logging.getLogger(__name__)

QUEUED = "queued"  # for workers: there is work in a queue
ENDED = "ended"  # for waiting calls, and for the worker that runs the job or its parent
QUIET_SECONDS = 1.0


class Bell:
    def __init__(self, store: Store) -> None:
        self._carrier = _Pipes(store) if store.is_sqlite else _Notifications(store)
        self._closed = threading.Event()

    def ring(self, topic: str, message: str = "") -> None:
        with suppress(OSError, sa.exc.SQLAlchemyError):
            self._carrier.send(topic, message)

    def listen(self, topic: str, hear: Callable[[str], None]) -> None:
        """Calls `hear` on a thread of its own for every ring, until `close`."""

        def listen_for_rings() -> None:
            while not self._closed.is_set():
                try:
                    for message in self._carrier.receive(topic, self._closed):
                        hear(message)
                except Exception:
                    log.debug("Not listening for the moment", exc_info=True)
                    self._closed.wait(QUIET_SECONDS)

        start_thread(listen_for_rings)

    def close(self) -> None:
        self._closed.set()


class _Notifications:
    def __init__(self, store: Store) -> None:
        self._engine = store.engine.execution_options(isolation_level="AUTOCOMMIT")

    def send(self, topic: str, message: str) -> None:
        with self._engine.connect() as connection:
            connection.execute(sa.select(sa.func.pg_notify(f"classifyd_{topic}", message)))

    def receive(self, topic: str, closed: threading.Event) -> Iterator[str]:
        with self._engine.connect() as connection:
            driver = connection.connection.driver_connection
            assert driver is not None
            connection.detach()  # a listening connection must not go back to the pool
            driver.execute(f"LISTEN classifyd_{topic}")
            yield ""  # for whatever rang before now
            while not closed.is_set():
                yield from (warning.payload for warning in driver.notifies(timeout=QUIET_SECONDS))


class _Pipes:
    """Each listener reads a pipe of its own, named after the data folder and the topic."""

    def __init__(self, store: Store) -> None:
        self._name = hashlib.sha256(bytes(store.settings.data_dir.resolve())).hexdigest()[:16]

    def send(self, topic: str, message: str) -> None:
        for path in runtime_folder().glob(f"bell-{self._name}-{topic}-*"):
            _write_or_remove(path, f"{message}\n".encode())

    def receive(self, topic: str, closed: threading.Event) -> Iterator[str]:
        folder, token = runtime_folder(), secrets.token_hex(8)
        for other in folder.glob("bell-*"):
            _write_or_remove(other, b"")
        path = folder / f"bell-{self._name}-{topic}-{token}"
        os.mkfifo(folder / token)
        # Opened before it gets its name, or it would be taken for a dead process's; and for writing
        # too, so that it never reads as ended.
        with open(folder / token, "r+b", buffering=0) as pipe:
            os.rename(folder / token, path)
            yield ""  # for whatever rang before now
            while not closed.is_set() and path.exists():  # cleaners of the temporary folder remove old files
                if wait([pipe.fileno()], QUIET_SECONDS):
                    yield from pipe.read(1 << 20).decode().splitlines()
            path.unlink(missing_ok=True)


def _write_or_remove(pipe: Path, data: bytes) -> None:
    """Never blocks. A pipe that nobody reads was left by a process that has ended."""
    try:
        descriptor = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(descriptor, data)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno == errno.ENXIO:
            pipe.unlink(missing_ok=True)
