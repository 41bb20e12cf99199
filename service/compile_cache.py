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
import tempfile
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from models.numerics.runtime.code_cache import MODELS, cache_root, folder_name
from service import logs
from service.children import die_with_parent, give_way, spawn

log = logging.getLogger("service.compile_cache")

_COMPILER = "service.operations.warm"
_BACKGROUND_NICENESS = 5  # calls come first, but one may be waiting for the kernel in hand
_ENTRIES = "*-" + "[0-9a-f]" * 20  # a folder for each module, and an empty one that marks a whole cache
_KEEP_OLD_CODE_SECONDS = 7 * 24 * 3600  # an older release may be running from the same folder


def make_writable(data_dir: Path) -> None:
    """If the cache is read-only, as in a locked-down container, go on with a copy in the data folder."""
    usual = cache_root()
    with suppress(OSError):
        usual.mkdir(parents=True, exist_ok=True)
        if os.access(usual, os.W_OK):
            return
    os.environ["NUMBA_CACHE_DIR"] = str(data_dir / "compiled")  # for this process and its children
    with suppress(OSError):  # a data folder that cannot be used is reported when the store opens
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        cache_root().mkdir(exist_ok=True)
        for folder in usual.glob(_ENTRIES):
            if not (cache_root() / folder.name).exists():
                with tempfile.TemporaryDirectory(dir=cache_root()) as partial:  # so that none is half there
                    shutil.copytree(folder, Path(partial, "copy")).rename(cache_root() / folder.name)


def fill(processes: int) -> bool:
    """Compile whatever is missing, and return whether that worked. Callers that share a cache take turns."""
    folders = sorted(folder_name(source) for source in MODELS.rglob("*.py"))
    key = repr((folders, sys.version, version("numba"), _processor()))
    marker = cache_root() / f"complete-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    cache_root().mkdir(parents=True, exist_ok=True)
    with open(cache_root() / "warm-up.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if marker.exists():
            return True
        log.info(
            "Compiling the numerical code, which takes a few minutes, once for this installation. "
            "Calls are served meanwhile, though the first of each kind may take up to a minute."
        )
        if not _run_compilers(processes):
            return False
        _remove_old_code(keep=set(folders))
        marker.mkdir()
        log.info("All the numerical code is compiled.")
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
    for folder in cache_root().glob(_ENTRIES):
        if folder.name not in keep and time.time() - folder.stat().st_mtime > _KEEP_OLD_CODE_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":  # beside a running service
    from service import resources  # which loads numpy, as the supervisor need not

    die_with_parent()
    logs.configure()
    give_way(_BACKGROUND_NICENESS)
    if resources.compilers():
        fill(resources.compilers())
