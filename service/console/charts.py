"""Scores and health, laid out for the templates to draw. Places are percentages of a picture's sides."""

from datetime import datetime, timedelta
from typing import Any

from service.store.database.pages import Record

_PREFERRED_METRICS = ("accuracy", "rmse")
_FEWEST_PERIODS = 10  # on the time axis, or a new log's only bar would fill the picture


def health_charts(periods: list[Record], every: str, since: int, metric: str | None) -> dict[str, Any]:
    """Place each period on a time axis, and choose the metric to draw and the range of its axis.

    `since` is the time, in microseconds, from which the log was read. The axis is not padded beyond it.
    """
    if not periods:
        return {"periods": []}
    starts = [datetime.fromisoformat(period["start"]) for period in periods]
    end = datetime.fromisoformat(periods[-1]["end"])
    length = end - starts[-1]
    quiet_time = timedelta(seconds=starts[0].timestamp() - since / 1e6)
    padding = min(_FEWEST_PERIODS * length - (end - starts[0]), quiet_time)
    origin = starts[0] - max(padding, timedelta())
    time_format = "%Y-%m-%d %H:%M" if every == "hour" else "%Y-%m-%d"
    offered = _measured_metrics(periods)
    metric = next((name for name in (metric, *_PREFERRED_METRICS, *offered) if name in offered), None)
    placed = [
        {
            **period,
            "label": start.strftime(time_format),
            "left": 100 * ((start - origin) / (end - origin)),
            "width": 100 * (length / (end - origin)),
            "expected": (period["expected"] or {}).get(metric),
            "realised": (period["metrics"] or {}).get(metric),
            "interval": (period["intervals"] or {}).get(metric),
        }
        for period, start in zip(periods, starts, strict=True)
    ]
    scores = [
        score for each in placed for score in (each["expected"], each["realised"], *(each["interval"] or ()))
    ]
    return {
        "periods": placed,
        "origin": origin.strftime(time_format),
        "metric": metric,
        "offered": offered,
        "axis": axis_over(scores),
    }


def _measured_metrics(periods: list[Record]) -> list[str]:
    reports = [period[key] or {} for period in periods for key in ("metrics", "expected")]
    return list(dict.fromkeys(name for each in reports for name, value in each.items() if value is not None))


def axis_over(scores: list[float | None]) -> tuple[float, float]:
    """Return the two ends, never equal, of an axis that holds all the known scores."""
    known = [score for score in scores if score is not None] or [0]
    low, high = min(known), max(known)
    margin = 0.01 * max(abs(low), 1) if low == high else 0
    return low - margin, high + margin
