"""The log's rows in the database: each name's settings, its segments, and the IDs that were erased.

Times are microseconds since 1970 throughout the log.
"""

import time
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.pages import Record
from service.store.database.schema import log_erasures, log_segments, log_sources, logs
from service.store.housekeeping import Housekeeping
from service.store.registry.versions import check_model_exists

DAY = 86_400_000_000
Kind = Literal["predictions", "outcomes"]

_NO_MAINTENANCE_YET = {"gauges": {}, "maintained_at": 0, "maintenance_seconds": 0}
_MAINTENANCE_SHARE = 0.02  # of a busy log's time
_SEALING_LAG = 15_000_000  # a row may reach a segment this long after its time


def now() -> int:
    return time.time_ns() // 1000


class LogSettings(NamedTuple):
    name: str
    id: str | None  # the column that identifies a row
    keep_days: int
    on_failure: str  # "refuse" or "answer"
    is_on: bool  # a log that was stopped can still be read, until its rows expire

    @property
    def oldest_kept(self) -> int:
        return now() - self.keep_days * DAY


_SETTINGS = logs.c[LogSettings._fields]


class Segment(NamedTuple):
    blob: str
    sha256: str
    name: str
    kind: Kind
    model: str | None  # the one version whose predictions it holds
    first_time: int
    last_time: int
    rows: int
    size: int  # the bytes that its rows take in memory


class Superseded(Exception):
    """The log changed while it was being read or rewritten. Start again."""


