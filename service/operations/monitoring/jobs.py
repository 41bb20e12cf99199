"""What monitoring does in a compute process: its kinds of job, and the regular maintenance of the logs."""

import logging
from functools import partial
from typing import Any

from service.errors import ApiError
from service.jobs import JobContext
from service.operations.monitoring.challenge import challenge
from service.operations.monitoring.health import MOST_ROWS, describe_periods
from service.operations.monitoring.outcomes import add_outcomes, dataset_from_log
from service.operations.monitoring.window import with_window
from service.operations.serving.served_model import ServedModel
from service.store import Store
from service.store.database.pages import Record
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import DAY, LogSettings, now
from service.store.prediction_log.journal import seal_closed

log = logging.getLogger(__name__)

_DRIFT_DAYS, _METRIC_DAYS = 1, 30  # that the gauges look back
_GAUGED_ROWS = MOST_ROWS * 4 // 5  # they stop at this many, short of health's limit as rows keep arriving


def maintain_logs(context: JobContext, _request: dict[str, Any]) -> None:
    """Delete what has expired, merge small segments, and work out the gauges for Prometheus."""
    store = context.store
    seal_closed(store)
    for settings in store.log.claim_maintenance():
        started, name, gauges = now(), settings.name, {}
        try:
            segments.retrying(partial(segments.tidy, store, settings))
            gauges = _gauges(store, settings) if settings.is_on else {}
        except ApiError as error:  # which must not keep the other logs from their turn
            log.warning("The maintenance of the prediction log of %s failed: %s", name, error.detail)
        store.log.note_maintenance(name, started, gauges)


def _start_of_latest(store: Store, name: str, rows: int) -> int:
    """Return the earliest time after which the log holds no more than this many predictions."""
    for segment in sorted(store.log.segments(name), key=lambda segment: -segment.last_time):
        rows -= segment.rows if segment.kind == "predictions" else 0
        if rows < 0:
            return segment.last_time + 1
    return 0


def _gauges(store: Store, settings: LogSettings) -> Record:
    """Work out the log's figures for Prometheus, by the names that `metrics` gives its gauges."""
    earliest, load = _start_of_latest(store, settings.name, _GAUGED_ROWS), partial(ServedModel.load, store)

    def last(days: int) -> list[Record]:
        since = max(now() - days * DAY, earliest)
        periods = partial(describe_periods, load=load, origin=since, length=days * DAY)
        return with_window(store, settings, since, since + days * DAY, periods)

    gauges: Record = {}
    for period in last(_DRIFT_DAYS):
        gauges |= {"drifted": dict.fromkeys(period["drifted"], 1), "drifted_columns": len(period["drifted"])}
    for period in last(_METRIC_DAYS):
        gauges |= {"realised_metric": period["metrics"] or {}, "expected_metric": period["expected"] or {}}
        gauges["outcomes"] = period["outcomes"]
    return gauges


HANDLERS = {
    "outcomes": add_outcomes,
    "log-dataset": dataset_from_log,
    "challenge": challenge,
    "maintain-logs": maintain_logs,
}
