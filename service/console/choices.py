"""The choices about learning from a table: from a form's fields to the API's options, and back.

A field is named as its option is, with a dot for a nested one, as in `cv.time`. It names a column by its
position, because a browser rewrites the line breaks in what it sends.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from werkzeug.datastructures import MultiDict

from service.console.display.formats import plain
from service.console.forms import READING, Fields, Form, Options
from service.errors import ApiError, Fault
from service.operations.shapes.fields import Schema
from service.store.registry.datasets import Dataset

# Options whose field holds their value, as one would type it.
_TYPED = (
    "task", "name", "description", "metric", "time_budget", "grid", "missing", "calibrate", "threshold",
    "positive", "class_weight", "cv.folds", "cv.shuffle", "text.embedding",
)  # fmt: skip
_CHOSEN_FROM_A_LIST = ("grid", "class_weight")  # their fields cannot hold an object
_ONE_COLUMN = ("target", "weight", "cv.time", "cv.groups")
_BY_COLUMN = ("types", "monotone")  # each value is a position and a word, as in `3:number`
_NESTED = ("cv", "text", "params")
_NOT_FOR_EVERY_FORM = ("classifiers", "time_budget", "include", "blend", "grid")


def learning_options(schema: Schema, dataset: Dataset, form: Form) -> Options:
    """Return the options of a comparison or a training, not yet checked."""
    if form.is_sent and "target" not in form.fields:
        raise ApiError.at(422, "Choose the column that the model is to predict.", field="target")
    names = [column["name"] for column in dataset["columns"]]
    options: Options = {"dataset": dataset["id"], "target": "COLUMN"}
    flat = _column_options(form.fields, names) | _typed_options(schema, form)
    for name, value in flat.items():
        outer, _, inner = name.partition(".")
        if inner:
            options.setdefault(outer, {})[inner] = value
        else:
            options[name] = value
    for name, value in further_options(form).items():
        if name in _NOT_FOR_EVERY_FORM and name not in schema.fields:
            continue  # it has come along from another form
        can_merge = isinstance(value, dict) and isinstance(options.get(name), dict)
        options[name] = options[name] | value if can_merge else value
    return options


def _column_options(fields: Fields, names: Sequence[str]) -> Options:
    """Return the options that name columns."""
    by_position = {str(position): name for position, name in enumerate(names)}

    def column(position: str, field: str) -> str:
        if position not in by_position:
            raise ApiError.at(422, "The table has no such column. Choose it again.", field=field)
        return by_position[position]

    options: Options = {name: column(fields[name], name) for name in _ONE_COLUMN if name in fields}
    left_out = [column(position, "exclude") for position in fields.getlist("exclude")]
    # The target is no feature, whatever its own row of the table says.
    if left_out := [name for name in left_out if name != options.get("target")]:
        options["exclude"] = left_out
    for option in _BY_COLUMN:
        for choice in fields.getlist(option):
            position, _, word = choice.partition(":")
            name = column(position, option)
            if name != options.get("target") and name not in left_out:
                options.setdefault(option, {})[name] = word
    return options


def _typed_options(schema: Schema, form: Form) -> Options:
    options = form.values(schema, [name for name in _TYPED if name in schema.fields])
    options |= {name: _json_or_text(text) for name, text in form.texts(_TYPED).items() if "." in name}
    if "params" in schema.fields:
        declared = schema.fields["params"].schema  # type: ignore[attr-defined]
        params = form.values(declared, declared.fields, "params.")
        options |= {f"params.{name}": value for name, value in params.items()}
    return options


def _json_or_text(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return text


def further_options(form: Form) -> Options:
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
    outer = option.partition(".")[0]
    if option not in form.fields and f'"{outer}"' in form.fields.get("more", ""):
        fault["message"] = f"{option}: {fault['message']}"
        return "more"
    return outer if outer in _BY_COLUMN else option


def fields_of(options: Mapping[str, Any], dataset: Dataset) -> Fields:
    """Fill a form in from the options that a job has kept. Those with no field go in as JSON."""
    positions = {column["name"]: str(position) for position, column in enumerate(dataset["columns"])}
    fields: Fields = MultiDict()
    further: Options = {}
    for name, value in options.items():
        if name in _NESTED and isinstance(value, dict):
            for inner, given in value.items():
                if not _fill(fields, f"{name}.{inner}", given, positions):
                    further.setdefault(name, {})[inner] = given
        elif name != "dataset" and not _fill(fields, name, value, positions):
            further[name] = value
    if further:
        fields["more"] = plain(further)
    return fields


def _fill(fields: Fields, name: str, value: Any, positions: Mapping[str, str]) -> bool:
    """Write an option into its own field. Return False if it has none that can hold this value."""
    if name in _ONE_COLUMN and value in positions:
        fields[name] = positions[value]
    elif name == "exclude" and positions.keys() >= set(value):
        fields.setlist(name, [positions[column] for column in value])
    elif name in _BY_COLUMN and positions.keys() >= set(value):
        fields.setlist(name, [f"{positions[column]}:{word}" for column, word in value.items()])
    elif name.startswith("params.") or name in (*_TYPED, "classifier"):
        if name in _CHOSEN_FROM_A_LIST and isinstance(value, dict):
            return False
        fields[name] = plain(value)
    else:
        return False
    return True


def fields_of_recipe(recipe: Mapping[str, Any], dataset: Dataset) -> Fields:
    """Fill a form in from a version's recipe, less what the table would settle in the same way again."""
    options = {name: value for name, value in recipe.items() if name not in (*READING, "columns")}
    if options.get("missing") == [""]:  # which is how a recipe says that there are no marks
        del options["missing"]
    columns = {column["name"]: column for column in dataset["columns"]}
    types = options.pop("types", {})
    options["types"] = {name: type for name, type in types.items() if type != columns[name]["type"]}
    # An identifier, or a column that `cv` names, is a feature only if `features` asks for it.
    features = options.get("features", ())
    for_folds = [(recipe.get("cv") or {}).get(name) for name in ("time", "groups")]
    if not any(columns[name]["identifier"] or name in for_folds for name in features):
        used = {*options.pop("features", columns), recipe.get("target"), recipe.get("weight"), *for_folds}
        options["exclude"] = [
            name for name in columns if name not in used and not columns[name]["identifier"]
        ]
    return fields_of(options, dataset)


def switch_classifier(fields: Fields, classifier: str) -> None:
    """Change the form's classifier. Each one's parameters wait in hidden fields until it is chosen again."""
    moves = ("params.", f"kept.{fields['classifier']}."), (f"kept.{classifier}.", "params.")
    for old, new in moves:
        for name in [name for name in fields if name.startswith(old)]:
            fields[new + name.removeprefix(old)] = fields.pop(name)
    fields["classifier"] = classifier
