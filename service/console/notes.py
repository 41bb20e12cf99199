"""A version's description and tags, from a form's fields to a request and back."""

from collections.abc import Mapping
from contextlib import suppress

import orjson
from werkzeug.datastructures import MultiDict

from service.console.display.formats import plain
from service.console.forms import Fields, Form, Options
from service.errors import ApiError
from service.store.registry.records import Version


def notes_of(form: Form) -> Options:
    """Return the description and the tags, not yet checked. A blank field clears its own."""
    texts = form.texts(["description", "tags"])
    return {"description": texts.get("description") or None, "tags": _tags_in(texts.get("tags", ""))}


def fields_of(version: Version) -> Fields:
    return MultiDict({"description": version["description"] or "", "tags": _tags_text(version["tags"])})


def _tags_in(text: str) -> Options:
    """Read tags that are written one to a line, as `name: text`, or else as a JSON object."""
    with suppress(orjson.JSONDecodeError):
        if isinstance(tags := orjson.loads(text), dict):
            return tags
    lines = [line.partition(":") for line in text.split("\n") if line.strip()]
    tags = {name.strip(): value.strip() for name, _, value in lines}
    if len(tags) < len(lines):
        raise ApiError.at(422, "Two tags have the same name.", field="tags")
    return tags


def _tags_text(tags: Mapping[str, str]) -> str:
    """Write tags one to a line, unless that would change one, as a colon in its name would."""
    text = "\n".join(f"{name}: {value}" for name, value in tags.items())
    with suppress(ApiError):
        if "\r" not in text and _tags_in(text) == tags:
            return text
    return plain(tags)
