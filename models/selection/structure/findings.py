"""What the rules look at, which is one column at a time, and what they report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from models.data.frame import MISSING_CODE, ColumnType, Frame
from models.data.problem import Problem
from models.selection.planning.plan import Plan
from models.selection.planning.scheme import FoldChoice

FEWEST_ROWS = 30  # fewer show no pattern that chance could not
SAMPLE_ROWS = 2000  # enough to dismiss most columns without reading them whole
NEARLY = 0.9  # of a perfect order


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    cells: np.ndarray  # numbers, or codes
    levels: Sequence[str] | None = None  # of the codes

    def values(self, rows: slice = slice(None)) -> np.ndarray:
        """Return these rows' numbers or codes as floats, with NaN for a gap."""
        cells = self.cells[rows]
        return cells if self.levels is None else np.where(cells == MISSING_CODE, np.nan, cells)


def columns_of(frame: Frame) -> list[Column]:
    numbers = iter(frame.numbers.T)
    coded = zip(frame.codes.T, frame.levels, strict=True)
    return [
        Column(*feature, *next(coded)) if feature.is_coded else Column(*feature, next(numbers))
        for feature in frame.features
    ]


def spread_over(rows: int, most: int = SAMPLE_ROWS) -> slice:
    """Return evenly spaced rows, `most` at most."""
    return slice(None, None, -(-rows // most))


def go_one_way(steps: np.ndarray) -> bool:
    """Return whether nearly all of these differences between neighbours, but for the zeros, have one sign."""
    rises = np.count_nonzero(steps > 0)
    falls = np.count_nonzero(steps < 0)
    return bool(max(rises, falls) >= NEARLY * (rises + falls))


def ranks_of(values: np.ndarray) -> np.ndarray:
    """Return each value's place in their order, from 0. Equal values, or gaps, share their mean place."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts + 1) / 2)[inverse]


@dataclass(frozen=True)
class Finding:
    """One way in which rows may be tied together."""

    kind: Literal["time", "groups", "consecutive"]
    column: str | None
    values: np.ndarray | None  # each row's time or group
    certain: bool
    suits_cv: bool = True  # `cv.time` cannot name a column of periods in words

    @property
    def option(self) -> FoldChoice:
        """The `cv` that asks for these folds. Copies have none."""
        if self.kind == "consecutive":
            return {"shuffle": False}
        if self.column is None:
            return {}
        return {"time": self.column} if self.kind == "time" else {"groups": self.column}

    def applied_to(self, problem: Problem, plan: Plan) -> tuple[Problem, Plan]:
        """Return the problem and the plan whose folds respect this finding, and no other."""
        problem = replace(
            problem,
            times=self.values if self.kind == "time" else None,
            groups=self.values if self.kind == "groups" else None,
        )
        # Only groups can be dealt out in several ways, so only they can be repeated.
        repeats = plan.repeats if self.kind == "groups" else 1
        return problem, replace(plan, repeats=repeats, **self.option)
