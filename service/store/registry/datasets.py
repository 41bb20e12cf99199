"""Stored tables: the bytes as they were sent, how to read them, and their profile."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypedDict

from sqlalchemy import Connection, Row, delete, insert, select, update

from models.data.frame import ColumnType
from service.errors import ApiError
from service.store.blobs.folder import Blobs, DamagedBlob
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.pages import Page, Record, number_cursor, page, scalars_of
from service.store.database.schema import datasets, registry, timestamp
from service.store.housekeeping import Housekeeping

_CHANGES = select(registry.c.changes)


class LevelCount(TypedDict):
    level: str
    count: int


class ColumnProfile(TypedDict):
    name: str
    type: ColumnType
    missing: int
    distinct: int
    min: float | str | None
    max: float | str | None
    top_levels: list[LevelCount]
    identifier: Annotated[bool, "Whether training would leave it out as an ID."]


class DatasetWarning(TypedDict):
    code: str
    message: str


class DatasetOutline(TypedDict):
    id: str
    name: str | None
    sha256: Annotated[str, "What a model trained on it has as `data_sha256`."]
    rows: int
    created_at: str


class DatasetSummary(DatasetOutline):
    column_count: int


class Dataset(DatasetOutline):
    columns: list[ColumnProfile]
    layout: Annotated[dict[str, str | int | bool | None], "How the file was read."]
    warnings: list[DatasetWarning]


class Datasets:
    def __init__(self, database: Database, changes: Changes, blobs: Blobs, files: Housekeeping) -> None:
        self._database = database
        self._changes = changes
        self._blobs = blobs
        self._files = files

    def add(self, id: str, path: Path, reading: Record, record: Record) -> Record:
        """Store a copy of the file. Adding it again only gives it a new name, or mends a damaged copy.

        `reading` holds the caller's options and all that the reader worked out, such as the delimiter.
        """
        with self._database.reading() as connection:
            earlier = _lookup(connection, id)
        if earlier is not None:
            with suppress(DamagedBlob):
                self._blobs.local_path(earlier.blob, earlier.sha256)
                return self._renamed(earlier, record.get("name"))
        key = self._files.new_key("datasets")
        file = {"blob": key, "sha256": self._blobs.put_file(key, path)}
        with self._files.registering(key) as connection:
            stored = _lookup(connection, id)
            if stored is None:
                record = {"id": id} | record | {"id": id, "created_at": timestamp()}
                position = connection.scalar(_CHANGES)
                row = {"id": id, "position": position, "reading": reading, "record": record}
                connection.execute(insert(datasets), {**row, **file, "summary": _summary(record)})
                return record
            # Otherwise another upload has just stored a sound copy, which a job may be reading.
            mending = earlier is not None and stored.blob == earlier.blob
            if mending:
                connection.execute(update(datasets).where(datasets.c.id == id).values(file))
        self._files.discard(stored.blob if mending else key)
        return self._renamed(stored, record.get("name"))

    def _renamed(self, row: Row[Any], name: str | None) -> Record:
        """Return a dataset's record. A new name is stored first, and lists the dataset as the newest."""
        if name is None or name == row.record.get("name"):
            return dict(row.record)
        record = row.record | {"name": name}
        with self._changes.changing() as connection:
            values = {"record": record, "summary": _summary(record), "position": connection.scalar(_CHANGES)}
            connection.execute(update(datasets).where(datasets.c.id == row.id).values(values))
        return record

    def get(self, id: str) -> Dataset:
        with self._database.reading() as connection:
            return _find(connection, id).record

    def open(self, id: str) -> tuple[Path, Record, Record]:
        """Return a verified local file, its reading options and its record."""
        with self._database.reading() as connection:
            row = _find(connection, id)
        return self._blobs.local_path(row.blob, row.sha256), row.reading, row.record

    def list(self, limit: int, after: str | None = None) -> Page[DatasetSummary]:
        """Return a page of summaries, newest first."""
        position = datasets.c.position
        query = select(position.label("cursor"), datasets.c.summary).order_by(position.desc())
        if after:
            query = query.where(position < number_cursor(after))
        with self._database.reading() as connection:
            return page(connection.execute(query.limit(limit + 1)).all(), limit, lambda row: row.summary)

    def delete(self, id: str) -> None:
        with self._changes.changing() as connection:
            row = _find(connection, id)
            connection.execute(delete(datasets).where(datasets.c.id == id))
        self._files.discard(row.blob)


def _summary(record: Record) -> Record:
    return scalars_of(record) | {"column_count": len(record.get("columns", ()))}


def _lookup(connection: Connection, id: str) -> Row[Any] | None:
    if not id.isprintable():  # PostgreSQL refuses text that holds a NUL
        return None
    return connection.execute(select(datasets).where(datasets.c.id == id)).first()


def _find(connection: Connection, id: str) -> Row[Any]:
    if (row := _lookup(connection, id)) is None:
        raise ApiError.at(404, f"There is no dataset {id[:140]!r}.", advice="See /v1/datasets.")
    return row
