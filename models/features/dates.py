"""Date columns: elapsed days as a number; month, weekday and hour (UTC) as categories."""

from collections.abc import Sequence

import numpy as np

from models.data.frame import MISSING_CODE, Frame
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import CODES, FLOAT_MATRIX, INTEGERS

PARTS = {
    "month": tuple(f"{month:02}" for month in range(1, 13)),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(f"{hour:02}" for hour in range(24)),
}
_DAY = 86_400.0
_ERA = 146_097  # days in 400 years, after which months and weekdays repeat
_EPOCH = 719_468  # days from 1 March of the year 0 to 1970


@typed_kernel((FLOAT_MATRIX, CODES, INTEGERS))
def _split(numbers: np.ndarray, codes: np.ndarray, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows, given = codes.shape
    elapsed = numbers.copy()
    extended = np.full((rows, given + 3 * len(dates)), MISSING_CODE, np.int32)
    for row in range(rows):
        for column in range(given):
            extended[row, column] = codes[row, column]
        for index in range(len(dates)):
            seconds = numbers[row, dates[index]]
            if np.isnan(seconds):
                continue
            elapsed[row, dates[index]] = seconds / _DAY
            # Years begin in March here, which puts each leap day last.
            day = int((np.floor(seconds / _DAY) + _EPOCH) % _ERA)
            year = (day - day // 1460 + day // 36_524 - day // 146_096) // 365
            day_of_year = day - (365 * year + year // 4 - year // 100)
            first = given + 3 * index
            extended[row, first] = ((5 * day_of_year + 2) // 153 + 2) % 12
            extended[row, first + 1] = (day + 2) % 7
            extended[row, first + 2] = int(seconds % _DAY // 3600) % 24
    return elapsed, extended


def split_dates(frame: Frame, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray, Sequence[Sequence[str]]]:
    """The frame's numbers, codes and levels, with the number columns `dates` in days and PARTS appended."""
    numbers, codes = np.ascontiguousarray(frame.numbers), np.ascontiguousarray(frame.codes)
    if not len(dates):
        return numbers, codes, frame.levels
    numbers, codes = _split(numbers, codes, dates)
    return numbers, codes, (*frame.levels, *tuple(PARTS.values()) * len(dates))
