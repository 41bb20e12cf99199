"""Keeps stored files and the rows that name them in step.

A file is written first and its row committed second; deleting goes the other way round. A crash can
therefore leave a file without a row, which `sweep` removes, and never a row without a file.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection, select, union_all

from service.errors import ApiError
from service.store.blobs.folder import Blobs
from service.store.database import job_schema
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.schema import datasets, log_segments, registry, sentence_encoders, versions
from service.store.durable_files import PARTIAL_SUFFIX, disk_faults, taken_if_free
from service.store.prediction_log.retirement import model_name

LOG_FOLDERS = ("predictions", "outcomes", "fragments")
REGISTERED_FOLDERS = ("models", "datasets", "encoders", *LOG_FOLDERS)
ORPHAN_SECONDS = 300
_REGISTERING_SECONDS = 30  # for which a stored file may wait for the database
JOB_FILE_SECONDS = 3600
UNUSED_COPY_SECONDS = 7 * 24 * 3600


class CleanedAway(ApiError):
    def __init__(self) -> None:
        super().__init__(503, "The file was cleaned away before it could be registered. Try again.")


def registered_blobs(connection: Connection) -> dict[str, str]:
    """Return the checksum of each file that a row names."""
    tables = (versions, datasets, sentence_encoders, log_segments)
    query = union_all(*(select(table.c.blob, table.c.sha256) for table in tables))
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
                    raise CleanedAway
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
        old = [key for folder in REGISTERED_FOLDERS for key in self._older_than(folder, ORPHAN_SECONDS)]
        self._delete_orphans(old)
        self._sweep_job_files()
        self.sweep_own_disk()

    def purge(self, name: str) -> None:
        """Delete now what a crash or a failed delete has left of a name's logs, of datasets and of jobs.

        Unlike a sweep, this does not spare a young file of the log, whose writer then starts again.
        """
        listed = [key for folder in LOG_FOLDERS for key in self._blobs.listing(folder)]
        of_name = [key for key in listed if model_name(_log_of(key)) == name]
        self._delete_orphans(of_name + self._older_than("datasets", _REGISTERING_SECONDS))
        self._sweep_job_files()

    def sweep_own_disk(self) -> None:
        """Remove the half-written files and the needless copies that only this machine can see."""
        for path in self.partial_files():
            with disk_faults(), taken_if_free(path) as is_abandoned:
                if is_abandoned:
                    path.unlink()
        if self._blobs.is_remote:
            self.trim_copies()

    def partial_files(self) -> list[Path]:
        keys = (key for key, _ in self._blobs.local_files() if key.endswith(PARTIAL_SUFFIX))
        return [self._blobs.folder / key for key in keys]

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

    def _delete_orphans(self, keys: list[str]) -> None:
        # Only files that this database wrote: a service pointed at another's storage must not empty it.
        own = tuple(f"{folder}/{self._registry_id}-" for folder in REGISTERED_FOLDERS)
        with self._database.reading() as connection:
            suspects = {key for key in keys if key.startswith(own)} - registered_blobs(connection).keys()
        for key in suspects:
            with self._changes.changing() as connection:
                if key not in registered_blobs(connection):
                    self._blobs.delete(key)

    def _sweep_job_files(self) -> None:
        """Delete the files of ended jobs, and old ones whose job was never submitted."""
        written = self._blobs.listing("jobs")
        with self._database.reading() as connection:
            unfinished = job_schema.unfinished_ids(connection)
            ended = job_schema.ended_among(connection, {str(_job_of(key)) for key in written})
        for key, when in written.items():
            is_old = time.time() - when > JOB_FILE_SECONDS
            if _job_of(key) in ended or (is_old and _job_of(key) not in unfinished):
                self._blobs.delete(key)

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


def _log_of(key: str) -> str:
    """Return the name in a key such as `predictions/1f3a.churn.parquet`."""
    return Path(key).stem.partition(".")[2]
