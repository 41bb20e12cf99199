"""The choices about learning from a table: from a form's fields to the API's options, and back.

A form names a column by its position, because a browser rewrites the line breaks in what it sends.
"""

import re
from pathlib import PurePath
from typing import Any

import orjson
from werkzeug.datastructures import MultiDict

from service.api.context import current_service
from service.api.schemas.fields import Schema
from service.console.formats import plain
from service.console.forms import Fault, Fields, Form
from service.console.lookups import newest_version
from service.errors import ApiError
from service.store.database.pages import Record
from service.store.registry.names import is_name

_OPTIONS_WITH_FIELDS = ("task", "metric", "time_budget", "name", "grid")
_NOT_FOR_EVERY_FORM = ("classifiers", "time_budget", "include", "blend", "grid")
_TARGET_NAMES = ("target", "label", "class", "outcome", "churn", "survived", "species", "diagnosis")


def learning_options(schema: Schema, dataset: Record, form: Form) -> dict[str, Any]:
    """Return the options of a comparison or a training, not yet checked."""
    fields = form.fields
    names = {str(position): column["name"] for position, column in enumerate(dataset["columns"])}
    if not names.keys() >= {*fields.getlist("target"), *fields.getlist("exclude")}:
        raise ApiError.at(422, "The table has no such column. Choose it again.", field="target")
    if form.is_sent and "target" not in fields:
        raise ApiError.at(422, "Choose the column that the model is to predict.", field="target")
    options = {"dataset": dataset["id"], "target": names.get(fields.get("target", ""), "COLUMN")}
    if left_out := [names[at] for at in fields.getlist("exclude") if at != fields.get("target")]:
        options["exclude"] = left_out
    options |= form.values(schema, [name for name in _OPTIONS_WITH_FIELDS if name in schema.fields])
    if "params" in schema.fields:
        declared = schema.fields["params"].schema  # type: ignore[attr-defined]
        if params := form.values(declared, declared.fields, "params."):
            options["params"] = params
    further = further_options(form).items()
    # An option that only another form takes may have come along from there.
    return options | {
        name: value for name, value in further if name in schema.fields or name not in _NOT_FOR_EVERY_FORM
    }


def further_options(form: Form) -> dict[str, Any]:
    """Return the options that were typed as JSON."""
    try:
        further = orjson.loads(form.fields.get("more", "{}"))
    except orjson.JSONDecodeError as error:
        raise ApiError.at(422, f"This is not valid JSON: {error}.", field="more") from None
    if not isinstance(further, dict):
        raise ApiError.at(422, 'This must be an object, as in {"pca": 2}.', field="more")
    return further


def field_of(form: Form, fault: Fault) -> str:
    """Return the field that a fault is about, which is the JSON if the option was typed there."""
    option = fault.get("field", "")
    if f'"{option.partition(".")[0]}"' not in form.fields.get("more", ""):
        return option
    fault["message"] = f"{option}: {fault['message']}"
    return "more"


def fields_of(options: dict[str, Any], dataset: Record) -> Fields:
    """Fill a form in from the options that a job has kept."""
    positions = {column["name"]: str(position) for position, column in enumerate(dataset["columns"])}
    fields: Fields = MultiDict()
    further = {}
    for name, value in options.items():
        if name == "target" and value in positions:
            fields[name] = positions[value]
        elif name == "exclude" and positions.keys() >= set(value):
            fields.setlist(name, [positions[column] for column in value])
        elif name == "params":
            fields.update({f"params.{param}": plain(given) for param, given in value.items()})
        elif name in (*_OPTIONS_WITH_FIELDS, "classifier") and not isinstance(value, dict):
            fields[name] = plain(value)
        elif name != "dataset":
            further[name] = value
    if further:
        fields["more"] = plain(further)
    return fields


def switch_classifier(fields: Fields, classifier: str) -> None:
    """Change the form's classifier. Each one's parameters wait in hidden fields until it is chosen again."""
    moves = ("params.", f"kept.{fields['classifier']}."), (f"kept.{classifier}.", "params.")
    for old, new in moves:
        for name in [name for name in fields if name.startswith(old)]:
            fields[new + name.removeprefix(old)] = fields.pop(name)
    fields["classifier"] = classifier


def likely_target(dataset: Record) -> int | None:
    """Return the position of a column named as targets usually are. Any wilder guess would go unnoticed."""
    positions = {column["name"].casefold(): position for position, column in enumerate(dataset["columns"])}
    return next((positions[name] for name in _TARGET_NAMES if name in positions), None)


def suggested_name(dataset: Record) -> str:
    """Name a model after its table's file. Add part of the table's ID if the name is empty or taken."""
    stem = PurePath(dataset["name"] or "").name.partition(".")[0]
    name = "-".join(re.findall("[a-z0-9]+", stem.lower()))[:56]
    newest = newest_version(name)
    if name and (newest is None or newest["data_sha256"] == dataset["sha256"]):
        return name
    return f"{name or 'model'}-{dataset['id'][:6]}"


def version_to_come(form: Form) -> dict[str, Any]:
    """Return the number of the version that the form would make, and the newest one of that name."""
    name = form.fields["name"].strip()
    number = current_service().store.models.next_version(name) if is_name(name) else None
    return {"next_version": number, "newest": newest_version(name)}
