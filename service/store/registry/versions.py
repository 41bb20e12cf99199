"""Published versions of models. Only its description and tags ever change, and no number is given twice."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    and_,
    delete,
    false,
    func,
    insert,
    select,
    update,
)

from service.actor import SERVICE, Actor
from service.errors import ApiError
from service.store import events
from service.store.blobs.folder import Blobs
from service.store.database import job_schema
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.pages import Page, check_cursor, number_cursor, page, scalars_of
from service.store.database.schema import (
    alias_events,
    aliases,
    log_segments,
    timestamp,
    version_counters,
    versions,
)
from service.store.housekeeping import Housekeeping
from service.store.prediction_log.retirement import has_versions, retire_if_orphaned
from service.store.registry.names import NAME, check_name, is_name, no_such_model, parse_ref
from service.store.registry.refreshes import retire_refreshes

if TYPE_CHECKING:
    from service.store.registry.records import NewVersion, StoredVersion, Version, VersionSummary

_LISTED_SCORES = ("metric", "metrics", "positive", "correction", "meaning")
_siblings = versions.alias("siblings")
IS_NEWEST = (
    versions.c.version
    == select(func.max(_siblings.c.version)).where(_siblings.c.name == versions.c.name).scalar_subquery()
)

# What else is to be changed in the transaction that stores a version. If it raises, nothing is stored.
Also = Callable[[Connection, "StoredVersion"], None]


class Models:
    def __init__(self, database: Database, changes: Changes, blobs: Blobs, files: Housekeeping) -> None:
        self._database = database
        self._changes = changes
        self._blobs = blobs
        self._files = files

    def publish(
        self,
        name: str,
        record: NewVersion,
        state: Any,
        job_id: str,
        actor: Actor = SERVICE,
        also: Also | None = None,
    ) -> Version:
        """Store the next version of `name`. A job that runs again gets the version it already made."""
        return self._add(name, record, job_id, actor, lambda key: self._blobs.put_state(key, state), also)

    def add_copy(self, name: str, record: NewVersion, file: Path, import_id: str, actor: Actor) -> Version:
        """Store another installation's artifact as the next version of `name`, once for each `import_id`."""
        return self._add(name, record, import_id, actor, lambda key: self._blobs.put_file(key, file))

    def _add(
        self,
        name: str,
        record: NewVersion,
        job_id: str,
        actor: Actor,
        put: Callable[[str], str],
        also: Also | None = None,
    ) -> Version:
        """Register a version, once `put` has stored its artifact under a key and returned the checksum."""
        check_name(name, "name")
        key = self._files.new_key("models", ".joblib")
        sha256 = put(key)
        with self._files.registering(key) as connection:
            earlier = _published_by(connection, job_id)
            if earlier is None:
                job_schema.mark_published(connection, job_id)
                file = {"job_id": job_id, "blob": key, "sha256": sha256}
                stored = _insert(connection, name, record, file, actor)
                if also:
                    also(connection, stored)
                return _with_aliases(connection, stored)
        self._files.discard(key)
        return earlier

    def published_by(self, job_id: str) -> Version | None:
        with self._database.reading() as connection:
            return _published_by(connection, job_id)

    def next_version(self, name: str) -> int:
        """Return the number that a version would get if it were published now."""
        query = select(version_counters.c.last_version).where(version_counters.c.name == name)
        with self._database.reading() as connection:
            return (connection.scalar(query) or 0) + 1

    def record(self, ref: str) -> Version:
        with self._database.reading() as connection:
            return _with_aliases(connection, find_version(connection, ref, versions.c.record).record)

    def annotate(self, ref: str, notes: Mapping[str, Any], actor: Actor) -> Version:
        """Replace a version's description, its tags or both, and return its record."""
        with self._changes.changing() as connection:
            record = _completed(find_version(connection, ref, versions.c.record).record)
            if changed := {key: value for key, value in notes.items() if value != record[key]}:
                record |= changed
                row = update(versions).where(versions.c.id == record["id"])
                connection.execute(row, {"record": record, "summary": _summary(record)})
                details = {"version": record["version"], **changed}
                events.record(connection, actor.name, "version.updated", record["name"], details)
            return _with_aliases(connection, record)

    def locate(self, ref: str) -> Row[Any]:
        """Return the version's `id`, `record`, `blob` and `sha256`."""
        with self._database.reading() as connection:
            return find_version(connection, ref, versions.c.record, versions.c.blob, versions.c.sha256)

    def refs_to(self, ids: Collection[str]) -> dict[str, str]:
        """Return every ref that now means one of these versions, with the ID that it means."""
        if not ids:
            return {}
        stored = select(versions.c.id, versions.c.name, IS_NEWEST.label("newest"))
        with self._database.reading() as connection:
            rows = connection.execute(stored.where(versions.c.id.in_(ids))).all()
            pointers = connection.execute(select(aliases).where(aliases.c.model.in_(ids))).all()
        return (
            {row.id: row.id for row in rows}
            | {row.name: row.id for row in rows if row.newest}
            | {f"{row.name}@{row.alias}": row.model for row in pointers}
        )

    def list_models(
        self, limit: int, after: str | None = None, classifier: str | None = None, prefix: str | None = None
    ) -> Page[VersionSummary]:
        """Return a page of the newest version of each name, in order of name."""
        names = version_counters.c.name
        newest = select(func.max(_siblings.c.version)).where(_siblings.c.name == names).scalar_subquery()
        query = select(names.label("cursor"), versions.c.summary).join_from(
            version_counters, versions, and_(versions.c.name == names, versions.c.version == newest)
        )
        if after:
            query = query.where(names > check_cursor(after, NAME))
        if prefix:
            query = query.where(names.startswith(prefix, autoescape=True) if is_name(prefix) else false())
        with self._database.reading() as connection:
            return _page_of_versions(connection, query.order_by(names), limit, classifier)

    def list_versions(
        self, name: str, limit: int, after: str | None = None, classifier: str | None = None
    ) -> Page[VersionSummary]:
        """Return a page of a name's versions, newest first."""
        query = select(versions.c.version.label("cursor"), versions.c.summary).where(versions.c.name == name)
        if after:
            query = query.where(versions.c.version < number_cursor(after))
        with self._database.reading() as connection:
            check_model_exists(connection, name)
            return _page_of_versions(connection, query.order_by(versions.c.version.desc()), limit, classifier)

    def delete(self, id: str, force: bool = False, actor: Actor = SERVICE) -> None:
        """Delete a version that no alias points to, and unless `force`, that nothing else needs."""
        name, version, _ = parse_ref(id)
        if version is None:
            raise ApiError.at(422, f"Delete takes a version's ID, as in {name}:1.", field="ref")
        with self._changes.changing() as connection:
            found = find_version(connection, id, versions.c.blob)
            if pointers := _aliases_of(connection, id):
                listed = ", ".join(pointers)
                message = f"An alias points to {id}: {listed}. Move or delete the alias first."
                raise ApiError.at(409, message, code="has_alias")
            if not force:
                _check_unneeded(connection, id)
            connection.execute(delete(versions).where(versions.c.id == id))
            events.record(
                connection, actor.name, "version.deleted", name, {"version": version, "force": force}
            )
            retire_if_orphaned(connection, name)
            if not has_versions(connection, name):
                retire_refreshes(connection, name, version)
                # Otherwise an alert would stay open, and a later model of this name would raise none.
                events.record_drift(connection, actor.name, name, version, columns=[])
        self._files.discard(found.blob)


