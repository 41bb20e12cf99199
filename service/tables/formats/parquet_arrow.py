"""Parquet and Arrow files as tables."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.ipc
import pyarrow.parquet

from models.numerics.runtime.threads import blocks
from service.errors import ApiError
from service.settings import MB
from service.tables.cells.lists import holds_lists_of_numbers
from service.tables.column import Column, Origin, column_of_arrow, unusable_column
from service.tables.formats.arrow_size import FILE_MAGIC, unpacked_sizes
from service.tables.options import Limits, Reading
from service.tables.table import Table, distinct_names, given_names, no_rows

BATCH_CELLS = 1_000_000
BATCH_BYTES = 8 * MB  # of texts and lists, unpacked
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
_PANDAS_INDEX = "__index_level_"


def columnar_batches(
    data: pa.Buffer, kind: Literal["parquet", "arrow"], reading: Reading, limits: Limits, whole: bool
) -> Iterator[Table]:
    """Yield the rows in batches, or with `whole` as one table."""
    try:
        schema, batches = _parquet(data, limits) if kind == "parquet" else _arrow(data, limits)
        parts = _within_limits(schema, batches, limits)
        start = 0
        for part in [pa.concat_tables(list(parts))] if whole else parts:
            names = part.column_names
            names = given_names(reading.columns, len(names)) if reading.columns else distinct_names(names)
            columns = [
                _column(name, field, cells, Origin(start))
                for name, field, cells in zip(names, part.schema, part.columns, strict=True)
                if not name.startswith(_PANDAS_INDEX)
            ]
            if not columns:
                raise no_rows()
            yield Table(columns, {"format": kind, "header": True}, reading)
            start += len(part)
    except (pa.ArrowException, OSError, EOFError, IndexError, ValueError, struct.error):
        raise ApiError.at(400, f"The {kind.title()} file is damaged or cut short. Write it again.") from None


def _column(name: str, field: pa.Field, cells: pa.ChunkedArray, origin: Origin) -> Column:
    # pandas stores a Period as a count, which would pass for a number.
    marked = (field.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    if (extension := getattr(field.type, "extension_name", marked)).startswith("pandas."):
        return unusable_column(name, extension, len(cells), origin)
    return column_of_arrow(name, cells, origin)


def _parquet(data: pa.Buffer, limits: Limits) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    metadata = pyarrow.parquet.read_metadata(pa.BufferReader(data))
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    limits.check_unpacked(sum(_size_of_repeats(group, metadata.schema) for group in groups))
    # One long text may be repeated in every row, so texts are measured before they are copied.
    as_dictionaries = []
    for index, column in enumerate(metadata.schema):
        if column.physical_type == "BYTE_ARRAY":
            chunks = [group.column(index) for group in groups]
            if any(encoding.startswith("DELTA") for chunk in chunks for encoding in chunk.encodings):
                _measure_texts(
                    data, column.path, max(chunk.total_uncompressed_size for chunk in chunks), limits
                )
            else:
                as_dictionaries.append(column.path)
    file = pyarrow.parquet.ParquetFile(
        pa.BufferReader(data),
        metadata=metadata,
        read_dictionary=as_dictionaries,
        coerce_int96_timestamp_unit="us",  # nanoseconds wrap round outside the years 1677 to 2262
    )
    return file.schema_arrow, file.iter_batches(max(1, BATCH_CELLS // max(8, _cells_per_row(groups))))


def _cells_per_row(groups: list[pyarrow.parquet.RowGroupMetaData]) -> int:
    """Return how many values a row has on average, counting each item of a list."""
    values = sum(group.column(index).num_values for group in groups for index in range(group.num_columns))
    return values // max(1, sum(group.num_rows for group in groups))


def _size_of_repeats(group: pyarrow.parquet.RowGroupMetaData, schema: pyarrow.parquet.ParquetSchema) -> int:
    """Return the least that lists and wide fixed cells unpack to. Arrow expands their repeats as it reads."""
    size = 0
    for index, column in enumerate(schema):
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            size += group.column(index).num_values * column.length
        elif column.max_repetition_level:
            size += group.column(index).num_values * 4
    return size


def _measure_texts(data: pa.Buffer, path: str, longest: int, limits: Limits) -> None:
    """Measure delta-encoded texts, which Arrow cannot read as a dictionary, a few rows at a time."""
    rows = min(BATCH_CELLS, max(1, limits.max_bytes // 8 // max(1, longest)))
    size = 0
    for batch in pyarrow.parquet.ParquetFile(pa.BufferReader(data)).iter_batches(rows, columns=[path]):
        size += batch.nbytes
        limits.check_unpacked(size)


def _arrow(data: pa.Buffer, limits: Limits) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    limits.check_unpacked(sum(unpacked_sizes(data)))
    if data[:6].to_pybytes() != FILE_MAGIC:
        stream = pyarrow.ipc.open_stream(data)
        return stream.schema, iter(stream)
    file = pyarrow.ipc.open_file(data)
    return file.schema, map(file.get_batch, range(file.num_record_batches))


def _within_limits(
    schema: pa.Schema, batches: Iterator[pa.RecordBatch], limits: Limits
) -> Iterator[pa.Table]:
    rows = size = numbers = 0
    for batch in batches:
        rows += len(batch)
        limits.check_shape(rows, batch.num_columns)
        batch.validate(full=True)  # offsets from outside are trusted by everything after this
        row_sizes = np.zeros(len(batch), np.int64)
        for cells in batch.columns:
            if (text_sizes := _text_sizes(cells)) is None:
                size += cells.nbytes
            else:
                row_sizes += text_sizes.fill_null(0).to_numpy()
        size += int(row_sizes.sum())
        limits.check_unpacked(size)
        for cells in batch.columns:
            if holds_lists_of_numbers(cells.type):
                lengths = pc.list_value_length(cells).fill_null(0).to_numpy().astype(np.int64)
                numbers += int(np.maximum(lengths - 1, 0).sum())  # besides the cell itself
                row_sizes += 8 * lengths
        limits.check_numbers(rows * batch.num_columns + numbers)
        for block in blocks(len(batch), max(1, BATCH_CELLS // max(8, batch.num_columns))):
            yield from _pieces(batch[block], row_sizes[block])  # an Arrow file may be one batch
    if not rows:
        yield pa.table([pa.nulls(0, pa.string())] * len(schema), schema.names)


def _pieces(batch: pa.RecordBatch, row_sizes: np.ndarray) -> Iterator[pa.Table]:
    """Cut a batch where its texts and lists pass each multiple of BATCH_BYTES."""
    multiples = np.cumsum(row_sizes) // BATCH_BYTES
    starts = [0, *(np.flatnonzero(np.diff(multiples)) + 1).tolist(), len(batch)]
    return (pa.table(batch[start:stop]) for start, stop in pairwise(starts))


def _text_sizes(cells: pa.Array) -> pa.Array | None:
    """Return each cell's bytes once every use of a shared text is a copy, or None if they are no texts."""
    if isinstance(cells, pa.ExtensionArray):
        return _text_sizes(cells.storage)
    if pa.types.is_dictionary(cells.type):
        sizes = _text_sizes(cells.dictionary)
        return None if sizes is None else sizes.take(cells.indices)
    if cells.type in (pa.string_view(), pa.binary_view()):
        views = np.frombuffer(cells.buffers()[1] or b"", np.uint32)
        return pa.array(views[4 * cells.offset :: 4][: len(cells)])
    if cells.type in _TEXT_TYPES or pa.types.is_fixed_size_binary(cells.type):
        return pc.binary_length(cells)
    return None
