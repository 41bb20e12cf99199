"""Delimited text as tables of strings.

Arrow reads the rows. Python's csv module finds the header, places errors, and reads the layouts that Arrow
has no options for: columns aligned by spaces, padded quotes, and rows with uneven padding.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from service.errors import ApiError
from service.table_profile import Layout
from service.tables.cells.spelling import ASCII_PADDING, clean
from service.tables.column import Column, Origin, cell_error, filled_cells
from service.tables.formats import dialect
from service.tables.formats.decoding import text_lines
from service.tables.formats.header import (
    SAMPLE_ROWS,
    Line,
    find_heading,
    is_one_short,
    looks_like_row,
    with_row_names,
)
from service.tables.options import Limits, Reading
from service.tables.schema import TableSchema
from service.tables.table import Table

BLOCK_BYTES = 1 << 21
BATCH_CELLS = 250_000
_COLUMNS_A_BLOCK = 128
_SAMPLE_CELLS = 200_000
_SPARE_LINES = 100_000
_SPANNING_CELLS_JUDGED = 20

pa.enable_signal_handlers(False)  # or a SIGTERM, which lets open requests finish, would cancel a read


class DelimitedText:
    """A UTF-8 text whose dialect and header have been found, and whose rows can be read many times."""

    def __init__(self, text: bytes, reading: Reading, limits: Limits, schema: TableSchema | None) -> None:
        head = text[: dialect.HEAD_BYTES]
        if b"\r\r\n" in head:  # line ends that were translated twice
            text = text.replace(b"\r\r\n", b"\n")
        self._text, self._limits = text, limits
        line_ends = max(text.count(end) if end in text else 0 for end in (b"\n", b"\r"))
        if reading.header is not False and not line_ends:
            message = (
                "The file is a single line, with no rows under a header. With curl, put @ before its path, "
                "and use --data-binary, since -d strips line ends. For one row without a header, set "
                "`header` to false."
            )
            raise ApiError.at(422, message, line=1)
        # Blank lines and cells that span lines are no rows, but they too must end somewhere.
        limits.check_shape((line_ends - _SPARE_LINES) // 2, 0)

        self._dialect = dialect.find_dialect(text, reading, schema)
        self._last_skipped = int(self._dialect.is_announced)  # the line of the last record above the data
        sample = self._sample()
        is_spaced_and_quoted = self._dialect.delimiter == dialect.SPACES and head.startswith(b'"')
        if is_spaced_and_quoted and reading.header is None and is_one_short(sample):
            reading = replace(reading, header=True, title_rows=0)  # R's header, which could pass for a title
        heading = find_heading(sample, reading, schema)
        self._heading = heading = with_row_names(heading, sample, reading, b'\n"' in head)
        self._reading = heading.resolved(self._dialect.resolved(reading))
        if heading.first_data:
            self._last_skipped = sample[heading.first_data - 1].number
        self._width = len(heading.names)
        self._least_width = max(set(range(self._width)) - heading.optional, default=0) + 1

        start = self._data_offset()
        self._body = pa.py_buffer(text)[start:]
        # Wide tables get larger blocks, as a block's columns each have a fixed cost, but no more cells.
        bytes_a_cell = len(text) // ((line_ends + 1) * self._width)
        self._least_block = BLOCK_BYTES * max(1, min(8, 1 + self._width // _COLUMNS_A_BLOCK, bytes_a_cell))
        self._is_plain = self._dialect.is_regular(text, start, spanning=False)
        self._suits_arrow = self._is_plain or self._dialect.is_regular(text, start, spanning=True)
        if not self._is_plain and not reading.quote and b'"' in text:
            self._refuse_swallowed_rows([line.cells for line in sample[heading.first_data :]])
        if line_ends >= min(limits.max_rows, limits.max_cells // self._width):
            for _ in self._counted(self._parts(whole=False)):
                pass  # a table that is too large is refused before any of it is scored

    def batches(self, whole: bool) -> Iterator[Table]:
        """Yield the rows in batches, or with `whole` as one table. A lone header gives an empty table."""
        empty = pa.table([pa.array([], pa.string())] * self._width, self._heading.names)
        parts = self._counted(self._parts(whole))
        start = 0
        for part in [pa.concat_tables(list(parts) or [empty])] if whole else parts:
            if len(table := self._table(part, start)):
                yield table
                start += len(table)
        if not start:
            yield self._table(empty, 0)

    def _table(self, part: pa.Table, start: int) -> Table:
        heading = self._heading
        filled = part if self._width == 1 else _without_blank_rows(part)
        columns = [
            Column(name, cells, Origin(start, self._line_of))
            for index, (name, cells) in enumerate(zip(heading.names, filled.columns, strict=True))
            if index not in heading.optional or filled_cells(cells).any()
        ]
        layout: Layout = {
            "format": "csv",
            "delimiter": self._dialect.delimiter,
            **heading.layout(),
            "blank_rows": len(part) - len(filled),
            "encoding": self._reading.encoding,
        }
        return Table(columns, layout, self._reading)

    def _records(self, checked: bool) -> Iterator[tuple[int, list[str]]]:
        records = self._dialect.records(text_lines(self._text), checked)
        return (record for record in records if record[0] > self._last_skipped)

    def _sample(self) -> list[Line]:
        sample: list[Line] = []
        for place, (number, cells) in enumerate(self._records(checked=False)):
            self._limits.check_shape(0, len(cells))
            if any(cleaned := list(map(clean, cells))):
                sample.append(Line(number, place, cleaned))
                if len(sample) >= max(8, min(SAMPLE_ROWS, _SAMPLE_CELLS // len(cells))):
                    break
        return sample

    def _data_offset(self) -> int:
        first, _ = next(self._rows(), (None, None))
        if first is None:
            return len(self._text)
        return sum(len(line.encode()) for line in islice(text_lines(self._text), first - 1))

    def _refuse_swallowed_rows(self, sample: list[list[str]]) -> None:
        """Refuse a file in which most of the cells that span lines are rows between two stray quotes."""
        spanning = (
            (row, line, self._dialect.rows_inside(cell, self._width))
            for row, (line, cells) in enumerate(self._kept_rows())
            for cell in cells
            if "\n" in cell or "\r" in cell
        )
        judged = list(islice(spanning, _SPANNING_CELLS_JUDGED))
        stray = [(row, line) for row, line, inside in judged if inside and self._are_rows(inside, sample)]
        if stray and 2 * len(stray) >= len(judged):
            message = (
                "a quote opens a cell that takes in the next lines, which look like rows of their own. Set "
                "`quote` to 'none' if quotes are plain text in this file, or to '\"' if the cell spans lines."
            )
            row, line = stray[0]
            raise cell_error(row, None, line, message)

    def _are_rows(self, inside: list[list[str]], sample: list[list[str]]) -> bool:
        """Tell whether a cell's lines are rows. One row can fit by chance, so it needs more evidence."""
        is_tabbed = self._dialect.delimiter == "\t" and sum(map(bool, inside[0])) == self._width - 1
        return len(inside) > 1 or is_tabbed or looks_like_row(inside[0], sample)

    def _counted(self, parts: Iterator[pa.Table]) -> Iterator[pa.Table]:
        count = 0
        for part in parts:
            count += len(part)
            self._limits.check_shape(count, self._least_width)
            yield part

    def _parts(self, whole: bool) -> Iterator[pa.Table]:
        """Yield consecutive rows, among them those that hold nothing but delimiters."""
        done = 0
        if self._suits_arrow and self._width > 1:
            try:
                for part in self._read_by_arrow(whole):
                    yield part
                    done += len(part)
                return
            except pa.ArrowInvalid:
                pass  # a row of another width: the csv module goes on, and pads it or places the error
        rows = (cells for _, cells in islice(self._rows(), done, None))
        while batch := list(islice(rows, max(1, BATCH_CELLS // self._width))):
            cells = [cell.lstrip(" ") or None for cell in chain.from_iterable(batch)]
            columns = [pa.array(cells[index :: self._width], pa.string()) for index in range(self._width)]
            yield pa.table(columns, self._heading.names)

    def _read_by_arrow(self, whole: bool) -> Iterator[pa.Table]:
        names = self._heading.names
        block = self._block_bytes()
        is_large = len(self._body) > block
        options = (
            pyarrow.csv.ReadOptions(column_names=names, block_size=block, use_threads=whole and is_large),
            pyarrow.csv.ParseOptions(
                delimiter=self._dialect.delimiter,
                quote_char=self._dialect.quote or False,
                newlines_in_values=not self._is_plain,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        if whole or not is_large:
            parts = iter([pyarrow.csv.read_csv(pa.BufferReader(self._body), *options)])
        else:
            parts = map(pa.table, pyarrow.csv.open_csv(pa.BufferReader(self._body), *options))
        has_spaces = b" " in self._text
        for part in parts:
            yield pa.table(list(map(_unindented, part.columns)), names) if has_spaces else part

    def _block_bytes(self) -> int:
        """Choose a size at which no block ends inside a quoted CR LF, where Arrow would drop the LF."""
        least, body = self._least_block, self._body
        for size in range(least, least + 1000):
            if self._is_plain or all(body[end - 1] != ord("\r") for end in range(size, len(body), size)):
                return size
        raise pa.ArrowInvalid("every block size ends a block with a CR")

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row with its line, padded to the table's width. Rows of bare delimiters count too."""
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
            message = (
                "a quote opens a cell and does not close it. Quote the cell, doubling quotes inside, or set "
                "`quote` to 'none' if quotes are plain text in this file."
            )
            raise cell_error(row, None, broken.line, message) from None

    def _kept_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the rows that the table holds, each with its line."""
        return (row for row in self._rows() if self._width == 1 or not _is_blank(row[1]))

    def _line_of(self, row: int) -> int | None:
        return next((line for line, _ in islice(self._kept_rows(), row, None)), None)

    def _ragged(self, row: int, line: int, count: int) -> ApiError:
        names = self._heading.names
        message = (
            f"the row has {count} cell(s), but the table has {self._least_width} columns. Give every row all "
            "its cells, quote those that hold the delimiter, or set `delimiter` or `quote`."
        )
        return cell_error(row, names[count] if count < len(names) else None, line, message)


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(ASCII_PADDING)


def _unindented(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Drop the spaces that follow a delimiter. A cell of nothing else becomes null."""
    if not pc.any(pc.starts_with(cells, " ")).as_py():
        return cells
    cells = pc.ascii_ltrim(cells, " ")
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _without_blank_rows(part: pa.Table) -> pa.Table:
    blank = np.ones(len(part), bool)
    for cells in part.columns:  # few rows are still in doubt after the first column
        blank[blank] = ~filled_cells(cells if blank.all() else cells.filter(blank))
        if not blank.any():
            return part
    return part.filter(~blank)
