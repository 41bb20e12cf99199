"""Files that appear whole or not at all."""

import errno
import fcntl
import hashlib
import logging
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BufferedRandom, BufferedReader, FileIO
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
    partial, held = create_held(path.parent, lambda: secrets.token_hex(8) + PARTIAL_SUFFIX)
    try:
        with BufferedRandom(held) as file:
            yield file
            file.flush()
            os.fsync(file)
            os.replace(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def create_held(folder: Path, name: Callable[[], str]) -> tuple[Path, FileIO]:
    """Create a private file under a fresh name, locked until it is closed or this process dies."""
    folder.mkdir(mode=0o700, exist_ok=True)
    while True:
        path = folder / name()
        file = FileIO(os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), "r+")
        fcntl.flock(file, fcntl.LOCK_EX)
        if os.fstat(file.fileno()).st_nlink:  # else it was taken for abandoned before it was locked
            return path, file
        file.close()


@contextmanager
def taken_if_free(path: Path) -> Iterator[BufferedReader | None]:
    """Lock a file that `create_held` made, and give it open. Give None if it is still held, or gone."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("rb"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_free = path.exists()
        except (FileNotFoundError, BlockingIOError):
            is_free = False
        yield file if is_free else None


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
