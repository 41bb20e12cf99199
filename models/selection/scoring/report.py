"""Scorecards as the JSON values that cross-validate and evaluate answer with."""

from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict

import numpy as np

from models.data.frame import Label
from models.json_numbers import json_number, json_numbers
from models.selection.scoring.bootstrap import TAIL, Estimate, interval
from models.selection.scoring.cut_offs import CutOffs, OperatingPoint
from models.selection.scoring.metrics import BY_NAME, Tally, class_figures
from models.selection.scoring.scorecard import Scorecard, Truth, error_costs, total

MetricValues = dict[str, float | None]  # None where a metric is undefined
ClassFigures = TypedDict(
    "ClassFigures",
    {"class": Label, "support": int, "precision": float | None, "recall": float | None, "f1": float | None},
)


class FoldResult(TypedDict):
    size: int
    metrics: MetricValues


class Scores(TypedDict):
    metrics: MetricValues
    intervals: Annotated[dict[str, list[float] | None], "95%, by metric."]
    baseline: Annotated[MetricValues, "The metrics of always giving the commonest class, or the mean."]


class Summary(Scores):
    classes: Annotated[list[Label] | None, "Sorted; null for regression."]
    positive: Label | None
    confusion_matrix: Annotated[list[list[int]] | None, "Rows true, columns predicted."]
    per_class: list[ClassFigures] | None
    operating_points: NotRequired[
        Annotated[list[OperatingPoint] | None, "Two classes: what thresholds give. Absent before 0.3.0."]
    ]


def scores_of(truth: Truth, estimate: Estimate) -> Scores:
    values = _values(total(estimate.by_unit), truth)
    intervals = {
        name: interval(value, BY_NAME[name](estimate.by_resample, truth.positive))
        for name, value in values.items()
    }
    if intervals.get("accuracy") == [1.0, 1.0]:
        # Resampling cannot find a mistake that was never made, so give the exact binomial bound.
        intervals["accuracy"] = [TAIL ** (1 / truth.sample_size), 1.0]
    return {
        "metrics": {name: json_number(value) for name, value in values.items()},
        "intervals": intervals,
        "baseline": {name: json_number(value) for name, value in _values(_baseline(truth), truth).items()},
    }


def summarise(card: Scorecard, estimate: Estimate, classes: Sequence[Label] | None) -> Summary:
    """Take the metrics and their intervals from `estimate`, and the counts from `card`."""
    truth, (predictions, _, probabilities) = card.truth, card.answers
    summary: Summary = {
        **scores_of(truth, estimate),
        "classes": None,
        "positive": None,
        "confusion_matrix": None,
        "per_class": None,
        "operating_points": None,
    }
    if classes is None:
        return summary
    cells = np.bincount(truth.target * len(classes) + predictions, None, len(classes) ** 2)
    summary["classes"] = list(classes)
    summary["confusion_matrix"] = cells.reshape(len(classes), -1).tolist()
    summary["per_class"] = _per_class(total(card.tally(["f1"])), classes)
    if truth.positive is not None:
        summary["positive"] = classes[truth.positive]
        if probabilities is not None and (is_positive := truth.target == truth.positive).any():
            cut_offs = CutOffs.of(probabilities[:, truth.positive], is_positive)
            summary["operating_points"] = cut_offs.operating_points()
    return summary


def fold_results(card: Scorecard, metrics: list[str]) -> list[FoldResult]:
    tally = card.by_fold(metrics)
    columns = [json_numbers(BY_NAME[name](tally, card.truth.positive)) for name in metrics]
    return [
        {"size": size, "metrics": dict(zip(metrics, values, strict=True))}
        for size, *values in zip(np.diff(card.truth.starts).tolist(), *columns, strict=True)
    ]


def _values(totals: Tally, truth: Truth) -> dict[str, float]:
    return {name: float(BY_NAME[name](totals, truth.positive)) for name in truth.metrics}


def _per_class(totals: Tally, classes: Sequence[Label]) -> list[ClassFigures]:
    with np.errstate(invalid="ignore"):
        columns = [json_numbers(class_figures(totals, name)) for name in ("precision", "recall", "f1")]
    return [
        {"class": label, "support": int(support), "precision": precision, "recall": recall, "f1": f1}
        for label, support, precision, recall, f1 in zip(classes, totals["actual"], *columns, strict=True)
    ]


def _baseline(truth: Truth) -> Tally:
    """Return the totals of always giving the mean, or the commonest class and the classes' shares."""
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
        brier=rows * (1 - shares @ shares) / (1 if truth.positive is None else 2),
    )
    if truth.costs:
        totals["cost"] = error_costs(truth, actual.argmax()).sum()
    return totals