class Catalogue:
    def __init__(self, database: Database, changes: Changes, files: Housekeeping) -> None:
        self._database = database
        self._changes = changes
        self._files = files

    def start(self, name: str, id: str | None, keep_days: int, on_failure: str) -> LogSettings:
        settings = LogSettings(name, id, keep_days, on_failure, True)
        with self._changes.changing() as connection:
            check_model_exists(connection, name)
            connection.execute(delete(logs).where(logs.c.name == name))
            connection.execute(insert(logs), settings._asdict() | _NO_MAINTENANCE_YET)
        return settings

    def stop(self, name: str) -> None:
        with self._changes.changing() as connection:
            if not connection.execute(update(logs).where(logs.c.name == name).values(is_on=False)).rowcount:
                check_model_exists(connection, name)

    def settings(self, name: str) -> LogSettings | None:
        """Return None for a model that was never logged. A log outlasts the last of its versions."""
        if settings := self.all_settings().get(name):
            return settings
        with self._database.reading() as connection:
            check_model_exists(connection, name)
        return None

    def all_settings(self) -> dict[str, LogSettings]:
        with self._database.reading() as connection:
            rows = connection.execute(select(*_SETTINGS))
            return {row.name: LogSettings(*row) for row in rows}

    def segments(self, name: str) -> list[Segment]:
        """Return a name's segments, oldest first."""
        query = select(*log_segments.c[Segment._fields]).where(log_segments.c.name == name)
        with self._database.reading() as connection:
            return [Segment(*row) for row in connection.execute(query.order_by("first_time", "blob"))]

    def new_key(self, name: str, kind: Kind) -> str:
        return self._files.new_key(kind, f".{name}.parquet")

    def add(
        self, name: str, segments: Sequence[Segment], source: str, since: int, erasures: dict[int, int]
    ) -> None:
        """Register what one journal or job, the `source`, has made. Its rows are logged once at most.

        `erasures` are those since `since` that the segments already leave out.
        """
        with self._files.registering(*(segment.blob for segment in segments), announce=False) as connection:
            if _is_sealed(connection, source) or _erasures(connection, name, since) != erasures:
                raise Superseded
            connection.execute(insert(log_sources), {"source": source, "sealed_at": now()})
            _insert(connection, segments)

    def replace(self, old: Sequence[Segment], new: Sequence[Segment]) -> None:
        keys = [segment.blob for segment in old]
        with self._files.registering(*(segment.blob for segment in new)) as connection:
            deleted = connection.execute(delete(log_segments).where(log_segments.c.blob.in_(keys)))
            if deleted.rowcount != len(keys):
                raise Superseded
            _insert(connection, new)
        for key in keys:
            self._files.discard(key)

    def is_sealed(self, source: str) -> bool:
        with self._database.reading() as connection:
            return _is_sealed(connection, source)

    def forget_source(self, source: str) -> None:
        """Drop the note that a journal was sealed. Call this only once its file is gone for good."""
        with self._database.writing() as connection:
            connection.execute(delete(log_sources).where(log_sources.c.source == source))

    def note_erasure(self, name: str, key: int) -> None:
        """Keep an ID's rows so far out of the log, though they may still lie in another machine's journal."""
        with self._changes.changing() as connection:
            connection.execute(insert(log_erasures), {"name": name, "key": key, "erased_at": now()})

    def erasures(self, name: str, since: int) -> dict[int, int]:
        """Return when each key was last erased, for those erased since a time."""
        with self._database.reading() as connection:
            return _erasures(connection, name, since)

    def forget_expired(self, settings: LogSettings) -> None:
        """Drop the notes on erasures and on sealed journals that could only concern expired rows."""
        expired = settings.oldest_kept - DAY
        of_name = log_sources.c.source.startswith(f"{settings.name}.", autoescape=True)
        with self._database.writing() as connection:
            erased = log_erasures.c.name == settings.name, log_erasures.c.erased_at < expired
            connection.execute(delete(log_erasures).where(*erased))
            connection.execute(delete(log_sources).where(of_name, log_sources.c.sealed_at < expired))

    def gauges(self) -> dict[str, Record]:
        """Return the latest figures for Prometheus, by name, of the logs that are on."""
        with self._database.reading() as connection:
            return {row.name: row.gauges for row in connection.execute(select(logs).where(logs.c.is_on))}

    def due_for_maintenance(self) -> list[Row]:
        """Return the logs that have new rows and a long enough pause behind them, or an hour's pause."""
        newest = select(func.max(log_segments.c.last_time)).where(log_segments.c.name == logs.c.name)
        with self._database.reading() as connection:
            rows = connection.execute(select(logs, newest.scalar_subquery().label("newest"))).all()
        due = []
        for row in rows:
            is_active = (row.newest or 0) > row.maintained_at - _SEALING_LAG
            rest = row.maintenance_seconds * 1e6 / _MAINTENANCE_SHARE if is_active else DAY / 24
            if (row.newest or row.gauges) and now() > row.maintained_at + rest:
                due.append(row)
        return sorted(due, key=lambda row: row.maintained_at)

    def claim_maintenance(self) -> Iterator[LogSettings]:
        """Yield each log that is due, longest waiting first, unless another worker has just begun on it."""
        for row in self.due_for_maintenance():
            unclaimed = update(logs).where(logs.c.name == row.name, logs.c.maintained_at == row.maintained_at)
            with self._database.writing() as connection:
                claimed = connection.execute(
                    unclaimed.returning(*_SETTINGS), {"maintained_at": now()}
                ).first()
            if claimed:
                yield LogSettings(*claimed)

    def note_maintenance(self, name: str, started: int, gauges: Record) -> None:
        values = {"gauges": gauges, "maintenance_seconds": (now() - started) / 1e6}
        with self._database.writing() as connection:
            connection.execute(update(logs).where(logs.c.name == name).values(values))


def _insert(connection: Connection, segments: Sequence[Segment]) -> None:
    for segment in segments:
        connection.execute(insert(log_segments), segment._asdict())


def _is_sealed(connection: Connection, source: str) -> bool:
    return connection.execute(select(log_sources).where(log_sources.c.source == source)).first() is not None


def _erasures(connection: Connection, name: str, since: int) -> dict[int, int]:
    query = select(log_erasures).where(log_erasures.c.name == name, log_erasures.c.erased_at >= since)
    return {row.key: row.erased_at for row in connection.execute(query.order_by("erased_at"))}
