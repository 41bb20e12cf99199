"""Taking an erased ID out of the records of jobs, whose profiles and messages quote cells."""

import json
import re
from typing import Any

import sqlalchemy as sa

from service.jobs.records import is_about, options_of
from service.store import Store
from service.store.database.job_schema import jobs

REDACTED = "[erased]"
_QUOTING_KINDS = ("dataset", "log-dataset", "outcomes", "challenge", "evaluate")  # and any job's error
_CELL_FIELDS = ("level", "min", "max")
_SENTENCE_FIELDS = ("message", "detail")
_SHORTEST_CUT = 50  # a text this long may be the start of a longer cell
_ROWS_AT_ONCE = 200


def redact(store: Store, name: str, prefix: str, cell: str, quotation: str) -> None:
    """Blank a cell, in any letter case, in the ended jobs of a model's name and of a team's prefix.

    Messages show the cell as `quotation`. Other teams' jobs stay as they are.
    """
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
        query = sa.select(*jobs.c["id", "kind", "prefix", "request"], column.label("text"))
        query = query.where(is_wanted, column.is_not(None)).execution_options(yield_per=_ROWS_AT_ONCE)
        with store.reading() as connection:
            for job in connection.execute(query):
                if not (job.prefix.startswith(prefix) or is_about(name, job.kind, options_of(job.request))):
                    continue
                document = json.loads(job.text)
                if (redacted := cleaned(document)) != document:
                    its_row = jobs.update().where(jobs.c.id == job.id)
                    changes.append(its_row.values({column: json.dumps(redacted)}))
    for change in changes:
        with store.writing() as connection:
            connection.execute(change)
