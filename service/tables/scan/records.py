"""The scanner of delimited text: one row a line, cells as Python's csv module reads them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pyarrow as pa

from models.numerics.runtime.threads import blocks, parallel_map
from service.tables.cells.numbers import PlainNumbers
from service.tables.cells.spelling import USUAL_MISSING_MARKS
from service.tables.scan.characters import (
    BLOCK,
    CR,
    LF,
    QUOTE,
    SPACE,
    TAB,
    WORD,
    byte_at,
    copy_block,
    first_place,
    inlined,
    is_line_end,
    kernel,
    places_of,
    word_between,
    word_of,
    wrapping_sum,
)
from service.tables.scan.grid import Content, Piece, bytes_of, scan
from service.tables.scan.numerals import (
    LEADING_ZERO,
    NUMBER,
    SETTLED,
    TEXT,
    WITH_COMMA,
    WITH_POINT,
    number_at,
    read_short_numbers,
    short_text,
)
from service.tables.scan.spans import Spans, fill_keys, look_ahead, no_recent_keys

_MISSING_KEYS = np.array([word_of(mark) for mark in USUAL_MISSING_MARKS])
_HIDDEN_LF, _HIDDEN_CR = 0xFE, 0xFF  # bytes that UTF-8 never holds
CHUNK_ROWS = 1 << 16
_MARKS = {0: None, WITH_POINT: ".", WITH_COMMA: ","}


@dataclass(frozen=True, eq=False)
class Fields:
    """A column that is still in its file, and what the scanner has read of it."""

    spans: Spans
    values: np.ndarray
    traits: int

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Fields":
        return Fields(self.spans[rows], self.values[rows], self.traits)

    def distinct(self) -> tuple[Spans, np.ndarray]:
        return self.spans.distinct(self.values.view(np.int64) if self.traits == TEXT else None)

    def numbers(self) -> PlainNumbers | None:
        """None unless the scanner read every cell, and they leave no doubt about the decimal mark."""
        marks = self.traits & (WITH_POINT | WITH_COMMA)
        if self.traits & TEXT or marks not in _MARKS or (marks and not self.traits & SETTLED):
            return None
        return PlainNumbers(self.values, _MARKS[marks], not marks and bool(self.traits & LEADING_ZERO))


def strings_of(spans: Spans, nullable: bool = True) -> pa.Array:
    """If `nullable`, null where empty."""
    text, offsets = spans.room(), np.zeros(len(spans) + 1, np.int32)
    _unquote(spans.data, spans.starts, spans.following, text, offsets)
    text = text[: offsets[-1]]  # the rest was never written, and `cast_numbers` searches the whole buffer
    filled = pa.py_buffer(np.packbits(offsets[1:] > offsets[:-1], bitorder="little")) if nullable else None
    return pa.StringArray.from_buffers(len(spans), pa.py_buffer(offsets), pa.py_buffer(text), filled)


def chunks_of(spans: Spans, nullable: bool = True) -> pa.ChunkedArray:
    """`strings_of` on all cores."""
    chunks = parallel_map(lambda rows: strings_of(spans[rows], nullable), blocks(len(spans), CHUNK_ROWS))
    return pa.chunked_array(chunks, pa.string())


def can_scan(delimiter: str | None) -> bool:
    """Spaces have rules of their own."""
    return bool(delimiter and delimiter.isascii() and " " not in delimiter)


def scan_records(
    content: Content, pieces: Sequence[Piece], width: int, delimiter: str
) -> list[Fields] | None:
    """Without the blank rows. None if a row is ragged, or a quote does not close on its line."""

    def scanner(*piece: Any) -> int:
        return _scan(*piece, ord(delimiter), no_recent_keys())

    if (grid := scan(content, pieces, width, scanner, adjoining=True)) is None:
        return None
    return [Fields(grid.spans(index), grid.values[index], grid.traits[index]) for index in range(width)]


def one_row_a_line(content: Content, start: int, delimiter: str) -> Content | None:
    """A copy from the row at `start` on, in which the line ends within cells are hidden from the scanner.

    None if there are none, or if any quoted cell is irregular: a stray quote would swallow rows.
    """
    if content.find(b'"', start) < 0:
        return None
    copy = bytes_of(content)[start:].copy()
    return cast(Content, copy.data) if _hide_line_ends(copy, ord(delimiter)) else None


@kernel
def _hide_line_ends(data: np.ndarray, delimiter: int) -> bool:
    at, stop, any_hidden = 0, len(data), False
    while at < stop:
        at = _after_spaces(data, at, stop)
        if byte_at(data, at, stop) == QUOTE:
            start, hidden = at + 1, False
            while byte_at(data, at, stop) == QUOTE:  # a doubled quote closes and opens again
                at = _find(data, at + 1, stop, QUOTE)
                while at < stop and data[at] != QUOTE:
                    if not hidden and _trimmed_end(data, start, at) == start and _is_empty(data, at, stop):
                        return False  # its row may be a blank one
                    data[at], hidden = _HIDDEN_LF if data[at] == LF else _HIDDEN_CR, True
                    at = _find(data, at + 1, stop, QUOTE)
                if at == stop:
                    return False
                at += 1
            any_hidden |= hidden
            at = _after_spaces(data, at, stop)
            if byte_at(data, at, stop) != delimiter and not is_line_end(byte_at(data, at, stop)):
                return False
        at = _find(data, at, stop, delimiter) + 1
    return any_hidden


@inlined
def _is_empty(data: np.ndarray, at: int, stop: int) -> bool:
    """Whether nothing but padding comes before the next quote."""
    while at < stop and _is_padding(data[at]):
        at += 1
    return byte_at(data, at, stop) == QUOTE


@kernel
def _scan(
    data: np.ndarray,
    at: int,
    stop: int,
    first_row: int,
    end_row: int,
    starts: np.ndarray,
    following: np.ndarray,
    values: np.ndarray,
    traits: np.ndarray,
    delimiter: int,
    recent: np.ndarray,
) -> int:
    width, row = len(traits), first_row
    while at < stop and row < end_row:
        if is_line_end(data[at]):
            at += 1
            continue
        starts[0, row] = block = at
        ends = _ends(data, block, stop, delimiter)  # those not yet passed
        for column in range(width):
            if byte_at(data, at, stop) in (SPACE, QUOTE):
                block = _after_quotes(data, at, stop)
                if block < 0:
                    return -1
                ends = _ends(data, block, stop, delimiter)
            while not ends:
                block += BLOCK
                ends = _ends(data, block, stop, delimiter)
            end = block + first_place(ends)
            ends &= wrapping_sum(ends, -1)
            if (byte_at(data, end, stop) == delimiter) == (column == width - 1):
                return -1
            following[column, np.uint64(row)] = at = end + 1
        row += not _is_blank(data, starts, following, row)
    rows = slice(first_row, row)
    for column in range(width if row > first_row else 0):
        traits[column] = _read_numbers(
            data, starts[column][rows], following[column][rows], values[column][rows], recent
        )
    return row


@kernel
def _read_numbers(
    data: np.ndarray, starts: np.ndarray, following: np.ndarray, values: np.ndarray, recent: np.ndarray
) -> int:
    """Fills `values` and returns the traits. Evident text gets its keys there instead, and TEXT alone."""
    if _starts_with_text(data, starts, following):
        fill_keys(data, starts, following, values.view(np.int64), recent)
        return TEXT
    for row in range(len(starts)):
        values[row] = short_text(data, np.int64(starts[row]), following[row] - 1)
    traits = NUMBER | read_short_numbers(values)
    for first in range(0, len(starts), BLOCK):
        unread = 0  # a bit a row: a branch on each would often be mispredicted
        for place in range(min(BLOCK, len(starts) - first)):
            unread |= math.isnan(values[np.uint64(first + place)]) << place
        while unread and not traits & TEXT:
            at = np.uint64(first + first_place(unread))
            values[at], shown = _number(data, np.int64(starts[at]), following[at] - 1)
            traits |= shown
            unread &= wrapping_sum(unread, -1)
    return traits


@inlined
def _starts_with_text(data: np.ndarray, starts: np.ndarray, following: np.ndarray) -> bool:
    """After any missing cells."""
    for row in range(len(starts)):
        shown = _number(data, np.int64(starts[row]), following[row] - 1)[1]
        if shown:
            return shown == TEXT
    return False


@inlined
def _after_spaces(data: np.ndarray, at: int, stop: int) -> int:
    while byte_at(data, at, stop) == SPACE:
        at += 1
    return at


@inlined
def _after_quotes(data: np.ndarray, at: int, stop: int) -> int:
    """-1 if the line ends within them."""
    at = _after_spaces(data, at, stop)
    while byte_at(data, at, stop) == QUOTE:  # a doubled quote closes and opens again
        at = _find(data, at + 1, stop, QUOTE)
        if byte_at(data, at, stop) != QUOTE:
            return -1
        at += 1
    return at


@inlined
def _find(data: np.ndarray, at: int, stop: int, wanted: int) -> int:
    """The next `wanted` byte or line end."""
    while not _ends(data, at, stop, wanted):
        at += BLOCK
    return at + first_place(_ends(data, at, stop, wanted))


@inlined
def _ends(data: np.ndarray, at: int, stop: int, wanted: int) -> int:
    """The places of `wanted` bytes and line ends in the block from `at`."""
    if at + BLOCK <= stop:
        return places_of(data, at, wanted) | places_of(data, at, LF) | places_of(data, at, CR)
    found = 0
    for place in range(BLOCK):
        byte = byte_at(data, at + place, stop)
        found |= ((byte == wanted) | is_line_end(byte)) << place
    return found


@inlined
def _is_padding(byte: int) -> bool:
    return byte in (0, SPACE) or TAB <= byte <= CR


@inlined
def _trimmed_end(data: np.ndarray, start: int, stop: int) -> int:
    while stop > start and _is_padding(data[stop - 1]):
        stop -= 1
    return stop


@inlined
def _unwrapped(data: np.ndarray, start: int, stop: int) -> tuple[int, int]:
    """A field within its padding and its outer quotes."""
    start = _after_spaces(data, start, stop)
    stop = _trimmed_end(data, start, stop)
    if stop - start > 1 and data[start] == QUOTE and data[stop - 1] == QUOTE:
        start, stop = start + 1, _trimmed_end(data, start + 1, stop - 1)
    while start < stop and _is_padding(data[start]):
        start += 1
    return start, stop


@kernel
def _number(data: np.ndarray, start: int, stop: int) -> tuple[float, int]:
    """The value and traits of any field."""
    start, stop = _unwrapped(data, start, stop)
    if start == stop:
        return math.nan, 0
    value, shown = number_at(data, start, stop)
    if not shown & TEXT:
        return value, shown
    if stop - start < WORD:
        key = word_between(data, start, stop)
        for missing in _MISSING_KEYS:
            if key == missing:
                return math.nan, 0
    return math.nan, TEXT


@inlined
def _is_blank(data: np.ndarray, starts: np.ndarray, following: np.ndarray, row: int) -> bool:
    for column in range(len(starts)):
        start, stop = _unwrapped(data, np.int64(starts[column, row]), following[column, row] - 1)
        if start < stop:
            return False
    return True


@kernel
def _unquote(
    data: np.ndarray, starts: np.ndarray, following: np.ndarray, text: np.ndarray, offsets: np.ndarray
) -> None:
    size = 0
    for row in range(len(starts)):
        look_ahead(data, starts, row)
        stop = following[row] - 1
        at = _after_spaces(data, np.int64(starts[row]), stop)
        quoted = byte_at(data, at, stop) == QUOTE
        at += quoted
        while at < stop:
            if at + BLOCK <= len(data) and size + BLOCK <= len(text):
                copy_block(data, at, text, size)
                hidden = places_of(data, at, _HIDDEN_LF) | places_of(data, at, _HIDDEN_CR)
                plain = min(first_place(places_of(data, at, QUOTE) | hidden), stop - at)
                if plain:
                    at, size = at + plain, size + plain
                    continue
            byte = data[np.uint64(at)]
            at += 1
            if quoted and byte == QUOTE:
                quoted = byte_at(data, at, stop) == QUOTE
                if not quoted:
                    continue
                at += 1
            text[np.uint64(size)] = byte if byte < _HIDDEN_LF else LF if byte == _HIDDEN_LF else CR
            size += 1
        offsets[row + 1] = size
