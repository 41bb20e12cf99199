"""Decides a column's type from all of its cells."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import filterfalse, islice

import numpy as np

from models.data.frame import ColumnType
from service.errors import ApiError
from service.tables.cells.dates import read_date
from service.tables.cells.lists import read_list
from service.tables.cells.numbers import is_word, read_number
from service.tables.cells.spelling import quoted
from service.tables.cells.values import is_missing_value
from service.tables.column import Coded, Column

SHORT_LIST = 12  # up to this many distinct numbers, with words among them, can be a category: 0, 1, 2, 3+

# A word or, in scripts that put no spaces between words, about as many letters as a word has.
_WORD = re.compile(
    r"[\u3400-\u9fff\u3041-\u309f]{2}"  # Han and hiragana
    r"|[\u30a1-\u30ff\uff66-\uff9f]{3,8}"  # katakana
    r"|[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]{5}"  # Thai, Lao, Tibetan, Burmese and Khmer
    r"|[^\s\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f\u0e00-\u109f\u1780-\u17ff]+"
)
_LETTERS = re.compile(r"\W*[^\W\d]\D*")
_ZERO_PADDED = re.compile(r"0[0-9]+")
_INFINITY = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)


class StrayCell(ApiError):
    """A word in a column that is otherwise numbers or dates, the type named by `kind`."""

    kind: ColumnType


def infer_type(column: Column, missing: frozenset[str]) -> ColumnType:
    """Return the column's type. Raise StrayCell if only a few cells keep it from being numbers or dates."""
    if column.list_count and _is_mostly_lists(column, missing):
        return "vector"
    if plain := column.plain_numbers:
        return "category" if plain.zero_padded or np.isnan(plain.values).all() else "number"
    if column.plain_dates is not None:
        return "date"
    sample = [text for text in sample_of(column.coded.texts) if not is_missing_value(text, missing)]
    if _could_be(sample, read_number) and _is_numbers(column, missing):
        return "number"
    if _could_be(sample, read_date) and _is_dates(column, missing):
        return "date"
    if _could_be(sample, lambda text: text.startswith("[")) and _are_vectors(sample):
        return "vector"
    return "text" if _is_text(column.coded) else "category"


def sample_of(texts: Sequence[str], size: int = 256) -> Sequence[str]:
    """Return between `size` and twice as many texts, evenly spread, or all if there are fewer."""
    return texts[:: max(1, len(texts) // size)]


def _could_be(sample: Sequence[str], read: Callable[[str], object]) -> bool:
    """Tell whether half of a sample can be read, which spares a column of words a full reading."""
    failures = filterfalse(read, sample)
    return bool(sample) and next(islice(failures, len(sample) // 2, None), None) is None


def _present(column: Column, missing: frozenset[str]) -> list[int]:
    return [code for code, text in enumerate(column.coded.texts) if not is_missing_value(text, missing)]


def _is_numbers(column: Column, missing: frozenset[str]) -> bool:
    texts, numbers, present = list(column.coded.texts), column.numbers, _present(column, missing)
    unit = common_unit(column)
    fitting = {
        code: number
        for code in present
        if (number := numbers[code]) and (number.unit == unit or not is_word(number.unit))
    }
    strays = [code for code in present if code not in fitting and not _INFINITY.fullmatch(texts[code])]
    whole = all(texts[code].isdigit() for code in fitting)
    if not fitting or (whole and any(_ZERO_PADDED.fullmatch(texts[code]) for code in fitting)):
        return False
    small_counts = whole and all(number.with_point <= SHORT_LIST for number in fitting.values())
    many = len(fitting) > SHORT_LIST or (not small_counts and _seldom_repeated(column, list(fitting)))
    if strays:
        _refuse_few_strays(column, "number", strays, len(fitting) if many else 0)
    return not strays and (many or not is_word(unit))


def _is_dates(column: Column, missing: frozenset[str]) -> bool:
    present = _present(column, missing)
    fitting = [code for code in present if column.dates[code]]
    strays = [code for code in present if not column.dates[code]]
    # Times of day beside dates, or beside durations such as 45:10, are in no known spelling.
    is_time = {moment.is_time for moment in column.dates if moment}
    if len(is_time) > 1 or (True in is_time and any(":" in column.coded.texts[code] for code in strays)):
        return False
    if strays and (len(fitting) > SHORT_LIST or _seldom_repeated(column, fitting)):
        _refuse_few_strays(column, "date", strays, len(fitting))
    return not strays


def _is_mostly_lists(column: Column, missing: frozenset[str]) -> bool:
    others = column.without_lists
    return bool(column.list_count >= others.coded.counts()[_present(others, missing)].sum())


def _are_vectors(sample: Sequence[str]) -> bool:
    """Tell whether all but a few texts are lists of numbers of one length. Reading will refuse those few."""
    sizes = Counter(map(len, filter(None, map(read_list, sample))))
    fitting = max(sizes.values(), default=0)
    return _are_few(len(sample) - fitting, fitting)


def _are_few(strays: int, fitting: int) -> bool:
    return strays < fitting and strays <= max(3, fitting // 5)


def _seldom_repeated(column: Column, codes: list[int]) -> bool:
    """Tell measurements from a short list in a table too small to hold many of either."""
    return len(codes) >= 4 and column.coded.counts()[codes].sum() < 2 * len(codes)


def _refuse_few_strays(column: Column, kind: ColumnType, strays: list[int], fitting: int) -> None:
    if _are_few(len(strays), fitting):
        message = (
            f"{quoted(column.coded.texts[strays[0]])} is not a {kind}, unlike the rest of the column. "
            "Correct it, list it in `missing` if it means no value, or make the column a "
            "category with `types`."
        )
        placed = column.error(column.coded.first_row(strays[0]), message)
        stray = StrayCell(placed.status, placed.detail, placed.errors)
        stray.kind = kind
        raise stray


def _is_text(coded: Coded) -> bool:
    """Tell free text from a category. The longer the cells are, the more often they may repeat."""
    sample, distinct, filled = sample_of(coded.texts, 1000), len(coded.texts), coded.filled()
    tokens = _WORD.findall(" ".join(text[:200] for text in sample))
    length = len(tokens) / max(1, len(sample))
    if (length >= 6 and distinct > SHORT_LIST) or (length >= 3 and distinct > 1000):
        return True
    if length >= 3 and distinct > 3 and 2 * distinct > filled:
        return True
    words = list(filter(_LETTERS.fullmatch, tokens)) if length >= 1.5 else []
    if distinct <= SHORT_LIST or len(words) < 1.5 * len(sample):
        return False
    # Short phrases that repeat, such as subject lines, are text if their words recur in other phrases.
    return 2 * distinct > filled or (20 * distinct > filled and len(words) >= 3 * len(set(words)))


def common_unit(column: Column) -> str:
    """Return the unit beside most of a column's numbers. A word must outnumber the bare ones."""
    if column.plain_numbers:
        return ""
    units = Counter(number.unit for number in column.numbers if number)
    return next(
        (unit for unit, count in units.most_common() if unit and (count > units[""] or not is_word(unit))), ""
    )
