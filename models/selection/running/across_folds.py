"""Fits a study's folds: side by side where that pays and memory allows, and within a time budget."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count

import numpy as np

from models.numerics.runtime.clock import clock
from models.numerics.runtime.deadline import OutOfTime
from models.numerics.runtime.threads import parallel_map, thread_count
from models.selection.running.budget import UNLIMITED, Budget
from models.selection.running.fitting import Fitter
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.progress import FitCounter

WORTH_A_THREAD = 0.004  # seconds a fold; quicker ones would only contend for the interpreter
SIDE_BY_SIDE_BYTES = 400 * 2**20  # beyond this, one fold at a time, each with all the threads
COPIES_PER_FOLD = 3  # of its encoded rows: the table's, the encoded ones, and the solver's
SHARE_FOR_FITTING = 0.9  # of a budget; the rest is for calibrating and scoring
LEAST_SHARE_OF_A_FOLD = 0.05  # of the time left, however many folds follow


def fit_folds(out_of_fold: OutOfFold, folds: range, counter: FitCounter, budget: Budget = UNLIMITED) -> None:
    """Fit the candidates in these folds, wherever `out_of_fold` lacks their answers.

    Spending the budget is no error. Each fold has its turn, the candidates that it does not reach are
    dropped from later folds, and `out_of_fold.fitted` shows which were fitted in all.
    """
    study = out_of_fold.study
    fitter = Fitter(out_of_fold, counter)
    if study.folds.leave_one_out and not out_of_fold.fitted.any():
        fitter.leave_each_out(folds)

    due = ~out_of_fold.fitted  # (candidates, folds)
    due[list(out_of_fold.failures)] = False
    pending = (folds.start + np.flatnonzero(due[:, folds].any(axis=0))).tolist()
    unstarted = count(len(pending), -1)
    for_fitting = budget.share(SHARE_FOR_FITTING, LEAST_SHARE_OF_A_FOLD)

    def fit_due(fold: int) -> int:
        return fitter.fit_fold(fold, np.flatnonzero(due[:, fold]).tolist())

    def fit_due_in_turn(fold: int) -> int:
        is_first = fold == pending[0]
        folds_at_once = 1 if is_first else thread_count()  # as `run_folds` runs them
        turn = for_fitting.turn(math.ceil(next(unstarted) / folds_at_once))
        with suppress(OutOfTime), turn.enforced():
            if is_first and len(out_of_fold.candidates) > 1 and not study.plan.stop_early:
                # The defaults go first, or a classifier might be judged on its grid's far corner.
                fitter.fit_fold(fold, [_nearest_defaults(out_of_fold)])
            fit_due(fold)
        unreached = ~out_of_fold.fitted[:, fold]
        due[unreached] = False
        return fitter.encoded_bytes

    run_folds(fit_due_in_turn if budget.is_limited else fit_due, pending)


def _nearest_defaults(out_of_fold: OutOfFold) -> int:
    """Return the index of the candidate that has the most parameters at their defaults."""
    declared = out_of_fold.study.algorithm.params
    matches = [
        sum(candidate.params[param.name] == param.default for param in declared)
        for candidate in out_of_fold.candidates
    ]
    return matches.index(max(matches))


def run_folds(run: Callable[[int], int], folds: Sequence[int]) -> None:
    """Call `run` on each fold. It must return the size in bytes of the fold's encoded rows.

    The first fold runs alone, and its time and size decide how many of the others run side by side.
    """
    if not folds:
        return
    started = clock.now()
    encoded_bytes = run(folds[0])
    worthwhile = clock.now() - started > WORTH_A_THREAD
    affordable = SIDE_BY_SIDE_BYTES // (COPIES_PER_FOLD * encoded_bytes + 1)
    parallel_map(run, folds[1:], most_threads=max(affordable, 1) if worthwhile else 1)
