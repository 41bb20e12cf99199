"""Checksummed files under keys such as `models/1f3a.joblib`, in a folder. `bucket` puts S3 behind it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from service.errors import ApiError
from service.store.blobs import artifacts
from service.store.durable_files import disk_faults, durable_file, sha256_of


class DamagedBlob(ApiError):
    def __init__(self, key: str, fault: str) -> None:
        super().__init__(
            503, f"The stored file {key} {fault}. Restore it from a backup, or train or upload again."
        )
        self.key = key


def verify(key: str, file: BufferedIOBase, sha256: str) -> None:
    if sha256_of(file) != sha256:
        raise DamagedBlob(key, "is corrupt or was replaced: its checksum does not match")


class Blobs:
    """Files in a folder. They are written here and not by obstore, which does not fsync."""

    is_remote = False

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def put(self, key: str, source: BufferedIOBase) -> str:
        """Store all of an open file, and return its SHA-256."""
        with disk_faults(), durable_file(self._path(key)) as file:
            source.seek(0)
            shutil.copyfileobj(source, file, 1 << 20)
            return sha256_of(file)

    def put_file(self, key: str, path: Path) -> str:
        with disk_faults(), path.open("rb") as source:
            return self.put(key, source)

    def put_state(self, key: str, state: Any) -> str:
        with disk_faults(), durable_file(self._path(key)) as file:
            artifacts.dump(state, file)
            return sha256_of(file)

    def local_path(self, key: str, sha256: str) -> Path:
        """Return the blob as a file on this machine, after verifying its checksum."""
        path = self._path(key)
        with disk_faults():
            try:
                with path.open("rb") as file:
                    verify(key, file, sha256)
            except FileNotFoundError:
                raise DamagedBlob(key, "is missing") from None
        return path

    def load_state(self, key: str, sha256: str) -> Any:
        with disk_faults():
            with suppress(FileNotFoundError):  # removed since it was verified: a copy is fetched again
                return artifacts.load(self.local_path(key, sha256))
            return artifacts.load(self.local_path(key, sha256))

    def exists(self, key: str) -> bool:
        with disk_faults():
            return self._path(key).exists()

    def delete(self, key: str) -> None:
        self.remove_local_file(key)

    def remove_local_file(self, key: str) -> None:
        path = self._path(key)
        with disk_faults():
            path.unlink(missing_ok=True)
        if key.count("/") > 1:  # a job's own folder goes with its last file
            with suppress(OSError):
                path.parent.rmdir()

    def listing(self, prefix: str = "") -> dict[str, float]:
        """Return when each blob in the folder `prefix` was written, in seconds since the epoch."""
        return dict(self.local_files(prefix))

    def local_files(self, prefix: str = "") -> Iterator[tuple[str, float]]:
        for folder, _, names in os.walk(self.folder / prefix):
            for name in names:
                path = Path(folder, name)
                try:
                    yield path.relative_to(self.folder).as_posix(), path.stat().st_mtime
                except FileNotFoundError:
                    continue

    def _path(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):
            raise DamagedBlob(key, "lies outside the storage folder")
        return self.folder / key
