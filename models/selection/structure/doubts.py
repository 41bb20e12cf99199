"""Measures what a doubtful finding would change, by scoring one quick model on both kinds of folds."""

from dataclasses import replace

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.selection.planning.plan import Plan
from models.selection.planning.scheme import Doubt
from models.selection.planning.study import Study
from models.selection.randomness import generator
from models.selection.running.across_folds import fit_folds
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.progress import FitCounter
from models.selection.scoring.scorecard import fitting_losses
from models.selection.structure.findings import Finding

# Trees that can recognise a neighbour or an entity, as the models that are being validated can.
QUICK_MODEL = Recipe("boosting", {"rounds": 30, "learning_rate": 0.2}, text={"max_terms": 200})
FOLDS = 3
MOST_ROWS = 4000
FEWEST_ROWS = 500
MOST_CELLS = 100_000  # rows times columns times outputs
FEWEST_SCORED = 50  # two models of fewer rows differ too much by chance
MATERIAL = 1.1  # times the score
BEYOND_CHANCE = 3.0  # standard errors of the difference


def measure_doubt(problem: Problem, finding: Finding) -> Doubt | None:
    """Return both scores if the finding's folds give a clearly worse one than the problem's own."""
    rows = _sample(problem, finding)
    other_problem, other_plan = finding.applied_to(problem, Plan(FOLDS))
    try:
        with_finding = row_losses(other_problem.take(rows), other_plan)
        as_folded = row_losses(problem.take(rows), Plan(FOLDS))
    except InvalidInput:  # such folds cannot be made, or the quick model cannot be fitted
        return None
    in_both = ~np.isnan(as_folded + with_finding)
    if np.count_nonzero(in_both) < FEWEST_SCORED:
        return None
    gaps = (with_finding - as_folded)[in_both]
    scores = np.array([as_folded[in_both].mean(), with_finding[in_both].mean()])
    score, score_with_cv = (np.sqrt(scores) if problem.classes is None else scores).tolist()
    is_clear = gaps.mean() > BEYOND_CHANCE * gaps.std() / np.sqrt(len(gaps))
    if not is_clear or score_with_cv < MATERIAL * score:
        return None
    return {
        "kind": finding.kind,
        "column": finding.column,
        "cv": finding.option,
        "metric": "rmse" if problem.classes is None else "log_loss",
        "score": score,
        "score_with_cv": score_with_cv,
    }


def affordable_rows(problem: Problem) -> int:
    """Return how many of the problem's rows the quick model fits quickly."""
    outputs = max(len(problem.classes or ()) - 1, 1)
    return int(np.clip(MOST_CELLS // (len(problem.frame.features) * outputs), FEWEST_ROWS, MOST_ROWS))


def _sample(problem: Problem, finding: Finding) -> np.ndarray:
    """Return few enough rows to fit quickly. They keep their neighbours, or their whole entity."""
    size = affordable_rows(problem)
    if finding.kind == "time":  # at random, as the whole span of time matters
        order = generator().random(len(problem))
    else:
        bundles = np.arange(len(problem)) // (size // 10) if finding.values is None else finding.values
        # An entity of very many rows is cut down, so that the sample still has entities for every fold.
        order = generator().random(bundles.max() + 1)[bundles]
        kept_share = (size // 10) / np.bincount(bundles)[bundles]
        order += generator(1).random(len(problem)) > kept_share
    return np.sort(np.argsort(order, kind="stable")[:size])


def row_losses(problem: Problem, plan: Plan, recipe: Recipe = QUICK_MODEL) -> np.ndarray:
    """Return each row's out-of-fold loss, from a model of two thirds of the rows; NaN if there is none."""
    is_forward = problem.times is not None
    study = Study.of(problem, recipe, replace(plan, folds=FOLDS - 1) if is_forward else plan)
    folds = range(len(study.folds) - 1 if is_forward else 0, len(study.folds))
    out_of_fold = OutOfFold(study, study.candidates)
    fit_folds(out_of_fold, folds, FitCounter())
    if out_of_fold.failures:
        raise out_of_fold.failures[0]
    scored = out_of_fold.fitted[0][study.folds.fold_of_entry]
    entry_losses = fitting_losses(out_of_fold.answers(0).estimates, study.truth.target)
    losses = np.full(len(problem), np.nan)
    losses[study.folds.rows[scored]] = entry_losses[scored]
    return losses
