"""Segments: the log's Parquet files. None ever changes; merging and erasing write new ones in their place.

Every size here counts unpacked bytes, so that no text, however long or often repeated, makes a step large.
Segments are built in memory, so a machine whose disk has filled with journals during an outage of S3 can
still empty it.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from itertools import pairwise
from typing import TypeVar

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import Connection

from service.errors import ApiError
from service.settings import MB
from service.store.blobs.folder import DamagedBlob
from service.store.housekeeping import CleanedAway
from service.store.prediction_log.catalogue import (
    Erasure,
    Kind,
    LogSettings,
    Segment,
    Source,
    Superseded,
    folded,
    now,
)
from service.store.prediction_log.journal_format import Rows
from service.store.prediction_log.records import Layout, row_bytes
from service.store.prediction_log.segment_format import FORMAT, as_read, as_stored, stored_columns
from service.store.store import Store

log = logging.getLogger(__name__)

T = TypeVar("T")

GROUP_ROWS = 65_536
GROUP_BYTES = 12 * MB  # a row group is what a reader holds at once
FULL_BYTES = 32 * MB  # a segment of this size takes no more rows
_ATTEMPTS = 10
_SIGNS_OF_DAMAGE = (OSError, DamagedBlob, pa.ArrowException, ValueError, LookupError, msgspec.DecodeError)


class SetAside(Superseded):
    """A segment was found damaged, and is no longer listed."""


def retrying(action: Callable[[], T]) -> T:
    """Run an action that lists segments and then uses them, again if one was replaced in between."""
    attempts = 0
    while attempts < _ATTEMPTS:
        try:
            return action()
        except SetAside:
            continue  # each segment is set aside once, so this ends
        except (Superseded, CleanedAway):
            attempts += 1
    raise ApiError(503, "The prediction log kept changing while it was in use. Try again.")


def integers(rows: pa.RecordBatch | pa.Table, column: str) -> np.ndarray:
    return np.asarray(rows[column].cast(pa.int64()))


# Reading


def read(
    store: Store, segment: Segment, columns: Sequence[str] | None = None, verify: bool = False
) -> Iterator[pa.RecordBatch]:
    """Read a segment's rows in order, in bounded memory. Texts, but for the IDs, come as dictionary arrays.

    Pages have checksums, so the whole file is hashed only to `verify` it.
    """
    with _opened(store, segment, verify) as file:
        for group in range(file.num_row_groups):
            yield _read_group(file, group, columns)


def read_rows(store: Store, segment: Segment, rows: np.ndarray) -> Iterator[pa.RecordBatch]:
    """Read the rows at these positions, which must be ascending."""
    with _opened(store, segment) as file:
        starts = np.cumsum([0] + [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)])
        groups = np.searchsorted(starts, rows, "right") - 1
        for group in np.unique(groups).tolist():
            yield _read_group(file, group, None).take(rows[groups == group] - starts[group])


def layout_of(store: Store, segment: Segment) -> Layout:
    with _opened(store, segment) as file:
        return Layout.of(file.schema_arrow)


def _read_group(file: pq.ParquetFile, group: int, columns: Sequence[str] | None) -> pa.RecordBatch:
    stored = file.read_row_group(group, stored_columns(file.schema_arrow, columns))
    [batch] = stored.combine_chunks().to_batches()
    return as_read(batch)


@contextmanager
def _opened(store: Store, segment: Segment, verify: bool = False) -> Iterator[pq.ParquetFile]:
    """Open a segment. If it proves damaged, set it aside, and have the caller start again without it."""
    path = store.blobs.folder / segment.blob
    try:
        if verify or not path.exists():
            store.blobs.local_path(segment.blob, segment.sha256)
        coded = _repetitive(pq.read_schema(path))
        file = pq.ParquetFile(path, read_dictionary=coded, page_checksum_verification=True, pre_buffer=False)
        with closing(file):
            yield file
    except MemoryError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        if is_sound(store, segment) or not store.log.set_aside(segment.blob):
            raise Superseded from error  # it was replaced, or only this machine's copy was bad
        log.error("The log's file %s is missing or corrupt. It is set aside.", segment.blob)
        raise SetAside from error


def is_sound(store: Store, segment: Segment) -> bool:
    """Tell whether the stored file is there and unchanged. A bad copy of it is fetched again."""
    try:
        store.blobs.local_path(segment.blob, segment.sha256)
    except DamagedBlob:
        return False
    return True


def _leaves(schema: pa.Schema) -> list[pa.Field]:
    """Return the columns as Parquet names them, such as `numbers.age`."""
    return [leaf for column in schema for leaf in column.flatten()]


def _repetitive(schema: pa.Schema) -> list[str]:
    """Name the columns of text, but for the IDs."""
    texts = (
        leaf for leaf in _leaves(schema) if leaf.type == pa.string() or pa.types.is_dictionary(leaf.type)
    )
    return [leaf.name for leaf in texts if leaf.name != "id"]


# Writing


def add(
    store: Store,
    source: Source,
    read_source: Callable[[LogSettings], Iterable[Rows | bytes]],
    also: Callable[[Connection], None] | None = None,
) -> None:
    """Log the rows of a journal or a job, and keep its damaged bytes, unless it is logged already.

    `read_source` is given the log that they go to. `also` joins the transaction that registers them.
    """

    def attempt() -> None:
        if not store.log.is_sealed(source):
            owner = store.log.owner(source)
            erasures = store.log.erasures(source.name, source.revision)
            store.log.add(source, write(store, owner.name, read_source(owner), erasures), erasures, also)

    retrying(attempt)


def write(
    store: Store, name: str, parts: Iterable[Rows | bytes], erasures: Sequence[Erasure]
) -> list[Segment]:
    """Store the rows as segments, without those of the erased IDs. The segments are not yet registered."""
    writer = _Writer(store, name)
    try:
        for part in parts:
            if isinstance(part, bytes):
                writer.keep_fragment(part)
            else:
                writer.add(without(part, erasures))
        writer.flush()
    except BaseException:
        for segment in writer.segments:
            store.files.discard(segment.blob)
        raise
    return writer.segments


def without(rows: Rows, erasures: Sequence[Erasure]) -> Rows:
    keys = [erasure.key for erasure in erasures if erasure.id_column == folded(rows.id_column)]
    is_erased = np.isin(integers(rows.batch, "key"), np.array(keys, np.int64))
    return rows._replace(batch=rows.batch.filter(~is_erased)) if is_erased.any() else rows


def _groups(sizes: np.ndarray) -> Iterator[tuple[int, int]]:
    """Cut rows of these sizes into runs that each make one row group, and yield their starts and ends."""
    bytes_before = np.cumsum(sizes) - sizes
    shares = bytes_before // GROUP_BYTES
    for start, end in pairwise([*np.flatnonzero(np.diff(shares, prepend=-1)).tolist(), len(sizes)]):
        for first in range(start, end, GROUP_ROWS):
            yield first, min(first + GROUP_ROWS, end)


@dataclass
class _Waiting:
    """Rows that will share a segment, in the file's columns, and the size of each."""

    batches: list[pa.RecordBatch] = field(default_factory=list)
    sizes: list[np.ndarray] = field(default_factory=list)
    total: int = 0


