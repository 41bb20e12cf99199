"""Reads the target column as classes, to learn them or to compare a model's with."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from models.data.frame import MISSING_CODE, Label, label_text
from service.errors import ApiError
from service.tables.cells.numbers import read_number
from service.tables.cells.spelling import MISSING_MARKS, SURE_MARKS, boolean_levels, level_of, listed
from service.tables.column import Coded, Column
from service.tables.options import Limits

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")  # within 64 bits
_MANY_DECIMALS = 50
_TAG_SEPARATORS = ";|,"
_FEWEST_LISTS = 3
_REGIONS = frozenset({"EU", "EMEA", "APAC", "LATAM"})  # beside which NA is North America
_MOST_UNKNOWN = 20  # labels that an evaluation lists one by one


def marks_in_target(texts: Sequence[str]) -> list[str]:
    """Return those of a target's distinct texts that mean "no label": NA does, unless it is Namibia."""
    marks = [text for text in texts if text.lower() in MISSING_MARKS]
    others = [text for text in texts if text.lower() not in MISSING_MARKS]
    if not marks or (others and all(map(read_number, others))):
        return marks
    is_boolean = boolean_levels(others)
    return [
        mark for mark in marks if mark.lower() in SURE_MARKS and (is_boolean or not _is_code(mark, texts))
    ]


def _is_code(mark: str, labels: Sequence[str]) -> bool:
    """Tell whether a short mark is written like most other labels, as NA is among countries."""

    def shape(text: str) -> tuple[int, bool, bool, bool]:
        return len(text), text.isalnum(), text.isupper(), text.islower()

    others = [label for label in labels if label.lower() not in SURE_MARKS]
    alike = sum(shape(other) == shape(mark) for other in others) if len(mark) <= 2 else 0
    return 2 * alike > len(others) or (mark == "NA" and not _REGIONS.isdisjoint(others))


def classes_of(
    column: Column, as_sent: bool, missing: frozenset[str], limits: Limits, field: str
) -> tuple[tuple[Label, ...], np.ndarray]:
    """Return the sorted classes, and each row's index or MISSING_CODE. `as_sent` keeps JSON's types."""
    coded = column.checked().coded.without(missing)
    booleans = boolean_levels(coded.texts)
    levels = [level_of(text, booleans) for text in coded.texts]
    if len(set(levels)) < len(levels):  # Yes and YES, or 1 and 1.0; otherwise labels stay as written
        coded = coded.respelled(levels)
    _refuse_unfit(column, coded, limits, field)
    labels = _typed(column, coded, as_sent)
    order = sorted(range(len(labels)), key=labels.__getitem__)
    ranks = np.full(len(labels) + 1, MISSING_CODE, np.int32)
    ranks[order] = np.arange(len(labels))
    return tuple(labels[code] for code in order), ranks[coded.codes]


def _refuse_unfit(column: Column, coded: Coded, limits: Limits, field: str) -> None:
    texts = coded.texts
    numbers = [read_number(text) for text in texts[:1000]]
    numeric = bool(numbers) and all(numbers)
    regress = " To predict a number, set `task` to 'regression'."
    decimals = numeric and any(float(np.fmax(number[0], number[1])) % 1 for number in numbers if number)
    rows = coded.filled()
    if decimals and (len(texts) > _MANY_DECIMALS or 2 * len(texts) > rows):
        message = f"The target has {len(texts):,} distinct decimals in {rows:,} rows, so no classes.{regress}"
    elif len(texts) > limits.max_classes:
        message = f"The target has {len(texts):,} classes; CLASSIFYD_MAX_CLASSES is {limits.max_classes:,}."
        message += regress if numeric else " Is it the right column?"
    elif not numeric and (mark := _tag_separator(texts)):
        message = (
            f"The target's {len(texts):,} values look like lists of tags joined by {mark!r}, but a model "
            "gives each row one class. Train a model for each tag, on a column that says whether the row has "
            "it. If each combination is meant as a class, join its tags with '+'."
        )
    elif len(texts) < 2:
        held = f"only one class, {listed(texts)}" if texts else "no values"
        message = f"The target has {held}. A classifier needs rows of two classes or more."
        if marks_in_target(column.coded.texts):
            message += " If a mark such as NA is a class, set `missing` to []."
    else:
        return
    raise ApiError.at(422, message, field=field)


