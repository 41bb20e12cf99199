"""The log's rows in the database: each name's settings, its segments, and the IDs that were erased.

Times are microseconds since 1970 throughout the log.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from service.store import events
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.pages import starts_with
from service.store.database.schema import log_erasures, log_segments, log_sources, logs, registry
from service.store.housekeeping import Housekeeping
from service.store.prediction_log.retirement import MARK, has_versions, model_name, retired_name
from service.store.registry.versions import check_model_exists

DAY = 86_400_000_000
Kind = Literal["predictions", "outcomes", "fragments"]  # a fragment is a damaged part of a journal
OnFailure = Literal["refuse", "answer"]

_NO_MAINTENANCE_YET = {"gauges": {}, "maintained_at": 0, "maintenance_seconds": 0}
_MAINTENANCE_SHARE = 0.02  # of a busy log's time
_SEALING_LAG = 15_000_000  # a row may reach a segment this long after its time
_REVISION = select(registry.c.changes)


def now() -> int:
    return time.time_ns() // 1000


def folded(id_column: str | None) -> str:
    """Return the form in which ID columns are compared, since a table may spell a name in any letter case."""
    return (id_column or "").strip().casefold()


class LogSettings(NamedTuple):
    name: str
    id: str | None = None  # the column that identifies a row
    keep_days: int = 90
    on_failure: OnFailure = "refuse"
    is_on: bool = True  # a log that was stopped can still be read, until its rows expire

    @property
    def oldest_kept(self) -> int:
        return now() - self.keep_days * DAY

    @property
    def is_retired(self) -> bool:
        return MARK in self.name


_SETTINGS = logs.c[LogSettings._fields]


class Segment(NamedTuple):
    blob: str
    sha256: str
    name: str
    kind: Kind
    model: str | None  # the one version whose predictions it holds
    id_column: str | None  # the one column whose IDs it holds
    first_time: int
    last_time: int
    rows: int
    size: int  # the bytes that its rows take in memory, with every text unpacked
    format: int


class Source(NamedTuple):
    """A journal or a job, whose rows are logged once at most."""

    name: str  # of the model
    id: str
    revision: int  # of the registry, when its rows came


class Erasure(NamedTuple):
    id_column: str  # folded
    key: int  # a hash of the ID
    revision: int
    erased_at: int


class Superseded(Exception):
    """The log changed while it was being read or rewritten. Start again."""


class Catalogue:
    def __init__(self, database: Database, changes: Changes, files: Housekeeping) -> None:
        self._database = database
        self._changes = changes
        self._files = files

    # Settings

    def change(self, name: str, fields: Mapping[str, object], actor: str) -> LogSettings:
        """Change these fields of a log, and turn it on unless it is retired. A first call creates it."""
        with self._changes.changing() as connection:
            if (old := _find(connection, name)) is None:
                old = LogSettings(name)
                _create(connection, old, started=connection.execute(_REVISION).scalar_one())
            # Due for maintenance at once, so that a shorter time deletes its rows soon.
            values = {**fields, "is_on": not old.is_retired, "maintained_at": 0}
            changed = update(logs).where(logs.c.name == old.name).values(values).returning(*_SETTINGS)
            new = LogSettings(*connection.execute(changed).one())
            details = {
                "log": new.name,
                "id": new.id,
                "keep_days": new.keep_days,
                "on_failure": new.on_failure,
            }
            events.record(connection, actor, "log.changed", model_name(name), details)
        return new

    def stop(self, name: str, actor: str) -> None:
        with self._changes.changing() as connection:
            if (settings := _find(connection, name)) and settings.is_on:
                connection.execute(update(logs).where(logs.c.name == name).values(is_on=False))
                events.record(connection, actor, "log.stopped", name, {})

    def settings(self, name: str) -> LogSettings | None:
        """Return None for a model that was never logged. A deleted model's name means its retired log."""
        with self._database.reading() as connection:
            return _find(connection, name)

    def family(self, name: str) -> list[LogSettings]:
        """Return the logs of every model that has had this name, the latest first."""
        with self._database.reading() as connection:
            return [_settings_of(row) for row in _family(connection, model_name(name))]

    def running(self) -> tuple[int, dict[str, LogSettings]]:
        """Return the registry's revision, and the logs that are on."""
        with self._database.reading() as connection:
            revision = connection.execute(_REVISION).scalar_one()
            rows = connection.execute(select(*_SETTINGS).where(logs.c.is_on))
            return revision, {row.name: LogSettings(*row) for row in rows}

    # Segments

    def segments(self, name: str, damaged: bool = False) -> list[Segment]:
        """Return a log's sound segments, or else those that were set aside, oldest first."""
        wanted = log_segments.c.name == name, log_segments.c.is_damaged == damaged
        query = select(*log_segments.c[Segment._fields]).where(*wanted).order_by("first_time", "blob")
        with self._database.reading() as connection:
            return [Segment(*row) for row in connection.execute(query)]

    def new_key(self, name: str, kind: Kind) -> str:
        return self._files.new_key(kind, f".{name}.{'bin' if kind == 'fragments' else 'parquet'}")

    def owner(self, source: Source) -> LogSettings:
        """Return the log that was its name's when the source's rows came."""
        with self._database.reading() as connection:
            if settings := _owner(connection, source):
                return settings
        # The journal was written under another database. A retired log keeps its rows, and expires them.
        with self._changes.changing() as connection:
            if (settings := _owner(connection, source)) is None:
                settings = LogSettings(retired_name(source.name, 0), is_on=False)
                _create(connection, settings, started=-1)
            return settings

    def add(
        self,
        source: Source,
        segments: Sequence[Segment],
        erasures: Sequence[Erasure],
        also: Callable[[Connection], None] | None = None,
    ) -> None:
        """Register the segments that a source has made, which leave out the IDs of these erasures.

        `also` joins the transaction.
        """
        with self._files.registering(*(segment.blob for segment in segments), announce=False) as connection:
            owner = _owner(connection, source)
            was_renamed = any(owner is None or segment.name != owner.name for segment in segments)
            missed_erasures = erasures_of(connection, source.name, source.revision) != erasures
            if _is_sealed(connection, source.id) or was_renamed or missed_erasures:
                raise Superseded
            connection.execute(insert(log_sources), {"source": source.id, "sealed_at": now()})
            _insert(connection, segments)
            if also:
                also(connection)

    def replace(self, old: Sequence[Segment], new: Sequence[Segment]) -> None:
        """Put new segments in the place of old ones of one log, and delete those."""
        keys = [segment.blob for segment in old]
        listed = log_segments.c.blob.in_(keys), log_segments.c.name == old[0].name
        with self._files.registering(*(segment.blob for segment in new)) as connection:
            if connection.execute(delete(log_segments).where(*listed)).rowcount != len(keys):
                raise Superseded
            _insert(connection, new)
        for key in keys:
            self._files.discard(key)

    def set_aside(self, blob: str) -> bool:
        """Leave a damaged segment out of all reading, and return whether it was in use until now."""
        in_use = log_segments.c.blob == blob, ~log_segments.c.is_damaged
        marking = update(log_segments).where(*in_use).values(is_damaged=True)
        with self._database.writing() as connection:
            if row := connection.execute(marking.returning(*log_segments.c["name", "rows"])).first():
                _record_damage(connection, row.name, blob, row.rows)
        return row is not None

    def is_sealed(self, source: Source) -> bool:
        with self._database.reading() as connection:
            return _is_sealed(connection, source.id)

    def forget_source(self, source: Source) -> None:
        """Drop the note that a journal was sealed. Call this only once its file is gone for good."""
        with self._database.writing() as connection:
            connection.execute(delete(log_sources).where(log_sources.c.source == source.id))

    def forget_old_sources(self, name: str) -> None:
        """Drop the notes on sealed journals and jobs that could only concern expired rows."""
        expired = min(settings.oldest_kept for settings in self.family(name)) - DAY
        of_name = starts_with(log_sources.c.source, f"{model_name(name)}.")
        with self._database.writing() as connection:
            connection.execute(delete(log_sources).where(of_name, log_sources.c.sealed_at < expired))

    # Erasures. Their notes are kept for ever, so that no later use of stored history brings an ID back.

    def note_erasure(self, name: str, id_column: str, key: int, actor: str) -> Erasure:
        """Keep an ID's rows so far out of the log, though they may still lie in a journal or a queued job."""
        with self._changes.changing() as connection:
            erasure = Erasure(folded(id_column), key, connection.execute(_REVISION).scalar_one(), now())
            connection.execute(insert(log_erasures), {"name": model_name(name), **erasure._asdict()})
            events.record(connection, actor, "log.erased", model_name(name), {"id_column": id_column})
        return erasure

    def erasures(self, name: str, after: int = 0) -> list[Erasure]:
        """Return the erasures from a name's logs that came after a revision, oldest first."""
        with self._database.reading() as connection:
            return erasures_of(connection, model_name(name), after)

    def revision_at(self, name: str, moment: int) -> int:
        """Return the revision of the name's last erasure before a time, for rows that carry no revision."""
        earlier = log_erasures.c.name == model_name(name), log_erasures.c.erased_at < moment
        with self._database.reading() as connection:
            return connection.scalar(select(func.max(log_erasures.c.revision)).where(*earlier)) or 0

    # Maintenance

    def gauges(self) -> dict[str, Mapping[str, object]]:
        """Return the latest figures for Prometheus, by name, of the logs that are on."""
        damaged = select(func.count()).where(log_segments.c.name == logs.c.name, log_segments.c.is_damaged)
        query = select(logs.c.name, logs.c.gauges, damaged.scalar_subquery()).where(logs.c.is_on)
        with self._database.reading() as connection:
            rows = connection.execute(query)
            return {name: gauges | {"damaged_log_files": count} for name, gauges, count in rows}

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

    def note_maintenance(self, name: str, started: int, gauges: Mapping[str, object]) -> None:
        values = {"gauges": gauges, "maintenance_seconds": (now() - started) / 1e6}
        with self._database.writing() as connection:
            connection.execute(update(logs).where(logs.c.name == name).values(values))


