"""How a delimited text divides into cells: its delimiter and its quote, and the search for the delimiter."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from service.errors import ApiError
from service.tables.cells.numbers import read_number
from service.tables.cells.spelling import clean, fold
from service.tables.formats.decoding import as_one_cell
from service.tables.options import Reading
from service.tables.schema import TableSchema

HEAD_BYTES = 1 << 16
NONE = "none"  # as an option: the file has no delimiter (it is one column), or no quote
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
# As R's write.table writes: quoted names, and then rows that each start with a quoted name of their own.
_R_TABLE = re.compile(r'"[^"\n]*+"(?: "[^"\n]*+")*+(?:\r?\n"[^"\n]*+" [^\s,;|][^\n]*+)++\s*')
_LINES_JUDGED = 60

csv.field_size_limit(2**31 - 1)


class BrokenQuote(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


class Dialect(NamedTuple):
    delimiter: str | None  # None for a single column
    quote: str | None = '"'
    is_announced: bool = False  # by a first line such as `sep=;`, which spreadsheets obey

    def resolved(self, reading: Reading) -> Reading:
        """Return options that name this dialect outright."""
        return replace(reading, delimiter=self.delimiter or NONE, quote=self.quote or NONE)

    def records(self, lines: Iterable[str], checked: bool) -> Iterator[tuple[int, list[str]]]:
        """Yield each record with its first line. With `checked`, a stray quote raises BrokenQuote."""
        if self.delimiter == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        elif self.delimiter == WIDE_GAPS:
            lines = (_GAP.sub("\t", line.strip()) + "\n" for line in lines)
        raw: list[str] = []

        def remembered() -> Iterator[str]:
            # The extra line makes a quote left open on the last one span lines too.
            for line in chain(lines, [""]):
                raw.append(line)
                yield line

        number = 1
        for cells in csv.reader(
            remembered(), delimiter=self._mark, quotechar=self.quote, skipinitialspace=True
        ):
            if checked and len(raw) > 1 and not self._is_well_quoted("".join(raw)):
                raise BrokenQuote(number)
            if raw != [""]:
                yield number, cells
            number += len(raw)
            raw.clear()

    def is_regular(self, text: bytes, start: int, spanning: bool) -> bool:
        """Tell whether text from `start` on is quoted as in RFC 4180, with line ends in cells if `spanning`.

        Arrow reads only such text as the csv module does: it lets a stray quote swallow the rest of a file.
        """
        if not self._mark.isascii() or self.delimiter in (SPACES, WIDE_GAPS) or text.find(b"\0", start) >= 0:
            return False
        if not self.quote or text.find(self.quote.encode(), start) < 0:
            return True
        quote, ends = self.quote, rf"\x{ord(self._mark):02x}\r\n"
        barred = quote if spanning else rf"{quote}\r\n"
        cell = rf"(?:{quote}(?:[^{barred}]|{quote}{quote})*{quote}| *(?:[^{quote} {ends}][^{ends}]*)?)"
        rows = as_one_cell(text, pa.large_binary(), start)
        return pc.match_substring_regex(rows, rf"\A{cell}(?:[{ends}]{cell})*\z")[0].as_py()

    def rows_inside(self, cell: str, width: int) -> list[list[str]]:
        """Return the rows that a cell would have swallowed if its quotes were stray; none if they do not fit.

        The first of them joins the start of the cell's last line to the end of its first.
        """
        first, *others = (list(map(clean, line.split(self._mark))) for line in re.split(r"[\r\n]+", cell))
        rows = [[*others[-1][:-1], "", *first[1:]], *others[:-1]]
        return rows if width > 1 and all(len(row) == width for row in rows) else []

    @property
    def _mark(self) -> str:
        return "\t" if self.delimiter == WIDE_GAPS else self.delimiter or _NO_DELIMITER

    def _is_well_quoted(self, record: str) -> bool:
        """Tell whether each quoted cell ends at its closing quote, as one that rightly spans lines does."""
        mark, quote = re.escape(self._mark), self.quote
        padding = "" if self.delimiter == SPACES else " *+"
        cell = rf" *+(?:{quote}(?:[^{quote}]++|{quote}{quote})*+{quote}{padding}|(?!{quote})[^{mark}\r\n]*+)"
        return re.fullmatch(rf"{cell}(?:{mark}{cell})*+[\r\n]*", record) is not None


def find_dialect(text: bytes, reading: Reading, schema: TableSchema | None) -> Dialect:
    """Take the delimiter from the options, or else from a `sep=` line, or else from the first rows."""
    head = _head(text)
    announced = _SEP_LINE.match(head)
    quote = None if reading.quote == NONE else reading.quote or '"'
    if reading.delimiter:
        delimiter = _given_delimiter(reading.delimiter, quote)
    elif announced:
        delimiter = announced[1]
    elif _R_TABLE.fullmatch(head):
        delimiter = SPACES
    else:
        # The search knows only double quotes, so plain ones are hidden and the file's own put in their place.
        delimiter = _find_delimiter(
            head.translate({ord('"'): "_", **({ord(quote): '"'} if quote else {})}), schema
        )
    return Dialect(delimiter, quote, bool(announced))


def _head(text: bytes) -> str:
    """Return enough whole lines to judge the layout by, however wide they are."""
    size = HEAD_BYTES
    while size < min(len(text), 64 * HEAD_BYTES) and len(text[:size].splitlines()) <= 8:
        size *= 4
    end = max(text.rfind(b"\n", 0, size), text.rfind(b"\r", 0, size)) + 1 if size < len(text) else 0
    return text[: end or size].decode(errors="ignore")


def _given_delimiter(option: str, quote: str | None) -> str | None:
    if option.lower() == NONE:
        return None
    delimiter = _BY_NAME.get(option.lower(), option)
    if delimiter != WIDE_GAPS and (len(delimiter) != 1 or delimiter in (quote, *'"\r\n\0')):
        message = (
            "`delimiter` must be one character other than a quote or a line end, 'tab', 'space' or 'none'."
        )
        raise ApiError.at(422, message, field="delimiter")
    return delimiter


def _find_delimiter(head: str, schema: TableSchema | None) -> str | None:
    """Return the delimiter that gives most rows the same width, or None for a single column."""
    lines = list(islice(_one_line_a_record(head), _LINES_JUDGED))
    if not lines or _is_one_column(lines, schema):
        return None
    if _TITLE.match(head):  # the spaces in a title must not count as delimiters
        del lines[0]
    best, best_score, best_width = None, 0, 0
    # A comma turns up inside the cells of other files more often than the reverse, so it loses ties.
    for delimiter in ("\t", ";", "|", ",", SPACES, WIDE_GAPS):
        spaced = delimiter in (SPACES, WIDE_GAPS)
        if delimiter not in head and not (spaced and "\t" in head):
            continue
        rows = [cells for _, cells in Dialect(delimiter).records(lines, checked=False)]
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
    """Join multi-line records, so that quoted newlines cannot skew the choice of delimiter."""
    texts = (record[0].replace("\r", "").replace("\n", "") for record in _RECORD.finditer(head))
    return (text + "\n" for text in texts if text.strip())


def _is_one_column(lines: list[str], schema: TableSchema | None) -> bool:
    """Tell whether the text is one name over numbers such as `1,5`, or names the model's only feature."""
    if schema and len(schema.names) == 1 and fold(lines[0].strip().strip('"')) == fold(schema.names[0]):
        return True
    lone_name = not re.search(r"[,;\t|]", lines[0]) and not read_number(lines[0].strip())
    numbers = (line.strip() for line in lines[1:])
    return lone_name and len(lines) > 1 and all(" " not in text and read_number(text) for text in numbers)


def _is_spaced(rows: list[list[str]], delimiter: str, head: str, rival: str | None) -> bool:
    """Tell whether spaces divide the cells, and do not just divide words or pad the `rival` delimiter."""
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
    """Tell whether some cell between tabs is itself several numbers."""
    return any(len(words := cell.split()) > 1 and all(map(read_number, words)) for cell in line.split("\t"))
