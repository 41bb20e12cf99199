"""Files that appear whole or not at all."""

import errno
import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedRandom
from pathlib import Path

from service.errors import ApiError

log = logging.getLogger(__name__)

PARTIAL_SUFFIX = ".partial"


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def disk_full() -> ApiError:
    return ApiError(503, "The service's disk is full, so nothing was stored. Free some space and try again.")


@contextmanager
def disk_faults() -> Iterator[None]:
    """Turn the operating system's errors into errors with status 503."""
    try:
        yield
    except OSError as error:
        log.warning("A stored file is unavailable: %s", error)
        if is_disk_full(error):
            raise disk_full() from error
        raise ApiError(503, f"The service's storage is unavailable: {error.strerror}.") from error


@contextmanager
def durable_file(path: Path) -> Iterator[BufferedRandom]:
    """Open a private file for writing, which gets its name only once its content is on the disk."""
    _make_folder(path.parent)
    descriptor, partial = tempfile.mkstemp(PARTIAL_SUFFIX, dir=path.parent)
    try:
        with open(descriptor, "w+b") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        os.replace(partial, path)
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def move_durably(source: Path, target: Path) -> None:
    _make_folder(target.parent)
    with open(shutil.move(source, target), "rb") as file:
        os.fsync(file)
    sync_folder(target.parent)


def sha256_of(file: BufferedIOBase) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """Wait until the folder's list of names is on the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
