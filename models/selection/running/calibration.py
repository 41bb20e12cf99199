"""Fits sigmoids to out-of-fold scores (Platt, 1999), by Newton's method with a line search."""

import numba
import numpy as np

from models.algorithms.shared.contract import Outputs
from models.numerics.runtime.compiling import compiled, typed_kernel
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.signatures import FLOATS
from models.pipeline import Calibration
from models.selection.planning.study import Study
from models.selection.running.out_of_fold import Entries
from models.selection.scoring.scorecard import Answers

MOST_BLOCKS = 10  # many small folds are calibrated in this many blocks
NEWTON_STEPS = 100


def fit_calibration(study: Study, answers: Answers, entries: Entries | None = None) -> Calibration:
    """From these entries' scores; by default the first repeat's, in which each row counts once."""
    assert answers.scores is not None
    entries = study.folds.first_repeat if entries is None else entries
    problem, rows, positive = study.problem, study.folds.rows[entries], study.rule.positive
    weights = np.ones(len(rows)) if problem.weights is None else problem.weights[rows]
    weights = weights / weights.mean()
    target = problem.target[rows]
    columns = answers.scores.reshape(len(answers.scores), -1).T
    sigmoids = []
    for label, scores in enumerate(columns):
        check_deadline()
        sigmoids.append(
            _fit_sigmoid(scores[entries], target == (label if positive is None else positive), weights)
        )
    slopes, offsets = np.array(sigmoids).T.copy()
    return Calibration(slopes, offsets, positive)


def apply_calibration(study: Study, calibration: Calibration, answers: Answers, entries: Entries) -> None:
    """Overwrites these entries' probabilities, and their labels with those that follow from them."""
    assert answers.scores is not None and answers.probabilities is not None
    probabilities = calibration.probabilities(answers.scores[entries])
    answers.probabilities[entries] = probabilities
    answers.predictions[entries] = study.rule.decide(Outputs(probabilities=probabilities))


def calibrate_across_folds(study: Study, answers: Answers) -> None:
    """Calibrates each fold on the other folds of its repeat, so that no row's label sets its own sigmoid."""
    folds = study.folds
    repeat, fold = np.divmod(np.repeat(np.arange(len(folds)), np.diff(folds.starts)), folds.per_repeat)
    for number in range(len(folds.assignment)):
        entries = np.flatnonzero(repeat == number)
        block = fold[entries] % MOST_BLOCKS
        for held_out in range(min(folds.per_repeat, MOST_BLOCKS)):
            calibration = fit_calibration(study, answers, entries[block != held_out])
            apply_calibration(study, calibration, answers, entries[block == held_out])


def _fit_sigmoid(scores: np.ndarray, member: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope and offset. Platt's softened targets keep both finite on separable scores."""
    members = np.count_nonzero(member)
    targets = np.where(member, (members + 1) / (members + 2), 1 / (len(member) - members + 2))
    share = targets @ weights / weights.sum()
    prior = float(np.log(share / (1 - share)))
    centre = np.median(scores)
    deviations = scores - centre
    spread = np.abs(deviations).mean()
    if spread <= 1e-12 * abs(centre):
        return 0.0, prior
    slope, offset = _newton(deviations / spread, targets, weights, prior)
    if slope <= 0:  # scores that point the wrong way are noise; turning them round would be to learn it
        return 0.0, prior
    return slope / spread, offset - slope * centre / spread


@compiled
def _loss_and_step(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, slope: float, offset: float
) -> tuple[float, float, float, float]:
    """The cross-entropy, Newton's step for the slope and the offset, and the fall that it promises."""
    loss = by_slope = by_offset = mixed = 0.0
    slope_curvature = offset_curvature = 1e-12
    for row, score in enumerate(scores):
        log_odds = slope * score + offset
        tail = np.exp(-abs(log_odds))
        probability = (1.0 if log_odds >= 0 else tail) / (1 + tail)
        loss += weights[row] * (max(log_odds, 0.0) + np.log1p(tail) - targets[row] * log_odds)
        residual = weights[row] * (probability - targets[row])
        curvature = weights[row] * tail / (1 + tail) ** 2
        by_slope += residual * score
        by_offset += residual
        slope_curvature += curvature * score * score
        offset_curvature += curvature
        mixed += curvature * score
    determinant = slope_curvature * offset_curvature - mixed * mixed
    slope_step = (mixed * by_offset - offset_curvature * by_slope) / determinant
    offset_step = (mixed * by_slope - slope_curvature * by_offset) / determinant
    return loss, slope_step, offset_step, -(by_slope * slope_step + by_offset * offset_step)


@typed_kernel((FLOATS, FLOATS, FLOATS, numba.float64))
def _newton(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, offset: float
) -> tuple[float, float]:
    slope, length = 0.0, 1.0
    loss, slope_step, offset_step, fall = _loss_and_step(scores, targets, weights, slope, offset)
    for _ in range(NEWTON_STEPS):
        if not fall > 1e-12 * loss:
            break
        next_slope, next_offset = slope + length * slope_step, offset + length * offset_step
        tried = _loss_and_step(scores, targets, weights, next_slope, next_offset)
        if tried[0] <= loss - 1e-4 * length * fall:
            slope, offset, length = next_slope, next_offset, 1.0
            loss, slope_step, offset_step, fall = tried
        else:
            length /= 4
    return slope, offset
