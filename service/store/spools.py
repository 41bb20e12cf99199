"""Files in the uploads folder, which hold callers' rows and so must not outlast their use.

A request's file is named after the process that received it, and a job's upload after its job. Each such
process holds a lock, so whoever can take that lock knows that its files are abandoned.
"""

import secrets
import time
from contextlib import suppress
from functools import cache
from io import FileIO
from pathlib import Path

from service.settings import Settings
from service.store.database.connection import Database
from service.store.database.job_schema import ended_among, unfinished_ids
from service.store.durable_files import create_held, disk_faults, taken_if_free

_STALE_SECONDS = 3600  # after which a file that no job has taken will never be


def _locks_dir(settings: Settings) -> Path:
    return settings.data_dir / "receivers"


@cache
def _own_lock(folder: Path) -> tuple[Path, FileIO]:
    return create_held(folder, lambda: secrets.token_hex(8))


def new_spool_path(settings: Settings) -> Path:
    lock, _ = _own_lock(_locks_dir(settings))
    return settings.uploads_dir / f"{lock.name}.{secrets.token_hex(16)}"


def remove_abandoned_spools(database: Database) -> None:
    """Delete the requests that dead processes were receiving, and the uploads of jobs that have ended."""
    uploads = database.settings.uploads_dir
    with disk_faults():
        for lock in _locks_dir(database.settings).glob("*"):
            with taken_if_free(lock) as is_dead:
                if is_dead:
                    for path in uploads.glob(f"{lock.name}.*"):
                        path.unlink(missing_ok=True)
                    lock.unlink()
        paths = list(uploads.glob("*"))
        with database.reading() as connection:
            ended = ended_among(connection, [path.name for path in paths])
            unfinished = unfinished_ids(connection)
        for path in paths:
            with suppress(FileNotFoundError):
                is_stale = path.stat().st_mtime < time.time() - _STALE_SECONDS
                if path.name in ended or (is_stale and path.name not in unfinished):
                    path.unlink()
