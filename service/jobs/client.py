"""Jobs as web workers see them: submit, follow, cancel."""

import hashlib
import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, cast

import orjson
import sqlalchemy as sa

from service import logs
from service.actor import SERVICE, Actor
from service.children import service_is_closing
from service.errors import ApiError, ProblemDetails
from service.jobs import failures
from service.jobs.leases import Leases
from service.jobs.records import Records, options_of, poll_pause
from service.settings import MB
from service.store import Store
from service.store.database.ids import TIME_ORDERED_ID, time_ordered_id
from service.store.database.job_schema import UNFINISHED, job_totals, jobs
from service.store.database.pages import Page, check_cursor, page, starts_with
from service.store.database.schema import timestamp

IDEMPOTENCY_SECONDS = 24 * 3600
_LONGEST_IDEMPOTENCY_KEY = 255
_SUBMIT_LOCK = 0x636C6A6F6273  # a PostgreSQL advisory lock
_whole = jobs.c.parent_id.is_(None)
_SUMMARY = sa.select(
    *jobs.c["id", "kind", "status", "done", "total", "error", "actor"],
    *jobs.c["created_at", "started_at", "progressed_at", "finished_at"],
    # Until its job ends, a request may hold millions of labels, which a page of jobs must not load.
    sa.case((sa.func.length(jobs.c.request) < MB, jobs.c.request)).label("request"),
).where(_whole)

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Progress(TypedDict):
    done: int
    total: int
    seconds_left: float | None


class JobSummary(TypedDict):
    id: str
    kind: str
    status: JobStatus
    request: Annotated[dict[str, Any], "The options that it was started with."]
    progress: Progress | None
    error: ProblemDetails | None
    created_at: str
    created_by: Annotated[str | None, "The name of the key that started it; null before 0.4.0."]
    started_at: str | None
    finished_at: str | None


class Job(JobSummary):
    result: Annotated[Any, "What the call would have answered; null until the job has succeeded."]


class JobTotal(TypedDict):
    kind: str
    status: str
    count: int
    seconds: float


class JobStatistics(TypedDict):
    queued: int
    running: int
    finished: list[JobTotal]


