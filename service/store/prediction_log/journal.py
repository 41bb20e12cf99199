"""Journals: the local files that answers are appended to, and their sealing into segments.

A process holds a lock on each journal that it writes. Whoever can take that lock knows that the journal is
closed or its writer dead, and seals it. The transaction that registers its segments also notes the journal's
name, so a crash before the file is deleted cannot log its rows twice.
"""

import atexit
import fcntl
import logging
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import pyarrow as pa

from service import metrics
from service.children import start_thread
from service.errors import ApiError
from service.store.database.changes import Mirror
from service.store.durable_files import disk_faults, sync_folder
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import LogSettings, now
from service.store.prediction_log.records import Answered, encoded, tables_of
from service.store.store import Store

log = logging.getLogger(__name__)

SUFFIX = ".journal"
_SCRATCH_SUFFIX = ".scratch"  # of a journal whose call has not been answered yet
OPEN_SECONDS = 3  # then a journal is closed and sealed
_SYNC_SECONDS, _TICK_SECONDS, _RETRY_SECONDS = 0.8, 0.05, 1
_CATCH_UP_SECONDS = 10


def journals_dir(store: Store) -> Path:
    return store.settings.data_dir / "journals"


def _create_locked(store: Store, prefix: str, suffix: str) -> tuple[Path, IO[bytes]]:
    """Create a file among the journals. Its lock lasts until it is closed or its process dies."""
    journals_dir(store).mkdir(mode=0o700, exist_ok=True)
    while True:
        path = journals_dir(store) / f"{prefix}.{secrets.token_hex(8)}{suffix}"
        file = open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600), "r+b", buffering=0)  # noqa: SIM115
        fcntl.flock(file, fcntl.LOCK_EX)
        if os.fstat(file.fileno()).st_nlink:  # else it was taken for abandoned before it was locked
            return path, file
        file.close()


class _File:
    """A journal that is being written. It is named NAME.TIME.TOKEN, and no row is older than that time."""

    def __init__(self, store: Store, name: str, suffix: str) -> None:
        self.created_at = self.synced_at = now()
        self.stamp = store.changes.stamp[0]
        self.path, self.file = _create_locked(store, f"{name}.{self.created_at}", suffix)
        self._size = 0
        self._models: set[str] = set()

    def append(self, batch: Answered, time: int) -> None:
        """Write a batch as one record. If that fails, the next record overwrites the incomplete one."""
        model = batch.layout.model
        content, size = encoded(batch, max(time, self.created_at), model not in self._models), self._size
        while (written := os.pwrite(self.file.fileno(), content, size)) < len(content):
            content, size = content[written:], size + written
        self._size = size + written
        self._models.add(model)

    def sync(self) -> None:
        self.synced_at = now()
        os.fsync(self.file.fileno())
        sync_folder(self.path.parent)


class Journal:
    """A web worker's way into the log. One thread syncs and closes its journals, and another seals them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._settings: Mirror[dict[str, LogSettings] | None] = Mirror(
            store.changes, self._read_settings, None
        )
        self._files: dict[str, _File] = {}
        self._lock = threading.Lock()
        self._has_files, self._has_closed = threading.Event(), threading.Event()
        self._stopped = False
        store.changes.watch()
        start_thread(self._keep_syncing)
        start_thread(self._keep_sealing)
        atexit.register(self.close)

    def is_current(self) -> bool:
        """Return whether `settings` would answer from memory."""
        return self._settings.peek() is not None

    def settings(self, name: str) -> LogSettings | None:
        """Return the name's settings if its log is on."""
        if (by_name := self._settings.refresh()) is None:
            raise ApiError(503, "The database is unavailable. Try again shortly.")
        return by_name.get(name)

    def recording(self, settings: LogSettings) -> "Recording":
        return Recording(self, self._store, settings)

    def append(self, name: str, batch: Answered) -> None:
        """Add a batch to the name's shared journal. From now on it survives the death of this process."""
        with self._lock:
            if (file := self._files.get(name)) is None:
                file = self._files[name] = _File(self._store, name, SUFFIX)
                self._has_files.set()
            file.append(batch, now())

    def close(self) -> None:
        """Seal what is open, since a machine that stops may never start again."""
        atexit.unregister(self.close)
        self._stopped = True
        if self._close_files(lambda _: True):
            with suppress(ApiError):
                seal_closed(self._store)

    def _read_settings(self) -> dict[str, LogSettings]:
        return {name: settings for name, settings in self._store.log.all_settings().items() if settings.is_on}

    def _keep_syncing(self) -> None:
        while self._has_files.wait() and not self._stopped:
            time.sleep(_TICK_SECONDS)
            # Any change to the registry closes the journals, which is how a reader asks for their rows.
            old, stamp = now() - OPEN_SECONDS * 1e6, self._store.changes.stamp[0]
            if self._close_files(lambda file: file.created_at < old or file.stamp != stamp):  # noqa: B023
                self._has_closed.set()
            for file in list(self._files.values()):
                if file.synced_at < now() - _SYNC_SECONDS * 1e6:
                    _try_to_sync(file)

    def _close_files(self, is_due: Callable[[_File], bool]) -> bool:
        with self._lock:
            due = [self._files.pop(name) for name, file in list(self._files.items()) if is_due(file)]
            if not self._files:
                self._has_files.clear()
        for file in due:
            with file.file:
                _try_to_sync(file)
        return bool(due)

    def _keep_sealing(self) -> None:
        while not self._stopped:
            self._has_closed.clear()
            with suppress(ApiError):  # an outage, which the store has logged
                seal_closed(self._store)
            self._has_closed.wait(_RETRY_SECONDS)


