"""Jobs: handing a request to the queue, waiting for it, and following or cancelling it."""

import hashlib
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, NotRequired, TypeVar

import orjson

from service.actor import Actor
from service.children import service_is_closing
from service.errors import ApiError
from service.jobs.client import Job, JobStatus, JobSummary
from service.operations.access import command
from service.operations.envelope import Envelope
from service.operations.service import Service
from service.operations.shapes.common import PageQuery
from service.operations.sources import TableSource, file_sha256
from service.store.database.job_schema import UNFINISHED
from service.store.database.pages import Page
from service.store.spools import new_spool_path
from service.tables import JsonRows

Result = TypeVar("Result")

# A waiting call holds a thread. Past this many, calls do not wait, so that predictions always find one.
_waiting_room = threading.BoundedSemaphore(128)


@dataclass(frozen=True)
class Queued(Generic[Result]):
    """A job that has been submitted, and that will give a `Result`."""

    id: str


class JobsQuery(PageQuery):
    status: NotRequired[Annotated[JobStatus, "Only jobs in this state."]]


@command("train")
def list_jobs(service: Service, actor: Actor, request: JobsQuery) -> Page[JobSummary]:
    """List jobs, newest first, without their results."""
    return service.jobs.list(request["limit"], request.get("after"), request.get("status"), actor.prefix)


@command("train")
def get_job(service: Service, actor: Actor, job_id: str, wait_seconds: float = 0) -> Job:
    """Return a job once it has ended, or as it is after `wait_seconds`."""
    job = service.jobs.get(job_id, actor.prefix)
    if job["status"] not in UNFINISHED or not wait_seconds or not _waiting_room.acquire(blocking=False):
        return job
    try:
        return service.jobs.wait(job_id, wait_seconds)
    finally:
        _waiting_room.release()


@command("train")
def cancel_job(service: Service, actor: Actor, job_id: str) -> Job:
    """Stop a job."""
    return service.jobs.cancel(job_id, actor)


def result_of(job: Job) -> Any:
    """Return what an ended job gave, or raise its error."""
    if job["status"] == "cancelled":
        raise ApiError.at(409, f"The job {job['id']} was cancelled.", code="cancelled")
    if job["error"]:
        raise ApiError.from_document(job["error"])
    return job["result"]


def submit(
    service: Service,
    actor: Actor,
    kind: str,
    options: Mapping[str, Any],
    envelope: Envelope,
    source: TableSource | None = None,
) -> Queued[Any]:
    """Queue a job of a command that has checked its request. The table is spooled, and not parsed."""
    request = dict(options)
    upload: Path | bytes | None = source.file if source and not source.dataset else None
    if source and source.rows is not None:
        upload = _json_table(request.pop("rows"), request.pop("labels", None))
    scratch = new_spool_path(service.settings)
    try:
        if isinstance(upload, bytes):
            scratch.write_bytes(upload)
            upload = scratch
        fingerprint = (
            digest_of(kind, request, upload and file_sha256(upload)) if envelope.idempotency_key else ""
        )
        return Queued(
            service.jobs.submit(kind, request, upload, actor, envelope.idempotency_key, fingerprint)
        )
    finally:
        scratch.unlink(missing_ok=True)


def run_to_end(
    service: Service,
    actor: Actor,
    kind: str,
    options: Mapping[str, Any],
    envelope: Envelope,
    source: TableSource,
) -> Any:
    """Return a job's result to an actor who may not follow jobs. Cancel the job if the caller leaves."""
    if not _waiting_room.acquire(blocking=False):
        raise ApiError.at(429, "Too many calls are waiting for jobs. Try again shortly.")
    try:
        job_id = submit(service, actor, kind, options, envelope, source).id
        while (job := service.jobs.wait(job_id, 1))["status"] in UNFINISHED:
            if envelope.caller_left() or service_is_closing():
                service.jobs.cancel(job_id, actor)
                raise ApiError.at(503, "The call was stopped before its answer was ready. Send it again.")
        return result_of(job)
    finally:
        _waiting_room.release()


def _json_table(rows: JsonRows | list[Any], labels: list[Any] | None) -> bytes:
    """Return the table as JSON without the options, so that its hash is the same under any of them."""
    table = {"rows": orjson.Fragment(rows.text()) if isinstance(rows, JsonRows) else rows}
    return orjson.dumps(table if labels is None else {**table, "labels": labels})


def digest_of(*values: Any) -> str:
    return hashlib.sha256(orjson.dumps(values, option=orjson.OPT_SORT_KEYS)).hexdigest()
