"""The files that a job needs until it ends: its upload, and the states of its parts.

An upload is known by a reference: its checksum if it went to shared storage, else `LOCAL`.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from service.errors import ApiError
from service.store import Store
from service.store.durable_files import disk_faults, move_durably

LOCAL = "local"


def root_id(job_id: str) -> str:
    """Return the ID of the whole job, given its own or that of one of its parts."""
    return job_id.partition("-")[0]


def _upload_key(job_id: str) -> str:
    return f"jobs/{root_id(job_id)}/upload"


class JobFiles:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = store.settings.uploads_dir

    def keep_upload(self, job_id: str, spooled: Path) -> str:
        """Put the file where every worker can read it, also after a power cut, and return its reference."""
        if self._store.settings.storage_url:
            return self._store.blobs.put_file(_upload_key(job_id), spooled)
        with disk_faults():
            move_durably(spooled, self._folder / job_id)
        return LOCAL

    def open_upload(self, job_id: str, reference: str) -> Path:
        if reference != LOCAL:
            return self._store.blobs.local_path(_upload_key(job_id), reference)
        path = self._folder / root_id(job_id)
        if not path.exists():
            raise ApiError(
                500,
                "The job's upload is not in this worker's data folder. "
                "Machines that share a database must also share storage: set CLASSIFYD_STORAGE_URL on all.",
            )
        return path

    def put_part(self, part_id: str, attempt: int, state: Any) -> dict[str, str]:
        # Each attempt has its own key: one that was given up for dead may still be writing.
        key = f"jobs/{root_id(part_id)}/{part_id}.{attempt}.joblib"
        return {"key": key, "sha256": self._store.blobs.put_state(key, state)}

    def load_part(self, receipt: dict[str, str]) -> Any:
        return self._store.blobs.load_state(receipt["key"], receipt["sha256"])

    def discard(self, job_id: str, upload: str | None, receipts: Iterable[dict[str, str]] = ()) -> None:
        """Remove an ended job's files. Whatever cannot be removed now is left to a sweep."""
        with suppress(OSError, ApiError):
            (self._folder / job_id).unlink(missing_ok=True)
            if upload not in (None, LOCAL):
                self._store.blobs.delete(_upload_key(job_id))
            for receipt in receipts:
                self._store.blobs.delete(receipt["key"])
