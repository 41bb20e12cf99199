"""The models that one process has loaded, bounded in bytes."""

import itertools
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from sqlalchemy import Row

from service import resources
from service.errors import ApiError
from service.settings import MB
from service.store.database.changes import Mirror
from service.store.store import Store

if TYPE_CHECKING:
    from service.store.registry.records import StoredVersion

T = TypeVar("T")

MOST_MODELS = 2000  # bounds the queries that follow each change


@dataclass(slots=True)
class _Entry(Generic[T]):
    model: T
    size: int
    last_used: int


class ModelCache(Generic[T]):
    """Drops the least recently used first. A model larger than the whole budget is kept, alone."""

    def __init__(self, store: Store, build: Callable[["StoredVersion", Any], T]) -> None:
        self._store = store
        self._build = build
        self._budget = resources.model_cache_mb(store.settings) * MB
        self._entries: dict[str, _Entry[T]] = {}
        self._loading: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()
        self._clock = itertools.count()
        self._refs: Mirror[dict[str, str]] = Mirror(store.changes, self._read_refs, {})
        store.changes.watch()

    def is_empty(self) -> bool:
        return not self._entries

    def peek(self, ref: str) -> T | None:
        """Return the model if that takes no query and no loading; else None, and `get` must decide."""
        refs = self._refs.peek()
        return self._use(refs.get(ref, "")) if refs else None

    def get(self, ref: str) -> T:
        model = self._use(self._refs.refresh().get(ref, ""))
        if model is not None:
            return model
        version = self._store.models.locate(ref)
        while True:
            try:
                return self._load(version)
            except ApiError:
                # The ref may have moved on, and the version been deleted, since it was looked up.
                failed, version = version, self._store.models.locate(ref)
                if version.id == failed.id:
                    raise

    def _use(self, id: str) -> T | None:
        entry = self._entries.get(id)
        if entry is None:
            return None
        entry.last_used = next(self._clock)
        return entry.model

    def _load(self, version: Row[Any]) -> T:
        with self._lock:
            loading = self._loading.setdefault(version.id, threading.Lock())
        with loading:
            model = self._use(version.id)
            if model is None:
                state = self._store.blobs.load_state(version.blob, version.sha256)
                size = _footprint(state) + _footprint(version.record)
                model = self._build(version.record, state)
                self._admit(version.id, _Entry(model, size, next(self._clock)))
                self._refs.refresh(force=True)
        return model

    def _admit(self, id: str, entry: _Entry[T]) -> None:
        with self._lock:
            total = entry.size + sum(other.size for other in self._entries.values())
            for oldest in sorted(self._entries, key=lambda other: self._entries[other].last_used):
                if total <= self._budget and len(self._entries) < MOST_MODELS:
                    break
                total -= self._entries.pop(oldest).size
            self._entries[id] = entry

    def _read_refs(self) -> dict[str, str]:
        """Read which refs name the loaded versions. Drop the deleted ones, whose mapped files hold disk."""
        with self._lock:
            loaded = list(self._entries)
        refs = self._store.models.refs_to(loaded)
        with self._lock:
            for id in loaded:
                if id not in refs:
                    self._entries.pop(id, None)
        return refs


def _footprint(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    size = sys.getsizeof(value)
    if isinstance(value, dict):
        return size + sum(map(_footprint, value)) + sum(map(_footprint, value.values()))
    return size + sum(map(_footprint, value)) if isinstance(value, list | tuple) else size
