"""Reads a JSON body: its options, which are limited in size, and its table, which is built in batches.

A small body is built at once. In a large one, msgspec first finds each field's text without building it, so
that oversized options and too many rows are refused before they cost memory. orjson builds all values.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from typing import Annotated, Any

import msgspec
import numpy as np
import orjson
from msgspec import Raw

from service.errors import ApiError
from service.tables.cells.lists import packed
from service.tables.column import Origin
from service.tables.formats.json.errors import unreadable
from service.tables.formats.json.long_integers import may_have_long_integers, with_long_integers_quoted
from service.tables.formats.json.matrix import matrix_of
from service.tables.options import Limits

# Which fields of a document hold its table. None marks one; a mapping describes an object, or each of a list.
TableFields = Mapping[str, "TableFields | None"]
REQUEST_TABLE: TableFields = {"rows": None, "labels": None, "matrix": None}

BATCH_BYTES = 1 << 21  # of JSON text that is built at once, and so also the most that options may take
MOST_OPTION_VALUES = 75_000
MAX_DEPTH = 32  # of the options, which recursive code goes on to read
LONGEST_ROW = 1 << 24  # bytes
WORTH_MATRIX = 4096  # bytes, below which lists are the quicker way to a frame
MIXED_ROWS = "the rows must be all objects or all arrays, as in [[1, 2], [3, 4]]."

_ONLY_NUMERIC_ROWS = re.compile(rb'\s*\{\s*"(rows|inputs|instances)"\s*:\s*(?=\[\s*\[\s*[-0-9])')
_OPENING = re.compile(rb"\s*([\[{]?)\s*([\[{]?)")
_FIELDS_OF_ROWS = {"rows", "dataframe_records", "dataframe_split", "instances"}  # not of typed tensors
_COLUMN_OF_LISTS = re.compile(rb"\s*\[\s*(?:null\s*,\s*)*+\[")
_NESTED_CELL: dict[str, Any] = {}  # stands for every nested cell that no column can use
_DEFAULT_LIMITS = Limits()
_Int64 = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


class JsonRows:
    """An array of rows that is small enough to have been built at once."""

    is_built = True

    def __init__(self, rows: list[Any]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def to_list(self) -> list[Any]:
        return self._rows

    def first(self) -> Any:
        return self.to_list()[0]

    def batches(self) -> Iterator[list[Any]]:
        yield self.to_list()

    def text(self) -> bytes:
        """Return the array as compact JSON."""
        try:
            return orjson.dumps(self.to_list())
        except orjson.JSONEncodeError:
            raise _too_deep() from None

    def matrix(self) -> np.ndarray | None:
        """Return the rows as float64, if they are all numbers and need not be built for that."""
        return None


class _NumericRows(JsonRows):
    """Rows that were read straight into a matrix. They are built only if a column is not to be a number."""

    def __init__(self, text: bytes, matrix: np.ndarray) -> None:
        self._text, self._matrix = text, matrix

    def __len__(self) -> int:
        return len(self._matrix)

    def to_list(self) -> list[Any]:
        return orjson.loads(self._text)

    def matrix(self) -> np.ndarray:
        return self._matrix


class _UnbuiltRows(JsonRows):
    """The rows of a large body, each still as its text."""

    is_built = False

    def __init__(self, texts: list[Raw], body: bytes) -> None:
        self._rows, self._body = texts, body

    def to_list(self) -> list[Any]:
        return [row for batch in self.batches() for row in batch]

    def batches(self) -> Iterator[list[Any]]:
        for texts in in_batches(self._rows):
            yield tidied([build(text, self._body) for text in texts], b",".join(texts))

    def text(self) -> bytes:
        return msgspec.json.format(b"[%b]" % b",".join(self._rows), indent=-1)


def parse_json(body: bytes, limits: Limits = _DEFAULT_LIMITS) -> dict[str, Any]:
    """Read a request body. Its "rows", if an array or one row as an object, becomes a JsonRows."""
    document = parse_object(body, REQUEST_TABLE, limits)
    if type(rows := document.get("rows")) in (list, dict):
        document["rows"] = JsonRows(rows if type(rows) is list else [rows])
    return document


def parse_object(body: bytes, table: TableFields, limits: Limits) -> dict[str, Any]:
    """Read a body that must be an object, and refuse it if its fields besides the `table` are too large."""
    if WORTH_MATRIX < len(body) <= BATCH_BYTES and (opening := _ONLY_NUMERIC_ROWS.match(body)):
        text, brace, rest = body[opening.end() :].rpartition(b"}")
        is_table = table.get(field := opening[1].decode(), {}) is None
        if is_table and brace and not rest.strip() and (matrix := matrix_of(text)) is not None:
            return {field: _NumericRows(text, matrix)}
    document = parse_document(body, table, limits)
    if type(document) is not dict:
        raise ApiError.at(400, 'The body must be a JSON object, such as {"rows": [...]}.')
    # A small body can only be too deep, which matters only to the nested options of our own routes.
    if len(body) > WORTH_MATRIX or (table is REQUEST_TABLE and not document.keys() <= table.keys()):
        check_options(document, table)
    return document


def parse_document(body: bytes, table: TableFields, limits: Limits, has_options: bool = True) -> Any:
    """Read any JSON value. In a large body, an array of rows at the top or in the `table` is a JsonRows.

    Without `has_options`, as in a file, a large body's other lists and objects are dropped, not limited.
    """
    if body[:3] == codecs.BOM_UTF8:
        body = body[3:]
    if len(body) <= BATCH_BYTES:
        return _small_document(body, table)
    try:
        return _LargeBody(body, limits, has_options).read(body, table if _opening(body)[0] == b"{" else None)
    except RecursionError:
        raise _too_deep() from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        if not (found := re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", str(error))):
            fault = "unexpected end of data" if "truncated" in str(error) else str(error)
            raise unreadable(body, len(body), fault) from None
        raise unreadable(body, int(found[2]), found[1]) from None


def _small_document(body: bytes, table: TableFields) -> Any:
    """Build a document at once. Long integers keep their digits in its rows, and nowhere else."""
    document = build(body, body)
    if not may_have_long_integers(body):
        return document
    exact = orjson.loads(with_long_integers_quoted(body))
    if type(document) is not dict:
        return exact
    return document | {field: exact[field] for field in exact.keys() & table.keys() & _FIELDS_OF_ROWS}


def check_options(document: dict[str, Any], table: TableFields) -> None:
    """Refuse options that hold too many values or nest too deeply, before a schema visits each one."""
    level: list[tuple[Any, TableFields]] = [(document, table)]
    total = 0
    for _ in range(MAX_DEPTH + 1):
        inner: list[tuple[Any, TableFields]] = []
        for value, fields in level:
            if type(value) is dict:
                described = ((item, fields.get(key, {})) for key, item in value.items())
                inner += [(item, within) for item, within in described if within is not None]
            elif type(value) is list:
                inner += [(item, fields) for item in value[: MOST_OPTION_VALUES + 1]]
            if total + len(inner) > MOST_OPTION_VALUES:
                raise options_too_large()
        if not inner:
            return
        level, total = inner, total + len(inner)
    raise _too_deep()


def options_too_large() -> ApiError:
    limit = f"{BATCH_BYTES >> 20} MB and {MOST_OPTION_VALUES:,} values"
    return ApiError.at(413, f"The options (all fields but the table) are over the limit of {limit}.")


def _too_deep() -> ApiError:
    return ApiError.at(400, f"The JSON is nested more than {MAX_DEPTH} levels deep.")


def build(text: bytes | Raw, body: bytes) -> Any:
    """Return the Python value of `text`, which is a part of `body`."""
    try:
        return orjson.loads(text if type(text) is bytes else memoryview(text))
    except orjson.JSONDecodeError as error:
        offset = body.find(bytes(text)) + len(error.doc[: error.pos].encode())
        raise unreadable(body, offset, error.msg) from None


def in_batches(rows: Iterable[Any]) -> Iterator[list[Any]]:
    """Group the texts of rows into batches of about BATCH_BYTES."""
    batch, size = [], 0
    for row in rows:
        if len(row) > LONGEST_ROW:
            raise ApiError.at(413, f"The JSON has a row of more than {LONGEST_ROW:,} bytes.")
        batch.append(row)
        if (size := size + len(row)) >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def tidied(rows: list[Any], text: bytes) -> list[Any]:
    """Mend the rows that were built from `text`, which has commas between them.

    Long integers get their digits back. Nested cells are packed or emptied: they take twenty times their
    text's memory.
    """
    if may_have_long_integers(text):
        rows = orjson.loads(b"[%b]" % with_long_integers_quoted(text))
    if text.count(b"[") + text.count(b"{") > len(rows):
        for row in rows:
            keys = row if type(row) is dict else range(len(row)) if type(row) is list else ()
            for key in keys:
                if type(row[key]) in (list, dict):
                    row[key] = _compact(row[key])
    return rows


def _compact(nested: Any) -> Any:
    numbers = packed(nested)
    return _NESTED_CELL if numbers is None else numbers


def _opening(text: bytes | Raw) -> tuple[bytes, ...]:
    """Return the bracket that opens a value and the one that opens its first item, or b"" for none."""
    return tuple(map(bytes, _OPENING.match(text).groups()))  # type: ignore[union-attr]


class _Key(str):
    """An object's key. As msgspec does not know the type, it calls a hook for each, which can count them."""


