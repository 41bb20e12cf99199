"""One attempt at a job on this worker: running it in a compute process, within its limits."""

import json
import logging
import signal
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

from service import resources
from service.children import describe_exit
from service.errors import ApiError
from service.jobs import failures
from service.jobs.compute.pool import BEGUN, PROGRESS, REFUSED, ComputeProcess, Pool, WorkOrder
from service.jobs.context import Spread
from service.jobs.records import Claim, Progress, Records, poll_pause

log = logging.getLogger(__name__)

Result = TypeVar("Result")
CHECK_SECONDS = 0.02
OUTAGE_RETRY_SECONDS = 0.5
MOST_FALSE_STARTS = 3
# A handler's own budget ends a little early, and the kill comes a little late, so that a training that
# ran out of time in validation can still publish its model.
RESERVE_SHARE, MOST_RESERVE_SECONDS, GRACE_SECONDS = 0.05, 30.0, 2.0


class Abandoned(Exception):
    """The job is no longer this attempt's: it was cancelled, taken over or handed back."""


class CrowdedOut(Exception):
    """The job is within its own memory limit, but does not fit beside the others."""


class Crashed(Exception):
    def __init__(self, code: int) -> None:
        self.code = code


def retry_through_outage(action: Callable[..., Result], *arguments: Any) -> Result:
    """Call `action` until the database is there to answer it."""
    while True:
        try:
            return action(*arguments)
        except ApiError as error:
            if error.status != 503:
                raise
            time.sleep(OUTAGE_RETRY_SECONDS)


class Attempt:
    def __init__(self, job: Claim, records: Records, pool: Pool) -> None:
        self.job = job
        self.progress: Progress | None = None
        self.reported: Progress | None = None
        self.abandoned = threading.Event()
        self.over = threading.Event()
        self._has_begun = False  # whether the latest process got its order
        self._records = records
        self._pool = pool
        self._settings = records.store.settings
        self._deadline = time.monotonic() + self._settings.max_job_seconds
        if job.parent_id and (started_at := retry_through_outage(records.started_at, job.parent_id)):
            self._deadline -= time.time() - started_at

    def compute(self, parts: list[dict[str, str]] | None = None) -> bytes | Spread:
        """Return the handler's result as JSON, or its Spread. A crash or an outage earns one more run."""
        try:
            return self._compute_once(parts)
        except Crashed as crash:
            log.error("A compute process %s.", describe_exit(crash.code), extra={"job_id": self.job.id})
        except ApiError as error:
            if error.status != 503:
                raise
            retry_through_outage(self._records.store.ping)
        try:
            return self._compute_once(parts)
        except Crashed as crash:
            was_killed = crash.code == -signal.SIGKILL
            raise failures.killed() if was_killed else failures.crashed(describe_exit(crash.code)) from None

    def gather_parts(self) -> list[dict[str, str]]:
        """Wait, without holding a compute process, for the receipts of all the job's parts."""
        began = time.monotonic()
        while True:
            parts = retry_through_outage(self._records.parts, self.job.id)
            self._check_limits()
            self.progress = _sum_progress(parts)
            if failed := next((part for part in parts if part.error), None):
                raise ApiError.from_document(json.loads(failed.error))
            if all(part.result for part in parts):
                return [json.loads(part.result) for part in parts]
            time.sleep(poll_pause(time.monotonic() - began))

    def _compute_once(self, parts: list[dict[str, str]] | None) -> bytes | Spread:
        try:
            return self._compute_in_live_process(parts)
        except CrowdedOut:
            log.warning("Memory is short, so a job will run again alone.", extra={"job_id": self.job.id})
        with self._pool.reserved():
            return self._compute_in_live_process(parts)

    def _compute_in_live_process(self, parts: list[dict[str, str]] | None) -> bytes | Spread:
        """Pass over processes that die before they get the order, as one may that was killed while idle."""
        for _ in range(MOST_FALSE_STARTS):
            try:
                return self._compute_in_next_process(parts)
            except Crashed:
                if self._has_begun:
                    raise
        return self._compute_in_next_process(parts)

    def _compute_in_next_process(self, parts: list[dict[str, str]] | None) -> bytes | Spread:
        asked_at = time.monotonic()
        process = self._pool.take(self.abandoned.is_set)
        if process is None:
            raise Abandoned
        self._has_begun = False
        try:
            while not process.is_ready(CHECK_SECONDS):
                if self.abandoned.is_set():
                    raise Abandoned
            self._deadline += time.monotonic() - asked_at  # waiting for a process is not the job's time
            word, value = self._converse(process, self._order(parts))
        except (EOFError, OSError):
            code = process.kill()
            self._check_limits()
            raise Crashed(code) from None
        except BaseException:
            process.kill()
            raise
        finally:
            self._pool.give_back(process)
        if word == REFUSED:
            raise ApiError.from_document(value)
        return value

    def _order(self, parts: list[dict[str, str]] | None) -> WorkOrder:
        limit = self._settings.max_job_seconds
        budget_end = self._deadline - min(RESERVE_SHARE * limit, MOST_RESERVE_SECONDS)
        return WorkOrder(self.job, parts, self._deadline - limit, budget_end)

    def _converse(self, process: ComputeProcess, order: WorkOrder) -> tuple[str, Any]:
        """Send the order and wait for its answer. No database is touched, so limits hold in an outage too."""
        process.connection.send(order)
        limit_mb = resources.job_memory_mb(self._settings)
        while True:
            if process.connection.poll(CHECK_SECONDS):
                word, value = process.connection.recv()
                if word == BEGUN:
                    self._has_begun = True
                elif word != PROGRESS:
                    return word, value
                elif order.parts is None:  # else the parts' progress stands
                    self.progress = value
            self._check_limits()
            if process.growth_mb() > limit_mb:
                raise failures.out_of_memory(limit_mb)
            if self._pool.must_make_room(process):
                raise CrowdedOut

    def _check_limits(self) -> None:
        if self.abandoned.is_set():
            raise Abandoned
        if time.monotonic() > self._deadline + GRACE_SECONDS:
            raise failures.out_of_time(self._settings.max_job_seconds)


def _sum_progress(parts: Sequence[sa.Row]) -> Progress:
    """Add up the parts' progress. One that has not yet reported its size counts as the average."""
    known = [part.total for part in parts if part.total]
    usual = round(sum(known) / len(known)) if known else 1
    done = sum((part.total or usual) if part.result else (part.done or 0) for part in parts)
    return done, sum(part.total or usual for part in parts)
