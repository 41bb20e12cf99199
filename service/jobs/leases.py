"""Which workers are alive.

A worker renews a lease in the database. It also locks a file in the data folder, so that processes
which share the folder learn of its death at once, without waiting for the lease to run out.
"""

import fcntl
import secrets
import time
from pathlib import Path

import sqlalchemy as sa

from service.store.database.connection import Database
from service.store.database.job_schema import job_workers


class Leases:
    def __init__(self, store: Database) -> None:
        self._store = store

    def join(self) -> str:
        """Make this process a worker, and return its ID. It counts as alive from its first `renew`."""
        worker_id = secrets.token_hex(8)
        path = self._lock_path(worker_id)
        path.parent.mkdir(exist_ok=True)
        self._lock = path.open("w")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        return worker_id

    def renew(self, worker_id: str) -> None:
        until = self._now() + self._store.settings.worker_lease_seconds
        with self._store.writing() as connection:
            renewal = job_workers.update().where(job_workers.c.id == worker_id).values(lease_until=until)
            if not connection.execute(renewal).rowcount:
                connection.execute(job_workers.insert().values(id=worker_id, lease_until=until))

    def remove(self, worker_id: str) -> None:
        with self._store.writing() as connection:
            connection.execute(job_workers.delete().where(job_workers.c.id == worker_id))
        self._lock_path(worker_id).unlink(missing_ok=True)

    def census(self, trust_leases: bool = True) -> dict[str, bool]:
        """Return whether each listed worker is alive."""
        query = sa.select(job_workers.c.id, job_workers.c.lease_until > self._now())
        with self._store.reading() as connection:
            rows = connection.execute(query).all()
        return {
            worker_id: (leased or not trust_leases) and not self._has_dropped_lock(worker_id)
            for worker_id, leased in rows
        }

    def count(self) -> int:
        return sum(self.census().values())

    def any_alive_here(self) -> bool:
        """Return whether a worker that uses this data folder is alive."""
        return any(alive and self._lock_path(worker).exists() for worker, alive in self.census().items())

    def _now(self) -> sa.ColumnElement[float]:
        """Return the time by the database's clock, the only one that all machines share."""
        if not self._store.is_sqlite:
            return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)
        return sa.literal(time.time())

    def _lock_path(self, worker_id: str) -> Path:
        return self._store.settings.data_dir / "workers" / worker_id

    def _has_dropped_lock(self, worker_id: str) -> bool:
        try:
            with self._lock_path(worker_id).open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:  # still locked, or on another machine
            return False
        return True
