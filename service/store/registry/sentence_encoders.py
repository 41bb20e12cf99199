"""The weights of sentence encoders. Each is stored once, under its checksum, for all versions that use it."""

from io import BufferedIOBase
from pathlib import Path

from sqlalchemy import insert, select

from service.errors import ApiError
from service.store.blobs.folder import Blobs
from service.store.database.connection import Database
from service.store.database.schema import sentence_encoders, timestamp
from service.store.durable_files import sha256_of
from service.store.housekeeping import Housekeeping


class SentenceEncoders:
    def __init__(self, database: Database, blobs: Blobs, files: Housekeeping) -> None:
        self._database = database
        self._blobs = blobs
        self._files = files

    def add(self, file: BufferedIOBase, name: str) -> str:
        """Store an encoder's archive unless it is there already, and return its checksum."""
        sha256 = sha256_of(file)
        find = select(sentence_encoders.c.blob).where(sentence_encoders.c.sha256 == sha256)
        with self._database.reading() as connection:
            if connection.scalar(find):
                return sha256
        key = self._files.new_key("encoders", ".zip")
        self._blobs.put(key, file)
        with self._files.registering(key, announce=False) as connection:
            if connection.scalar(find) is None:
                row = {"sha256": sha256, "blob": key, "name": name, "created_at": timestamp()}
                connection.execute(insert(sentence_encoders), row)
                return sha256
        self._files.discard(key)  # another job stored the same one meanwhile
        return sha256

    def first_named(self, name: str) -> str | None:
        """Return the checksum of the first encoder that was stored under a name."""
        query = select(sentence_encoders.c.sha256).where(sentence_encoders.c.name == name)
        with self._database.reading() as connection:
            return connection.scalar(query.order_by(sentence_encoders.c.created_at).limit(1))

    def local_path(self, sha256: str) -> Path:
        """Return an encoder's archive as a file on this machine, after verifying its checksum."""
        query = select(sentence_encoders.c.blob).where(sentence_encoders.c.sha256 == sha256)
        with self._database.reading() as connection:
            key = connection.scalar(query)
        if key is None:
            raise ApiError(
                503, f"The sentence encoder {sha256} is not in the store. Restore it from a backup."
            )
        return self._blobs.local_path(key, sha256)
