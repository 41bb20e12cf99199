"""Blobs in S3. The local folder holds copies of those that this machine has used."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from io import BufferedIOBase
from pathlib import Path
from typing import Any, BinaryIO, cast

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
# Each group of variables is a whole source of credentials. Given none, obstore would fall back on the
# cloud's metadata address, which must be asked only if the operator says so.
_CREDENTIALS = (
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_METADATA_ENDPOINT",),
)


def _error_code(error: Exception) -> str | None:
    """Return S3's own name for the fault, such as ExpiredToken, from the XML that obstore quotes."""
    found = re.search(r"<Code>([\w.]{1,64})</Code>", str(error))
    return found[1] if found else None


def _summary(error: Exception) -> str:
    """Return obstore's message without S3's XML, which can hold a session token."""
    return re.split("[<\n]", str(error))[0]


@contextmanager
def _bucket_faults() -> Iterator[None]:
    """Turn S3's faults into errors with status 503. Only a missing object stays a FileNotFoundError."""
    try:
        yield
    except (BaseError, FileNotFoundError) as error:
        code = _error_code(error)
        if isinstance(error, FileNotFoundError) and code in (None, "NoSuchKey"):
            raise
        log.warning("S3 storage is unavailable (%s): %s", code or "no error code", _summary(error))
        if code == "NoSuchBucket":
            raise _no_bucket() from error
        cause = f"it answered {code}. Try again" if code else "try again"
        raise ApiError(503, f"S3 storage is unavailable: {cause}; the service's log has more.") from error


def _no_bucket() -> ApiError:
    return ApiError(503, "The S3 bucket of CLASSIFYD_STORAGE_URL does not exist (NoSuchBucket). Create it.")


def _open_bucket(url: str, answer_seconds: int) -> S3Store:
    # Compose and Helm pass an unset variable on as an empty one, and obstore would sign with an empty key.
    for name in [name for name, value in os.environ.items() if name.startswith("AWS_") and not value]:
        del os.environ[name]
    if not any(all(map(os.environ.get, names)) for names in _CREDENTIALS):
        sources = "; or ".join(" and ".join(names) for names in _CREDENTIALS)
        message = f"S3 storage needs keys or a role. Set {sources}."
        raise ApiError(422, f"{message} For a server other than Amazon's, set AWS_ENDPOINT_URL too.")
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
        cause = _summary(error)
        raise ApiError(422, f"CLASSIFYD_STORAGE_URL or an AWS_ variable cannot be used: {cause}") from None


class BucketBlobs(Blobs):
    is_remote = True

    def __init__(self, url: str, copies: Path) -> None:
        super().__init__(copies)
        self._bucket = _open_bucket(url, ANSWER_SECONDS)
        self._patient_bucket = _open_bucket(url, LARGE_UPLOAD_SECONDS)

    def put(self, key: str, source: BufferedIOBase) -> str:
        sha256 = sha256_of(source)
        bucket = self._patient_bucket if source.seek(0, os.SEEK_END) > LARGE_UPLOAD_BYTES else self._bucket
        source.seek(0)
        try:
            with _bucket_faults():
                bucket.put(key, cast(BinaryIO, source))
        except FileNotFoundError:
            raise _no_bucket() from None
        return sha256

    def put_state(self, key: str, state: Any) -> str:
        with disk_faults(), durable_file(self._path(key)) as file:
            artifacts.dump(state, file)
            return self.put(key, file)

    def local_path(self, key: str, sha256: str) -> Path:
        try:
            path = super().local_path(key, sha256)
        except DamagedBlob:
            return self._download(key, sha256)
        with suppress(OSError):
            os.utime(path)  # marks the copy as in use
        return path

    def exists(self, key: str) -> bool:
        with suppress(BaseError, FileNotFoundError):
            return bool(self._bucket.head(key))
        with suppress(FileNotFoundError), _bucket_faults():
            self._bucket.get(key)  # the answer to a HEAD has no body, so it cannot say what is wrong
            return True
        return False

    def delete(self, key: str) -> None:
        self.remove_local_file(key)
        with suppress(FileNotFoundError), _bucket_faults():
            self._bucket.delete(key)

    def listing(self, prefix: str = "") -> dict[str, float]:
        with disk_faults(), _bucket_faults():
            found = self._bucket.list(prefix).collect()
        return {entry["path"]: entry["last_modified"].timestamp() for entry in found}

    def _download(self, key: str, sha256: str) -> Path:
        try:
            with _bucket_faults():
                answer = self._bucket.get(key)
        except FileNotFoundError:
            raise DamagedBlob(key, "is missing") from None
        with disk_faults(), _bucket_faults(), durable_file(self._path(key)) as file:
            file.writelines(answer.stream())
            verify(key, file, sha256)
        return self._path(key)
