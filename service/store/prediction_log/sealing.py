"""Turning closed journals into segments.

A process holds a lock on each journal that it writes. Whoever can take that lock knows that the journal is
closed or its writer dead, and seals it. The transaction that registers its segments also notes the journal's
name, so a crash before the file is deleted cannot log its rows twice.
"""

import logging
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from service.errors import ApiError
from service.store.durable_files import disk_faults, sync_folder, taken_if_free
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import LogSettings, Source
from service.store.prediction_log.journal_format import JournalReader, Rows
from service.store.prediction_log.retirement import model_name
from service.store.store import Store

log = logging.getLogger(__name__)

# A journal is named NAME.TIME.TOKEN.REVISION, and no row in it is older than that time.
SUFFIX = ".journal"
SCRATCH_SUFFIX = ".scratch"  # of a journal whose call has not been answered yet
_CATCH_UP_SECONDS = 30
_POLL_SECONDS = 0.025

_sealers = threading.BoundedSemaphore(2)  # in one process, since each holds a segment in memory


def seal_closed(store: Store, name: str = "*") -> None:
    """Seal this machine's closed and abandoned journals, and delete abandoned scratch files."""
    if not _sealers.acquire(timeout=1):  # those who hold it are at this very work
        return
    try:
        with disk_faults():
            paths = sorted(store.settings.journals_dir.glob(f"{name}.*"))
        for path in paths:
            _seal_if_closed(store, path)
    finally:
        _sealers.release()


def _seal_if_closed(store: Store, path: Path) -> None:
    try:
        with taken_if_free(path) as file:
            if file and path.suffix == SCRATCH_SUFFIX:
                path.unlink()
            elif file and path.suffix == SUFFIX:
                _seal(store, path, file)
    except ApiError:  # an outage, which the other journals would meet too
        raise
    except Exception:  # it stays, and must not hold up the others
        log.exception("The journal %s cannot be sealed.", path.name)


def _seal(store: Store, path: Path, file: IO[bytes]) -> None:
    name, created_at, token, *revision = path.stem.split(".")  # 0.3.0 wrote no revision
    source = Source(
        name, path.stem, int(revision[0]) if revision else store.log.revision_at(name, int(created_at))
    )

    def read_journal(owner: LogSettings) -> Iterator[Rows | bytes]:
        # Serials order the rows of one time. Random high bits keep different journals' apart.
        reader = JournalReader(file, first_serial=int(token, 16) >> 25 << 24, usual_id_column=owner.id)
        yield from reader
        for span in reader.damaged:
            log.error("%d bytes of the journal %s are damaged. They are set aside.", len(span), path.name)
            for start in span[:: segments.FULL_BYTES]:
                file.seek(start)
                yield file.read(min(segments.FULL_BYTES, span.stop - start))

    segments.add(store, source, read_journal)
    path.unlink()
    sync_folder(path.parent)
    store.log.forget_source(source)


def catch_up(store: Store, name: str = "*") -> None:
    """Wait until all that this machine has answered so far is in segments. Raise a 503 if it cannot be."""
    name = model_name(name)
    waiting = store.settings.journals(name)
    if waiting:
        store.changes.nudge()  # at which their writers close them
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    while any(path.exists() for path in waiting):
        if time.monotonic() > deadline:
            raise ApiError(503, "The prediction log is still storing its latest answers. Try again shortly.")
        time.sleep(_POLL_SECONDS)
        seal_closed(store, name)


def catch_up_everywhere(store: Store, name: str = "*") -> list[str]:
    """Wait until all that any machine has answered is in segments. Return the hosts that do not say so."""
    catch_up(store, name)
    return store.machines.call()
