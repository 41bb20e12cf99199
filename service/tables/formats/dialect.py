"""Delimited text as records, and the search for its delimiter."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from service.errors import ApiError
from service.tables.cells.numbers import read_number
from service.tables.cells.spelling import fold
from service.tables.schema import TableSchema

SPACES = " "  # any run of spaces or tabs
WIDE_GAPS = "  "  # two spaces or more: aligned columns whose cells hold single spaces
_NO_DELIMITER = "\udc00"  # no decoded text holds it
_BY_NAME = {"\\t": "\t", "tab": "\t", "space": SPACES, "whitespace": SPACES, "comma": ",", "semicolon": ";"}
_GAP = re.compile(r"[ \t]{2,}|\t")
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[\r\n]', re.IGNORECASE)
# A line with no delimiter, a blank one, and then one with a delimiter.
_TITLE = re.compile(r"\s*+[^\t;|,\r\n]++(?:\r?\n){2,}+[^\t;|,\n]*+[\t;|,]")
_LONE_NAME = re.compile(r"\s*[^\s#]+ *\r?\n *\S")  # one word, with no blank line to make it a title
# Under any delimiter: plain text, quoted cells (the last may be cut off) and stray quotes, up to a line end.
_OPENS = r"(?:(?<![^\t;|,\r\n])|(?<=[;|,] ))"
_RECORD = re.compile(rf'(?:[^"\r\n]++|{_OPENS}"(?:[^"]++|"")*+(?:"(?![^\t;|, \r\n])|\Z)|")++')
_LINES_JUDGED = 60

csv.field_size_limit(2**31 - 1)


class BrokenQuote(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def records(
    lines: Iterable[str], delimiter: str | None, checked: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on. None is the delimiter of a single column."""
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif delimiter == WIDE_GAPS:
        lines, delimiter = (_GAP.sub("\t", line.strip()) + "\n" for line in lines), "\t"
    delimiter = delimiter or _NO_DELIMITER
    raw: list[str] = []

    def remembered() -> Iterator[str]:
        # The extra line makes a quote left open on the last one span lines too.
        for line in chain(lines, [""]):
            raw.append(line)
            yield line

    number = 1
    for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True):
        if checked and len(raw) > 1 and not _is_well_quoted("".join(raw), delimiter):
            raise BrokenQuote(number)
        if raw != [""]:
            yield number, cells
        number += len(raw)
        raw.clear()


def _is_well_quoted(record: str, delimiter: str) -> bool:
    """A stray quote would swallow the rows after it; a cell that rightly spans lines ends at its quote."""
    mark = re.escape(delimiter)
    padding = "" if delimiter == SPACES else " *+"
    cell = rf' *+(?:"(?:[^"]++|"")*+"{padding}|(?!")[^{mark}\r\n]*+)'
    return re.fullmatch(rf"{cell}(?:{mark}{cell})*+[\r\n]*", record) is not None


def announced_delimiter(head: str) -> str | None:
    """That of a first line such as `sep=;`, which spreadsheets obey."""
    match = _SEP_LINE.match(head)
    return match[1] if match else None


def given_delimiter(option: str) -> str:
    delimiter = _BY_NAME.get(option.lower(), option)
    if delimiter != WIDE_GAPS and (len(delimiter) != 1 or delimiter in '"\r\n\0' or not delimiter.isascii()):
        message = (
            "`delimiter` must be one ASCII character other than a quote or a line end, or 'tab' or 'space'."
        )
        raise ApiError.at(422, message, field="delimiter")
    return delimiter


def find_delimiter(head: str, schema: TableSchema | None) -> str | None:
    """The one that gives most rows the same width; None for a single column."""
    lines = list(islice(_one_line_a_record(head), _LINES_JUDGED))
    if not lines or _is_one_column(lines, schema):
        return None
    if _TITLE.match(head):  # or it would vote for spaces
        del lines[0]
    best, best_score, best_width = None, 0, 0
    # A comma turns up inside the cells of other files more often than the reverse, so it loses ties.
    for delimiter in ("\t", ";", "|", ",", SPACES, WIDE_GAPS):
        spaced = delimiter in (SPACES, WIDE_GAPS)
        if delimiter not in head and not (spaced and "\t" in head):
            continue
        rows = [cells for _, cells in records(lines, delimiter, checked=False)]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        if not widths or (len(rows[0]) == 1 and len(rows[-1]) == 1 and 2 * widths.total() < len(rows)):
            continue
        width, score = widths.most_common(1)[0]
        if spaced:
            if not _is_spaced(rows, delimiter, head, best):
                continue
            score += best == "\t" and width > best_width and WIDE_GAPS in head and _splits_numbers(lines[-1])
        if score > best_score:
            best, best_score, best_width = delimiter, score, width
    return best


def _one_line_a_record(head: str) -> Iterator[str]:
    """Or the lines inside cells would outvote the rows, with whatever delimiter they happen to hold."""
    texts = (record[0].replace("\r", "").replace("\n", "") for record in _RECORD.finditer(head))
    return (text + "\n" for text in texts if text.strip())


def _is_one_column(lines: list[str], schema: TableSchema | None) -> bool:
    """A name over numbers, whose commas and spaces then divide nothing; or the name of the only feature."""
    if schema and len(schema.names) == 1 and fold(lines[0].strip().strip('"')) == fold(schema.names[0]):
        return True
    lone_name = not re.search(r"[,;\t|]", lines[0]) and not read_number(lines[0].strip())
    numbers = (line.strip() for line in lines[1:])
    return lone_name and len(lines) > 1 and all(" " not in text and read_number(text) for text in numbers)


def _is_spaced(rows: list[list[str]], delimiter: str, head: str, rival: str | None) -> bool:
    """Spaces also divide words and pad other delimiters, so they need more to speak for them."""
    if rival in (",", ";", "|") and any(cell.strip(rival) != cell for row in rows[-3:] for cell in row):
        return False
    if _LONE_NAME.match(head):
        return False
    widths = Counter(map(len, rows))
    regular = 3 * widths.most_common(1)[0][1] >= 2 * len(rows) or rival is None
    if delimiter == WIDE_GAPS:
        return regular
    has_numbers = 2 * sum(any(map(read_number, row[:20])) for row in rows) >= len(rows)
    return regular and (has_numbers or WIDE_GAPS in head or (len(widths) == 1 and len(rows[0]) > 2))


def _splits_numbers(line: str) -> bool:
    """Whether some cell between tabs is itself several numbers."""
    return any(len(words := cell.split()) > 1 and all(map(read_number, words)) for cell in line.split("\t"))
