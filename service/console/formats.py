"""Values as the pages write them."""

from datetime import datetime
from typing import Any

import orjson

_METRIC_TITLES = {"roc_auc": "ROC AUC", "f1": "F1", "rmse": "RMSE", "mae": "MAE", "r2": "R²", "mcc": "MCC"}


def score(value: float | None) -> str:
    if value is None:
        return "\N{EN DASH}"
    if value and not 0.001 <= abs(value) < 1e9:
        return f"{value:.3g}"
    decimals = max(0, 4 - len(str(int(abs(value)))))
    return f"{value:,.{decimals}f}"


def plain(value: Any) -> str:
    """A label, a cell or a parameter, as one would type it."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def listed(params: dict[str, Any]) -> str:
    return ", ".join(
        f"{name} {f'{value:.4g}' if isinstance(value, float) else plain(value)}"
        for name, value in params.items()
        if value is not None
    )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def moment(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"


def duration(job: dict[str, Any]) -> str:
    if not (job["started_at"] and job["finished_at"]):
        return ""
    elapsed = datetime.fromisoformat(job["finished_at"]) - datetime.fromisoformat(job["started_at"])
    return f"{elapsed.total_seconds():,.2f} s"


def metric(name: str) -> str:
    return _METRIC_TITLES.get(name, name.replace("_", " ").capitalize())


FILTERS = {style.__name__: style for style in (score, plain, listed, counted, moment, duration, metric)}
