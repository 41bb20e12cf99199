"""The one thread pool. Compiled kernels release the GIL and run on it, with BLAS at one thread beneath.

numba's own `parallel=True` is not used: its threading layers abort when several threads call them.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial
from typing import Any, TypeVar

import numba
import scipy.linalg  # noqa: F401  Loads scipy's own BLAS, so that the limit below reaches it.
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

threadpool_limits(1, user_api="blas")
_inside = threading.local()


def thread_count() -> int:
    """Return CLASSIFYD_THREADS, which the service sets for its processes, or else the number of cores."""
    cores = numba.config.NUMBA_DEFAULT_NUM_THREADS  # type: ignore[attr-defined]
    return int(os.environ.get("CLASSIFYD_THREADS") or 0) or cores


def free_threads() -> int:
    """Return how many threads a `parallel_map` called from here would use."""
    return 1 if getattr(_inside, "pool", False) else thread_count()


@cache
def _executor(helpers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(helpers, "compute", initializer=lambda: setattr(_inside, "pool", True))


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], most_threads: int | None = None
) -> list[Result]:
    """Apply `function` to each item on the pool, and return the results in order. Nested calls run serially.

    The caller takes items too, so it never waits for a helper to wake. After a failure no item is started,
    and the earliest item's error is raised once none is still at work.
    """
    work = list(items)
    if len(work) < 2 or (threads := min(free_threads(), len(work), most_threads or len(work))) == 1:
        return [function(item) for item in work]
    results: list[Any] = [None] * len(work)
    failures: dict[int, BaseException] = {}
    places = iter(range(len(work)))

    def take_items() -> None:
        while not failures and (place := next(places, None)) is not None:
            try:
                results[place] = function(work[place])
            except BaseException as error:
                failures[place] = error

    executor = _executor(thread_count() - 1)
    # The context carries the caller's time budget.
    turns: list[Callable[[], None]] = [partial(copy_context().run, take_items) for _ in range(threads - 1)]
    helpers = [executor.submit(lambda: turns.pop()()) for _ in range(threads - 1)]
    _inside.pool = True
    try:
        take_items()
    finally:
        _inside.pool = False
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    turns.clear()  # a cancelled helper stays queued while others keep the pool busy: it must hold nothing
    if failures:
        try:
            raise failures[min(failures)]
        finally:
            failures.clear()  # or their frames, and the rows in those, would wait for a collection
    return results


def blocks(total: int, size: int) -> list[slice]:
    """Cut a range into slices of `size`. A fixed size makes sums the same for any number of threads."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
