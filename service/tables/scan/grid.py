"""A text cut into pieces of whole rows, and the arrays that a scanner fills from them on all cores."""

import mmap
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from models.numerics.runtime.threads import parallel_map
from service.tables.scan.characters import CR, LF, is_line_end, kernel
from service.tables.scan.spans import Spans

Content = bytes | mmap.mmap

PIECE_BYTES = 1 << 19
LONGEST_LINE = 1 << 24
_MOST_BYTES = 2**31 - 1  # places are 32 bits, here and in Arrow's strings
_BYTES_WORTH_THREADS = 1 << 21  # above what the express lane takes, which must not wait for the pool
_RUN = 128  # bytes, whose counts fit a byte
_LINE_END = re.compile(rb"[\r\n]")
_FILLED = re.compile(rb"\S")


class Piece(NamedTuple):
    start: int
    stop: int
    rows: int  # at most


class Grid(NamedTuple):
    data: np.ndarray
    starts: np.ndarray  # (columns, rows), and so is `following`: as in Spans
    following: np.ndarray
    values: np.ndarray  # (columns, rows): NaN where missing; no numbers in a column with the trait TEXT
    traits: list[int]

    def spans(self, column: int) -> Spans:
        return Spans(self.data, self.starts[column], self.following[column])


def bytes_of(content: Content) -> np.ndarray:
    """Always read-only, so that each kernel is compiled once."""
    return np.frombuffer(memoryview(content).toreadonly(), np.uint8)


def _map_pieces(function: Callable[[Any], Any], pieces: Iterable[Any], size: int) -> list[Any]:
    return parallel_map(function, pieces) if size > _BYTES_WORTH_THREADS else list(map(function, pieces))


def first_line(content: Content, start: int = 0) -> slice:
    """The first one from `start` on that is not blank, without its end."""
    start = filled.start() if (filled := _FILLED.search(content, start)) else len(content)
    stop = len(content)
    for end in (b"\n", b"\r"):  # far quicker than a pattern, on a whole table in one line
        stop = found if (found := content.find(end, start, stop)) >= 0 else stop
    return slice(start, stop)


def pieces_of_lines(content: Content) -> tuple[list[Piece], int]:
    """Pieces whose rows are the lines that are not empty, and the number of all line ends."""
    cuts = [0]
    while cuts[-1] < len(content):
        end = _LINE_END.search(content, cuts[-1] + PIECE_BYTES)
        cuts.append(end.end() if end else len(content))
    data, spans = bytes_of(content), list(pairwise(cuts))
    counts = _map_pieces(lambda span: count_lines(data[span[0] : span[1]]), spans, len(data))
    pieces = [Piece(*span, filled) for span, (filled, _) in zip(spans, counts, strict=True)]
    return pieces, sum(ends for _, ends in counts)


def pieces_from(content: Content, pieces: Sequence[Piece], start: int) -> list[Piece]:
    """Those of `pieces_of_lines` from the line at `start` on."""
    first, *others = (piece for piece in pieces if piece.stop > start)
    return [Piece(start, first.stop, count_lines(bytes_of(content)[start : first.stop])[0]), *others]


def groups_of(pieces: Sequence[Piece], count: int) -> Iterator[Sequence[Piece]]:
    return (pieces[first : first + count] for first in range(0, len(pieces), count))


@kernel
def count_lines(data: np.ndarray) -> tuple[int, int]:
    """The lines that are not empty, and the line ends. Narrow sums keep the vector lanes many."""
    filled, ends = int(not is_line_end(data[0])), (data[0] == LF) + (data[-1] == CR)
    for start in range(0, len(data) - 1, _RUN):
        run = data[start : start + _RUN + 1]
        begun = ended = np.uint8(0)
        for at in range(len(run) - 1):
            begun = np.uint8(begun + (is_line_end(run[at]) & ~is_line_end(run[at + 1])))
            ended = np.uint8(ended + ((run[at] == CR) | (run[at + 1] == LF)))
        filled, ends = filled + int(begun), ends + int(ended)
    return filled, ends


def scan(
    content: Content,
    pieces: Sequence[Piece],
    width: int,
    scanner: Callable[..., int],
    *options: Any,
    adjoining: bool,
) -> Grid | None:
    """None if `scanner` gives up on any of these consecutive pieces.

    It takes the data, a piece's start, stop, first row and end row, the arrays of a Grid and the `options`.
    It returns the row after the last that it filled, or -1.
    `adjoining` cells have only a delimiter between them, so `starts` and `following` can share their memory.
    """
    offset = pieces[0].start
    data = bytes_of(content)[offset : pieces[-1].stop]
    edges = [0, *accumulate(piece.rows for piece in pieces)]
    longest = max(piece.stop - piece.start for piece in pieces)
    if len(data) > _MOST_BYTES or longest >= LONGEST_LINE or edges[-1] * width > len(data) + 1:
        return None
    places = np.empty((width + 1 if adjoining else 2 * width, edges[-1]), np.int32)
    values, traits = np.empty((width, edges[-1])), np.zeros((len(pieces), width), np.int64)

    def scan_piece(index: int) -> int:
        start, stop, _ = pieces[index]
        arrays = places[:width], places[-width:], values, traits[index]
        return scanner(data, start - offset, stop - offset, edges[index], edges[index + 1], *arrays, *options)

    ends = _map_pieces(scan_piece, range(len(pieces)), len(data))
    if min(ends) < 0:
        return None
    if ends != edges[1:]:  # blank rows were passed over
        filled = np.concatenate(list(map(np.arange, edges, ends)))
        places, values = places.take(filled, axis=1), values.take(filled, axis=1)
    return Grid(data, places[:width], places[-width:], values, np.bitwise_or.reduce(traits).tolist())
