"""Segments: the log's Parquet files. None ever changes; merging and erasing write new ones in their place.

Every segment has the columns `time` (when it was logged), `id` and `key` (a hash of the ID).
"""

import fcntl
import math
import os
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, TypeVar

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

SCRATCH_SUFFIX = ".scratch"
_GROUP_ROWS, _GROUP_BYTES = 32_768, 16 * MB
_LARGE_BYTES = 32 * MB  # a segment of this size is merged no further
_MERGED_AT_LEAST, _MERGED_AT_MOST = 8, 500
_ATTEMPTS = 10


def journals_dir(store: Store) -> Path:
    return store.settings.data_dir / "journals"


def create_locked(store: Store, prefix: str, suffix: str) -> tuple[Path, IO[bytes]]:
    """Create a file among the journals. Its lock lasts until it is closed or its process dies."""
    journals_dir(store).mkdir(mode=0o700, exist_ok=True)
    while True:
        path = journals_dir(store) / f"{prefix}.{secrets.token_hex(8)}{suffix}"
        file = open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), "r+b", buffering=0)  # noqa: SIM115
        fcntl.flock(file, fcntl.LOCK_EX)
        if os.fstat(file.fileno()).st_nlink:  # else it was taken for abandoned before it was locked
            return path, file
        file.close()


@contextmanager
def scratch_file(store: Store, prefix: str) -> Iterator[tuple[Path, IO[bytes]]]:
    path, file = create_locked(store, prefix, SCRATCH_SUFFIX)
    with file:
        try:
            yield path, file
        finally:
            path.unlink(missing_ok=True)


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


def _repetitive(schema: pa.Schema) -> list[str]:
    """Name the columns of text, but for the IDs."""
    leaves = [leaf for field in schema for leaf in field.flatten()]
    return [leaf.name for leaf in leaves if leaf.type == pa.string() and leaf.name != "id"]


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


class _Writer:
    """Gathers tables of one schema into row groups of a scratch file, and stores that as a segment."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self._path = path
        self.parquet = pq.ParquetWriter(
            path,
            schema,
            compression="zstd",
            use_dictionary=_repetitive(schema),
            column_encoding=dict.fromkeys(("time", "serial"), "DELTA_BINARY_PACKED"),
            write_statistics=["time"],
            write_page_checksum=True,
        )
        self._waiting: list[pa.Table] = []
        self._waiting_rows = self._waiting_bytes = self._rows = 0
        self._times: list[int] = []

    def add(self, table: pa.Table) -> None:
        times = integers(table, "time")
        self._times += [int(times.min()), int(times.max())]
        self._rows += len(table)
        self._waiting.append(table)
        self._waiting_rows += len(table)
        self._waiting_bytes += table.nbytes
        if self._waiting_rows >= _GROUP_ROWS or self._waiting_bytes >= _GROUP_BYTES:
            self._flush()

    def store(self, store: Store, name: str, kind: Kind, model: str | None) -> Segment:
        self._flush()
        self.parquet.close()
        key = store.log.new_key(name, kind)
        sha256, size = store.blobs.put_file(key, self._path), self._path.stat().st_size
        return Segment(key, sha256, name, kind, model, min(self._times), max(self._times), self._rows, size)

    def _flush(self) -> None:
        if self._waiting:
            self.parquet.write_table(pa.concat_tables(self._waiting), 2 * _GROUP_ROWS)
        self._waiting, self._waiting_rows, self._waiting_bytes = [], 0, 0


def _write(store: Store, name: str, kind: Kind, tables: Iterable[pa.Table]) -> list[Segment]:
    """Store the tables as one segment for each version. They are not yet registered."""
    writers: dict[str | None, _Writer] = {}
    with disk_faults(), ExitStack() as stack:
        for table in filter(len, tables):
            model = table["model"][0].as_py() if kind == "predictions" else None
            if model not in writers:
                writers[model] = _Writer(stack.enter_context(scratch_file(store, name))[0], table.schema)
                stack.enter_context(writers[model].parquet)
            writers[model].add(table)
        return [writer.store(store, name, kind, model) for model, writer in writers.items()]


def add(
    store: Store, name: str, kind: Kind, source: str, since: int, tables: Callable[[], Iterable[pa.Table]]
) -> None:
    """Log the rows of a journal or a job, unless they are logged already. None is older than `since`."""

    def attempt() -> None:
        if not store.log.is_sealed(source):
            erasures = store.log.erasures(name, since)
            segments = _write(store, name, kind, (_without(table, erasures) for table in tables()))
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

    store.log.replace(old, _write(store, old[0].name, old[0].kind, tables()))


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
        if segment.size < _LARGE_BYTES and segment.last_time >= oldest_kept:
            groups[segment.kind, segment.model, day, magnitude].append(segment)
    for (*_, magnitude), group in groups.items():
        if len(group) >= (2 if magnitude is None else _MERGED_AT_LEAST):
            fitting = np.searchsorted(np.cumsum([segment.size for segment in group]), 4 * _LARGE_BYTES)
            _rewrite(store, group[: min(int(fitting), _MERGED_AT_MOST)], {})
    store.log.forget_expired(settings)
