"""Blobs in S3. The local folder holds copies of those that this machine has used."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import S3Store

from service.errors import Refusal
from service.store import artifacts
from service.store.blobs import Blobs, DamagedBlob, verify
from service.store.files import disk_faults, durable_file, sha256_of

log = logging.getLogger(__name__)


@contextmanager
def _bucket_faults() -> Iterator[None]:
    try:
        yield
    except BaseError as error:
        log.warning("S3 storage is unavailable: %s", str(error).partition("\n")[0])
        raise Refusal(
            503, "S3 storage is unavailable. Try again; the service's log has the cause."
        ) from error


class BucketBlobs(Blobs):
    is_remote = True

    def __init__(self, url: str, copies: Path) -> None:
        super().__init__(copies)
        # Left without keys, obstore would ask the cloud's metadata address for some.
        if not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
            raise Refusal(
                422,
                "S3 storage needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; "
                "for a server other than Amazon's, set AWS_ENDPOINT_URL too.",
            )
        endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
        with _bucket_faults():
            self._bucket = S3Store.from_url(
                url,
                client_options={
                    "allow_http": endpoint.startswith("http://"),
                    "connect_timeout": "3s",
                    "read_timeout": "20s",
                    "timeout": "1h",
                },
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=5)},
            )

    def put_file(self, key: str, path: Path) -> str:
        with disk_faults(), _bucket_faults(), path.open("rb") as file:
            self._bucket.put(key, path)
            return sha256_of(file)

    def put_state(self, key: str, state: Any) -> str:
        with disk_faults(), _bucket_faults(), durable_file(self._path(key)) as file:
            artifacts.dump(state, file)
            file.seek(0)
            self._bucket.put(key, file)
            return sha256_of(file)

    def local_path(self, key: str, sha256: str) -> Path:
        try:
            path = super().local_path(key, sha256)
        except DamagedBlob:
            return self._download(key, sha256)
        with suppress(OSError):
            os.utime(path)  # marks the copy as in use
        return path

    def exists(self, key: str) -> bool:
        with _bucket_faults():
            try:
                self._bucket.head(key)
            except FileNotFoundError:
                return False
        return True

    def delete(self, key: str) -> None:
        self.remove_local_file(key)
        with _bucket_faults(), suppress(FileNotFoundError):
            self._bucket.delete(key)

    def listing(self, prefix: str = "") -> dict[str, float]:
        with disk_faults(), _bucket_faults():
            found = self._bucket.list(prefix).collect()
        return {entry["path"]: entry["last_modified"].timestamp() for entry in found}

    def _download(self, key: str, sha256: str) -> Path:
        with disk_faults(), _bucket_faults():
            try:
                answer = self._bucket.get(key)
            except FileNotFoundError:
                raise DamagedBlob(key, "is missing") from None
            with durable_file(self._path(key)) as file:
                file.writelines(answer.stream())
                verify(key, file, sha256)
        return self._path(key)
