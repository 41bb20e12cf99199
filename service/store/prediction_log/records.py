"""An answered call as bytes in a journal, and those bytes as the Arrow tables that segments hold.

A record is its length and its CRC-32, then MessagePack. Reading stops at the first that is incomplete,
which belongs to a call that was never answered.
"""

import hashlib
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import MISSING_CODE, Feature, Frame, Label, label_text

TIME = pa.timestamp("us", "UTC")
_HEADER = struct.Struct("<II")
_CHUNK_BYTES = 8 << 20


class Layout(msgspec.Struct, frozen=True, tag=0, array_like=True):
    """What it takes to read a version's rows, even after the version has been deleted."""

    model: str
    features: tuple[Feature, ...]
    classes: tuple[Label, ...] | None

    @classmethod
    def of(cls, schema: pa.Schema) -> "Layout":
        return msgspec.json.decode(schema.metadata[b"layout"], type=cls)

    @property
    def labels(self) -> pa.Array:
        return pa.array([label_text(label) for label in self.classes or ()], pa.string())


class Answered(NamedTuple):
    """Rows and their answers. `aliases` and `request_ids` have one entry for all rows, or one for each."""

    layout: Layout
    frame: Frame
    predictions: np.ndarray  # class indices, -1 where the model abstained; or values
    probabilities: np.ndarray | None
    threshold: float | None
    aliases: Sequence[str | None]
    request_ids: Sequence[str]
    ids: Sequence[str | None] | None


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
    aliases: Sequence[str | None]
    request_ids: Sequence[str]
    ids: Sequence[str | None] | None


_encode = msgspec.msgpack.Encoder(enc_hook=list).encode
_decode = msgspec.msgpack.Decoder(Layout | _Call).decode


def encoded(batch: Answered, time: int, with_layout: bool) -> bytes:
    """Return a batch as a record. A version's first record in a journal must be preceded by its layout."""
    layout, frame, predictions, probabilities, threshold, aliases, request_ids, ids = batch
    call = _Call(
        layout.model,
        time,
        len(predictions),
        frame.numbers.tobytes(),
        frame.codes.tobytes(),
        frame.levels,
        predictions.astype(np.float64).tobytes(),
        b"" if probabilities is None else probabilities.astype(np.float64, copy=False).tobytes(),
        None if threshold is None else float(threshold),
        aliases,
        request_ids,
        ids,
    )
    return _record(layout) + _record(call) if with_layout else _record(call)


def _record(value: Layout | _Call) -> bytes:
    content = _encode(value)
    return _HEADER.pack(len(content), zlib.crc32(content)) + content


def tables_of(journal: IO[bytes], first_serial: int) -> Iterator[pa.Table]:
    """Read a journal as tables of bounded size, each of one version. Number the rows from `first_serial`."""
    layouts: dict[str, Layout] = {}
    while calls := _read_chunk(journal, layouts):
        for model, of_model in calls.items():
            table = _table(layouts[model], of_model, first_serial)
            first_serial += len(table)
            yield table


def _read_chunk(journal: IO[bytes], layouts: dict[str, Layout]) -> dict[str, list[_Call]]:
    calls, size = defaultdict(list), 0
    while size < _CHUNK_BYTES and len(header := journal.read(_HEADER.size)) == _HEADER.size:
        length, checksum = _HEADER.unpack(header)
        content = journal.read(length)
        if not content or zlib.crc32(content) != checksum:
            journal.seek(0, 2)
        elif isinstance(record := _decode(content), Layout):
            layouts[record.model] = record
        else:
            calls[record.model].append(record)
            size += length + 100 * len(record.levels)  # a list takes that much once decoded
    return calls


