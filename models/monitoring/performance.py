"""How well a released model does: as its probabilities promise, as outcomes show, and beside a rival."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from models.data.frame import Frame, Label
from models.data.problem import Problem
from models.json_numbers import json_number
from models.selection.scoring.bootstrap import estimate, interval, resample
from models.selection.scoring.metrics import BY_NAME, CLASSIFICATION, SMALLEST_PROBABILITY
from models.selection.scoring.report import MetricValues, Scores, scores_of
from models.selection.scoring.scorecard import Answers, Scorecard, Truth

FEWEST_ROWS = 30  # for a verdict: the bootstrap's interval is too narrow on fewer


def expected_metrics(
    predictions: np.ndarray,
    probabilities: np.ndarray,
    positive: int | None,
    costs: Mapping[str, float] | None,
) -> MetricValues:
    """Return the metrics that these answers would score if their probabilities were true.

    Each row counts towards every class by its probability. Outcomes that fall short of this show that the
    relation between the columns and the target has changed, which no drift in the columns can reveal.
    """
    rows, classes = probabilities.shape
    chosen = probabilities[np.arange(rows), predictions]
    tally = {
        "rows": np.float64(rows),
        "actual": probabilities.sum(axis=0),
        "predicted": np.bincount(predictions, None, classes).astype(np.float64),
        "hits": np.bincount(predictions, chosen, classes),
        "correct": chosen.sum(),
        "log_loss": -np.sum(probabilities * np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))),
        "brier": (rows - np.sum(probabilities**2)) / (2 if classes == 2 else 1),
    }
    if positive is not None:
        auc, average_precision = _expected_ranking(probabilities[:, positive])
        tally |= {"roc_auc": rows * auc, "average_precision": rows * average_precision}
        if costs:
            prices = np.where(predictions == positive, costs["false_positive"], costs["false_negative"])
            tally["cost"] = prices @ (1 - chosen)
    return {
        name: json_number(metric(tally, positive))
        for name, metric in CLASSIFICATION.items()
        if tally.keys() >= set(metric.statistics)
    }


def _expected_ranking(probabilities: np.ndarray) -> tuple[np.float64, np.float64]:
    levels, rows = (values[::-1] for values in np.unique(probabilities, return_counts=True))
    members, others = levels * rows, (1 - levels) * rows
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
) -> Scores:
    """Score answers that were given earlier against their outcomes: indices into `classes`, or values."""
    rows = np.arange(len(outcomes))
    no_columns = Frame((), np.empty((len(rows), 0)), np.empty((len(rows), 0), np.int32))
    truth = Truth.of(
        Problem(no_columns, outcomes, classes, rows), rows, np.array([0, len(rows)]), positive, costs
    )
    card = (_Unranked if answers.probabilities is None else Scorecard)(truth, answers)
    return scores_of(truth, estimate([card], truth.metrics[0]))


class Verdict(NamedTuple):
    verdict: Literal["better", "worse", "undecided"]
    difference: float | None  # the challenger's metric less the champion's
    interval: list[float] | None
    challenger_score: float | None
    champion_score: float | None


def paired_verdict(challenger: Scorecard, champion: Scorecard, metric: str) -> Verdict:
    """Compare two models on the same rows. Each resample scores both, so the rows' own difficulty cancels."""
    measure, cards = BY_NAME[metric], (challenger, champion)
    scores = [card.score(metric) for card in cards]
    resampled = [measure(resample(card.tally([metric])), card.truth.positive) for card in cards]
    difference = scores[0] - scores[1]
    rows = challenger.truth.sample_size
    if ends := interval(difference, resampled[0] - resampled[1]):
        # Percentiles are too hopeful on few rows, so take the longer arm, and widen it as t does.
        reach = max(difference - ends[0], ends[1] - difference) * (1 + 2 / rows)
        ends = [difference - reach, difference + reach]
    verdict: Literal["better", "worse", "undecided"] = "undecided"
    rounding = 1e-12 * max(map(abs, scores))
    if ends and rows >= FEWEST_ROWS and (ends[0] > rounding or ends[1] < -rounding):
        verdict = "better" if measure.sign * difference > 0 else "worse"
    return Verdict(verdict, json_number(difference), ends, json_number(scores[0]), json_number(scores[1]))
