"""Finds the header in the first rows of a text or a sheet, below any titles, and names the columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress, zip_longest
from typing import NamedTuple

from service.errors import ApiError
from service.table_profile import HeadingLayout
from service.tables.cells.dates import read_date
from service.tables.cells.lists import read_list
from service.tables.cells.numbers import is_word, read_number
from service.tables.cells.spelling import MISSING_MARKS, fold
from service.tables.options import Reading
from service.tables.schema import TableSchema
from service.tables.table import distinct_names, given_names, no_rows, positional_names

SAMPLE_ROWS = 100
_MOST_TITLES = 40
_MOST_NOTES = 12
_COLUMNS_JUDGED = 100
_CELLS_JUDGED = 7
_DIGITS = re.compile(r"[0-9]+")
_RULE = re.compile(r":?-{3}[-+]*:?|:-+:?|-+:")
_DASHES = ("-", "\u2013", "\u2014")
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_UNIT = re.compile(r"[%€$£¥]|°[CF]?|[kcm]?[gm]|m?s|min|h|m?l|lbs?|ft|years?|days?|EUR|USD|\w{1,4}/\w{1,3}")


class Line(NamedTuple):
    number: int
    place: int  # among all rows, blank ones too; unlike `number`, a cell that spans lines does not move it
    cells: list[str]  # cleaned, and not all blank


class Heading(NamedTuple):
    names: list[str]  # of every field, padding included
    optional: frozenset[int]  # fields without a name: columns only if they turn out to hold something
    title_rows: int  # those above the header, and a rule of dashes under it
    has_header: bool
    is_named: bool  # by the header or by the option `columns`
    has_units: bool  # in a row under the header
    has_row_names: bool = False

    @property
    def first_data(self) -> int:
        """The index of the first row of data, among the rows that are not blank."""
        return self.title_rows + self.has_header + self.has_units

    def layout(self) -> HeadingLayout:
        layout: HeadingLayout = {"header": self.is_named, "title_rows": self.title_rows}
        if self.has_units:
            layout["units_row"] = True
        if self.has_row_names:
            layout["row_names"] = True
        return layout

    def resolved(self, reading: Reading) -> Reading:
        """Return options that give this heading without a search."""
        return replace(reading, header=self.has_header, title_rows=self.title_rows, units_row=self.has_units)


def find_heading(sample: Sequence[Line], reading: Reading, schema: TableSchema | None) -> Heading:
    """Find the names and the start of the data. `sample` is the first rows that are not blank."""
    if not sample:
        raise no_rows()
    start, has_header = _find_start(sample, reading, schema)
    header = top = sample[start].cells
    if reading.columns:
        width = max(min(len(top), len(reading.columns)), _filled_width(top))
        top = given_names(reading.columns, width) + [""] * (len(top) - width)
    is_named = has_header or bool(reading.columns)
    if is_named:
        names = distinct_names(top, sample[start].number)
        features = set(schema.names if schema else ())
        optional = [index for index, name in enumerate(names) if not top[index] and name not in features]
    else:
        # Only padding at the end may go: a column that is empty here still has its position.
        names = positional_names(len(top))
        expected = schema and len(top) in (len(schema.features), len(schema.columns))
        used = len(top) if expected else max(_filled_width(line.cells) for line in sample[start:])
        optional = list(range(used, len(top)))

    below = [line.cells for line in sample[start + 1 :]] if has_header else []
    may_be_cells = bool(schema and below and schema.missing.intersection(filter(None, below[0])))
    title_rows, has_units = reading.title_rows, reading.units_row
    if title_rows is None:
        title_rows = start + (bool(below) and not may_be_cells and _is_rule(below[0], header))
    if has_units is None:
        has_units = len(below) > 1 and len(header) > 1 and not may_be_cells and _is_units(below[0], below[1:])
    return Heading(
        names, frozenset(optional), title_rows, has_header, is_named, has_units and title_rows == start
    )


def is_one_short(lines: Sequence[Line]) -> bool:
    """Tell whether the first line has one cell fewer than each of the others."""
    return bool(lines) and {len(line.cells) for line in lines[1:]} == {len(lines[0].cells) + 1}


def with_row_names(heading: Heading, sample: Sequence[Line], reading: Reading, is_quoted: bool) -> Heading:
    """Add an unnamed first column if the header is one name short and first cells differ, as R writes.

    A lone row may just have a delimiter too many, so it counts only if it `is_quoted`.
    """
    rows = [line.cells for line in sample[heading.first_data :]]
    if not heading.has_header or reading.columns or not is_one_short(sample[heading.title_rows :]):
        return heading
    row_names = {row[0] for row in rows if row[0]}
    if len(row_names) < max(1 if is_quoted else 2, len(rows)) or not any(row[-1] for row in rows):
        return heading
    optional = frozenset(index + 1 for index in heading.optional)
    names = ["", *("" if index in heading.optional else name for index, name in enumerate(heading.names))]
    return heading._replace(names=distinct_names(names), optional=optional, has_row_names=True)


def looks_like_row(row: list[str], others: Sequence[list[str]]) -> bool:
    """Tell whether a row's cells suit the columns of other rows."""
    return bool(others) and (_is_data(row, others) or _resembles(row, others))


