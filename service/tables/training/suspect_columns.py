"""Warnings about training columns that can be read, but probably not as their author meant."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from unicodedata import category, normalize

import numpy as np

from models.errors import AnswerWarning
from service.tables.cells.numbers import read_number
from service.tables.cells.spelling import clean, listed, quoted
from service.tables.column import Coded, Column
from service.tables.training.column_types import SHORT_LIST, sample_of

_LEVELS_WORTH_COMPARING = 1000
_SAMPLE_ROWS = 4096
_MOST_NAMED = 200
_YEAR_9999 = np.datetime64("9999", "s").astype(float)

_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_DAY_OR_MONTH = re.compile(r"(?<!\d)\d\d?(?!\d)")
_CLOCK_OR_TRIPLE = re.compile(r"(?<!\d)\d\d?(?:[:h]\d\d(?!\d)|([-/. ])\w{1,9}\1\d\d(?![\d.]))")
_WORD = re.compile(r"[^\W\d_]+")
_PRINTED_ARRAY = re.compile(r"\[ *(-?[0-9][-+.e0-9]*\s+){2}")  # numpy's, which has no commas
_AMOUNT = re.compile(r"(\D{0,8}?)[-+]?(\d(?:[\d.,' ]*\d)?)(\D{0,16})")
# Such as 99, -999, 999.9, 9998 and 888, and the ends of the integers of 16 and 32 bits.
_SENTINEL = re.compile(r"-?(99+(\.9+)?|9+[78]|888+|777+|3276[78]|65535|214748364[78])|-9(\.9+)?")


def similar_levels(name: str, levels: Coded) -> list[AnswerWarning]:
    """Warn of two levels that differ only in letter case, width or a final full stop."""
    if len(levels.texts) > _LEVELS_WORTH_COMPARING:
        return []
    folded = [text.casefold().rstrip(".") for text in map(partial(normalize, "NFKC"), levels.texts)]
    seen: dict[str, int] = {}
    for code, level in enumerate(folded):
        if (twin := seen.setdefault(level, code)) != code:
            first, second = sorted(map(levels.first_row, (twin, code)))
            message = (
                f"In {quoted(name)}, rows {first} and {second} differ only in letter case, width or a "
                "final full stop, and count as different values."
            )
            return [AnswerWarning("similar_levels", message)]
    return []


def unknown_spelling(column: Column, outcome: str) -> list[AnswerWarning]:
    """Warn if a column that was not read as numbers or dates looks like one. `outcome` is what it became."""
    texts = sample_of(column.coded.texts)
    if len(texts) <= SHORT_LIST:
        return []
    if sum(map(_resembles_date, texts)) >= 0.8 * len(texts):
        resembles, advice = "dates or times", "Write them as in 2024-03-25 14:30:00"
    elif _resemble_amounts(texts):
        resembles, advice = "amounts", "Write them as bare numbers in one unit"
    elif all(map(_PRINTED_ARRAY.match, texts)):
        resembles, advice = "vectors", "Write them as JSON, as in [0.5, -1]"
    else:
        return []
    message = (
        f"The column {quoted(column.name)} looks like {resembles} in a spelling that cannot be read, and "
        f"{outcome}. {advice}, or give its type in `types`."
    )
    return [AnswerWarning("unknown_spelling", message)]


def _resembles_date(text: str) -> bool:
    if len(text) > 48 or len(_WORD.findall(text)) > 5:
        return False
    rest, years = _YEAR.subn(" ", text)
    return bool(_CLOCK_OR_TRIPLE.search(text) or (years == 1 and _DAY_OR_MONTH.search(rest)))


def _resemble_amounts(texts: Sequence[str]) -> bool:
    """Tell amounts from codes such as A17, which have many prefixes, or no separator, unit or currency."""
    parts = [found.groups() for found in map(_AMOUNT.fullmatch, texts) if found and read_number(found[2])]
    if len(parts) < 0.8 * len(texts) or len({(before, after) for before, _, after in parts}) > 5:
        return False
    dressed = sum(
        bool(after or re.search("[.,]", digits) or "Sc" in map(category, before))
        for before, digits, after in parts
    )
    return 2 * dressed > len(parts) and len({digits for _, digits, _ in parts}) > SHORT_LIST


def sentinel_values(values: Mapping[Column, np.ndarray], kinds: Mapping[Column, str]) -> list[AnswerWarning]:
    """Warn of values such as -999 or 9999-12-31 that seem to stand for a missing one, once for each value."""
    found = {
        column: _sentinels(numbers) if kinds[column] == "number" else _last_days(column, numbers)
        for column, numbers in values.items()
    }
    # A table has one code for all its columns, so where it is known less evidence is needed.
    codes = dict.fromkeys(text for column in values if kinds[column] == "number" for text in found[column])
    names: dict[str, list[str]] = {}
    for column, numbers in values.items():
        shared = [code for code in codes if kinds[column] == "number" and _stands_apart(float(code), numbers)]
        for text in dict.fromkeys([*found[column], *shared]):
            names.setdefault(text, []).append(column.name)
    return [
        AnswerWarning(
            "sentinel_value",
            f"In {listed(columns, _MOST_NAMED)}, {text} stands apart from all other values, like a code for "
            f'a missing one. If it is, empty those cells, or set `missing` to ["{text}"], which covers '
            "every column.",
        )
        for text, columns in names.items()
    ]


def _stands_apart(code: float, values: np.ndarray) -> bool:
    """Tell whether a column holds the code, a tenth of its range or more beyond all its other values."""
    is_code = values == code
    if not is_code.any():
        return False
    others = values[~is_code & ~np.isnan(values)]
    if not len(others):
        return True
    low = float(others.min())
    high = float(others.max())
    return max(low - code, code - high) > (high - low) / 10 or code < 0 <= low


def _last_days(column: Column, seconds: np.ndarray) -> list[str]:
    """Return the first date in the year 9999 as it was written, which databases use for "never"."""
    return [clean(str(column.cell(row))) for row in np.flatnonzero(seconds >= _YEAR_9999)[:1]]


def _sentinels(values: np.ndarray) -> list[str]:
    """Return those of the lowest and highest numbers that look like codes and lie apart from the rest."""
    if len(values) > 2 * _SAMPLE_ROWS:  # a sample with both ends clears most columns without a full sort
        ends = [np.fmin.reduce(values), np.fmax.reduce(values)]
        if not _sentinels(np.append(values[:: len(values) // _SAMPLE_ROWS + 1], ends)):
            return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 3:
        return []
    texts = {end: f"{distinct[end]:.15g}" for end in (0, 1, len(distinct) - 2, len(distinct) - 1)}
    usual = [end for end, text in texts.items() if _SENTINEL.fullmatch(text)]
    frequent = [end for end in (0, len(distinct) - 1) if counts[end] >= max(3, len(values) / 100)]
    found = []
    for end in dict.fromkeys([*usual, *frequent]):
        others = np.delete(distinct, [end, *usual])
        if len(others) < (2 if end in usual else SHORT_LIST):
            continue
        value = float(distinct[end])
        low = float(others[0])
        high = float(others[-1])
        # A usual code need only stand apart. Any other must be far off.
        is_apart = max(low - value, value - high) > (3 if end in usual else 10) * (high - low)
        # The one negative value is a code too, unless it is just the end of the column's tail.
        is_odd = end in usual or low - value > 10 * np.median(np.diff(others)) or counts[end] > 5 * counts[1]
        if is_apart or (value < 0 <= low and is_odd):
            found.append(texts[end])
    return found
