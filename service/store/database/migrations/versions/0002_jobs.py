"""Jobs, their totals and the workers that run them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
        sa.Column("parent_id", sa.Text),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("request_id", sa.Text),
        sa.Column("idempotency_hash", sa.Text, index=True),
        sa.Column("fingerprint", sa.Text),
        sa.Column("upload", sa.Text),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("interruptions", sa.Integer, nullable=False),
        sa.Column("published", sa.Boolean, nullable=False),
        sa.Column("done", sa.BigInteger),
        sa.Column("total", sa.BigInteger),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("started_at", sa.Double),
        sa.Column("progressed_at", sa.Double),
        sa.Column("finished_at", sa.Double, index=True),
        sa.Column("error", sa.Text),
        sa.Column("request", sa.Text),
        sa.Column("result", sa.Text),
        sa.Index("jobs_by_status", "status", "id"),
        sa.Index("parts_by_job", "parent_id", sqlite_where=sa.text("parent_id IS NOT NULL")),
    )
    op.create_table(
        "job_totals",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("status", sa.Text, primary_key=True),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
    )
    op.create_table(
        "job_workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("lease_until", sa.Double, nullable=False),
    )
