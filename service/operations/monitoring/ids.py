"""IDs as the log spells them, so that 17, "17" and a file's 17.0 are one customer, and "017" another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from models.data.frame import label_text
from service.store.prediction_log.records import keys_of
from service.tables.cells.spelling import clean, level_of
from service.tables.column import Column, Origin, column_of_values

_EXACT_BELOW = 2.0**53  # from here on, a float stands for several whole numbers


def id_of(cell: str | int) -> str | None:
    return level_of(clean(label_text(cell))) or None


def key_of(id: str) -> int:
    """Return the key to search the log by. An invisible ID must not get that of the rows without an ID."""
    return int(keys_of([id_of(id) or id])[0])


def ids_of_values(values: Sequence[Any], name: str) -> list[str | None]:
    """Return the IDs among JSON values, as `ids_of` would."""
    if all(type(value) in (str, int) for value in values):
        return list(map(id_of, values))
    return ids_of(column_of_values(name, values, Origin()))


def ids_of(column: Column) -> list[str | None]:
    """Return each row's ID. Refuse one that has been rounded on its way, as it may be another's by now."""
    if pa.types.is_floating(column.cells.type):
        is_rounded = np.abs(column.cells.to_numpy()) >= _EXACT_BELOW
        if is_rounded.any():
            message = "an ID this long loses digits as a floating-point number. Send it as a string."
            raise column.error(int(is_rounded.argmax()), message)
    texts, codes = column.coded
    return _by_row(list(map(level_of, texts)), codes)


def texts_of(column: Column) -> list[str | None]:
    """Return each row's cell as it was written."""
    return _by_row(*column.coded)


def _by_row(texts: Sequence[str], codes: np.ndarray) -> list[str | None]:
    choices = [*texts, None]  # the last serves a missing cell
    return [choices[code] for code in codes.tolist()]
