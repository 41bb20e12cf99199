"""A form's state: what was typed, and what is wrong with it.

A page is always drawn from its form's fields, whether they came in the address or in a POST, so nothing is
kept on the server and any worker can answer. The API's own schemas check the fields.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from models.errors import InvalidInput
from service.api.payload import Payload, from_text, load, upload_of
from service.api.replies import as_api_error
from service.api.schemas.fields import Schema
from service.api.schemas.registry import PageQuery
from service.console.wording import FORCE_ADVICE, in_form_words, labels_in
from service.errors import ApiError

Fields = MultiDict[str, str]
Options = dict[str, Any]  # the user's own JSON, not yet checked
Fault = dict[str, Any]  # one of an ApiError's `errors`

PAGE_ITEMS = 50
KEY_FIELD = "key"
READING = ("header", "delimiter", "quote", "decimal", "date_order", "encoding", "sheet")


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
        # A `preview` must change nothing. The script posts one to learn the curl command, and signing in
        # does so to show a form again.
        self.is_sent = request.method == "POST" and "preview" not in self.fields
        self.token = secrets.token_hex(8)  # see `actions.start_job`
        self.status = 200
        self.can_force = False
        self._faults: dict[str, list[str]] = {}

    def named(self, name: str) -> "Form":
        """Return this form if it has that name, or else a blank one."""
        return self if name == self.name else Form(name, MultiDict())

    def fill_blanks(self, fields: Fields) -> None:
        for name, texts in fields.lists():
            self.fields.setlistdefault(name, texts)

    def texts(self, names: Iterable[str], prefix: str = "") -> dict[str, str]:
        """Return those of the named fields that are filled in."""
        return {name: self.fields[prefix + name].strip() for name in names if prefix + name in self.fields}

    def values(self, schema: Schema, names: Iterable[str], prefix: str = "") -> dict[str, Any]:
        """Return the named fields as the JSON values that they spell, not yet checked."""
        return from_text(schema, MultiDict(self.texts(names, prefix)))

    def checked(self, schema: Schema) -> dict[str, Any]:
        """Return all the fields that the schema knows, as it loads them."""
        return load(schema, self.values(schema, schema.fields))

    def payload(self, schema: Schema, options: dict[str, Any]) -> Payload:
        """Check the options of a call that takes a table: the chosen file, or else a stored dataset."""
        if file := request.files.get("file"):
            return Payload(load(schema, options | self.values(schema, READING)), upload_of(file))
        if "dataset" in self.fields:
            return Payload(load(schema, options | {"dataset": self.fields["dataset"]}), None)
        raise ApiError.at(422, "Choose a file first.", field="file")

    @contextmanager
    def catching(self, field_of: Callable[[Fault], str] = _named_field) -> Iterator[None]:
        """End the block at a refusal, and keep each of its faults for the field that it is about."""
        try:
            yield
        except (ApiError, InvalidInput) as raised:
            error = as_api_error(raised)
            self.status, self.can_force = error.status, bool(FORCE_ADVICE.search(error.detail))
            for fault in error.errors or [{"message": error.detail}]:
                self._faults.setdefault(field_of(fault), []).append(
                    in_form_words(fault["message"], self.name)
                )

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
        return render_template(template, form=self, **context), self.status


def page_cursor() -> str | None:
    return Form().checked(PageQuery()).get("after")
