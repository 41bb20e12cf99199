"""Files that appear whole or not at all."""

import errno
import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BufferedIOBase, BufferedRandom
from pathlib import Path

from service.errors import ApiError

log = logging.getLogger(__name__)

PARTIAL_SUFFIX = ".partial"


@contextmanager
def disk_faults() -> Iterator[None]:
    """Turns the operating system's errors into refusals with status 503."""
    try:
        yield
    except OSError as error:
        log.warning("A stored file is unavailable: %s", error)
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise ApiError(503, "The service's disk is full. Free some space, then try again.") from error
        raise ApiError(503, f"The service's storage is unavailable: {error.strerror}.") from error


@contextmanager
def durable_file(path: Path) -> Iterator[BufferedRandom]:
    """A file for its owner's eyes only, which takes its name once its content is on the disk."""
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
    _sync_folder(path.parent)


def sha256_of(file: BufferedIOBase) -> str:
    file.seek(0)
    return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_while_syncing(file: BufferedRandom) -> str:
    """Of a `durable_file`. The disk takes about as long as the hash, so the two may as well overlap."""
    file.flush()
    with ThreadPoolExecutor(1) as disk:
        synced = disk.submit(os.fsync, file.fileno())
        sha256 = sha256_of(file)
        synced.result()  # a failure is reported to one fsync only
    return sha256


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
