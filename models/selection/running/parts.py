"""Spreads a job's studies, which are of one problem on the same folds, over workers.

A job is spread in one way, by fold. Each study's folds are dealt out among the parts. The job then merges
the parts' answers and fits whatever they lack, so the result is that of one worker.
"""

import logging
from collections.abc import Sequence

from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime
from models.selection.planning.study import Study
from models.selection.running.across_folds import fit_folds
from models.selection.running.budget import Budget
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.progress import FitCounter, Progress
from models.selection.running.search import Part, StudyPart, batches, search_within_folds

log = logging.getLogger(__name__)

# Cells times fits. Below this, reading the table again and passing answers back cost more than they save.
WORTH_SPREADING = 5_000_000


def count_parts(studies: Sequence[Study], workers: int) -> int:
    """Return into how many parts the work is best cut; 1 means that it should not be spread."""
    if not studies:
        return 1
    problem = studies[0].problem
    count = min(workers, len(studies[0].folds) * len(studies))
    spread = [study for study in studies if _can_spread(study, count)]
    work = len(problem) * len(problem.frame.features) * sum(study.fits for study in spread)
    fits_per_fold = sum(study.fits_per_fold for study in spread)
    return count if work >= WORTH_SPREADING and fits_per_fold > 1 else 1


def run_part(
    studies: Sequence[Study], budget: Budget, part: int, count: int, progress: Progress | None = None
) -> Part:
    """Fit the folds of part number `part`, from 0, of `count`."""
    # The shares rotate from study to study, which evens the parts out if the folds are few or odd.
    # They go by key, since workers that timed the studies may have put them in different orders.
    by_key = sorted(studies, key=lambda study: study.key)
    folds = {
        study.key: _share_of_folds(study, (part + place) % count, count) for place, study in enumerate(by_key)
    }
    counter = FitCounter(progress, sum(len(folds[study.key]) * study.fits_per_fold for study in studies))
    answers = {}
    for study, turn in budget.in_turns(studies):
        try:
            if folds[study.key] and _can_spread(study, count):
                answers[study.key] = _fit_part(study, folds[study.key], counter, turn)
        except (InvalidInput, OutOfTime, MemoryError):
            continue  # the job fits what is missing, and reports the cause if it meets it too
        except Exception:
            log.exception("A classifier failed in a part of a job.")
    counter.finish()
    return answers


def _share_of_folds(study: Study, share: int, count: int) -> range:
    return range(len(study.folds) * share // count, len(study.folds) * (share + 1) // count)


def _can_spread(study: Study, count: int) -> bool:
    """Return False if one pass answers for all the folds, or if a part's answers would not fit in memory."""
    one_pass = study.folds.leave_one_out and study.algorithm.leave_one_out and not study.nested
    return not one_pass and len(batches(study)) <= min(count, len(study.folds))


def _fit_part(study: Study, folds: range, counter: FitCounter, budget: Budget) -> StudyPart:
    part = StudyPart(batches=[], nested=None)
    for batch in batches(study):
        out_of_fold = OutOfFold(study, study.candidates[batch])
        fit_folds(out_of_fold, folds, counter, budget)
        part["batches"].append(out_of_fold.to_state(folds))
    if study.nested:
        with budget.enforced():
            part["nested"] = search_within_folds(study, folds, counter).to_state(folds)
    return part
