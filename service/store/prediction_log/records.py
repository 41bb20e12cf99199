"""Logged rows in memory: as a call hands them in, and as Arrow batches.

A batch of predictions is of one version, whose `Layout` is in its schema. Its columns are `time`, `serial`,
`model`, `alias`, `request_id`, `id`, `key`, `row`, `prediction` and `threshold`, and where the version has
them `probabilities` and `extras`. A batch of outcomes has `time`, `id`, `key`, `observed` and `outcome`.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.data.frame import MISSING_CODE, Feature, Frame, Label, label_text

TIME = pa.timestamp("us", "UTC")
Texts = Sequence[str | None]

_OFFSET_BYTES = 4  # that Arrow spends on a text, besides its characters


class Layout(msgspec.Struct, frozen=True, tag=0, array_like=True):
    """What it takes to read a version's rows, even after the version has been deleted."""

    model: str
    features: tuple[Feature, ...]
    classes: tuple[Label, ...] | None
    extras: tuple[str, ...] = ()  # the columns that its recipe names for folds and weights, if no features

    @classmethod
    def of(cls, schema: pa.Schema) -> "Layout":
        return msgspec.json.decode(schema.metadata[b"layout"], type=cls)

    @property
    def labels(self) -> pa.Array:
        return pa.array([label_text(label) for label in self.classes or ()], pa.string())

    @property
    def metadata(self) -> dict[str, bytes]:
        return {"layout": msgspec.json.encode(self)}


class Answered(NamedTuple):
    """Rows and their answers. `aliases` and `request_ids` have one entry for all rows, or one for each."""

    layout: Layout
    frame: Frame
    predictions: np.ndarray  # class indices, -1 where the model abstained; or values
    probabilities: np.ndarray | None
    threshold: float | None
    aliases: Texts
    request_ids: Sequence[str]
    ids: Texts | None
    extras: Sequence[Texts | None] = ()  # as the layout lists them; None for one that was not sent


def keys_of(ids: Iterable[str | None]) -> np.ndarray:
    """Return a 64-bit hash of each ID, which is far quicker to search and join by. No ID gives 0."""
    hashes = [hashlib.blake2s(id.encode(), digest_size=8).digest() if id else bytes(8) for id in ids]
    return np.frombuffer(b"".join(hashes), "<i8")


def row_bytes(rows: pa.RecordBatch) -> np.ndarray:
    """Return the bytes that each row would take with its texts unpacked, without unpacking them."""
    sizes = np.zeros(len(rows), np.int64)
    columns = rows.columns
    while columns:
        column = columns.pop()
        if pa.types.is_struct(column.type):
            columns += column.flatten()
        elif pa.types.is_dictionary(column.type):
            lengths = pc.binary_length(column.dictionary).take(column.indices)
            sizes += lengths.fill_null(0).to_numpy() + _OFFSET_BYTES
        elif pa.types.is_string(column.type):
            sizes += pc.binary_length(column).fill_null(0).to_numpy() + _OFFSET_BYTES
        else:
            sizes += 8 * getattr(column.type, "list_size", 1)
    return sizes


def compacted(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Drop the texts that no row uses. Rows taken from a larger batch keep all of its dictionaries."""
    return pa.record_batch([_compacted(column) for column in rows.columns], schema=rows.schema)


def _compacted(column: pa.Array) -> pa.Array:
    if pa.types.is_struct(column.type):
        return pa.StructArray.from_arrays(list(map(_compacted, column.flatten())), fields=list(column.type))
    if not pa.types.is_dictionary(column.type):
        return column
    used = pc.dictionary_encode(column.indices)
    return pa.DictionaryArray.from_arrays(used.indices, column.dictionary.take(used.dictionary))


def frame_of_logged(rows: pa.RecordBatch) -> Frame:
    """Return the logged rows as their version was given them."""
    layout = Layout.of(rows.schema)
    numbers, codes, levels = [], [], []
    for feature, cells in zip(layout.features, _compacted(rows["row"]).flatten(), strict=True):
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
    layout = Layout.of(rows.schema)
    predictions = rows["prediction"]
    if layout.classes is not None:
        predictions = pc.index_in(predictions.cast(pa.string()), layout.labels).fill_null(-1)
    if "probabilities" not in rows.schema.names:
        return predictions.to_numpy(), None
    return predictions.to_numpy(), rows["probabilities"].flatten().to_numpy().reshape(len(rows), -1)
