"""The prediction log: settings, segments, erasures and the journals that have been sealed."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "logs",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("id", sa.Text),
        sa.Column("keep_days", sa.Integer, nullable=False),
        sa.Column("on_failure", sa.Text, nullable=False),
        sa.Column("is_on", sa.Boolean, nullable=False),
        sa.Column("gauges", sa.Text, nullable=False),
        sa.Column("maintained_at", sa.BigInteger, nullable=False),
        sa.Column("maintenance_seconds", sa.Double, nullable=False),
    )
    op.create_table(
        "log_segments",
        sa.Column("blob", sa.Text, primary_key=True),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False, index=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("first_time", sa.BigInteger, nullable=False),
        sa.Column("last_time", sa.BigInteger, nullable=False),
        sa.Column("rows", sa.BigInteger, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "log_erasures",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("key", sa.BigInteger, nullable=False),
        sa.Column("erased_at", sa.BigInteger, nullable=False, index=True),
    )
    op.create_table(
        "log_sources",
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("sealed_at", sa.BigInteger, nullable=False),
    )
