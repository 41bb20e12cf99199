"""Each dataset's reading options gain the layout that was worked out when it was stored.

The layout comes from the dataset's record, so no file is read: a backup is upgraded without its files.
"""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_DATASETS = sa.table("datasets", sa.column("id"), sa.column("reading"), sa.column("record"))
# A JSON file's encoding was not recorded. It was one of these, which their bytes tell apart.
_JSON_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252"]


def upgrade() -> None:
    connection = op.get_bind()
    for id in connection.scalars(sa.select(_DATASETS.c.id)).all():  # one at a time, as records may be large
        row = connection.execute(sa.select(_DATASETS).where(_DATASETS.c.id == id)).one()
        options = json.loads(row.reading)
        resolved = options | _resolved(json.loads(row.record).get("layout", {}), options)
        connection.execute(
            _DATASETS.update().where(_DATASETS.c.id == id).values(reading=json.dumps(resolved))
        )


def _resolved(layout: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    if layout.get("format") in ("json", "jsonl"):
        return {"possible_encodings": _JSON_ENCODINGS}
    if layout.get("format") not in ("csv", "xlsx"):
        return {}
    resolved = {"title_rows": layout["title_rows"], "units_row": False}
    if not options.get("columns"):  # with them, the layout says that there are names, but not whence
        resolved["header"] = layout["header"]
    if layout["format"] == "xlsx":
        return resolved | {"sheet": layout["sheet"]}
    return resolved | {
        "delimiter": layout["delimiter"] or "none",
        "quote": '"',
        "encoding": layout["encoding"],
    }
