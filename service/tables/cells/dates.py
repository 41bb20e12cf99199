"""Dates as people write them, to seconds since 1970. A time with no offset is taken as UTC."""

import math
import re
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa

from models.numerics.runtime.threads import parallel_map

DATE_ORDERS = ("dmy", "mdy")

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], "sept" if number == 9 else name)
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<east>[-+])(?P<hours>[012]\d):?(?P<minutes>[0-5]\d)?)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
# `first` and `next` are the day and the month, in an order that the text itself may not tell.
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME, re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?|[a-z]{3})(?P=mark)(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<next>\d\d?)(?P=mark)(?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<next>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d)\.(?P<next>\d\d)\.(?P<year>\d\d)",
        _DAY + r"\.?[- /]?" + _NAME + r",?[- /]?(?P<year>\d{4}|\d\d)",
        _NAME + "[- ]" + _DAY + r",?[- ](?P<year>\d{4})",
        _NAME + r"[- ](?P<year>\d{4})",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    )
]
# How every form starts, which spares most other texts a trial of each.
_DATE_LIKE = re.compile(r"\d++\D|\d{8}|(?:[a-z]{3,}+[.,]*+[- ]){1,2}\d", re.ASCII | re.IGNORECASE)
_EPOCH = date(1970, 1, 1).toordinal()
_FIRST_SECOND = (date.min.toordinal() - _EPOCH) * 86400
_LONGEST = 64


def read_date(text: str) -> tuple[float, float] | None:
    """A cleaned text's value day first and month first; NaN under an order that makes no date of it."""
    if len(text) > _LONGEST or not _DATE_LIKE.match(text):
        return None
    lowered = text.lower()
    match = next(filter(None, (form.fullmatch(lowered) for form in _FORMS)), None)
    if not match:
        return None
    parts = match.groupdict()
    year, time = int(parts["year"]), _time_of_day(parts)
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900
    if "first" in parts:
        first, following = int(parts["first"]), int(parts["next"])
        readings = _seconds(year, following, first, time), _seconds(year, first, following, time)
    else:
        month = int(parts["month"]) if parts["month"].isdigit() else _MONTHS.get(parts["month"], 0)
        readings = (_seconds(year, month, int(parts.get("day", 1)), time),) * 2
    return None if all(map(math.isnan, readings)) else readings


def _seconds(year: int, month: int, day: int, microseconds: float) -> float:
    try:
        return ((date(year, month, day).toordinal() - _EPOCH) * 86_400_000_000 + microseconds) / 1e6
    except ValueError:
        return math.nan


def _time_of_day(parts: dict[str, str]) -> float:
    """In whole microseconds; NaN if no clock shows it."""
    if not parts["hour"]:
        return 0
    hour, minute, second = int(parts["hour"]), int(parts["minute"] or 0), int(parts["second"] or 0)
    if hour > (12 if parts["half"] else 23) or minute > 59 or second > 59:
        return math.nan
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    offset = int(parts["hours"] or 0) * 3600 + int(parts["minutes"] or 0) * 60
    whole = hour * 3600 + minute * 60 + second + (offset if parts["east"] == "-" else -offset)
    return whole * 1_000_000 + int((parts["fraction"] or "").ljust(6, "0")[:6])


def cast_dates(cells: pa.ChunkedArray) -> np.ndarray | None:
    """`read_date` of a whole column at Arrow's speed; None unless it is all ISO 8601."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            cells[:32].cast(kind)
            seconds = np.concatenate(parallel_map(partial(_cast_seconds, kind=kind), cells.chunks))
        except pa.ArrowInvalid:
            continue
        return None if (seconds < _FIRST_SECOND).any() else seconds
    return None


def _cast_seconds(texts: pa.Array, kind: pa.DataType) -> np.ndarray:
    return texts.cast(kind).view(pa.int64()).to_numpy(zero_copy_only=False) / 1e6  # NaN where null
