"""Keeps track of time budgets, and runs folds side by side where that pays and memory allows."""

from collections.abc import Callable, Sequence

from models.numerics.runtime.clock import clock
from models.numerics.runtime.threads import parallel_map

WORTH_A_THREAD = 0.004  # seconds a fold; quicker ones would only contend for the interpreter
SIDE_BY_SIDE_BYTES = 400 * 2**20  # beyond this, one fold at a time, each with all the threads
COPIES_PER_FOLD = 3  # of its encoded rows: the table's, the encoded ones, and the solver's


class Timer:
    """Counts down a budget that is to be shared out. Unlike a `time_budget`, it interrupts nothing."""

    def __init__(self, seconds: float) -> None:
        self._end = clock.now() + seconds

    def seconds_left(self) -> float:
        return self._end - clock.now()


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
