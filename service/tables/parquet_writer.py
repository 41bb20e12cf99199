"""Parquet output, in as little memory as one batch takes."""

from collections.abc import Iterable, Mapping
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from models.numerics.runtime.deadline import check_deadline
from service.tables.cells.lists import LISTS, json_texts
from service.tables.column import Column

_LARGEST_EXACT = 2**53  # a float64 holds every whole number up to this


def write_parquet(batches: Iterable[Mapping[str, Column]], file: IO[bytes], spool: IO[bytes]) -> None:
    """Write one or more batches of the same columns, each as a row group.

    A file has one type for each column, but cells that came as JSON or from a sheet can change theirs from
    batch to batch. So the batches wait in `spool` until all their types are known.
    """
    types: dict[str, _CommonType] = {}
    count = 0
    for columns in batches:
        table = pa.table({name: _cells_of(column) for name, column in columns.items()})
        for name, cells in zip(columns, table.columns, strict=True):
            types.setdefault(name, _CommonType(cells.type)).add(cells)
        with pa.ipc.new_stream(spool, table.schema) as stream:
            stream.write_table(table)
        count += 1
    schema = pa.schema({name: common.result() for name, common in types.items()})
    spool.seek(0)
    with pq.ParquetWriter(file, schema) as writer:
        for _ in range(count):
            check_deadline()
            table = pa.ipc.open_stream(spool).read_all()
            writer.write_table(pa.table(list(map(_cast, table.columns, schema.types)), schema))


def _cells_of(column: Column) -> pa.ChunkedArray:
    has_only_lists = column.lists is not None and column.cells.null_count == len(column)
    return column.lists if has_only_lists else column.flat_cells()


def _cast(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), kind)
    return json_texts(cells) if cells.type == LISTS and kind != LISTS else cells.cast(kind)


class _CommonType:
    """Finds the type that holds a column's cells in every batch, with no loss."""

    def __init__(self, if_all_missing: pa.DataType) -> None:
        self._if_all_missing = if_all_missing
        self._seen: set[pa.DataType] = set()
        self._has_long_integers = False

    def add(self, cells: pa.ChunkedArray) -> None:
        if cells.null_count == len(cells):
            return
        self._seen.add(cells.type)
        if pa.types.is_integer(cells.type):
            self._has_long_integers |= max(map(abs, pc.min_max(cells).as_py().values())) > _LARGEST_EXACT

    def result(self) -> pa.DataType:
        if len(self._seen) <= 1:
            return next(iter(self._seen), self._if_all_missing)
        are_numbers = all(pa.types.is_integer(each) or pa.types.is_floating(each) for each in self._seen)
        return pa.float64() if are_numbers and not self._has_long_integers else pa.string()
