"""Answered calls as the bytes of a journal, and those bytes as Arrow batches.

A record is its length and its CRC-32, then MessagePack. One that is cut off at the end of the file belongs to
a call that was never answered. Any other bytes that cannot be read are damage, and reading skips them.
"""

import logging
import mmap
import os
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa

from models.data.frame import Frame
from service.store.prediction_log.records import TIME, Answered, Layout, Texts, keys_of

log = logging.getLogger(__name__)

_HEADER = struct.Struct("<II")
_CHUNK_BYTES = 8 << 20
# How MessagePack begins either kind of record: a short array, its tag, and a version's ID.
_RECORD_START = re.compile(rb"[\x90-\x9f][\x00\x01](?:[\xa0-\xbf]|\xd9.)[\w-]+:[0-9]", re.DOTALL)


class _Call(msgspec.Struct, tag=1, array_like=True, gc=False):
    model: str
    time: int
    rows: int
    numbers: bytes
    codes: bytes
    levels: Sequence[Sequence[str]]
    predictions: bytes
    probabilities: bytes
    threshold: float | None
    aliases: Texts
    request_ids: Sequence[str]
    ids: Texts | None
    id_column: str | None = None  # empty if the log had none; 0.3.0 did not record it
    extras: Sequence[Texts | None] = ()


class Rows(NamedTuple):
    """Predictions of one version, or outcomes, with the column that their IDs are from."""

    id_column: str | None
    batch: pa.RecordBatch


_encode = msgspec.msgpack.Encoder(enc_hook=list).encode
_decode = msgspec.msgpack.Decoder(Layout | _Call).decode


def encoded(batch: Answered, id_column: str | None, time: int, with_layout: bool) -> bytes:
    """Return a batch as a record. A version's first record in a journal must be preceded by its layout."""
    layout, frame, predictions, probabilities, threshold, aliases, request_ids, ids, extras = batch
    codes, levels = _used_levels(frame)
    call = _Call(
        layout.model,
        time,
        len(predictions),
        frame.numbers.tobytes(),
        codes.tobytes(),
        levels,
        predictions.astype(np.float64).tobytes(),
        b"" if probabilities is None else probabilities.astype(np.float64, copy=False).tobytes(),
        None if threshold is None else float(threshold),
        aliases,
        request_ids,
        ids,
        id_column or "",
        extras,
    )
    # Twice, since every call of that version would be lost with it.
    return _record(layout) * 2 + _record(call) if with_layout else _record(call)


def _used_levels(frame: Frame) -> tuple[np.ndarray, Sequence[Sequence[str]]]:
    """Return a frame's codes and levels. A part of a larger frame would repeat all the texts of the whole."""
    if not frame.levels or max(map(len, frame.levels)) <= len(frame):
        return frame.codes, frame.levels
    codes = frame.codes.copy()
    levels = []
    for column, texts in zip(codes.T, frame.levels, strict=True):
        is_present = column >= 0
        used, column[is_present] = np.unique(column[is_present], return_inverse=True)
        levels.append([texts[code] for code in used.tolist()])
    return codes, levels


def _record(value: Layout | _Call) -> bytes:
    content = _encode(value)
    return _HEADER.pack(len(content), zlib.crc32(content)) + content


class JournalReader:
    """Iterates over a journal's rows in batches of bounded size. `damaged` then has the bytes left out."""

    def __init__(self, file: IO[bytes], first_serial: int, usual_id_column: str | None) -> None:
        """Number the rows from `first_serial`. Records that name no ID column get the usual one."""
        self.damaged: list[range] = []
        self._file = file
        self._size = file.seek(0, os.SEEK_END)
        self._serial = first_serial
        self._usual_id_column = usual_id_column
        self._layouts: dict[str, Layout] = {}

    def __iter__(self) -> Iterator[Rows]:
        waiting: dict[tuple[str, str | None], list[tuple[range, _Call]]] = defaultdict(list)
        size = 0
        for span, call in self._calls():
            waiting[call.model, call.id_column].append((span, call))
            size += len(span) + 100 * len(call.levels)  # a list takes that much once decoded
            if size >= _CHUNK_BYTES:
                yield from chain.from_iterable(map(self._converted, waiting.values()))
                waiting.clear()
                size = 0
        yield from chain.from_iterable(map(self._converted, waiting.values()))

    def _converted(self, records: list[tuple[range, _Call]]) -> Iterator[Rows]:
        """Join calls of one version. One that can never be converted is left out, lest it jam the log."""
        calls = [call for _, call in records]
        try:
            batch = _batch(self._layouts[calls[0].model], calls, self._serial)
        except MemoryError:
            raise
        except Exception:
            if len(records) == 1:
                log.exception("A journal's record cannot be read.")
                self._note_damage(records[0][0])
            else:
                for record in records:
                    yield from self._converted([record])
            return
        self._serial += len(batch)
        id_column = calls[0].id_column
        yield Rows(self._usual_id_column if id_column is None else id_column or None, batch)

    def _calls(self) -> Iterator[tuple[range, _Call]]:
        start = 0
        while start < self._size:
            record, end = self._record_at(start)
            if record is None:
                end = self._next_record(start)
                if end < self._size or not self._is_cut_off(start):
                    self._note_damage(range(start, end))
            elif isinstance(record, Layout):
                self._layouts[record.model] = record
            elif record.model in self._layouts:
                yield range(start, end), record
            else:
                self._note_damage(range(start, end))
            start = end

    def _header_at(self, start: int) -> tuple[int, int]:
        """Return a record's length and checksum. A header that is cut off gives a length too great."""
        self._file.seek(start)
        header = self._file.read(_HEADER.size)
        return _HEADER.unpack(header) if len(header) == _HEADER.size else (self._size, -1)

    def _record_at(self, start: int) -> tuple[Layout | _Call | None, int]:
        """Return the record that starts here, or None if there is no sound one, and where it would end."""
        length, checksum = self._header_at(start)
        end = start + _HEADER.size + length
        if end > self._size or zlib.crc32(content := self._file.read(length)) != checksum:
            return None, end
        try:
            return _decode(content), end
        except (msgspec.DecodeError, UnicodeDecodeError):
            return None, end

    def _next_record(self, damaged: int) -> int:
        """Return where the first sound record after a damaged one starts, or else the file's size."""
        declared_end = self._record_at(damaged)[1]
        if self._record_at(declared_end)[0] is not None:
            return declared_end
        with mmap.mmap(self._file.fileno(), self._size, access=mmap.ACCESS_READ) as content:
            position = damaged + _HEADER.size
            while found := _RECORD_START.search(content, position + 1):
                position = found.start()
                if self._record_at(position - _HEADER.size)[0] is not None:
                    return position - _HEADER.size
        return self._size

    def _is_cut_off(self, start: int) -> bool:
        """Tell whether the file ends within this record, as opposed to its length being damaged."""
        length, checksum = self._header_at(start)
        if start + _HEADER.size + length <= self._size:
            return False
        rest = 0
        while piece := self._file.read(_CHUNK_BYTES):
            rest = zlib.crc32(piece, rest)
        return rest != checksum

    def _note_damage(self, span: range) -> None:
        if self.damaged and self.damaged[-1].stop == span.start:
            span = range(self.damaged.pop().start, span.stop)
        self.damaged.append(span)


