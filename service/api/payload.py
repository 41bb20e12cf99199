"""From a request to checked options and, where one came, a file.

Options come as JSON, as form fields or in the query; the same schema checks them all.
"""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import msgspec
from flask import Request, g, request
from marshmallow import fields
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.formparser import FormDataParser
from werkzeug.utils import cached_property

from service.api.asgi.body import IN_MEMORY_BYTES
from service.api.context import current_exchange, current_service
from service.errors import ApiError
from service.operations.envelope import Envelope
from service.operations.shapes import load
from service.operations.shapes.fields import LabelValue, Schema, lists_choices
from service.settings import MB
from service.store.spools import new_spool_path
from service.tables.cells.numbers import read_number
from service.tables.formats.json.body import (
    BATCH_BYTES,
    REQUEST_TABLE,
    check_options,
    options_too_large,
    parse_json,
)

_FILE_TYPES = re.compile(r"text/(csv|tab-separated-values)|application/(x-)?(ndjson|jsonl|jsonlines)")
_UNSUPPORTED_TYPES = re.compile(r"(image|audio|video)/.*|(application|text)/(xml|html|pdf)")
_JSON_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*([{\[]?)")
_JSON_LINES = re.compile(rb"\}[ \t]*[\r\n]\s*\{")  # never occurs within one JSON document


class SpoolingRequest(Request):
    """Reads the body that the front received, and puts large uploaded files in the uploads folder."""

    max_form_memory_size = 64 * MB  # `labels` and `rows` may be form fields

    @cached_property
    def stream(self) -> IO[bytes]:
        return g.cleanup.enter_context(current_exchange().body.open())

    def make_form_data_parser(self) -> FormDataParser:
        parser = super().make_form_data_parser()
        parser.silent = False  # or a broken form would pass for an empty one
        return parser

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        if _fits_memory():
            return io.BytesIO()
        file = scratch_file().open("w+b")
        g.cleanup.callback(_close_quietly, file)
        return file

    def close(self) -> None:
        with suppress(OSError):
            super().close()


def _fits_memory() -> bool:
    """Tell whether the request is small enough to be served without a disk."""
    return current_exchange().body.size <= IN_MEMORY_BYTES


def _close_quietly(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing repeats the failed write that was already answered
        file.close()


def scratch_file() -> Path:
    """Return a path in the uploads folder, removed when the request ends unless a job has taken it."""
    path = new_spool_path(current_service().settings)
    g.cleanup.callback(path.unlink, missing_ok=True)
    return path


def envelope_of(file: Path | bytes | None = None) -> Envelope:
    """Return what the request in hand brings beside its options."""
    exchange = current_exchange()
    return Envelope(
        file=file,
        size=exchange.body.size,
        idempotency_key=request.headers.get("Idempotency-Key") or None,
        caller_left=lambda: exchange.caller_left,
    )


def read_query(schema: Schema) -> Any:
    """Return the options in the query. A body's are refused, since ignoring one would mislead the caller."""
    for name in read_json():
        raise ApiError.at(422, f"{name:.80}: This route takes its options in the query.", field=name[:80])
    return load(schema, from_text(schema, request.args))


def read_body(schema: Schema) -> tuple[Any, Path | bytes | None]:
    """Return the request's checked options, and the file that came with them, if any."""
    takes_table = "rows" in schema.fields
    in_body, file = _read_table_body(schema) if takes_table else (read_json(), None)
    in_query = from_text(schema, request.args)
    if twice := in_body.keys() & in_query.keys():
        raise ApiError.at(422, "Given both in the body and in the query.", field=min(twice))
    return load(schema, in_body | in_query), file


def refuse_options() -> None:
    """Refuse any option on a route that takes none, since ignoring one would mislead the caller."""
    refuse_each([*request.args, *read_json()])


def refuse_each(options: Iterable[str]) -> None:
    for name in options:
        raise ApiError.at(422, f"{name:.80}: Unknown field. This route takes no options.", field=name[:80])


def read_json() -> dict[str, Any]:
    """Return the body as a JSON object whatever its declared type, which curl sets to a form's by default."""
    body = current_exchange().body
    return parse_json(body.read(), current_service().limits) if body.size else {}


def _read_table_body(schema: Schema) -> tuple[dict[str, Any], Path | bytes | None]:
    if request.mimetype == "multipart/form-data":
        return _read_form(schema)
    if _UNSUPPORTED_TYPES.fullmatch(request.mimetype):
        raise ApiError.at(415, "Send JSON, a multipart form, or a table file as the whole body.")
    body = current_exchange().body
    if body.size and _body_is_file():
        return {}, body.content()
    return read_json(), None


def _body_is_file() -> bool:
    """Tell a table file from a JSON request by its first bytes, as callers often declare a wrong type."""
    if _FILE_TYPES.fullmatch(request.mimetype):
        return True
    head = request.stream.read(MB)
    opening = _JSON_START.match(head)[1]  # type: ignore[index]
    if opening == b"{":
        return bool(_JSON_LINES.search(head))
    return opening == b"[" or request.mimetype != "application/json"


@contextmanager
def reading_form() -> Iterator[None]:
    """Refuse a multipart form that cannot be parsed, or that has a part without a name."""
    try:
        if None in request.form or None in request.files:
            raise ApiError.at(400, "A part of the multipart form has no name.")
        yield
    except ValueError:
        raise ApiError.at(400, "The multipart form cannot be read: it is cut short or malformed.") from None


def _read_form(schema: Schema) -> tuple[dict[str, Any], Path | bytes | None]:
    with reading_form():
        texts = MultiDict(request.form)
        for name, part in request.files.items(multi=True):
            if name in schema.fields:  # as in curl's -F params=@params.json
                texts.add(name, part.read().decode())
            elif name != "file":
                raise ApiError.at(422, "Send the table in the form field `file`.", field=name)
    files = [*map(upload_of, request.files.getlist("file")), *map(upload_of, texts.poplist("file"))]
    if len(files) > 1:
        raise ApiError.at(422, "Send one file.", field="file")
    return from_text(schema, texts), files[0] if files else None


def upload_of(part: FileStorage | str) -> Path | bytes:
    """Return a form's file: its bytes if they are in memory, else its path."""
    if isinstance(part, str):
        return part.encode()
    if _fits_memory():
        return part.read()
    part.stream.flush()
    return Path(part.stream.name)


def from_text(schema: Schema, texts: MultiDict[str, str]) -> dict[str, Any]:
    """Return form or query fields as the JSON values that they spell."""
    if sum(len(text) for name, text in texts.items(multi=True) if name not in REQUEST_TABLE) > BATCH_BYTES:
        raise options_too_large()
    values: dict[str, Any] = {}
    for name, given in texts.lists():
        field = schema.fields.get(name)
        if field is not None and field.allow_none and given == ["null"]:
            values[name] = None
        elif isinstance(field, fields.List):
            values[name] = [item for text in given for item in _items(name, field, text, len(given) == 1)]
        elif len(given) > 1:
            raise ApiError.at(422, f"{name:.80} is given more than once.", field=name[:80])
        elif field is None or isinstance(field, fields.String | LabelValue):
            values[name] = given[0]
        else:
            values[name] = _json_or_word(name, given[0])
    check_options(values, REQUEST_TABLE)
    return values


def _items(name: str, field: fields.List[Any], text: str, is_alone: bool) -> list[Any]:
    """Return the items that one field gives to a list: JSON text, items joined by commas, or one item.

    A column's name may hold a comma, so options that choose columns are split once the table is known.
    """
    if text.lstrip().startswith("["):
        return list(_json_or_word(name, text))
    parts = [part.strip() for part in text.split(",")]
    if lists_choices(field) or (name == "columns" and is_alone):
        return parts
    if name == "missing" and is_alone and len(parts) > 1 and not read_number(text):
        return [text, *filter(None, parts)]
    return [text]


def _json_or_word(name: str, text: str) -> Any:
    """Return the JSON value that a field spells, or the text itself if it is a bare word."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)  # checks the syntax, and builds nothing
    except (msgspec.DecodeError, RecursionError) as error:
        if text.lstrip().startswith(("{", "[")):
            raise ApiError.at(422, f"{name} is not valid JSON: {error}.", field=name) from None
        return {"true": True, "false": False}.get(text.lower(), text)
    key = name if name in REQUEST_TABLE else "option"
    return parse_json(f'{{"{key}": {text}}}'.encode(), current_service().limits)[key]