def _tag_separator(texts: Sequence[str]) -> str | None:
    """Return the mark by which most labels join a few tags, if they do.

    A tag comes first in one label and later in another, unlike the parts of `billing;refund` or `Smith, Ann`.
    """
    for mark in _TAG_SEPARATORS:
        lists = [[tag.strip(" []'\"") for tag in text.split(mark)] for text in texts]
        joined = sum(len(tags) > 1 for tags in lists)
        first = {tags[0] for tags in lists}
        later = {tag for tags in lists for tag in tags[1:]}
        is_mostly_lists = joined >= max(_FEWEST_LISTS, len(texts) / 3)
        tag_count = len(first | later)
        if is_mostly_lists and tag_count < len(texts) and 2 * len(first & later) >= tag_count:
            return mark
    return None


def _typed(column: Column, coded: Coded, as_sent: bool) -> list[Label]:
    texts = coded.texts
    integers = all(map(_PLAIN_INTEGER.fullmatch, texts))
    if not as_sent:
        return [int(text) for text in texts] if integers else list(texts)
    if column.exact is not None:
        labelled = np.flatnonzero(coded.codes >= 0)
        is_number = ~np.isnan(column.exact[labelled])
        if is_number.all():
            return [int(text) if text.lstrip("-").isdigit() else float(text) for text in texts]
        if set(texts) == {"true", "false"}:
            return [text == "true" for text in texts]
        message = "the labels are of several JSON types. Send them all as strings, numbers or booleans."
        raise column.error(labelled[np.argmax(is_number != is_number[0])], message)
    kind = column.cells.type
    if pa.types.is_boolean(kind):
        return [text == "true" for text in texts]
    if column.is_text:
        return list(texts)
    if infinite := [code for code, text in enumerate(texts) if text.endswith("inf")]:
        raise column.error(coded.first_row(infinite[0]), "a label cannot be infinite.")
    return [int(text) if pa.types.is_integer(kind) else float(text) for text in texts]


def match_classes(
    column: Column, classes: Sequence[Label], missing: frozenset[str]
) -> tuple[tuple[Label, ...], np.ndarray]:
    """Return a model's classes followed by labels it never learned, and each row's index or MISSING_CODE."""
    known = [label_text(label) for label in classes]
    booleans = boolean_levels(known) or (("0", "1") if known == ["0", "1"] else ())
    exact = {text: index for index, text in enumerate(known)}
    loose: dict[str, list[int]] = {}
    for index, text in enumerate(known):
        loose.setdefault(level_of(text).casefold(), []).append(index)
    coded = column.checked().coded.without(missing)
    marks = marks_in_target([*known, *(text for text in coded.texts if text.lower() in MISSING_MARKS)])
    indices: list[int] = []
    unknown: list[str] = []
    for text in coded.texts:
        fits = [exact[text]] if text in exact else loose.get(level_of(text, booleans).casefold(), [])
        if len(fits) == 1 or text in marks:
            indices.append(fits[0] if len(fits) == 1 else MISSING_CODE)
        else:
            indices.append(len(known) + min(len(unknown), _MOST_UNKNOWN))
            unknown.append(text)
    if unknown and not any(0 <= index < len(known) for index in indices):
        message = f"the labels {listed(unknown)} are unknown to the model, whose classes are {listed(known)}."
        raise column.error(coded.first_row(coded.texts.index(unknown[0])), message)
    if len(unknown) > _MOST_UNKNOWN + 1:
        unknown[_MOST_UNKNOWN:] = [f"({len(unknown) - _MOST_UNKNOWN:,} more labels)"]
    return (*classes, *unknown), np.array([*indices, MISSING_CODE], np.int32)[coded.codes]
