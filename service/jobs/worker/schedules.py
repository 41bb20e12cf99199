"""Work that a cluster does regularly, on DBOS's schedules. Of all the workers, one runs each turn."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dbos import DBOS

from service.errors import ApiError
from service.jobs import queue

log = logging.getLogger(__name__)


class Chore(NamedTuple):
    """A step that may be run again at any time. Two turns of one chore never overlap."""

    name: str
    cron: str  # in UTC; of six fields, the first is the second
    run: Callable[[], object]


class Schedules:
    def __init__(self, chores: Sequence[Chore]) -> None:
        self._chores = {chore.name: chore for chore in chores}

        @DBOS.workflow(name=queue.CHORE_WORKFLOW, max_recovery_attempts=None)
        def run_chore(_due_at: object, name: str) -> None:
            DBOS.run_step(None, self._run, name)  # or DBOS would store the result of each call to it

        self._workflow = run_chore

    def start(self) -> None:
        """Write the schedules, and give each chore a first turn now. Call this once DBOS is launched."""
        DBOS.apply_schedules(
            [
                {
                    "schedule_name": chore.name,
                    "schedule": chore.cron,
                    "workflow_fn": self._workflow,
                    "context": chore.name,
                    "queue_name": queue.CHORES,
                    "queue_partition_key": chore.name,
                }
                for chore in self._chores.values()
            ]
        )
        for name in self._chores:
            DBOS.trigger_schedule(name)

    def _run(self, name: str) -> None:
        try:
            self._chores[name].run()
        except ApiError as error:
            log.warning("The scheduled work %s failed, and will be tried again: %s", name, error.detail)
        except Exception:
            log.exception("The scheduled work %s failed, and will be tried again.", name)
