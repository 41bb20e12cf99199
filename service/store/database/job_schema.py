"""The tables of jobs and workers. Times are seconds since the epoch; documents are JSON text."""

from collections.abc import Collection

import sqlalchemy as sa

from service.errors import ApiError
from service.store.database.schema import Document, Sortable, metadata, registry

UNFINISHED = ("queued", "running")

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", Sortable, primary_key=True),  # sorts by age
    sa.Column("parent_id", sa.Text),  # set on the parts of a job that is spread over workers
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("actor", Document),  # who submitted it; null before 0.4.0
    sa.Column("prefix", sa.Text, nullable=False, server_default=""),  # that actor's
    sa.Column("request_id", sa.Text),
    sa.Column("idempotency_hash", sa.Text, index=True),
    sa.Column("fingerprint", sa.Text),
    sa.Column("upload", sa.Text),
    sa.Column("attempt", sa.Integer, nullable=False, default=0),  # only the latest attempt may write
    sa.Column("interruptions", sa.Integer, nullable=False, default=0),  # workers that died running it
    sa.Column("published", sa.Boolean, nullable=False, default=False),
    sa.Column("done", sa.BigInteger),
    sa.Column("total", sa.BigInteger),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("started_at", sa.Double),
    sa.Column("progressed_at", sa.Double),
    sa.Column("finished_at", sa.Double, index=True),
    # The count of the registry's changes at its submission, which places it among the log's erasures.
    sa.Column("revision", sa.BigInteger, default=sa.select(registry.c.changes).scalar_subquery()),
    # Last, since SQLite reads through a long value to reach the columns behind it.
    sa.Column("error", sa.Text),
    sa.Column("request", sa.Text),
    sa.Column("result", sa.Text),
    sa.Index("jobs_by_status", "status", "id"),
    # Partial, or SQLite would choose it to find the jobs that are not parts: nearly all of them.
    sa.Index("parts_by_job", "parent_id", sqlite_where=sa.text("parent_id IS NOT NULL")),
)

# Counters outlive the pruning of the jobs that they count.
job_totals = sa.Table(
    "job_totals",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("status", sa.Text, primary_key=True),
    sa.Column("count", sa.BigInteger, nullable=False),
    sa.Column("seconds", sa.Double, nullable=False),
)

job_workers = sa.Table(
    "job_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("lease_until", sa.Double, nullable=False),
)


def mark_published(connection: sa.Connection, job_id: str) -> None:
    """Mark a job as published, in the transaction that stores its model. Refuse a job that was cancelled."""
    mark = jobs.update().where(jobs.c.id == job_id).values(published=True)
    status = connection.scalar(mark.returning(jobs.c.status))
    if status not in (None, *UNFINISHED):
        raise ApiError(409, f"Job {job_id} has already ended, so it cannot publish a model.")


def unfinished_ids(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED))))


def ended_among(connection: sa.Connection, ids: Collection[str]) -> set[str]:
    query = sa.select(jobs.c.id).where(jobs.c.id.in_(ids), jobs.c.status.not_in(UNFINISHED))
    return set(connection.scalars(query))


def submission_of(connection: sa.Connection, job_id: str) -> sa.Row:
    """Return when a job was submitted: its `created_at`, and the registry's `revision`."""
    return connection.execute(sa.select(*jobs.c["created_at", "revision"]).where(jobs.c.id == job_id)).one()