def find_version(connection: Connection, text: str, *columns: ColumnElement[Any]) -> Row[Any]:
    ref = parse_ref(text)
    query = select(versions.c.id, *columns)
    if ref.alias:
        query = query.join(aliases).where(aliases.c.name == ref.name, aliases.c.alias == ref.alias)
    elif ref.version:
        query = query.where(versions.c.id == text)
    else:
        query = query.where(versions.c.name == ref.name).order_by(versions.c.version.desc()).limit(1)
    if (row := connection.execute(query).first()) is not None:
        return row
    check_model_exists(connection, ref.name)
    absent, listing = (
        (f"alias {ref.alias}", "aliases") if ref.alias else (f"version {ref.version}", "versions")
    )
    raise ApiError.at(
        404, f"The model {ref.name} has no {absent}.", advice=f"See /v1/models/{ref.name}/{listing}."
    )


def check_model_exists(connection: Connection, name: str) -> None:
    if not (is_name(name) and has_versions(connection, name)):
        raise no_such_model(name)


def _insert(
    connection: Connection, name: str, new: NewVersion, file: dict[str, str], actor: Actor
) -> StoredVersion:
    """Give a record the name's next number, and store it with its event."""
    version = _next_version(connection, name)
    identity = {"id": f"{name}:{version}", "name": name, "version": version}
    # The identity comes first in the record, and replaces that of a copy.
    record: Any = {**identity, **new, **identity, "created_at": timestamp(), "created_by": actor.name}
    row = {"classifier": new["classifier"], "summary": _summary(record), "record": record}
    connection.execute(insert(versions), identity | file | row)
    if origin := record.get("origin"):
        events.record(
            connection, actor.name, "version.imported", name, {"version": version, "origin": origin["id"]}
        )
    else:
        events.record(
            connection, actor.name, "version.created", name, {"version": version, "job": file["job_id"]}
        )
    return record


