"""JSON text to Python values, leaving a large table's rows unconverted until their use is known."""

import codecs
import json
import math
import re
import secrets
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson
import simdjson

from service.errors import ApiError
from service.tables.column import cell_error
from service.tables.formats.json_matrix import MOST_MATRIX_BYTES, matrix_of
from service.tables.options import Limits
from service.tables.scan.grid import LONGEST_LINE, Content, Piece, groups_of
from service.tables.scan.json_rows import ScannedRows, pieces_of_array, scan_rows

MAX_DEPTH = 32  # of the options beside the rows, which recursive code goes on to read
BATCH_PIECES = 4
STAND_IN = [secrets.token_hex(16)]  # for a long array, while the rest of its document is read

_SMALL = 4096  # up to this many bytes, plain lists are the quickest way to anything
_LARGE = 1 << 21  # above this many, a fault is not worth a second reading
_FILLED_ARRAY = rb"(\[)[ \t\r\n]*+(?=[^\]])"
_TOP_ARRAY = re.compile(rb"\s*" + _FILLED_ARRAY)
_ROWS_ARRAY = re.compile(rb'"rows"\s*:\s*' + _FILLED_ARRAY)
_LONG_NUMERALS = re.compile(rb"\[[^\]]{0,1000}?[0-9]{8}")  # early in the first row
_NOT_FINITE = "JSON has no NaN and no infinite number. Send null for a missing cell."


