"""Reads dates and times of day, as people write them, as seconds since 1970."""

import math
import re
import unicodedata
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

DATE_ORDERS = ("dmy", "mdy")
DAY = 86_400

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], "sept" if number == 9 else name)
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
# Hours east of UTC. A name that several zones share gives no offset, so its time is read as a bare one.
_ZONES: dict[str, float | None] = {
    name: hours
    for hours, names in {
        0: "z ut utc gmt wet", 1: "cet west wat", 2: "cest eet sast", 3: "eest msk eat", 7: "wib",
        8: "hkt sgt awst", 9: "jst kst", 9.5: "acst", 10: "aest", 10.5: "acdt", 11: "aedt", 12: "nzst",
        13: "nzdt", -3: "brt", -4: "edt", -5: "est", -6: "mdt", -7: "mst pdt", -8: "pst akdt", -9: "akst",
        -10: "hst", None: "cst cdt ist bst ast adt",
    }.items()
    for name in names.split()
}  # fmt: skip
_TIME = (
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?"
    rf" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>{'|'.join(_ZONES)})?"
    r"(?:(?P<east>[-+])(?P<hours>[012]\d|(?<=[tc][-+])\d):?(?P<minutes>[0-5]\d)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
# `first` and `next` are the day and the month, in an order that the text itself may not tell.
_FORMS = [
    re.compile(rf"{_WEEKDAY}{form}(?:(?:t|:|,? +(?:at )?){_TIME})?", re.ASCII)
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
# Neither a bare hour, nor a span such as 9:00-17:00, whose end would pass for an offset.
_TIME_ALONE = re.compile(r"(?=\d\d?(?::| ?[ap]\.?m))(?!\d\d?(?::\d\d)?[ a-z.]*-)" + _TIME, re.ASCII)
# The characters for year, month, day, hour, minute and second in Chinese, Japanese and Korean.
_EAST_ASIAN = re.compile(
    r"(?:(\d{4})[年년] ?(\d\d?)[月월](?: ?(\d\d?)[日일])?(?: ?\(.\))?)? ?"
    r"(?:(\d\d?)[時时点시] ?(\d\d?)[分분](?: ?(\d\d?)[秒초])?)?"
)
# How every form starts, which spares most other texts a trial of each.
_DATE_LIKE = re.compile(r"\d++\D|\d{8}|(?:[a-z]{3,}+[.,]*+[- ]){1,2}\d", re.ASCII | re.IGNORECASE)
_EPOCH = date(1970, 1, 1).toordinal()
_FIRST_SECOND = (date.min.toordinal() - _EPOCH) * DAY
_LONGEST = 64


class Moment(NamedTuple):
    """A text's value in seconds if the day comes first and if the month does; NaN where that is no date."""

    day_first: float
    month_first: float
    offset: int | None  # seconds east of UTC, already taken off; None if the text gives none
    is_time: bool  # a time of day alone, which is placed on 1 January 1970
    has_short_year: bool  # of two digits, placed between 1969 and 2068


def read_date(text: str) -> Moment | None:
    """Read a cleaned text as a date or a time of day."""
    if len(text) > _LONGEST:
        return None
    if not text.isascii():
        text = _EAST_ASIAN.sub(_in_iso_form, unicodedata.normalize("NFKC", text), count=1).strip()
    if not _DATE_LIKE.match(text):
        return None
    lowered = text.lower()
    match = next(filter(None, (form.fullmatch(lowered) for form in (*_FORMS, _TIME_ALONE))), None)
    if not match:
        return None
    parts = match.groupdict()
    offset, digits = _offset(parts), parts.get("year", "1970")
    year, time = int(digits), _time_of_day(parts) - (offset or 0) * 1_000_000
    if len(digits) == 2:
        year += 2000 if year < 69 else 1900
    if "first" in parts:
        first, following = int(parts["first"]), int(parts["next"])
        readings = _seconds(year, following, first, time), _seconds(year, first, following, time)
    else:
        name = parts.get("month", "1")
        month = int(name) if name.isdigit() else _MONTHS.get(name, 0)
        readings = (_seconds(year, month, int(parts.get("day", 1)), time),) * 2
    if all(map(math.isnan, readings)):
        return None
    return Moment(*readings, offset, "year" not in parts, len(digits) == 2)


def _in_iso_form(found: re.Match[str]) -> str:
    fields = [field and field.zfill(2) for field in found.groups()]
    return "-".join(filter(None, fields[:3])) + " " + ":".join(filter(None, fields[3:]))


def _offset(parts: dict[str, str]) -> int | None:
    if parts["east"]:
        seconds = int(parts["hours"]) * 3600 + int(parts["minutes"] or 0) * 60
        return -seconds if parts["east"] == "-" else seconds
    hours = _ZONES.get(parts["zone"])
    return None if hours is None else int(hours * 3600)


def _seconds(year: int, month: int, day: int, microseconds: float) -> float:
    try:
        return ((date(year, month, day).toordinal() - _EPOCH) * 86_400_000_000 + microseconds) / 1e6
    except ValueError:
        return math.nan


def _time_of_day(parts: dict[str, str]) -> float:
    """Return the time in whole microseconds, or NaN if no clock shows it."""
    if not parts["hour"]:
        return 0
    hour, minute, second = int(parts["hour"]), int(parts["minute"] or 0), int(parts["second"] or 0)
    if hour > (12 if parts["half"] else 23) or minute > 59 or second > 59:
        return math.nan
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    whole = hour * 3600 + minute * 60 + second
    return whole * 1_000_000 + int((parts["fraction"] or "").ljust(6, "0")[:6])


def cast_dates(cells: pa.ChunkedArray) -> np.ndarray | None:
    """Read a whole column as `read_date` would, or return None unless it is all ISO 8601."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            cells[:32].cast(kind)  # Arrow pays for every bad cell, so a wrong form must fail on a few
            seconds = cells.cast(kind).cast(pa.int64()).to_numpy() / 1e6  # NaN where null
        except pa.ArrowInvalid:
            continue
        return None if (seconds < _FIRST_SECOND).any() else seconds
    return None
