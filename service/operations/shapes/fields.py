"""Strict fields: marshmallow's own take "1" for 1, 1.7 for 1 and "yes" for true."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, ClassVar

import marshmallow
from marshmallow import ValidationError, fields, validate

from models.algorithms.shared.params import Param
from models.errors import InvalidInput, suggest
from service.tables import JsonRows

SCALAR = {"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]}
CELL = {"anyOf": [*SCALAR["anyOf"], {"type": "null"}]}
_CELL_OR_VECTOR = {"anyOf": [*CELL["anyOf"], {"type": "array", "items": {"type": ["number", "null"]}}]}
LARGEST_COUNT = 2**31 - 1  # JSON's integers have no end, but those of compiled code do


class Schema(marshmallow.Schema):
    """Refuses an unknown field, and suggests the nearest known one."""

    error_messages: ClassVar[dict[str, str]] = {"type": "Must be an object."}  # type: ignore[misc]

    @marshmallow.pre_load
    def _refuse_unknown(self, data: Any, **_: Any) -> Any:
        if isinstance(data, Mapping) and self.unknown == marshmallow.RAISE:
            unknown = [name for name in data if name not in self.load_fields][:10]
            if unknown:
                raise ValidationError({name[:80]: [f"Unknown field.{self._hint(name)}"] for name in unknown})
        return data

    def _hint(self, name: str) -> str:
        for outer, field in self.load_fields.items():
            inner = field.otherwise if isinstance(field, Either) else field
            if isinstance(inner, fields.Nested) and name in inner.schema.fields:
                return f" It goes inside `{outer}`."
        return suggest(name, self.load_fields)


class Integer(fields.Integer):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if type(value) is int or (type(value) is float and value.is_integer()):
            return int(value)
        raise ValidationError("Must be an integer.")


class Number(fields.Float):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> float:
        if type(value) in (int, float) and math.isfinite(value):
            return float(value)
        raise ValidationError("Must be a number.")


class Boolean(fields.Boolean):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if type(value) is bool:
            return value
        raise ValidationError("Must be true or false.")


class Choice(fields.String):
    def __init__(self, *choices: str, **options: Any) -> None:
        super().__init__(validate=validate.OneOf(choices), **options)


def lists_choices(field: fields.Field[Any] | None) -> bool:
    return isinstance(field, fields.List) and isinstance(field.inner, Choice)


class Matching(fields.String):
    """Text that matches `pattern` to its very end; `$` alone lets a final newline through."""

    def __init__(self, pattern: str, rule: str, **options: Any) -> None:
        options["metadata"] = {**options.get("metadata", {}), "pattern": f"^{pattern}$"}
        rules = [*options.pop("validate", ()), validate.Regexp(rf"{pattern}\Z", error=rule)]
        super().__init__(validate=rules, **options)


class Map(fields.Dict):
    """An object whose faults are placed at their key, without marshmallow's "value" beneath it."""

    def _deserialize(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super()._deserialize(*arguments, **options)
        except ValidationError as error:
            if not isinstance(error.messages, dict):
                raise ValidationError("Must be an object.") from None
            raise ValidationError({key[:80]: at["value"] for key, at in error.messages.items()}) from None


class Tags(Map):
    """A few short texts, by name. Lists show them, so they must stay small."""

    json_schema: ClassVar = {"maxProperties": 50, "propertyNames": {"minLength": 1, "maxLength": 100}}

    def __init__(self, **options: Any) -> None:
        super().__init__(values=fields.String(validate=validate.Length(max=500)), **options)

    def _deserialize(self, value: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(value, dict) and (len(value) > 50 or not all(1 <= len(name) <= 100 for name in value)):
            raise ValidationError("Must be at most 50 tags, each with a name of 1 to 100 characters.")
        return super()._deserialize(value, *arguments, **options)


class Either(fields.Field[Any]):
    """A fixed word or value, or else whatever `otherwise` takes."""

    def __init__(self, constant: str | bool, otherwise: fields.Field[Any], **options: Any) -> None:
        super().__init__(**options)
        self.constant = constant
        self.otherwise = otherwise

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if type(value) is type(self.constant) and value == self.constant:
            return value
        try:
            return self.otherwise.deserialize(value)
        except ValidationError as error:
            if isinstance(value, dict):
                raise
            fault = flatten(error.messages)[0][1].removesuffix(".")
            word = f'"{self.constant}"' if isinstance(self.constant, str) else str(self.constant).lower()
            raise ValidationError(f"{fault}, or {word}.") from None


class AnyOf(fields.Field[Any]):
    """Whatever the first of several fields to accept the value makes of it."""

    def __init__(self, alternatives: list[fields.Field[Any]], **options: Any) -> None:
        super().__init__(**options)
        self.alternatives = alternatives

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        *others, last = self.alternatives
        for field in others:
            with suppress(ValidationError):
                return field.deserialize(value)
        return last.deserialize(value)


class Time(fields.String):
    """An ISO 8601 date or time, in UTC unless it says otherwise. It is loaded as microseconds since 1970."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        try:  # in a query, an offset's plus sign arrives as a space unless it was escaped
            time = datetime.fromisoformat(re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", value))
        except (TypeError, ValueError):
            raise ValidationError(
                "Must be a date or time, as in 2026-03-01 or 2026-03-01T14:00:00Z."
            ) from None
        elapsed = (time if time.tzinfo else time.replace(tzinfo=UTC)) - datetime.fromtimestamp(0, UTC)
        return elapsed // timedelta(microseconds=1)


class LabelValue(fields.Field[Any]):
    json_schema = SCALAR

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, str | int | float):
            return value
        raise ValidationError("Must be a class label: text, a number, true or false.")


class Labels(fields.Field[Any]):
    """A list of labels, whose items are checked in bulk when the table is read."""

    json_schema: ClassVar = {"type": "array", "items": CELL}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, list) and {list, dict}.isdisjoint(map(type, value)):
            return value
        raise ValidationError("Must be a list, with one label for each row.")


class Rows(fields.Field[Any]):
    """A list of rows, or one row as an object. Its cells are checked in bulk when the table is read."""

    json_schema: ClassVar = {
        "type": ["array", "object"],
        "items": {
            "anyOf": [
                {"type": "object", "additionalProperties": _CELL_OR_VECTOR},
                {"type": "array", "items": _CELL_OR_VECTOR},
            ]
        },
        "additionalProperties": _CELL_OR_VECTOR,
    }

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, JsonRows | list | dict):
            return [value] if isinstance(value, dict) else value
        raise ValidationError("Must be a list of rows, each an object or a list.")


class Matrix(fields.Field[Any]):
    """Rows of numbers, checked a row at a time: a field for each of millions of cells would take seconds."""

    json_schema: ClassVar = {
        "type": "array",
        "minItems": 1,
        "items": {"type": "array", "minItems": 1, "items": {"type": "number"}},
    }

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, JsonRows):
            value = value.to_list()
        if not isinstance(value, list) or not value:
            raise ValidationError("Must be a list of one or more rows, each a list of numbers.")
        for number, row in enumerate(value):
            if not isinstance(row, list):
                raise ValidationError({number: ["Must be a list of numbers."]})
            if not set(map(type, row)) <= {int, float}:
                column = next(at for at, cell in enumerate(row) if type(cell) not in (int, float))
                raise ValidationError({number: {column: ["Must be a number."]}})
        return value


class ParamValue(fields.Field[Any]):
    """A classifier's parameter, checked and described from its one declaration."""

    def __init__(self, param: Param, allow_none: bool = False) -> None:
        super().__init__(allow_none=allow_none or param.default is None, metadata={"description": param.help})
        is_unbounded = param.type == "integer" and param.maximum is None
        self.param = replace(param, maximum=LARGEST_COUNT) if is_unbounded else param

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        try:
            return self.param.check(value)
        except InvalidInput as error:
            raise ValidationError(str(error)) from None

    @property
    def json_schema(self) -> dict[str, Any]:
        param = self.param
        bounds = {"minimum": param.minimum, "exclusiveMinimum": param.above, "maximum": param.maximum}
        forms: list[dict[str, Any]] = []
        if param.type == "shares":
            share = {"type": "number", "exclusiveMinimum": 0}
            forms.append({"type": "array", "items": share, "minItems": 1})
            forms.append({"type": "object", "additionalProperties": share, "minProperties": 1})
        elif param.type != "choice":
            forms.append({"type": param.type} | {key: at for key, at in bounds.items() if at is not None})
        if param.choices:
            forms.append({"type": "string", "enum": list(param.choices)})
        if self.allow_none:
            forms.append({"type": "null"})
        return forms[0] if len(forms) == 1 else {"anyOf": forms}


def flatten(messages: Any, path: str = "") -> list[tuple[str, str]]:
    """Return marshmallow's nested messages as pairs of a dotted field name and a message."""
    if not isinstance(messages, dict):
        return [(path, message) for message in messages]
    return [
        fault
        for key, nested in messages.items()
        for fault in flatten(nested, path if key == "_schema" else f"{path}.{key}".removeprefix("."))
    ]