class Recording:
    """One call's way into the log: `add` each batch, then `commit` just before replying, or else `abort`.

    As a context manager it does either by itself. A single batch waits in memory and costs one write. Several
    go to a file of their own, which becomes a journal only at the commit.
    """

    __slots__ = ("_failure", "_file", "_first", "_journal", "_rows", "_settings", "_store")

    def __init__(self, journal: Journal, store: Store, settings: LogSettings) -> None:
        self._journal, self._store, self._settings = journal, store, settings
        self._first: Answered | None = None
        self._file: _File | None = None
        self._failure: OSError | None = None
        self._rows = 0

    def add(self, batch: Answered) -> None:
        self._rows += len(batch.predictions)
        if self._failure or not len(batch.predictions):
            return
        if self._first is None:
            self._first = batch
            return
        try:
            if self._file is None:
                self._file = _File(self._store, self._settings.name, _SCRATCH_SUFFIX)
                self._file.append(self._first, self._file.created_at)
            self._file.append(batch, self._file.created_at)
        except OSError as error:
            self._fail(error)

    def commit(self) -> None:
        try:
            if self._file:
                os.fsync(self._file.file.fileno())
                self._file.path.rename(self._file.path.with_suffix(SUFFIX))
                _try_to_sync(self._file)
                self._file.file.close()
                self._file = None
            elif self._first:
                self._journal.append(self._settings.name, self._first)
        except OSError as error:
            self._fail(error)
        if self._failure:
            metrics.count_unlogged(self._settings.name, self._rows)

    def abort(self) -> None:
        file, self._file, self._first = self._file, None, None
        if file:
            with file.file:
                file.path.unlink(missing_ok=True)

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        (self.abort if error_type else self.commit)()

    def _fail(self, error: OSError) -> None:
        self.abort()
        self._failure = error
        if self._settings.on_failure != "answer":
            cause = f"The prediction log of {self._settings.name} cannot be written: {error.strerror}."
            raise ApiError.at(503, f"{cause} No answer is given without it.") from error


def _try_to_sync(file: _File) -> None:
    with suppress(ApiError, ValueError), disk_faults():  # ValueError: it has just been closed
        file.sync()


def seal_closed(store: Store, name: str = "*") -> None:
    """Seal this machine's closed and abandoned journals, and delete abandoned scratch files."""
    for path in sorted(journals_dir(store).glob(f"{name}.*")):
        with disk_faults(), suppress(FileNotFoundError, BlockingIOError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if path.suffix == _SCRATCH_SUFFIX:
                path.unlink()
            elif path.suffix == SUFFIX and path.exists():
                try:
                    _seal(store, path, file)
                except ApiError:
                    raise
                except Exception:  # it stays, and must not hold up the others
                    log.exception("The journal %s cannot be sealed.", path.name)


def _seal(store: Store, path: Path, file: IO[bytes]) -> None:
    name, created_at, token = path.stem.split(".")

    def tables() -> Iterator[pa.Table]:
        file.seek(0)
        # Serials order the rows of one time. Random high bits keep different journals' apart.
        return tables_of(file, first_serial=int(token, 16) >> 25 << 24)

    segments.add(store, name, "predictions", path.stem, int(created_at), tables)
    with disk_faults():
        path.unlink()
        sync_folder(path.parent)
    store.log.forget_source(path.stem)


def ask_to_seal(store: Store) -> None:
    """Have every process of every machine close and seal its journals, as any change to the registry does."""
    with store.changes.changing():
        pass


def catch_up(store: Store, name: str = "*") -> None:
    """Wait until all that this machine has answered so far is in segments. Raise a 503 if it cannot be."""
    waiting = list(journals_dir(store).glob(f"{name}.*{SUFFIX}"))
    if waiting:
        ask_to_seal(store)
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    while any(path.exists() for path in waiting):
        if time.monotonic() > deadline:
            raise ApiError(503, "The prediction log is still storing its latest answers. Try again shortly.")
        time.sleep(_TICK_SECONDS / 2)
        seal_closed(store, name)
