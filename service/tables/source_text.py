"""The text of a delimited file, and what a quick pass over its bytes can tell."""

import io
from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from service.errors import ApiError
from service.tables.scan.grid import LONGEST_LINE, Content, pieces_of_lines

_HEAD_BYTES = 1 << 16


class SourceText:
    """`data` is UTF-8."""

    def __init__(self, data: Content) -> None:
        if b"\r\r\n" in data[:_HEAD_BYTES]:  # line ends that were translated twice
            data = data[:].replace(b"\r\r\n", b"\n")
        self.data = data
        self._line_end = b"\n" if b"\n" in data[:_HEAD_BYTES] or data.find(b"\r") < 0 else b"\r"
        self.pieces, self.line_ends = pieces_of_lines(data)

    def head(self) -> str:
        """Enough whole lines to judge the layout by, however wide they are."""
        size = _HEAD_BYTES
        while size < min(len(self.data), 64 * _HEAD_BYTES) and self.data[:size].count(self._line_end) < 8:
            size *= 4
        head = self.data[:size]
        if size < len(self.data):
            head = head[: head.rfind(self._line_end) + 1] or head
        return head.decode(errors="ignore")


def text_lines(data: Content) -> Iterator[str]:
    """With their ends, of any kind."""
    stream = io.TextIOWrapper(pa.BufferReader(pa.py_buffer(data)), "utf-8", newline="")
    for line in iter(partial(stream.readline, LONGEST_LINE), ""):
        if len(line) == LONGEST_LINE:
            raise ApiError.at(413, f"The file has a line of more than {LONGEST_LINE:,} characters.")
        yield line
