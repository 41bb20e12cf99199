"""The DBOS workflow that takes a job from its claim to its end."""

import logging
import threading
import time
from contextlib import suppress

from dbos import DBOS, SetWorkflowID

from service import logs
from service.children import repeat, start_thread
from service.errors import ApiError
from service.jobs import failures, queue
from service.jobs.compute.pool import Pool
from service.jobs.context import Spread
from service.jobs.records import Records
from service.jobs.spool import root_id
from service.jobs.worker.attempt import Abandoned, Attempt, retry_through_outage

log = logging.getLogger(__name__)

MOST_INTERRUPTIONS = 3
WATCH_SECONDS = 0.1
# DBOS looks at its queues once a second. A cheap read notices work sooner, and wakes it.
BUSY_POLL_SECONDS, IDLE_POLL_SECONDS, IDLE_AFTER_SECONDS = 0.01, 0.1, 30.0


class Runner:
    """The workflow has no steps. The job's rows are its checkpoints, and every change to them may repeat."""

    def __init__(self, records: Records, pool: Pool) -> None:
        self._records = records
        self._pool = pool
        self._attempts: set[Attempt] = set()
        self._claiming = threading.Lock()
        self._closing = False
        self._last_busy = time.monotonic()

        @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=None)
        def run_job(job_id: str) -> None:
            self._run(job_id)

        self._workflow = run_job

    def start(self) -> None:
        """Start the threads that watch the jobs' rows. Call this once DBOS is launched."""
        repeat(self._compare_with_rows, WATCH_SECONDS, threading.Event())
        start_thread(self._watch_queues)

    def close(self, grace_seconds: float) -> None:
        """Give running jobs a moment to finish, and hand the rest back for the next worker."""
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

    def _run(self, job_id: str) -> None:
        if attempt := retry_through_outage(self._claim, job_id):
            self._see_through(attempt)
        self._stay_pending_if_closing()

    def _claim(self, job_id: str) -> Attempt | None:
        with self._claiming:
            if self._closing or not (job := self._records.claim(job_id)):
                return None
            attempt = Attempt(job, self._records, self._pool)
            self._attempts.add(attempt)
            return attempt

    def _stay_pending_if_closing(self) -> None:
        """Block for ever, since only a workflow that is left pending is taken over by another worker."""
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
            self._last_busy = time.monotonic()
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
        answer = attempt.compute(attempt.gather_parts())
        assert not isinstance(answer, Spread)
        return answer

    def _compare_with_rows(self) -> None:
        """Write progress, and stop the attempts whose jobs have ended or gone to another worker."""
        if not (attempts := self._attempts.copy()):
            return
        running = self._records.running_attempts([attempt.job.id for attempt in attempts])
        for attempt in attempts:
            job, progress = attempt.job, attempt.progress
            if (job.id, job.attempt) not in running:
                attempt.abandoned.set()
            elif progress and progress != attempt.reported:
                self._records.report(job.id, job.attempt, progress)
                attempt.reported = progress

    def _watch_queues(self) -> None:
        while True:
            is_idle = time.monotonic() - self._last_busy > IDLE_AFTER_SECONDS
            time.sleep(IDLE_POLL_SECONDS if is_idle else BUSY_POLL_SECONDS)
            with suppress(ApiError):
                self._wake_queues_with_room()

    def _wake_queues_with_room(self) -> None:
        """Wake DBOS only where it can start something: its poll takes the lock that submissions need."""
        slots = {queue.JOBS: self._records.store.settings.job_slots, queue.PARTS: queue.PART_SLOTS}
        running = [_queue_of(attempt.job.parent_id) for attempt in self._attempts.copy()]
        for name in set(map(_queue_of, self._records.parents_of_queued())):
            if running.count(name) < slots[name]:
                DBOS.wake_queue(name)


def _queue_of(parent_id: str | None) -> str:
    return queue.PARTS if parent_id else queue.JOBS
