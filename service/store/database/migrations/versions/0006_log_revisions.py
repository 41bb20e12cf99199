"""The log learns the order of changes, each ID's column, damage, retirement, and which machines hold rows."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("logs", sa.Column("started", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("log_segments", sa.Column("id_column", sa.Text))
    op.add_column("log_segments", sa.Column("format", sa.Integer, nullable=False, server_default="1"))
    op.add_column(
        "log_segments", sa.Column("is_damaged", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("log_erasures", sa.Column("id_column", sa.Text, nullable=False, server_default=""))
    op.add_column("log_erasures", sa.Column("revision", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("revision", sa.BigInteger))
    op.create_table(
        "machines",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("asked", sa.BigInteger, nullable=False),
        sa.Column("answered", sa.BigInteger, nullable=False),
        sa.Column("awaited_since", sa.Double),
    )
    # A job that still waits may have come before any erasure, so all of them apply to it.
    op.execute("UPDATE jobs SET revision = 0 WHERE status IN ('queued', 'running')")
    connection = op.get_bind()
    _number_erasures(connection)
    for name, id_column in connection.execute(sa.text("SELECT name, id FROM logs")).all():
        _name_id_column(connection, name, id_column)
    _retire_orphans(connection)


def _number_erasures(connection: sa.Connection) -> None:
    """Number the erasures in order. Each was a change, so no number passes the registry's revision."""
    times = connection.scalars(sa.text("SELECT DISTINCT erased_at FROM log_erasures ORDER BY erased_at"))
    numbering = sa.text("UPDATE log_erasures SET revision = :revision WHERE erased_at = :time")
    for number, time in enumerate(times.all(), 1):
        connection.execute(numbering, {"revision": number, "time": time})


def _name_id_column(connection: sa.Connection, name: str, id_column: str | None) -> None:
    """Take a log's IDs for those of its present column, as the release that wrote them did."""
    for table, value in (("log_segments", id_column), ("log_erasures", (id_column or "").strip().casefold())):
        naming = sa.text(f"UPDATE {table} SET id_column = :value WHERE name = :name")
        connection.execute(naming, {"value": value, "name": name})


def _retire_orphans(connection: sa.Connection) -> None:
    orphans = sa.text(
        "SELECT name, last_version FROM version_counters WHERE name NOT IN (SELECT name FROM versions)"
    )
    for name, last_version in connection.execute(orphans).all():
        names = {"old": name, "new": f"{name}~{last_version}"}
        connection.execute(sa.text("UPDATE logs SET name = :new, is_on = false WHERE name = :old"), names)
        connection.execute(sa.text("UPDATE log_segments SET name = :new WHERE name = :old"), names)
