"""The scanner of JSON rows that are flat and alike: arrays of one length, or objects of one key order."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import orjson

from service.tables.options import Limits
from service.tables.scan import grid
from service.tables.scan.characters import (
    COMMA,
    MINUS,
    ONES,
    QUOTE,
    SPACE,
    TAB,
    WORD,
    ZERO,
    are_equal,
    byte_at,
    bytes_before,
    count_flags,
    flags_above,
    flags_equal,
    inlined,
    is_line_end,
    kernel,
    word_at,
    word_between,
    word_of,
)
from service.tables.scan.grid import Content, Grid, Piece, bytes_of, first_line, scan
from service.tables.scan.numerals import (
    LARGEST_EXACT_INTEGER,
    LAX,
    NUMBER,
    TEXT,
    WITH_EXPONENT,
    WITH_POINT,
    number_at,
    read_short_numbers,
    short_text,
)
from service.tables.scan.spans import look_ahead

_COLON, _BACKSLASH, _OPEN_ARRAY, _CLOSE_ARRAY, _OPEN_OBJECT, _CLOSE_OBJECT = b":\\[]{}"
_NULL = word_of("null")
_DECIMAL = WITH_POINT | WITH_EXPONENT
_STRING = re.compile(rb'("(?:[^"\\]++|\\.)*+")(\s*:)?')
_ENDS_WORD = np.isin(np.arange(256), [*b'",[]{}', *range(SPACE + 1)])


class ScannedRows:
    """Rows by column. `keys` is None if they are arrays."""

    def __init__(self, keys: list[str] | None, scanned: Grid) -> None:
        self.keys, self.values, self._grid = keys, scanned.values, scanned
        self.holds_numbers = [traits & (NUMBER | TEXT) == NUMBER for traits in scanned.traits]
        # The scanner only finds the ends of other cells. orjson checks them, whether they are used or not.
        self._others = {at: self._parsed(at) for at, numbers in enumerate(self.holds_numbers) if not numbers}

    def __len__(self) -> int:
        return self.values.shape[1]

    def holds_integers(self, column: int) -> bool:
        return not self._grid.traits[column] & _DECIMAL

    def cells(self, column: int) -> tuple[list[Any], np.ndarray]:
        """Those that differ in spelling, in order of first appearance, and each row's index into them."""
        return self._others.get(column) or self._parsed(column)

    def _parsed(self, column: int) -> tuple[list[Any], np.ndarray]:
        spans, codes = self._grid.spans(column).distinct()
        text = spans.room()
        _join(spans.data, spans.starts, spans.following, text)
        return orjson.loads(text.data), codes


def pieces_of_array(content: Content, start: int) -> list[Piece]:
    """The elements from the first, at `start`, to the array's bracket or else the end of the text."""
    data, pieces = bytes_of(content), []
    while True:
        stop, rows = _walk(data, start, grid.PIECE_BYTES)
        pieces.append(Piece(start, stop, rows))
        if content[stop : stop + 1] != b",":
            return pieces
        start = stop + 1


def scan_rows(content: Content, pieces: Sequence[Piece], lines: bool, limits: Limits) -> ScannedRows | None:
    """With `lines`, line ends divide the rows; otherwise commas do."""
    start = pieces[0].start
    end = first_line(content, start).stop if lines else _walk(bytes_of(content), start, 0)[0]
    if end - start >= grid.LONGEST_LINE:
        return None
    try:
        first = orjson.loads(text := content[start:end])
        keys = [string for string, colon in _STRING.findall(text) if colon]
        is_object = type(first) is dict
        if type(first) not in (dict, list) or not first or len(keys) != is_object * len(first):
            return None
        limits.check_shape(0, len(first))
        key_text, key_edges = bytes_of(b"".join(keys)), np.array([0, *accumulate(map(len, keys))])
        scanned = scan(content, pieces, len(first), _scan, key_text, key_edges, lines, adjoining=False)
        return scanned and ScannedRows(list(first) if is_object else None, scanned)
    except orjson.JSONDecodeError:
        return None


@kernel
def _walk(data: np.ndarray, at: int, least: int) -> tuple[int, int]:
    """The first comma between elements after `least` bytes, or the array's end; and the elements up to it."""
    stop, enough, depth, count, quotes = len(data), at + least, 0, 1, 0
    while at < stop:
        while depth and at + WORD < stop and not _has_bracket(word_at(data, at)):
            quotes += count_flags(flags_equal(word_at(data, at), QUOTE))
            at += WORD
        byte = data[np.uint64(at)]
        if byte == QUOTE:
            quotes += 1
        elif quotes & 1:
            at += byte == _BACKSLASH
        elif byte in (_OPEN_ARRAY, _OPEN_OBJECT):
            depth += 1
        elif byte in (_CLOSE_ARRAY, _CLOSE_OBJECT):
            depth -= 1
            if depth < 0:
                break
        elif byte == COMMA and not depth:
            if at >= enough:
                break
            count += 1
        at += 1
    return min(at, stop), count


