"""Stored tables: the bytes as they were sent, how to read them, and their profile."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from sqlalchemy import Connection, Row, Text, cast, delete, insert, select, update

from service.actor import SERVICE, Actor
from service.errors import ApiError
from service.store import events
from service.store.blobs.folder import Blobs, DamagedBlob
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.job_schema import UNFINISHED, jobs
from service.store.database.pages import Page, number_cursor, page, scalars_of, starts_with
from service.store.database.schema import (
    datasets,
    refresh_schedules,
    refreshes,
    registry,
    timestamp,
    versions,
)
from service.store.housekeeping import Housekeeping
from service.store.registry.refreshes import IS_SUPERSEDED
from service.table_profile import TableProfile

Reading = Mapping[str, Any]  # the options by which a file is read

_CHANGES = select(registry.c.changes)


class DatasetScheme(TypedDict):
    kind: Literal["time", "groups"]
    column: str
    inferred: bool


class DatasetOutline(TypedDict):
    name: str | None
    sha256: Annotated[str, "What a model trained on it has as `data_sha256`."]


class NewDataset(TableProfile, DatasetOutline):
    scheme: NotRequired[
        Annotated[DatasetScheme | None, "The clock or entity that folds would follow. Absent before 0.4.0."]
    ]


class DatasetRegistration(TypedDict):
    id: str
    created_at: str
    created_by: Annotated[str | None, "The name of the key that stored it; null before 0.4.0."]


class Dataset(NewDataset, DatasetRegistration):
    pass


class DatasetSummary(DatasetOutline, DatasetRegistration):
    rows: int
    column_count: int


class Datasets:
    """A dataset carries its maker's prefix. To a prefix that this does not start with, it is missing."""

    def __init__(self, database: Database, changes: Changes, blobs: Blobs, files: Housekeeping) -> None:
        self._database = database
        self._changes = changes
        self._blobs = blobs
        self._files = files

    def add(
        self,
        id: str,
        path: Path,
        reading: Reading,
        record: NewDataset,
        actor: Actor = SERVICE,
        rename: bool = True,
    ) -> Dataset:
        """Store a copy of the file. Adding it again can only `rename` it, or mend a damaged copy.

        `reading` holds the caller's options and all that the reader worked out, such as the delimiter.
        """
        with self._database.reading() as connection:
            earlier = _lookup(connection, id)
        if earlier is not None:
            with suppress(DamagedBlob):
                self._blobs.local_path(earlier.blob, earlier.sha256)
                return self._stored_again(earlier, record.get("name"), actor, rename)
        key = self._files.new_key("datasets")
        file = {"blob": key, "sha256": self._blobs.put_file(key, path)}
        with self._files.registering(key) as connection:
            stored = _lookup(connection, id)
            if stored is None:
                dataset: Dataset = {"id": id, **record, "created_at": timestamp(), "created_by": actor.name}
                row = {
                    "id": id,
                    "prefix": actor.prefix,
                    "reading": reading,
                    **_as_newest(connection, dataset),
                }
                connection.execute(insert(datasets), row | file)
                _record_event(connection, actor, "dataset.created", dataset, actor.prefix)
                return dataset
            # Otherwise another upload has just stored a sound copy, which a job may be reading.
            mending = earlier is not None and stored.blob == earlier.blob
            if mending:
                connection.execute(update(datasets).where(datasets.c.id == id).values(file))
        self._files.discard(stored.blob if mending else key)
        return self._stored_again(stored, record.get("name"), actor, rename)

    def _stored_again(self, row: Row[Any], name: str | None, actor: Actor, rename: bool) -> Dataset:
        """Return a dataset's record. A new name lists it as the newest, and may replace its own."""
        dataset: Dataset = _with_author(row.record)
        if name is None or name == dataset.get("name"):
            return dataset
        with self._changes.changing() as connection:
            if rename or dataset.get("name") is None:
                dataset["name"] = name
                _record_event(connection, actor, "dataset.renamed", dataset, row.prefix)
            connection.execute(
                update(datasets).where(datasets.c.id == row.id), _as_newest(connection, dataset)
            )
        return dataset

    def get(self, id: str, prefix: str = "") -> Dataset:
        with self._database.reading() as connection:
            return _with_author(_find(connection, id, prefix).record)

    def reading(self, id: str, prefix: str = "") -> Reading:
        with self._database.reading() as connection:
            return _find(connection, id, prefix).reading

    def open(self, id: str, prefix: str = "") -> tuple[Path, Reading, Dataset]:
        """Return a verified local file, its reading options and its record."""
        with self._database.reading() as connection:
            row = _find(connection, id, prefix)
        return self._blobs.local_path(row.blob, row.sha256), row.reading, _with_author(row.record)

    def list(self, limit: int, after: str | None = None, prefix: str = "") -> Page[DatasetSummary]:
        """Return a page of summaries, newest first."""
        position = datasets.c.position
        query = select(position.label("cursor"), datasets.c.summary).order_by(position.desc())
        query = query.where(starts_with(datasets.c.prefix, prefix))
        if after:
            query = query.where(position < number_cursor(after))
        with self._database.reading() as connection:
            rows = connection.execute(query.limit(limit + 1)).all()
        return page(rows, limit, lambda row: _with_author(row.summary))

    def delete(self, id: str, actor: Actor = SERVICE) -> None:
        with self._changes.changing() as connection:
            row = _find(connection, id, actor.prefix)
            _remove(connection, row, actor)
        self._files.discard(row.blob)

    def delete_if_unused(self, id: str, actor: Actor) -> None:
        """Delete a dataset that the actor has superseded, unless it is gone or something still needs it.

        One of a narrower prefix stays too, since its team cannot see the dataset that took its place.
        """
        with self._changes.changing() as connection:
            row = _lookup(connection, id)
            if row is None or row.prefix != actor.prefix or _is_needed(connection, id):
                return
            _remove(connection, row, actor)
        self._files.discard(row.blob)


