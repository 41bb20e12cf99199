"""Scorecards as the JSON values that cross-validate and evaluate answer with."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from models.data.frame import Label
from models.json_numbers import json_number, json_numbers
from models.selection.scoring.bootstrap import TAIL, Estimate, interval
from models.selection.scoring.metrics import BY_NAME, Tally, class_figures
from models.selection.scoring.scorecard import Scorecard, Truth, error_costs, total


def summarise(card: Scorecard, estimate: Estimate, classes: Sequence[Label] | None) -> dict[str, Any]:
    """Metrics and intervals from `estimate`; counts from `card`."""
    truth = card.truth
    values = _values(total(estimate.by_unit), truth)
    intervals = {
        name: interval(value, BY_NAME[name](estimate.by_resample, truth.positive))
        for name, value in values.items()
    }
    if intervals.get("accuracy") == [1.0, 1.0]:
        # Resampling cannot find a mistake that was never made, so give the exact binomial bound.
        intervals["accuracy"] = [TAIL ** (1 / truth.sample_size), 1.0]
    summary: dict[str, Any] = {
        "metrics": {name: json_number(value) for name, value in values.items()},
        "intervals": intervals,
        "baseline": {name: json_number(value) for name, value in _values(_baseline(truth), truth).items()},
        "classes": None,
        "positive": None,
        "confusion_matrix": None,
        "per_class": None,
    }
    if classes is not None:
        cells = np.bincount(truth.target * len(classes) + card.answers.predictions, None, len(classes) ** 2)
        summary.update(
            classes=list(classes),
            positive=None if truth.positive is None else classes[truth.positive],
            confusion_matrix=cells.reshape(len(classes), -1).tolist(),
            per_class=_per_class(total(card.tally(["f1"])), classes),
        )
    return summary


def fold_results(card: Scorecard, metrics: list[str]) -> list[dict[str, Any]]:
    tally = card.by_fold(metrics)
    columns = [json_numbers(BY_NAME[name](tally, card.truth.positive)) for name in metrics]
    return [
        {"size": size, "metrics": dict(zip(metrics, values, strict=True))}
        for size, *values in zip(np.diff(card.truth.starts).tolist(), *columns, strict=True)
    ]


def _values(totals: Tally, truth: Truth) -> dict[str, float]:
    return {name: float(BY_NAME[name](totals, truth.positive)) for name in truth.metrics}


def _per_class(totals: Tally, classes: Sequence[Label]) -> list[dict[str, Any]]:
    names = ("precision", "recall", "f1")
    with np.errstate(invalid="ignore"):
        columns = [json_numbers(class_figures(totals, name)) for name in names]
    return [
        {"class": label, "support": int(support), **dict(zip(names, figures, strict=True))}
        for label, support, *figures in zip(classes, totals["actual"], *columns, strict=True)
    ]


def _baseline(truth: Truth) -> Tally:
    """The totals of always giving the mean, or the commonest class with the class shares as probabilities."""
    totals: dict[str, Any] = dict(total(truth.sums))
    rows = totals["rows"]
    if not truth.n_classes:
        errors = truth.target - np.median(truth.target) - totals["deviation"] / rows
        return totals | {"squared_error": errors @ errors, "absolute_error": np.abs(errors).sum()}
    actual = totals["actual"]
    commonest = np.arange(truth.n_classes) == actual.argmax()
    shares = actual[actual > 0] / rows
    rankable = rows if len(shares) > 1 else np.nan
    prevalence = shares.mean() if truth.positive is None else actual[truth.positive] / rows
    totals.update(
        predicted=rows * commonest,
        hits=actual * commonest,
        correct=actual.max(),
        roc_auc=rankable * np.float64(0.5),
        average_precision=rankable * prevalence,
        log_loss=rows * (shares @ np.log(1 / shares)),
        brier=rows * (1 - shares @ shares) / (2 if truth.n_classes == 2 else 1),
    )
    if truth.costs:
        totals["cost"] = error_costs(truth, actual.argmax()).sum()
    return totals
