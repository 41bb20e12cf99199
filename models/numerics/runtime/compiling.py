"""How functions are compiled: with one set of options, and only when they are first needed.

A process that serves one logistic model should not wait for the other solvers, nor hold them in memory.
"""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import numba
from numba.extending import typeof_impl

from models.numerics.runtime.clock import clock
from models.numerics.runtime.code_cache import CacheLocator, compiling_turn

numba.config.CACHE_LOCATOR_CLASSES = f"{CacheLocator.__module__}.CacheLocator"  # type: ignore[attr-defined]

JIT: dict[str, Any] = {"nogil": True, "cache": True, "error_model": "numpy"}

compiled = numba.njit(**JIT)  # compiles for whatever types it is called with


class Kernel:
    """A function with declared argument types, which is compiled or loaded from the cache at its first call.

    numba would compile a function with a signature at import. Without one, it would compile again for each
    mix of read-only and writable arrays.
    """

    def __init__(self, function: Callable[..., Any], signature: Any, options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._compile = lambda: numba.njit(signature, **JIT | options)(function)
        self._dispatcher: Any = None

    def load(self) -> Any:
        """Return numba's compiled function. Two threads may both load it, which does no harm."""
        if self._dispatcher is None:
            with clock.stopped(), compiling_turn(self._function):
                self._dispatcher = self._compile()
        return self._dispatcher

    def __call__(self, *arguments: Any) -> Any:
        return (self._dispatcher or self.load())(*arguments)


def typed_kernel(signature: Any, **options: Any) -> Callable[[Callable[..., Any]], Kernel]:
    """Declare a `Kernel` with a tuple of argument types, or a list of such tuples."""
    return lambda function: Kernel(function, signature, options)


@typeof_impl.register(Kernel)
def _type_of_kernel(value: Kernel, _context: Any) -> Any:
    """Let compiled code call a kernel as it calls any compiled function."""
    return numba.typeof(value.load())
