"""Aliases: movable names for versions, each with the history of its moves."""

from collections.abc import Mapping, Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, TypedDict

from sqlalchemy import ColumnElement, Connection, Row, Table, and_, delete, insert, select

from service.errors import ApiError
from service.store import events
from service.store.database.changes import Changes
from service.store.database.connection import Database
from service.store.database.schema import alias_events, aliases, timestamp, versions
from service.store.registry.names import check_name, is_name
from service.store.registry.versions import check_model_exists, find_version

if TYPE_CHECKING:
    from service.store.registry.records import StoredVersion

UNSET = ...
HISTORY_SHOWN = 1000
_MOST_COLUMNS_LISTED = 20
_EVENTS: dict[str, events.Action] = {
    "set": "alias.set",
    "rollback": "alias.rolled_back",
    "delete": "alias.deleted",
}


class AliasMove(TypedDict):
    version: Annotated[int | None, "null where the alias was removed."]
    action: Literal["set", "rollback", "delete"]
    key: Annotated[str, "The name of the key that moved it."]
    at: str
    comment: NotRequired[str]


class AliasSummary(TypedDict):
    name: str
    alias: str
    version: int  # None, as is `model`, in what `ever_set` says of a removed alias
    model: str


class Alias(AliasSummary):
    previous: Annotated[int | None, "The version that a rollback would go to, if any."]
    history: Annotated[list[AliasMove], "Which version was live when, newest first."]


class Aliases:
    def __init__(self, database: Database, changes: Changes) -> None:
        self._database = database
        self._changes = changes

    def set(
        self,
        name: str,
        alias: str,
        version: int,
        key_name: str,
        expect: int | EllipsisType | None = UNSET,
        force: bool = False,
        comment: str | None = None,
    ) -> Alias:
        """Point an alias at a version that can stand in for its current one, or with `force` at any.

        With `expect`, do so only if that is the alias's version now. None expects no such alias.
        """
        check_name(alias, "alias")
        with self._changes.changing() as connection:
            check_model_exists(connection, name)
            new = find_version(connection, f"{name}:{version}", versions.c.record)
            last = _last_event(connection, name, alias)
            current = last.version if last else None
            if expect is not UNSET:
                _check_expected(name, alias, current, expect)
            if version != current:
                if current and not force:
                    old = find_version(connection, f"{name}:{current}", versions.c.record)
                    check_stands_in(new.record, old.record)
                back_step = last.step if last and current else None
                _move(connection, name, alias, "set", version, back_step, key_name, comment)
            return _describe(connection, name, alias)

    def rollback(
        self, name: str, alias: str, expect: int, key_name: str, comment: str | None = None
    ) -> Alias:
        """Undo the latest move not yet undone, so that repeated rollbacks walk back through the history."""
        with self._changes.changing() as connection:
            last = _live_event(connection, name, alias)
            _check_expected(name, alias, last.version, expect)
            if last.back_step is None:
                raise ApiError(409, f"{name}@{alias} has no earlier version to go back to.")
            target = _rollback_target(connection, last)
            if target.model is None:
                message = (
                    f"The earlier version, {name}:{target.version}, was deleted. Set the alias to another."
                )
                raise ApiError(409, message)
            _move(connection, name, alias, "rollback", target.version, target.back_step, key_name, comment)
            return _describe(connection, name, alias)

    def delete(
        self, name: str, alias: str, key_name: str, expect: int | None = None, comment: str | None = None
    ) -> None:
        with self._changes.changing() as connection:
            last = _live_event(connection, name, alias)
            _check_expected(name, alias, last.version, expect or last.version)
            _move(connection, name, alias, "delete", None, None, key_name, comment)

    def get(self, name: str, alias: str) -> Alias:
        with self._database.reading() as connection:
            _live_event(connection, name, alias)
            return _describe(connection, name, alias)

    def position(self, name: str, alias: str) -> tuple[int | None, int]:
        """Return an alias's version, or None if there is no such alias, and how often it has been moved."""
        with self._database.reading() as connection:
            last = _last_event(connection, name, alias)
        return (last.version, last.step) if last else (None, 0)

    def history(self, name: str, alias: str) -> Sequence[AliasMove]:
        """Return an alias's moves, newest first, even if it has been removed."""
        with self._database.reading() as connection:
            if not (is_name(name) and is_name(alias) and _last_event(connection, name, alias)):
                _live_event(connection, name, alias)  # raises the 404
            return _describe(connection, name, alias)["history"]

    def ever_set(self, name: str, limit: int) -> Sequence[Alias]:
        """Describe a name's live aliases, and then its removed ones, whose version is None."""
        with self._database.reading() as connection:
            live = set(connection.scalars(select(aliases.c.alias).where(aliases.c.name == name)))
            every = connection.scalars(
                select(alias_events.c.alias).where(alias_events.c.name == name).distinct()
            )
            ordered = sorted(every, key=lambda alias: (alias not in live, alias))
            return [_describe(connection, name, alias) for alias in ordered[:limit]]

    def list(self, name: str) -> list[AliasSummary]:
        with self._database.reading() as connection:
            check_model_exists(connection, name)
            rows = connection.execute(select(aliases).where(aliases.c.name == name).order_by("alias"))
            return [
                {"name": name, "alias": row.alias, "version": row.version, "model": row.model} for row in rows
            ]


