"""One validation cut by folds into parts that other machines can run, with the same result as on one."""

from models.data.problem import Problem, Recipe
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.study import FitCounter, Study
from models.selection.running.fitting import fit_folds
from models.selection.running.search import State, batches, fit_nested_folds

# Cells times fits. Below this, reading the table again and passing answers back cost more than they save.
WORTH_SPREADING = 5_000_000


def count_parts(problem: Problem, recipe: Recipe, plan: Plan, workers: int) -> int:
    study = Study.of(problem, recipe, plan)
    one_pass = study.folds.leave_one_out and study.algorithm.leave_one_out and not study.nested
    work = len(problem) * len(problem.frame.features) * study.fits
    if one_pass or study.fits_per_fold == 1 or work < WORTH_SPREADING:
        return 1
    count = max(min(workers, len(study.folds)), 1)
    return count if len(batches(study)) <= count else 1  # a part holds all its answers at once


def run_part(
    problem: Problem, recipe: Recipe, plan: Plan, part: int, count: int, progress: Progress | None = None
) -> State:
    """Part `part` of `count`, from 0."""
    study = Study.of(problem, recipe, plan)
    folds = range(len(study.folds) * part // count, len(study.folds) * (part + 1) // count)
    counter = FitCounter(progress, len(folds) * study.fits_per_fold)
    out_of_folds = (fit_folds(study, study.candidates[batch], folds, counter) for batch in batches(study))
    state: State = {"batches": [out_of_fold.to_state(folds) for out_of_fold in out_of_folds]}
    if study.nested:
        state["nested"] = fit_nested_folds(study, folds, counter).to_state(folds)
    counter.finish()
    return state
