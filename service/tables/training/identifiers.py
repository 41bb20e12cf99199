"""Finds the columns that only name or number the rows, and so say nothing about new ones."""

import re

import numpy as np

from models.data.frame import ColumnType
from service.tables.column import Column

SURE_ROWS = 50  # in fewer, a quantity may well go 1, 2, 3
_FEWEST_ROWS = 8  # in fewer, even a short list of words may never repeat

_NAME_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_ID_WORDS = frozenset({"id", "uid", "uuid", "guid", "key", "pk", "index", "idx", "identifier", "unnamed"})
_ID_LAST_WORDS = frozenset({"no", "nr", "num", "number", "code", "row", "serial", "ref", "#"})
# As in PASSENGERID, but not in the words that name a quantity and happen to end so.
_RUN_TOGETHER_ID = re.compile(r"(?!.*(paid|bid|acid|oid|fluid|liquid|solid|valid|lipid|grid|caid)$).{3,}id")
_NUMBERED_THINGS = frozenset(
    {"invoice", "order", "ticket", "receipt", "transaction", "booking", "claim", "policy", "case", "record"}
)
_CLOCK_WORDS = frozenset({"time", "timestamp", "ts", "epoch", "unix", "date", "datetime", "at"})


def is_identifier(column: Column, kind: ColumnType) -> bool:
    """Tell whether all cells differ, and are single words or whole numbers under a name such as `user_id`."""
    if len(column) < _FEWEST_ROWS or kind in ("date", "text", "vector"):
        return False
    if kind == "number":
        plain = column.plain_numbers
        if not _is_id_name(column.name) or not plain or (np.floor(plain.values) < plain.values).any():
            return False
        filled = plain.values[~np.isnan(plain.values)]
        if len(filled) and np.abs(filled).max() < 2**53:  # longer ones can differ in their text alone
            return 2 * len(filled) > len(column) and bool(np.diff(np.sort(filled)).all())
    coded = column.coded
    count = len(coded.texts)
    return 2 * count > len(column) and count == coded.filled() and " " not in "".join(coded.texts)


def counts_rows(column: Column, kind: ColumnType) -> bool:
    """Tell whether a column numbers the rows, even if they have since been filtered or shuffled."""
    if len(column) < SURE_ROWS or kind != "number" or not column.plain_numbers:
        return False
    values = column.plain_numbers.values
    head = values[:SURE_ROWS]
    if (head % 1).any() or len(np.unique(head)) < len(head):  # which settles nearly every column
        return False
    steps = np.diff(values) * np.sign(values[1] - values[0])
    if (steps >= 1).all() and 2 * np.count_nonzero(steps == 1) > len(steps):
        return True
    if values.min() in (0, 1) and (np.diff(np.sort(values)) == 1).all():
        return True
    return _is_serial(column.name, values[~np.isnan(values)])


def _is_serial(name: str, values: np.ndarray) -> bool:
    """Tell a serial number with gaps, such as an invoice's, from a quantity by which the table is sorted.

    Both keep rising or falling. A serial number never repeats, and does so at an even pace far from 0.
    """
    words = _words_of(name)
    if len(values) < SURE_ROWS or (values % 1).any() or _CLOCK_WORDS.intersection(words):
        return False
    rising = values if values[-1] > values[0] else values[::-1]
    ordered = np.sort(values)
    if np.mean(np.diff(rising) > 0) < 0.95 or not np.diff(ordered).all():
        return False
    if words and words[-1] in _NUMBERED_THINGS:
        return True
    span = ordered[-1] - ordered[0]
    even_pace = np.linspace(ordered[0], ordered[-1], len(ordered))
    return bool(span < ordered[0] and np.abs(ordered - even_pace).max() < 0.12 * span)


def _words_of(name: str) -> list[str]:
    return [word.lower() for word in _NAME_WORDS.findall(name)]


def _is_id_name(name: str) -> bool:
    words = _words_of(name)
    if not words:
        return False
    leading = words[0] in _ID_WORDS and (words[0] not in ("key", "index") or len(words) == 1)
    trailing = words[-1] in (_ID_WORDS | _ID_LAST_WORDS) and (words[-1] != "index" or "row" in words)
    return leading or trailing or bool(_RUN_TOGETHER_ID.fullmatch(words[-1]))
