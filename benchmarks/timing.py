"""How often a timed task is repeated."""

import math
from collections.abc import Callable, Iterator

from benchmarks.processes import Peak
from benchmarks.results import Result
from benchmarks.run import Run

ONCE_ABOVE_SECONDS = 1.5
MOST_SAMPLES = 7
ENOUGH_SECONDS = 1.0
SHORTEST_SAMPLE_SECONDS = 0.1


def timings(
    run: Run, pid: int, seconds_a_call: Callable[[int], float], judge: Callable[[], str]
) -> Iterator[Result]:
    """The first call gives the memory and the quality. Its time counts only if it is too slow to repeat."""
    peak = Peak(pid)
    seconds = seconds_a_call(1)
    first = Result(seconds, memory=str(peak))._replace(quality=judge())
    if seconds > ONCE_ABOVE_SECONDS:
        yield first
        return
    spent = 0.0
    for _ in range(run.size(MOST_SAMPLES, quick=1)):
        calls = math.ceil(SHORTEST_SAMPLE_SECONDS / seconds)
        seconds = seconds_a_call(calls)
        yield first._replace(value=seconds)
        spent += seconds * calls
        if spent > ENOUGH_SECONDS:
            return