def _check_unneeded(connection: Connection, id: str) -> None:
    """Refuse to delete a version that a rollback would go to, or that logged predictions name."""
    name, version, _ = parse_ref(id)
    moves = alias_events
    earlier = alias_events.alias("earlier")
    same_alias = earlier.c.name == moves.c.name, earlier.c.alias == moves.c.alias
    last_step = select(func.max(earlier.c.step)).where(*same_alias).scalar_subquery()
    steps_to_it = select(earlier.c.step).where(*same_alias, earlier.c.version == version)
    rolling_back = select(moves.c.alias).where(
        moves.c.name == name, moves.c.step == last_step, moves.c.back_step.in_(steps_to_it)
    )
    if alias := connection.scalar(rolling_back):
        need = f"A rollback of {name}@{alias} would go to {id}"
    elif connection.scalar(select(log_segments.c.blob).where(log_segments.c.model == id).limit(1)):
        need = f"Logged predictions name {id}, and their reasons cannot be replayed without it"
    else:
        return
    raise ApiError.at(
        409, f"{need}.", advice="To delete it all the same, add force=true.", code="needs_force"
    )


def _next_version(connection: Connection, name: str) -> int:
    last = version_counters.c.last_version
    counter = update(version_counters).where(version_counters.c.name == name)
    version = connection.scalar(counter.values(last_version=last + 1).returning(last))
    if version is None:
        connection.execute(insert(version_counters), {"name": name, "last_version": 1})
    return version or 1


def _summary(record: Mapping[str, Any]) -> dict[str, object]:
    """Return what lists show of a record: nothing that grows with the columns, classes, folds or grid."""
    summary = {key: value for key, value in scalars_of(record).items() if key != "classes"}
    summary |= {key: record[key] for key in ("params", "tags", "warnings") if key in record}
    validation = record.get("validation")
    summary["validation"] = validation and {
        key: validation[key] for key in _LISTED_SCORES if key in validation
    }
    return summary


def _published_by(connection: Connection, job_id: str) -> Version | None:
    record = connection.scalar(select(versions.c.record).where(versions.c.job_id == job_id))
    return None if record is None else _with_aliases(connection, record)


def _completed(stored: Any) -> Any:
    """Give a record or a summary from before 0.4.0 the fields that it lacks."""
    blanks: dict[str, object] = {"created_by": None, "description": None, "tags": {}}
    return stored | {key: stored.get(key, blank) for key, blank in blanks.items()}


def _with_aliases(connection: Connection, record: StoredVersion) -> Version:
    return _completed(record) | {"aliases": _aliases_of(connection, record["id"])}


def _aliases_of(connection: Connection, id: str) -> list[str]:
    return list(connection.scalars(select(aliases.c.alias).where(aliases.c.model == id).order_by("alias")))


def _page_of_versions(
    connection: Connection, query: Select[Any, Any], limit: int, classifier: str | None
) -> Page[VersionSummary]:
    if classifier:
        query = query.where(versions.c.classifier == classifier if is_name(classifier) else false())
    rows = connection.execute(query.limit(limit + 1)).all()
    releases: dict[str, dict[str, int]] = {row.summary["name"]: {} for row in rows}
    for pointer in connection.execute(select(aliases).where(aliases.c.name.in_(releases)).order_by("alias")):
        releases[pointer.name][pointer.alias] = pointer.version

    def item(row: Row[Any, Any]) -> VersionSummary:
        of_name = releases[row.summary["name"]]
        own = [alias for alias, version in of_name.items() if version == row.summary["version"]]
        return _completed(_summary(row.summary)) | {"aliases": own, "alias_versions": of_name}

    return page(rows, limit, item)
