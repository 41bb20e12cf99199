"""What becomes of a log when its model's last version is deleted.

The log stops, and is renamed after that version: the log of `churn` becomes `churn~3`. So a later model of
the same name starts with none, while the old rows can still be read, shortened and erased.
"""

from sqlalchemy import Connection, select, update

from service.store.database.schema import log_segments, logs, version_counters, versions

MARK = "~"  # which no model's name can hold


def model_name(log_name: str) -> str:
    """Return the name of the model whose answers a log holds."""
    return log_name.partition(MARK)[0]


def retired_name(name: str, last_version: int) -> str:
    return f"{name}{MARK}{last_version}"


def has_versions(connection: Connection, name: str) -> bool:
    return connection.scalar(select(versions.c.id).where(versions.c.name == name).limit(1)) is not None


def retire_if_orphaned(connection: Connection, name: str) -> None:
    """Retire the name's log, if it has one and no version is left."""
    if has_versions(connection, name):
        return
    last_version = select(version_counters.c.last_version).where(version_counters.c.name == name)
    retired = retired_name(name, connection.execute(last_version).scalar_one())
    connection.execute(update(logs).where(logs.c.name == name).values(name=retired, is_on=False))
    connection.execute(update(log_segments).where(log_segments.c.name == name).values(name=retired))
