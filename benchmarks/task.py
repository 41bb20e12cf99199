"""A timed task, and the loop that serves one to the benchmark from a process of its own."""

import ctypes
import gc
import json
import os
import pkgutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass
class Task:
    work: Callable[[], Any]
    describe: Callable[[Any], str] = lambda _: ""  # the quality of what `work` returned; not timed
    outcome: Any = None

    def seconds_a_call(self, calls: int) -> float:
        self.outcome = None
        start = time.perf_counter()
        for _ in range(calls):
            self.outcome = self.work()
        return (time.perf_counter() - start) / calls

    def quality(self) -> str:
        return self.describe(self.outcome)


def _release_memory() -> None:
    """Freed memory that the allocator kept would hide the next task's peak."""
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)


def serve() -> None:
    """Each line in is a command and its arguments as JSON; each line out is the answer."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what libraries print must not pass for an answer
    task = None
    for line in sys.stdin:
        command, *arguments = json.loads(line)
        answer = None
        if command == "prepare":
            maker, options = arguments
            task = pkgutil.resolve_name(maker)(**options)
            _release_memory()
        else:
            answer = getattr(task, command)(*arguments)
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
