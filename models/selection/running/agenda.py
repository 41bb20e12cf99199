"""A job's studies and their time budget, and how the job is spread over workers.

A job is spread in one way, by fold. Each part fits its own folds for every study. The job then merges the
parts' answers and fits whatever they lack, so the result is that of one worker.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, time_budget
from models.selection.planning.plan import Progress
from models.selection.planning.study import FitCounter, Study
from models.selection.running.fitting import fit_folds
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.schedule import Timer
from models.selection.running.search import Part, StudyPart, batches, fit_nested_folds

log = logging.getLogger(__name__)

# Cells times fits. Below this, reading the table again and passing answers back cost more than they save.
WORTH_SPREADING = 5_000_000


@dataclass(frozen=True)
class Agenda:
    """Studies of one problem on the same folds, in the order in which they run."""

    studies: Sequence[Study]
    seconds: float = math.inf
    least_share: float = 0.0  # of the time left, what each study may take however many follow it

    def turns(self) -> Iterator[tuple[Study, float]]:
        """Yield each study and the seconds that it may take. What one leaves goes to those after it."""
        timer = Timer(self.seconds)
        for turn, study in enumerate(self.studies):
            yield study, max(timer.seconds_left(), 0) * max(1 / (len(self.studies) - turn), self.least_share)

    def count_parts(self, workers: int) -> int:
        """Return into how many parts the work is best cut; 1 means that it should not be spread."""
        if not self.studies:
            return 1
        problem, count = self.studies[0].problem, min(workers, len(self.studies[0].folds))
        spread = [study for study in self.studies if _can_spread(study, count)]
        work = len(problem) * len(problem.frame.features) * sum(study.fits for study in spread)
        return count if work >= WORTH_SPREADING and sum(study.fits_per_fold for study in spread) > 1 else 1

    def run_part(self, part: int, count: int, progress: Progress | None = None) -> Part:
        """Fit the folds of part number `part`, from 0, of `count`."""
        all_folds = len(self.studies[0].folds)
        folds = range(all_folds * part // count, all_folds * (part + 1) // count)
        counter = FitCounter(progress, len(folds) * sum(study.fits_per_fold for study in self.studies))
        answers = {}
        for study, seconds in self.turns():
            try:
                if _can_spread(study, count):
                    answers[study.key] = _fit_part(study, folds, counter, seconds)
            except (InvalidInput, OutOfTime, MemoryError):
                continue  # the job fits what is missing, and reports the cause if it meets it too
            except Exception:
                log.exception("A classifier failed in a part of a job.")
        counter.finish()
        return answers


def _can_spread(study: Study, count: int) -> bool:
    """Leave-one-out shortcuts answer for all folds at once, and a part holds all its answers at once."""
    one_pass = study.folds.leave_one_out and study.algorithm.leave_one_out and not study.nested
    return not one_pass and len(batches(study)) <= count


def _fit_part(study: Study, folds: range, counter: FitCounter, seconds: float) -> StudyPart:
    timer, part = Timer(seconds), StudyPart(batches=[], nested=None)
    for batch in batches(study):
        out_of_fold = OutOfFold(study, study.candidates[batch])
        fit_folds(out_of_fold, folds, counter, timer.seconds_left())
        part["batches"].append(out_of_fold.to_state(folds))
    if study.nested:
        with time_budget(timer.seconds_left()):
            out_of_fold = fit_nested_folds(OutOfFold(study, study.candidates[:1]), folds, counter)
        part["nested"] = out_of_fold.to_state(folds)
    return part
