"""Refresh: what each one learned from, and the schedules."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "refreshes",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("job_id", sa.Text, nullable=False, index=True),
        sa.Column("origin", sa.Integer, nullable=False),
        sa.Column("base", sa.Text),
        sa.Column("dataset", sa.Text, nullable=False),
        sa.Column("outcomes_until", sa.BigInteger, nullable=False),
        sa.Column("answer", sa.Text, nullable=False),
    )
    op.create_table(
        "refresh_schedules",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("cron", sa.Text, nullable=False),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("key_id", sa.Text, nullable=False),
        sa.Column("due_at", sa.Double),
        sa.Column("last_job", sa.Text),
    )