def move_from(
    connection: Connection, name: str, alias: str, step: int, version: int, key_name: str, comment: str
) -> bool:
    """Point an alias at a version, unless it has been moved since this step of its `position`."""
    last = _last_event(connection, name, alias)
    if last is None or last.step != step:
        return False
    _move(connection, name, alias, "set", version, step, key_name, comment)
    return True


def stand_in_differences(new: "StoredVersion", old: "StoredVersion") -> list[str]:
    """Say why the callers of the old version could not use the new, or how its answers differ in meaning."""
    known = {feature["name"] for feature in old.get("features", ())}
    added = [feature["name"] for feature in new.get("features", ()) if feature["name"] not in known]
    differences = [f"it needs the column {name!r:.80}" for name in added[:_MOST_COLUMNS_LISTED]]
    differences += _other_vectors(new, old)[:_MOST_COLUMNS_LISTED]
    differences += [
        f"its {key} would change from {old.get(key)!r:.200} to {new.get(key)!r:.200}"
        for key in ("target", "classes", "positive")
        # As text, since callers can tell true from 1. Labels sent apart from the table name no target.
        if repr(new.get(key)) != repr(old.get(key)) and (key != "target" or (new.get(key) and old.get(key)))
    ]
    return differences + _lost_decision(new.get("recipe", {}), old.get("recipe", {}))


def check_stands_in(new: "StoredVersion", old: "StoredVersion") -> None:
    """Refuse a version that cannot stand in for another."""
    if differences := stand_in_differences(new, old):
        raise ApiError(
            409,
            f"{new['id']} cannot stand in for {old['id']}: {'; '.join(differences)}. "
            'To move the alias all the same, send "force": true.',
            [{"field": "version", "message": f"{text[0].upper()}{text[1:]}."} for text in differences],
            code="needs_force",
        )


def _other_vectors(new: "StoredVersion", old: "StoredVersion") -> list[str]:
    """Say which of the old version's columns the new one needs as a vector of another length, or as none."""
    lengths = {feature["name"]: feature.get("length") for feature in old.get("features", ())}
    differences = []
    for feature in new.get("features", ()):
        length = feature.get("length")
        if lengths.get(feature["name"], length) != length:
            needed = f"a vector of {length:,} numbers" if length else f"a {feature['type']}"
            differences.append(f"it needs {needed} in the column {feature['name']!r:.80}")
    return differences


