"""numba's cache of compiled code: a writable place for it, filled once, by one process and its helpers."""

import fcntl
import gc
import hashlib
import logging
import os
import pkgutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import models
from service.children import die_with_parent, spawn, usable_cores

log = logging.getLogger(__name__)

_MODELS = Path(models.__file__).parent
_KERNEL_FOLDERS = (_MODELS, Path(__file__).with_name("tables") / "scan")
_SHARED_CALLEES = [
    path for folder in (".", "runtime", "simd") for path in (_MODELS / "numerics" / folder).glob("*.py")
]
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
    sources = sorted(path for folder in _KERNEL_FOLDERS for path in folder.rglob("*.py"))
    stamps = [(str(path), path.stat().st_mtime, path.stat().st_size) for path in sources]
    return hashlib.sha256(repr((sys.version, version("numba"), stamps)).encode()).hexdigest()


def drop_stale_code(root: Path, shared: list[Path]) -> None:
    """numba watches a kernel's own file alone, so it would keep the old code of a callee.

    Callees stand beside their caller, or in the files that are `shared` by every package.
    """
    for index in root.rglob("__pycache__/*.nbi"):
        sources = [*index.parents[1].glob("*.py"), *shared]
        if any(source.stat().st_mtime > index.stat().st_mtime for source in sources):
            index.unlink()


def load_package(name: str) -> None:
    """Load the kernels of every module below `name`, and call each module's own `warm_up`."""
    from models.numerics.runtime.compiling import Kernel  # the supervisor does without numba

    for found in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
        members = vars(import_module(found.name))
        for member in members.values():
            if isinstance(member, Kernel):
                member.load()
        own = members.get("warm_up")
        if own and own.__module__ == found.name:
            own()


def _compile_on_all_cores() -> None:
    """numba compiles on one thread, so each family of kernels gets a process."""
    modules = pkgutil.iter_modules([str(_MODELS / "numerics")], "models.numerics.")
    families = [found.name for found in modules if found.ispkg]

    def compile_package(name: str) -> None:
        # Whatever fails here fails again, and is reported, when the caller imports it.
        spawn(__name__, name, environment={}, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait()

    with ThreadPoolExecutor(usable_cores()) as pool:
        pool.map(compile_package, [*families, "service.tables", "models.features"])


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
            log.info("Compiling the numerical code. This takes about a minute, once per installation.")
            if _folder().is_relative_to(_MODELS):
                for folder in _KERNEL_FOLDERS:
                    drop_stale_code(folder, _SHARED_CALLEES)
            _compile_on_all_cores()
            token = _locked.set(True)
            try:
                yield
            finally:
                _locked.reset(token)
            stamp.truncate(0)
            stamp.write(digest)
            return
    gc.disable()  # loading makes many objects and next to no garbage
    try:
        yield
    finally:
        gc.enable()


if __name__ == "__main__":
    die_with_parent()
    load_package(sys.argv[1])
