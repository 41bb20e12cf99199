"""The time that some work may take, and the one rule by which its steps share that time."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from models.numerics.runtime.clock import clock
from models.numerics.runtime.deadline import time_budget

Step = TypeVar("Step")


class Budget:
    """A countdown that starts when it is made. It interrupts only the work that runs under `enforced`.

    So a fit can be stopped, while what has been fitted by then is still scored. When steps take turns, each
    gets an equal share of what is left, but at least `least_share`; what it leaves goes to those after it.
    """

    def __init__(self, seconds: float = math.inf, least_share: float = 0.0) -> None:
        self.seconds = seconds
        self._least_share = least_share
        self._end = clock.now() + seconds

    @property
    def is_limited(self) -> bool:
        return self.seconds < math.inf

    def seconds_left(self) -> float:
        return max(self._end - clock.now(), 0.0)

    def share(self, share: float, least_share: float = 0.0) -> "Budget":
        """Return a budget for this share of the time that is left."""
        return Budget(share * self.seconds_left(), least_share)

    def turn(self, turns_left: int) -> "Budget":
        """Return the budget of the next of so many steps."""
        return self.share(max(1 / turns_left, self._least_share))

    def in_turns(self, steps: Sequence[Step]) -> Iterator[tuple[Step, "Budget"]]:
        """Yield each step with its own budget."""
        for done, step in enumerate(steps):
            yield step, self.turn(len(steps) - done)

    def enforced(self) -> AbstractContextManager[None]:
        """Return a context in which work raises OutOfTime once the budget is spent."""
        return time_budget(self.seconds_left())


UNLIMITED = Budget()
