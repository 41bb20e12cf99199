"""How a call that has started a job waits for it, as its header `Prefer` asks."""

import re
from typing import Any

from flask import request

from service.api.context import caller, current_service
from service.api.replies import Reply, json_reply
from service.operations.jobs import Queued, get_job, result_of
from service.store.database.job_schema import UNFINISHED

DEFAULT_WAIT_SECONDS = 60


def job_reply(queued: Queued[Any], status: int) -> Reply:
    """Answer with the job's result if it ends within the caller's wait, or else with 202 and the job."""
    seconds = preferred_wait(DEFAULT_WAIT_SECONDS)
    job = get_job(current_service(), caller(), queued.id, seconds)
    if job["status"] in UNFINISHED or seconds == 0:
        return json_reply(job, 202, [("Location", f"/v1/jobs/{job['id']}")])
    result = result_of(job)
    if status != 201:
        return json_reply(result, status)
    home = "/v1/models" if "version" in result else "/v1/datasets"
    return json_reply(result, status, [("Location", f"{home}/{result['id']}")])


def preferred_wait(default: int) -> int:
    """Return the seconds that the header `Prefer` asks to wait for a job."""
    prefer = request.headers.get("Prefer", "").lower()
    if seconds := re.search(r'\bwait\s*=\s*"?([0-9]{1,9})', prefer):
        return min(int(seconds[1]), current_service().settings.max_job_seconds)
    return 0 if "respond-async" in prefer else default
