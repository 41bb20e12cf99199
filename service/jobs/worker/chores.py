"""Scheduled work. DBOS fires each tick once, on one of the workers, however many there are."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from dbos import DBOS

from service.errors import ApiError
from service.jobs import queue
from service.jobs.compute.pool import Pool
from service.jobs.context import Chore
from service.jobs.records import Claim, Records
from service.jobs.worker.attempt import Attempt

log = logging.getLogger(__name__)

KEEP_TICKS = timedelta(hours=2)


class Chores:
    def __init__(self, chores: Sequence[Chore], records: Records, pool: Pool) -> None:
        self._chores = {chore.name: chore for chore in chores}
        self._records = records
        self._pool = pool

        @DBOS.workflow(name=queue.CHORE_WORKFLOW)
        def run_chore(_tick: datetime, name: str) -> None:
            self._run(name)

        self._workflow = run_chore

    def start(self) -> None:
        """Replace the stored schedules with this release's. Call this once DBOS is launched."""
        for stored in DBOS.list_schedules():
            if stored["schedule_name"] not in self._chores:
                DBOS.delete_schedule(stored["schedule_name"])
        DBOS.apply_schedules(
            [
                {
                    "schedule_name": name,
                    "schedule": chore.cron,
                    "workflow_fn": self._workflow,
                    "context": name,
                    "queue_name": queue.CHORES,
                }
                for name, chore in self._chores.items()
            ]
        )

    def _run(self, name: str) -> None:
        try:
            if (chore := self._chores.get(name)) and chore.is_due(self._records.store):
                Attempt(Claim("chore", chore.handler), self._records, self._pool).compute()
        except ApiError as error:
            log.warning("The chore %s failed, and waits for its next turn: %s", name, error.detail)
        except Exception:
            log.exception("The chore %s failed, and waits for its next turn.", name)


def forget_old_ticks() -> None:
    """Delete DBOS's records of past ticks, which it would keep for ever."""
    before = (datetime.now(UTC) - KEEP_TICKS).isoformat()
    old = DBOS.list_workflows(name=queue.CHORE_WORKFLOW, end_time=before, load_input=False, load_output=False)
    if old:
        DBOS.delete_workflows([workflow.workflow_id for workflow in old])
