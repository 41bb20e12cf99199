"""Where the table starts in a grid of cells, and what its columns are called: for text and sheets alike."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain, compress, zip_longest
from typing import NamedTuple

from service.errors import ApiError
from service.tables.cells.dates import read_date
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


class Line(NamedTuple):
    number: int
    place: int  # among all rows, blank ones too; unlike `number`, a cell that spans lines does not move it
    cells: list[str]  # cleaned, and not all blank


class Heading(NamedTuple):
    names: list[str]  # of every field, padding included
    optional: frozenset[int]  # fields without a name: columns only if they turn out to hold something
    first_data: int  # an index into the sample
    title_rows: int
    has_header: bool
    is_named: bool

    def layout(self) -> dict[str, int | bool]:
        return {"header": self.is_named, "title_rows": self.title_rows}


def find_heading(sample: Sequence[Line], reading: Reading, schema: TableSchema | None) -> Heading:
    """`sample` is the first rows that are not blank."""
    if not sample:
        raise no_rows()
    start, has_header = _find_start(sample, reading, schema)
    top = sample[start].cells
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
    first_data = start + has_header
    below = sample[first_data : first_data + 1]
    is_ruled = has_header and any(_is_rule(line.cells, sample[start].cells, schema) for line in below)
    return Heading(names, frozenset(optional), first_data + is_ruled, start + is_ruled, has_header, is_named)


def _is_rule(row: list[str], header: list[str], schema: TableSchema | None) -> bool:
    """As Markdown and database shells draw under a header. Dashes that may stand for no value are a case."""
    if len(header) == 1 or (schema and schema.missing.intersection(filter(None, row))):
        return False
    return all(_RULE.fullmatch(cell) for cell, name in zip_longest(row, header[: len(row)]) if cell or name)


def _filled_width(row: list[str]) -> int:
    return max(index for index, cell in enumerate(row) if cell) + 1


def _find_start(sample: Sequence[Line], reading: Reading, schema: TableSchema | None) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    rows = [line.cells for line in sample]
    if reading.header is False:
        return _first_of_full_length(rows), False
    if schema and not reading.columns and (known := _row_of_known_names(rows, schema.names)) is not None:
        return known, True
    start = _names_after_gap(sample) or _first_of_table(rows)
    top, below, line = rows[start], rows[start + 1 :], sample[start].number
    if reading.header or list(map(fold, top)) == list(map(fold, reading.columns or ())):
        return start, True
    if reading.is_stored and not reading.columns:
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
    """The first row with the most of the expected names, if it has at least half."""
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
    """Without a header, only a lone text above longer rows is surely a title."""
    titles = (len(row) == 1 and not _is_value(row[0]) for row in rows[:_MOST_TITLES])
    return (
        next((index for index, is_title in enumerate(titles) if not is_title), 0) if len(rows[-1]) > 1 else 0
    )


def _names_after_gap(sample: Sequence[Line]) -> int:
    """New words after a blank row are the header, if under a title or over numbers; else 0."""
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
    """Whether a cell comes again in its column, with any digits."""
    columns = _columns_below(row, below)
    return any(_DIGITS.sub("0", cell) in map(partial(_DIGITS.sub, "0"), cells) for cell, cells in columns)


def _are_values(cells: list[str]) -> bool:
    judged = [text for text in cells[:_CELLS_JUDGED] if text.lower() not in MISSING_MARKS]
    return 2 * sum(map(_is_value, judged)) > len(judged)


def _first_of_table(rows: Sequence[list[str]]) -> int:
    """The header if there is one, else the first row of data. Titles and notes fill fewer cells."""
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
    number = read_number(text)
    return not is_word(number.unit) if number else read_date(text) is not None


def _columns_below(row: list[str], below: Sequence[list[str]]) -> list[tuple[str, list[str]]]:
    """Each filled cell of `row`, with the filled cells under it. Wide tables are judged by both ends."""
    columns = list(zip_longest(row, *(other for other in below if other != row)))[: len(row)]
    half = _COLUMNS_JUDGED // 2
    del columns[half:-half]
    return [(cell, list(filter(None, cells))) for cell, *cells in columns if cell]


def _repeats(row: list[str], below: Sequence[list[str]]) -> bool:
    return any(cell in cells for cell, cells in _columns_below(row, below))


def _is_data(row: list[str], below: Sequence[list[str]]) -> bool:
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
