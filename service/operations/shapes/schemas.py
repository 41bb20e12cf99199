"""Derives a TypedDict's marshmallow schema, which checks requests and from which OpenAPI is generated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

import marshmallow
from marshmallow import ValidationError, fields
from marshmallow.validate import OneOf, Validator

from service.errors import ApiError
from service.operations.shapes.fields import (
    AnyOf,
    Boolean,
    Choice,
    Either,
    Integer,
    Map,
    Matching,
    Number,
    Schema,
    flatten,
    lists_choices,
)

Shape = TypeVar("Shape", bound=Mapping[str, object])

_SCALARS: dict[Any, type[fields.Field[Any]]] = {
    str: fields.String,
    int: Integer,
    float: Number,
    bool: Boolean,
}
_MOST_FAULTS = 20


@dataclass(frozen=True)
class Default:
    """The value that a request gets for a field that it leaves out."""

    value: Any


@dataclass(frozen=True)
class Assumed:
    """A default that is only described. A recipe must hold no more than its author chose."""

    value: Any


@dataclass(frozen=True)
class Pattern:
    regex: str
    rule: str  # what to tell a caller whose text does not match


def check(shape: type[Shape], values: Mapping[str, Any]) -> Shape:
    """Return the values as a request of that type, or raise a 422 that names the fields at fault."""
    return cast(Shape, load(schema_of(shape), values))


def load(schema: Schema, values: Mapping[str, Any]) -> Any:
    """Return the values as the schema loads them, or raise a 422 that names the fields at fault."""
    try:
        request = schema.load(values)
    except ValidationError as error:
        faults = flatten(error.messages)[:_MOST_FAULTS]
        detail = " ".join(f"{field}: {message}" for field, message in faults[:3])
        raise ApiError(422, detail, [{"field": field, "message": text} for field, text in faults]) from None
    for name, value in request.items():
        if value and lists_choices(schema.fields.get(name)):  # a repeated word must not repeat the work
            request[name] = list(dict.fromkeys(value))
    return request


@cache
def schema_of(shape: Any, is_answer: bool = False) -> Schema:
    """Return the schema of a TypedDict. An answer's is open, since later releases may add fields to it."""
    typed_dict = get_origin(shape) or shape  # as in Page[Job]
    builder = _FieldBuilder(shape, is_answer)
    declared = {
        name: builder.field(hint, is_required=name in typed_dict.__required_keys__)
        for name, hint in get_type_hints(typed_dict, include_extras=True).items()
    }
    title = "".join(part.__name__ for part in (*get_args(shape), typed_dict))
    base = _Answer if is_answer else Schema
    return cast(Schema, base.from_dict(dict(declared), name=title)())


class _Answer(Schema):
    class Meta:
        unknown = marshmallow.INCLUDE


class _FieldBuilder:
    """Makes the fields of one TypedDict."""

    def __init__(self, shape: Any, is_answer: bool) -> None:
        variables = getattr(get_origin(shape), "__parameters__", ())
        self._type_arguments = dict(zip(variables, get_args(shape), strict=True))
        self._is_answer = is_answer

    def field(self, hint: Any, is_required: bool = False) -> fields.Field[Any]:
        types, notes = _unwrap(hint)
        options = _options(notes, is_required)
        options["allow_none"] = NoneType in types or Any in types
        types = [self._type_arguments.get(each, each) for each in types if each is not NoneType]
        for note in notes:
            if isinstance(note, Pattern):
                return Matching(note.regex, note.rule, **options)
            if isinstance(note, OneOf):
                return Choice(*note.choices, **options)
            if isinstance(note, Schema):
                return fields.Nested(note, **options)
            if isinstance(note, type):
                nested = [schema_of(types[0])] if issubclass(note, fields.Nested) else []
                return cast(fields.Field[Any], note(*nested, **options))
        return self._of_type(types[0], options) if len(types) == 1 else self._of_union(types, options)

    def _of_union(self, types: list[Any], options: dict[str, Any]) -> fields.Field[Any]:
        first, *others = types
        if get_origin(first) is Literal and len(get_args(first)) == len(others) == 1:
            return Either(get_args(first)[0], self.field(others[0]), **options)
        return AnyOf([self.field(each) for each in types], **options)

    def _of_type(self, hint: Any, options: dict[str, Any]) -> fields.Field[Any]:
        origin = get_origin(hint)
        arguments = get_args(hint)
        if hint is Any:
            return fields.Raw(**options)
        if hint in _SCALARS:
            return _SCALARS[hint](**options)
        if origin is Literal:
            return Choice(*arguments, **options)
        if origin in (list, tuple, Sequence):
            return fields.List(self.field(arguments[0]), **options)
        if origin in (dict, Mapping):
            return Map(values=None if arguments[1] is Any else self.field(arguments[1]), **options)
        if is_typeddict(origin or hint):
            return fields.Nested(schema_of(hint, True) if self._is_answer else schema_of(hint), **options)
        raise TypeError(f"{hint} has no form in JSON, so it cannot be part of a request or an answer.")


def _unwrap(hint: Any) -> tuple[list[Any], list[Any]]:
    """Return the types that a hint allows, and the notes that `Annotated` gives it."""
    origin = get_origin(hint)
    arguments = get_args(hint)
    if origin in (Required, NotRequired, Annotated):
        types, notes = _unwrap(arguments[0])
        return types, [*notes, *arguments[1:]]
    if origin not in (Union, UnionType):
        return [hint], []
    if len(arguments) == 2 and NoneType in arguments:
        types, notes = _unwrap(next(each for each in arguments if each is not NoneType))
        return [*types, NoneType], notes
    return list(arguments), []


def _options(notes: list[Any], is_required: bool) -> dict[str, Any]:
    """Return what the notes say as the arguments of a marshmallow field."""
    options: dict[str, Any] = {"required": is_required, "metadata": {}}
    for note in notes:
        if isinstance(note, str):
            options["metadata"]["description"] = note
        elif isinstance(note, Assumed):
            options["metadata"]["default"] = note.value
        elif isinstance(note, Default):
            options.update(load_default=note.value, required=False)
        elif isinstance(note, Validator) and not isinstance(note, OneOf):
            options.setdefault("validate", []).append(note)
    return options
