"""Prometheus metrics. Each web worker writes its own mapped file; a scrape adds them up."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from prometheus_client import Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from models.data.frame import Label
from models.errors import AnswerWarning

if TYPE_CHECKING:
    from service.jobs.client import JobStatistics

# Label values are bounded in each process: later versions and classes are counted as OTHER.
MAX_VERSIONS = 200
MAX_CLASSES = 30
OTHER = "(other)"
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

_REQUESTS = Counter("classifyd_requests", "HTTP requests.", ["method", "route", "status"], registry=None)
_LATENCY = Histogram(
    "classifyd_request_seconds",
    "Time from a request's headers to the end of its answer.",
    ["method", "route"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60),
    registry=None,
)
_VERSION = ["model", "version"]
_ROWS = Counter("classifyd_predicted_rows", "Rows predicted.", _VERSION, registry=None)
_CLASSES = Counter(
    "classifyd_predicted_classes", "Rows by predicted class.", [*_VERSION, "class"], registry=None
)
_WARNINGS = Counter(
    "classifyd_prediction_warnings", "Predictions that carried a warning.", [*_VERSION, "code"], registry=None
)
_UNLOGGED = Counter(
    "classifyd_unlogged_rows", "Rows answered though the log could not be written.", ["model"], registry=None
)
# The gauges that the log's maintenance works out: each one's help, and its label beside the model.
_LOG_GAUGES = {
    "classifyd_drifted": ("1 for each column that drifted in the last day's predictions.", "column"),
    "classifyd_drifted_columns": ("How many columns drifted in the last day's predictions.", None),
    "classifyd_realised_metric": ("Metrics over the last 30 days' predictions that have outcomes.", "metric"),
    "classifyd_expected_metric": ("The metrics that the last 30 days' probabilities imply.", "metric"),
    "classifyd_damaged_log_files": ("How many of the log's files were found damaged, and set aside.", None),
    "classifyd_outcomes": ("How many of the last 30 days' predictions have an outcome.", None),
}
_named_versions: set[tuple[str, str]] = set()
# Writing a series is slow beside a one-row prediction, so those of one turn of the event loop go together.
_unwritten_requests: dict[tuple[str, str, int], list[float]] = {}


@cache
def _request_series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _LATENCY.labels(method, route)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    """Count a request. Call this on the event loop."""
    if not _unwritten_requests:
        asyncio.get_running_loop().call_soon(_write_series)
    _unwritten_requests.setdefault((method, route, status), []).append(seconds)


def _write_series() -> None:
    requests = _unwritten_requests.copy()
    _unwritten_requests.clear()
    for (method, route, status), durations in requests.items():
        count, latency = _request_series(method if method in _METHODS else OTHER, route, status)
        count.inc(len(durations))
        for seconds in durations:
            latency.observe(seconds)


class PredictionCounter:
    """One version's series, which are looked up once."""

    def __init__(self, name: str, classes: Sequence[Label], version: int | str = "") -> None:
        labels = (name, str(version))
        if len(_named_versions) < MAX_VERSIONS:
            _named_versions.add(labels)
        is_named = labels in _named_versions
        self._labels = labels if is_named else (OTHER, OTHER)
        self._rows = _ROWS.labels(*self._labels)
        self._classes = [
            _CLASSES.labels(*self._labels, str(label)[:60] if is_named and at < MAX_CLASSES else OTHER)
            for at, label in enumerate(classes)
        ]

    def count(self, predictions: np.ndarray) -> None:
        """Count rows by their class indices. One that the model abstained from, -1, has no class."""
        self._rows.inc(len(predictions))
        if not self._classes:
            return
        if len(predictions) > 1:
            for series, rows in zip(self._classes, np.bincount(predictions + 1)[1:].tolist(), strict=False):
                series.inc(rows)
        elif len(predictions) and (index := predictions[0]) >= 0:
            self._classes[index].inc()

    def count_warnings(self, warnings: Iterable[AnswerWarning]) -> None:
        for code in {warning.code for warning in warnings}:
            _WARNINGS.labels(*self._labels, code).inc()


def count_unlogged(name: str, rows: int) -> None:
    _UNLOGGED.labels(name).inc(rows)


def _job_families(statistics: "JobStatistics") -> Iterator[Metric]:
    yield GaugeMetricFamily("classifyd_jobs_queued", "Jobs waiting.", statistics["queued"])
    yield GaugeMetricFamily("classifyd_jobs_running", "Jobs running.", statistics["running"])
    labels = ["kind", "status"]
    counts = CounterMetricFamily("classifyd_jobs_finished", "Jobs that have ended.", labels=labels)
    seconds = CounterMetricFamily("classifyd_job_seconds", "Their summed running time.", labels=labels)
    for total in statistics["finished"]:
        counts.add_metric([total["kind"], total["status"]], total["count"])
        seconds.add_metric([total["kind"], total["status"]], total["seconds"])
    yield counts
    yield seconds


def _log_families(gauges: Mapping[str, Mapping[str, Any]]) -> Iterator[Metric]:
    for name, (help, label) in _LOG_GAUGES.items():
        key = name.removeprefix("classifyd_")
        family = GaugeMetricFamily(name, help, labels=["model", label] if label else ["model"])
        for model, figures in gauges.items():
            for part, value in figures.get(key, {}).items() if label else [("", figures.get(key))]:
                if value is not None:
                    family.add_metric([model, part] if label else [model], value)
        yield family


class _Families(list[Metric]):
    def collect(self) -> list[Metric]:
        return self


def exposition(
    job_statistics: "JobStatistics | None",
    log_gauges: Mapping[str, Mapping[str, Any]] | None = None,
    prefix: str = "",
) -> bytes:
    """Return this machine's counters, and the figures from the database, which cover every machine.

    With a `prefix`, return only the series of the models whose names start so.
    """
    families = _Families(MultiProcessCollector(None).collect())
    families += _job_families(job_statistics) if job_statistics else []
    families += _log_families(log_gauges) if log_gauges else []
    for family in families:
        family.samples = [each for each in family.samples if each.labels.get("model", "").startswith(prefix)]
    return generate_latest(families)
