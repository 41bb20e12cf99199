"""Tunes each candidate for a blend, and keeps the out-of-fold answers that blending needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.data.problem import Recipe
from models.errors import AnswerWarning, InvalidInput
from models.numerics.runtime.deadline import OutOfTime
from models.pipeline import Calibration
from models.pipeline.classes import row_weights
from models.selection.planning.study import FitCounter, Study
from models.selection.running.agenda import Agenda
from models.selection.running.decisions import cross_fitting_splits, fit_decision
from models.selection.running.fitting import Fitter
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.search import Part, Search, search
from models.selection.scoring.scorecard import Answers, fitting_losses

OUTCLASSED = 1.2  # times the lowest loss: a classifier this far behind is not tried again


@dataclass(frozen=True, eq=False)
class Member:
    """A candidate that was tuned, and may join the blend."""

    recipe: Recipe  # with its best setting
    calibration: Calibration | None
    estimates: np.ndarray  # that setting's out-of-fold probabilities or values
    estimates_by_split: list[np.ndarray]  # those of the setting that each cross-fitting split chooses
    loss: float
    cut_short: bool  # whether time ran out before settings that might have been better


def tune_all(
    agenda: Agenda, counter: FitCounter, parts: Sequence[Part]
) -> tuple[list[Member], list[AnswerWarning]]:
    """Tune each candidate in its turn. Return those that finished, and warnings about the others."""
    members: list[Member] = []
    late, failures = [], {}
    for study, seconds in agenda.turns():
        if _is_outclassed(study.recipe.classifier, members):
            continue
        try:
            members.append(_tune(study, counter, parts, seconds))
        except OutOfTime:
            late.append(study)
        except (InvalidInput, MemoryError) as error:
            failures[study.recipe.classifier] = error.with_traceback(None)
    if not members and not late:
        raise next(iter(failures.values()))
    if not members:  # a model is due all the same, so one setting of the first runs past the budget
        middle = late[0].candidates[len(late[0].candidates) // 2]
        members.append(_tune(replace(late[0], candidates=[middle]), counter, (), math.inf))
    warnings = []
    for name, failure in failures.items():
        reason = "It ran out of memory." if isinstance(failure, MemoryError) else failure
        warnings.append(AnswerWarning("candidate_failed", f"{name} was left out. {reason}"))
    cut_short = [study.recipe for study in late] + [member.recipe for member in members if member.cut_short]
    if names := ", ".join(dict.fromkeys(recipe.classifier for recipe in cut_short)):
        message = f"Time ran out for {names}; this is the best so far. Raise time_budget to try everything."
        warnings.append(AnswerWarning("grid_cut_short", message))
    return members, warnings


def _is_outclassed(classifier: str, members: Sequence[Member]) -> bool:
    own = [member.loss for member in members if member.recipe.classifier == classifier]
    return bool(own) and min(own) > OUTCLASSED * min(member.loss for member in members)


def _tune(study: Study, counter: FitCounter, parts: Sequence[Part], seconds: float) -> Member:
    """Search the study's grid, and choose a setting on all the entries and one for each split."""
    found = search(study, counter, parts, seconds)
    estimates = {setting: _estimates(card.answers) for setting, card in found.cards.items()}
    losses = np.array([fitting_losses(each, study.truth.target) for each in estimates.values()])
    losses *= entry_weights(study)
    by_split = []
    for learning, scored in cross_fitting_splits(study):
        setting = list(estimates)[_lowest(study, losses[:, learning])]
        if study.plan.stop_early and setting - 1 in estimates:
            _finish_stopped_folds(study, found, setting, learning, scored)
        by_split.append(estimates[setting])
    best = list(estimates)[lowest := _lowest(study, losses)]
    calibration = fit_decision(study, found.cards[best].answers).calibration
    cut_short = bool(found.unreached) and (best == max(estimates) or not study.plan.stop_early)
    return Member(
        study.candidates[best].recipe, calibration, estimates[best], by_split, losses[lowest].sum(), cut_short
    )


def _lowest(study: Study, losses: np.ndarray) -> int:
    """Return the row of (settings, entries) `losses` with the lowest sum, if most folds reached it."""
    totals = losses.sum(axis=1)
    if study.plan.stop_early:  # a fold that has stopped repeats its losses, which hides any overfitting
        totals[1:][(losses[1:] == losses[:-1]).mean(axis=1) > 0.5] = np.inf
    return int(totals.argmin())


def _finish_stopped_folds(
    study: Study, found: Search, setting: int, learning: np.ndarray, scored: np.ndarray
) -> None:
    """Fit the setting in each scored fold that stopped before it, and so only repeats its last answers.

    Otherwise a fold's own labels would have spared it a setting that the other folds chose.
    """
    answers, earlier = found.cards[setting].answers, found.cards[setting - 1].answers
    for fold in np.unique(np.searchsorted(study.folds.starts, scored, "right") - 1):
        entries = study.folds.entries(fold)
        own, before = (
            _estimates(each) if each.scores is None else each.scores for each in (answers, earlier)
        )
        if np.array_equal(own[entries], before[entries]):
            out_of_fold = OutOfFold(study, [study.candidates[setting]])
            Fitter(out_of_fold, FitCounter(None, 0)).fit_fold(fold, [0])
            if out_of_fold.failures:
                continue
            if study.recipe.calibrate:
                fit_decision(study, answers, learning).apply(out_of_fold.answers(0), entries)
            _estimates(answers)[entries] = _estimates(out_of_fold.answers(0))[entries]


def _estimates(answers: Answers) -> np.ndarray:
    return answers.predictions if answers.probabilities is None else answers.probabilities


def entry_weights(study: Study) -> np.ndarray:
    """Return the weights that the fits gave the entries' rows, so that no later choice undoes them."""
    weights = row_weights(study.problem, study.recipe)
    return np.ones(len(study.folds.rows)) if weights is None else weights[study.folds.rows]
