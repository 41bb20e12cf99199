"""Compares an answer that the manual shows with the real one.

A shown answer may leave out an object's fields, put `...` for any run of a list's items or a file's lines,
and round decimals. Everything that it does show must be in the real answer, in order.
"""

import csv
import json
import re
from decimal import Decimal

GAP = "..."


def shows(shown, real):
    if isinstance(shown, dict):
        return isinstance(real, dict) and all(key in real and shows(shown[key], real[key]) for key in shown)
    if isinstance(shown, list):
        return isinstance(real, list) and _shows_items(shown, real)
    if isinstance(shown, Decimal):
        # A little over half a digit, since another processor may round a borderline value the other way.
        tolerance = 0.6 * 10 ** shown.as_tuple().exponent
        return isinstance(real, int | float | Decimal) and abs(float(shown) - float(real)) <= tolerance
    return shown == real


def _shows_items(shown, real):
    if not shown:
        return not real
    if shown[0] == GAP:
        return any(_shows_items(shown[1:], real[start:]) for start in range(len(real) + 1))
    return bool(real) and shows(shown[0], real[0]) and _shows_items(shown[1:], real[1:])


def read_json(text):
    """Parse JSON in which a bare `...` may stand for list items."""
    return json.loads(re.sub(r"\.\.\.(?=\s*[,\]])", f'"{GAP}"', text), parse_float=Decimal)


def read_csv(text):
    """Parse CSV in which a line of `...` may stand for other lines."""
    return [
        GAP
        if row == [GAP]
        else [Decimal(cell) if re.fullmatch(r"-?\d+\.[\de-]+", cell) else cell for cell in row]
        for row in csv.reader(text.strip().splitlines())
    ]


def last_answer(example, printed):
    """Return the part of the output that an example shows. Each JSON answer is one line."""
    return printed.strip() if example.answer_format == "csv" else printed.strip().splitlines()[-1]


def is_shown_truly(example, printed):
    """Tell whether an example's answer is a shortened form of the last one that its commands printed."""
    real = last_answer(example, printed)
    if example.answer_format == "csv":
        return shows(read_csv(example.answer), read_csv(real))
    return shows(read_json(example.answer), json.loads(real))
