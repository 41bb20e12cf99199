"""How well a released model does: as its probabilities promise, and as outcomes show."""

from collections.abc import Mapping, Sequence

import numpy as np

from models.data.frame import Frame, Label
from models.data.problem import Problem
from models.json_numbers import json_number
from models.monitoring.reliability import Reliability
from models.monitoring.verdicts import Regrouped
from models.selection.scoring.bootstrap import estimate
from models.selection.scoring.metrics import CLASSIFICATION, SMALLEST_PROBABILITY
from models.selection.scoring.report import MetricValues, Scores, scores_of
from models.selection.scoring.scorecard import Answers, Scorecard, Truth

SHORTFALL = 0.05  # of AUC or accuracy, that is worth acting on
_FEWEST_OUTCOMES = 30


def expected_metrics(
    predictions: np.ndarray,
    probabilities: np.ndarray,
    positive: int | None,
    costs: Mapping[str, float] | None,
    reliability: Reliability,
) -> MetricValues:
    """Return the metrics that these answers would score if the model were as reliable as in validation.

    Each row counts towards every class by its chance. Outcomes that fall short of this show that the
    relation between the columns and the target has changed, which no drift in the columns can reveal.
    """
    rows, classes = probabilities.shape
    chances = reliability.chances(probabilities)
    chosen = chances[np.arange(rows), predictions]
    tally = {
        "rows": np.float64(rows),
        "actual": chances.sum(axis=0),
        "predicted": np.bincount(predictions, None, classes).astype(np.float64),
        "hits": np.bincount(predictions, chosen, classes),
        "correct": chosen.sum(),
        "log_loss": -np.sum(chances * np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))),
        "brier": (rows + np.sum(probabilities * (probabilities - 2 * chances))) / (2 if classes == 2 else 1),
    }
    if positive is not None:
        auc, average_precision = _expected_ranking(probabilities[:, positive], chances[:, positive])
        tally |= {"roc_auc": rows * auc, "average_precision": rows * average_precision}
        if costs:
            prices = np.where(predictions == positive, costs["false_positive"], costs["false_negative"])
            tally["cost"] = prices @ (1 - chosen)
    return {
        name: json_number(metric(tally, positive))
        for name, metric in CLASSIFICATION.items()
        if tally.keys() >= set(metric.statistics)
    }


def _expected_ranking(probabilities: np.ndarray, chances: np.ndarray) -> tuple[np.float64, np.float64]:
    """Return the AUC and the average precision of ranking by `probabilities` rows that have these chances."""
    _, ranks, rows = np.unique(-probabilities, return_inverse=True, return_counts=True)
    members = np.bincount(ranks, chances)
    others = rows - members
    found = np.cumsum(members)
    with np.errstate(invalid="ignore", divide="ignore"):
        auc = others @ (found - members / 2) / (found[-1] * others.sum())
        return auc, members @ (found / np.cumsum(rows)) / found[-1]


class _Unranked(Scorecard):
    """The scorecard of labels that came without probabilities, which have no ranking metrics."""

    def rank_fold(self, entries: slice) -> tuple[np.ndarray, np.ndarray]:
        return np.full(2, np.nan), np.zeros((2, len(self.truth.target)))


def realised_metrics(
    answers: Answers,
    outcomes: np.ndarray,
    classes: tuple[Label, ...] | None,
    positive: int | None,
    costs: Mapping[str, float] | None,
    groupings: Sequence[np.ndarray] = (),
) -> Scores:
    """Score answers that were given earlier against their outcomes: indices into `classes`, or values.

    Each interval covers what resampling the rows gives, and what resampling by each grouping does.
    """
    rows = np.arange(len(outcomes))
    no_columns = Frame((), np.empty((len(rows), 0)), np.empty((len(rows), 0), np.int32))
    truth = Truth.of(
        Problem(no_columns, outcomes, classes, rows), rows, np.array([0, len(rows)]), positive, costs
    )
    card = (_Unranked if answers.probabilities is None else Scorecard)(truth, answers)

    def scored(resampled: Scorecard) -> Scores:
        return scores_of(resampled.truth, estimate([resampled], truth.metrics[0]))

    scores = scored(card)
    for groups in groupings:
        for name, ends in scored(Regrouped(card, groups))["intervals"].items():
            if ends and (so_far := scores["intervals"][name]):
                scores["intervals"][name] = [min(ends[0], so_far[0]), max(ends[1], so_far[1])]
    return scores


def falls_short(expected: MetricValues, realised: Scores, outcomes: int) -> bool | None:
    """Tell whether outcomes fall short of what was expected of the same rows, beyond chance and materially.

    Two classes are judged by AUC, and more by accuracy. Return None where too little is known to tell.
    """
    metric = "roc_auc" if "roc_auc" in expected else "accuracy"
    promised = expected[metric]
    found = realised["metrics"][metric]
    ends = realised["intervals"][metric]
    if promised is None or found is None or ends is None or outcomes < _FEWEST_OUTCOMES:
        return None
    return promised > max(found + SHORTFALL, ends[1])
