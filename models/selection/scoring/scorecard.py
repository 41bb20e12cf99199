"""Held-out answers set against the truth, and summed by unit.

An *entry* is one row held out by one fold. A *unit* is a random bundle of rows or of groups, or a period of
time, which the bootstrap resamples as a whole.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.data.problem import Problem
from models.selection.randomness import generator
from models.selection.scoring.auc import rank
from models.selection.scoring.metrics import (
    BY_NAME,
    METRICS,
    NEED_PROBABILITIES,
    RANKING,
    SMALLEST_PROBABILITY,
    Tally,
    statistics_of,
)

MOST_UNITS = 512  # random bundles of rows resample like the rows themselves, at a cost that stays fixed
FEWEST_UNITS = 64
MOST_UNIT_CELLS = 65_536  # units times classes
MOST_PERIODS = 20  # long ones are nearly independent of each other, and so many still give an interval
FEWEST_PERIODS = 4


class Answers(NamedTuple):
    """One candidate's answer for every entry."""

    predictions: np.ndarray  # class indices, or values
    scores: np.ndarray | None = None  # (entries,) for the positive class, or (entries, classes)
    probabilities: np.ndarray | None = None

    @property
    def estimates(self) -> np.ndarray:
        """The probabilities, or regression's values."""
        return self.predictions if self.probabilities is None else self.probabilities