def _is_rule(row: list[str], header: list[str]) -> bool:
    """Tell whether a row is the rule of dashes that Markdown and database shells draw under a header."""
    pairs = zip_longest(row, header[: len(row)])
    return len(header) > 1 and all(_RULE.fullmatch(cell) for cell, name in pairs if cell or name)


def _is_units(row: list[str], below: Sequence[list[str]]) -> bool:
    """Tell whether a row gives units, such as `-,kg,(cm)`. Dashes that come again below are missing cells."""
    columns = _columns_below(row, below)
    if any(cell in cells or _is_value(cell) for cell, cells in columns):
        return False
    words = [(cell, _are_values(cells)) for cell, cells in columns if cell not in _DASHES]
    if not all(is_measure or _BRACKETED.fullmatch(cell) for cell, is_measure in words):
        return False
    return not words or any(
        is_measure and (_BRACKETED.fullmatch(cell) or _UNIT.fullmatch(cell)) for cell, is_measure in words
    )


def _filled_width(row: list[str]) -> int:
    return max(index for index, cell in enumerate(row) if cell) + 1


def _find_start(sample: Sequence[Line], reading: Reading, schema: TableSchema | None) -> tuple[int, bool]:
    """Return the index of the table's first row, and whether that row is a header."""
    rows = [line.cells for line in sample]
    if (start := reading.title_rows) is not None:
        start -= bool(start) and reading.header is not False and _is_rule(rows[start], rows[start - 1])
    elif reading.header is False:
        start = _first_of_full_length(rows)
    elif schema and not reading.columns and (known := _row_of_known_names(rows, schema.names)) is not None:
        return known, True
    else:
        start = _names_after_gap(sample) or _first_of_table(rows)
    if reading.header is not None:
        return start, reading.header
    top, below, line = rows[start], rows[start + 1 :], sample[start].number
    if list(map(fold, top)) == list(map(fold, reading.columns or ())):
        return start, True
    is_data = _is_data(top, below)
    if is_data and not reading.columns:
        message = (
            f"The file seems to have no header: line {line} looks like data. Set `header` to false to call "
            "the columns x0, x1 and so on, or to true if it holds their names."
        )
    elif (
        reading.columns
        and not is_data
        and not any(_are_values(cells) for _, cells in _columns_below(top, below))
    ):
        message = f"Line {line} could be data, or a header for `columns` to replace. Set `header`."
    else:
        return start, not is_data
    raise ApiError.at(422, message, field="header", line=line)


def _row_of_known_names(rows: Sequence[list[str]], names: Sequence[str]) -> int | None:
    """Return the index of the first row with the most of the expected names, if it has at least half."""
    wanted = {fold(name) for name in names}
    found = []
    for row in rows[:_MOST_TITLES]:
        found.append(len(wanted.intersection(map(str.casefold, row))))
        if found[-1] == len(wanted):
            break
    best = found.index(max(found))
    # Names such as 0 and 1 are also values, so they vouch only for the first row.
    believable = best == 0 or not any(map(_is_value, rows[best]))
    return best if 2 * max(found) >= len(wanted) and believable else None


def _first_of_full_length(rows: Sequence[list[str]]) -> int:
    """Return where a table without a header starts: only a lone text above longer rows is a title."""
    titles = (len(row) == 1 and not _is_value(row[0]) for row in rows[:_MOST_TITLES])
    return (
        next((index for index, is_title in enumerate(titles) if not is_title), 0) if len(rows[-1]) > 1 else 0
    )


