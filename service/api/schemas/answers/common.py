"""The parts that many answers share: pages, errors and warnings."""

from typing import Any

import marshmallow
from marshmallow.fields import Dict, Float, Integer, List, Nested, String

from service.operations.shapes.fields import LabelValue, doc


class Answer(marshmallow.Schema):
    class Meta:
        unknown = marshmallow.INCLUDE


def objects(description: str) -> List[Any]:
    return List(Dict(), metadata=doc(description))


def metric_values(description: str, **options: Any) -> Dict:
    return Dict(values=Float(allow_none=True), metadata=doc(description), **options)


def class_list() -> List[Any]:
    return List(LabelValue(), allow_none=True, metadata=doc("Sorted; null for regression."))


def page_of(item: type[Answer]) -> type[Answer]:
    page = {
        "items": List(Nested(item), required=True),
        "next": String(required=True, allow_none=True, metadata=doc("Send as `after` for the next page.")),
    }
    return type(f"{item.__name__}Page", (Answer,), page)


class Fault(Answer):
    message = String(required=True)
    field = String()
    row = Integer(metadata=doc("Counts data rows from 0."))
    column = String()
    line = Integer(metadata=doc("The line of the file, from 1."))


class ProblemDetails(Answer):
    type = String(required=True)
    title = String(required=True)
    status = Integer(required=True)
    detail = String(required=True)
    errors = List(Nested(Fault), required=True)


class AnswerWarning(Answer):
    code = String(required=True)
    message = String(required=True)


class WithWarnings(Answer):
    warnings = List(Nested(AnswerWarning), required=True)


class Health(Answer):
    status = String(required=True)
