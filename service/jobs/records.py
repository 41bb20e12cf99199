"""Every change to a job's row after its submission. A job ends once: the first to end it wins."""

import json
import logging
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from service.actor import SERVICE, Actor
from service.errors import ApiError
from service.jobs.context import Spread
from service.jobs.refresh_events import record_end
from service.jobs.spool import JobFiles
from service.store import Store, events
from service.store.database.connection import Database
from service.store.database.job_schema import UNFINISHED, job_totals, jobs

log = logging.getLogger(__name__)

Progress = tuple[int, int]


class Claim(NamedTuple):
    """One attempt's view of its job. The fields are columns of the job's row."""

    id: str
    kind: str
    request: str = "{}"
    request_id: str | None = None
    upload: str | None = None
    parent_id: str | None = None
    attempt: int = 1
    interruptions: int = 0
    published: bool = False
    actor: dict[str, str] | None = None  # the fields of an Actor

    @property
    def submitter(self) -> Actor:
        return Actor(**self.actor) if self.actor else SERVICE


_MODEL_FIELDS = ("name", "log", "model", "challenger_id")  # of a request
_unfinished = jobs.c.status.in_(UNFINISHED)
_QUEUED = sa.select(jobs.c.parent_id).where(jobs.c.status == "queued").distinct()  # polled, so built once


def options_of(request: str | None) -> dict[str, Any]:
    """Parse a stored request without its labels, which are part of the table and go when the job ends."""
    return {name: value for name, value in json.loads(request or "{}").items() if name != "labels"}


def is_about(name: str, kind: str, options: Mapping[str, object]) -> bool:
    """Tell whether a job concerns the model of this name. The `name` of a dataset is no model's."""
    refs = (str(options.get(field, "")) for field in _MODEL_FIELDS)
    return kind != "dataset" and any(ref.partition(":")[0] == name for ref in refs)


def poll_pause(waited_seconds: float) -> float:
    """Return how long to sleep before looking at a job again: short jobs are seen soon, long ones cheaply."""
    return min(0.25, max(0.005, waited_seconds / 25))


