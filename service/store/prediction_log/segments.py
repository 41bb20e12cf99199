"""Segments: the log's Parquet files. None ever changes; merging and erasing write new ones in their place.

Every segment has the columns `time` (when it was logged), `id` and `key` (a hash of the ID). Segments are
built in memory, so a machine whose disk has filled with journals during an outage of S3 can still empty it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from io import BytesIO
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from service.errors import ApiError
from service.settings import MB
from service.store.blobs.folder import DamagedBlob
from service.store.durable_files import disk_faults
from service.store.prediction_log.catalogue import DAY, Kind, LogSettings, Segment, Superseded, now
from service.store.store import Store

T = TypeVar("T")

_GROUP_ROWS = 65_536
_FULL_BYTES = 32 * MB  # a segment of this size takes no more rows
_MERGED_AT_LEAST, _MERGED_AT_MOST = 8, 500
_ATTEMPTS = 10


def retrying(action: Callable[[], T]) -> T:
    """Run an action that lists segments and then uses them, again if one was replaced in between."""
    for _ in range(_ATTEMPTS):
        try:
            return action()
        except Superseded:
            continue
    raise ApiError(503, "The prediction log kept changing while it was in use. Try again.")


@contextmanager
def opened(store: Store, segment: Segment, as_written: bool = False) -> Iterator[pq.ParquetFile]:
    """Open a segment, whose categories and labels then come as dictionary arrays unless `as_written`.

    Its pages have checksums, so the whole file need not be hashed for each lookup.
    """
    try:
        path = store.blobs.folder / segment.blob
        path = path if path.exists() else store.blobs.local_path(segment.blob, segment.sha256)
        coded = None if as_written else _repetitive(pq.read_schema(path))
        file = pq.ParquetFile(path, read_dictionary=coded, page_checksum_verification=True, pre_buffer=False)
    except (OSError, DamagedBlob, pa.ArrowInvalid) as error:
        if segment not in store.log.segments(segment.name):
            raise Superseded from error
        raise DamagedBlob(segment.blob, "is missing or corrupt") from error
    with closing(file), disk_faults():
        yield file


def _leaves(schema: pa.Schema) -> list[pa.Field]:
    """Return the columns as Parquet names them, such as `row.age`."""
    return [leaf for field in schema for leaf in field.flatten()]


def _repetitive(schema: pa.Schema) -> list[str]:
    """Name the columns of text, but for the IDs."""
    return [leaf.name for leaf in _leaves(schema) if leaf.type == pa.string() and leaf.name != "id"]


def read(store: Store, segment: Segment, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
    """Read a segment's rows in order, in bounded memory."""
    with opened(store, segment) as file:
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, columns).combine_chunks().to_batches()


def read_rows(store: Store, segment: Segment, rows: np.ndarray) -> Iterator[pa.RecordBatch]:
    """Read the rows at these positions, which must be ascending."""
    with opened(store, segment) as file:
        starts = np.cumsum([0] + [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)])
        groups = np.searchsorted(starts, rows, "right") - 1
        for group in np.unique(groups).tolist():
            taken = file.read_row_group(group).take(rows[groups == group] - starts[group])
            yield from taken.combine_chunks().to_batches()


def integers(rows: pa.RecordBatch | pa.Table, column: str) -> np.ndarray:
    return np.asarray(rows[column].cast(pa.int64()))


def _write(store: Store, name: str, kind: Kind, tables: Iterable[pa.Table]) -> Iterator[Segment]:
    """Store the tables' rows as segments, each of one version. They are not yet registered."""
    waiting, sizes = defaultdict(list), Counter[str | None]()
    for table in tables:
        for rows in filter(len, table.to_batches(_GROUP_ROWS)):
            model = rows["model"][0].as_py() if kind == "predictions" else None
            waiting[model].append(rows)
            sizes[model] += rows.nbytes
            if sizes[model] >= _FULL_BYTES:
                yield _store(store, name, kind, model, waiting.pop(model), sizes.pop(model))
    for model, batches in waiting.items():
        yield _store(store, name, kind, model, batches, sizes[model])


