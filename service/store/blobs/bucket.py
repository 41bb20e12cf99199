"""Blobs in S3. The local folder holds copies of those that this machine has used."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from io import BufferedRandom, BufferedReader
from pathlib import Path
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import S3Store

from service.errors import ApiError
from service.settings import MB
from service.store.blobs import artifacts
from service.store.blobs.folder import Blobs, DamagedBlob, verify
from service.store.durable_files import disk_faults, durable_file, sha256_of

log = logging.getLogger(__name__)

ANSWER_SECONDS = 20
# obstore's wait for an answer includes the sending of the request, and it sends up to 60 MB at once.
LARGE_UPLOAD_SECONDS = 600
LARGE_UPLOAD_BYTES = 1 * MB
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")  # the first wins


def _first_line(error: BaseError) -> str:
    return str(error).partition("\n")[0]


@contextmanager
def _bucket_faults() -> Iterator[None]:
    try:
        yield
    except BaseError as error:
        log.warning("S3 storage is unavailable: %s", _first_line(error))
        raise ApiError(
            503, "S3 storage is unavailable. Try again; the service's log has the cause."
        ) from error


def _open_bucket(url: str, answer_seconds: int) -> S3Store:
    # Left without keys, obstore would ask the cloud's metadata address for some.
    if not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
        raise ApiError(
            422,
            "S3 storage needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; "
            "for a server other than Amazon's, set AWS_ENDPOINT_URL too.",
        )
    variable = next((name for name in _ENDPOINT_VARIABLES if name in os.environ), None)
    scheme = os.environ[variable].partition("://")[0].lower() if variable else "https"
    if scheme not in ("http", "https"):  # obstore would panic at its first request
        raise ApiError(422, f"{variable} must start with https:// or http://. For Amazon's S3, unset it.")
    try:
        return S3Store.from_url(
            url,
            disable_bulk_delete=True,  # which some S3 servers lack, and obstore would use even for one file
            client_options={
                "allow_http": scheme == "http",
                "connect_timeout": "3s",
                "read_timeout": timedelta(seconds=answer_seconds),
                "timeout": "1h",
            },
            retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=5)},
        )
    except BaseError as error:
        cause = _first_line(error)
        raise ApiError(422, f"CLASSIFYD_STORAGE_URL or an AWS_ variable cannot be used: {cause}") from None


class BucketBlobs(Blobs):
    is_remote = True

    def __init__(self, url: str, copies: Path) -> None:
        super().__init__(copies)
        self._bucket = _open_bucket(url, ANSWER_SECONDS)
        self._patient_bucket = _open_bucket(url, LARGE_UPLOAD_SECONDS)

    def put_file(self, key: str, path: Path) -> str:
        with disk_faults(), path.open("rb") as file:
            return self._upload(key, file)

    def put_state(self, key: str, state: Any) -> str:
        with disk_faults(), durable_file(self._path(key)) as file:
            artifacts.dump(state, file)
            return self._upload(key, file)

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

    def _upload(self, key: str, file: BufferedReader | BufferedRandom) -> str:
        sha256 = sha256_of(file)
        bucket = self._patient_bucket if file.tell() > LARGE_UPLOAD_BYTES else self._bucket
        file.seek(0)
        with _bucket_faults():
            try:
                bucket.put(key, file)
            except FileNotFoundError:
                raise ApiError(
                    503, "The S3 bucket of CLASSIFYD_STORAGE_URL does not exist. Create it."
                ) from None
        return sha256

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
