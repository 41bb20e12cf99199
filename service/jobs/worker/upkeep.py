"""The chores that keep the shared store tidy: the prediction logs, old jobs and stray files."""

import time

import sqlalchemy as sa
from dbos import DBOS

from service.jobs import failures, queue
from service.jobs.compute.pool import Pool
from service.jobs.records import Claim, Records
from service.jobs.worker.attempt import Attempt
from service.jobs.worker.schedules import Chore
from service.store.database.job_schema import jobs, unfinished_ids
from service.store.database.schema import timestamp

PRUNE_BATCH = 500
DAY = 24 * 3600
# A worker that takes over DBOS's scheduler may fire the last hour's turns again, unless it finds their rows.
KEEP_TURNS_SECONDS = 2 * 3600
_ENDED = ["SUCCESS", "ERROR", "CANCELLED"]


class Upkeep:
    def __init__(self, records: Records, pool: Pool) -> None:
        self._records = records
        self._store = records.store
        self._pool = pool

    def chores(self) -> list[Chore]:
        return [
            Chore("maintain-logs", "*/20 * * * * *", self.maintain_logs),
            Chore("prune", "*/10 * * * *", self.prune),
        ]

    def maintain_logs(self) -> None:
        """Run the handler `maintain-logs` with a job's limits, but with no record of a job."""
        if self._store.log.due_for_maintenance():  # asked here, so that an idle service starts no process
            Attempt(Claim("maintenance", "maintain-logs"), self._records, self._pool).compute()

    def prune(self) -> None:
        self._fail_lost_jobs()
        self._delete_old_jobs()
        self._delete_old_turns()
        self._store.sweep()

    def _fail_lost_jobs(self) -> None:
        """Fail the unfinished jobs whose workflows have ended, since nothing would ever run them."""
        with self._store.reading() as connection:
            unfinished = list(unfinished_ids(connection))
        if not unfinished:
            return
        over = DBOS.list_workflows(
            workflow_ids=unfinished, status=_ENDED, load_input=False, load_output=False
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

    def _delete_old_turns(self) -> None:
        """Delete DBOS's notes on the chores and the deliveries that have ended."""
        while old := DBOS.list_workflows(
            name=[queue.CHORE_WORKFLOW, queue.DELIVERY_WORKFLOW],
            status=_ENDED,
            completed_before=timestamp(time.time() - KEEP_TURNS_SECONDS),
            limit=PRUNE_BATCH,
            load_input=False,
            load_output=False,
        ):
            DBOS.delete_workflows([workflow.workflow_id for workflow in old])
