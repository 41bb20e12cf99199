"""Jobs, and how a call starts one and waits for it."""

import re
import threading
from typing import Any

from flask import request

from service.api.context import caller, current_exchange, current_service
from service.api.payload import Payload, scratch_file
from service.api.replies import Reply, json_reply
from service.api.routing import Resource
from service.api.schemas.answers.common import page_of
from service.api.schemas.answers.registry import Job
from service.api.schemas.registry import JobsQuery
from service.children import service_is_closing
from service.errors import ApiError
from service.operations.learning.submit import submit

resource = Resource("jobs", __name__)

DEFAULT_WAIT_SECONDS = 60
# A waiting call holds a thread. Past this many, calls get their 202 at once, so predictions always find one.
_waiting_room = threading.BoundedSemaphore(128)
# Where to find what a job of each kind creates.
_HOMES = {
    "train": "/v1/models",
    "train-best": "/v1/models",
    "dataset": "/v1/datasets",
    "log-dataset": "/v1/datasets",
}


def _start_job(kind: str, payload: Payload, **fixed: Any) -> str:
    """Queue a job on the payload's table, and return its id."""
    idempotency_key = request.headers.get("Idempotency-Key") or None
    if idempotency_key and len(idempotency_key) > 255:
        raise ApiError.at(422, "Idempotency-Key may have 255 characters at most.", field="Idempotency-Key")
    options, source = payload.options | fixed, None if kind == "log-dataset" else payload.table()
    return submit(current_service(), kind, options, source, scratch_file(), caller().id, idempotency_key)


def run_job(kind: str, payload: Payload, **fixed: Any) -> Reply:
    """Answer with the job's result if it ends within the caller's wait, or else with 202 and the job."""
    seconds = _preferred_wait(DEFAULT_WAIT_SECONDS)
    job = _wait_for(_start_job(kind, payload, **fixed), seconds)
    if job["status"] in ("queued", "running") or seconds == 0:
        return json_reply(job, 202, [("Location", f"/v1/jobs/{job['id']}")])
    result = _result_of(job)
    if kind in _HOMES:
        return json_reply(result, 201, [("Location", f"{_HOMES[kind]}/{result['id']}")])
    return json_reply(result)


def result_of_job(kind: str, payload: Payload, **fixed: Any) -> dict[str, Any]:
    """Run a job to its end for a caller who may not follow jobs. Cancel it if the caller leaves."""
    if not _waiting_room.acquire(blocking=False):
        raise ApiError.at(429, "Too many calls are waiting for jobs. Try again shortly.")
    try:
        jobs, job_id = current_service().jobs, _start_job(kind, payload, **fixed)
        while (job := jobs.wait(job_id, 1))["status"] in ("queued", "running"):
            if current_exchange().caller_left or service_is_closing():
                jobs.cancel(job_id)
                raise ApiError.at(503, "The call was stopped before its answer was ready. Send it again.")
        return _result_of(job)
    finally:
        _waiting_room.release()


def _result_of(job: dict[str, Any]) -> dict[str, Any]:
    if job["status"] == "cancelled":
        raise ApiError.at(409, f"The job {job['id']} was cancelled.")
    if job["status"] == "failed":
        raise ApiError.from_document(job["error"])
    return job["result"]


def _preferred_wait(default: int) -> int:
    """Return the seconds that the header `Prefer` asks to wait for a job."""
    prefer = request.headers.get("Prefer", "").lower()
    if seconds := re.search(r'\bwait\s*=\s*"?([0-9]{1,9})', prefer):
        return min(int(seconds[1]), current_service().settings.max_job_seconds)
    return 0 if "respond-async" in prefer else default


def _wait_for(job_id: str, seconds: int) -> dict[str, Any]:
    jobs = current_service().jobs
    if seconds == 0 or not _waiting_room.acquire(blocking=False):
        return jobs.get(job_id)
    try:
        return jobs.wait(job_id, seconds)
    finally:
        _waiting_room.release()


@resource.operation("GET /v1/jobs", scope="train", query=JobsQuery, answers={200: page_of(Job)})
def list_jobs(query: dict[str, Any]) -> dict[str, Any]:
    """List jobs, newest first, without their results."""
    return current_service().jobs.list(query["limit"], query.get("after"), query.get("status"))


@resource.operation("GET /v1/jobs/{job_id}", scope="train", answers={200: Job})
def get_job(job_id: str) -> dict[str, Any]:
    """A job's status, progress, and result or error.

    With the header `Prefer: wait=N`, the answer waits up to N seconds for the job to end.
    """
    return _wait_for(job_id, _preferred_wait(0))


@resource.operation("POST /v1/jobs/{job_id}/cancel", scope="train", answers={200: Job})
def cancel_job(job_id: str) -> dict[str, Any]:
    """Stop a job."""
    return current_service().jobs.cancel(job_id)
