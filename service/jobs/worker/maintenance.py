"""What every worker does between jobs: its heartbeat, taking over from the dead, and tidying the store."""

import logging
import threading
import time

import sqlalchemy as sa
from dbos import DBOS

from service.children import repeat
from service.errors import ApiError
from service.jobs import failures
from service.jobs.compute.pool import Pool
from service.jobs.leases import Leases
from service.jobs.records import Claim, Records
from service.jobs.worker.attempt import Attempt
from service.store.database.job_schema import jobs, unfinished_ids

log = logging.getLogger(__name__)

BEATS_PER_LEASE = 5
CHECKPOINT_SECONDS = 5
PREDICTION_LOG_SECONDS = 20
PRUNE_SECONDS = 600
PRUNE_BATCH = 500
DAY = 24 * 3600


class Maintenance:
    def __init__(self, records: Records, pool: Pool, leases: Leases, worker_id: str) -> None:
        self._records = records
        self._store = records.store
        self._pool = pool
        self._leases = leases
        self._worker_id = worker_id
        self._lease_seconds = self._store.settings.worker_lease_seconds
        self._beats = (time.monotonic(),) * 2  # the first and the last since the latest gap
        self._stopped = threading.Event()

    def start(self) -> None:
        beat_seconds = self._lease_seconds / BEATS_PER_LEASE
        self._heart = repeat(self._beat, beat_seconds, self._stopped)
        repeat(self._take_over, beat_seconds, self._stopped)
        repeat(self._store.checkpoint, CHECKPOINT_SECONDS, self._stopped)
        repeat(self._maintain_prediction_logs, PREDICTION_LOG_SECONDS, self._stopped)
        repeat(self._prune, PRUNE_SECONDS, self._stopped)

    def stop(self) -> None:
        self._stopped.set()
        self._heart.join(1.0)
        self._leases.remove(self._worker_id)

    def _beat(self) -> None:
        self._leases.renew(self._worker_id)
        (first, last), now = self._beats, time.monotonic()
        self._beats = (now if now - last > self._lease_seconds / 2 else first, now)

    def _steady_since(self) -> float | None:
        """Return since when this worker has renewed its lease without a gap, or None if that is too recent.

        After an outage every lease has run out, so the other workers first get the time to renew theirs.
        """
        first, last = self._beats
        return first if time.monotonic() - last < self._lease_seconds / 2 < last - first else None

    def _take_over(self) -> None:
        # In this order, since a worker has its lease before it takes any work.
        holders = self._workers_with_work()
        steady_since = self._steady_since()
        census = self._leases.census(trust_leases=steady_since is not None)
        if steady_since not in (None, self._steady_since()):  # the answer had to wait for an outage to end
            return
        dead = [worker for worker in {*holders, *census} - {self._worker_id} if not census.get(worker)]
        if dead and (taken := DBOS.recover_workflows(dead)):
            log.warning("Queued %d jobs again, whose worker is gone.", len(taken))
        for worker in dead:
            self._leases.remove(worker)

    def _workers_with_work(self) -> set[str]:
        if not self._unfinished():  # spares an idle worker the listing, a full scan on SQLite
            return set()
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {workflow.executor_id for workflow in pending if workflow.executor_id}

    def _unfinished(self) -> set[str]:
        with self._store.reading() as connection:
            return unfinished_ids(connection)

    def _maintain_prediction_logs(self) -> None:
        """Run the handler `maintain-logs` with a job's limits, but with no record of a job."""
        if self._store.log.due_for_maintenance():  # asked here, so that an idle service starts no process
            try:
                Attempt(Claim("maintenance", "maintain-logs"), self._records, self._pool).compute()
            except ApiError as error:
                log.warning("The maintenance of the prediction logs failed: %s", error.detail)

    def _prune(self) -> None:
        self._fail_lost_jobs()
        self._delete_old_jobs()
        self._records.files.sweep()
        self._store.sweep()

    def _fail_lost_jobs(self) -> None:
        """Fail the unfinished jobs whose workflows have ended, since nothing would ever run them."""
        if unfinished := self._unfinished():
            over = DBOS.list_workflows(
                workflow_ids=list(unfinished),
                status=["SUCCESS", "ERROR", "CANCELLED"],
                load_input=False,
                load_output=False,
            )
            for workflow in over:
                self._records.fail(workflow.workflow_id, failures.unexpected(workflow.workflow_id))

    def _delete_old_jobs(self) -> None:
        cutoff = time.time() - self._store.settings.job_retention_days * DAY
        batch = sa.select(jobs.c.id).where(jobs.c.finished_at < cutoff).limit(PRUNE_BATCH)
        while True:
            with self._store.reading() as connection:
                old = list(connection.scalars(batch))
            if not old:
                return
            DBOS.delete_workflows(old)
            with self._store.writing() as connection:
                connection.execute(jobs.delete().where(jobs.c.id.in_(old)))
