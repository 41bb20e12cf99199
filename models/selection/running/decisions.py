"""Learns from out-of-fold answers how scores become labels: the calibration, and a goal's threshold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.data.problem import Recipe
from models.numerics.runtime.deadline import check_deadline
from models.pipeline import Calibration, Fitted, Rule
from models.pipeline.decision import threshold_goal
from models.selection.planning.study import Study
from models.selection.running.out_of_fold import Entries
from models.selection.running.sigmoids import fit_sigmoid
from models.selection.scoring.cut_offs import CutOffs
from models.selection.scoring.scorecard import Answers

MOST_BLOCKS = 10  # many small folds are gathered into this many blocks


class Decision(NamedTuple):
    calibration: Calibration | None
    rule: Rule

    def given_to(self, fitted: Fitted) -> Fitted:
        return replace(fitted, calibration=self.calibration, rule=self.rule)

    def apply(self, answers: Answers, entries: Entries) -> None:
        """Overwrite these entries' probabilities, and their labels with those that follow from them."""
        assert answers.probabilities is not None
        if self.calibration is not None:
            assert answers.scores is not None
            answers.probabilities[entries] = self.calibration.probabilities(answers.scores[entries])
        answers.predictions[entries] = self.rule.decide(Outputs(probabilities=answers.probabilities[entries]))


def learns_decision(recipe: Recipe) -> bool:
    """Return whether the recipe's model is incomplete until it has out-of-fold answers."""
    return recipe.calibrate or threshold_goal(recipe) is not None


def fit_decision(
    study: Study, answers: Answers, entries: Entries | None = None, must_reach: bool = True
) -> Decision:
    """Learn from these entries; by default from the first repeat's, in which each row counts once."""
    entries = study.folds.first_repeat if entries is None else entries
    calibration = _fit_calibration(study, answers, entries) if study.recipe.calibrate else None
    if (goal := threshold_goal(study.recipe)) is None:
        return Decision(calibration, study.rule)
    assert answers.probabilities is not None
    probabilities, positive = answers.probabilities[entries], study.rule.positive
    if calibration is not None and answers.scores is not None:
        probabilities = calibration.probabilities(answers.scores[entries])
    cut_offs = CutOffs.of(probabilities[:, positive], study.truth.target[entries] == positive)
    return Decision(calibration, Rule(positive, cut_offs.threshold_for(goal, must_reach)))


def decide_across_folds(study: Study, answers: Answers) -> None:
    """Give each fold the decision that the other folds learn, so that no row's label helps its own score.

    Then raise Unreachable if all the folds together cannot meet the threshold's goal.
    """
    if learns_decision(study.recipe):
        for learning, scored in cross_fitting_splits(study):
            fit_decision(study, answers, learning, must_reach=False).apply(answers, scored)
    if threshold_goal(study.recipe):
        fit_decision(study, answers)


def cross_fitting_splits(study: Study) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield pairs of entries to learn from and entries to score, so that each entry is scored once.

    The two are of one repeat and share no row or group. A lone fold is cut into blocks at random.
    """
    folds = study.folds
    repeat, fold = np.divmod(np.repeat(np.arange(len(folds)), np.diff(folds.starts)), folds.per_repeat)
    block = (fold if folds.per_repeat > 1 else study.truth.units) % MOST_BLOCKS
    for number in range(len(folds.assignment)):
        entries = np.flatnonzero(repeat == number)
        for scored in np.unique(block[entries]):
            yield entries[block[entries] != scored], entries[block[entries] == scored]


def _fit_calibration(study: Study, answers: Answers, entries: Entries) -> Calibration:
    assert answers.scores is not None
    problem, rows, positive = study.problem, study.folds.rows[entries], study.rule.positive
    weights = np.ones(len(rows)) if problem.weights is None else problem.weights[rows]
    weights = weights / weights.mean()
    target = problem.target[rows]
    sigmoids = []
    for label, scores in enumerate(answers.scores.reshape(len(answers.scores), -1).T):
        check_deadline()
        member = target == (label if positive is None else positive)
        sigmoids.append(fit_sigmoid(scores[entries], member, weights))
    slopes, offsets = np.array(sigmoids).T.copy()
    return Calibration(slopes, offsets, positive)
