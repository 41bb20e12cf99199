"""Values as the pages write them. Each function is a template filter."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import numpy as np
import orjson

from service.console.wording import in_form_words
from service.plots.labels import distinct_labels, shortened

_METRIC_TITLES = {"roc_auc": "ROC AUC", "f1": "F1", "rmse": "RMSE", "mae": "MAE", "r2": "R²", "mcc": "MCC"}
_LABEL_LENGTH = 60
_ROUNDING_NOISE = 1e-12
_LONG_THRESHOLD = re.compile(r"(?<=[=>] )-?\d+\.\d{5,}(e[-+]\d+)?")


def score(value: float | None) -> str:
    """Round a computed number to about four digits, in a form that lines up in a column."""
    if value is None:
        return "\N{EN DASH}"
    if abs(value) < _ROUNDING_NOISE:
        return "0"
    if abs(value) < 0.001 or abs(value) >= 1e15:
        return number(value, 2)
    decimals = max(0, 4 - len(str(int(abs(value)))))
    return f"{value:,.{decimals}f}"


def number(value: float, digits: int = 4) -> str:
    """Round a number to its whole digits or a few significant ones. Only a vast or tiny one gets an `e`."""
    if value and not _ROUNDING_NOISE <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    if abs(value) >= 10**digits:
        return f"{value:,.0f}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def plain(value: Any) -> str:
    """Write a label, a cell or a parameter as one would type it."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def brief(value: Any) -> str:
    """Write a label, a cell or a parameter for reading: rounded, and cut if it is long."""
    if value is None:
        return "(missing)"
    return number(value) if isinstance(value, float) else shortened(plain(value), 2 * _LABEL_LENGTH)


def labels(names: Iterable[Any]) -> list[str]:
    """Shorten names that are shown together, in such a way that they can still be told apart."""
    texts = [plain(name) for name in names]
    label_of = distinct_labels(texts, _LABEL_LENGTH)
    return [label_of[text] for text in texts]


def rule(text: str) -> str:
    """Round the threshold in a step of a tree."""
    return _LONG_THRESHOLD.sub(lambda found: number(float(found[0]), 6), text)


def strongest_first(amounts: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(amounts.items(), key=lambda item: -abs(item[1]))


def listed(params: dict[str, Any]) -> str:
    return ", ".join(f"{name} {brief(value)}" for name, value in params.items() if value is not None)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def moment(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"


def duration(job: dict[str, Any]) -> str:
    if not (job["started_at"] and job["finished_at"]):
        return ""
    elapsed = datetime.fromisoformat(job["finished_at"]) - datetime.fromisoformat(job["started_at"])
    return f"{elapsed.total_seconds():,.2f} s"


def metric(name: str) -> str:
    return _METRIC_TITLES.get(name, name.replace("_", " ").capitalize())


_STYLES = score, number, percent, plain, brief, labels, rule, listed, counted, moment, duration, metric
FILTERS: dict[str, Any] = {style.__name__: style for style in (*_STYLES, strongest_first, in_form_words)}
