"""Following a job to its end, with a line of progress."""

import sys
import time
from typing import Any

from classifyd_client.errors import JobCancelled, Refused
from classifyd_client.transport import Transport, path_of

_POLL_SECONDS = 1


def follow(transport: Transport, job_id: str, shows_progress: bool) -> dict[str, Any]:
    """Wait for a job, and return its result. The service answers a poll as soon as the job ends."""
    path, line = path_of("jobs", job_id), ""
    try:
        while True:
            next_poll = time.monotonic() + _POLL_SECONDS
            job = transport.json("GET", path, headers={"Prefer": f"wait={_POLL_SECONDS}"})
            if shows_progress:
                line = _progress_line(job).ljust(len(line))
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            if job["status"] not in ("queued", "running"):
                return _result(job)
            time.sleep(max(0, next_poll - time.monotonic()))  # a crowded service answers without holding
    finally:
        if line:
            print(file=sys.stderr)


def _progress_line(job: dict[str, Any]) -> str:
    line = f"{job['kind']}: {job['status']}"
    if job["status"] == "running" and (progress := job["progress"]):
        line += f", {progress['done']} of {progress['total']} fits"
        if progress["seconds_left"] is not None:
            line += f", about {progress['seconds_left']:.0f} s left"
    return line


def _result(job: dict[str, Any]) -> dict[str, Any]:
    if job["status"] == "cancelled":
        raise JobCancelled(f"The job {job['id']} was cancelled.")
    if job["status"] == "failed":
        raise Refused.of(job["error"])
    result: dict[str, Any] = job["result"]
    return result
