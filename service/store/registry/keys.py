"""API keys. Only hashes are stored; a secret has 256 random bits, so a fast hash is enough."""

import hashlib
import secrets
from pathlib import Path

from sqlalchemy import Connection, func, insert, select, update

from service.actor import SCOPES, Actor
from service.errors import ApiError
from service.store.database.changes import Changes, Mirror
from service.store.database.connection import Database
from service.store.database.pages import Record
from service.store.database.schema import api_keys, registry, timestamp
from service.store.durable_files import disk_faults, durable_file

SHOWN = [column for column in api_keys.c if column.name != "sha256"]
ACTIVE = select(api_keys).where(api_keys.c.revoked_at.is_(None))


ENVIRONMENT_KEY = Actor("environment", "CLASSIFYD_API_KEY", "admin")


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
        return Actor(row.id, row.name, row.scope) if row else None

    def create(self, name: str, scope: str) -> tuple[Record, str]:
        """Return a new key's record, and its secret, which cannot be shown again."""
        if scope not in SCOPES:
            raise ApiError.at(422, f"The scope must be one of {', '.join(SCOPES)}.", field="scope")
        if not (name.strip() and name.isprintable() and len(name) <= 100):
            raise ApiError.at(422, "A key's name must be 1 to 100 printable characters.", field="name")
        with self._changes.changing() as connection:
            return _insert(connection, name, scope)

    def revoke(self, id: str) -> Record:
        revoked = update(api_keys).values(revoked_at=func.coalesce(api_keys.c.revoked_at, timestamp()))
        with self._changes.changing() as connection:
            row = connection.execute(revoked.where(api_keys.c.id == id).returning(*SHOWN)).first()
        if row is None:  # not quoted: it may be a secret, given by mistake
            raise ApiError(404, "No key has that ID. `classifyd keys list` shows the IDs.")
        return row._asdict()

    def ensure_admin_key(self) -> Path | None:
        """On a store's first start without a configured key, write one to a file and return its path."""
        if self._environment_digest:
            return None
        path = self._database.settings.data_dir / "admin.key"
        with self._changes.changing() as connection:
            if connection.scalar(select(registry.c.admin_key_issued)):
                return None
            connection.execute(update(registry).values(admin_key_issued=True))
            _, secret = _insert(connection, "admin", "admin")
            # Before the commit, so that a crash cannot leave a key that nobody holds.
            with disk_faults(), durable_file(path) as file:
                file.write(f"{secret}\n".encode())
        return path

    def _read_active(self) -> dict[str, Actor]:
        with self._database.reading() as connection:
            return {row.sha256: Actor(row.id, row.name, row.scope) for row in connection.execute(ACTIVE)}

    def list(self) -> list[Record]:
        with self._database.reading() as connection:
            return [row._asdict() for row in connection.execute(select(*SHOWN).order_by("created_at"))]


def _insert(connection: Connection, name: str, scope: str) -> tuple[Record, str]:
    secret = f"cfd_{secrets.token_hex(32)}"
    record = {
        "id": secrets.token_hex(6),
        "name": name,
        "scope": scope,
        "created_at": timestamp(),
        "revoked_at": None,
    }
    connection.execute(insert(api_keys), record | {"sha256": _digest(secret)})
    return record, secret
