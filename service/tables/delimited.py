"""Delimited text to columns of strings.

Arrow reads a regular file. Python's csv module reads the rest (aligned columns, padded quotes, cells that
span lines, uneven padding), and finds the line of a fault.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from service.errors import Refusal
from service.tables import dialect
from service.tables.column import Column, Origin, cell_refusal
from service.tables.header import SAMPLE_ROWS, Line, find_heading
from service.tables.options import Limits, Reading
from service.tables.schema import TableSchema
from service.tables.source_text import SourceText
from service.tables.spelling import ASCII_PADDING, clean
from service.tables.table import Table, no_rows

BLOCK_BYTES = 1 << 22
BATCH_CELLS = 250_000
_COLUMNS_A_BLOCK = 128  # wider tables get larger blocks, as every column of every block has a fixed cost
_SAMPLE_CELLS = 200_000
_SPARE_LINES = 100_000


class DelimitedText:
    def __init__(
        self, text: SourceText, reading: Reading, limits: Limits, schema: TableSchema | None
    ) -> None:
        self._text, self._reading, self._limits = text, reading, limits
        if reading.header is not False and text.is_one_unended_line():
            message = (
                "The file is a single line, with no rows under a header. If curl sent it, use --data-binary: "
                "-d strips line ends. For one row without a header, set `header` to false."
            )
            raise Refusal.at(422, message, line=1)
        # Blank lines and cells that span lines are no rows, but they too must end somewhere.
        limits.check_shape((text.line_count - _SPARE_LINES) // 2, 0)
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
        self._most_rows = text.line_count - self._last_skipped
        if not self._is_surely_within_limits() and not text.has_quotes and not text.has_blank_lines():
            limits.check_shape(self._most_rows, self._least_width)

    def batches(self, whole: bool) -> Iterator[Table]:
        """With `whole`, one table of all rows."""
        parts: Iterable[pa.Table] = self._within_limits(self._parts(whole))
        start = 0
        for part in [pa.concat_tables(parts)] if whole else parts:
            filled = part if self._width == 1 else _without_blank_rows(part)
            if not len(filled):
                continue
            origin = Origin(start, self._line_of)
            columns = [
                Column(name, cells, origin)
                for index, (name, cells) in enumerate(zip(self._heading.names, filled.columns, strict=True))
                if index not in self._heading.optional or _filled(cells).any()
            ]
            layout = {"format": "csv", "delimiter": self._delimiter, **self._heading.layout()}
            yield Table(columns, {**layout, "blank_rows": len(part) - len(filled)}, self._reading)
            start += len(filled)
        if not start:
            raise no_rows()

    def _records(self, checked: bool) -> Iterator[tuple[int, list[str]]]:
        """Those below `_last_skipped`."""
        records = dialect.records(self._text.lines(), self._delimiter, checked)
        return (record for record in records if record[0] > self._last_skipped)

    def _sample(self) -> list[Line]:
        sample: list[Line] = []
        for number, cells in self._records(checked=False):
            self._limits.check_shape(0, len(cells))
            if any(cleaned := list(map(clean, cells))):
                sample.append(Line(number, cleaned))
                if len(sample) >= max(8, min(SAMPLE_ROWS, _SAMPLE_CELLS // len(cells))):
                    break
        return sample

    def _is_surely_within_limits(self) -> bool:
        return self._most_rows <= min(self._limits.max_rows, self._limits.max_cells // self._width)

    def _within_limits(self, parts: Iterator[pa.Table]) -> Iterator[pa.Table]:
        count = 0
        for part in parts:
            count += len(part)
            self._limits.check_shape(count, self._least_width)
            yield part
        if not count:
            raise no_rows()

    def _parts(self, whole: bool) -> Iterator[pa.Table]:
        done = 0
        if self._suits_arrow():
            try:
                for part in self._by_arrow(whole):
                    yield part
                    done += len(part)
                return
            except pa.ArrowInvalid:
                pass  # Python takes over from the first row that Arrow has not delivered
        rows = (cells for _, cells in islice(self._rows(), done, None))
        while batch := list(islice(rows, max(1, BATCH_CELLS // self._width))):
            cells = [cell or None for cell in chain.from_iterable(batch)]
            columns = [pa.array(cells[index :: self._width], pa.string()) for index in range(self._width)]
            yield pa.table(columns, self._heading.names)

    def _suits_arrow(self) -> bool:
        if self._delimiter is None or self._delimiter.startswith(" ") or self._width == 1:
            return False
        return not self._text.has_padded_quotes(self._delimiter) and not self._text.may_end_in_open_quote()

    def _by_arrow(self, whole: bool) -> Iterator[pa.Table]:
        names, offset = self._heading.names, self._data_offset()
        body, quotes = pa.py_buffer(self._text.data)[offset:], self._text.last_quote >= offset
        block = BLOCK_BYTES * min(8, 1 + self._width // _COLUMNS_A_BLOCK)
        options = (
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=block, use_threads=whole and len(body) > block
            ),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=quotes),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        parts: Iterable[pa.Table]
        if whole and self._is_surely_within_limits():  # no need to count rows as they come: use every core
            parts = [pyarrow.csv.read_csv(pa.BufferReader(body), *options)]
        else:
            parts = map(pa.table, pyarrow.csv.open_csv(pa.BufferReader(body), *options))
        for part in parts:
            if quotes and _spans_lines(part):
                raise pa.ArrowInvalid("Arrow lets a stray quote swallow the rows after it")
            yield part

    def _data_offset(self) -> int:
        first, _ = next(self._records(checked=False), (None, None))
        above = islice(self._text.lines(), first and first - 1)
        return sum(len(line.encode()) for line in above)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row with its line, rows of bare delimiters included, as Arrow gives them."""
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
            raise cell_refusal(row, None, broken.line, message) from None

    def _ragged(self, row: int, line: int, count: int) -> Refusal:
        names = self._heading.names
        message = (
            f"the row has {count} cell(s), but the table has {self._least_width} columns. Give every row all "
            "its cells, quote those that hold the delimiter, or set `delimiter`."
        )
        return cell_refusal(row, names[count] if count < len(names) else None, line, message)

    def _line_of(self, row: int) -> int | None:
        lines = (number for number, cells in self._rows() if self._width == 1 or not _is_blank(cells))
        return next(islice(lines, row, None), None)


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(ASCII_PADDING)


def _spans_lines(part: pa.Table) -> bool:
    buffers = (chunk.buffers()[2] for column in part.columns for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in map(bytes, filter(None, buffers)))


def _filled(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.binary_length(pc.ascii_trim(cells, ASCII_PADDING)).fill_null(0).to_numpy() > 0


def _without_blank_rows(part: pa.Table) -> pa.Table:
    blank = np.ones(len(part), bool)
    for cells in part.columns:
        # Few rows are still in doubt after the first column.
        doubtful = np.flatnonzero(blank)
        blank[doubtful] = ~_filled(cells if len(doubtful) == len(part) else cells.filter(blank))
        if not blank.any():
            return part
    return part.filter(~blank)
