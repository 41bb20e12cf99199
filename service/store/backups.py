"""Backups: a folder with the registry as a SQLite file, and the files that it names.

The form is the same whatever the service runs on, so a restore also moves a store between SQLite and
PostgreSQL, or a folder and S3. Jobs are left out, so none runs a second time after a restore.
"""

import logging
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select, update

from service.errors import ApiError
from service.settings import Settings
from service.store.blobs.folder import Blobs, DamagedBlob
from service.store.database import schema
from service.store.database.connection import SQLITE_FILE, Database
from service.store.database.migration import apply_schema, migrate
from service.store.durable_files import disk_faults, durable_file
from service.store.housekeeping import LOG_FOLDERS, registered_blobs
from service.store.store import Store

log = logging.getLogger(__name__)

REGISTRY_FILE = "registry.db"  # written last: a backup without it is unfinished
ROWS_AT_ONCE = 200
TABLES = (
    schema.version_counters,
    schema.versions,
    schema.aliases,
    schema.alias_events,
    schema.api_keys,
    schema.datasets,
    schema.sentence_encoders,
    schema.logs,
    schema.log_segments,
    schema.log_erasures,
    schema.events,
    schema.refreshes,
    schema.refresh_schedules,
)


def backup(settings: Settings, destination: Path) -> None:
    """Copy the store as it is at one moment. The service may be running."""
    from service.store.prediction_log.sealing import catch_up_everywhere  # which loads Arrow

    if not settings.database_url and not (settings.data_dir / SQLITE_FILE).exists():
        raise ApiError(404, f"{settings.data_dir} holds no store. Name the service's folder with --data-dir.")
    with disk_faults(), closing(Store(settings)) as store:
        if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
            raise ApiError(409, f"{destination} is not an empty folder. Name a new one for each backup.")
        if absent := catch_up_everywhere(store):
            log.warning("The backup lacks what %s logged last, as no answer came.", ", ".join(absent))
        copies = Blobs(destination / "blobs")
        while not _copy_moment(store, copies, destination / REGISTRY_FILE):
            pass


def restore(settings: Settings, source: Path) -> None:
    """Fill an empty store from a backup, of this release or an earlier one."""
    if not (source / REGISTRY_FILE).is_file():
        raise ApiError(404, f"{source} is not a finished backup: it has no {REGISTRY_FILE}.")
    with disk_faults(), tempfile.TemporaryDirectory() as scratch:
        saved = Settings(data_dir=Path(scratch))
        shutil.copyfile(source / REGISTRY_FILE, saved.data_dir / SQLITE_FILE)
        apply_schema(saved)
        migrate(settings)
        with (
            closing(Database(saved)) as database,
            closing(Store(settings)) as store,
            database.reading() as rows,
        ):
            with store.reading() as connection:
                _check_empty(connection)
            _copy_files(registered_blobs(rows), Blobs(source / "blobs"), store.blobs)
            with store.changes.changing() as connection:
                _check_empty(connection)
                _copy_rows(rows, connection)


def _copy_moment(store: Store, copies: Blobs, registry_file: Path) -> bool:
    """Copy the rows, and then their files.

    Return False if a file was deleted in between, or was a damaged one of the log. The next try then keeps
    the files that are copied already.
    """
    with tempfile.TemporaryDirectory() as scratch:
        saved = Settings(data_dir=Path(scratch))
        apply_schema(saved)
        with closing(Database(saved)) as database, database.writing() as rows, store.reading() as connection:
            if not store.is_sqlite:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            _copy_rows(connection, rows)
            rows.execute(delete(schema.log_segments).where(schema.log_segments.c.is_damaged))
            files = registered_blobs(rows)
        copied = copies.listing().keys()
        for key in copied - files.keys():
            copies.delete(key)
        try:
            _copy_files({key: files[key] for key in files.keys() - copied}, store.blobs, copies)
        except DamagedBlob as damage:
            if store.log.set_aside(damage.key):
                log.warning("The log's file %s is damaged. It is set aside, and not backed up.", damage.key)
            elif not damage.key.startswith(LOG_FOLDERS):
                with store.reading() as connection:
                    if damage.key in registered_blobs(connection):
                        raise
            return False
        with (saved.data_dir / SQLITE_FILE).open("rb") as source, durable_file(registry_file) as file:
            shutil.copyfileobj(source, file)
    return True


def _copy_files(checksums: dict[str, str], source: Blobs, target: Blobs) -> None:
    for key, sha256 in checksums.items():
        path = source.local_path(key, sha256)
        try:
            target.put_file(key, path)
        except ApiError:
            source.local_path(key, sha256)  # a file deleted just now is reported as missing
            raise


def _copy_rows(source: Connection, target: Connection) -> None:
    # The target keeps its own identity, and so issues an admin.key of its own.
    changes = source.execute(select(schema.registry.c.changes)).scalar_one()
    target.execute(update(schema.registry).values(changes=schema.registry.c.changes + changes))
    for table in TABLES:
        # Else PostgreSQL would send the whole table as one answer, which must come within one time-out.
        query = select(table).execution_options(yield_per=ROWS_AT_ONCE)
        for rows in source.execute(query).mappings().partitions(ROWS_AT_ONCE):
            target.execute(insert(table), [dict(row) for row in rows])


def _check_empty(connection: Connection) -> None:
    if any(connection.execute(select(table).limit(1)).first() for table in TABLES):
        raise ApiError(
            409,
            "The store already holds models, datasets or keys, and a restore overwrites nothing. "
            "Restore into an empty data folder or database.",
        )