class _Writer:
    """Gathers rows by version and ID column. It holds about one full segment in all."""

    def __init__(self, store: Store, name: str) -> None:
        self.segments: list[Segment] = []
        self._store = store
        self._name = name
        self._waiting: dict[tuple[str | None, str | None], _Waiting] = defaultdict(_Waiting)

    def add(self, rows: Rows) -> None:
        id_column, batch = rows
        model = Layout.of(batch.schema).model if "row" in batch.schema.names else None
        sizes = row_bytes(batch)
        for start, end in _groups(sizes):
            waiting = self._waiting[model, id_column]
            waiting.batches.append(as_stored(batch[start:end], id_column))
            waiting.sizes.append(sizes[start:end])
            waiting.total += int(sizes[start:end].sum())
            if sum(each.total for each in self._waiting.values()) >= FULL_BYTES:
                self._put(*max(self._waiting, key=lambda group: self._waiting[group].total))

    def keep_fragment(self, content: bytes) -> None:
        key = self._store.log.new_key(self._name, "fragments")
        sha256 = self._store.blobs.put(key, BytesIO(content))
        found_at = now()
        self.segments.append(
            Segment(
                key, sha256, self._name, "fragments", None, None, found_at, found_at, 0, len(content), FORMAT
            )
        )

    def flush(self) -> None:
        for group in list(self._waiting):
            self._put(*group)

    def _put(self, model: str | None, id_column: str | None) -> None:
        waiting = self._waiting.pop((model, id_column))
        table = pa.Table.from_batches(waiting.batches)
        kind: Kind = "predictions" if model else "outcomes"
        key = self._store.log.new_key(self._name, kind)
        sha256 = self._store.blobs.put(key, _parquet(table, np.concatenate(waiting.sizes)))
        times = integers(table, "time")
        span = int(times.min()), int(times.max())
        self.segments.append(
            Segment(key, sha256, self._name, kind, model, id_column, *span, len(table), waiting.total, FORMAT)
        )


def _parquet(table: pa.Table, sizes: np.ndarray) -> BytesIO:
    content = BytesIO()
    buffered = pa.output_stream(content, buffer_size=MB)  # or every page would wait for the GIL
    with pq.ParquetWriter(
        buffered,
        table.schema,
        compression=_codecs(table.schema),
        use_dictionary=_repetitive(table.schema),
        column_encoding=dict.fromkeys(("time", "serial"), "DELTA_BINARY_PACKED"),
        write_statistics=["time"],
        write_page_checksum=True,
    ) as writer:
        for start, end in _groups(sizes):
            writer.write_table(table[start:end])
    buffered.detach()  # which flushes it, and leaves the content open
    return content


def _codecs(schema: pa.Schema) -> dict[str, str]:
    """Choose each column's compression. On numbers, zstd would take most of the time that logging costs."""
    codecs = {leaf.name: "snappy" if leaf.type == pa.float64() else "zstd" for leaf in _leaves(schema)}
    return codecs | {"probabilities.list.element": "snappy"}
