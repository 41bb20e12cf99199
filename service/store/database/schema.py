"""The registry's tables. A change here needs a revision in migrations/versions."""

from datetime import UTC, datetime
from typing import Any

import orjson
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

metadata = MetaData()

# Compared byte by byte, so that pages come in one order on every database.
Sortable = Text().with_variant(Text(collation="C"), "postgresql")


class Document(TypeDecorator[Any]):
    """JSON kept as text, which preserves the order of keys."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return orjson.dumps(value).decode()

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else orjson.loads(value)


def timestamp(seconds: float | None = None) -> str:
    """Return a time, by default the present, as text of fixed width that sorts by time."""
    time = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return time.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


# One row, whose lock makes writers take turns. They raise `changes` to make others read it again.
registry = Table(
    "registry",
    metadata,
    Column("id", Text, primary_key=True),
    Column("changes", BigInteger, nullable=False),
    Column("admin_key_issued", Boolean, nullable=False),
)

# Outlives the versions, so that a number is never given twice.
version_counters = Table(
    "version_counters",
    metadata,
    Column("name", Sortable, primary_key=True),
    Column("last_version", Integer, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    Column("id", Sortable, primary_key=True),
    Column("name", Sortable, nullable=False),
    Column("version", Integer, nullable=False),
    Column("classifier", Text, nullable=False),
    Column("job_id", Text, nullable=False, unique=True),
    Column("blob", Text, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("summary", Document, nullable=False),
    Column("record", Document, nullable=False),
    Index("versions_by_name", "name", "version", unique=True),
)

aliases = Table(
    "aliases",
    metadata,
    Column("name", Sortable, primary_key=True),
    Column("alias", Sortable, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("model", Sortable, ForeignKey("versions.id"), nullable=False),
)

alias_events = Table(
    "alias_events",
    metadata,
    Column("name", Sortable, primary_key=True),
    Column("alias", Sortable, primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("action", Text, nullable=False),
    Column("version", Integer),
    Column("back_step", Integer),  # where a rollback from this event leads
    Column("key_name", Text, nullable=False),
    Column("comment", Text),
    Column("created_at", Text, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("prefix", Text),
    Column("sha256", Text, nullable=False, unique=True),
    Column("created_at", Sortable, nullable=False),
    Column("revoked_at", Text),
)

datasets = Table(
    "datasets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("prefix", Text, nullable=False, server_default=""),  # of the key that stored it
    Column("position", BigInteger, nullable=False, unique=True),
    Column("blob", Text, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("reading", Document, nullable=False),
    Column("summary", Document, nullable=False),
    Column("record", Document, nullable=False),
)

sentence_encoders = Table(
    "sentence_encoders",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("blob", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("created_at", Text, nullable=False),
)

# The prediction log, whose times are microseconds since 1970. A stopped log keeps its row, and its retention.
logs = Table(
    "logs",
    metadata,
    Column("name", Text, primary_key=True),
    Column("id", Text),
    Column("keep_days", Integer, nullable=False),
    Column("on_failure", Text, nullable=False),
    Column("is_on", Boolean, nullable=False),
    Column("gauges", Document, nullable=False),
    Column("maintained_at", BigInteger, nullable=False),  # when its maintenance last began
    Column("maintenance_seconds", Double, nullable=False),  # and how long that took
    Column("started", BigInteger, nullable=False),  # the registry's revision when it was first turned on
)

log_segments = Table(
    "log_segments",
    metadata,
    Column("blob", Text, primary_key=True),
    Column("sha256", Text, nullable=False),
    Column("name", Text, nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("model", Text),
    Column("first_time", BigInteger, nullable=False),
    Column("last_time", BigInteger, nullable=False),
    Column("rows", BigInteger, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("id_column", Text),
    Column("format", Integer, nullable=False),
    Column("is_damaged", Boolean, nullable=False),
)

log_erasures = Table(
    "log_erasures",
    metadata,
    Column("name", Text, nullable=False),
    Column("key", BigInteger, nullable=False),  # a hash of the ID
    Column("erased_at", BigInteger, nullable=False, index=True),
    Column("id_column", Text, nullable=False),
    Column("revision", BigInteger, nullable=False),
)

# The journals and jobs whose rows are in segments already, and must not be added again after a crash.
log_sources = Table(
    "log_sources",
    metadata,
    Column("source", Text, primary_key=True),
    Column("sealed_at", BigInteger, nullable=False),
)

# The data folders that may hold logged rows, and how far each has answered the roll calls.
machines = Table(
    "machines",
    metadata,
    Column("id", Text, primary_key=True),
    Column("host", Text, nullable=False),
    Column("asked", BigInteger, nullable=False),
    Column("answered", BigInteger, nullable=False),
    Column("awaited_since", Double),  # in seconds; null while no call is unanswered
)

events = Table(
    "events",
    metadata,
    Column("id", Sortable, primary_key=True),  # sorts by age
    Column("time", Sortable, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("model", Text),
    Column("owner", Text, nullable=False),  # a key sees the event if this starts with its prefix
    Column("details", Document, nullable=False),
    Index("events_by_model", "model", "id"),
)

# The events that no job worker has yet queued for the webhook.
unsent_events = Table(
    "unsent_events",
    metadata,
    Column("id", Sortable, primary_key=True),
)

# The versions that refreshes stored. A row outlives its version, so that the next refresh keeps its rows.
refreshes = Table(
    "refreshes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("job_id", Text, nullable=False, index=True),
    Column("origin", Integer, nullable=False),
    Column("base", Text),
    Column("dataset", Text, nullable=False),
    Column("outcomes_until", BigInteger, nullable=False),
    Column("answer", Document, nullable=False),
)

refresh_schedules = Table(
    "refresh_schedules",
    metadata,
    Column("name", Text, primary_key=True),
    Column("cron", Text, nullable=False),
    Column("options", Document, nullable=False),
    Column("actor", Document, nullable=False),
    Column("key_id", Text, nullable=False),
    Column("due_at", Double),  # in seconds since 1970; null once the schedule has stopped
    Column("last_job", Text),
)
