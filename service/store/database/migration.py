"""Creates the database, or brings it up to this release's schema."""

import fcntl
import sqlite3
from pathlib import Path

from sqlalchemy import Connection, exc, func, select

from service.errors import ApiError
from service.settings import Settings
from service.store.database.connection import SQLITE_FILE, Database
from service.store.durable_files import disk_faults

ADVISORY_LOCK = 0x636C6173  # any number that every machine agrees on
OLDEST_SQLITE = (3, 35)  # the first with RETURNING, which the store and DBOS both use
_INSUFFICIENT_PRIVILEGE = "42501"


def migrate(settings: Settings) -> None:
    """Create or upgrade the database. Many processes and machines may call this at once."""
    if not settings.database_url and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        oldest = ".".join(map(str, OLDEST_SQLITE))
        raise ApiError(
            422,
            f"This Python has SQLite {sqlite3.sqlite_version}, and the store needs {oldest} or later. "
            "Use another Python, or set CLASSIFYD_DATABASE_URL.",
        )
    apply_schema(settings)


def apply_schema(settings: Settings) -> None:
    """Migrate without checking SQLite's version. A backup's registry is only copied, so any will do."""
    database = Database(settings, patient=True)
    try:
        with disk_faults():
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            if database.is_sqlite:
                _create_sqlite_file(database)
        with database.writing() as connection:
            if not database.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(ADVISORY_LOCK)))
            _upgrade(connection)
    except exc.ProgrammingError as error:
        if getattr(error.orig, "sqlstate", None) != _INSUFFICIENT_PRIVILEGE:
            raise
        message = "The role in CLASSIFYD_DATABASE_URL may not create tables. Make it the database's owner."
        raise ApiError(422, message) from None
    finally:
        database.close()


def _create_sqlite_file(database: Database) -> None:
    folder = database.settings.data_dir
    # Switching to WAL does not wait for other connections, so starters take turns.
    with (folder / "migration.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / SQLITE_FILE).exists():
            (folder / SQLITE_FILE).touch(mode=0o600)
        with database.reading() as connection:
            connection.exec_driver_sql("COMMIT")  # the mode cannot change inside a transaction
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _upgrade(connection: Connection) -> None:
    # Imported here because web workers and compute processes never migrate.
    from alembic import command
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known:
        raise ApiError(
            409,
            f"The database has schema {current}, from a newer release of classifyd; this one knows up to "
            f"{max(known)}. Upgrade classifyd, or restore a backup made by this release.",
        )
    command.upgrade(config, "head")