class _LargeBody:
    """Builds the options of a large body while they stay within their limit, and splits its table."""

    def __init__(self, body: bytes, limits: Limits, has_options: bool) -> None:
        self._body, self._limits, self._has_options = body, limits, has_options
        self._option_bytes = self._option_values = 0

    def read(self, text: bytes | Raw, table: TableFields | None, in_column: bool = False) -> Any:
        """Return the value of `text`, which is itself a table if `table` is None."""
        outer, inner = _opening(text)
        if outer == b"{" and table is None and not in_column:  # one row, or a list for each column
            return {key: self.read(item, None, True) for key, item in self._fields(text)}
        if outer == b"{" and table:
            return {key: self.read(item, table.get(key, {})) for key, item in self._fields(text)}
        if inner == b"{" and table:
            return [self.read(item, table) for item in self._items(text, inner, self._count_option)]
        if in_column and _COLUMN_OF_LISTS.match(text):
            return self._lists(text)
        if outer == b"[" and table is None:
            return self._rows(text, inner) if inner else self._cells(text)
        if outer and not self._has_options:
            return []
        if outer or table is not None:
            self._count_option(len(text), values=0)
        return build(text, self._body)

    def _count_option(self, size: int = 0, values: int = 1) -> None:
        self._option_bytes += size
        self._option_values += values
        if self._option_bytes > BATCH_BYTES or self._option_values > MOST_OPTION_VALUES:
            raise options_too_large()

    def _fields(self, text: bytes | Raw) -> list[tuple[str, Raw]]:
        def counted(_: type, key: str) -> _Key:
            self._count_option(len(key))
            return _Key(key)

        fields = msgspec.json.decode(text, type=dict[_Key, Raw], dec_hook=counted)
        return [(str(key), item) for key, item in fields.items()]

    def _items(
        self, text: bytes | Raw, opening: bytes, tally: Callable[[], None], takes_null: bool = False
    ) -> list[Raw]:
        """Split an array of objects or of arrays, after a pass that lets `tally` refuse too many."""
        hooks = {"__post_init__": lambda _: tally()}
        skipped = msgspec.defstruct("Item", [], array_like=opening == b"[", gc=False, namespace=hooks)
        try:
            item = skipped | None if takes_null else skipped
            size = len(msgspec.json.decode(text, type=list[item]))  # type: ignore[valid-type]
        except msgspec.ValidationError as error:
            raise Origin().error(_index_in(error), None, MIXED_ROWS) from None
        if takes_null:  # which `tally` does not see
            self._limits.check_shape(size, 0)
        return msgspec.json.decode(text, type=list[Raw])

    def _rows(self, text: bytes | Raw, opening: bytes) -> JsonRows:
        rows = count(1)
        texts = self._items(text, opening, lambda: self._limits.check_shape(next(rows), 0))
        return _UnbuiltRows(texts, self._body)

    def _lists(self, text: bytes | Raw) -> list[Any]:
        """Return the cells of a column that holds lists and nulls."""
        rows = count(1)
        texts = self._items(text, b"[", lambda: self._limits.check_shape(next(rows), 0), takes_null=True)
        cells = (build(cell, self._body) for batch in in_batches(texts) for cell in batch)
        return [None if cell is None else _compact(cell) for cell in cells]

    def _cells(self, text: bytes | Raw) -> list[Any]:
        try:
            return msgspec.json.decode(text, type=list[str | _Int64 | float | bool | None])
        except msgspec.ValidationError as error:
            message = "a cell must be a string, a boolean, null or a number of 64 bits."
            raise Origin().error(_index_in(error), None, message) from None


def _index_in(error: msgspec.ValidationError) -> int:
    """Return the index of the array's item that msgspec's message names, as in "at `$[3]`"."""
    return int(found[1]) if (found := re.search(r"\$\[(\d+)\]", str(error))) else 0
