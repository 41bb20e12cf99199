"""Events: the record of every change, and those that wait to be sent to the webhook."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

SORTABLE = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("id", SORTABLE, primary_key=True),
        sa.Column("time", SORTABLE, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("details", sa.Text, nullable=False),
    )
    op.create_index("events_by_model", "events", ["model", "id"])
    op.create_table("unsent_events", sa.Column("id", SORTABLE, primary_key=True))
