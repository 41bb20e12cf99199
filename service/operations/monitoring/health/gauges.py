"""What is watched without anyone's asking: the gauges for Prometheus, and the start and end of drift."""

from functools import partial
from typing import TypedDict

import numpy as np

from models.selection.scoring.report import MetricValues
from service.actor import SERVICE
from service.errors import unless_missing
from service.operations.monitoring.health.periods import Choice, Period, describe_periods
from service.operations.monitoring.health.survey import MOST_ROWS
from service.operations.monitoring.window import Window, with_window
from service.operations.serving.served_model import ServedModel
from service.store import Store, events
from service.store.prediction_log.catalogue import DAY, LogSettings, now
from service.store.prediction_log.retirement import has_versions
from service.store.registry.names import DEFAULT_ALIAS, parse_ref

_DRIFT_DAYS, _METRIC_DAYS = 1, 30  # that the gauges look back
_GAUGED_ROWS = MOST_ROWS * 4 // 5  # they stop at this many, short of health's limit as rows keep arriving
_FEWEST_ROWS_TO_END_DRIFT = 100  # on fewer, drift that goes on would seldom show


class Gauges(TypedDict, total=False):
    """A log's figures, by the names that `metrics` gives its gauges. What cannot be checked is absent."""

    drifted: dict[str, int]
    drifted_columns: int
    realised_metric: MetricValues
    expected_metric: MetricValues
    outcomes: int


def watch(store: Store, settings: LogSettings) -> Gauges:
    """Work out a log's gauges, and write an event if drift has begun or ended."""
    gauges: Gauges = {}
    day = _latest(store, settings, _DRIFT_DAYS)
    if day and day["drifted"] is not None:
        gauges["drifted"] = dict.fromkeys(day["drifted"], 1)
        gauges["drifted_columns"] = len(day["drifted"])
        _note_drift(store, settings.name, day)
    if month := _latest(store, settings, _METRIC_DAYS):
        gauges["realised_metric"] = month["metrics"] or {}
        gauges["expected_metric"] = month["expected"] or {}
        gauges["outcomes"] = month["outcomes"]
    return gauges


def _latest(store: Store, settings: LogSettings, days: int) -> Period | None:
    """Describe the last days as one period: of the version now in production, if that has answered."""
    since = max(now() - days * DAY, _start_of_latest(store, settings.name, _GAUGED_ROWS))
    edges = np.array([since, since + days * DAY])
    released = unless_missing(store.models.record, f"{settings.name}@{DEFAULT_ALIAS}")

    def describe(window: Window) -> Period | None:
        has_answered = released and any(segment.model == released["id"] for segment in window.segments)
        choice = Choice(released["version"] if released and has_answered else None)
        return next(iter(describe_periods(window, partial(ServedModel.load, store), edges, choice)), None)

    return with_window(store, settings, since, since + days * DAY, describe)


def _start_of_latest(store: Store, name: str, rows: int) -> int:
    """Return the earliest time after which the log holds no more than this many predictions."""
    for segment in sorted(store.log.segments(name), key=lambda segment: -segment.last_time):
        rows -= segment.rows if segment.kind == "predictions" else 0
        if rows < 0:
            return segment.last_time + 1
    return 0


def _note_drift(store: Store, name: str, day: Period) -> None:
    """Write an event if the day differs from what the last one said."""
    columns = day["drifted"] or []
    if not columns and day["rows"] < _FEWEST_ROWS_TO_END_DRIFT:
        return
    version = parse_ref(day["model"]).version
    assert version
    with store.writing() as connection:
        if has_versions(connection, name):  # the model may have been deleted while its rows were read
            events.record_drift(connection, SERVICE.name, name, version, columns)
