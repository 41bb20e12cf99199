"""Connections and transactions, alike on SQLite and PostgreSQL."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, exc, make_url, select

from service.errors import ApiError
from service.settings import MB, Settings
from service.store.database.schema import registry

log = logging.getLogger(__name__)

SQLITE_FILE = "classifyd.db"
WAIT_SECONDS = 10
CONNECT_SECONDS = 3
KEPT_LOG_BYTES = 16 * MB  # or the write-ahead log would stay as large as the largest result ever stored
POOL = {"pool_size": 4, "max_overflow": 8, "pool_timeout": WAIT_SECONDS}
# A machine that vanishes while it holds a lock must not stop all the others.
END_IF_ABANDONED = "SET LOCAL idle_in_transaction_session_timeout = '30s'"


def database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_dir.resolve() / SQLITE_FILE))
    if not settings.database_url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise ApiError(422, "CLASSIFYD_DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
    try:
        url = make_url(settings.database_url).set(drivername="postgresql+psycopg")
    except (exc.ArgumentError, ValueError):
        raise ApiError(
            422, "CLASSIFYD_DATABASE_URL must be postgresql://USER:PASSWORD@HOST:PORT/NAME."
        ) from None
    # From an SQL_ASCII database, which initdb makes in the C locale, text would otherwise come as bytes.
    return url.update_query_dict({"client_encoding": "utf8"})


def _open_sqlite(path: Path, durable: bool) -> sqlite3.Connection:
    # With mode=rw, a file that has gone is an outage, and never a new, empty database.
    connection = sqlite3.connect(
        f"{path.as_uri()}?mode=rw",
        uri=True,
        timeout=WAIT_SECONDS,
        isolation_level="IMMEDIATE",
        check_same_thread=False,
    )
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # or an erased ID would linger in free pages
    connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
    connection.execute("PRAGMA wal_autocheckpoint = 0")  # see Database.checkpoint
    connection.execute(f"PRAGMA journal_size_limit = {KEPT_LOG_BYTES}")
    return connection


def _create_engine(url: URL, patient: bool, durable: bool) -> Engine:
    if url.drivername == "sqlite":
        path = Path(str(url.database))
        return create_engine(url, creator=lambda: _open_sqlite(path, durable), hide_parameters=True, **POOL)
    from service.store.database.postgres import bound_waits  # psycopg is loaded only where it is used

    arguments = {"connect_timeout": CONNECT_SECONDS}
    engine = create_engine(url, connect_args=arguments, pool_pre_ping=True, hide_parameters=True, **POOL)
    if not patient:
        bound_waits(engine, WAIT_SECONDS)
    return engine


def _is_outage(error: exc.SQLAlchemyError) -> bool:
    unreachable = isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError)
    # SQLite reports a damaged file with the base class, PostgreSQL a read-only standby as an internal error.
    return unreachable or type(error) in (exc.DatabaseError, exc.InternalError)


class Database:
    """A database engine whose outages are errors with status 503."""

    def __init__(self, settings: Settings, patient: bool = False, durable: bool = True) -> None:
        """If `patient`, let PostgreSQL take any time over a statement, as migrations and backups need.

        Unless `durable`, SQLite's commits do not wait for the disk, so a power cut may undo the last ones.
        """
        self.settings = settings
        self.engine = _create_engine(database_url(settings), patient, durable)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._last_fault = ""

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN" if self.is_sqlite else None)

    def writing(self) -> AbstractContextManager[Connection]:
        """Begin a transaction that writes. It takes SQLite's lock now, since a later upgrade cannot wait."""
        return self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else END_IF_ABANDONED)

    def ping(self) -> None:
        with self.reading() as connection:
            connection.execute(select(registry.c.changes))

    def checkpoint(self) -> None:
        """Move SQLite's write-ahead log into the database, while the write lock keeps commits away.

        Before SQLite 3.51.3, a checkpoint that races with a commit can lose data (the "WAL-reset bug").
        Its automatic checkpoints take no such lock, so they are off, and job workers call this instead.
        """
        if self.is_sqlite:
            with self.writing(), self._transaction(None) as other:
                other.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()

    def empty_write_ahead_log(self) -> None:
        """Drop the old copies of changed pages that SQLite's write-ahead log holds.

        This kind of checkpoint takes the write lock itself, and waits for readers.
        """
        if self.is_sqlite:
            with self._transaction(None) as connection:
                was_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar_one()
            if was_busy:
                raise ApiError(503, "The database is too busy to empty its write-ahead log. Try again.")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _transaction(self, opening: str | None) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                if opening:
                    connection.exec_driver_sql(opening)
                yield connection
        except exc.SQLAlchemyError as error:
            if not _is_outage(error):
                raise
            raise self._outage(error) from error
        self._last_fault = ""

    def _outage(self, error: exc.SQLAlchemyError) -> ApiError:
        # Later lines of a driver's message can quote the statement's values.
        fault = str(getattr(error, "orig", error)).partition("\n")[0]
        if fault != self._last_fault:
            log.warning("The database is unavailable: %s", fault)
            self._last_fault = fault
        if "disk is full" in fault or "No space left" in fault:
            return ApiError(503, "The database's disk is full. Free some space, then try again.")
        return ApiError(
            503, "The database is unavailable. Try again shortly; the service's log has the cause."
        )
