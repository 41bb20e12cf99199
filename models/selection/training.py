"""Train: validate, choose the best candidate, fit it on every row, and calibrate it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, InvalidInput
from models.numerics.runtime.deadline import OutOfTime, seconds_left, time_budget
from models.pipeline import Fitted, fit
from models.selection.cross_validation import Validation, validate
from models.selection.planning.grid import make_candidates
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.study import FitCounter, Study, check_request, choose_metric
from models.selection.running.calibration import fit_calibration
from models.selection.running.fitting import Fitter
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.schedule import run_folds
from models.selection.running.search import State
from models.selection.scoring.curves import curves

# Of the time left, what validation may take when a model is due whatever happens.
SHARE_AFTER_FITTING = 0.8
SHARE_BEFORE_FITTING = 0.6


class Trained(NamedTuple):
    fitted: Fitted
    validation: dict[str, Any] | None
    curves: dict[str, Any]
    warnings: list[AnswerWarning]  # the fitted model's and the validation's


def train(
    problem: Problem,
    recipe: Recipe,
    plan: Plan | None,
    progress: Progress | None = None,
    parts: Sequence[State] | None = None,
) -> Trained:
    if plan is None and recipe.calibrate:  # calibration needs out-of-fold scores all the same
        fitted = train(problem, recipe, Plan(adaptive=True), progress).fitted
        return Trained(fitted, None, {}, fitted.warnings())
    if plan is None:
        counter = FitCounter(progress, 1)
        fitted = fit(problem, recipe)
        counter.finish()
        return Trained(fitted, None, {}, fitted.warnings())

    check_request(recipe, plan)
    choose_metric(plan, problem.classes is None)
    if plan.adaptive and not plan.grid:
        return _fit_then_validate(problem, recipe, plan, progress, parts)
    untuned = None
    if plan.adaptive:
        first = make_candidates(recipe, plan, len(problem), problem.classes is None)[0]
        untuned = recipe if plan.grid == "auto" else first.recipe
    try:
        study = Study.of(problem, recipe, plan)
        counter = FitCounter(progress, study.fits + 1)
        with time_budget(seconds_left() * (SHARE_BEFORE_FITTING if plan.adaptive else 1)):
            validation = validate(study, counter, parts)
    except (OutOfTime, InvalidInput) as error:
        if untuned is None:
            raise
        return _unvalidated(train(problem, untuned, None).fitted, "tuned or validated", error)
    fitted = fit(problem, study.candidates[validation.found.best].recipe)
    if recipe.calibrate:
        answers = validation.found.cards[validation.found.best].answers
        fitted = fitted.with_calibration(fit_calibration(study, answers))
    counter.finish()
    return _validated(fitted, validation)


def _fit_then_validate(
    problem: Problem, recipe: Recipe, plan: Plan, progress: Progress | None, parts: Sequence[State] | None
) -> Trained:
    """The model comes first, so nothing that befalls the folds can lose it."""
    counter = FitCounter(progress, 1 + (len(problem) if plan.folds == "loo" else plan.folds * plan.repeats))
    fitted = fit(problem, recipe)
    counter.add(1)
    if recipe.calibrate:
        return _calibrate_then_validate(fitted, Study.of(problem, recipe, plan), counter)
    try:
        with time_budget(seconds_left() * SHARE_AFTER_FITTING):
            trained = _validated(fitted, validate(Study.of(problem, recipe, plan), counter, parts))
    except (OutOfTime, InvalidInput) as error:
        trained = _unvalidated(fitted, "validated", error)
    counter.finish()
    return trained


def _calibrate_then_validate(fitted: Fitted, study: Study, counter: FitCounter) -> Trained:
    """One fold's scores can calibrate the model, though validation needs every fold's."""
    out_of_fold, folds = OutOfFold(study, 1), range(len(study.folds))
    fitter = Fitter(study, study.candidates, out_of_fold, counter)
    with suppress(OutOfTime), time_budget(seconds_left() * SHARE_AFTER_FITTING):
        run_folds(lambda fold: fitter.fit_fold(fold, [0]), folds)
    finished = np.flatnonzero(np.repeat(out_of_fold.fitted[0], np.diff(study.folds.starts)))
    if not len(finished):
        raise out_of_fold.failures.get(0) or InvalidInput(
            "Time ran out before one fold was fitted, and calibrate needs one. Leave calibrate out, or "
            "use fewer rows.",
            field="calibrate",
        )
    fitted = fitted.with_calibration(fit_calibration(study, out_of_fold.answers(0), finished))
    try:  # with a fold missing, this raises the reason
        trained = _validated(fitted, validate(study, counter, [{"batches": [out_of_fold.to_state(folds)]}]))
    except (OutOfTime, InvalidInput) as error:
        trained = _unvalidated(fitted, "validated", error)
    counter.finish()
    return trained


def _validated(fitted: Fitted, validation: Validation) -> Trained:
    return Trained(
        fitted, validation.answer, curves(validation.card), fitted.warnings() + validation.warnings
    )


def _unvalidated(fitted: Fitted, skipped: str, error: Exception) -> Trained:
    reason = "Time ran out." if isinstance(error, OutOfTime) else error
    warning = AnswerWarning("validation_skipped", f"The model was fitted but not {skipped}. {reason}")
    return Trained(fitted, None, {}, [*fitted.warnings(), warning])
