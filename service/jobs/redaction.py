"""Taking an erased ID out of the records of jobs, whose profiles and messages quote cells."""

import json
import re
from typing import Any

import sqlalchemy as sa

from service.store import Store
from service.store.database.job_schema import jobs

REDACTED = "[erased]"
_QUOTING_KINDS = ("dataset", "log-dataset", "outcomes", "challenge")  # any job's error may quote too
_CELL_FIELDS = ("level", "min", "max")
_SENTENCE_FIELDS = ("message", "detail")
_SHORTEST_CUT = 50  # a text this long may be the start of a longer cell
_ROWS_AT_ONCE = 200


def redact(store: Store, cell: str, quotation: str) -> None:
    """Blank a cell wherever an ended job shows it, in any letter case. Messages show it as `quotation`."""
    quoted = re.compile(re.escape(quotation), re.IGNORECASE)

    def is_the_cell(value: Any) -> bool:
        text = str(value).removesuffix(".0").casefold()
        return text == cell.casefold() or (len(text) >= _SHORTEST_CUT and cell.casefold().startswith(text))

    def cleaned(value: Any, field: str = "") -> Any:
        if isinstance(value, dict):
            return {key: cleaned(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item, field) for item in value]
        if field in _SENTENCE_FIELDS and isinstance(value, str):
            return quoted.sub(REDACTED, value)
        return REDACTED if field in _CELL_FIELDS and value is not None and is_the_cell(value) else value

    changes = []
    for column, is_wanted in ((jobs.c.result, jobs.c.kind.in_(_QUOTING_KINDS)), (jobs.c.error, sa.true())):
        query = sa.select(jobs.c.id, column).where(is_wanted, column.is_not(None))
        with store.reading() as connection:
            for job_id, text in connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)):
                document = json.loads(text)
                if (redacted := cleaned(document)) != document:
                    changes.append(
                        jobs.update().where(jobs.c.id == job_id).values({column: json.dumps(redacted)})
                    )
    for change in changes:
        with store.writing() as connection:
            connection.execute(change)
