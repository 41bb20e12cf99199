"""Where numba keeps compiled code: in a folder for each module, named by a digest of all that it may call.

Left to itself, numba watches only a kernel's own file, and so keeps running the old code of a callee or a
constant that it imports from another. This module does not import numba, so that a small process can use it.
"""

import fcntl
import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

MODELS = Path(__file__).parents[2]
_IMPORT = re.compile(r"^ *from (models[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or MODELS / "__pycache__" / "compiled")


@cache
def imported_files(source: Path) -> frozenset[Path]:
    """Return the files in `models` that a source file imports directly."""
    found = set()
    for module, names in _IMPORT.findall(source.read_text(encoding="utf-8")):
        stem = MODELS.parent.joinpath(*module.split("."))
        for path in (stem, *(stem / name for name in re.findall(r"\w+", names))):
            found |= {file for file in (path.with_suffix(".py"), path / "__init__.py") if file.is_file()}
    return frozenset(found)


@cache
def folder_name(source: Path) -> str:
    """Return a name that changes with the text of a source file, or of any that it imports at any depth."""
    files, unread = {source}, [source]
    while unread:
        new = imported_files(unread.pop()) - files
        files |= new
        unread += new
    digest = hashlib.sha256(b"\0".join(sorted(file.read_bytes() for file in files)))
    return f"{source.parent.name}.{source.stem}-{digest.hexdigest()[:20]}"


@contextmanager
def compiling_turn(function: Callable[..., Any]) -> Iterator[None]:
    """Wait for any other process that is compiling this function, whose result can then be loaded."""
    folder = cache_root() / folder_name(Path(function.__code__.co_filename))
    with ExitStack() as stack:
        with suppress(OSError):  # the cache is read-only, or the system has seen that waiting would deadlock
            folder.mkdir(parents=True, exist_ok=True)
            # Unlike flock, lockf does not make this process's own threads wait: numba's lock orders those.
            fcntl.lockf(stack.enter_context(open(folder / f"{function.__name__}.lock", "a")), fcntl.LOCK_EX)
        yield


class CacheLocator:
    """Tells numba where one function is cached. Its own key adds its version, Python's and the processor."""

    def __init__(self, source: Path, line: int) -> None:
        self._py_file = str(source)  # numba names it in a warning
        self._name = folder_name(source)
        self._line = line

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> "CacheLocator":
        return cls(Path(source), function.__code__.co_firstlineno)

    def get_cache_path(self) -> str:
        return str(cache_root() / self._name)

    def ensure_cache_path(self) -> None:
        os.makedirs(self.get_cache_path(), exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._name

    def get_disambiguator(self) -> str:
        return str(self._line)
