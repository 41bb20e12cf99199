"""A model's health, laid out for the templates to draw. Places are percentages of a picture's sides."""

from datetime import datetime
from typing import Any

from service.store.database.pages import Record

_PREFERRED_METRICS = ("accuracy", "rmse")


def health_charts(periods: list[Record], every: str, metric: str | None) -> dict[str, Any]:
    """Place each period on a time axis, and choose the metric to draw and the range of its axis."""
    if not periods:
        return {"periods": []}
    first, end = (datetime.fromisoformat(time) for time in (periods[0]["start"], periods[-1]["end"]))
    offered = list(
        dict.fromkeys(
            name
            for period in periods
            for key in ("metrics", "expected")
            for name, value in (period[key] or {}).items()
            if value is not None
        )
    )
    metric = next((name for name in (metric, *_PREFERRED_METRICS, *offered) if name in offered), None)
    placed: list[Record] = []
    for period in periods:
        start, stop = datetime.fromisoformat(period["start"]), datetime.fromisoformat(period["end"])
        place = {
            "label": f"{start:%Y-%m-%d %H:%M}" if every == "hour" else f"{start:%Y-%m-%d}",
            "left": 100 * ((start - first) / (end - first)),
            "width": 100 * ((stop - start) / (end - first)),
        }
        scores = {key: (period[key] or {}).get(metric) for key in ("expected", "metrics", "intervals")}
        placed.append(period | place | scores)
    values = [
        value
        for period in placed
        for value in (period["expected"], period["metrics"], *(period["intervals"] or ()))
        if value is not None
    ] or [0]
    low, high = min(values), max(values)
    margin = 0.01 * (low == high)
    return {"periods": placed, "metric": metric, "offered": offered, "axis": (low - margin, high + margin)}
