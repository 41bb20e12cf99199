"""How a change to the registry reaches the memory of every process.

The writer puts a fresh random stamp in a file that all processes of its machine have mapped, so they see
at their next request, without a system call, that what they remember may be stale. A thread in each
process also polls the database, for changes made on other machines or by a writer that died before stamping.
"""

import mmap
import os
import secrets
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, select, update

from service.children import repeat
from service.errors import ApiError
from service.store.database.connection import Database
from service.store.database.schema import registry
from service.store.durable_files import disk_faults

T = TypeVar("T")

POLL_SECONDS = 0.2
STAMP = struct.Struct("QQ")  # a random number, and the count of changes that it announces
COUNT_CHANGE = update(registry).values(changes=registry.c.changes + 1).returning(registry.c.changes)


class Changes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._path = database.settings.data_dir.resolve() / "changes"
        with disk_faults():
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
                if len(file.read()) < STAMP.size:
                    os.pwrite(file.fileno(), secrets.token_bytes(STAMP.size), 0)
                mapping = mmap.mmap(file.fileno(), STAMP.size, access=mmap.ACCESS_READ)
        self.stamp = memoryview(mapping).cast("Q")
        self.mirrors: list[Mirror[Any]] = []
        self._watcher: threading.Thread | None = None
        self._starting = threading.Lock()
        self._closed = threading.Event()

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """Begin a transaction that changes the registry. These run one at a time, and are announced."""
        with self._database.writing() as connection:
            count = connection.execute(COUNT_CHANGE).scalar_one()
            yield connection
        self._announce(count)

    def nudge(self) -> None:
        """Have this machine's processes act as they do after a change, though there was none."""
        self._announce(self.stamp[1])

    def watch(self) -> None:
        """Start the thread that keeps the mirrors fresh, unless it runs already."""
        with self._starting:
            self._watcher = self._watcher or repeat(self._catch_up, POLL_SECONDS, self._closed)

    def close(self) -> None:
        self._closed.set()
        if self._watcher:
            self._watcher.join(timeout=1)

    def _announce(self, count: int) -> None:
        # The change is committed, so a failure here is not the writer's: the watchers will find it.
        with suppress(ApiError), disk_faults(), self._path.open("r+b", buffering=0) as file:
            file.write(STAMP.pack(secrets.randbits(64), count))

    def _catch_up(self) -> None:
        with self._database.reading() as connection:
            count = connection.execute(select(registry.c.changes)).scalar_one()
        unannounced = count != self.stamp[1]
        if unannounced:
            self._announce(count)
        # Refreshing unasked means that an outage finds even an idle process up to date.
        for mirror in self.mirrors:
            mirror.refresh(force=unannounced or mirror.missed_a_change)


class Mirror(Generic[T]):
    """A value read from the registry, and read again after each change. It outlasts an outage."""

    def __init__(self, changes: Changes, read: Callable[[], T], initial: T) -> None:
        self._stamp = changes.stamp
        self._read = read
        self._snapshot: tuple[int | None, T] = (None, initial)  # one attribute, so readers need no lock
        self._refreshing = threading.Lock()
        self.missed_a_change = False
        changes.mirrors.append(self)

    def peek(self) -> T | None:
        """Return the value, or None if the registry has changed since it was read."""
        stamp, value = self._snapshot
        return value if stamp == self._stamp[0] else None

    def refresh(self, force: bool = False) -> T:
        if not force and (fresh := self.peek()) is not None:
            return fresh
        with self._refreshing:
            stamp = self._stamp[0]
            seen, value = self._snapshot
            if force or seen != stamp:
                try:
                    value = self._read()
                    self.missed_a_change = False
                except ApiError:
                    self.missed_a_change = True
                self._snapshot = (stamp, value)
            return value