def _store(
    store: Store, name: str, kind: Kind, model: str | None, batches: list[pa.RecordBatch], size: int
) -> Segment:
    table, parquet = pa.Table.from_batches(batches), BytesIO()
    buffered = pa.output_stream(parquet, buffer_size=MB)  # or every page would wait for the GIL
    pq.write_table(
        table,
        buffered,
        _GROUP_ROWS,
        compression=_codecs(table.schema),
        use_dictionary=_repetitive(table.schema),
        column_encoding=dict.fromkeys(("time", "serial"), "DELTA_BINARY_PACKED"),
        write_statistics=["time"],
        write_page_checksum=True,
    )
    buffered.flush()
    key, times = store.log.new_key(name, kind), integers(table, "time")
    sha256 = store.blobs.put(key, parquet)
    return Segment(key, sha256, name, kind, model, int(times.min()), int(times.max()), len(table), size)


def _codecs(schema: pa.Schema) -> dict[str, str]:
    """Choose each column's compression. On numbers, zstd would take most of the time that logging costs."""
    codecs = {leaf.name: "snappy" if leaf.type == pa.float64() else "zstd" for leaf in _leaves(schema)}
    return codecs | {"probabilities.list.element": "snappy"}


def add(
    store: Store, name: str, kind: Kind, source: str, since: int, tables: Callable[[], Iterable[pa.Table]]
) -> None:
    """Log the rows of a journal or a job, unless they are logged already. None is older than `since`."""

    def attempt() -> None:
        if not store.log.is_sealed(source):
            erasures = store.log.erasures(name, since)
            segments = list(_write(store, name, kind, (_without(table, erasures) for table in tables())))
            store.log.add(name, segments, source, since, erasures)

    retrying(attempt)


def _without(table: pa.Table, erasures: dict[int, int]) -> pa.Table:
    """Drop the rows that were logged before their key's erasure."""
    keys, times, kept = integers(table, "key"), integers(table, "time"), np.ones(len(table), bool)
    for row in np.flatnonzero(np.isin(keys, np.array(list(erasures), np.int64))):
        kept[row] = times[row] > erasures[keys[row]]
    return table if kept.all() else table.filter(kept)


def _rewrite(store: Store, old: Sequence[Segment], erasures: dict[int, int]) -> None:
    def tables() -> Iterator[pa.Table]:
        for segment in old:
            with opened(store, segment, as_written=True) as file:
                for group in range(file.num_row_groups):
                    yield _without(file.read_row_group(group), erasures)

    store.log.replace(old, list(_write(store, old[0].name, old[0].kind, tables())))


def erase(store: Store, name: str, key: int) -> None:
    """Rewrite every segment that holds this key without it."""
    erasure, clean = {key: now()}, set()

    def attempt() -> None:
        for segment in store.log.segments(name):
            if segment not in clean and any(
                key in integers(rows, "key") for rows in read(store, segment, ["key"])
            ):
                _rewrite(store, [segment], erasure)
            clean.add(segment)

    retrying(attempt)


def tidy(store: Store, settings: LogSettings) -> None:
    """Delete the expired segments, and merge small ones of one version and day.

    Today's are merged with others of their own magnitude, so that a row is rewritten only a few times.
    """
    segments, oldest_kept = store.log.segments(settings.name), settings.oldest_kept
    if expired := [segment for segment in segments if segment.last_time < oldest_kept]:
        store.log.replace(expired[:_MERGED_AT_MOST], [])
    groups = defaultdict(list)
    for segment in segments:
        day = segment.first_time // DAY
        magnitude = int(math.log(segment.size, _MERGED_AT_LEAST)) if day == now() // DAY else None
        if segment.size < _FULL_BYTES and segment.last_time >= oldest_kept:
            groups[segment.kind, segment.model, day, magnitude].append(segment)
    for (*_, magnitude), group in groups.items():
        if len(group) >= (2 if magnitude is None else _MERGED_AT_LEAST):
            _rewrite(store, group[:_MERGED_AT_MOST], {})
    store.log.forget_expired(settings)
