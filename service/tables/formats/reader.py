"""The way in for a file: its format is told by its content, and it is read whole or in batches to score."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from models.data.frame import Frame
from models.numerics.runtime.threads import blocks
from service.errors import ApiError
from service.settings import MB
from service.tables.cells.conventions import Conventions
from service.tables.column import Column
from service.tables.formats.decoding import decode
from service.tables.formats.delimited import DelimitedText
from service.tables.formats.json.body import JsonRows
from service.tables.formats.json.tables import json_batches, row_batches
from service.tables.formats.non_data_rows import column_sums, refuse_totals_row
from service.tables.formats.other_files import refuse_other_binary, refuse_other_text
from service.tables.formats.parquet_arrow import columnar_batches
from service.tables.formats.workbook.sheets import workbook_batches
from service.tables.options import Limits, Reading
from service.tables.predicting.typed_columns import frame_of_batch, named, typed_columns
from service.tables.schema import TableSchema
from service.tables.table import Table, no_rows

Batches = Callable[[bool], Iterator[Table]]  # each call starts anew; given true, it yields one whole table

BATCH_ROWS = 65_536
_JSON_START = re.compile(rb'\s*(//[^\n]*\s*)?(\{\s*["}\']|\[\s*([\[{\]"]|[-0-9.]+\s*,))')


def read_file(
    file: Path | bytes, reading: Reading, limits: Limits, schema: TableSchema | None = None
) -> Table:
    """Read a file whole. A model's `schema` helps to find the header, and names columns that have none."""
    table = next(_open(_unpacked(file, limits), reading, limits, schema)(True))
    if not len(table):
        raise no_rows()
    return named(table, schema) if schema and not table.is_json else table


def file_batches(file: Path | bytes, reading: Reading, limits: Limits) -> Iterator[Table]:
    """Yield a file's rows as they were sent, in batches."""
    return _open(_unpacked(file, limits), reading, limits, None)(False)


def score_file(
    file: Path | bytes, reading: Reading, limits: Limits, schema: TableSchema
) -> Iterator[tuple[Table, Frame]]:
    """Yield a file's rows in batches, each both as it was sent and as the model's typed features.

    A file with the model's columns and no rows gives no batch.
    """
    return _scored(_open(_unpacked(file, limits), reading, limits, schema), reading, schema)


def score_rows(
    rows: JsonRows | list[Any], reading: Reading, limits: Limits, schema: TableSchema
) -> Iterator[tuple[Table, Frame]]:
    """Yield a request's JSON rows in batches, as `score_file` does for a file."""
    return _scored(lambda _: row_batches(rows, reading, limits), reading, schema)


def _scored(batches: Batches, reading: Reading, schema: TableSchema) -> Iterator[tuple[Table, Frame]]:
    """Type each batch. A cell with two meanings makes `survey` read all batches for one that settles it."""

    def survey() -> Iterator[tuple[Column, str]]:
        return (typed for table in batches(False) for typed in typed_columns(table, schema))

    conventions = None
    sums: np.ndarray | float = 0.0
    last = None
    for table in batches(False):
        table = named(table, schema)
        conventions = conventions or Conventions(reading, table.delimiter, survey, schema)
        for column, _ in typed_columns(table, schema):
            column.checked()
        for rows in blocks(len(table), BATCH_ROWS):
            batch = table if len(table) <= BATCH_ROWS else table.slice(rows.start, rows.stop)
            frame = frame_of_batch(batch, schema, conventions)
            last = batch, frame.numbers, sums
            sums = column_sums(frame.numbers, sums)
            yield batch, frame
    if last:
        refuse_totals_row(*last, schema)


def _open(data: bytes, reading: Reading, limits: Limits, schema: TableSchema | None) -> Batches:
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15"):
        return lambda whole: columnar_batches(pa.py_buffer(data), "parquet", reading, limits, whole)
    if data.startswith((b"ARROW1\0\0", b"\xff\xff\xff\xff")):
        return lambda whole: columnar_batches(pa.py_buffer(data), "arrow", reading, limits, whole)
    if data.startswith(b"PK\x03\x04"):
        return lambda whole: workbook_batches(data, reading, limits, schema, whole)
    refuse_other_binary(data)
    text, encoding, warnings = decode(data, reading)
    batches = _open_text(text, replace(reading, encoding=encoding), limits, schema)
    return lambda whole: (replace(table, decoding_warnings=warnings) for table in batches(whole))


def _open_text(text: bytes, reading: Reading, limits: Limits, schema: TableSchema | None) -> Batches:
    if not re.search(rb"\S", text):
        raise ApiError.at(422, "The file is empty.")
    if not reading.delimiter:  # a caller who names one says that the file is delimited text
        if _JSON_START.match(text):
            return lambda whole: json_batches(text, reading, limits, whole)
        is_described = reading.header is not None or bool(reading.columns)
        refuse_other_text(text, is_described or (schema is not None and len(schema.names) == 1))
    return DelimitedText(text, reading, limits, schema).batches


def _unpacked(file: Path | bytes, limits: Limits) -> bytes:
    limits.check_unpacked(len(file) if isinstance(file, bytes) else file.stat().st_size)
    data = file if isinstance(file, bytes) else file.read_bytes()
    return _gunzipped(data, limits) if data.startswith(b"\x1f\x8b") else data


def _gunzipped(data: bytes, limits: Limits) -> bytes:
    packed = gzip.GzipFile(fileobj=io.BytesIO(data))
    unpacked = io.BytesIO()
    try:
        while piece := packed.read(MB):
            limits.check_unpacked(unpacked.tell() + len(piece))
            unpacked.write(piece)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ApiError.at(400, "The gzip file is damaged or cut short.") from None
    return unpacked.getvalue()
