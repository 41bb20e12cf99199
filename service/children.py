"""Starting background threads, and child processes that never outlive their parent."""

import ctypes
import gc
import importlib
import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import psutil

from service.errors import ApiError

log = logging.getLogger(__name__)

CLOSING_FILE_VARIABLE = "CLASSIFYD_CLOSING_FILE"
_PARENT_VARIABLE = "CLASSIFYD_PARENT_PID"
_PR_SET_PDEATHSIG = 1
_LEAN_LIBRARIES = {
    # Both would start threads as they load. BLAS runs beneath our own pool, and gunicorn must fork with none.
    "OPENBLAS_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    # Arrow's own allocator keeps some 45 MB in each process, which numpy cannot reuse.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


def spawn(module: str, *arguments: str, environment: dict[str, str], **options: Any) -> subprocess.Popen:
    """Run `module` in a fresh interpreter, with the working directory off `sys.path`.

    The child stays in our session, where `nice` compares it with the web workers. Call this from a
    thread that lasts: on Linux, a child that called `die_with_parent` dies with that thread.
    """
    variables = {**os.environ, **_LEAN_LIBRARIES, **environment, _PARENT_VARIABLE: str(os.getpid())}
    return subprocess.Popen([sys.executable, "-P", "-m", module, *arguments], env=variables, **options)


def die_with_parent(parent: int | None = None) -> None:
    """Have this process killed when `parent`, by default the caller of `spawn`, ends in any way."""
    parent = parent or int(os.environ[_PARENT_VARIABLE])

    def die_if_orphaned() -> None:
        if os.getppid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)

    if sys.platform != "linux" or ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL) != 0:
        repeat(die_if_orphaned, 0.2, threading.Event())
    die_if_orphaned()


def give_way(niceness: int) -> None:
    """Lower this process's priority, and make it the out-of-memory killer's first choice."""
    # On Linux, each thread has a priority of its own.
    targets = [thread.id for thread in psutil.Process().threads()] if sys.platform == "linux" else [0]
    for target in targets:
        with suppress(ProcessLookupError, PermissionError):  # it has ended, or is nicer already
            os.setpriority(os.PRIO_PROCESS, target, niceness)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def import_for_good(name: str) -> ModuleType:
    """Import a module hidden from the garbage collector. That is quicker, and forks share more pages."""
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def start_thread(target: Callable[..., object], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, name=target.__name__, daemon=True)
    thread.start()
    return thread


def repeat(step: Callable[[], object], seconds: float, stopped: threading.Event) -> threading.Thread:
    """Call `step` on a new thread, with pauses between, until `stopped` is set. No error ends the thread."""

    def keep_repeating() -> None:
        while not stopped.is_set():
            try:
                step()
            except ApiError:
                pass  # an outage, which the store has logged
            except Exception:
                log.exception("The background step %s failed, and will be tried again.", step.__qualname__)
            stopped.wait(seconds)

    return start_thread(keep_repeating)


def wait_for_migrations() -> None:
    """Block until the parent has migrated the database, which it signals by closing our standard input."""
    os.read(0, 1)


def service_is_closing() -> bool:
    """Return whether the parent is about to cut off the requests that are still open."""
    return os.path.exists(os.environ.get(CLOSING_FILE_VARIABLE, ""))


def describe_exit(code: int) -> str:
    return f"exited with status {code}" if code >= 0 else f"was killed by {signal.Signals(-code).name}"


def runtime_folder() -> Path:
    """Return this user's private folder for counters and the like, which do not belong with stored data."""
    folder = Path(tempfile.gettempdir()) / f"classifyd-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user. Remove it, or set TMPDIR.")
    return folder
