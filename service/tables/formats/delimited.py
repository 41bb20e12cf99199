"""Delimited text to columns of strings.

The scanner reads a regular file. Python's csv module reads the rest (aligned columns, stray quotes,
uneven padding), and finds the line of a fault.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from service.errors import ApiError
from service.tables.cells.spelling import ASCII_PADDING, clean_all
from service.tables.column import Column, Origin, ScannedColumn, cell_error
from service.tables.formats import dialect
from service.tables.formats.header import SAMPLE_ROWS, Line, find_heading
from service.tables.options import Limits, Reading
from service.tables.scan.grid import Content, Piece, groups_of, pieces_from, pieces_of_lines
from service.tables.scan.records import Fields, can_scan, one_row_a_line, scan_records, strings_of
from service.tables.schema import TableSchema
from service.tables.source_text import SourceText, text_lines
from service.tables.table import Table, no_rows

BATCH_PIECES = 8
BATCH_CELLS = 250_000
_COLUMNS_A_BATCH = 128  # wider tables get larger batches, as every column of every batch has a fixed cost
_SAMPLE_CELLS = 200_000
_SPARE_LINES = 100_000


class _Part(NamedTuple):
    """Consecutive rows. `rows` also counts the blank ones, which `columns` leave out."""

    columns: Sequence[Fields | pa.ChunkedArray]
    rows: int


class DelimitedText:
    def __init__(
        self, text: SourceText, reading: Reading, limits: Limits, schema: TableSchema | None
    ) -> None:
        self._text, self._reading, self._limits = text, reading, limits
        if reading.header is not False and not text.line_ends:
            message = (
                "The file is a single line, with no rows under a header. If curl sent it, use --data-binary: "
                "-d strips line ends. For one row without a header, set `header` to false."
            )
            raise ApiError.at(422, message, line=1)
        # Blank lines and cells that span lines are no rows, but they too must end somewhere.
        limits.check_shape((text.line_ends - _SPARE_LINES) // 2, 0)
        head = text.head()
        announced = dialect.announced_delimiter(head)
        given = dialect.given_delimiter(reading.delimiter) if reading.delimiter else None
        self._delimiter = given or announced or dialect.find_delimiter(head, schema)
        self._last_skipped = 1 if announced else 0  # the line on which the last record above the data starts
        sample = self._sample()
        self._heading = heading = find_heading(sample, reading, schema)
        if heading.first_data:
            self._last_skipped = sample[heading.first_data - 1].number
        self._width = len(heading.names)
        self._least_width = max(set(range(self._width)) - heading.optional, default=0) + 1
        start = self._data_offset()
        self._pieces = pieces_from(text.data, text.pieces, start)
        self._one_row_a_line = cache(partial(one_row_a_line, text.data))  # one copy for all passes
        self._lines = sum(piece.rows for piece in self._pieces)
        if not self._is_surely_within_limits() and text.data.find(b'"', start) < 0:
            limits.check_shape(self._lines, self._least_width)

    def batches(self, whole: bool) -> Iterator[Table]:
        """With `whole`, one table of all rows."""
        parts: Iterable[_Part] = self._within_limits(self._parts(whole))
        start = 0
        for part in [_joined(list(parts))] if whole else parts:
            if not (count := len(part.columns[0])):
                continue
            origin = Origin(start, self._line_of)
            columns = [
                (ScannedColumn if isinstance(cells, Fields) else Column)(name, cells, origin)
                for name, cells in zip(self._heading.names, part.columns, strict=True)
            ]
            optional = self._heading.optional
            columns = [column for at, column in enumerate(columns) if at not in optional or column.is_filled]
            layout = {"format": "csv", "delimiter": self._delimiter, **self._heading.layout()}
            yield Table(columns, {**layout, "blank_rows": part.rows - count}, self._reading)
            start += count
        if not start:
            raise no_rows()

    def _records(self, checked: bool) -> Iterator[tuple[int, list[str]]]:
        """Those below `_last_skipped`."""
        records = dialect.records(text_lines(self._text.data), self._delimiter, checked)
        return (record for record in records if record[0] > self._last_skipped)

    def _sample(self) -> list[Line]:
        sample: list[Line] = []
        for place, (number, cells) in enumerate(self._records(checked=False)):
            self._limits.check_shape(0, len(cells))
            if any(cleaned := clean_all(cells)):
                sample.append(Line(number, place, cleaned))
                if len(sample) >= max(8, min(SAMPLE_ROWS, _SAMPLE_CELLS // len(cells))):
                    break
        return sample

    def _is_surely_within_limits(self) -> bool:
        return self._lines <= min(self._limits.max_rows, self._limits.max_cells // self._width)

    def _within_limits(self, parts: Iterator[_Part]) -> Iterator[_Part]:
        count = 0
        for part in parts:
            count += part.rows
            self._limits.check_shape(count, self._least_width)
            yield part
        if not count:
            raise no_rows()

    def _parts(self, whole: bool) -> Iterator[_Part]:
        done = 0
        if self._delimiter and self._width > 1 and can_scan(self._delimiter):
            for part in self._scanned_parts(self._text.data, self._pieces, self._delimiter, whole):
                if part is None:
                    break  # Python takes over from the first row that the scanner has not delivered
                yield part
                done += part.rows
            else:
                return
        rows = (cells for _, cells in islice(self._rows(), done, None))
        while batch := list(islice(rows, max(1, BATCH_CELLS // self._width))):
            cells = [cell or None for row in batch if self._is_case(row) for cell in row]
            strings = (cells[index :: self._width] for index in range(self._width))
            yield _Part([pa.chunked_array([column], pa.string()) for column in strings], len(batch))

    def _scanned_parts(
        self, data: Content, pieces: Sequence[Piece], delimiter: str, whole: bool
    ) -> Iterator[_Part | None]:
        """Ends with None if the scanner gives up."""
        at_once = whole and self._is_surely_within_limits()  # no need to count rows as they come
        size = len(pieces) if at_once else BATCH_PIECES * min(8, 1 + self._width // _COLUMNS_A_BATCH)
        for group in groups_of(pieces, size):
            if columns := scan_records(data, group, self._width, delimiter):
                yield _Part(columns, sum(piece.rows for piece in group))
            elif data is self._text.data and (rest := self._one_row_a_line(group[0].start, delimiter)):
                yield from self._scanned_parts(rest, pieces_of_lines(rest)[0], delimiter, whole)
                return
            else:
                yield None

    def _data_offset(self) -> int:
        first, _ = next(self._rows(), (None, None))
        if first is None:
            raise no_rows()
        return sum(len(line.encode()) for line in islice(text_lines(self._text.data), first - 1))

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its line, rows of bare delimiters included, as the scanner counts them."""
        row, width, gap = 0, self._width, 0
        try:
            for number, cells in self._records(checked=True):
                blank = _is_blank(cells)
                if blank and (len(cells) != width or (width == 1 and cells != [""])):
                    gap += 1
                    continue
                if width == 1:  # a blank line between the values of a lone column is a missing cell
                    yield from ((line, [""]) for line in range(number - gap, number))
                    row, gap, blank = row + gap, 0, False
                if len(cells) != width:
                    if len(cells) < self._least_width or not _is_blank(cells[width:]):
                        raise self._ragged(row, number, len(cells))
                    cells = (cells + [""] * width)[:width]
                yield number, cells
                row += not blank
        except dialect.BrokenQuote as broken:
            message = "a quote opens a cell and does not close it. Quote the cell, doubling quotes inside."
            raise cell_error(row, None, broken.line, message) from None

    def _ragged(self, row: int, line: int, count: int) -> ApiError:
        names = self._heading.names
        message = (
            f"the row has {count} cell(s), but the table has {self._least_width} columns. Give every row all "
            "its cells, quote those that hold the delimiter, or set `delimiter`."
        )
        return cell_error(row, names[count] if count < len(names) else None, line, message)

    def _is_case(self, cells: list[str]) -> bool:
        return self._width == 1 or not _is_blank(cells)

    def _line_of(self, row: int) -> int | None:
        lines = (number for number, cells in self._rows() if self._is_case(cells))
        return next(islice(lines, row, None), None)


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(ASCII_PADDING)


def _joined(parts: list[_Part]) -> _Part:
    if len(parts) == 1:
        return parts[0]
    columns = [
        pa.chunked_array(
            [strings_of(cells.spans) if isinstance(cells, Fields) else cells.chunk(0) for cells in column]
        )
        for column in zip(*(part.columns for part in parts), strict=True)
    ]
    return _Part(columns, sum(part.rows for part in parts))
