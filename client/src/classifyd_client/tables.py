"""A table and its options as a request's body. numpy and pandas are recognised without being imported."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, Protocol

from classifyd_client.frames import is_frame


class ArrayLike(Protocol):
    """A numpy array or a pandas frame."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Table = str | os.PathLike[str] | Sequence[Mapping[str, Any]] | Sequence[Sequence[Any]] | ArrayLike

_BATCH_CELLS = 100_000
NULL: Any = object()  # an option that is sent as null
_JSON = {"Content-Type": "application/json"}


def request_of(table: Table | None, options: Mapping[str, Any], **headers: str) -> dict[str, Any]:
    """Return the keyword arguments for requests. An option that is None is left at its default."""
    given = {name: None if value is NULL else value for name, value in options.items() if value is not None}
    if isinstance(table, str | os.PathLike):
        form = {name: value if isinstance(value, str) else _dumps(value) for name, value in given.items()}
        return {"data": form, "files": {"file": ("table", Path(table).read_bytes())}, "headers": headers}
    document = given if table is None else _rows_of(table) | given
    return {"data": _dumps(document).encode(), "headers": _JSON | headers}


def batches(table: Any, size: int | None) -> Iterator[tuple[int, Table | None]]:
    """Yield each batch with the number of its first row. A file or a stored dataset goes whole."""
    if table is None or isinstance(table, str | os.PathLike | Mapping) or len(table) <= 1:
        yield 0, table
        return
    by_position = getattr(table, "iloc", table)
    if size is None:
        size = max(1, _BATCH_CELLS // max(1, _values_in(by_position[0])))
    elif size < 1:
        raise ValueError("batch_rows must be 1 or more.")
    for start in range(0, len(table), size):
        yield start, by_position[start : start + size]


def _values_in(row: Any) -> int:
    """Count a row's cells, and a vector as its numbers."""
    if not hasattr(row, "__len__"):
        return 1
    cells = row.values() if isinstance(row, Mapping) else row
    return sum(len(cell) if isinstance(cell, list | tuple) else getattr(cell, "size", 1) for cell in cells)


def _rows_of(table: Any) -> dict[str, Any]:
    if is_frame(table):
        # By column: as one array, whole numbers would turn into floats beside a column of floats.
        rows = list(zip(*(column.tolist() for _, column in table.items()), strict=True))
        names = table.columns.tolist()
        is_unnamed = names == list(range(len(names)))
        return {"rows": rows} if is_unnamed else {"rows": rows, "columns": list(map(str, names))}
    if names := getattr(getattr(table, "dtype", None), "names", None):
        return {"rows": list(zip(*(_plain(table[name]) for name in names), strict=True)), "columns": names}
    return {"rows": table}


def _plain(value: Any) -> Any:
    """Convert a value that JSON has no type for."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        if type(value).__module__.startswith("numpy") and value.dtype.kind in "mM":
            value = value.astype(f"{value.dtype.kind}8[us]")  # nanoseconds would come out as integers
        return value.tolist()
    raise TypeError(
        f"A {type(value).__name__} cannot be sent; use text, a number, a boolean, a date or None."
    )


_strict = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False, default=_plain)


def _dumps(value: Any) -> str:
    try:
        return _strict.encode(value)
    except (ValueError, TypeError):  # a NaN, or a key such as a numpy integer
        # An infinity goes as it is, for the service to refuse by its row and column.
        return json.dumps(_without_nan(value), separators=(",", ":"))


def _without_nan(value: Any) -> Any:
    if isinstance(value, float):
        return value if value == value else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {_without_nan(key): _without_nan(cell) for key, cell in value.items()}
    return list(map(_without_nan, value)) if isinstance(value, list | tuple) else _without_nan(_plain(value))