def _names_after_gap(sample: Sequence[Line]) -> int:
    """Return the index of a row of words that follows a blank row and looks like a header, or else 0."""
    rows = [line.cells for line in sample]
    for index in range(1, min(len(sample) - 1, _MOST_NOTES)):
        row, below = rows[index], rows[index + 1 :][:_CELLS_JUDGED]
        if sample[index].place - sample[index - 1].place == 1 or row == rows[0]:
            continue
        if sum(map(bool, row)) < max(sum(map(bool, other)) for other in below) or any(map(_is_value, row)):
            continue
        if any(_is_data(above, below) for above in rows[1:index]) and _resembles(row, rows[index + 1 :]):
            continue  # a blank row inside the table
        if sum(map(bool, row)) > 1 and not any(cell for above in rows[:index] for cell in above[1:]):
            return index
        columns = _columns_below(row, below)
        if any(cell.lower() not in MISSING_MARKS and _are_values(cells) for cell, cells in columns):
            return index
    return 0


def _resembles(row: list[str], below: Sequence[list[str]]) -> bool:
    """Tell whether some cell of a row comes again in its column, apart from its digits."""
    columns = _columns_below(row, below)
    return any(_DIGITS.sub("0", cell) in map(partial(_DIGITS.sub, "0"), cells) for cell, cells in columns)


def _are_values(cells: list[str]) -> bool:
    judged = [text for text in cells[:_CELLS_JUDGED] if text.lower() not in MISSING_MARKS]
    return 2 * sum(map(_is_value, judged)) > len(judged)


def _first_of_table(rows: Sequence[list[str]]) -> int:
    """Return the index of the header, or else of the first data. Titles and notes fill fewer cells."""
    filled = [set(compress(range(len(row)), row)) for row in rows]
    uses = Counter(chain.from_iterable(filled))
    used = {index for index, count in uses.items() if 2 * count >= len(rows) or count > _MOST_TITLES // 4}
    if len(rows) <= _MOST_TITLES:
        used |= filled[-1]
    if len(used) > 1:
        used.remove(min(used))  # exports often leave the name of a leading index column blank
    top = list(enumerate(filled[:_MOST_TITLES]))
    wide = [index for index, cells in top if 2 * len(cells & used) > len(used)]
    start = next((index for index, cells in top if cells >= used), wide[0] if wide else 0)
    if start and (_is_data(rows[start], rows[start + 1 :]) or _repeats(rows[start], rows[start + 1 :])):
        # Names with gaps, or data with missing cells, may come before this row.
        earlier = (index for index in range(start) if index in wide or _is_data(rows[index], rows[start:]))
        return next(earlier, start - 1 if len(filled[start - 1]) > 1 else start)
    return start


def _is_value(text: str) -> bool:
    if "," in text and read_list(text):  # a lone "[1]" may be a unit or a footnote
        return True
    number = read_number(text)
    return not is_word(number.unit) if number else read_date(text) is not None


def _columns_below(row: list[str], below: Sequence[list[str]]) -> list[tuple[str, list[str]]]:
    """Pair each filled cell of `row` with the filled cells under it. Of a wide table, take both ends."""
    columns = list(zip_longest(row, *(other for other in below if other != row)))[: len(row)]
    half = _COLUMNS_JUDGED // 2
    del columns[half:-half]
    return [(cell, list(filter(None, cells))) for cell, *cells in columns if cell]


def _repeats(row: list[str], below: Sequence[list[str]]) -> bool:
    return any(cell in cells for cell, cells in _columns_below(row, below))


def _is_data(row: list[str], below: Sequence[list[str]]) -> bool:
    """Tell whether a row holds values like those below it, and no word that names its column."""
    if row[:2] == ["0", "1"] and below and all("." in cell for other in below[:3] for cell in other[:2]):
        return False  # the names that a data frame gives to the columns of an array
    columns = _columns_below(row, below)
    values = recurring = 0
    for cell, cells in columns:
        if _is_value(cell):
            values += 1
        elif cell in cells or cell.lower() in MISSING_MARKS:
            recurring += 1
        elif _are_values(cells) or 0 < 10 * len(set(cells)) <= len(cells):
            return False  # a word over numbers, or a new word over a short list, is a name
    return values > 0 or 2 * recurring > len(columns)
