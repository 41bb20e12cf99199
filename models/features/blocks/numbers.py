"""Numbers, and dates in days: the median for a missing cell, scaling, and an indicator of the gap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, NoReturn

import numpy as np
from numba import types

from models.data.frame import Frame
from models.data.problem import Scale
from models.errors import InvalidInput
from models.features.block import Block, Span, TrainingRows
from models.features.unknowns import Unknowns
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.floats import EPSILON, LARGEST
from models.numerics.runtime.signatures import ENCODED, FLOAT_MATRIX, FLOATS, INTEGERS
from models.numerics.runtime.threads import blocks, parallel_map

DAY = 86_400.0  # seconds
ROUNDING = 4 * EPSILON  # a column whose relative range is within this is constant
_SMALLEST_RANGE = 1e-200  # so is one with a range below this, whose weight in its own units would overflow
_MEDIAN_SAMPLE = 10_000
_CACHED_CELLS = 1 << 15
_SORTED_CELLS = 1 << 16
_TASK_CELLS = 1 << 19


class Statistics(NamedTuple):
    """Summaries of the cells that are not missing, for each column or for each group of its rows."""

    sizes: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray


@typed_kernel((FLOAT_MATRIX, types.int64, types.boolean))
def _summarise(numbers: np.ndarray, group_rows: int, moments: bool) -> np.ndarray:
    """Return the Statistics of each group of rows. A group stays in the cache for all three passes."""
    rows, width = numbers.shape
    groups = (rows + group_rows - 1) // group_rows
    summary = np.zeros((5, groups, width))
    for group in range(groups):
        cells = numbers[group * group_rows : (group + 1) * group_rows]
        sizes, lowest, highest = summary[0, group], summary[1, group], summary[2, group]
        mean, deviation = summary[3, group], summary[4, group]
        lowest[:] = np.inf
        highest[:] = -np.inf
        for row in range(len(cells)):
            for j in range(width):
                x, low, high = cells[row, j], lowest[j], highest[j]  # loaded first, so that this vectorises
                sizes[j] += 1.0 if x == x else 0.0
                lowest[j] = x if x < low else low
                highest[j] = x if x > high else high
        if not moments:
            mean[:] = lowest
            continue
        # Measured from the lowest value in units of the range: huge offsets and tiny scales lose nothing.
        inverse = np.empty(width)
        for j in range(width):
            inverse[j] = 1.0 / max(highest[j] - lowest[j], _SMALLEST_RANGE)
        for row in range(len(cells)):
            for j in range(width):
                x = cells[row, j]
                mean[j] += (x - lowest[j]) * inverse[j] if x == x else 0.0
        for j in range(width):
            mean[j] /= max(sizes[j], 1.0)
        for row in range(len(cells)):
            for j in range(width):
                x = cells[row, j]
                difference = (x - lowest[j]) * inverse[j] - mean[j] if x == x else 0.0
                deviation[j] += difference * difference
        for j in range(width):
            if sizes[j] > 0:
                mean[j] = lowest[j] + mean[j] / inverse[j]
                deviation[j] = np.sqrt(deviation[j] / sizes[j]) / inverse[j]
    return summary


def _summarise_groups(numbers: np.ndarray, scale: Scale) -> Statistics:
    """Summarise consecutive groups of rows in one read of the memory. Each field is (groups, columns).

    Means and deviations are worked out only if `scale` uses them.
    """
    rows, width = numbers.shape
    group_rows = max(_CACHED_CELLS // max(width, 1), 64)
    tasks = blocks(rows, group_rows * max(_TASK_CELLS // (group_rows * max(width, 1)), 1))
    parts = parallel_map(lambda task: _summarise(numbers[task], group_rows, scale == "standard"), tasks)
    return Statistics(*np.concatenate(parts, axis=1))


def _merged(groups: Statistics) -> Statistics:
    """Merge the groups into one summary, by the law of total variance. No column may be empty."""
    sizes, lowest, highest = groups.sizes.sum(axis=0), groups.lowest.min(axis=0), groups.highest.max(axis=0)
    shares = groups.sizes / sizes
    unit = np.maximum(highest - lowest, _SMALLEST_RANGE)
    means = np.where(shares > 0, groups.mean - lowest, 0.0) / unit
    mean = (shares * means).sum(axis=0)
    variance = (shares * ((groups.deviation / unit) ** 2 + (means - mean) ** 2)).sum(axis=0)
    return Statistics(sizes, lowest, highest, lowest + mean * unit, np.sqrt(variance) * unit)


def _with_filled(groups: Statistics, counts: np.ndarray, fill: np.ndarray) -> Statistics:
    """Add a group for the imputed cells: in each column, `counts` cells that hold its `fill`."""
    lowest, highest = np.where(counts > 0, fill, np.inf), np.where(counts > 0, fill, -np.inf)
    filled = Statistics(counts, lowest, highest, fill, np.zeros_like(fill))
    return Statistics(*map(np.vstack, zip(groups, filled, strict=True)))


def _median(column: np.ndarray) -> float:
    present = column[~np.isnan(column)]
    return float(np.median(present, overwrite_input=True)) if len(present) else 0.0


def _sample_medians(numbers: np.ndarray) -> np.ndarray:
    """Return each column's median, from a sample of a long table. It is wrong for a column with gaps."""
    sample = numbers
    if len(numbers) > _MEDIAN_SAMPLE:
        rows = np.random.default_rng(0).choice(len(numbers), _MEDIAN_SAMPLE, replace=False)
        sample = numbers.take(rows, axis=0)

    def of_columns(columns: slice) -> np.ndarray:
        cells, middle = sample[:, columns].T.copy(), len(sample) // 2
        cells.partition(middle, axis=1)  # vectorised only when asked for one place
        return (cells[:, : len(sample) - middle].max(axis=1) + cells[:, middle]) / 2

    parts = blocks(numbers.shape[1], _SORTED_CELLS // len(sample))
    return np.concatenate([np.empty(0), *parallel_map(of_columns, parts)])


def _offset_and_divisor(columns: Statistics, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    if scale == "none":
        return np.zeros_like(columns.mean), np.ones_like(columns.mean)
    extent = columns.highest - columns.lowest
    magnitude = np.maximum(np.abs(columns.lowest), np.abs(columns.highest))
    varies = extent > np.maximum(ROUNDING * magnitude, _SMALLEST_RANGE)
    if scale == "standard":
        return columns.mean, np.where(varies, columns.deviation, np.inf)
    return columns.lowest + extent / 2, np.where(varies, extent / 2, np.inf)


@typed_kernel((FLOAT_MATRIX, FLOATS, INTEGERS, FLOATS, FLOATS, ENCODED, types.int64))
def _write(
    numbers: np.ndarray,
    fill: np.ndarray,
    gaps: np.ndarray,
    offset: np.ndarray,
    divisor: np.ndarray,
    X: np.ndarray,
    start: int,
) -> int:
    """Fill X from column `start`, and return how many values exceed LARGEST."""
    rows, width = numbers.shape
    too_large = 0
    for row in range(rows):
        encoded = X[row, start:]
        for j in range(width):
            x = numbers[row, j]
            value = ((x if x == x else fill[j]) - offset[j]) / divisor[j]
            encoded[j] = value
            too_large += abs(value) > LARGEST
        for gap in range(len(gaps)):
            j = width + gap
            encoded[j] = ((1.0 if np.isnan(numbers[row, gaps[gap]]) else 0.0) - offset[j]) / divisor[j]
    return too_large


@typed_kernel((FLOAT_MATRIX,))
def _are_usable(numbers: np.ndarray) -> bool:
    """Return whether no number is missing or exceeds LARGEST."""
    cells, usable = numbers.reshape(-1), True
    for index in range(len(cells)):
        usable &= abs(cells[index]) <= LARGEST
    return usable


@dataclass(frozen=True)
class Numbers(Block):
    """All of a table's p numbers and dates, and then g indicators, each as (value - offset) / divisor."""

    sources: list[str]  # (p,) the columns' names
    dates: np.ndarray  # the columns that are dates
    periods: np.ndarray  # (2, dates) in days: a date before the first or after the second counts as that
    fill: np.ndarray  # (p,) what stands for a missing cell; NaN leaves it missing
    gaps: np.ndarray  # (g,) the columns that have an indicator
    offset: np.ndarray  # (p + g,)
    divisor: np.ndarray  # (p + g,) infinite for a constant column, which then encodes as 0

    kind = "numbers"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["Numbers"]:
        if not (sources := list(rows.frame.places("number", "date"))):
            return []
        dates = np.array(list(rows.frame.places("date").values()), np.int64)
        periods = _periods(rows, dates)
        numbers = _in_days(rows.frame, dates, periods)
        count, width = numbers.shape
        groups = _summarise_groups(numbers, rows.scale)
        if (groups.highest > LARGEST).any() or (groups.lowest < -LARGEST).any():
            _refuse_too_large(numbers, sources)
        missing = count - groups.sizes.sum(axis=0)
        if rows.encoding in ("raw", "means"):
            gaps = np.empty(0, np.int64)
            fill = np.full(width, np.nan)
            columns = _merged(_with_filled(groups, missing == count, np.zeros(width)))
        else:
            gaps = np.flatnonzero(missing)
            fill = _sample_medians(numbers)
            fill[gaps] = [_median(numbers[:, column]) for column in gaps]
            columns = _merged(_with_filled(groups, missing, fill))
        offset, divisor = _offset_and_divisor(columns, rows.scale)
        # Indicators stay 0/1. Scaled, one of a few gaps would be huge, and its weight escape the penalty.
        is_constant = (missing[gaps] == count) & (rows.scale != "none")
        offset = np.concatenate([offset, np.zeros(len(gaps))])
        divisor = np.concatenate([divisor, np.where(is_constant, np.inf, 1.0)])
        return [cls(sources, dates, periods, fill, gaps, offset, divisor)]

    @cached_property
    def width(self) -> int:
        return len(self.offset)

    def spans(self) -> list[Span]:
        indicators = [Span(self.sources[column], "flags") for column in self.gaps]
        return [Span(source, "number") for source in self.sources] + indicators

    def names(self) -> list[str]:
        names = self.sources.copy()
        for column in self.dates:
            names[column] += " (days since 1970)"
        return names + [f"{self.sources[column]} (missing)" for column in self.gaps]

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        return self.offset, np.nan_to_num(self.divisor, posinf=0.0)

    def values(self, frame: Frame) -> np.ndarray:
        """Return the (rows, p) numbers before they are filled and scaled. They may be the frame's own."""
        return _in_days(frame, self.dates, self.periods)

    def matrix(self, frame: Frame) -> np.ndarray:
        """Return the block's columns as a matrix, which is the frame's own if no cell would change."""
        if self.only_fills:
            numbers = self.values(frame)
            if self._keeps_gaps or _are_usable(numbers):
                return numbers
        X = np.empty((len(frame.numbers), self.width))
        self.write(frame, X, 0, {})
        return X

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        numbers = self.values(frame)
        fitted = (self.fill, self.gaps, self.offset, self.divisor)
        if X.size <= _TASK_CELLS:
            too_large = _write(numbers, *fitted, X, start)
        else:
            tasks = blocks(len(X), max(_TASK_CELLS // X.shape[1], 1))
            too_large = sum(parallel_map(lambda task: _write(numbers[task], *fitted, X[task], start), tasks))
        if too_large:
            _refuse_too_large(X[:, start:], self.sources)

    @cached_property
    def only_fills(self) -> bool:
        """Whether the block leaves a row with no missing cell as its `values` are."""
        return not (len(self.gaps) or self.offset.any() or (self.divisor != 1).any())

    @cached_property
    def _keeps_gaps(self) -> bool:
        return bool(np.isnan(self.fill).all())


def _periods(rows: TrainingRows, dates: np.ndarray) -> np.ndarray:
    """Return each date's first and last day in training.

    A slope that fits a few weeks by chance would, followed for a year, outweigh every other column.
    """
    if rows.recipe.dates == "cycles" or not len(dates):
        return np.zeros((2, len(dates)))  # a period of no length makes elapsed time a constant
    days = rows.frame.numbers[:, dates] / DAY
    return np.nan_to_num([np.fmin.reduce(days), np.fmax.reduce(days)])


def _in_days(frame: Frame, dates: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Return the frame's numbers in C order, with the columns `dates` as days, held within `periods`."""
    if not len(dates):
        return np.ascontiguousarray(frame.numbers)
    numbers = frame.numbers.copy()
    numbers[:, dates] = np.minimum(np.maximum(numbers[:, dates] / DAY, periods[0]), periods[1])
    return numbers


def _refuse_too_large(values: np.ndarray, names: list[str]) -> NoReturn:
    row, column = np.argwhere(np.abs(values) > LARGEST)[0].tolist()
    raise InvalidInput(
        f"A number in column {names[column]!r} is too large to compute with: its size, as given or once "
        f"scaled, exceeds {LARGEST:g}. Correct the cell, or use a larger unit for the column.",
        row=row,
        column=names[column],
    )
