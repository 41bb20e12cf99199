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


class Split(NamedTuple):
    """Entries to make a choice on, and other entries to score that choice on."""

    learning: np.ndarray
    scored: np.ndarray


class Decision(NamedTuple):
    """How a model's scores become probabilities, and those become labels."""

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
    probabilities = answers.probabilities[entries]
    positive = study.rule.positive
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


def cross_fitting_splits(study: Study) -> Iterator[Split]:
    """Yield splits that score each entry once: as a rule, one fold against the others.

    A split's two sides are of one repeat, and share no row or group. A lone fold is cut into blocks by unit.
    """
    folds = study.folds
    repeat, fold = np.divmod(folds.fold_of_entry, folds.per_repeat)
    block = (fold if folds.per_repeat > 1 else study.truth.units) % MOST_BLOCKS
    for number in range(len(folds.assignment)):
        entries = np.flatnonzero(repeat == number)
        for scored in np.unique(block[entries]):
            is_scored = block[entries] == scored
            yield Split(learning=entries[~is_scored], scored=entries[is_scored])


def _fit_calibration(study: Study, answers: Answers, entries: Entries) -> Calibration:
    assert answers.scores is not None
    problem = study.problem
    positive = study.rule.positive
    rows = study.folds.rows[entries]
    weights = np.ones(len(rows)) if problem.weights is None else problem.weights[rows]
    weights = weights / weights.mean()
    target = problem.target[rows]
    sigmoids = []
    score_columns = answers.scores.reshape(len(answers.scores), -1).T  # one alone for two classes
    for label, scores in enumerate(score_columns):
        check_deadline()
        member = target == (label if positive is None else positive)
        sigmoids.append(fit_sigmoid(scores[entries], member, weights))
    slopes, offsets = np.array(sigmoids).T.copy()
    return Calibration(slopes, offsets, positive)