@inlined
def _has_bracket(word: int) -> bool:
    """Or a backslash or a bar, which stand between the brackets in ASCII."""
    braced = word | (_OPEN_OBJECT - _OPEN_ARRAY) * ONES
    return flags_above(braced, _OPEN_OBJECT - 1) != flags_above(braced, _CLOSE_OBJECT)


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
    keys: np.ndarray,
    key_edges: np.ndarray,
    lines: bool,
) -> int:
    width = len(traits)
    opening, closing = (_OPEN_OBJECT, _CLOSE_OBJECT) if len(keys) else (_OPEN_ARRAY, _CLOSE_ARRAY)
    for row in range(first_row, end_row):
        at = _after_blanks(data, at, stop, False)
        for column in range(width):
            if byte_at(data, at, stop) != (COMMA if column else opening):
                return -1
            at = _after_blanks(data, at + 1, stop, lines)
            if len(keys):
                key, length = key_edges[column], key_edges[column + 1] - key_edges[column]
                if at + length > stop or not are_equal(data, at, keys, key, length):
                    return -1
                at = _after_blanks(data, at + length, stop, lines)
                if byte_at(data, at, stop) != _COLON:
                    return -1
                at = _after_blanks(data, at + 1, stop, lines)
            end = _cell_end(data, at, stop)
            if end == at:
                return -1
            place = column, np.uint64(row)
            starts[place], following[place], values[place] = at, end + 1, short_text(data, at, end)
            at = _after_blanks(data, end, stop, lines)
        if byte_at(data, at, stop) != closing:
            return -1
        at = _after_blanks(data, at + 1, stop, lines)
        if at < stop and not (is_line_end(data[at]) if lines else data[at] == COMMA):
            return -1
        at += 1
    rows = slice(first_row, end_row)
    for column in range(width):
        traits[column] = _read_numbers(
            data, starts[column][rows], following[column][rows], values[column][rows]
        )
    return end_row if _after_blanks(data, at, stop, False) >= stop else -1


@inlined
def _after_blanks(data: np.ndarray, at: int, stop: int, within_line: bool) -> int:
    while at < stop and data[np.uint64(at)] <= SPACE:
        byte = data[at]
        if byte not in (SPACE, TAB) and (within_line or not is_line_end(byte)):
            break
        at += 1
    return at


@inlined
def _cell_end(data: np.ndarray, at: int, stop: int) -> int:
    """That of a string, a number or a bare word; `at` itself before an array or an object."""
    if byte_at(data, at, stop) == QUOTE:
        at += 1
        while at < stop and data[np.uint64(at)] != QUOTE:
            if data[np.uint64(at)] == _BACKSLASH:
                at += 1
            at += 1
        return min(at + 1, stop)
    while at + WORD <= stop:  # past signs, points and digits
        word = word_at(data, at)
        others = flags_above(word, ZERO + 9) | flags_above(word, COMMA) ^ ONES
        if others:
            at += bytes_before(others)
            break
        at += WORD
    while not _ENDS_WORD[byte_at(data, at, stop)]:
        at += 1
    return at


@kernel
def _read_numbers(data: np.ndarray, starts: np.ndarray, following: np.ndarray, values: np.ndarray) -> int:
    """Finishes `values`, unless it meets a cell that a float would not hold as it is; returns the traits."""
    traits = read_short_numbers(values)
    for row in range(len(starts)):
        start, stop = np.int64(starts[row]), following[row] - 1
        if not math.isnan(values[row]) or (stop - start == 4 and word_between(data, start, stop) == _NULL):
            continue
        value, shown = number_at(data, start, stop)
        inexact = abs(value) >= LARGEST_EXACT_INTEGER or (value == 0 and data[start] == MINUS)
        if shown & (TEXT | LAX) or (inexact and not shown & _DECIMAL):
            return TEXT
        values[row] = value
        traits |= shown
    return traits


@kernel
def _join(data: np.ndarray, starts: np.ndarray, following: np.ndarray, text: np.ndarray) -> None:
    """Writes the cells as a JSON array."""
    size = 0
    for row in range(len(starts)):
        look_ahead(data, starts, row)
        text[size] = COMMA if row else _OPEN_ARRAY
        size += 1
        for at in range(starts[row], following[row] - 1):
            text[np.uint64(size)] = data[np.uint64(at)]
            size += 1
    text[size] = _CLOSE_ARRAY
