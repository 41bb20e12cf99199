"""JSON text to Python values, leaving a large table's rows unconverted until their use is known."""

import codecs
import json
import math
import re
import threading
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import orjson
import simdjson

from service.errors import Refusal
from service.tables.column import cell_refusal

MAX_DEPTH = 32  # of the options beside the rows, which recursive code goes on to read

_SMALL = 2048  # below this many bytes, plain lists are the quickest way to anything
_LARGE = 1 << 21  # above this many, Python objects for every cell are worth putting off
_ROWS_START = re.compile(rb'"rows"\s*:\s*\[\s*(.)')
_MOST_KEYS = 64
_local = threading.local()


class JsonRows:
    """An array of rows. `flat` promises that no row holds a nested array."""

    __slots__ = ("_flat", "_rows")

    def __init__(self, rows: Any, flat: bool = False) -> None:
        self._rows = rows
        self._flat = flat

    def __len__(self) -> int:
        return len(self._rows)

    def to_list(self) -> list[Any]:
        return self._rows if type(self._rows) is list else self._rows.as_list()

    def text(self) -> bytes:
        """The array as compact JSON."""
        if type(self._rows) is not list:
            return self._rows.mini
        try:
            return orjson.dumps(self._rows)
        except orjson.JSONEncodeError:
            raise _too_deep() from None

    def batches(self, size: int) -> Iterator[list[Any]]:
        rows = map(_plain, self._rows)
        while batch := list(islice(rows, size)):
            yield batch

    def first(self) -> Any:
        return _plain(self._rows[0])

    def matrix(self) -> np.ndarray | None:
        """The rows with no Python object for a cell, if they are equally long arrays of numbers."""
        if not self._flat:
            return None
        try:
            cells = self._rows.as_buffer(of_type="d")  # refuses all but numbers, yet flattens any shape
            (width,) = set(map(len, self._rows))
        except (TypeError, ValueError):
            return None
        return np.frombuffer(cells).reshape(-1, width) if width else None


def parse_json(body: bytes) -> dict[str, Any]:
    """A request body. Its "rows", if an array, is a JsonRows."""
    document = parse_document(body)
    if not isinstance(document, dict):
        raise Refusal.at(400, 'The body must be a JSON object, such as {"rows": [...]}.')
    if len(document) > 1 or "rows" not in document:
        _refuse_deep([value for key, value in document.items() if key != "rows"])
    return document


def parse_document(body: bytes) -> Any:
    """Any JSON value. An array, at the top or under "rows", is a JsonRows."""
    if body[:3] == codecs.BOM_UTF8:
        body = body[3:]
    if len(body) > _SMALL and (len(body) > _LARGE or _has_array_rows(body)):
        try:
            if (document := _parse_lazily(body)) is not None:
                return document
        except (ValueError, RuntimeError, KeyError):
            pass  # orjson reads integers of any length, and says where a fault is
    try:
        document = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise _unreadable(body, error) from None
    if type(document) is dict and type(rows := document.get("rows")) is list:
        document["rows"] = JsonRows(rows)
    return JsonRows(document) if type(document) is list else document


def _has_array_rows(body: bytes) -> bool:
    start = _ROWS_START.search(body)
    return start is not None and start[1] == b"["


def _parse_lazily(body: bytes) -> Any:
    root = _simdjson_root(body)
    if isinstance(root, simdjson.Array):
        return JsonRows(root, _is_flat(body, len(root), {}))
    if not isinstance(root, simdjson.Object) or len(root) > _MOST_KEYS or len(set(root)) < len(root):
        return None
    rows = root["rows"]
    if not isinstance(rows, simdjson.Array):
        return None
    others = {key: _plain(root[key]) for key in root if key != "rows"}
    _refuse_deep(list(others.values()))
    return {**others, "rows": JsonRows(rows, _is_flat(body, len(rows), others))}


def _simdjson_root(body: bytes) -> Any:
    """A thread reuses its parser's buffers, unless a document of that parser is still alive."""
    if len(body) > _LARGE:
        return simdjson.Parser().parse(body)
    try:
        return _local.parser.parse(body)
    except (AttributeError, RuntimeError):
        _local.parser = simdjson.Parser()
        return _local.parser.parse(body)


def _is_flat(body: bytes, rows: int, others: dict[str, Any]) -> bool:
    """Whether the body opens one array a row, one around them, and no more than `others` account for."""
    if b"\\" in body and b"\\u005" in body:  # an escaped bracket would spoil the count
        return False
    opened = np.count_nonzero(np.frombuffer(body, np.uint8) == ord("["))
    return bool(opened == 1 + rows + orjson.dumps(others).count(b"["))


def _plain(value: Any) -> Any:
    if isinstance(value, simdjson.Array):
        return value.as_list()
    return value.as_dict() if isinstance(value, simdjson.Object) else value


def _refuse_deep(values: list[Any]) -> None:
    for _ in range(MAX_DEPTH):
        nested = [
            value.values() if type(value) is dict else value
            for value in values
            if type(value) in (dict, list)
        ]
        if not nested:
            return
        values = [value for inner in nested for value in inner]
    raise _too_deep()


def _too_deep() -> Refusal:
    return Refusal.at(400, f"The JSON is nested more than {MAX_DEPTH} levels deep.")


def _unreadable(body: bytes, error: orjson.JSONDecodeError) -> Refusal:
    message = f"The JSON cannot be read at line {error.lineno}, character {error.colno}: {error.msg}."
    if (
        not error.doc.startswith(("NaN", "Infinity", "-Infinity"), max(0, error.pos))
        and "infinity" not in error.msg
    ):
        return Refusal.at(400, message, line=error.lineno)
    advice = "JSON has no NaN and no infinite number. Send null for a missing cell."
    if len(body) <= _LARGE and (place := _first_undefined_cell(body)):
        return cell_refusal(*place, error.lineno, advice, status=400)
    return Refusal.at(400, f"{message} {advice}", line=error.lineno)


def _first_undefined_cell(body: bytes) -> tuple[int, str] | None:
    """Its row and column, by the standard library's laxer reader."""
    try:
        document = json.loads(body)
        names = document.get("columns") or []
        for row, cells in enumerate(document["rows"]):
            for key, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
                if isinstance(cell, float) and not math.isfinite(cell):
                    name = key if isinstance(key, str) else names[key] if names else f"x{key}"
                    return row, str(name).encode(errors="replace").decode()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    return None
