"""What monitoring does in a compute process: its kinds of job, and the regular maintenance of the logs."""

import logging
from functools import partial
from typing import Any

from service.errors import ApiError
from service.jobs import JobContext
from service.operations.monitoring.challenge import run_challenge
from service.operations.monitoring.health.gauges import Gauges, watch
from service.operations.monitoring.labelled import dataset_from_log
from service.operations.monitoring.outcomes import add_outcomes
from service.store.prediction_log import segments, upkeep
from service.store.prediction_log.catalogue import now
from service.store.prediction_log.sealing import seal_closed

log = logging.getLogger(__name__)


def maintain_logs(context: JobContext, _request: dict[str, Any]) -> None:
    """Delete what has expired, merge small segments, and work out the gauges for Prometheus."""
    store = context.store
    seal_closed(store)
    for settings in store.log.claim_maintenance():
        started = now()
        name = settings.name
        gauges: Gauges = {}
        try:
            segments.retrying(partial(upkeep.tidy, store, settings))
            gauges = watch(store, settings) if settings.is_on else {}
        except ApiError as error:  # which must not keep the other logs from their turn
            log.warning("The maintenance of the prediction log of %s failed: %s", name, error.detail)
        store.log.note_maintenance(name, started, gauges)


HANDLERS = {
    "outcomes": add_outcomes,
    "log-dataset": dataset_from_log,
    "challenge": run_challenge,
    "maintain-logs": maintain_logs,
}
