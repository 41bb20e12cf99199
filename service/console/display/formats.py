"""Values as the pages write them. Each function is a template filter."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np
import orjson

from service.console.display.wording import in_form_words
from service.jobs.client import JobSummary
from service.plots.labels import distinct_labels, shortened

_METRIC_TITLES = {"roc_auc": "ROC AUC", "f1": "F1", "rmse": "RMSE", "mae": "MAE", "r2": "R²", "mcc": "MCC"}
_LABEL_LENGTH = 60
_MOST_JOINED = 5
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
    whole, point, fraction = np.format_float_positional(
        abs(value), digits, fractional=False, trim="-"
    ).partition(".")
    return f"{'-' * (value < 0)}{int(whole):,}{point}{fraction}"


def effect(value: float, largest: float) -> str:
    """Write one of several signed amounts, to the decimals that give the largest of them three digits."""
    decimals = max(0, 2 - math.floor(math.log10(largest))) if largest > _ROUNDING_NOISE else 0
    rounded = round(value, decimals)
    return f"{rounded:+,.{decimals}f}" if rounded else "0"


def percent(share: float | None) -> str:
    if share is None:
        return "\N{EN DASH}"
    text = f"{100 * round(share, 3):.1f}".removesuffix(".0")
    if text == "0" and share > 0:
        return "<0.1%"
    return ">99.9%" if text == "100" and share < 1 else f"{text}%"


def plain(value: Any) -> str:
    """Write a label, a cell or a parameter as one would type it."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def brief(value: Any) -> str:
    """Write a name, a label or a cell for reading: as it was given, but cut if it is long."""
    return "(missing)" if value is None else shortened(plain(value), 2 * _LABEL_LENGTH)


def setting(value: Any) -> str:
    """Write a parameter or an option for reading. A number, which tuning may have chosen, is rounded."""
    return number(value) if type(value) in (int, float) else brief(value)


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


def listed(settings: Mapping[str, Any]) -> str:
    return "; ".join(f"{name} {setting(value)}" for name, value in settings.items() if value is not None)


def joined(names: Sequence[Any]) -> str:
    """Quote a few names, and count the rest."""
    words = [f"“{label}”" for label in labels(names[:_MOST_JOINED])]
    if len(names) > _MOST_JOINED:
        words.append(f"{len(names) - _MOST_JOINED:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def moment(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"


def duration(job: JobSummary) -> str:
    if not (job["started_at"] and job["finished_at"]):
        return ""
    elapsed = datetime.fromisoformat(job["finished_at"]) - datetime.fromisoformat(job["started_at"])
    return f"{elapsed.total_seconds():,.2f} s"


def metric(name: str) -> str:
    return _METRIC_TITLES.get(name, name.replace("_", " ").capitalize())


FILTERS: dict[str, Callable[..., Any]] = {
    style.__name__: style
    for style in (
        score, number, effect, percent, plain, brief, labels, rule, strongest_first, listed, joined, counted,
        moment, duration, metric, in_form_words,
    )
}  # fmt: skip
