"""Every change to a job's row after its submission. A job ends once: the first to end it wins."""

import json
import logging
import time
from collections.abc import Collection
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from service.errors import ApiError
from service.jobs.context import Spread
from service.jobs.spool import JobFiles
from service.store import Store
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


_unfinished = sa.or_(*(jobs.c.status == status for status in UNFINISHED))
_is_part = jobs.c.parent_id == sa.bindparam("parent")
_CANCEL_PARTS = jobs.update().where(_is_part, _unfinished).values(status="cancelled")
_RECEIPTS = sa.select(jobs.c.result).where(_is_part, jobs.c.result.is_not(None))
_QUEUED = sa.select(jobs.c.parent_id).where(jobs.c.status == "queued").distinct()
# Built once: building a statement costs more than running it. Its other parameters are the columns to set.
_CHANGE = jobs.update().where(
    jobs.c.id == sa.bindparam("job"),
    _unfinished,
    jobs.c.attempt == sa.func.coalesce(sa.bindparam("by", type_=sa.Integer), jobs.c.attempt),
)
_END = _CHANGE.returning(*jobs.c["id", "parent_id", "kind", "upload", "started_at", "request"])
_KEEP = jobs.update().where(jobs.c.id == sa.bindparam("job"))
_END_UNPUBLISHED = _END.where(~jobs.c.published)
_CLAIM = (
    jobs.update()
    .where(jobs.c.id == sa.bindparam("job"), _unfinished)
    .values(
        status="running",
        attempt=jobs.c.attempt + 1,
        interruptions=jobs.c.interruptions + sa.case((jobs.c.status == "running", 1), else_=0),
        done=None,
        total=None,
    )
    .returning(*jobs.c[Claim._fields])
)


def options_of(request: str | None) -> dict[str, Any]:
    """Parse a stored request without its labels, which are part of the table and go when the job ends."""
    return {name: value for name, value in json.loads(request or "{}").items() if name != "labels"}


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
        with self._notes.writing() as connection:
            row = connection.execute(_CLAIM, {"job": job_id, "started_at": time.time()}).first()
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
        shared = {"parent_id": job.id, "kind": spread.kind, "status": "queued", "created_at": time.time()}
        shared |= {"upload": job.upload, "request_id": job.request_id}
        rows = [
            {**shared, "id": f"{job.id}-{number:05}", "request": json.dumps(request)}
            for number, request in enumerate(spread.requests)
        ]
        with self.store.writing() as connection:
            # Locks the job's row, so that a cancel either comes first or finds the parts.
            touch = {"job": job.id, "by": job.attempt, "progressed_at": time.time()}
            held = connection.execute(_CHANGE, touch).rowcount
            if (
                held
                and rows
                and not connection.scalar(sa.select(sa.exists().where(jobs.c.parent_id == job.id)))
            ):
                connection.execute(jobs.insert(), rows)

    def parts(self, job_id: str) -> list[sa.Row]:
        query = sa.select(*jobs.c["id", "status", "done", "total", "error", "result"])
        with self.store.reading() as connection:
            return list(connection.execute(query.where(jobs.c.parent_id == job_id).order_by(jobs.c.id)))

    def succeed(
        self, job_id: str, result: bytes, attempt: int | None = None, progress: Progress | None = None
    ) -> None:
        completed = _progress_values((progress[1], progress[1])) if progress else {}
        self._end(_END, job_id, attempt, "succeeded", result=result.decode(), **completed)

    def fail(self, job_id: str, reason: ApiError, attempt: int | None = None, status: str = "failed") -> None:
        """End the job as failed or cancelled. One that has already published its model succeeds instead."""
        error = json.dumps(reason.document())
        if self._end(_END_UNPUBLISHED, job_id, attempt, status, error=error):
            return
        if record := self.store.models.published_by(job_id):
            self.succeed(job_id, orjson.dumps(record), attempt)
        else:  # ended already, or its version has been deleted since
            self._end(_END, job_id, attempt, status, error=error)

    def _update(self, job_id: str, attempt: int, /, **values: Any) -> None:
        with self._notes.writing() as connection:
            connection.execute(_CHANGE, {"job": job_id, "by": attempt, **values})

    def _end(self, change: sa.Update, job_id: str, attempt: int | None, status: str, **values: Any) -> bool:
        now = time.time()
        with self.store.writing() as connection:
            which = {"job": job_id, "by": attempt}
            job = connection.execute(
                change, {**which, "status": status, "finished_at": now, **values}
            ).first()
            if job is None:
                return False
            seconds = max(0.0, now - (job.started_at or now))
            kept = None if job.parent_id else json.dumps(options_of(job.request))
            connection.execute(_KEEP, {"job": job.id, "request": kept})
            if job.parent_id is None:
                connection.execute(_CANCEL_PARTS, {"parent": job.id, "finished_at": now, "request": None})
                receipts = connection.scalars(_RECEIPTS, {"parent": job.id}).all()
                total = {"kind": job.kind, "status": status, "count": 1, "seconds": seconds}
                connection.execute(_ADD_TO_TOTALS[connection.dialect.name], total)
        if job.parent_id is None:
            self.files.discard(job.id, job.upload, map(json.loads, receipts))
        log.info("Job %s", status, extra={"job_id": job.id, "kind": job.kind, "seconds": round(seconds, 3)})
        return True


def _progress_values(progress: Progress) -> dict[str, Any]:
    return {"done": progress[0], "total": progress[1], "progressed_at": time.time()}


def _adding_up(insert: sqlite.Insert | postgresql.Insert) -> sa.Insert:
    sums = {name: job_totals.c[name] + insert.excluded[name] for name in ("count", "seconds")}
    return insert.on_conflict_do_update(index_elements=["kind", "status"], set_=sums)


_ADD_TO_TOTALS = {
    "sqlite": _adding_up(sqlite.insert(job_totals)),
    "postgresql": _adding_up(postgresql.insert(job_totals)),
}
