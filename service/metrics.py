"""Prometheus metrics. Each web worker writes its own mapped file; a scrape adds them up."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from models.data.frame import Label

# Label values are bounded in each process: later models and classes are counted as OTHER.
MAX_MODELS = 200
MAX_CLASSES = 30
OTHER = "(other)"
_METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"}

_REQUESTS = Counter("classifyd_requests", "HTTP requests.", ["method", "route", "status"], registry=None)
_LATENCY = Histogram(
    "classifyd_request_seconds",
    "Time from a request's headers to the end of its answer.",
    ["method", "route"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60),
    registry=None,
)
_ROWS = Counter("classifyd_predicted_rows", "Rows predicted.", ["model"], registry=None)
_CLASSES = Counter(
    "classifyd_predicted_classes", "Rows by predicted class.", ["model", "class"], registry=None
)
_named_models: set[str] = set()
# Writing a series is slow beside a one-row prediction, so those of one turn of the event loop go together.
_unwritten_requests: dict[tuple[str, str, int], list[float]] = {}


@cache
def _request_series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(method, route, status), _LATENCY.labels(method, route)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    """Call on the event loop."""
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
    """One model's series, looked up once."""

    def __init__(self, name: str, classes: Sequence[Label]) -> None:
        if len(_named_models) < MAX_MODELS:
            _named_models.add(name)
        name = name if name in _named_models else OTHER
        self._rows = _ROWS.labels(name)
        self._classes = [_class_series(name, str(label)[:60]) for label in classes]

    def count(self, predictions: np.ndarray) -> None:
        self._rows.inc(len(predictions))
        if not self._classes:
            return
        if len(predictions) == 1:
            self._classes[predictions[0]].inc()
            return
        for series, rows in zip(self._classes, np.bincount(predictions).tolist(), strict=False):
            series.inc(rows)


@cache
def _named_classes(model: str) -> set[str]:
    return set()


def _class_series(model: str, label: str) -> Counter:
    named = _named_classes(model)
    if model != OTHER and len(named) < MAX_CLASSES:
        named.add(label)
    return _CLASSES.labels(model, label if label in named else OTHER)


class _JobFigures:
    """Read from the database, so they cover every machine and are the same from each."""

    def __init__(self, statistics: dict[str, Any]) -> None:
        self._statistics = statistics

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("classifyd_jobs_queued", "Jobs waiting.", self._statistics["queued"])
        yield GaugeMetricFamily("classifyd_jobs_running", "Jobs running.", self._statistics["running"])
        for name, key, help in (
            ("classifyd_jobs_finished", "count", "Jobs that have ended."),
            ("classifyd_job_seconds", "seconds", "Their summed running time."),
        ):
            family = CounterMetricFamily(name, help, labels=["kind", "status"])
            for entry in self._statistics["finished"]:
                family.add_metric([entry["kind"], entry["status"]], entry[key])
            yield family


def exposition(job_statistics: dict[str, Any] | None) -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    if job_statistics:
        registry.register(_JobFigures(job_statistics))
    return generate_latest(registry)
