"""The one thread pool. Compiled kernels release the GIL and run on it, with BLAS at one thread beneath.

numba's own `parallel=True` is not used: its threading layers abort when several threads call them.
"""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

import numba
import scipy.linalg  # noqa: F401  Loads scipy's own BLAS, so that the limit below reaches it.
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

# The options of every compiled function: `@compiled`, or `@numba.njit(**JIT, inline="always")`.
JIT: dict[str, Any] = {"nogil": True, "cache": True, "error_model": "numpy"}
compiled = numba.njit(**JIT)

threadpool_limits(1, user_api="blas")
_inside = threading.local()


def thread_count() -> int:
    """CLASSIFYD_THREADS, or the cores that this process may use."""
    cores = numba.config.NUMBA_DEFAULT_NUM_THREADS  # type: ignore[attr-defined]
    return int(os.environ.get("CLASSIFYD_THREADS") or 0) or cores


def free_threads() -> int:
    """How many threads a `parallel_map` called from here would use."""
    return 1 if getattr(_inside, "pool", False) else thread_count()


@cache
def _executor(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "compute", initializer=lambda: setattr(_inside, "pool", True))


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. Only the outermost call spreads; nested ones run in place."""
    work = list(items)
    if len(work) < 2 or (threads := free_threads()) == 1:
        return [function(item) for item in work]
    context = copy_context()  # carries the caller's time budget
    return list(_executor(threads).map(lambda item: context.copy().run(function, item), work))


def blocks(total: int, size: int) -> list[slice]:
    """Consecutive slices of `size`. Sizes never follow the thread count, so neither do sums over them."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
