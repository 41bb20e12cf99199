"""The text of a delimited file, and what a quick pass over its bytes can tell."""

import io
import mmap
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from service.errors import Refusal

Content = bytes | mmap.mmap

_HEAD_BYTES = 1 << 16
_LONGEST_LINE = 1 << 24
_STEP = 1 << 18  # scans go by pieces that fit the cache, and let other threads run between them


class SourceText:
    """`data` is UTF-8."""

    def __init__(self, data: Content) -> None:
        if b"\r\r\n" in data[:_HEAD_BYTES]:  # line ends that were translated twice
            data = data[:].replace(b"\r\r\n", b"\n")
        self.data = data
        self._line_end = b"\n" if b"\n" in data[:_HEAD_BYTES] or data.find(b"\r") < 0 else b"\r"
        self.last_quote = data.rfind(b'"')  # often in the header, which spares the rows all care for quotes
        self.has_quotes = self.last_quote >= 0
        ends = sum(np.count_nonzero(piece[2:] == ord(self._line_end)) for piece in self._pieces())
        self.line_count = int(ends) + data[:2].count(self._line_end) + (data[-1:] != self._line_end)

    def _pieces(self, stop: int | None = None) -> Iterator[np.ndarray]:
        """Each overlaps the one before it by two bytes."""
        raw = np.frombuffer(self.data, np.uint8)[:stop]
        return (raw[start : start + _STEP + 2] for start in range(0, len(raw), _STEP))

    def head(self) -> str:
        """Enough whole lines to judge the layout by, however wide they are."""
        size = _HEAD_BYTES
        while size < min(len(self.data), 64 * _HEAD_BYTES) and self.data[:size].count(self._line_end) < 8:
            size *= 4
        head = self.data[:size]
        if size < len(self.data):
            head = head[: head.rfind(self._line_end) + 1] or head
        return head.decode(errors="ignore")

    def lines(self) -> Iterator[str]:
        stream = io.TextIOWrapper(pa.BufferReader(pa.py_buffer(self.data)), "utf-8", newline="")
        for line in iter(partial(stream.readline, _LONGEST_LINE), ""):
            if len(line) == _LONGEST_LINE:
                raise Refusal.at(413, f"The file has a line of more than {_LONGEST_LINE:,} characters.")
            yield line

    def is_one_unended_line(self) -> bool:
        return self.data.find(b"\n") < 0 and self.data.find(b"\r") < 0

    def has_blank_lines(self) -> bool:
        end = ord(self._line_end)
        for piece in self._pieces():
            ends = piece == end
            if (ends[:-1] & ends[1:]).any() or (ends[:-2] & ends[2:] & (piece[1:-1] <= ord(" "))).any():
                return True
        return False

    def has_padded_quotes(self, delimiter: str) -> bool:
        """Whether a cell may start with spaces and then a quote."""
        starts = np.frombuffer(f"{delimiter} \r\n".encode(), np.uint8)
        for piece in self._pieces(self.last_quote + 1):
            before = piece[:-2][(piece[1:-1] == ord(" ")) & (piece[2:] == ord('"'))]
            if len(before) and np.isin(before, starts).any():
                return True
        return self.data[:2] == b' "'

    def may_end_in_open_quote(self) -> bool:
        """As a file cut short may."""
        return self.data[-_HEAD_BYTES:].splitlines()[-1].count(b'"') % 2 == 1
