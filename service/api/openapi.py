"""The OpenAPI description, generated from the routes' declarations and their schemas."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from inspect import cleandoc
from typing import Any

import marshmallow
import msgspec
import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from marshmallow import fields, validate

from service.api.protocols.messages import InferenceError, InferenceRequest, Invocation
from service.api.routes import RESOURCES
from service.api.routing import BINARY, PATH_PARTS, Content, Operation
from service.errors import ProblemDetails, title_of
from service.operations.learning.options import FoldsOrCount
from service.operations.shapes import schema_of
from service.operations.shapes.fields import AnyOf, Either

_INTRODUCTION = """Turns a table into a validated, versioned classifier.

Send a table as JSON `rows`, as a stored `dataset`, as a multipart `file` with the options as form fields, or
as the whole body with the options in the query. In forms and queries, objects and lists are JSON text."""

_MESSAGES = (InferenceRequest, Invocation)
_COMPONENT = "#/components/schemas/{name}"
_JOB_HEADERS = {
    "Prefer": "`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.",
    "Idempotency-Key": "For 24 hours, a repeat of the request under this key returns the first job.",
}


@cache
def openapi_yaml() -> str:
    plugin = MarshmallowPlugin(schema_name_resolver=_schema_name)
    spec = APISpec("classifyd", version("classifyd"), "3.1.0", [plugin], info={"description": _INTRODUCTION})
    converter: Any = plugin.converter
    converter.add_attribute_function(_own_properties)
    spec.components.security_scheme("key", {"type": "http", "scheme": "bearer"})
    for name, content in (
        ("Problem", {"application/problem+json": ProblemDetails}),
        ("V2Error", InferenceError),
    ):
        spec.components.response(name, {"description": "A refusal.", "content": _content(content)})
    for name, schema in msgspec.json.schema_components(_MESSAGES, ref_template=_COMPONENT)[1].items():
        spec.components.schema(name, schema)
    for resource in RESOURCES:
        for operation in resource.operations:
            described = {"tags": [resource.name], **_describe(operation, converter)}
            spec.path(operation.path, operations={operation.method.lower(): described})
    return yaml.dump(spec.to_dict(), Dumper=_PlainDumper, sort_keys=False, width=110)


class _PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _schema_name(schema: Any) -> str:
    return (schema if isinstance(schema, type) else type(schema)).__name__


def _own_properties(converter: Any, field: fields.Field[Any], ret: dict[str, Any]) -> dict[str, Any]:
    """Describe what apispec does not know: our own fields, and a range that leaves out its lower end."""
    if isinstance(field, FoldsOrCount):
        whole = ret.pop("allOf", None) or ret.pop("anyOf", None) or [{"$ref": ret.pop("$ref")}]
        return {"anyOf": [*whole, *converter.field2property(field.schema.fields["folds"])["anyOf"]]}
    null = [{"type": "null"}] if field.allow_none else []
    if isinstance(field, Either):
        constant = {
            "type": "string" if isinstance(field.constant, str) else "boolean",
            "enum": [field.constant],
        }
        return {"anyOf": [converter.field2property(field.otherwise), constant, *null]}
    if isinstance(field, AnyOf):
        return {"anyOf": [*map(converter.field2property, field.alternatives), *null]}
    if any(isinstance(rule, validate.Range) and not rule.min_inclusive for rule in field.validators):
        return {"exclusiveMinimum": ret.pop("minimum")}
    own = dict(getattr(field, "json_schema", {}))
    if "anyOf" in own:
        own["anyOf"] = [*own["anyOf"], *(form for form in null if form not in own["anyOf"])]
    return own


def _describe(operation: Operation, converter: Any) -> dict[str, Any]:
    summary, _, details = cleandoc(operation.description).partition("\n\n")
    access = f"Needs the `{operation.scope}` scope." if operation.scope else "Needs no key."
    refusal = "V2Error" if operation.path.startswith("/v2") else "Problem"
    described = {
        "operationId": operation.id,
        "summary": summary.removesuffix("."),
        "description": f"{details} {access}".strip(),
        "security": [{"key": []}] if operation.scope else [],
        "parameters": _parameters(operation),
        "responses": {
            **{str(status): _response(status, content) for status, content in operation.answers.items()},
            **{str(status): refusal for status in _errors(operation)},
        },
    }
    if content := _body_content(operation.body, converter) if operation.body else operation.raw_body:
        described["requestBody"] = {"required": True, "content": _content(content)}
    return described


def _parameters(operation: Operation) -> list[dict[str, Any]]:
    def text(name: str, place: str, description: str, **schema: str) -> dict[str, Any]:
        return {"name": name, "in": place, "description": description, "schema": {"type": "string", **schema}}

    parameters = [
        text(part, "path", PATH_PARTS[part][1], pattern=f"^{PATH_PARTS[part][0]}$")
        for part in operation.path_parts
    ]
    if operation.query:
        parameters.append({"in": "query", "schema": operation.query})
    if operation.body and "target" in operation.body.fields:
        parameters.append(
            text("target", "query", "For a file sent as the body; any other option goes so too.")
        )
    if operation.is_job:
        parameters += [text(name, "header", description) for name, description in _JOB_HEADERS.items()]
    if operation.body or operation.raw_body:
        # openapi-python-client writes broken code for several body types beside no optional parameter.
        parameters.append(text("X-Request-Id", "header", "Your own ID for the answer and the service's log."))
    return parameters


def _body_content(body: marshmallow.Schema, converter: Any) -> dict[str, Any]:
    content: dict[str, Any] = {"application/json": body}
    if "rows" in body.fields:
        # A form's fields are text, and those that are not plain text are JSON.
        properties = {
            name: converter.field2property(field)
            if isinstance(field, fields.String | fields.Number | fields.Boolean)
            else {"type": "string", "description": "As in JSON, as text."}
            for name, field in body.fields.items()
            if name not in ("rows", "dataset")
        }
        form = {"type": "object", "required": ["file"], "properties": {"file": BINARY, **properties}}
        content["multipart/form-data"] = form
        content["application/octet-stream"] = BINARY
    return content


def _response(status: int, content: Content) -> dict[str, Any]:
    return {"description": title_of(status)} | ({"content": _content(content)} if content else {})


def _content(content: Any) -> dict[str, Any]:
    """Describe a body, from its JSON's schema or from a schema for each media type."""
    by_type = content if isinstance(content, Mapping) else {"application/json": content}
    return {media_type: {"schema": _schema(shape)} for media_type, shape in by_type.items()}


def _schema(shape: Any) -> Any:
    if shape in _MESSAGES:
        return (
            shape.__name__
        )  # apispec knows msgspec's types only by the names that they were registered under
    return shape if isinstance(shape, Mapping | marshmallow.Schema) else schema_of(shape, True)


def _errors(operation: Operation) -> list[int]:
    statuses = {503}
    if operation.scope:
        statuses |= {401, 403}
    if operation.path_parts or operation.body:
        statuses.add(404)
    if {"ref", "name"} & set(operation.path_parts):  # a version may need a setting or an extra that is absent
        statuses.add(409)
    if operation.query or operation.takes_no_options:
        statuses |= {400, 422}
    if operation.method != "GET":
        statuses |= {400, 408, 409, 413, 415, 422, 429}
    elif operation.path.endswith(("/health", "/predictions")):  # they read the log, which may be off
        statuses |= {408, 409, 429}
    return sorted(statuses)
