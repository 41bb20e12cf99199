"""Date columns: elapsed days as a number; month, weekday and hour (UTC) as categories."""

from collections.abc import Sequence

import numpy as np

from models.data.frame import MISSING_CODE, Frame

PARTS = {
    "month": tuple(f"{month:02}" for month in range(1, 13)),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(f"{hour:02}" for hour in range(24)),
}
_DAY = 86_400.0
_CYCLE = 146_097  # days in 400 years, after which months and weekdays repeat
_THURSDAY = 3  # the weekday of 1 January 1970


def split_dates(frame: Frame, dates: np.ndarray) -> tuple[np.ndarray, np.ndarray, Sequence[Sequence[str]]]:
    """Return the frame's numbers, codes and levels, with the columns `dates` in days and PARTS appended."""
    numbers, codes = np.ascontiguousarray(frame.numbers), np.ascontiguousarray(frame.codes)
    if not len(dates):
        return numbers, codes, frame.levels
    seconds, numbers = numbers[:, dates], numbers.copy()
    numbers[:, dates] = seconds / _DAY
    codes = np.concatenate(
        [codes, _calendar_codes(seconds).reshape(len(codes), len(PARTS) * len(dates))], axis=1
    )
    return numbers, codes, (*frame.levels, *tuple(PARTS.values()) * len(dates))


def _calendar_codes(seconds: np.ndarray) -> np.ndarray:
    """Return the codes of PARTS along a new last axis."""
    missing = np.isnan(seconds)
    seconds = np.where(missing, 0.0, seconds)
    days = (np.floor(seconds / _DAY) % _CYCLE).astype(np.int64)
    codes = np.empty((*seconds.shape, len(PARTS)), np.int32)
    codes[..., 0] = days.view("datetime64[D]").astype("datetime64[M]").view(np.int64) % 12
    codes[..., 1] = (days + _THURSDAY) % 7
    codes[..., 2] = seconds % _DAY // 3600 % 24
    codes[missing] = MISSING_CODE
    return codes