def _is_needed(connection: Connection, id: str) -> bool:
    """Tell whether a version, an unfinished job, a refresh's history or a schedule names a dataset."""
    unfinished = select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED), jobs.c.kind != "dataset")
    users = (
        select(versions.c.id).where(cast(versions.c.summary, Text).contains(id)),
        unfinished.where(jobs.c.request.contains(id)),
        select(refreshes.c.name).where(refreshes.c.dataset == id, ~IS_SUPERSEDED),
        select(refresh_schedules.c.name).where(cast(refresh_schedules.c.options, Text).contains(id)),
    )
    return any(connection.scalar(query.limit(1)) for query in users)


def _remove(connection: Connection, row: Row[Any], actor: Actor) -> None:
    connection.execute(delete(datasets).where(datasets.c.id == row.id))
    _record_event(connection, actor, "dataset.deleted", row.record, row.prefix)


def _as_newest(connection: Connection, dataset: Dataset) -> dict[str, object]:
    """Return the columns that hold a record, and that put it first in lists."""
    summary = scalars_of(dataset) | {"column_count": len(dataset.get("columns", ()))}
    summary.pop("scheme", None)  # a scalar only where there is none
    return {"record": dataset, "summary": summary, "position": connection.scalar(_CHANGES)}


def _with_author(stored: Any) -> Any:
    """Complete a record or a summary from before 0.4.0."""
    return stored | {"created_by": stored.get("created_by")}


def _record_event(
    connection: Connection, actor: Actor, action: events.Action, dataset: Dataset, prefix: str
) -> None:
    details = {"id": dataset["id"], "name": dataset.get("name"), "rows": dataset.get("rows")}
    events.record(connection, actor.name, action, None, details, prefix)


def _lookup(connection: Connection, id: str) -> Row[Any] | None:
    if not id.isprintable():  # PostgreSQL refuses text that holds a NUL
        return None
    return connection.execute(select(datasets).where(datasets.c.id == id)).first()


def _find(connection: Connection, id: str, prefix: str) -> Row[Any]:
    row = _lookup(connection, id)
    if row is None or not row.prefix.startswith(prefix):
        raise ApiError.at(404, f"There is no dataset {id[:140]!r}.", advice="See /v1/datasets.")
    return row
