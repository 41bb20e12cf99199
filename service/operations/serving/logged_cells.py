"""The cells of a call that the log keeps beside its features: the IDs, and the version's extras."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from models.data.frame import label_text
from service.operations.monitoring.ids import ids_of, ids_of_values, texts_of
from service.operations.serving.call import Call
from service.tables import JsonRows, Table
from service.tables.cells.spelling import clean, fold

Texts = list[str | None]


class LoggedCells(NamedTuple):
    """Each column is None if the caller did not send it."""

    ids: Texts | None = None
    extras: Sequence[Texts | None] = ()  # in the order of the version's layout

    def take(self, rows: slice) -> "LoggedCells":
        return LoggedCells(self.ids and self.ids[rows], [cells and cells[rows] for cells in self.extras])


NO_CELLS = LoggedCells()


def cells_in_table(call: Call, table: Table) -> LoggedCells:
    if not call.log:
        return NO_CELLS
    id_columns = table.matches(call.log.id) if call.log.id else []
    extras = [table.matches(name) for name in call.model.layout.extras]
    return LoggedCells(
        ids_of(id_columns[0]) if id_columns else None,
        [texts_of(found[0]) if found else None for found in extras],
    )


def cells_in_rows(
    call: Call, rows: JsonRows | list[Any], columns: Sequence[str] | None = None
) -> LoggedCells:
    """Return the cells of JSON rows that have been read as a frame, and so are all objects or all arrays."""
    if not call.log or not len(rows):
        return NO_CELLS
    names = columns or call.model.schema.names
    ids = None
    if call.log.id and (values := _column_of(rows, names, call.log.id)):
        ids = ids_of_values(values, call.log.id)
    extras = []
    for name in call.model.layout.extras:
        values = _column_of(rows, names, name)
        extras.append(values and list(map(_text_of, values)))
    return LoggedCells(ids, extras)


def _column_of(rows: JsonRows | list[Any], names: Sequence[str], wanted: str) -> list[Any] | None:
    """Return the values under a name, in any letter case. `names` are those of the cells of arrays."""
    if isinstance(rows, JsonRows):
        if rows.matrix() is not None and _spelling_among(names, wanted) is None:
            return None  # without building the rows
        rows = rows.to_list()
    if type(rows[0]) is list:
        name = _spelling_among(names, wanted)
        position = None if name is None else names.index(name)
        return None if position is None else [row[position] for row in rows]
    key = wanted if wanted in rows[0] else _spelling_among(list(dict.fromkeys(chain(*rows))), wanted)
    return None if key is None else [row.get(key) for row in rows]


def _spelling_among(names: Sequence[str], wanted: str) -> str | None:
    if wanted in names:
        return wanted
    folded = fold(wanted)
    return next((name for name in names if fold(name) == folded), None)


def _text_of(value: Any) -> str | None:
    return clean(label_text(value)) or None if isinstance(value, str | int | float) else None
