"""Create the registry: versions, aliases, keys and datasets."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Sortable = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    registry = op.create_table(
        "registry",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("changes", sa.BigInteger, nullable=False),
        sa.Column("admin_key_issued", sa.Boolean, nullable=False),
    )
    op.bulk_insert(registry, [{"id": secrets.token_hex(6), "changes": 0, "admin_key_issued": False}])
    op.create_table(
        "version_counters",
        sa.Column("name", Sortable, primary_key=True),
        sa.Column("last_version", sa.Integer, nullable=False),
    )
    op.create_table(
        "versions",
        sa.Column("id", Sortable, primary_key=True),
        sa.Column("name", Sortable, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("classifier", sa.Text, nullable=False),
        sa.Column("job_id", sa.Text, nullable=False, unique=True),
        sa.Column("blob", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
    )
    op.create_index("versions_by_name", "versions", ["name", "version"], unique=True)
    op.create_table(
        "aliases",
        sa.Column("name", Sortable, primary_key=True),
        sa.Column("alias", Sortable, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("model", Sortable, sa.ForeignKey("versions.id"), nullable=False),
    )
    op.create_table(
        "alias_events",
        sa.Column("name", Sortable, primary_key=True),
        sa.Column("alias", Sortable, primary_key=True),
        sa.Column("step", sa.Integer, primary_key=True),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("version", sa.Integer),
        sa.Column("back_step", sa.Integer),
        sa.Column("key_name", sa.Text, nullable=False),
        sa.Column("created_at", sa.Text, nullable=False),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("scope", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False, unique=True),
        sa.Column("created_at", Sortable, nullable=False),
        sa.Column("revoked_at", sa.Text),
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("position", sa.BigInteger, nullable=False, unique=True),
        sa.Column("blob", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("reading", sa.Text, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("record", sa.Text, nullable=False),
    )
