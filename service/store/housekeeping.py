"""Keeps stored files and the rows that name them in step.

A file is written first and its row committed second; deleting goes the other way round. A crash can
therefore leave a file without a row, which `sweep` removes, and never a row without a file.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from sqlalchemy import Connection, select, union_all

from service.errors import ApiError
from service.store.blobs.folder import Blobs
from service.store.database import job_schema
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.schema import datasets, log_segments, registry, versions
from service.store.durable_files import PARTIAL_SUFFIX

REGISTERED_FOLDERS = ("models", "datasets", "predictions", "outcomes")
ORPHAN_SECONDS = 300
JOB_FILE_SECONDS = 3600
UNUSED_COPY_SECONDS = 7 * 24 * 3600


def registered_blobs(connection: Connection) -> dict[str, str]:
    """Return the checksum of each file that a row names."""
    query = union_all(*(select(table.c.blob, table.c.sha256) for table in (versions, datasets, log_segments)))
    return {row.blob: row.sha256 for row in connection.execute(query)}


class Housekeeping:
    def __init__(self, database: Database, changes: Changes, blobs: Blobs) -> None:
        self._database = database
        self._changes = changes
        self._blobs = blobs

    def new_key(self, folder: str, suffix: str = "") -> str:
        return f"{folder}/{self._registry_id}-{secrets.token_hex(12)}{suffix}"

    @contextmanager
    def registering(self, *keys: str, announce: bool = True) -> Iterator[Connection]:
        """Open the transaction that gives newly written files their rows.

        Pass `announce=False` for rows that no process keeps in memory, to spare them reading the rest again.
        """
        committing = False
        try:
            with self._changes.changing() if announce else self._database.writing() as connection:
                connection.execute(select(registry.c.id).with_for_update())
                if not all(map(self._blobs.exists, keys)):  # sweeps take the same lock, so now they will stay
                    raise ApiError(503, "Storing took so long that the file was cleaned away. Try again.")
                yield connection
                committing = True
        except BaseException:
            if not committing:  # a commit that reports failure may still have happened
                for key in keys:
                    self.discard(key)
            raise

    def discard(self, key: str) -> None:
        """Delete a file that no row names. If storage is down, a later sweep will."""
        with suppress(ApiError):
            self._blobs.delete(key)

    def sweep(self) -> None:
        """Remove what crashes have left behind in the storage that all machines share."""
        self._sweep_orphans()
        self._sweep_job_files()
        self.sweep_own_disk()

    def sweep_own_disk(self) -> None:
        """Remove the half-written files and the needless copies that only this machine can see."""
        self._sweep_partial_files()
        if self._blobs.is_remote:
            self.trim_copies()

    def trim_copies(self) -> None:
        """Free this machine's copies of remote files that are deleted or long unused."""
        copies = dict(self._blobs.local_files())
        with self._database.reading() as connection:
            registered = registered_blobs(connection)
            unfinished = job_schema.unfinished_ids(connection)
        for key, used in copies.items():
            wanted = key in registered or _job_of(key) in unfinished or key.endswith(PARTIAL_SUFFIX)
            if not wanted or time.time() - used > UNUSED_COPY_SECONDS:
                self._blobs.remove_local_file(key)

    def _sweep_orphans(self) -> None:
        # Only files that this database wrote: a service pointed at another's storage must not empty it.
        own = tuple(f"{folder}/{self._registry_id}-" for folder in REGISTERED_FOLDERS)
        old = [key for folder in REGISTERED_FOLDERS for key in self._older_than(folder, ORPHAN_SECONDS)]
        with self._database.reading() as connection:
            suspects = {key for key in old if key.startswith(own)} - registered_blobs(connection).keys()
        for key in suspects:
            with self._changes.changing() as connection:
                if key not in registered_blobs(connection):
                    self._blobs.delete(key)

    def _sweep_job_files(self) -> None:
        old = self._older_than("jobs", JOB_FILE_SECONDS)
        with self._database.reading() as connection:
            unfinished = job_schema.unfinished_ids(connection)
        for key in old:
            if _job_of(key) not in unfinished:
                self._blobs.delete(key)

    def _sweep_partial_files(self) -> None:
        # A partial file lies unchanged while it is uploaded, which can take as long as a job may run.
        abandoned = time.time() - self._database.settings.max_job_seconds - ORPHAN_SECONDS
        for key, written in self._blobs.local_files():
            if key.endswith(PARTIAL_SUFFIX) and written < abandoned:
                self._blobs.remove_local_file(key)

    def _older_than(self, folder: str, seconds: float) -> list[str]:
        return [
            key for key, written in self._blobs.listing(folder).items() if time.time() - written > seconds
        ]

    @cached_property
    def _registry_id(self) -> str:
        with self._database.reading() as connection:
            return str(connection.execute(select(registry.c.id)).scalar_one())


def _job_of(key: str) -> str | None:
    return key.split("/")[1] if key.startswith("jobs/") else None
