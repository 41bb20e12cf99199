"""The member of a blend that looks at no column: the classes' shares, or the mean."""

import numpy as np

from models.data.problem import Problem, Recipe
from models.pipeline.blend import Constant
from models.pipeline.classes import row_weights
from models.selection.planning.study import Study
from models.selection.running.decisions import cross_fitting_splits
from models.selection.running.members import Member, entry_weights
from models.selection.scoring.scorecard import fitting_losses

PRIOR_ROWS = 0.5  # of each class, so that one which these rows lack is not impossible


def constant_estimate(problem: Problem, recipe: Recipe, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return these rows' shares of the classes, or their mean, with the weights that a fit would give them."""
    target = problem.target[rows]
    all_weights = row_weights(problem, recipe)
    weights = None if all_weights is None else all_weights[rows] / all_weights[rows].mean()
    if problem.classes is None:
        return np.array(np.average(target, weights=weights))
    counts = np.bincount(target, weights, len(problem.classes)) + PRIOR_ROWS
    return counts / counts.sum()


def constant_member(study: Study) -> Member:
    """Answer each fold with the constant of its training rows."""
    folds = study.folds
    by_fold = [
        constant_estimate(study.problem, study.recipe, folds.training_rows(fold))
        for fold in range(len(folds))
    ]
    estimates = np.array(by_fold)[folds.fold_of_entry]
    by_split = [estimates for _ in cross_fitting_splits(study)]  # it has no setting to choose
    loss = fitting_losses(estimates, study.truth.target) @ entry_weights(study)
    return Member(study, Recipe(Constant.classifier), None, estimates, by_split, loss, cut_short=False)
