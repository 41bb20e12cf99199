"""A form's state: what was typed, and what is wrong with it.

A page is always drawn from its form's fields, whether they came in the address or in a POST, so nothing is
kept on the server and any worker can answer. The commands' own request types check the fields.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from models.errors import InvalidInput
from service.api.payload import from_text, upload_of
from service.api.replies import as_api_error
from service.console.display.wording import in_form_words, labels_in
from service.errors import ApiError, Fault
from service.operations.shapes import check, load, schema_of
from service.operations.shapes.fields import Schema
from service.operations.shapes.schemas import Shape

Fields = MultiDict[str, str]
Options = dict[str, Any]  # the user's own JSON, not yet checked
Upload = Path | bytes | None

KEY_FIELD = "key"
READING = ("header", "delimiter", "quote", "decimal", "date_order", "encoding", "sheet")
_PAGE_ITEMS = 50


def submitted() -> Fields:
    """Return the form of a POST, or the query of a GET, without the fields that were left blank.

    A chosen file gives its name, as it does in the script's previews.
    """
    try:
        fields = request.form if request.method == "POST" else request.args
    except ValueError:
        raise ApiError.at(400, "The form cannot be read: it is cut short or malformed.") from None
    file_names = [(name, file.filename or "") for name, file in request.files.items()]
    filled = MultiDict(
        (name, text) for name, text in (*fields.items(multi=True), *file_names) if text.strip()
    )
    filled.pop(KEY_FIELD, None)  # signing in passes its own form on, and no page may repeat the key
    return filled


def _named_field(fault: Fault) -> str:
    return fault.get("field", "")


class Form:
    """One of a page's forms. `name` tells it from the page's others."""

    def __init__(self, name: str = "", fields: Fields | None = None) -> None:
        self.name = name
        self.fields = submitted() if fields is None else fields
        self.labels = labels_in(name)
        self.is_posted = request.method == "POST" and fields is None
        # A `preview` must change nothing. The script posts one to learn the curl command, and signing in
        # does so to show a form again.
        self.is_sent = self.is_posted and "preview" not in self.fields
        self.token = secrets.token_hex(8)  # see `actions.start_job`
        self.refusal: ApiError | None = None
        self._faults: dict[str, list[str]] = {}

    @property
    def can_force(self) -> bool:
        """Whether the form was refused for a reason that `force` overrides."""
        return self.refusal is not None and self.refusal.code == "needs_force"

    def named(self, name: str) -> "Form":
        """Return this form if it has that name, or else a blank one."""
        return self if name == self.name else Form(name, MultiDict())

    def fill_blanks(self, fields: Fields) -> None:
        for name, texts in fields.lists():
            if texts:
                self.fields.setlistdefault(name, texts)

    def texts(self, names: Iterable[str], prefix: str = "") -> dict[str, str]:
        """Return those of the named fields that are filled in. A browser sends each line break as CRLF."""
        filled = {name: self.fields[prefix + name] for name in names if prefix + name in self.fields}
        return {name: text.strip().replace("\r\n", "\n") for name, text in filled.items()}

    def values(self, schema: Schema, names: Iterable[str], prefix: str = "") -> Options:
        """Return the named fields as the JSON values that they spell, not yet checked."""
        return from_text(schema, MultiDict(self.texts(names, prefix)))

    def options(self, shape: type) -> Options:
        """Return all the fields that a type of request knows, not yet checked."""
        schema = schema_of(shape)
        return self.values(schema, schema.fields)

    def checked(self, shape: type[Shape]) -> Shape:
        return check(shape, self.options(shape))

    def with_table(self, schema: Schema, options: Options) -> tuple[Any, Upload]:
        """Check a request that takes a table: the chosen file, which is returned too, or a stored dataset."""
        if file := request.files.get("file"):
            return load(schema, options | self.values(schema, READING)), upload_of(file)
        if "dataset" in self.fields:
            return load(schema, options | {"dataset": self.fields["dataset"]}), None
        raise ApiError.at(422, "Choose a file first.", field="file")

    @contextmanager
    def catching(self, field_of: Callable[[Fault], str] = _named_field) -> Iterator[None]:
        """End the block at a refusal, and keep each of its faults for the field that it is about."""
        try:
            yield
        except (ApiError, InvalidInput) as raised:
            self.refusal = as_api_error(raised)
            for fault in self.refusal.errors or [Fault(message=self.refusal.detail)]:
                field = field_of(fault)
                self._faults.setdefault(field, []).append(in_form_words(fault["message"], self.name))

    def concerns(self, names: Iterable[str]) -> bool:
        """Tell whether any of these fields is filled in or at fault, and so must not be folded away."""
        return any(name in self.fields or name in self._faults for name in names)

    def take_faults(self, name: str) -> list[str]:
        """Return a field's faults and forget them, so that each is shown once."""
        return self._faults.pop(name, [])

    def take_other_faults(self) -> list[str]:
        """Return the faults that no field has shown."""
        return [message for name in list(self._faults) for message in self.take_faults(name)]

    def page(self, template: str, **context: Any) -> ResponseReturnValue:
        return render_template(template, form=self, **context), self.refusal.status if self.refusal else 200


def page_query(shape: type[Shape], limit: int = _PAGE_ITEMS) -> Shape:
    """Return the request for the page of a list that the address asks for."""
    return check(shape, Form(fields=request.args.copy()).options(shape) | {"limit": limit})
