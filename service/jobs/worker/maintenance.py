"""What each worker does for itself: its heartbeat, taking over from the dead, and tidying its own disk."""

import logging
import threading
import time

from dbos import DBOS

from service.children import repeat
from service.jobs.leases import Leases
from service.jobs.records import Records
from service.store.database.job_schema import unfinished_ids
from service.store.spools import remove_abandoned_spools

log = logging.getLogger(__name__)

BEATS_PER_LEASE = 5
CHECKPOINT_SECONDS = 5
SWEEP_SECONDS = 600
IDLE_LISTING_SECONDS = 60


class Maintenance:
    def __init__(self, records: Records, leases: Leases, worker_id: str) -> None:
        self._records = records
        self._store = records.store
        self._leases = leases
        self._worker_id = worker_id
        self._lease_seconds = self._store.settings.worker_lease_seconds
        self._beats = (time.monotonic(),) * 2  # the first and the last since the latest gap
        self._next_listing = 0.0
        self._stopped = threading.Event()

    def start(self) -> None:
        beat_seconds = self._lease_seconds / BEATS_PER_LEASE
        self._heart = repeat(self._beat, beat_seconds, self._stopped)
        repeat(self._take_over, beat_seconds, self._stopped)
        repeat(self._store.checkpoint, CHECKPOINT_SECONDS, self._stopped)
        repeat(self._sweep_own_disk, SWEEP_SECONDS, self._stopped)

    def stop(self) -> None:
        self._stopped.set()
        self._heart.join(1.0)
        self._leases.remove(self._worker_id)

    def _sweep_own_disk(self) -> None:
        remove_abandoned_spools(self._store)
        self._store.sweep_own_disk()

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
            log.warning("Queued %d pieces of work again, whose worker is gone.", len(taken))
        for worker in dead:
            self._leases.remove(worker)

    def _workers_with_work(self) -> set[str]:
        """Return the workers that hold a job, a chore or a delivery.

        The listing is a full scan on SQLite, so it is made only now and then while there is no job.
        """
        with self._store.reading() as connection:
            has_jobs = bool(unfinished_ids(connection))
        if not has_jobs and time.monotonic() < self._next_listing:
            return set()
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        self._next_listing = time.monotonic() + IDLE_LISTING_SECONDS
        return {workflow.executor_id for workflow in pending if workflow.executor_id}
