"""IDs as the log spells them, so that 17, "17" and a file's 17.0 are one customer, and "017" another."""

from models.data.frame import Label, label_text
from service.store.prediction_log.records import keys_of
from service.tables.cells.spelling import clean, level_of
from service.tables.column import Column


def id_of(cell: Label | None) -> str | None:
    return None if cell is None else level_of(clean(label_text(cell))) or None


def key_of(id: str) -> int:
    """Return the key to search the log by. An invisible ID must not get that of the rows without an ID."""
    return int(keys_of([id_of(id) or id])[0])


def ids_of(column: Column) -> list[str | None]:
    texts, codes = column.checked().coded
    ids = [*map(level_of, texts), None]  # the last serves a missing cell
    return [ids[code] for code in codes.tolist()]
