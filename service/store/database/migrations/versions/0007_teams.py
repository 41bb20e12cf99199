"""Teams: a key's prefix, the prefix and the maker of datasets and jobs, and comments on aliases' moves."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("api_keys", sa.Column("prefix", sa.Text))
    op.add_column("alias_events", sa.Column("comment", sa.Text))
    # SQLite reads through a long value to reach the columns behind it, so these go before the documents.
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    for table, first_document, columns in (
        ("datasets", "reading", [_prefix()]),
        ("jobs", "error", [_prefix(), sa.Column("actor", sa.Text)]),
    ):
        with op.batch_alter_table(table, recreate="always" if is_sqlite else "never") as batch:
            for column in columns:
                batch.add_column(column, insert_before=first_document if is_sqlite else None)


def _prefix() -> sa.Column[str]:
    return sa.Column("prefix", sa.Text, nullable=False, server_default="")
