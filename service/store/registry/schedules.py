"""When each name is refreshed by itself, with which options, and as whom."""

import time
from datetime import UTC, datetime
from typing import Annotated, NamedTuple, NotRequired, TypedDict

from croniter import CroniterError, croniter
from sqlalchemy import Connection, Row, delete, insert, select, update

from service.actor import Actor
from service.errors import ApiError
from service.store import events
from service.store.database.connection import Database
from service.store.database.job_schema import unfinished_ids
from service.store.database.schema import api_keys, refresh_schedules, registry, timestamp
from service.store.registry.names import is_name
from service.store.registry.versions import check_model_exists

_CRON_FIELDS = 5
_WITH_KEYS = select(refresh_schedules, api_keys.c.revoked_at).outerjoin(
    api_keys, api_keys.c.id == refresh_schedules.c.key_id
)


class RefreshOptions(TypedDict):
    alias: str
    dataset: NotRequired[str | None]
    min_outcomes: int
    promote: bool


class Schedule(RefreshOptions):
    name: str
    cron: str
    created_by: Annotated[str, "The name of the key that it acts as."]
    next_run_at: Annotated[str | None, "Null if it has stopped."]
    stopped: Annotated[str | None, "Why it has stopped, if it has."]
    last_job: Annotated[str | None, "The ID of its latest job."]


class Turn(NamedTuple):
    """A run that is due."""

    name: str
    cron: str
    options: RefreshOptions
    actor: Actor
    due_at: float
    stopped: str | None


class RefreshSchedules:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set(self, name: str, cron: str, options: RefreshOptions, actor: Actor) -> Schedule:
        row = {"name": name, "cron": cron, "options": options, "due_at": _next_time(cron)}
        with self._database.writing() as connection:
            connection.execute(select(registry.c.id).with_for_update())  # so that two callers take turns
            check_model_exists(connection, name)
            connection.execute(delete(refresh_schedules).where(refresh_schedules.c.name == name))
            connection.execute(
                insert(refresh_schedules), {**row, "actor": actor._asdict(), "key_id": actor.id}
            )
            details: dict[str, events.Detail] = {
                "cron": cron,
                "alias": options["alias"],
                "promote": options["promote"],
            }
            events.record(connection, actor.name, "schedule.set", name, details)
            return _find(connection, name)

    def get(self, name: str) -> Schedule:
        with self._database.reading() as connection:
            return _find(connection, name)

    def delete(self, name: str, actor: Actor) -> None:
        with self._database.writing() as connection:
            _find(connection, name)
            connection.execute(delete(refresh_schedules).where(refresh_schedules.c.name == name))
            events.record(connection, actor.name, "schedule.deleted", name, {})

    def due(self) -> list[Turn]:
        """Return one turn for each schedule whose time has come, however many it has missed.

        A turn waits until the last one's job has ended, or a slow refresh would fill the queue.
        """
        query = _WITH_KEYS.where(refresh_schedules.c.due_at <= time.time()).order_by("due_at")
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
            unfinished = unfinished_ids(connection)
        return [
            Turn(row.name, row.cron, row.options, Actor(**row.actor), row.due_at, _stopped(row))
            for row in rows
            if row.last_job not in unfinished
        ]

    def note_started(self, turn: Turn, job_id: str) -> None:
        with self._database.writing() as connection:
            _end_turn(connection, turn, due_at=_next_time(turn.cron), last_job=job_id)

    def note_refused(self, turn: Turn, reason: str) -> None:
        """Say in an event why a turn started no job. A schedule whose key was revoked gets no more turns."""
        with self._database.writing() as connection:
            if _end_turn(connection, turn, due_at=None if turn.stopped else _next_time(turn.cron)):
                events.record(connection, turn.actor.name, "refresh.failed", turn.name, {"reason": reason})


def _next_time(cron: str) -> float:
    try:
        if len(cron.split()) == _CRON_FIELDS or cron.startswith("@"):
            return croniter(cron, datetime.now(UTC)).get_next(float)
    except CroniterError:
        pass
    message = "`cron` must give a minute, hour, day, month and weekday that will come, as in `0 3 1 * *`."
    raise ApiError.at(422, message, field="cron")


def _end_turn(connection: Connection, turn: Turn, **values: float | str | None) -> bool:
    """Change the schedule, unless the turn has already ended or someone has set another schedule."""
    is_still_due = refresh_schedules.c.name == turn.name, refresh_schedules.c.due_at == turn.due_at
    return bool(connection.execute(update(refresh_schedules).where(*is_still_due).values(values)).rowcount)


def _stopped(row: Row) -> str | None:
    if row.revoked_at is None:
        return None
    return f"The schedule has stopped, since its key, {Actor(**row.actor).name}, was revoked. Set it again."


def _find(connection: Connection, name: str) -> Schedule:
    query = _WITH_KEYS.where(refresh_schedules.c.name == name)
    row = connection.execute(query).first() if is_name(name) else None
    if row is None:
        check_model_exists(connection, name)
        raise ApiError.at(404, f"{name} has no refresh schedule.", advice="An admin can set one with PUT.")
    options: RefreshOptions = row.options
    stopped = _stopped(row)
    return {
        "name": name,
        "cron": row.cron,
        **options,
        "created_by": Actor(**row.actor).name,
        "next_run_at": None if stopped else timestamp(row.due_at),
        "stopped": stopped,
        "last_job": row.last_job,
    }
