"""A file of any format, told by its content, as one table or as batches to score."""

import ctypes
import gzip
import mmap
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
from service.tables.cells.conventions import Conventions
from service.tables.column import Column, ScannedColumn
from service.tables.formats.decoding import FORMATS, as_utf8
from service.tables.formats.delimited import DelimitedText
from service.tables.formats.json_body import JsonRows
from service.tables.formats.json_tables import json_batches, row_batches
from service.tables.formats.non_data_rows import column_sums, refuse_totals_row
from service.tables.formats.parquet_arrow import columnar_batches
from service.tables.formats.workbook.sheets import workbook_batches
from service.tables.options import Limits, Reading
from service.tables.predicting.typed_columns import frame_of_batch, named, typed_columns
from service.tables.scan.grid import Content
from service.tables.schema import TableSchema
from service.tables.source_text import SourceText
from service.tables.table import Table

Batches = Callable[[bool], Iterator[Table]]  # each call starts anew; given true, it yields one whole table

BATCH_ROWS = 65_536
_MAPPED_FROM = 1 << 20
_JSON_START = re.compile(rb'\s*(//[^\n]*\s*)?(\{\s*["}\']|\[\s*([\[{\]"]|[-0-9.]+\s*,))')
_FENCE = re.compile(rb"\s*(```|~~~)[\w \t]*[\r\n]")
_NO_TABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"\x93NUMPY": "a NumPy array",
    b"SQLite format": "a database",
    b"\xfd7zXZ": "compressed by xz",
    b"BZh91AY": "compressed by bzip2",
    b"\x28\xb5\x2f\xfd": "compressed by zstd",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
}


def read_file(path: Path | str, reading: Reading, limits: Limits, schema: TableSchema | None = None) -> Table:
    """A model's `schema` helps to find the header, and names the columns of a file without one."""
    content = _content(Path(path), limits)
    table = next(_open(content, reading, limits, schema)(True))
    if isinstance(content, mmap.mmap) and not isinstance(table.columns[0], ScannedColumn):
        content.madvise(mmap.MADV_DONTNEED)  # only an error's line number will need it again
        release_memory()
    return named(table, schema, whole_rows=True) if schema and not table.is_json else table


def release_memory() -> None:
    """Call after dropping a large table: Arrow and glibc keep freed memory that no large array can use."""
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def score_file(
    path: Path | str, reading: Reading, limits: Limits, schema: TableSchema
) -> Iterator[tuple[Table, Frame]]:
    """The file's rows in order, a batch at a time."""
    return _scored(_open(_content(Path(path), limits), reading, limits, schema), reading, schema)


def score_rows(
    rows: JsonRows | list[Any], reading: Reading, limits: Limits, schema: TableSchema
) -> Iterator[tuple[Table, Frame]]:
    """As `score_file`, for the rows of a request."""
    return _scored(lambda _: row_batches(rows, reading, limits), reading, schema)


def _scored(batches: Batches, reading: Reading, schema: TableSchema) -> Iterator[tuple[Table, Frame]]:
    def survey() -> Iterator[tuple[Column, str]]:
        return (typed for table in batches(False) for typed in typed_columns(table, schema))

    conventions = None
    sums: np.ndarray | float = 0.0
    last = None
    for table in batches(False):
        table = named(table, schema, whole_rows=not table.is_json)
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
        refuse_totals_row(*last)


def _open(content: Content, reading: Reading, limits: Limits, schema: TableSchema | None) -> Batches:
    start = content[:16]
    if start.startswith(b"PAR1") and (content[-4:] == b"PAR1" or start[4:5] == b"\x15"):
        return lambda whole: columnar_batches(pa.py_buffer(content), "parquet", reading, limits, whole)
    if start.startswith((b"ARROW1\0\0", b"\xff\xff\xff\xff")):
        return lambda whole: columnar_batches(pa.py_buffer(content), "arrow", reading, limits, whole)
    if start.startswith(b"PK\x03\x04"):
        return lambda whole: workbook_batches(content[:], reading, limits, schema, whole)
    for signature, description in _NO_TABLE.items():
        if start.startswith(signature):
            raise ApiError.at(415, f"The file is {description}. {FORMATS}")
    text, encoding = as_utf8(content, reading)
    if not re.search(rb"\S", text):
        raise ApiError.at(422, "The file is empty.")
    if _FENCE.match(text):
        message = "The file starts with a Markdown code fence. Remove that line, and the fence at the end."
        raise ApiError.at(422, message, line=1)
    if _JSON_START.match(text) and not reading.delimiter:
        return lambda whole: json_batches(text, reading, limits, whole)
    delimited = DelimitedText(SourceText(text), reading, limits, schema)
    return lambda whole: (
        replace(table, layout={**table.layout, "encoding": encoding}) for table in delimited.batches(whole)
    )


def _content(path: Path, limits: Limits) -> Content:
    with path.open("rb") as file:
        if file.peek(2)[:2] == b"\x1f\x8b":
            try:
                content = gzip.GzipFile(fileobj=file).read(limits.max_bytes + 1)
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise ApiError.at(400, "The gzip file is damaged or cut short.") from None
            limits.check_unpacked(len(content))
            return content
        size = path.stat().st_size
        limits.check_unpacked(size)
        if size < _MAPPED_FROM:
            return path.read_bytes()  # unlike `file`, which would copy it behind what was peeked at
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