class JsonRows:
    """An array of rows."""

    __slots__ = ("_rows",)

    def __init__(self, rows: list[Any]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def to_list(self) -> list[Any]:
        return self._rows

    def first(self) -> Any:
        return self.to_list()[0]

    def text(self) -> bytes:
        """The array as compact JSON."""
        try:
            return orjson.dumps(self.to_list())
        except orjson.JSONEncodeError:
            raise _too_deep() from None

    def batches(self) -> Iterator["JsonRows"]:
        yield self

    def scanned(self, limits: Limits) -> ScannedRows | None:
        """The rows with no Python object for a number, if they are many, flat and alike."""
        return None

    def matrix(self) -> np.ndarray | None:
        """The rows as numbers, where that is quicker than `scanned`."""
        return None


class _UnreadRows(JsonRows):
    """Still in their document. They are parsed a piece at a time, and only then checked."""

    __slots__ = ("_body", "_pieces")

    def __init__(self, body: Content, pieces: Sequence[Piece]) -> None:
        self._body, self._pieces = body, pieces

    def __len__(self) -> int:
        return sum(piece.rows for piece in self._pieces)

    def to_list(self) -> list[Any]:
        return [row for piece in self._pieces for row in _rows_of(self._body, piece)]

    def text(self) -> bytes:
        return b"[%b]" % b",".join(self._compact(piece)[1:-1] for piece in self._pieces)

    def _compact(self, piece: Piece) -> bytes:
        try:
            rows: Any = simdjson.Parser().parse(b"[%b]" % self._body[piece.start : piece.stop])
            if len(rows):
                return rows.mini
        except (ValueError, RuntimeError):
            pass  # orjson reads integers of any length, and says where a fault is
        return JsonRows(_rows_of(self._body, piece)).text()

    def batches(self) -> Iterator[JsonRows]:
        return (_UnreadRows(self._body, pieces) for pieces in groups_of(self._pieces, BATCH_PIECES))

    def scanned(self, limits: Limits) -> ScannedRows | None:
        return scan_rows(self._body, self._pieces, lines=False, limits=limits)

    def matrix(self) -> np.ndarray | None:
        """The scanner is the quicker with short numerals, and simdjson with long ones."""
        start, stop = self._pieces[0].start, self._pieces[-1].stop
        if stop - start > MOST_MATRIX_BYTES or not _LONG_NUMERALS.match(self._body, start):
            return None
        return matrix_of(b"[%b]" % self._body[start:stop])


def parse_json(body: bytes) -> dict[str, Any]:
    """A request body. Its "rows", if an array, is a JsonRows."""
    document = parse_document(body)
    if not isinstance(document, dict):
        raise ApiError.at(400, 'The body must be a JSON object, such as {"rows": [...]}.')
    if len(document) > 1 or "rows" not in document:
        _refuse_deep([value for key, value in document.items() if key != "rows"])
    return document


def parse_document(body: Content) -> Any:
    """Any JSON value. An array, at the top or under "rows", is a JsonRows."""
    if body[:3] == codecs.BOM_UTF8:
        body = body[3:]
    if len(body) > _SMALL and (document := _parse_around_rows(body)) is not None:
        return document
    document = _loads(body[:], body)
    if type(document) is dict and type(rows := document.get("rows")) is list:
        document["rows"] = JsonRows(rows)
    return JsonRows(document) if type(document) is list else document


def with_stand_in(body: Content, start: int, stop: int) -> bytes:
    """The document in which the array whose elements lie between these places reads as STAND_IN."""
    return b'%b"%b"%b' % (body[:start], STAND_IN[0].encode(), body[stop:])


def _parse_around_rows(body: Content) -> Any:
    """None unless the document has rows."""
    if not (array := _TOP_ARRAY.match(body) or _ROWS_ARRAY.search(body)):
        return None
    pieces = pieces_of_array(body, array.end())
    if any(piece.stop - piece.start > LONGEST_LINE for piece in pieces):
        message = f"The JSON has a row of more than {LONGEST_LINE:,} bytes, or one that never closes."
        raise ApiError.at(413, message)
    start = array.start(1)
    rest = with_stand_in(body, start + 1, pieces[-1].stop)
    try:
        document = orjson.loads(rest)
    except orjson.JSONDecodeError:
        for piece in pieces:  # a fault among the rows may have hidden their end
            _rows_of(body, piece)
        document = _loads(rest, body, start, len(body) - len(rest))
    if document == STAND_IN:
        return _UnreadRows(body, pieces)
    if type(document) is dict and document.get("rows") == STAND_IN:
        return {**document, "rows": _UnreadRows(body, pieces)}
    return None


def _rows_of(body: Content, piece: Piece) -> list[Any]:
    opening = b"[0,"  # after which a piece with nothing in it is a fault
    closing = b"]" if piece.stop < len(body) else b""  # or a body cut short would show some other fault
    text = b"%b%b%b" % (opening, body[piece.start : piece.stop], closing)
    return _loads(text, body, 0, piece.start - len(opening))[1:]


def _loads(text: bytes, body: Content, shifted_from: int = 0, shift: int = 0) -> Any:
    """`text` is made of `body`, in which its bytes from `shifted_from` on stand `shift` later."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        place = len(error.doc[: error.pos].encode())
        raise _unreadable(body, max(0, place + shift * (place >= shifted_from)), error.msg) from None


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


def _too_deep() -> ApiError:
    return ApiError.at(400, f"The JSON is nested more than {MAX_DEPTH} levels deep.")


def _unreadable(body: Content, place: int, fault: str) -> ApiError:
    before = body[:place]
    line = before.count(b"\n") + 1
    character = len(before.rpartition(b"\n")[2].decode(errors="ignore")) + 1
    advice = advice_on(body[place : place + 9].decode(errors="ignore"), fault)
    if advice == _NOT_FINITE and len(body) <= _LARGE and (cell := _first_undefined_cell(body[:])):
        return cell_error(*cell, line, advice, status=400)
    return ApiError.at(400, syntax_message(line, character, fault, advice), line=line)


def syntax_message(line: int, character: int, fault: str, advice: str) -> str:
    return f"The JSON cannot be read at line {line}, character {character}: {fault}. {advice}".rstrip()


def advice_on(unread: str, fault: str) -> str:
    """`unread` is the text from where orjson reported the `fault`."""
    if unread.startswith(("NaN", "Infinity", "-Infinity")) or "infinity" in fault:
        return _NOT_FINITE
    return "JSON has no comments. Remove it." if unread.startswith(("//", "/*", "#")) else ""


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