def _table(layout: Layout, calls: list[_Call], first_serial: int) -> pa.Table:
    sizes = np.array([call.rows for call in calls])
    rows, call_of_row = int(sizes.sum()), np.repeat(np.arange(len(calls)), sizes)

    def joined(field: str, dtype: type) -> np.ndarray:
        return np.frombuffer(b"".join([getattr(call, field) for call in calls]), dtype).reshape(rows, -1)

    def by_row(lists: list[Sequence[str | None]]) -> pa.Array:
        """Join the calls' lists, and repeat the entry of a list that has one for all of its call's rows."""
        lengths = np.fromiter(map(len, lists), np.int64, len(lists))
        copies = np.repeat(np.where(lengths == 1, sizes, 1), lengths)
        return pa.array(chain.from_iterable(lists), pa.string()).take(
            np.repeat(np.arange(len(copies)), copies)
        )

    predictions, probabilities = joined("predictions", np.float64)[:, 0], joined("probabilities", np.float64)
    ids = by_row([call.ids or [None] for call in calls])
    columns = {
        "time": pa.array(np.array([call.time for call in calls])[call_of_row], TIME),
        "serial": first_serial + np.arange(rows),
        "model": pa.repeat(layout.model, rows),
        "alias": by_row([call.aliases for call in calls]),
        "request_id": by_row([call.request_ids for call in calls]),
        "id": ids,
        "key": keys_of(ids.to_pylist()) if ids.null_count < rows else np.zeros(rows, np.int64),
        "row": _cells(layout, calls, joined("numbers", np.float64), joined("codes", np.int32), call_of_row),
        "prediction": predictions,
        "threshold": pa.array([call.threshold for call in calls], pa.float64()).take(call_of_row),
    }
    if layout.classes is not None:
        columns["prediction"] = layout.labels.take(pa.array(predictions.astype(int), mask=predictions < 0))
    if probabilities.size:
        columns["probabilities"] = pa.FixedSizeListArray.from_arrays(
            probabilities.ravel(), len(layout.labels)
        )
    return pa.table(columns, metadata={"layout": msgspec.json.encode(layout)})


def _cells(
    layout: Layout, calls: list[_Call], numbers: np.ndarray, codes: np.ndarray, call_of_row: np.ndarray
) -> pa.StructArray:
    """Gather the calls' frames, each of which has levels of its own, into one column of rows."""
    lists = [levels for call in calls for levels in call.levels]
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    starts = (np.cumsum(lengths) - lengths).reshape(len(calls), -1)
    texts = pa.array(list(chain.from_iterable(lists)), pa.string())
    coded = (
        texts.take(pa.array(column + start[call_of_row], mask=column < 0))
        for column, start in zip(codes.T, starts.T, strict=True)
    )
    has_gaps = bool(np.isnan(numbers).any())  # Arrow's own search for NaN is far slower
    numeric = (pa.array(column, from_pandas=has_gaps) for column in np.ascontiguousarray(numbers.T))
    fields = [next(coded if feature.is_coded else numeric) for feature in layout.features]
    return pa.StructArray.from_arrays(fields, [feature.name for feature in layout.features])


def keys_of(ids: Iterable[str | None]) -> np.ndarray:
    """Return a 64-bit hash of each ID, which is far quicker to search and join by. No ID gives 0."""
    hashes = [hashlib.blake2s(id.encode(), digest_size=8).digest() if id else bytes(8) for id in ids]
    return np.frombuffer(b"".join(hashes), "<i8")


def compacted(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Shorten the dictionaries that outnumber the rows. Rows taken from a segment keep all of its texts."""
    cells = rows["row"].flatten()
    for at, column in enumerate(cells):
        if pa.types.is_dictionary(column.type) and len(column.dictionary) > len(rows):
            cells[at] = pc.dictionary_encode(column.cast(pa.string()))
    row = pa.StructArray.from_arrays(cells, fields=list(rows["row"].type))
    return rows.set_column(rows.schema.get_field_index("row"), "row", row)


def frame_of_logged(rows: pa.RecordBatch) -> Frame:
    """Return the logged rows exactly as their version was given them."""
    layout, numbers, codes, levels = Layout.of(rows.schema), [], [], []
    for feature, cells in zip(layout.features, compacted(rows)["row"].flatten(), strict=True):
        if feature.is_coded:
            codes.append(cells.indices.fill_null(MISSING_CODE).to_numpy())
            levels.append(cells.dictionary.to_pylist())
        else:
            numbers.append(cells.to_numpy(zero_copy_only=False))
    return Frame(
        layout.features,
        np.ascontiguousarray(np.array(numbers, np.float64).reshape(-1, len(rows)).T),
        np.ascontiguousarray(np.array(codes, np.int32).reshape(-1, len(rows)).T),
        tuple(levels),
    )


def answers_of_logged(rows: pa.RecordBatch) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the logged predictions and probabilities in the form that `Answered` has."""
    layout, predictions = Layout.of(rows.schema), rows["prediction"]
    if layout.classes is not None:
        predictions = pc.index_in(predictions.cast(pa.string()), layout.labels).fill_null(-1)
    if "probabilities" not in rows.schema.names:
        return predictions.to_numpy(), None
    return predictions.to_numpy(), rows["probabilities"].flatten().to_numpy().reshape(len(rows), -1)