class Jobs:
    """A job carries its maker's prefix. To a prefix that this does not start with, it is missing."""

    def __init__(self, store: Store) -> None:
        from service.jobs import queue  # compute processes import this package, and have no use for DBOS

        self._store = store
        self._queue = queue.Sender(store)
        self._records = Records(store)
        self._leases = Leases(store)

    def submit(
        self,
        kind: str,
        request: dict[str, Any],
        upload: Path | None,
        actor: Actor,
        idempotency_key: str | None = None,
        fingerprint: str = "",
    ) -> str:
        """Queue a job and return its ID, or that of the job that it repeats. `upload` is moved or deleted."""
        job_id = time_ordered_id(time.time_ns())
        row: dict[str, Any] = {
            "id": job_id,
            "kind": kind,
            "status": "queued",
            "request_id": logs.request_id.get(),
        }
        row |= {"actor": actor._asdict(), "prefix": actor.prefix}
        if idempotency_key is not None:
            row |= {
                "idempotency_hash": _hash(actor.id, idempotency_key),
                "fingerprint": _hash(kind, fingerprint),
            }
        inserted = False
        try:
            if len(idempotency_key or "") > _LONGEST_IDEMPOTENCY_KEY:
                message = f"Idempotency-Key may have {_LONGEST_IDEMPOTENCY_KEY} characters at most."
                raise ApiError.at(422, message, field="Idempotency-Key")
            row["request"] = json.dumps(request)
            row["upload"] = self._records.files.keep_upload(job_id, upload) if upload else None
            with self._store.writing() as connection:
                if not self._store.is_sqlite:  # submissions take turns, as they do on SQLite anyway
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SUBMIT_LOCK)))
                if idempotency_key is not None and (first := _first_of_repeats(connection, row)):
                    return first
                self._check_room(connection)
                connection.execute(jobs.insert(), {**row, "created_at": time.time()})
                self._queue.enqueue(connection, job_id)
                inserted = True  # a commit that seems to fail may have landed, so the upload stays
            return job_id
        finally:
            if upload:
                upload.unlink(missing_ok=True)
                if not inserted:
                    self._records.files.discard(job_id, row.get("upload"))

    def get(self, job_id: str, prefix: str = "") -> Job:
        if re.fullmatch(TIME_ORDERED_ID, job_id):
            query = _SUMMARY.add_columns(jobs.c.result).where(
                jobs.c.id == job_id, starts_with(jobs.c.prefix, prefix)
            )
            with self._store.reading() as connection:
                row = connection.execute(query).first()
            if row:
                return {**_describe(row), "result": row.result and orjson.loads(row.result)}
        days = self._store.settings.job_retention_days
        raise ApiError(404, f"There is no job {job_id[:64]!r}. Finished jobs are kept for {days} days.")

    def wait(self, job_id: str, seconds: float) -> Job:
        """Return the job once it has ended; or as last seen, after `seconds` or as the service closes."""
        began = time.monotonic()
        job = self.get(job_id)
        while job["status"] in UNFINISHED and not service_is_closing():
            if (waited := time.monotonic() - began) >= seconds:
                break
            time.sleep(min(poll_pause(waited), seconds - waited))
            with suppress(ApiError):  # the job outlasts an outage, and its caller needs its ID
                with self._store.reading() as connection:
                    status = connection.scalar(sa.select(jobs.c.status).where(jobs.c.id == job_id))
                if status != job["status"]:
                    job = self.get(job_id)
        with suppress(ApiError):
            return self.get(job_id) if job["status"] in UNFINISHED else job  # for its latest progress
        return job

    def list(
        self, limit: int, after: str | None = None, status: str | None = None, prefix: str = ""
    ) -> Page[JobSummary]:
        """Return a page of jobs, newest first, without their results."""
        query = _SUMMARY.add_columns(jobs.c.id.label("cursor")).order_by(jobs.c.id.desc()).limit(limit + 1)
        query = query.where(starts_with(jobs.c.prefix, prefix))
        if after is not None:
            query = query.where(jobs.c.id < check_cursor(after, TIME_ORDERED_ID))
        if status is not None:
            query = query.where(jobs.c.status == status)
        with self._store.reading() as connection:
            return page(connection.execute(query).all(), limit, _describe)

    def cancel(self, job_id: str, actor: Actor = SERVICE) -> Job:
        """End the job now; its worker then kills the process. A job that has ended stays as it is."""
        if self.get(job_id, actor.prefix)["status"] in UNFINISHED:
            self._records.fail(job_id, failures.cancelled(), cancelled_by=actor)
        return self.get(job_id)

    def statistics(self) -> JobStatistics:
        by_status = sa.select(jobs.c.status, sa.func.count().label("number")).group_by(jobs.c.status)
        with self._store.reading() as connection:
            rows = connection.execute(by_status.where(jobs.c.status.in_(UNFINISHED), _whole))
            counts = {row.status: row.number for row in rows}
            totals = connection.execute(job_totals.select().order_by(*job_totals.primary_key))
            finished = [cast(JobTotal, total._asdict()) for total in totals]
        return {"queued": counts.get("queued", 0), "running": counts.get("running", 0), "finished": finished}

    def worker_ready(self) -> bool:
        return self._leases.count() > 0

    def _check_room(self, connection: sa.Connection) -> None:
        limit = self._store.settings.max_waiting_jobs
        waiting = sa.select(sa.func.count()).where(jobs.c.status == "queued", _whole)
        if connection.execute(waiting).scalar_one() >= limit:
            raise ApiError(429, f"The queue is full: {limit} jobs are waiting. Try again when some have run.")


def _hash(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def _first_of_repeats(connection: sa.Connection, row: dict[str, Any]) -> str | None:
    first = connection.execute(
        sa.select(jobs.c.id, jobs.c.fingerprint).where(
            jobs.c.idempotency_hash == row["idempotency_hash"],
            jobs.c.created_at > time.time() - IDEMPOTENCY_SECONDS,
        )
    ).first()
    if first is None:
        return None
    if first.fingerprint != row["fingerprint"]:
        message = f"This Idempotency-Key belongs to a different request, job {first.id}. Use a new key."
        raise ApiError.at(422, message, field="Idempotency-Key")
    return first.id


def _describe(row: sa.Row) -> JobSummary:
    progress = (
        Progress(done=row.done, total=row.total, seconds_left=_seconds_left(row)) if row.total else None
    )
    return {
        "id": row.id,
        "kind": row.kind,
        "status": row.status,
        "request": options_of(row.request),
        "progress": progress,
        "error": row.error and ApiError.from_document(json.loads(row.error)).document(),
        "created_at": timestamp(row.created_at),
        "created_by": row.actor and row.actor["name"],
        "started_at": row.started_at and timestamp(row.started_at),
        "finished_at": row.finished_at and timestamp(row.finished_at),
    }


def _seconds_left(row: sa.Row) -> float | None:
    """Estimate the time left from the pace so far, within the job's time budget."""
    if row.status == "succeeded":
        return 0.0
    if row.status != "running" or not row.done:
        return None
    expected_end = row.started_at + (row.progressed_at - row.started_at) * row.total / row.done
    if budget := options_of(row.request).get("time_budget"):  # fits that it has no time for are skipped
        expected_end = min(expected_end, row.started_at + budget)
    return round(max(0.0, expected_end - time.time()), 1)