def _batch(layout: Layout, calls: list[_Call], first_serial: int) -> pa.RecordBatch:
    """Join calls. Texts come as dictionary arrays, since one long text may stand in every row."""
    sizes = np.array([call.rows for call in calls])
    rows = int(sizes.sum())
    call_of_row = np.repeat(np.arange(len(calls)), sizes)

    def joined(field: str, dtype: type) -> np.ndarray:
        return np.frombuffer(b"".join([getattr(call, field) for call in calls]), dtype).reshape(rows, -1)

    def by_row(lists: Sequence[Texts | None]) -> pa.DictionaryArray:
        """Join the calls' lists, and repeat the entry of a list that has one for all of its call's rows."""
        filled = [texts or [None] for texts in lists]
        lengths = np.fromiter(map(len, filled), np.int64, len(filled))
        copies = np.repeat(np.where(lengths == 1, sizes, 1), lengths)
        entries = np.repeat(np.arange(len(copies)), copies)
        return pa.DictionaryArray.from_arrays(entries, _texts(filled))

    predictions = joined("predictions", np.float64)[:, 0]
    probabilities = joined("probabilities", np.float64)
    ids = by_row([call.ids for call in calls])
    columns = {
        "time": pa.array(np.array([call.time for call in calls])[call_of_row], TIME),
        "serial": first_serial + np.arange(rows),
        "model": pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [layout.model]),
        "alias": by_row([call.aliases for call in calls]),
        "request_id": by_row([call.request_ids for call in calls]),
        "id": ids,
        "key": keys_of(ids.dictionary.to_pylist())[ids.indices.to_numpy()],
        "row": _cells(layout, calls, joined("numbers", np.float64), joined("codes", np.int32), call_of_row),
        "prediction": predictions,
        "threshold": pa.array([call.threshold for call in calls], pa.float64()).take(call_of_row),
    }
    if layout.classes is not None:
        indices = pa.array(predictions.astype(np.int32), mask=predictions < 0)
        columns["prediction"] = pa.DictionaryArray.from_arrays(indices, layout.labels)
    if probabilities.size:
        classes = len(layout.labels)
        columns["probabilities"] = pa.FixedSizeListArray.from_arrays(probabilities.ravel(), classes)
    if layout.extras:
        absent = [None] * len(layout.extras)
        extras = zip(*(call.extras or absent for call in calls), strict=True)
        columns["extras"] = pa.StructArray.from_arrays(list(map(by_row, extras)), layout.extras)
    return pa.record_batch(columns, metadata=layout.metadata)


def _texts(lists: Sequence[Texts]) -> pa.Array:
    return pa.array(list(chain.from_iterable(lists)), pa.large_string())


def _cells(
    layout: Layout, calls: list[_Call], numbers: np.ndarray, codes: np.ndarray, call_of_row: np.ndarray
) -> pa.StructArray:
    """Gather the calls' frames, each of which has levels of its own, into one column of rows."""

    def coded(position: int) -> pa.DictionaryArray:
        levels = [call.levels[position] for call in calls]
        lengths = np.fromiter(map(len, levels), np.int64, len(levels))
        starts = np.cumsum(lengths) - lengths
        column = codes[:, position]
        indices = pa.array(column + starts[call_of_row], mask=column < 0)
        return pa.DictionaryArray.from_arrays(indices, _texts(levels))

    has_gaps = bool(np.isnan(numbers).any())  # Arrow's own search for NaN is far slower
    numeric = (pa.array(column, from_pandas=has_gaps) for column in np.ascontiguousarray(numbers.T))
    textual = map(coded, range(codes.shape[1]))
    fields = [next(textual if feature.is_coded else numeric) for feature in layout.features]
    return pa.StructArray.from_arrays(fields, [feature.name for feature in layout.features])
