"""What a compressed Arrow file would take once unpacked. pyarrow unpacks a batch before it tells its size.

The format's metadata are FlatBuffers; field numbers are those of its Message.fbs and File.fbs.
"""

import struct
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.ipc

FILE_MAGIC = b"ARROW1"
_DICTIONARY_BATCH, _RECORD_BATCH = 2, 3


class _Fields:
    """The FlatBuffers table that the offset at `pointer` leads to."""

    def __init__(self, data: bytes, pointer: int = 0) -> None:
        self._data = data
        self._start = pointer + self._read("<I", pointer)

    def _read(self, layout: str, at: int) -> int:
        return struct.unpack_from(layout, self._data, at)[0]

    def place(self, field: int) -> int:
        """Return the position of a field's value, or 0 if it is absent."""
        directory = self._start - self._read("<i", self._start)
        entry = 4 + 2 * field
        offset = self._read("<H", directory + entry) if entry < self._read("<H", directory) else 0
        return offset and self._start + offset

    def byte(self, field: int) -> int:
        return self._read("<B", at) if (at := self.place(field)) else 0

    def table(self, field: int) -> "_Fields":
        return _Fields(self._data, self.place(field))

    def structs(self, field: int, layout: str) -> Iterator[tuple[int, ...]]:
        if not (at := self.place(field)):
            return iter(())
        start = at + self._read("<I", at) + 4
        size = self._read("<I", start - 4) * struct.calcsize(layout)
        return struct.iter_unpack(layout, self._data[start : start + size])


def unpacked_sizes(data: pa.Buffer) -> Iterator[int]:
    """Yield the full size of each compressed buffer. A damaged file raises struct.error or an Arrow error."""
    for message in _messages(data):
        envelope = _Fields(message.metadata.to_pybytes())
        kind = envelope.byte(1)
        if kind in (_DICTIONARY_BATCH, _RECORD_BATCH):
            batch = envelope.table(2) if kind == _RECORD_BATCH else envelope.table(2).table(1)
            if batch.place(3):  # compressed: each buffer starts with its full size
                for offset, length in batch.structs(2, "<qq"):
                    yield max(0, struct.unpack_from("<q", message.body, offset)[0]) if length else 0


def _messages(data: pa.Buffer) -> Iterator[pyarrow.ipc.Message]:
    if data[:6].to_pybytes() != FILE_MAGIC:
        yield from pyarrow.ipc.MessageReader.open_stream(pa.BufferReader(data))
        return
    (size,) = struct.unpack_from("<I", data, len(data) - 10)
    footer = _Fields(data[-10 - size : -10].to_pybytes())
    for field in (2, 3):  # dictionaries, then batches
        for offset, _, _ in footer.structs(field, "<qi4xq"):
            yield pyarrow.ipc.read_message(data[offset:])