def _create(connection: Connection, settings: LogSettings, started: int) -> None:
    connection.execute(insert(logs), {**settings._asdict(), **_NO_MAINTENANCE_YET, "started": started})


def _settings_of(row: Row) -> LogSettings:
    return LogSettings(*row[: len(_SETTINGS)])


def _family(connection: Connection, name: str) -> Sequence[Row]:
    """Return the settings and the first revision of each log of this model name, the latest first."""
    if not name.isprintable():  # PostgreSQL refuses text that holds a NUL
        return []
    is_retired = starts_with(logs.c.name, name + MARK)
    query = select(*_SETTINGS, logs.c.started).where((logs.c.name == name) | is_retired)
    return connection.execute(query.order_by(logs.c.started.desc())).all()


def _find(connection: Connection, name: str) -> LogSettings | None:
    family = [_settings_of(row) for row in _family(connection, model_name(name))]
    if own := next((settings for settings in family if settings.name == name), None):
        return own
    if family and MARK not in name and not has_versions(connection, name):
        return family[0]
    check_model_exists(connection, name)
    return None


def _owner(connection: Connection, source: Source) -> LogSettings | None:
    earlier = (row for row in _family(connection, source.name) if row.started <= source.revision)
    return next(map(_settings_of, earlier), None)


def _insert(connection: Connection, segments: Iterable[Segment]) -> None:
    for segment in segments:
        is_damaged = segment.kind == "fragments"
        connection.execute(insert(log_segments), {**segment._asdict(), "is_damaged": is_damaged})
        if is_damaged:
            _record_damage(connection, segment.name, segment.blob, rows=None)


def _record_damage(connection: Connection, name: str, blob: str, rows: int | None) -> None:
    events.record(connection, events.SERVICE, "log.damaged", model_name(name), {"file": blob, "rows": rows})


def _is_sealed(connection: Connection, source: str) -> bool:
    return connection.execute(select(log_sources).where(log_sources.c.source == source)).first() is not None


def erasures_of(connection: Connection, name: str, after: int) -> list[Erasure]:
    later = log_erasures.c.name == name, log_erasures.c.revision > after
    query = select(*log_erasures.c[Erasure._fields]).where(*later).order_by(log_erasures.c.revision)
    return [Erasure(*row) for row in connection.execute(query)]
