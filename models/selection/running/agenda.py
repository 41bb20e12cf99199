"""A job's studies and their time budget, and how the job is spread over workers.

A job is spread in one way, by fold. Each study's folds are dealt out among the parts. The job then merges
the parts' answers and fits whatever they lack, so the result is that of one worker.
"""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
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
    """Studies of one problem on the same folds."""

    studies: Sequence[Study]  # in the same order on every worker
    seconds: float = math.inf
    least_share: float = 0.0  # of the time left, what each study may take however many follow it
    cost: Callable[[Study], float] = lambda study: 0  # the cheapest run first, and equals in their order

    def turns(self) -> Iterator[tuple[Study, float]]:
        """Yield each study and the seconds that it may take. What one leaves goes to those after it."""
        timer = Timer(self.seconds)
        for turn, study in enumerate(sorted(self.studies, key=self.cost)):
            yield study, max(timer.seconds_left(), 0) * max(1 / (len(self.studies) - turn), self.least_share)

    def count_parts(self, workers: int) -> int:
        """Return into how many parts the work is best cut; 1 means that it should not be spread."""
        if not self.studies:
            return 1
        problem, folds = self.studies[0].problem, len(self.studies[0].folds)
        count = min(workers, folds * len(self.studies))
        spread = [study for study in self.studies if _can_spread(study, count)]
        work = len(problem) * len(problem.frame.features) * sum(study.fits for study in spread)
        return count if work >= WORTH_SPREADING and sum(study.fits_per_fold for study in spread) > 1 else 1

    def run_part(self, part: int, count: int, progress: Progress | None = None) -> Part:
        """Fit the folds of part number `part`, from 0, of `count`."""
        # The shares rotate from study to study, which evens the parts out if the folds are few or odd.
        folds = {
            study.key: _share_of_folds(study, (part + place) % count, count)
            for place, study in enumerate(self.studies)
        }
        fits = sum(len(folds[study.key]) * study.fits_per_fold for study in self.studies)
        counter = FitCounter(progress, fits)
        answers = {}
        for study, seconds in self.turns():
            try:
                if folds[study.key] and _can_spread(study, count):
                    answers[study.key] = _fit_part(study, folds[study.key], counter, seconds)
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
