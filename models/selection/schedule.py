"""Runs folds side by side where that pays and memory allows."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from models.numerics.pool import free_threads, parallel_map

WORTH_A_THREAD = 0.004  # seconds a fold; quicker ones would only contend for the interpreter
SIDE_BY_SIDE_BYTES = 400 * 2**20  # beyond this, one fold at a time, each with all the threads
COPIES_PER_FOLD = 3  # of its encoded rows: the table's, the encoded ones, and the solver's


def run_folds(run: Callable[[int], int], folds: Sequence[int]) -> None:
    """Calls `run`, which returns the bytes of its encoded rows, on each fold. The first shows their cost."""
    if not folds:
        return
    started = time.perf_counter()
    encoded_bytes = run(folds[0])
    worthwhile = time.perf_counter() - started > WORTH_A_THREAD
    affordable = SIDE_BY_SIDE_BYTES // (COPIES_PER_FOLD * encoded_bytes + 1)
    waiting = deque(folds[1:])
    lanes = max(min(free_threads(), affordable, len(waiting)), 1) if worthwhile else 1

    def take() -> int | None:
        with suppress(IndexError):
            return waiting.popleft()
        return None

    def lane(_: int) -> Exception | None:
        try:
            for fold in iter(take, None):
                run(fold)
        except Exception as error:  # raised below, once no lane is still at work
            waiting.clear()
            return error
        return None

    for error in parallel_map(lane, range(lanes)):
        if error:
            raise error
