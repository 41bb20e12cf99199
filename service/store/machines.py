"""The roll call, by which one machine has all the others give up the logged rows on their disks.

A machine is a data folder. Asked, it waits until its journals so far are stored, removes its needless
copies and abandoned files, and then answers in its row of the database. One that is down answers when it
starts again. A machine that stops in good order has nothing left, and leaves the roll.
"""

import fcntl
import secrets
import socket
import threading
import time
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection, case, delete, func, insert, select, update

from service.children import repeat
from service.errors import ApiError
from service.store.blobs.folder import Blobs
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.schema import machines
from service.store.durable_files import disk_faults
from service.store.housekeeping import LOG_FOLDERS, Housekeeping
from service.store.spools import remove_abandoned_spools

ANSWER_SECONDS = 10  # after which a machine counts as absent, and no later call waits for it
_POLL_SECONDS = 0.05


class Machines:
    def __init__(self, database: Database, changes: Changes, blobs: Blobs, files: Housekeeping) -> None:
        self._database = database
        self._changes = changes
        self._blobs = blobs
        self._files = files
        self._answered_stamp: int | None = None
        self._closed = threading.Event()

    def attend(self) -> None:
        """Put this machine on the roll, and answer calls from now on. Every lasting process does so."""
        self._changes.watch()
        repeat(self._answer_if_asked, _POLL_SECONDS * 2, self._closed)

    def call(self) -> list[str]:
        """Ask the other machines to clear their disks. Return the hosts of those that do not answer."""
        others = machines.c.id != self._id
        with self._database.reading() as connection:
            if not connection.scalar(select(func.count()).where(others)):
                return []
        started = time.time()
        asking = {
            "asked": machines.c.asked + 1,
            "awaited_since": func.coalesce(machines.c.awaited_since, started),
        }
        with self._changes.changing() as connection:
            rows = connection.execute(update(machines).where(others).values(asking).returning(machines))
            asked = {row.id: row.asked for row in rows}
        while True:
            with self._database.reading() as connection:
                silent = [
                    row for row in connection.execute(select(machines)) if row.answered < asked.get(row.id, 0)
                ]
            if all(time.time() > min(row.awaited_since, started) + ANSWER_SECONDS for row in silent):
                return sorted(row.host for row in silent)
            time.sleep(_POLL_SECONDS)

    def forget_absent(self) -> None:
        """Stop asking the machines that do not answer. One that does come back signs on again."""
        with self._database.writing() as connection:
            connection.execute(
                delete(machines).where(machines.c.awaited_since < time.time() - ANSWER_SECONDS)
            )

    def clear(self) -> None:
        """Remove this machine's needless copies and abandoned files, with those being copied just now."""
        remove_abandoned_spools(self._database)
        self._files.sweep_own_disk()
        if being_written := [path for path in self._files.partial_files() if path.parent.name in LOG_FOLDERS]:
            _wait_until_gone(being_written)
            self._files.sweep_own_disk()

    def leave(self) -> None:
        """Take this machine off the roll, once it has dropped its copies of the log's files."""
        self.clear()
        if self._blobs.is_remote:
            for folder in (*LOG_FOLDERS, "datasets"):
                for key, _ in self._blobs.local_files(folder):
                    self._blobs.remove_local_file(key)
        # Announced, so that a process that shares this folder and goes on running signs on again.
        with self._changes.changing() as connection:
            connection.execute(delete(machines).where(machines.c.id == self._id))

    def close(self) -> None:
        self._closed.set()

    def _answer_if_asked(self) -> None:
        if (stamp := self._changes.stamp[0]) == self._answered_stamp:
            return
        is_own = machines.c.id == self._id
        with self._database.reading() as connection:
            row = connection.execute(select(machines).where(is_own)).first()
        is_new_process = self._answered_stamp is None  # which clears up after the last
        if row is None:
            with self._changes.changing() as connection:
                self._sign_on(connection)
        elif is_new_process or row.answered < row.asked:
            if journals := self._database.settings.journals():
                self._changes.nudge()  # at which their writers close them
                _wait_until_gone(journals)
            self.clear()
            answer = {
                "host": socket.gethostname(),
                "answered": row.asked,
                "awaited_since": case((machines.c.asked > row.asked, time.time()), else_=None),
            }
            with self._database.writing() as connection:
                connection.execute(
                    update(machines).where(is_own, machines.c.answered <= row.asked).values(answer)
                )
        self._answered_stamp = stamp

    def _sign_on(self, connection: Connection) -> None:
        """Add this machine's row, as asked already: it may have been forgotten while it was down."""
        if not connection.scalar(select(func.count()).where(machines.c.id == self._id)):
            row = {"id": self._id, "host": socket.gethostname(), "asked": 1, "answered": 0}
            connection.execute(insert(machines), row)

    @cached_property
    def _id(self) -> str:
        if self._database.is_sqlite:  # whose one machine stays the same when its files are moved
            return "local"
        with disk_faults(), (self._database.settings.data_dir / "machine").open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            if not (token := file.read()):
                file.write(token := secrets.token_hex(8))
            return token


def _wait_until_gone(paths: list[Path]) -> None:
    deadline = time.monotonic() + ANSWER_SECONDS
    while any(path.exists() for path in paths):
        if time.monotonic() > deadline:
            raise ApiError(503, "Some of the log's files are still being written. Try again shortly.")
        time.sleep(_POLL_SECONDS)
