"""Tunes each classifier that may join a blend, and keeps the out-of-fold answers that blending needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, InvalidInput
from models.numerics.runtime.deadline import OutOfTime
from models.pipeline import Calibration
from models.pipeline.blend import Constant
from models.pipeline.classes import row_weights
from models.selection.planning.study import Study
from models.selection.running.budget import UNLIMITED, Budget
from models.selection.running.decisions import Split, cross_fitting_splits, fit_decision
from models.selection.running.fitting import Fitter
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.progress import FitCounter
from models.selection.running.search import Part, Result, search
from models.selection.scoring.scorecard import fitting_losses

OUTCLASSED = 1.2  # times the lowest loss: a classifier this far behind is not tried again
PRIOR_ROWS = 0.5  # of each class in the constant, so that one which a fold lacks is not impossible


@dataclass(frozen=True, eq=False)
class Member:
    """A classifier that was tuned, and may join the blend."""

    study: Study
    recipe: Recipe  # with its best setting
    calibration: Calibration | None
    estimates: np.ndarray  # that setting's out-of-fold probabilities or values
    estimates_by_split: list[np.ndarray]  # those of the setting that each cross-fitting split chooses
    loss: float
    cut_short: bool  # whether time ran out before settings that might have been better

    @property
    def is_constant(self) -> bool:
        return self.recipe.classifier == Constant.classifier


def tune_all(
    studies: Sequence[Study], counter: FitCounter, parts: Sequence[Part] = (), budget: Budget = UNLIMITED
) -> tuple[list[Member], list[AnswerWarning]]:
    """Tune each study in its turn. Return the members that finished, and warnings about the others."""
    members: list[Member] = []
    late: list[Study] = []
    failures: dict[str, Exception] = {}
    for study, turn in budget.in_turns(studies):
        if not study.plan.variant and _is_outclassed(study.recipe.classifier, members):
            continue
        try:
            members.append(_tune(study, counter, parts, turn))
        except OutOfTime:
            late.append(study)
        except (InvalidInput, MemoryError) as error:
            failures[study.recipe.classifier] = error.with_traceback(None)
    if not members and not late:
        raise next(iter(failures.values()))
    if not members:  # a model is due all the same, so one setting of the first runs past the budget
        middle = late[0].candidates[len(late[0].candidates) // 2]
        members.append(_tune(replace(late[0], candidates=[middle]), counter, (), UNLIMITED))
    cut_short = [study.recipe for study in late] + [member.recipe for member in members if member.cut_short]
    return members, _warnings(failures, cut_short)


def _warnings(failures: dict[str, Exception], cut_short: Sequence[Recipe]) -> list[AnswerWarning]:
    warnings = []
    for name, failure in failures.items():
        reason = "It ran out of memory." if isinstance(failure, MemoryError) else failure
        warnings.append(AnswerWarning("candidate_failed", f"{name} was left out. {reason}"))
    if names := ", ".join(dict.fromkeys(recipe.classifier for recipe in cut_short)):
        message = f"Time ran out for {names}; this is the best so far. Raise time_budget to try everything."
        warnings.append(AnswerWarning("grid_cut_short", message))
    return warnings


def _is_outclassed(classifier: str, members: Sequence[Member]) -> bool:
    own = [member.loss for member in members if member.recipe.classifier == classifier]
    return bool(own) and min(own) > OUTCLASSED * min(member.loss for member in members)


def _tune(study: Study, counter: FitCounter, parts: Sequence[Part], budget: Budget) -> Member:
    """Search the study's grid. Choose a setting on all the entries, and again for each split."""
    found = search(study, counter, parts, budget)
    settings = list(found.results)
    results = list(found.results.values())
    # Both are (settings, entries).
    losses = np.array([fitting_losses(each.card.answers.estimates, study.truth.target) for each in results])
    losses *= entry_weights(study)
    stopped = np.array([each.stopped[study.folds.fold_of_entry] for each in results])

    estimates_by_split = []
    for split in cross_fitting_splits(study):
        chosen = _lowest(losses[:, split.learning], stopped[:, split.learning])
        _finish_stopped_folds(study, settings[chosen], results[chosen], split)
        estimates_by_split.append(results[chosen].card.answers.estimates)

    best = _lowest(losses, stopped)
    answers = results[best].card.answers
    # Settings that stop early run from simple to complex, so a best one before the last has been passed.
    has_passed_the_best = study.plan.stop_early and best < len(results) - 1
    return Member(
        study,
        study.candidates[settings[best]].recipe,
        fit_decision(study, answers).calibration,
        answers.estimates,
        estimates_by_split,
        loss=losses[best].sum(),
        cut_short=bool(found.unreached) and not has_passed_the_best,
    )


def _lowest(losses: np.ndarray, stopped: np.ndarray) -> int:
    """Return the setting with the lowest total loss, of those that were really fitted for most entries.

    A fold that has stopped repeats a simpler setting's answers, which would hide any overfitting.
    """
    mostly_stopped = stopped.mean(axis=1) > 0.5
    return int(np.where(mostly_stopped, np.inf, losses.sum(axis=1)).argmin())


def _finish_stopped_folds(study: Study, setting: int, result: Result, split: Split) -> None:
    """Fit the setting in each of the split's scored folds that stopped before it, and take those answers.

    Otherwise a fold's own labels would have spared it a setting that the other folds chose.
    """
    answers = result.card.answers
    scored_folds = np.unique(study.folds.fold_of_entry[split.scored])
    for fold in scored_folds[result.stopped[scored_folds]]:
        refitted = OutOfFold(study, [study.candidates[setting]])
        Fitter(refitted, FitCounter()).fit_fold(fold, [0])
        if refitted.failures:
            continue
        entries = study.folds.entries(fold)
        if study.recipe.calibrate:
            fit_decision(study, answers, split.learning).apply(refitted.answers(0), entries)
        answers.estimates[entries] = refitted.answers(0).estimates[entries]


def constant_estimate(problem: Problem, recipe: Recipe, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return these rows' shares of the classes, or their mean, weighted as a fit would weight them."""
    target = problem.target[rows]
    all_weights = row_weights(problem, recipe)
    weights = None if all_weights is None else all_weights[rows] / all_weights[rows].mean()
    if problem.classes is None:
        return np.array(np.average(target, weights=weights))
    counts = np.bincount(target, weights, len(problem.classes)) + PRIOR_ROWS
    return counts / counts.sum()


def constant_member(study: Study) -> Member:
    """Return the member that looks at no column, and answers each fold with its training rows' constant."""
    folds = study.folds
    by_fold = [
        constant_estimate(study.problem, study.recipe, folds.training_rows(fold))
        for fold in range(len(folds))
    ]
    estimates = np.array(by_fold)[folds.fold_of_entry]
    by_split = [estimates for _ in cross_fitting_splits(study)]  # it has no setting to choose
    loss = fitting_losses(estimates, study.truth.target) @ entry_weights(study)
    return Member(study, Recipe(Constant.classifier), None, estimates, by_split, loss, cut_short=False)


def entry_weights(study: Study) -> np.ndarray:
    """Return the weights that the fits gave the entries' rows, so that no later choice undoes them."""
    weights = row_weights(study.problem, study.recipe)
    return np.ones(len(study.folds.rows)) if weights is None else weights[study.folds.rows]
