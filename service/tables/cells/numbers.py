"""Numbers as people write them."""

import math
import re
import unicodedata
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from service.tables.cells.spelling import USUAL_MISSING_MARKS

DECIMAL_MARKS = (".", ",")

_CURRENCY = (
    r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺₪₫฿₴₦₱¢]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|BRL|kr\.?|zł|Kč"
)
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}|%)? ?(?P<inner_sign>[-+]?)(?P<open>\(?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?:[eE](?P<exponent>[-+]?[0-9]+))?(?P<close>\)?)"
    rf"(?: ?(?P<after>{_CURRENCY}|%)| (?P<word>°?[^\W\d_]{{1,12}}(?:/[^\W\d_]{{1,4}})?[23]?))?"
    r"(?P<last_sign>-?)"
)
# Groups of three, or India's groups of two before the last three.
_DIGITS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:[{group}' ][0-9]{{3}})+"
        rf"|[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}})"
        rf"(?:[{mark}]([0-9]*))?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_UNGROUP = str.maketrans("", "", ".,' ")
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")
_IS_CURRENCY = re.compile(_CURRENCY)
_LONGEST = 400
_MARKS = ["", *USUAL_MISSING_MARKS]


class Number(NamedTuple):
    """A text's value under each decimal mark (NaN where it has none), and the sign or word beside it."""

    with_point: float
    with_comma: float
    unit: str = ""


def read_number(text: str) -> Number | None:
    """Read a cleaned text as a number. A percentage is a fraction, as in a spreadsheet."""
    if len(text) > _LONGEST:
        return None
    if text.isascii() and text.isdigit():
        return Number(whole := float(text), whole)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    bracketed = text[:1] == "(" and text[-1:] == ")"
    match = _DRESSED.fullmatch(text[1:-1] if bracketed else text)
    if not match:
        return None
    sign, before, inner_sign, opened, digits, exponent, closed, after, word, last_sign = match.groups()
    sign += inner_sign + last_sign + ("-" if bracketed else "") + ("-" if opened else "")
    if len(sign) > 1 or bool(opened) != bool(closed) or (before and (after or word)):
        return None
    unit = before or after or word or ""
    power = int(exponent or 0) - (2 if unit == "%" else 0)
    point, comma = _value(sign, digits, power, "."), _value(sign, digits, power, ",")
    return None if math.isnan(point) and math.isnan(comma) else Number(point, comma, unit)


def _value(sign: str, digits: str, power: int, mark: str) -> float:
    parts = _DIGITS[mark].fullmatch(digits)
    return float(f"{sign}0{parts[1].translate(_UNGROUP)}.{parts[2] or 0}e{power}") if parts else math.nan


def is_word(unit: str) -> bool:
    """Tell whether a unit is a word such as "kg", which counts only if the whole column has the same."""
    return unit not in ("", "%") and not _IS_CURRENCY.fullmatch(unit)


class PlainNumbers(NamedTuple):
    values: np.ndarray
    mark: str | None  # None if no cell has a decimal mark
    zero_padded: bool  # whole numbers, some written as 007


def cast_numbers(cells: pa.ChunkedArray) -> PlainNumbers | None:
    """Read a whole column as `read_number` would, or return None unless it is all bare and unambiguous."""
    raw = b"".join(chunk.buffers()[2] or b"" for chunk in cells.chunks)
    marks = [mark for mark in DECIMAL_MARKS if mark.encode() in raw]
    if len(marks) > 1:
        return None
    bare = pc.ascii_trim(cells, " \t") if b" " in raw or b"\t" in raw else cells
    with_point = pc.replace_substring(bare, ",", ".") if "," in marks else bare
    values = _cast(with_point)
    if values is None:
        values = _cast(pc.if_else(pc.is_in(bare, pa.array(_MARKS)), None, with_point))
    if values is None or (marks and not any(_settles(chunk, marks[0]) for chunk in bare.chunks)):
        return None
    return PlainNumbers(values, marks[0] if marks else None, not marks and _has_leading_zero(bare))


def _cast(texts: pa.ChunkedArray) -> np.ndarray | None:
    try:
        texts[:32].cast(pa.float64())  # Arrow pays for every bad cell, so words must fail on a few
        numbers = texts.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return numbers if np.count_nonzero(np.isfinite(numbers)) + texts.null_count == len(texts) else None


def _has_leading_zero(texts: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.and_(pc.starts_with(texts, "0"), pc.not_equal(texts, "0"))).as_py())


def _settles(texts: pa.Array, mark: str) -> bool:
    """Tell whether an early cell can be read with one mark only: 1.5 can, 1.500 cannot."""
    for text in texts.filter(pc.match_substring(texts, mark))[:64]:
        number = read_number(text.as_py())
        if number and math.isnan(number.with_point) != math.isnan(number.with_comma):
            return True
    return False
