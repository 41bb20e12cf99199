"""numba's cache of compiled code: a writable place for it, and one process filling it at a time."""

import fcntl
import hashlib
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path

import models

log = logging.getLogger(__name__)

_MODELS = Path(models.__file__).parent
_SOURCES = (_MODELS, Path(__file__).parent / "tables")
_locked: ContextVar[bool] = ContextVar("locked", default=False)


def _folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or _MODELS / "__pycache__")


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def cache_environment(data_dir: Path) -> dict[str, str]:
    """The variable that moves the cache into the data folder, if its usual place is read-only."""
    return {} if _is_writable(_folder()) else {"NUMBA_CACHE_DIR": str(data_dir / "compiled")}


def _source_digest() -> str:
    """Changes whenever numba would compile again."""
    files = sorted(path for folder in _SOURCES for path in folder.rglob("*.py"))
    stamps = [(str(path), path.stat().st_mtime, path.stat().st_size) for path in files]
    return hashlib.sha256(repr((sys.version, version("numba"), stamps)).encode()).hexdigest()


@contextmanager
def warm_up_lock() -> Iterator[None]:
    """Wrap the imports and calls that compile. On a cold cache one process enters and the others wait
    for it; on a warm one all enter at once.
    """
    if _locked.get() or not _is_writable(_folder()):
        yield
        return
    digest = _source_digest()
    with open(_folder() / "warm-up.lock", "a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() != digest:
            log.info("Compiling the numerical code. This takes a while, once per installation.")
            token = _locked.set(True)
            try:
                yield
            finally:
                _locked.reset(token)
            stamp.truncate(0)
            stamp.write(digest)
            return
    yield
