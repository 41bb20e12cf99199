"""The DBOS workflow that takes a job from its claim to its end."""

import logging
import threading
import time
from contextlib import suppress

import sqlalchemy as sa
from dbos import DBOS, SetWorkflowID

from service import logs
from service.children import start_thread
from service.errors import ApiError
from service.jobs import failures, queue
from service.jobs.bell import ENDED, QUEUED
from service.jobs.compute.pool import Pool
from service.jobs.context import Spread
from service.jobs.records import Records
from service.jobs.spool import root_id
from service.jobs.worker.attempt import Abandoned, Attempt, retry_through_outage

log = logging.getLogger(__name__)

MOST_INTERRUPTIONS = 3
WATCH_SECONDS = 0.25
# DBOS frees a slot some time after the workflow returns, and offers no call for that moment.
WAKE_DELAYS = (0.004, 0.012, 0.04, 0.15)


class Runner:
    """The workflow has no steps. The job's rows are its checkpoints, and every change to them may repeat."""

    def __init__(self, records: Records, pool: Pool) -> None:
        self._records = records
        self._pool = pool
        self._attempts: set[Attempt] = set()
        self._claiming = threading.Lock()
        self._closing = False
        self._look = threading.Event()
        self._freed = {name: threading.Event() for name in (queue.JOBS, queue.PARTS)}

        @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=None)
        def run_job(job_id: str) -> None:
            self._run(job_id)

        self._workflow = run_job

    def start(self) -> None:
        """Call once DBOS is launched."""
        self._records.bell.listen(QUEUED, self._hear_of_work)
        self._records.bell.listen(ENDED, self._hear_of_end)
        start_thread(self._watch)
        for name, freed in self._freed.items():
            start_thread(self._refill_slots, name, freed)

    def close(self, grace_seconds: float) -> None:
        """Lets short jobs finish. The rest start again on the next worker."""
        self._closing = True
        deadline = time.monotonic() + grace_seconds
        with self._claiming:  # a claim that is under way ends first, so that its job is not overlooked
            claimed = self._attempts.copy()
        for attempt in claimed:
            attempt.over.wait(deadline - time.monotonic())
        unfinished = self._attempts.copy()
        for attempt in unfinished:
            attempt.abandoned.set()
        self._pool.close()
        for attempt in unfinished:
            self._records.hand_back(attempt.job.id, attempt.job.attempt)

    def _hear_of_work(self, message: str) -> None:
        if message not in ("", queue.JOBS, queue.PARTS):
            self._start_early(message)
        DBOS.wake_queue(queue.PARTS if message == queue.PARTS else queue.JOBS)

    def _start_early(self, job_id: str) -> None:
        """DBOS takes about as long to start a workflow as a small job takes to run.

        The only job can go only to the only worker, which therefore starts it meanwhile. It must have
        just been submitted: an older one may have lost the workflow that holds its slot and recovers it.
        """
        with self._claiming, suppress(ApiError):
            if not (self._attempts or self._closing) and (job := self._records.claim_if_alone(job_id)):
                start_thread(self._see_through, self._new_attempt(job))

    def _run(self, job_id: str) -> None:
        if attempt := retry_through_outage(self._claim, job_id):
            self._see_through(attempt)
        self._stay_pending_if_closing()
        self._freed[queue.JOBS if job_id == root_id(job_id) else queue.PARTS].set()

    def _claim(self, job_id: str) -> Attempt | None:
        while True:
            with self._claiming:
                early = next((attempt for attempt in self._attempts.copy() if attempt.job.id == job_id), None)
                if early is None:
                    job = None if self._closing else self._records.claim(job_id)
                    return self._new_attempt(job) if job else None
            early.over.wait()  # the job has then ended, unless that attempt was abandoned

    def _new_attempt(self, job: sa.Row) -> Attempt:
        attempt = Attempt(job, self._records, self._pool)
        self._attempts.add(attempt)
        return attempt

    def _stay_pending_if_closing(self) -> None:
        """A workflow that returned would count as done; one left pending is taken over."""
        if self._closing:
            threading.Event().wait()

    def _see_through(self, attempt: Attempt) -> None:
        job = attempt.job
        logs.request_id.set(job.request_id)
        try:
            result = self._result(attempt)
            retry_through_outage(self._records.succeed, job.id, result, job.attempt, attempt.progress)
        except Abandoned:
            pass
        except ApiError as error:
            retry_through_outage(self._records.fail, job.id, error, job.attempt)
        except Exception:
            log.exception("A job met an internal error", extra={"job_id": root_id(job.id)})
            retry_through_outage(
                self._records.fail, job.id, failures.unexpected(root_id(job.id)), job.attempt
            )
        finally:
            self._attempts.remove(attempt)
            attempt.over.set()

    def _result(self, attempt: Attempt) -> bytes:
        job, records = attempt.job, self._records
        if job.interruptions >= MOST_INTERRUPTIONS or job.published:
            raise failures.interrupted(job.interruptions)  # `fail` makes a success of one that published
        if job.attempt == 1 or not retry_through_outage(records.parts, job.id):
            answer = attempt.compute()
            if not isinstance(answer, Spread):
                return answer
            retry_through_outage(records.add_parts, job, answer)
        for part in retry_through_outage(records.parts, job.id):
            with SetWorkflowID(part.id):
                DBOS.enqueue_workflow(queue.PARTS, self._workflow, part.id)
        records.bell.ring(QUEUED, queue.PARTS)
        answer = attempt.compute(attempt.gather_parts())
        assert not isinstance(answer, Spread)
        return answer

    def _hear_of_end(self, job_id: str) -> None:
        for attempt in self._attempts.copy():
            if not job_id or root_id(job_id) == root_id(attempt.job.id):
                attempt.news.set()
                self._look.set()

    def _watch(self) -> None:
        """Writes progress, and stops the attempts whose jobs have ended or gone to another worker."""
        while True:
            self._look.wait(WATCH_SECONDS)
            self._look.clear()
            if attempts := self._attempts.copy():
                with suppress(ApiError):
                    self._compare_with_rows(attempts)

    def _compare_with_rows(self, attempts: set[Attempt]) -> None:
        running = self._records.running_attempts([attempt.job.id for attempt in attempts])
        for attempt in attempts:
            job, progress = attempt.job, attempt.progress
            if (job.id, job.attempt) not in running:
                attempt.abandoned.set()
            elif progress and progress != attempt.reported:
                self._records.report(job.id, job.attempt, progress)
                attempt.reported = progress

    def _refill_slots(self, name: str, freed: threading.Event) -> None:
        while freed.wait():
            freed.clear()
            for delay in WAKE_DELAYS:
                freed_again = freed.wait(delay)
                # A poll takes the write lock for milliseconds, which the next submission would wait for.
                with suppress(ApiError):
                    if self._records.any_queued():
                        DBOS.wake_queue(name)
                if freed_again:
                    break
