"""Fills the cache of compiled numerical code in advance, on all cores, and finds a writable place for it.

No process depends on this: each compiles what it needs and does not find. So the service answers at once,
and a call that comes early waits only for its own kernels.
"""

import fcntl
import hashlib
import logging
import os
import platform
import shutil
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from models.numerics.runtime.code_cache import MODELS, cache_root, folder_name
from service import resources
from service.children import spawn

log = logging.getLogger(__name__)

_COMPILER = "service.operations.warm"
_KEEP_OLD_CODE_SECONDS = 7 * 24 * 3600  # an older release may be running from the same folder


def cache_environment(data_dir: Path) -> dict[str, str]:
    """Return the variable that moves the cache into the data folder, if its usual place is read-only."""
    with suppress(OSError):
        cache_root().mkdir(parents=True, exist_ok=True)
        if os.access(cache_root(), os.W_OK):
            return {}
    return {"NUMBA_CACHE_DIR": str(data_dir / "compiled")}


def fill() -> bool:
    """Compile whatever is missing, and return whether that worked. Callers that share a cache take turns."""
    folders = sorted(folder_name(source) for source in MODELS.rglob("*.py"))
    key = repr((folders, sys.version, version("numba"), _processor()))
    marker = cache_root() / f"complete-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    cache_root().mkdir(parents=True, exist_ok=True)
    with open(cache_root() / "warm-up.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if marker.exists():
            return True
        log.info("Compiling the numerical code, once for this installation. It takes a few minutes.")
        if not _run_compilers(resources.affordable_processes()):
            return False
        _remove_old_code(keep=set(folders))
        marker.touch()
        log.info("The numerical code is compiled.")
    return True


def _run_compilers(count: int) -> bool:
    """Run processes that share the steps: each takes the number of its next one from the same pipe."""
    numbers, feed = os.pipe()
    os.write(feed, bytes(range(256)))
    os.close(feed)
    compilers = [spawn(_COMPILER, environment={}, stdin=numbers) for _ in range(count)]
    os.close(numbers)
    return {compiler.wait() for compiler in compilers} == {0}


def _processor() -> list[str]:
    """Describe the processor, for which numba compiles: an image may run on another than it was built on."""
    with suppress(OSError):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return sorted({line for line in lines if line.startswith(("model", "flags", "CPU part", "Features"))})
    return [platform.machine()]


def _remove_old_code(keep: set[str]) -> None:
    """Remove the code of other sources, and its markers. The folder may hold other files too."""
    entries = [entry for entry in cache_root().glob("*-" + "[0-9a-f]" * 20) if entry.name not in keep]
    for entry in entries:
        if time.time() - entry.stat().st_mtime > _KEEP_OLD_CODE_SECONDS:
            shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()
