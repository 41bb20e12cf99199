"""A date's month, weekday and hour (UTC), as categories. Its elapsed days are among the numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from models.data.frame import MISSING_CODE, Frame
from models.features.block import TrainingRows
from models.features.blocks.categories import Categories
from models.features.blocks.numbers import DAY
from models.features.levels import Category, LevelLimits
from models.features.unknowns import Unknowns

PARTS = {
    "month": tuple(f"{month:02}" for month in range(1, 13)),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(f"{hour:02}" for hour in range(24)),
}
_EVERY_LEVEL = LevelLimits(most_levels=max(map(len, PARTS.values())), least_rows=1)
_RECURRING_SHARE = 0.9  # of the months; two years that lack a month at one end are enough
_CYCLE = 146_097  # days in 400 years, after which months and weekdays repeat
_THURSDAY = 3  # the weekday of 1 January 1970


@dataclass(frozen=True)
class Calendar(Categories):
    """The parts of all a table's dates. A category's `column` counts the PARTS of each date in turn."""

    dates: np.ndarray  # their columns among the frame's numbers

    kind = "calendar"

    @classmethod
    def fit(cls, rows: TrainingRows) -> Sequence["Calendar"]:
        if not (places := rows.frame.places("date")):
            return []
        dates = np.array(list(places.values()))
        codes, levels = _parts_of(rows.frame, dates)
        names = [name for name in places for _ in PARTS]
        parts = [
            Category.fit(name, column, codes[:, column], levels[column], _EVERY_LEVEL)
            for column, name in enumerate(names)
        ]

        def is_useful(part: Category) -> bool:
            if len(part.kept) < 2:  # it never varies, like the hour of plain dates
                return False
            if part_of(part) != "month" or rows.recipe.dates == "seasons":
                return True
            return _months_recur(rows.frame.numbers[:, places[part.name]])

        useful = tuple(filter(is_useful, parts))
        return [cls(useful, rows.encoding, dates)] if useful else []

    def title(self, category: Category) -> str:
        return f"{category.name} ({part_of(category)})"

    def cells(self, frame: Frame) -> tuple[np.ndarray, Sequence[Sequence[str]]]:
        """Return the codes and levels that the categories' columns refer to."""
        return _parts_of(frame, self.dates)

    # A month that training never saw is no mistake, so these two count nothing as unknown.

    def write(self, frame: Frame, X: np.ndarray, start: int, unknowns: Unknowns) -> None:
        self.writer.write(*self.cells(frame), X, start, {})

    def sparse(self, frame: Frame, unknowns: Unknowns) -> csr_array:
        return self.writer.sparse(*self.cells(frame), {})

    def known_levels(self) -> Sequence[Category]:
        return ()


def part_of(category: Category) -> str:
    """Return which of PARTS a category of a `Calendar` stands for."""
    return list(PARTS)[category.column % len(PARTS)]


def months_since_1970(seconds: np.ndarray) -> np.ndarray:
    """Return each moment's month, counted within a cycle of 400 years. None may be missing."""
    return _months(_days(seconds))


def _months(days: np.ndarray) -> np.ndarray:
    return days.view("datetime64[D]").astype("datetime64[M]").view(np.int64)


def _days(seconds: np.ndarray) -> np.ndarray:
    return (np.floor(seconds / DAY) % _CYCLE).astype(np.int64)


def _months_recur(seconds: np.ndarray) -> bool:
    """Return whether nearly all the months of the year that occur do so in two years or more.

    What happened in one March cannot be told from what happens every March.
    """
    months = np.flatnonzero(np.bincount(months_since_1970(seconds[~np.isnan(seconds)])))
    years_by_month = np.bincount(months % 12)
    return bool(np.mean(years_by_month[years_by_month > 0] >= 2) >= _RECURRING_SHARE)


def _parts_of(frame: Frame, dates: np.ndarray) -> tuple[np.ndarray, Sequence[Sequence[str]]]:
    """Return the PARTS of each of these columns in turn, as a frame's codes and levels."""
    seconds = frame.numbers[:, dates]
    missing = np.isnan(seconds)
    seconds = np.where(missing, 0.0, seconds)
    days = _days(seconds)
    codes = np.empty((*seconds.shape, len(PARTS)), np.int32)
    codes[..., 0] = _months(days) % 12
    codes[..., 1] = (days + _THURSDAY) % 7
    codes[..., 2] = seconds % DAY // 3600 % 24
    codes[missing] = MISSING_CODE
    return codes.reshape(len(codes), len(PARTS) * len(dates)), tuple(PARTS.values()) * len(dates)