class Records:
    """Where a method takes an `attempt`, it does nothing once a later attempt has claimed the job."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.files = JobFiles(store)
        # If a power cut loses a note of who runs a job or how far it is, the job runs again anyway.
        self._notes = Database(store.settings, durable=False) if store.is_sqlite else store

    def claim(self, job_id: str) -> Claim | None:
        """Start a new attempt, unless the job has ended."""
        claim = _change(job_id).values(
            status="running",
            attempt=jobs.c.attempt + 1,
            interruptions=jobs.c.interruptions + sa.case((jobs.c.status == "running", 1), else_=0),
            started_at=time.time(),
            done=None,
            total=None,
        )
        with self._notes.writing() as connection:
            row = connection.execute(claim.returning(*jobs.c[Claim._fields])).first()
        return Claim(*row) if row else None

    def parents_of_queued(self) -> set[str | None]:
        """Return the IDs of the jobs that have queued parts, and None too if a whole job is queued."""
        with self.store.reading() as connection:
            return set(connection.scalars(_QUEUED))

    def hand_back(self, job_id: str, attempt: int) -> None:
        """Queue the job again as its worker shuts down, so that this does not count as an interruption."""
        self._update(job_id, attempt, status="queued", done=None, total=None)

    def report(self, job_id: str, attempt: int, progress: Progress) -> None:
        self._update(job_id, attempt, **_progress_values(progress))

    def running_attempts(self, job_ids: Collection[str]) -> set[tuple[str, int]]:
        query = sa.select(jobs.c.id, jobs.c.attempt).where(jobs.c.id.in_(job_ids), _unfinished)
        with self.store.reading() as connection:
            return {(row.id, row.attempt) for row in connection.execute(query)}

    def started_at(self, job_id: str) -> float | None:
        with self.store.reading() as connection:
            return connection.scalar(sa.select(jobs.c.started_at).where(jobs.c.id == job_id))

    def add_parts(self, job: Claim, spread: Spread) -> None:
        shared: dict[str, Any] = {
            "parent_id": job.id,
            "kind": spread.kind,
            "status": "queued",
            "created_at": time.time(),
        }
        shared |= {"upload": job.upload, "request_id": job.request_id, "actor": job.actor}
        shared["prefix"] = job.submitter.prefix
        rows = [
            {**shared, "id": f"{job.id}-{number:05}", "request": json.dumps(request)}
            for number, request in enumerate(spread.requests)
        ]
        with self.store.writing() as connection:
            # Locks the job's row, so that a cancel either comes first or finds the parts.
            touch = _change(job.id, job.attempt).values(progressed_at=time.time())
            is_held = connection.execute(touch).rowcount
            has_parts = connection.scalar(sa.select(sa.exists().where(jobs.c.parent_id == job.id)))
            if is_held and rows and not has_parts:
                connection.execute(jobs.insert(), rows)

    def parts(self, job_id: str) -> list[sa.Row]:
        query = sa.select(*jobs.c["id", "status", "done", "total", "error", "result"])
        with self.store.reading() as connection:
            return list(connection.execute(query.where(jobs.c.parent_id == job_id).order_by(jobs.c.id)))

    def succeed(
        self, job_id: str, result: bytes, attempt: int | None = None, progress: Progress | None = None
    ) -> None:
        completed = _progress_values((progress[1], progress[1])) if progress else {}
        self._end(_change(job_id, attempt), "succeeded", result=result.decode(), **completed)

    def fail(
        self, job_id: str, reason: ApiError, attempt: int | None = None, cancelled_by: Actor | None = None
    ) -> None:
        """End the job as failed or cancelled. One that has already published its model succeeds instead."""
        status = "cancelled" if cancelled_by else "failed"
        error = json.dumps(reason.document())
        if self._end(_change(job_id, attempt).where(~jobs.c.published), status, cancelled_by, error=error):
            return
        if result := self.store.refreshes.answer_of(job_id) or self.store.models.published_by(job_id):
            self.succeed(job_id, orjson.dumps(result), attempt)
        else:  # ended already, or its version has been deleted since
            self._end(_change(job_id, attempt), status, cancelled_by, error=error)

    def _update(self, job_id: str, attempt: int, /, **values: Any) -> None:
        with self._notes.writing() as connection:
            connection.execute(_change(job_id, attempt).values(values))

    def _end(
        self, change: sa.Update, status: str, cancelled_by: Actor | None = None, /, **values: Any
    ) -> bool:
        """End the job that `change` selects, with its parts. Return False if it selects none."""
        now = time.time()
        ending = change.values(status=status, finished_at=now, **values)
        needed = jobs.c["id", "parent_id", "kind", "upload", "started_at", "request", "prefix", "actor"]
        with self.store.writing() as connection:
            job = connection.execute(ending.returning(*needed)).first()
            if job is None:
                return False
            seconds = max(0.0, now - (job.started_at or now))
            kept = None if job.parent_id else json.dumps(options_of(job.request))
            connection.execute(jobs.update().where(jobs.c.id == job.id).values(request=kept))
            if job.parent_id is None:
                receipts = _cancel_parts(connection, job.id)
                _add_to_totals(connection, job.kind, status, seconds)
            if cancelled_by:
                details = {"id": job.id, "kind": job.kind}
                events.record(connection, cancelled_by.name, "job.cancelled", None, details, job.prefix)
            if job.kind == "refresh":
                name = options_of(job.request)["name"]
                record_end(
                    connection, job.id, job.actor["name"], name, values.get("result"), values.get("error")
                )
        if job.parent_id is None:
            self.files.discard(job.id, job.upload, map(json.loads, receipts))
        log.info("Job %s", status, extra={"job_id": job.id, "kind": job.kind, "seconds": round(seconds, 3)})
        return True


def _progress_values(progress: Progress) -> dict[str, Any]:
    return {"done": progress[0], "total": progress[1], "progressed_at": time.time()}


def _change(job_id: str, attempt: int | None = None) -> sa.Update:
    """Return an update that reaches the job only while it is unfinished, and `attempt` is its latest."""
    change = jobs.update().where(jobs.c.id == job_id, _unfinished)
    return change if attempt is None else change.where(jobs.c.attempt == attempt)


def _cancel_parts(connection: sa.Connection, job_id: str) -> Sequence[str]:
    """Cancel a job's unfinished parts, and return the receipts of the finished ones."""
    is_part = jobs.c.parent_id == job_id
    cancelled = {"status": "cancelled", "finished_at": time.time(), "request": None}
    connection.execute(jobs.update().where(is_part, _unfinished).values(cancelled))
    return connection.scalars(sa.select(jobs.c.result).where(is_part, jobs.c.result.is_not(None))).all()


def _add_to_totals(connection: sa.Connection, kind: str, status: str, seconds: float) -> None:
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    first = insert(job_totals).values(kind=kind, status=status, count=1, seconds=seconds)
    sums = {"count": job_totals.c["count"] + 1, "seconds": job_totals.c.seconds + seconds}
    connection.execute(first.on_conflict_do_update(index_elements=["kind", "status"], set_=sums))
