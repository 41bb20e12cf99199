"""Turns a JSON parser's complaint into an error that gives the line, and the cell if it can."""

import json
import math

from service.errors import ApiError
from service.tables.column import cell_error

_WORTH_REREADING = 1 << 21  # bytes
_NOT_FINITE = "JSON has no NaN and no infinite number. Send null for a missing cell."


def unreadable(body: bytes, offset: int, fault: str, row: int | None = None) -> ApiError:
    """Return the 400 for a `fault` that a parser met at the byte `offset` of `body`."""
    line = line_at(body, offset)
    character = len(body[body.rfind(b"\n", 0, offset) + 1 : offset].decode(errors="ignore")) + 1
    advice = ""
    if body[offset : offset + 9].lstrip(b"-").startswith((b"NaN", b"Infinity")) or "infinity" in fault:
        advice = _NOT_FINITE
        if len(body) <= _WORTH_REREADING and (cell := _first_non_finite_cell(body)):
            return cell_error(*cell, line, advice, status=400)
    elif body[offset : offset + 2].startswith((b"//", b"/*", b"#")):
        advice = "JSON has no comments. Remove it."
    message = f"The JSON cannot be read at line {line}, character {character}: {fault}. {advice}"
    return ApiError.at(400, message.rstrip(), row=row, line=line)


def line_at(body: bytes, offset: int) -> int:
    """Return the number, from 1, of the line that holds the byte at `offset`."""
    before = body[:offset]
    return 1 + (before.count(b"\n") or before.count(b"\r"))


def _first_non_finite_cell(body: bytes) -> tuple[int, str] | None:
    """Find the row and column of a NaN or an infinity, with the standard library's laxer parser."""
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
