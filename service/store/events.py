"""The record of who changed what. An event is written in its change's own transaction, and never altered."""

import time
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, TypedDict

from sqlalchemy import Connection, Row, delete, false, insert, select

from service import actor as actors
from service.errors import ApiError
from service.store.database.connection import Database
from service.store.database.ids import TIME_ORDERED_ID, time_ordered_id
from service.store.database.pages import Page, check_cursor, page, starts_with
from service.store.database.schema import events, timestamp, unsent_events

Action = Literal[
    "version.created",
    "version.imported",
    "version.updated",
    "version.deleted",
    "alias.set",
    "alias.rolled_back",
    "alias.deleted",
    "dataset.created",
    "dataset.renamed",
    "dataset.deleted",
    "job.cancelled",
    "key.created",
    "key.revoked",
    "log.changed",
    "log.stopped",
    "log.erased",
    "log.damaged",
    "outcomes.added",
    "refresh.finished",
    "refresh.failed",
    "schedule.set",
    "schedule.deleted",
    "drift.started",
    "drift.ended",
]
Detail = str | int | float | bool | list[str] | dict[str, str] | None

SERVICE = actors.SERVICE.name  # the actor of what the service does or notices by itself
_TAKEN_AT_ONCE = 200
_LAST_SECOND = 253_402_300_799  # of the year 9999, past which an offset can put a caller's time
_SHOWN = select(*events.c["id", "time", "actor", "action", "model", "details"], events.c.id.label("cursor"))


class Event(TypedDict):
    """One change, and who made it."""

    id: Annotated[str, "Sorts by time."]
    time: str
    actor: Annotated[str, "The name of the key that made the change."]
    action: Action
    model: Annotated[str | None, "The model's name; null if the change is not to a model."]
    details: Annotated[dict[str, Detail], "The facts of the change, by its action."]


def record(
    connection: Connection,
    actor: str,
    action: Action,
    model: str | None,
    details: Mapping[str, Detail],
    prefix: str = "",
) -> None:
    """Add an event to the transaction that makes the change.

    The details must hold no cell and no logged ID, since an event is never erased. A team sees the events
    of its models' names; where there is no model, `prefix` says whose event it is.
    """
    now = time.time_ns()
    event_id = time_ordered_id(now)
    row = {
        "id": event_id,
        "time": timestamp(now / 1e9),
        "actor": actor,
        "action": action,
        "model": model,
        "owner": model or prefix,
        "details": dict(details),
    }
    connection.execute(insert(events), row)
    connection.execute(insert(unsent_events), {"id": event_id})


def record_drift(connection: Connection, actor: str, model: str, version: int, columns: list[str]) -> None:
    """Record that drift has started, or with no columns that it has ended, unless that is known already."""
    is_of_drift = events.c.action.in_(("drift.started", "drift.ended"))
    query = select(events.c.action).where(events.c.model == model, is_of_drift)
    known = connection.scalar(query.order_by(events.c.id.desc()).limit(1)) or "drift.ended"
    action: Action = "drift.started" if columns else "drift.ended"
    if action != known:
        record(connection, actor, action, model, {"version": version, "columns": columns})


def take_unsent(connection: Connection) -> list[str]:
    """Return the IDs of the oldest events that nobody has queued for the webhook, and mark them as taken."""
    oldest = select(unsent_events.c.id).order_by(unsent_events.c.id).limit(_TAKEN_AT_ONCE)
    taking = delete(unsent_events).where(unsent_events.c.id.in_(oldest)).returning(unsent_events.c.id)
    return sorted(connection.scalars(taking))


class Events:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, event_id: str) -> Event:
        with self._database.reading() as connection:
            row = connection.execute(_SHOWN.where(events.c.id == event_id)).first()
        if row is None:
            raise ApiError(404, f"There is no event {event_id[:64]!r}.")
        return _event_of(row)

    def any_unsent(self) -> bool:
        with self._database.reading() as connection:
            return connection.scalar(select(unsent_events.c.id).limit(1)) is not None

    def list(
        self,
        prefix: str,
        limit: int,
        after: str | None = None,
        since: int | None = None,
        model: str | None = None,
        actor: str | None = None,
        action: str | None = None,
    ) -> Page[Event]:
        """Return a page of the events that a key with this prefix may see. `since` is in microseconds."""
        query = _SHOWN.where(starts_with(events.c.owner, prefix))
        if after is not None:
            query = query.where(events.c.id < check_cursor(after, TIME_ORDERED_ID))
        if since is not None:
            seconds = min(max(since / 1e6, 0), _LAST_SECOND)
            query = query.where(events.c.time >= timestamp(seconds))
        for column, wanted in {"model": model, "actor": actor, "action": action}.items():
            if wanted is not None:  # PostgreSQL cannot compare a text that holds a NUL
                query = query.where(events.c[column] == wanted if wanted.isprintable() else false())
        with self._database.reading() as connection:
            rows: Sequence[Row] = connection.execute(
                query.order_by(events.c.id.desc()).limit(limit + 1)
            ).all()
        return page(rows, limit, _event_of)


def _event_of(row: Row) -> Event:
    return Event(
        id=row.id, time=row.time, actor=row.actor, action=row.action, model=row.model, details=row.details
    )
