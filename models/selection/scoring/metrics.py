"""Every metric, as a formula over sums. Sums can be re-weighted, which is all that a bootstrap needs.

A *tally* maps a statistic's name to its sums, with any leading axes (folds, resamples). `actual`,
`predicted` and `hits` have a last axis of classes. An undefined metric is NaN.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

Tally = Mapping[str, np.ndarray]
Formula = Callable[[Tally, int | None], np.ndarray]  # also takes the positive class, if there are two classes

SMALLEST_PROBABILITY = 1e-15
RANKING = ("roc_auc", "average_precision")
NEED_PROBABILITIES = ("log_loss", "brier")


@dataclass(frozen=True)
class Metric:
    statistics: tuple[str, ...]
    formula: Formula
    sign: int = 1  # -1 where lower is better

    def __call__(self, tally: Tally, positive: int | None) -> np.ndarray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.formula(tally, positive)

    def merit(self, values: np.ndarray) -> np.ndarray:
        """Return the values turned so that more is better, and undefined is worst."""
        return np.where(np.isnan(values), -np.inf, self.sign * values)


def _mean(statistic: str, sign: int = 1, at_most: float = np.inf) -> Metric:
    return Metric(
        ("rows", statistic),
        lambda tally, _: np.minimum(np.maximum(tally[statistic] / tally["rows"], 0), at_most),
        sign,
    )


def class_figures(tally: Tally, name: str) -> np.ndarray:
    """Return each class's precision, recall or f1."""
    if name == "f1":
        return 2 * tally["hits"] / (tally["actual"] + tally["predicted"])
    return tally["hits"] / tally["predicted" if name == "precision" else "actual"]


def _macro(figures: np.ndarray, counted: np.ndarray) -> np.ndarray:
    return np.fmax(figures, 0).sum(-1) / (counted > 0).sum(-1)


def _by_class(name: str) -> Metric:
    """Make a metric of the positive class's figure, or else the mean over the classes that appear."""

    def formula(tally: Tally, positive: int | None) -> np.ndarray:
        figures = class_figures(tally, name)
        if positive is None:
            return _macro(figures, tally["actual"] + tally["predicted"])
        return figures[..., positive]

    return Metric(("actual", "predicted", "hits"), formula)


def _balanced_accuracy(tally: Tally, _: int | None) -> np.ndarray:
    return _macro(class_figures(tally, "recall"), tally["actual"])


def _matthews(tally: Tally, _: int | None) -> np.ndarray:
    actual, predicted = tally["actual"], tally["predicted"]
    covariance = tally["hits"].sum(-1) * actual.sum(-1) - (actual * predicted).sum(-1)
    spreads = [counts.sum(-1) ** 2 - (counts**2).sum(-1) for counts in (actual, predicted)]
    scale = np.sqrt(spreads[0] * spreads[1])
    return np.where(scale > 0, np.clip(covariance / scale, -1, 1), np.nan)


def _r2(tally: Tally, _: int | None) -> np.ndarray:
    spread = tally["squared_deviation"] - tally["deviation"] ** 2 / tally["rows"]
    varies = spread > 1e-12 * tally["squared_deviation"]
    return np.where(varies, 1 - tally["squared_error"] / spread, np.nan)


CLASSIFICATION = {
    "accuracy": _mean("correct", at_most=1),
    "balanced_accuracy": Metric(("actual", "hits"), _balanced_accuracy),
    "precision": _by_class("precision"),
    "recall": _by_class("recall"),
    "f1": _by_class("f1"),
    "mcc": Metric(("actual", "predicted", "hits"), _matthews),
    "roc_auc": _mean("roc_auc", at_most=1),
    "average_precision": _mean("average_precision", at_most=1),
    "log_loss": _mean("log_loss", sign=-1),
    "brier": _mean("brier", sign=-1),
    "cost": _mean("cost", sign=-1),
}
REGRESSION = {
    "rmse": Metric(
        ("rows", "squared_error"), lambda tally, _: np.sqrt(tally["squared_error"] / tally["rows"]), sign=-1
    ),
    "mae": _mean("absolute_error", sign=-1),
    "r2": Metric(("rows", "squared_error", "deviation", "squared_deviation"), _r2),
}
BY_NAME = CLASSIFICATION | REGRESSION
METRICS = {"classification": tuple(CLASSIFICATION), "regression": tuple(REGRESSION)}  # the default first


def statistics_of(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(statistic for name in names for statistic in BY_NAME[name].statistics))
