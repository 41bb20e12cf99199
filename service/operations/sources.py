"""Where a request's table is: in its JSON rows, in a file, or in a stored dataset."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from models.data.frame import Frame
from service.errors import ApiError
from service.store import Store
from service.store.durable_files import sha256_of
from service.store.registry.datasets import Dataset
from service.tables import (
    BATCH_ROWS,
    JsonRows,
    Limits,
    Reading,
    Table,
    TableSchema,
    read_file,
    score_file,
    score_rows,
    table_of_rows,
)
from service.tables.formats.non_data_rows import refuse_repeated_header, refuse_totals_row

_FILE_OPTIONS = ("header", "delimiter", "quote", "encoding", "sheet")
READING_OPTIONS = (*_FILE_OPTIONS, "decimal", "date_order", "columns")


@dataclass(frozen=True)
class TableSource:
    """Exactly one of `rows` and `file` is set; a dataset is its stored file."""

    reading: Reading
    rows: JsonRows | list[Any] | None = None
    file: Path | bytes | None = None  # bytes: a small upload, held in memory
    dataset: Dataset | None = None

    @classmethod
    def of(
        cls, options: Mapping[str, Any], file: Path | bytes | None, store: Store, prefix: str = ""
    ) -> "TableSource":
        """Find a request's table. A command goes through `table_of`, which decides who may read a dataset."""
        if ("rows" in options) + ("dataset" in options) + (file is not None) != 1:
            raise ApiError.at(422, "Send one table: `rows`, a `dataset` id, or a `file`.", field="rows")
        reading = {name: options[name] for name in READING_OPTIONS if name in options}
        if "dataset" in options:
            _refuse_any(reading, "a dataset is read as it was when stored")
            path, as_stored, record = store.datasets.open(options["dataset"], prefix)
            return cls(Reading(**as_stored), file=path, dataset=record)
        if "rows" in options:
            layout = [name for name in reading if name in _FILE_OPTIONS]
            _refuse_any(layout, "it describes a file, and the table came as `rows`")
        return cls(Reading(**reading), options.get("rows"), file)

    def sha256(self) -> str:
        """Return the checksum of a job's table, which is always a file on disk."""
        assert isinstance(self.file, Path)
        return self.dataset["sha256"] if self.dataset else file_sha256(self.file)

    def size(self) -> int:
        """Return the bytes of the file or dataset, or 0 for rows."""
        return self.file.stat().st_size if isinstance(self.file, Path) else len(self.file or b"")

    def table(self, limits: Limits, schema: TableSchema | None = None) -> Table:
        if self.file is not None:
            return read_file(self.file, self.reading, limits, schema)
        return replace(table_of_rows(self.rows or [], self.reading.columns, limits), reading=self.reading)

    def as_dataset(self, limits: Limits) -> Table:
        """Read a table for storing, and refuse rows in it that are no data."""
        table = self.table(limits)
        refuse_repeated_header(table)
        refuse_totals_row(table)
        return table

    def has_few_rows(self) -> bool:
        """Tell whether the table surely fits one batch. A small file may unpack to any number of rows."""
        if isinstance(self.rows, JsonRows) and not self.rows.is_built:
            return False
        return self.rows is not None and len(self.rows) <= BATCH_ROWS

    def batches(self, schema: TableSchema, limits: Limits) -> Iterator[tuple[Table, Frame]]:
        """Yield the rows in order, a batch at a time."""
        if self.file is not None:
            yield from score_file(self.file, self.reading, limits, schema)
        else:
            yield from score_rows(self.rows or [], self.reading, limits, schema)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return sha256_of(file)


def _refuse_any(options: Any, reason: str) -> None:
    for name in options:
        raise ApiError.at(422, f"`{name}` does not apply: {reason}.", field=name)