@dataclass(frozen=True)
class Truth:
    """The right answer for every entry, and the fold and the unit that it belongs to."""

    target: np.ndarray
    n_classes: int  # 0 for regression
    starts: np.ndarray  # of the folds
    units: np.ndarray  # a row's repeats share a unit, as do a group's rows
    sample_size: int  # distinct rows, groups or periods
    positive: int | None = None
    costs: Mapping[str, float] | None = None

    @classmethod
    def of(
        cls,
        problem: Problem,
        rows: np.ndarray,
        starts: np.ndarray,
        positive: int | None,
        costs: Mapping[str, float] | None = None,
    ) -> "Truth":
        n_classes = len(problem.classes or ())
        members = _independent_members(problem, rows)
        present = np.flatnonzero(np.bincount(members))
        count = min(MOST_UNITS, max(FEWEST_UNITS, MOST_UNIT_CELLS // max(n_classes, 1)))
        unit_of = np.empty(present[-1] + 1, np.int64)
        unit_of[present] = generator().permutation(len(present)) % count
        return cls(problem.target[rows], n_classes, starts, unit_of[members], len(present), positive, costs)

    @cached_property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def metrics(self) -> list[str]:
        names = METRICS["classification" if self.n_classes else "regression"]
        return [name for name in names if name != "cost" or self.costs]

    @cached_property
    def sums(self) -> dict[str, np.ndarray]:
        """The statistics that no prediction changes."""
        if self.n_classes:
            return {"rows": self.sum(None), "actual": self.count_classes(self.target)}
        deviation = self.target - np.median(self.target)  # centred, so that a huge offset costs no digits
        return {
            "rows": self.sum(None),
            "deviation": self.sum(deviation),
            "squared_deviation": self.sum(deviation**2),
        }

    def score_columns(self, entries: slice, width: int) -> np.ndarray:
        """Return the column of `ranking_scores` that speaks for each entry's class, or -1 if none does."""
        target = self.target[entries]
        if self.positive is None:
            return np.where(target < width, target, -1)
        return np.where(target == self.positive, 0, -1)

    def sum(self, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.units, values, self.unit_count).astype(np.float64)

    def count_classes(self, labels: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        cells = np.bincount(self.units * self.n_classes + labels, counted, self.unit_count * self.n_classes)
        return cells.reshape(self.unit_count, self.n_classes).astype(np.float64)


def periods_of(times: np.ndarray) -> np.ndarray:
    """Number stretches of time that hold about as many rows each. Equal times share a period."""
    earlier_rows = np.searchsorted(np.sort(times), times)
    return earlier_rows * MOST_PERIODS // len(times)


def _independent_members(problem: Problem, rows: np.ndarray) -> np.ndarray:
    """Number what these rows have that can count as independent: groups, periods, or else themselves."""
    if problem.groups is not None:
        return problem.groups[rows] - problem.groups.min()
    if problem.times is not None:
        periods = periods_of(problem.times[rows])
        if len(np.unique(periods)) >= FEWEST_PERIODS:
            return periods
    return rows


class Scorecard:
    """One candidate's statistics by unit, each worked out when first asked for."""

    def __init__(self, truth: Truth, answers: Answers) -> None:
        self.truth = truth
        self.answers = answers
        self._sums = dict(truth.sums)

    def __getitem__(self, statistic: str) -> np.ndarray:
        if statistic not in self._sums:
            self._sums[statistic] = self._sum(statistic)
        return self._sums[statistic]

    def tally(self, metrics: list[str] | None = None) -> Tally:
        """Return the statistics that these metrics need, by unit; by default, those of every metric."""
        return {statistic: self[statistic] for statistic in statistics_of(metrics or self.truth.metrics)}

    def score(self, metric: str) -> float:
        return float(BY_NAME[metric](total(self.tally([metric])), self.truth.positive))

    def by_fold(self, metrics: list[str]) -> Tally:
        sizes = np.diff(self.truth.starts)
        card = Scorecard(replace(self.truth, units=np.repeat(np.arange(len(sizes)), sizes)), self.answers)
        for name in set(metrics) & set(RANKING):
            card._sums[name] = self._rankings[0][:, RANKING.index(name)] * sizes
        return card.tally(metrics)

    def without_answers(self) -> "Scorecard":
        """Return a copy that has every statistic but no answers, and so takes next to no memory."""
        card = Scorecard(self.truth, Answers(np.empty(0)))
        card._sums.update(self.tally())
        return card

    def _sum(self, statistic: str) -> np.ndarray:
        truth, predictions = self.truth, self.answers.predictions
        if statistic in RANKING:
            return self._rankings[1][RANKING.index(statistic)]
        if statistic in NEED_PROBABILITIES:
            return truth.sum(self.row_losses(statistic))
        match statistic:
            case "predicted":
                return truth.count_classes(predictions)
            case "hits":
                return truth.count_classes(predictions, predictions == truth.target)
            case "correct":
                return truth.sum(predictions == truth.target)
            case "cost":
                return truth.sum(error_costs(truth, predictions))
            case "squared_error":
                return truth.sum((predictions - truth.target) ** 2)
            case _:
                return truth.sum(np.abs(predictions - truth.target))

    def row_losses(self, statistic: str) -> np.ndarray:
        return probability_losses(statistic, self.answers.probabilities, self.truth.target)

    def rank_fold(self, entries: slice) -> tuple[np.ndarray, np.ndarray]:
        """Return one fold's two ranking metrics, and its entries' influences on them."""
        scores = ranking_scores(self.answers, self.truth.positive)[entries]
        columns = self.truth.score_columns(entries, scores.shape[1])
        return rank(scores.__getitem__, [slice(None)], columns, scores[np.arange(len(scores)), columns])

    @cached_property
    def _rankings(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """The ranking metrics by fold, and for each, sums by unit that average to its mean over folds."""
        truth = self.truth
        values, influences = zip(
            *(self.rank_fold(slice(*ends)) for ends in pairwise(truth.starts)), strict=True
        )
        by_fold = np.array(values)
        influence = np.hstack(influences)
        defined = by_fold[~np.isnan(by_fold[:, 0])]
        if not len(defined):
            return by_fold, [np.full(truth.unit_count, np.nan)] * 2
        # An influence is on one fold's value. This makes it one on the mean over folds, times the entries.
        scale = len(truth.target) / len(defined)
        means = defined.mean(axis=0)
        return by_fold, [means[i] * self["rows"] + scale * truth.sum(influence[i]) for i in range(2)]


def probability_losses(statistic: str, probabilities: np.ndarray | None, target: np.ndarray) -> np.ndarray:
    """Return each row's log loss or Brier score. A class that has no column has probability 0."""
    if probabilities is None:
        return np.full(len(target), np.nan)
    width = probabilities.shape[1]
    right = probabilities.take(np.arange(len(target)) * width + target, mode="clip") * (target < width)
    if statistic == "log_loss":
        return -np.log(np.maximum(right, SMALLEST_PROBABILITY))
    if width == 2:
        return (1 - right) ** 2
    return np.einsum("ij,ij->i", probabilities, probabilities) - 2 * right + 1


def fitting_losses(estimates: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return each row's log loss if the estimates are probabilities, or its squared error if values."""
    return (
        (estimates - target) ** 2
        if estimates.ndim == 1
        else probability_losses("log_loss", estimates, target)
    )


def ranking_scores(answers: Answers, positive: int | None) -> np.ndarray:
    """Return what to rank entries by: one column for the positive class, or one per class."""
    scores, probabilities = answers.scores, answers.probabilities
    if positive is not None and scores is not None:
        return scores[:, None]  # unlike probabilities, these never round to a tie at 1
    if probabilities is not None:
        return probabilities if positive is None else probabilities[:, positive, None]
    assert scores is not None
    return scores


def error_costs(truth: Truth, predictions: np.ndarray | int) -> np.ndarray:
    assert truth.costs
    missed, false_alarm = truth.costs["false_negative"], truth.costs["false_positive"]
    return np.where(truth.target == truth.positive, missed, false_alarm) * (predictions != truth.target)


def total(tally: Tally) -> Tally:
    return {statistic: sums.sum(axis=0) for statistic, sums in tally.items()}
