"""Parquet and Arrow files as tables."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.ipc
import pyarrow.parquet

from service.errors import Refusal
from service.tables.column import Origin, column_of_arrow
from service.tables.options import Limits, Reading
from service.tables.table import Table, distinct_names, given_names, no_rows

_BATCH_CELLS = 1_000_000
_PANDAS_INDEX = "__index_level_"


def columnar_batches(
    data: pa.Buffer, kind: str, reading: Reading, limits: Limits, whole: bool
) -> Iterator[Table]:
    """`kind` is "parquet" or "arrow". With `whole`, one table of all rows."""
    try:
        parts = _within_limits(_parquet(data, limits) if kind == "parquet" else _arrow(data), limits)
        start = 0
        for part in [pa.concat_tables(list(parts))] if whole else parts:
            names = part.column_names
            names = given_names(reading.columns, len(names)) if reading.columns else distinct_names(names)
            columns = [
                column_of_arrow(name, cells, Origin(start))
                for name, cells in zip(names, part.columns, strict=True)
                if not name.startswith(_PANDAS_INDEX)
            ]
            if not columns:
                raise no_rows()
            yield Table(columns, {"format": kind, "header": True}, reading)
            start += len(part)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        if isinstance(error, MemoryError):
            raise
        raise Refusal.at(400, f"The {kind.title()} file is damaged or cut short. Write it again.") from None


def _parquet(data: pa.Buffer, limits: Limits) -> Iterator[pa.RecordBatch]:
    metadata = pyarrow.parquet.read_metadata(pa.BufferReader(data))
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    limits.check_unpacked(
        sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
    )
    # As dictionaries, so that one long text repeated in every row is measured before it is copied.
    texts = [column.path for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=texts)
    return file.iter_batches(max(1, _BATCH_CELLS // max(8, metadata.num_columns)))


def _arrow(data: pa.Buffer) -> Iterator[pa.RecordBatch]:
    if data[:6].to_pybytes() != b"ARROW1":
        return iter(pyarrow.ipc.open_stream(data))
    file = pyarrow.ipc.open_file(data)
    return map(file.get_batch, range(file.num_record_batches))


def _within_limits(batches: Iterator[pa.RecordBatch], limits: Limits) -> Iterator[pa.Table]:
    rows = size = 0
    for batch in batches:
        rows += len(batch)
        limits.check_shape(rows, batch.num_columns)
        batch.validate(full=True)  # offsets from outside are trusted by everything after this
        size += sum(map(_unpacked_size, batch.columns))
        limits.check_unpacked(size)
        if len(batch):
            yield pa.table(batch)
    if not rows:
        raise no_rows()


def _unpacked_size(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type) and cells.type.value_type in (
        pa.string(),
        pa.large_string(),
        pa.binary(),
    ):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    return cells.nbytes
