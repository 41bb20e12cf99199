"""Train: validate, choose the best candidate, fit it on every row, and calibrate it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, InvalidInput
from models.numerics.runtime.deadline import OutOfTime, seconds_left
from models.pipeline import Fitted, Predictor, fit
from models.selection.cross_validation import ValidationReport, validate
from models.selection.planning.grid import make_candidates
from models.selection.planning.plan import Plan
from models.selection.planning.study import Study, check_metric, check_request
from models.selection.running.across_folds import run_folds
from models.selection.running.budget import Budget
from models.selection.running.decisions import fit_decision, learns_decision
from models.selection.running.fitting import Fitter
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.progress import FitCounter, Progress
from models.selection.running.search import Part, fit_best
from models.selection.scoring.curves import Curves, curves
from models.selection.scoring.scorecard import Answers, Scorecard

# Of the time left, what validation may take when a model is due whatever happens.
SHARE_AFTER_FITTING = 0.8
SHARE_BEFORE_FITTING = 0.6


class Trained(NamedTuple):
    fitted: Predictor
    warnings: list[AnswerWarning]  # the fitted model's and the validation's
    validation: ValidationReport | None = None
    curves: Curves = {}  # noqa: RUF012  It is never written to.
    held_out: Answers | None = None  # the out-of-fold answers, in no particular order
    held_out_target: np.ndarray | None = None  # the right answers, in the same order


def train(
    problem: Problem,
    recipe: Recipe,
    plan: Plan | None,
    progress: Progress | None = None,
    parts: Sequence[Part] = (),
) -> Trained:
    """Fit the recipe's model, tuned and validated by the plan if there is one.

    With an adaptive plan, a validation that fails or runs out of time still leaves a model.
    """
    if plan is None:
        if learns_decision(recipe):
            fitted = train(problem, recipe, Plan(adaptive=True), progress).fitted
        else:
            counter = FitCounter(progress, 1)
            fitted = fit(problem, recipe)
            counter.add(1)
        return Trained(fitted, fitted.warnings())

    check_request(recipe, plan)
    check_metric(plan.metric, problem.classes is None)
    if plan.adaptive and problem.times is not None and plan.folds != "loo":
        plan = _without_too_early_folds(problem, recipe, plan)
    if plan.adaptive and not plan.grid:
        return _fit_then_validate(problem, recipe, plan, progress)
    untuned = None
    if plan.adaptive:
        first = make_candidates(recipe, plan, len(problem), problem.classes is None)[0]
        untuned = recipe if plan.grid == "auto" else first.recipe
    try:
        study = Study.of(problem, recipe, plan)
        counter = FitCounter(progress, study.fits + 1)
        with Budget(seconds_left()).share(SHARE_BEFORE_FITTING if plan.adaptive else 1).enforced():
            validation = validate(study, counter, parts)
    except (OutOfTime, InvalidInput) as error:
        if untuned is None or getattr(error, "field", None) == "threshold":
            raise
        return _unvalidated(train(problem, untuned, None).fitted, "tuned or validated", error)
    fitted = fit_best(study, validation.search, counter)
    counter.finish()
    return validated(fitted, validation.report, validation.card)


def validated(fitted: Predictor, report: ValidationReport, card: Scorecard) -> Trained:
    """Put a model and the warnings about its fit together with its validation."""
    warnings = fitted.warnings()
    codes = {warning.code for warning in warnings}
    # A solver that stopped early on all the rows says so itself, and its folds add nothing to that.
    said = {"folds_not_converged"} if "not_converged" in codes else set()
    of_validation = [AnswerWarning(**each) for each in report["warnings"] if each["code"] not in said]
    return Trained(fitted, warnings + of_validation, report, curves(card), card.answers, card.truth.target)


def _without_too_early_folds(problem: Problem, recipe: Recipe, plan: Plan) -> Plan:
    """Leave out the first forward folds if they have too few rows for the recipe, as for a large `k`."""
    for kept in (None, *range(int(plan.folds) - 1, 0, -1)):
        with suppress(InvalidInput):
            return Study.of(problem, recipe, replace(plan, folds_fitted=kept)).plan
    return plan


def _fit_then_validate(problem: Problem, recipe: Recipe, plan: Plan, progress: Progress | None) -> Trained:
    """Fit the model first, so that nothing that befalls the folds can lose it."""
    counter = FitCounter(progress, 1 + (len(problem) if plan.folds == "loo" else plan.folds * plan.repeats))
    fitted = fit(problem, recipe)
    counter.add(1)
    parts = []
    if learns_decision(recipe):
        fitted, part = _learn_decision(fitted, Study.of(problem, recipe, plan), counter)
        parts.append(part)
    try:
        with Budget(seconds_left()).share(SHARE_AFTER_FITTING).enforced():
            validation = validate(Study.of(problem, recipe, plan), counter, parts)
        trained = validated(fitted, validation.report, validation.card)
    except (OutOfTime, InvalidInput) as error:
        trained = _unvalidated(fitted, "validated", error)
    counter.finish()
    return trained


def _learn_decision(fitted: Fitted, study: Study, counter: FitCounter) -> tuple[Fitted, Part]:
    """Complete the model from the folds that finish in time. Return it, and their answers to validate by."""
    out_of_fold = OutOfFold(study, study.candidates)
    folds = range(len(study.folds))
    fitter = Fitter(out_of_fold, counter)
    with suppress(OutOfTime), Budget(seconds_left()).share(SHARE_AFTER_FITTING).enforced():
        run_folds(lambda fold: fitter.fit_fold(fold, [0]), folds)
    finished = np.flatnonzero(out_of_fold.fitted[0][study.folds.fold_of_entry])
    if not len(finished):
        option = "calibrate" if study.recipe.calibrate else "threshold"
        raise out_of_fold.failures.get(0) or InvalidInput(
            f"Time ran out before one fold was fitted, and {option} needs one. Leave {option} out, or "
            "use fewer rows.",
            field=option,
        )
    fitted = fit_decision(study, out_of_fold.answers(0), finished).given_to(fitted)
    return fitted, {study.key: {"batches": [out_of_fold.to_state(folds)], "nested": None}}


def _unvalidated(fitted: Predictor, skipped: str, error: Exception) -> Trained:
    reason = "Time ran out." if isinstance(error, OutOfTime) else error
    warning = AnswerWarning("validation_skipped", f"The model was fitted but not {skipped}. {reason}")
    return Trained(fitted, [*fitted.warnings(), warning])