def _lost_decision(new: Mapping[str, Any], old: Mapping[str, Any]) -> list[str]:
    """Say what the old recipe asked of its labels and the new one does not: a goal, a threshold or costs."""
    goal, kept = old.get("threshold"), new.get("threshold")
    if isinstance(goal, dict):
        [(metric, wanted)] = goal.items()
        offered = kept.get(metric, 0) if isinstance(kept, dict) else 0
        is_kept = offered == wanted if metric == "share" else offered >= wanted
        return [] if is_kept else [f"it was not trained for a {metric} of {wanted:g}"]
    if kept is not None or "costs" in new:  # another deliberate choice
        return []
    if "costs" in old:
        return ["it was trained without the costs of errors"]
    return [] if goal in (None, 0.5) else [f"it was trained without the threshold of {goal:g}"]


def _is(table: Table, name: str, alias: str) -> ColumnElement[bool]:
    return and_(table.c.name == name, table.c.alias == alias)


def _events(connection: Connection, name: str, alias: str, limit: int) -> list[Row[Any]]:
    query = select(alias_events).where(_is(alias_events, name, alias)).order_by(alias_events.c.step.desc())
    return list(connection.execute(query.limit(limit)))


def _last_event(connection: Connection, name: str, alias: str) -> Row[Any] | None:
    return next(iter(_events(connection, name, alias, 1)), None)


def _live_event(connection: Connection, name: str, alias: str) -> Row[Any]:
    check_model_exists(connection, name)
    last = _last_event(connection, name, alias) if is_name(alias) else None
    if last is None or last.version is None:
        see = f"/v1/models/{name}/aliases" + (f"/{alias}/history" if last else "")
        raise ApiError.at(404, f"The model {name} has no alias {alias[:140]!r}.", advice=f"See {see}.")
    return last


def _rollback_target(connection: Connection, last: Row[Any]) -> Row[Any]:
    """Return the event that a rollback from this one repeats. Its `model` is None if that was deleted."""
    its_version = and_(versions.c.name == alias_events.c.name, versions.c.version == alias_events.c.version)
    query = select(alias_events, versions.c.id.label("model")).outerjoin(versions, its_version)
    its_step = _is(alias_events, last.name, last.alias), alias_events.c.step == last.back_step
    return connection.execute(query.where(*its_step)).one()


def _check_expected(name: str, alias: str, current: int | None, expect: object) -> None:
    if current != expect:
        found = "does not exist" if current is None else f"points to version {current}"
        wanted = "no such alias" if expect is None else f"version {expect}"
        message = f"{name}@{alias} {found}, but the request expected {wanted}."
        raise ApiError.at(409, message, field="expect", code="alias_moved", facts={"current": current})


def _move(
    connection: Connection,
    name: str,
    alias: str,
    action: str,
    version: int | None,
    back_step: int | None,
    key_name: str,
    comment: str | None,
) -> None:
    pointer = {"name": name, "alias": alias, "version": version}
    connection.execute(delete(aliases).where(_is(aliases, name, alias)))
    if version is not None:
        connection.execute(insert(aliases), pointer | {"model": f"{name}:{version}"})
    last = _last_event(connection, name, alias)
    step = {"step": last.step + 1 if last else 1, "action": action, "back_step": back_step}
    author = {"key_name": key_name, "comment": comment, "created_at": timestamp()}
    connection.execute(insert(alias_events), {**pointer, **step, **author})
    details = {
        "alias": alias,
        "version": version,
        "previous": last.version if last else None,
        "comment": comment,
    }
    events.record(connection, key_name, _EVENTS[action], name, details)


def _move_of(row: Row[Any]) -> AliasMove:
    move: AliasMove = {
        "version": row.version,
        "action": row.action,
        "key": row.key_name,
        "at": row.created_at,
    }
    if row.comment:
        move["comment"] = row.comment
    return move


def _describe(connection: Connection, name: str, alias: str) -> Alias:
    moves = _events(connection, name, alias, HISTORY_SHOWN)
    version = moves[0].version
    target = moves[0].back_step and _rollback_target(connection, moves[0])
    return {
        "name": name,
        "alias": alias,
        "version": version,
        "model": version and f"{name}:{version}",
        "previous": target.version if target and target.model else None,
        "history": [_move_of(move) for move in moves],
    }
