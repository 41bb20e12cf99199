"""Journals: the local files that a web worker appends its answers to, before it sends them."""

import logging
import os
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from service import metrics
from service.children import start_thread
from service.errors import ApiError
from service.store.database.changes import Mirror
from service.store.durable_files import create_held, sync_folder
from service.store.prediction_log.catalogue import LogSettings, now
from service.store.prediction_log.journal_format import encoded
from service.store.prediction_log.records import Answered
from service.store.prediction_log.sealing import SCRATCH_SUFFIX, SUFFIX, seal_closed
from service.store.store import Store

log = logging.getLogger(__name__)

OPEN_SECONDS = 3  # then a journal is closed and sealed
_SYNC_SECONDS = 0.8
_TICK_SECONDS = 0.05
_RETRY_SECONDS = 1


class _File:
    """A journal that is being written, under one state of the log's settings."""

    def __init__(self, store: Store, settings: LogSettings, revision: int, suffix: str) -> None:
        self.created_at = self.synced_at = now()
        self.stamp = store.changes.stamp[0]
        self.path, self.file = create_held(
            store.settings.journals_dir,
            lambda: f"{settings.name}.{self.created_at}.{secrets.token_hex(8)}.{revision}{suffix}",
        )
        self._id_column = settings.id
        self._size = 0
        self._models: set[str] = set()

    def append(self, batch: Answered, time: int, must_sync: bool = False) -> None:
        """Write a batch as one record, or leave nothing of it."""
        model = batch.layout.model
        content = encoded(batch, self._id_column, max(time, self.created_at), model not in self._models)
        size = self._size
        try:
            while (written := os.pwrite(self.file.fileno(), content, size)) < len(content):
                content = content[written:]
                size += written
            if must_sync:
                self.sync()
        except OSError:
            with suppress(OSError):  # then the next record overwrites it
                self.file.truncate(self._size)
            raise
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
        self._revision = 0  # of the registry, when the settings were read
        self._files: dict[tuple[LogSettings, int], _File] = {}
        self._lock = threading.Lock()
        self._has_files = threading.Event()
        self._has_closed = threading.Event()
        # After a failed sync, each answer waits for its own, until one succeeds.
        self._is_disk_suspect = False
        self._stopped = False
        store.machines.attend()
        start_thread(self._keep_syncing)
        start_thread(self._keep_sealing)

    def is_current(self) -> bool:
        """Return whether `settings` would answer from memory."""
        return self._settings.peek() is not None

    def settings(self, name: str) -> LogSettings | None:
        """Return the name's settings if its log is on."""
        if (by_name := self._settings.refresh()) is None:
            raise ApiError(503, "The database is unavailable. Try again shortly.")
        return by_name.get(name)

    def recording(self, settings: LogSettings) -> "Recording":
        return Recording(self, self._store, settings, self._revision)

    def append(self, settings: LogSettings, revision: int, batch: Answered) -> None:
        """Add a batch to the name's shared journal. From now on it survives the death of this process."""
        with self._lock:
            if (file := self._files.get((settings, revision))) is None:
                file = self._files[settings, revision] = _File(self._store, settings, revision, SUFFIX)
                self._has_files.set()
            file.append(batch, now(), must_sync=self._is_disk_suspect)
            self._is_disk_suspect = False

    def close(self) -> None:
        """Close the open journals and stop, as the end of the process would."""
        self._stopped = True
        self._close_files(lambda _: True)

    def _read_settings(self) -> dict[str, LogSettings]:
        self._revision, by_name = self._store.log.running()
        return by_name

    def _keep_syncing(self) -> None:
        while self._has_files.wait() and not self._stopped:
            time.sleep(_TICK_SECONDS)
            self._close_files(self._is_due)
            for file in list(self._files.values()):
                if file.synced_at < now() - _SYNC_SECONDS * 1e6 and not self._sync(file):
                    self._close_files(lambda _: True)  # to be stored while their rows are still in memory

    def _is_due(self, file: _File) -> bool:
        # Any change to the registry closes the journals, which is how a reader asks for their rows.
        is_young = 0 <= now() - file.created_at < OPEN_SECONDS * 1e6  # a clock may be set back
        return not is_young or file.stamp != self._store.changes.stamp[0]

    def _sync(self, file: _File) -> bool:
        try:
            with suppress(ValueError):  # it has just been closed
                file.sync()
        except OSError as error:
            log.error("The journal %s cannot be synced: %s.", file.path.name, error.strerror)
            with self._lock:
                self._is_disk_suspect = True
            return False
        return True

    def _close_files(self, is_due: Callable[[_File], bool]) -> None:
        with self._lock:
            due = [self._files.pop(key) for key, file in list(self._files.items()) if is_due(file)]
            if not self._files:
                self._has_files.clear()
        for file in due:
            with suppress(OSError), file.file:  # closing may repeat the error of the sync
                self._sync(file)
            self._has_closed.set()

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

    __slots__ = ("_failure", "_file", "_first", "_journal", "_revision", "_rows", "_settings", "_store")

    def __init__(self, journal: Journal, store: Store, settings: LogSettings, revision: int) -> None:
        self._journal = journal
        self._store = store
        self._settings = settings
        self._revision = revision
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
                self._file = _File(self._store, self._settings, self._revision, SCRATCH_SUFFIX)
                self._file.append(self._first, self._file.created_at)
            self._file.append(batch, self._file.created_at)
        except OSError as error:
            self._fail(error)

    def commit(self) -> None:
        try:
            if self._file:
                os.fsync(self._file.file.fileno())
                self._file.path = self._file.path.rename(self._file.path.with_suffix(SUFFIX))
                sync_folder(self._file.path.parent)
                self._file.file.close()
                self._file = None
            elif self._first:
                self._journal.append(self._settings, self._revision, self._first)
        except OSError as error:
            self._fail(error)
        if self._failure:
            metrics.count_unlogged(self._settings.name, self._rows)

    def abort(self) -> None:
        file = self._file
        self._file = self._first = None
        if file:
            with file.file:
                file.path.unlink(missing_ok=True)

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        (self.abort if error_type else self.commit)()

    def _fail(self, error: OSError) -> None:
        with suppress(OSError):
            self.abort()
        self._failure = error
        if self._settings.on_failure != "answer":
            cause = f"The prediction log of {self._settings.name} cannot be written: {error.strerror}."
            raise ApiError.at(503, f"{cause} No answer is given without it.") from error
