"""Delimited text to columns of strings.

Arrow reads a regular file. Python's csv module reads the rest (aligned columns, padded quotes, cells that
span lines, uneven padding), and finds the line of a fault.
"""

import io
import mmap
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from service.errors import Refusal
from service.tables.column import Column, Origin, cell_refusal
from service.tables.dialect import (
    SPACES,
    WIDE_GAPS,
    BrokenQuote,
    announced_delimiter,
    find_delimiter,
    given_delimiter,
    records,
)
from service.tables.header import SAMPLE_ROWS, Line, find_heading
from service.tables.options import Limits, Reading
from service.tables.schema import TableSchema
from service.tables.spelling import ASCII_PADDING, clean
from service.tables.table import Table, no_rows

BLOCK_BYTES = 1 << 22
_HEAD_BYTES = 1 << 16
_SAMPLE_CELLS = 200_000
_BATCH_CELLS = 250_000


class DelimitedText:
    """`data` is UTF-8."""

    def __init__(
        self, data: bytes | mmap.mmap, reading: Reading, limits: Limits, schema: TableSchema | None
    ) -> None:
        self._data, self._reading, self._limits = data, reading, limits
        head = self._head()
        announced = announced_delimiter(head)
        given = given_delimiter(reading.delimiter) if reading.delimiter else None
        self._delimiter = given or announced or find_delimiter(head, schema)
        sample = self._sample(first_line=2 if announced else 1)
        self._heading = heading = find_heading(sample, reading, schema)
        self._width = len(heading.names)
        self._least_width = max(set(range(self._width)) - heading.optional, default=0) + 1
        # Data starts on the first line after this record's.
        self._last_skipped = (
            sample[heading.first_data - 1].number if heading.first_data else int(bool(announced))
        )

    def batches(self, whole: bool) -> Iterator[Table]:
        """With `whole`, one table of all rows."""
        parts = self._parts(whole)
        if whole:
            parts = iter([pa.concat_tables(list(parts))])
        layout = {"format": "csv", "delimiter": self._delimiter, **self._heading.layout()}
        start = 0
        for part in parts:
            origin = Origin(start, self._line_of)
            columns = [
                Column(name, cells, origin)
                for index, (name, cells) in enumerate(zip(self._heading.names, part.columns, strict=True))
                if index not in self._heading.optional or _filled(cells).any()
            ]
            yield Table(columns, layout, self._reading)
            start += len(part)

    def _head(self) -> str:
        """Enough whole lines to judge the layout by, however wide they are."""
        size = _HEAD_BYTES
        while size < min(len(self._data), 64 * _HEAD_BYTES) and self._data[:size].count(b"\n") < 8:
            size *= 4
        head = self._data[:size].decode(errors="ignore")
        return head[: head.rfind("\n") + 1] or head if size < len(self._data) else head

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(self._data)), "utf-8", newline="")

    def _sample(self, first_line: int) -> list[Line]:
        if self._reading.header is not False and self._data.find(b"\n") < 0 and self._data.find(b"\r") < 0:
            message = (
                "The file is a single line, with no rows under a header. If curl sent it, use --data-binary: "
                "-d strips line ends. For one row without a header, set `header` to false."
            )
            raise Refusal.at(422, message, line=1)
        sample: list[Line] = []
        for number, cells in records(self._lines(), self._delimiter, checked=False):
            self._limits.check_shape(0, len(cells))
            if number >= first_line and any(cleaned := list(map(clean, cells))):
                sample.append(Line(number, cleaned))
                if len(sample) >= max(8, min(SAMPLE_ROWS, _SAMPLE_CELLS // len(cells))):
                    break
        return sample

    def _parts(self, whole: bool) -> Iterator[pa.Table]:
        count = 0
        for part in self._by_either_reader(whole):
            count += len(part)
            self._limits.check_shape(count, self._least_width)
            if len(part):
                yield part
        if not count:
            raise no_rows()

    def _by_either_reader(self, whole: bool) -> Iterator[pa.Table]:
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
        while batch := list(islice(rows, max(1, _BATCH_CELLS // self._width))):
            cells = list(chain.from_iterable(batch))
            columns = [
                pa.array([cell or None for cell in cells[i :: self._width]], pa.string())
                for i in range(self._width)
            ]
            yield pa.table(columns, self._heading.names)

    def _suits_arrow(self) -> bool:
        if self._delimiter in (None, SPACES, WIDE_GAPS) or self._width == 1:
            return False
        padded_quotes = (f'{before} "'.encode() for before in (self._delimiter, " ", "\n", "\r"))
        return (
            self._data.find(b'"') < 0
            or self._data.find(b' "') < 0
            or all(self._data.find(q) < 0 for q in padded_quotes)
        )

    def _by_arrow(self, whole: bool) -> Iterator[pa.Table]:
        names, quotes = self._heading.names, self._data.find(b'"') >= 0
        body = pa.py_buffer(self._data)[self._data_offset() :]
        options = (
            pyarrow.csv.ReadOptions(
                column_names=names, block_size=BLOCK_BYTES, use_threads=whole and len(body) > BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=quotes),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        if whole and self._is_within_limits(body):
            parts = [pyarrow.csv.read_csv(pa.BufferReader(body), *options)]
        else:
            parts = (pa.table(batch) for batch in pyarrow.csv.open_csv(pa.BufferReader(body), *options))  # type: ignore[assignment]
        for part in parts:
            if quotes and (_spans_lines(part) or self._ends_in_open_quote()):
                raise pa.ArrowInvalid("quotes that Arrow does not check")
            yield _without_blank_rows(part)

    def _data_offset(self) -> int:
        numbers = (number for number, _ in records(self._lines(), self._delimiter, checked=False))
        first = next((number for number in numbers if number > self._last_skipped), None)
        return (
            sum(len(line.encode()) for line in islice(self._lines(), first - 1)) if first else len(self._data)
        )

    def _ends_in_open_quote(self) -> bool:
        """As a file cut short may."""
        tail = self._data[-_HEAD_BYTES:].splitlines()[-1]
        return tail.count(b'"') % 2 == 1

    def _is_within_limits(self, body: pa.Buffer) -> bool:
        """Whether the file is safe to read at one go, on every core, without counting rows as they come."""
        most_rows = min(self._limits.max_rows, self._limits.max_cells // self._width)
        if len(body) <= most_rows * self._width:
            return True
        raw, step = np.frombuffer(body, np.uint8), 1 << 18
        end = ord("\n" if self._data.find(b"\n") >= 0 else "\r")
        return (
            sum(np.count_nonzero(raw[at : at + step] == end) for at in range(0, len(raw), step)) <= most_rows
        )

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each data row, with its line."""
        row, width, gap = 0, self._width, 0
        try:
            for number, cells in records(self._lines(), self._delimiter):
                if number <= self._last_skipped:
                    continue
                if not "".join(cells).strip(ASCII_PADDING) and (width > 1 or cells != [""]):
                    gap += 1
                    continue
                if width == 1:  # a blank line between the values of a lone column is a missing cell
                    yield from ((blank, [""]) for blank in range(number - gap, number))
                    row, gap = row + gap, 0
                if len(cells) != width:
                    if len(cells) < self._least_width or "".join(cells[width:]).strip(ASCII_PADDING):
                        raise self._ragged(row, number, len(cells))
                    cells = (cells + [""] * width)[:width]
                yield number, cells
                row += 1
        except BrokenQuote as broken:
            message = "a quote opens a cell and does not close it. Quote the cell, doubling quotes inside."
            raise cell_refusal(row, None, broken.line, message) from None

    def _ragged(self, row: int, line: int, count: int) -> Refusal:
        names = self._heading.names
        message = (
            f"there are {count} cells, but the table has {self._least_width} columns. Give every row all "
            "its cells, quote those that hold the delimiter, or set `delimiter`."
        )
        return cell_refusal(row, names[count] if count < len(names) else None, line, message)

    def _line_of(self, row: int) -> int | None:
        return next((number for number, _ in islice(self._rows(), row, None)), None)


def _spans_lines(part: pa.Table) -> bool:
    texts = (
        buffer.to_pybytes()
        for column in part.columns
        for chunk in column.chunks
        if (buffer := chunk.buffers()[2])
    )
    return any(b"\n" in text or b"\r" in text for text in texts)


def _filled(cells: pa.ChunkedArray) -> np.ndarray:
    return pc.binary_length(pc.ascii_trim(cells, ASCII_PADDING)).fill_null(0).to_numpy() > 0


def _without_blank_rows(part: pa.Table) -> pa.Table:
    blank = np.flatnonzero(~_filled(part.column(0)))
    for cells in part.columns[1:]:
        if not len(blank):
            break
        blank = blank[~_filled(cells)[blank]]
    if not len(blank):
        return part
    keep = np.ones(len(part), bool)
    keep[blank] = False
    return part.filter(keep)
