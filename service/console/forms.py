"""From a page's fields to the API's options, which the API's own schemas then check."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import orjson
from flask import request
from werkzeug.datastructures import MultiDict

from service.api.payload import from_text, load
from service.api.schemas.fields import Schema
from service.api.schemas.learning import classifier_requests
from service.api.schemas.registry import PageQuery
from service.errors import ApiError

Fields = MultiDict[str, str]

PAGE_ITEMS = 50
_COMPARING = ("classifiers", "time_budget", "include")


def submitted() -> Fields:
    """The form of a POST, or the query of a GET, without the fields that were left blank."""
    try:
        fields = request.form if request.method == "POST" else request.args
    except ValueError:
        raise ApiError.at(400, "The form cannot be read: it is cut short or malformed.") from None
    return MultiDict((name, text) for name, text in fields.items(multi=True) if text.strip())


def values_of(schema: Schema, fields: Fields, names: Iterable[str], prefix: str = "") -> dict[str, Any]:
    """The named fields as the JSON values that they spell."""
    given = {name: fields[prefix + name].strip() for name in names if prefix + name in fields}
    return from_text(schema, MultiDict(given))


def checked(schema: Schema) -> dict[str, Any]:
    return load(schema, values_of(schema, submitted(), schema.fields))


def page_cursor() -> str | None:
    return checked(PageQuery()).get("after")


def learning_options(schema: Schema, dataset: dict[str, Any], fields: Fields) -> dict[str, Any]:
    """The options of a compare or a train, not yet checked.

    A form names a column by its position, because a browser rewrites line breaks in what it sends.
    """
    names = {str(position): column["name"] for position, column in enumerate(dataset["columns"])}
    if not names.keys() >= {*fields.getlist("target"), *fields.getlist("exclude")}:
        raise ApiError.at(422, "The table has no such column. Choose it again.", field="target")
    options: dict[str, Any] = {"dataset": dataset["id"]}
    if "target" in fields:
        options["target"] = names[fields["target"]]
    if left_out := [names[at] for at in fields.getlist("exclude") if at != fields.get("target")]:
        options["exclude"] = left_out
    plain = [name for name in ("task", "metric", "time_budget", "name", "grid") if name in schema.fields]
    options |= values_of(schema, fields, plain)
    if "params" in schema.fields:
        declared = schema.fields["params"].schema  # type: ignore[attr-defined]
        if params := values_of(declared, fields, declared.fields, "params."):
            options["params"] = params
    further = _further_options(fields.get("more", "{}"))
    # Options that only a comparison takes may have come along from one.
    return options | {
        name: further[name] for name in further if name in schema.fields or name not in _COMPARING
    }


def _further_options(text: str) -> dict[str, Any]:
    try:
        further = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise ApiError.at(422, f"The further options are not valid JSON: {error}.", field="more") from None
    if not isinstance(further, dict):
        raise ApiError.at(422, 'The further options must be an object, as in {"pca": 2}.', field="more")
    return further


def train_route(classifier: str) -> tuple[Schema, str]:
    return classifier_requests(classifier)[0](), f"/v1/classifiers/{classifier}/train"


def model_name(dataset: dict[str, Any]) -> str:
    """One to suggest, from the name of the table's file."""
    stem = PurePath(dataset["name"] or "").name.partition(".")[0]
    return "-".join(re.findall("[a-z0-9]+", stem.lower()))[:63] or "model"


def carried(fields: Fields) -> dict[str, Any]:
    """The choices about a table that go along from one step to the next."""
    names = ("target", "exclude", "task", "metric", "more")
    return {name: fields.getlist(name) for name in names if name in fields}
