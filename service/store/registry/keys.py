"""API keys. Only hashes are stored; a secret has 256 random bits, so a fast hash is enough."""

import hashlib
import secrets
from itertools import count
from pathlib import Path
from typing import Any, TypedDict, cast

from sqlalchemy import Connection, Row, insert, select, update

from service.actor import BUILT_IN, COMMAND_LINE, ENVIRONMENT_KEY, SCOPES, SERVICE, Actor
from service.errors import ApiError
from service.store import events
from service.store.database.changes import Changes, Mirror
from service.store.database.connection import Database
from service.store.database.schema import api_keys, registry, timestamp
from service.store.durable_files import disk_faults, durable_file
from service.store.registry.names import check_name

SHOWN = [column for column in api_keys.c if column.name != "sha256"]
ACTIVE = select(api_keys).where(api_keys.c.revoked_at.is_(None))


class KeyRecord(TypedDict):
    id: str
    name: str
    scope: str
    prefix: str | None
    created_at: str
    revoked_at: str | None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()


class Keys:
    def __init__(self, database: Database, changes: Changes) -> None:
        self._database = database
        self._changes = changes
        configured = database.settings.api_key
        self._environment_digest = _digest(configured) if configured else None
        self._active: Mirror[dict[str, Actor]] = Mirror(changes, self._read_active, {})

    def peek(self, secret: str) -> Actor | None:
        """Return the key if that takes no query; else None, and `check` must decide."""
        digest = _digest(secret)
        if digest == self._environment_digest:
            return ENVIRONMENT_KEY
        active = self._active.peek()
        return active.get(digest) if active else None

    def check(self, secret: str) -> Actor | None:
        self._changes.watch()
        digest = _digest(secret)
        if key := self.peek(secret) or self._active.refresh().get(digest):
            return key
        # It may be a moment old, and made on another machine.
        with self._database.reading() as connection:
            row = connection.execute(ACTIVE.where(api_keys.c.sha256 == digest)).first()
        return _actor_of(row) if row else None

    def create(
        self, name: str | None, scope: str, prefix: str | None = None, actor: Actor = COMMAND_LINE
    ) -> tuple[KeyRecord, str]:
        """Return a new key's record, and its secret, which cannot be shown again.

        A name is never given twice, even after its key is revoked, since it stands for an author.
        """
        if scope not in SCOPES:
            raise ApiError.at(422, f"The scope must be one of {', '.join(SCOPES)}.", field="scope")
        if name is not None and not (name.strip() and name.isprintable() and len(name) <= 100):
            raise ApiError.at(422, "A key's name must be 1 to 100 printable characters.", field="name")
        if prefix is not None:
            check_name(prefix, "prefix")
        with self._changes.changing() as connection:
            if name in _names_taken(connection):
                message = f"The name {name!r} is taken. Each key needs its own, even once another is revoked."
                raise ApiError.at(409, message, field="name")
            return _insert(connection, name, scope, prefix, actor)

    def revoke(self, id: str, actor: Actor = COMMAND_LINE) -> KeyRecord:
        with self._changes.changing() as connection:
            row = connection.execute(select(*SHOWN).where(api_keys.c.id == id)).first()
            if row is None:  # not quoted: it may be a secret, given by mistake
                raise ApiError(404, "No key has that ID. `classifyd keys list` shows the IDs.")
            record = _record_of(row)
            if record["revoked_at"] is None:
                record["revoked_at"] = timestamp()
                connection.execute(
                    update(api_keys).where(api_keys.c.id == id), {"revoked_at": record["revoked_at"]}
                )
                _record_event(connection, actor, "key.revoked", record)
        return record

    def ensure_admin_key(self) -> Path | None:
        """On a store's first start without a configured key, write one to a file and return its path."""
        if self._environment_digest:
            return None
        path = self._database.settings.data_dir / "admin.key"
        with self._changes.changing() as connection:
            if connection.scalar(select(registry.c.admin_key_issued)):
                return None
            connection.execute(update(registry).values(admin_key_issued=True))
            _, secret = _insert(connection, None, "admin", None, SERVICE)
            # Before the commit, so that a crash cannot leave a key that nobody holds.
            with disk_faults(), durable_file(path) as file:
                file.write(f"{secret}\n".encode())
        return path

    def _read_active(self) -> dict[str, Actor]:
        with self._database.reading() as connection:
            return {row.sha256: _actor_of(row) for row in connection.execute(ACTIVE)}

    def list(self) -> list[KeyRecord]:
        with self._database.reading() as connection:
            return [_record_of(row) for row in connection.execute(select(*SHOWN).order_by("created_at"))]


def _actor_of(row: Row[Any]) -> Actor:
    return Actor(row.id, row.name, row.scope, row.prefix or "")


def _record_of(row: Row[Any]) -> KeyRecord:
    return cast(KeyRecord, row._asdict())


def _names_taken(connection: Connection) -> set[str]:
    return {*connection.scalars(select(api_keys.c.name)), *(actor.name for actor in BUILT_IN)}


def _free_name(connection: Connection, stem: str) -> str:
    taken = _names_taken(connection)
    numbered = (f"{stem}-{number}" for number in count(2))
    return next(name for name in numbered if name not in taken) if stem in taken else stem


def _insert(
    connection: Connection, name: str | None, scope: str, prefix: str | None, actor: Actor
) -> tuple[KeyRecord, str]:
    secret = f"cfd_{secrets.token_hex(32)}"
    record: KeyRecord = {
        "id": secrets.token_hex(6),
        "name": name or _free_name(connection, f"{prefix or ''}{scope}"),
        "scope": scope,
        "prefix": prefix,
        "created_at": timestamp(),
        "revoked_at": None,
    }
    connection.execute(insert(api_keys), {**record, "sha256": _digest(secret)})
    _record_event(connection, actor, "key.created", record)
    return record, secret


def _record_event(connection: Connection, actor: Actor, action: events.Action, key: KeyRecord) -> None:
    details = {"id": key["id"], "name": key["name"], "scope": key["scope"], "prefix": key["prefix"]}
    events.record(connection, actor.name, action, None, details, key["prefix"] or "")
