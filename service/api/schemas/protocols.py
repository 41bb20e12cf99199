"""The messages of the Open Inference Protocol and of MLflow's scoring server."""

from itertools import islice
from typing import Any, ClassVar

import marshmallow
import numpy as np
from marshmallow import ValidationError, fields, validates_schema
from marshmallow.fields import Dict, List, Nested, String
from marshmallow.validate import Length, Range

from models.errors import suggest
from service.api.protocols.tensors import DATATYPES
from service.api.schemas.answers.common import Answer
from service.api.schemas.fields import (
    CELL,
    Boolean,
    Choice,
    Integer,
    LabelValue,
    Rows,
    Schema,
    ShortList,
    doc,
)
from service.tables import JsonRows

_MOST_VALUES = 2**40  # of a dimension; the service's own limits are lower, and are checked later
_MOST_INPUTS = 10_000  # at six values each, the limit on options leaves room for few more
_MOST_OUTPUTS = 10
_CELLS = {"type": "array", "items": CELL}


class Foreign(Schema):
    class Meta:
        unknown = marshmallow.EXCLUDE  # each client adds keys of its own


class TensorData(fields.Field[Any]):
    """Its cells are checked in bulk when the table is read."""

    json_schema: ClassVar = {"type": ["array", "null"], "items": {"anyOf": [*CELL["anyOf"], _CELLS]}}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, list | np.ndarray | JsonRows):
            return value
        raise ValidationError("Must be a list of values, row after row.")


class InputParameters(Foreign):
    binary_data_size = Integer(validate=Range(min=0), metadata=doc("In place of `data`: its bytes' count."))
    content_type = String(allow_none=True, metadata=doc("`base64` is decoded; others change nothing."))


class InputTensor(Foreign):
    name = String(required=True)
    shape = List(Integer(validate=Range(0, _MOST_VALUES)), required=True, validate=Length(1, 2))
    datatype = Choice(*DATATYPES, required=True)
    parameters = Nested(InputParameters, allow_none=True)
    data = TensorData(allow_none=True, metadata=doc("Flat or nested. null and NaN are missing."))


class OutputParameters(Foreign):
    binary_data = Boolean(metadata=doc("Answer this output as binary."))
    classification = Integer(
        validate=Range(0, 0, error="The classification extension is not served; `predict` holds the labels.")
    )


class RequestedOutput(Foreign):
    name = String(required=True, metadata=doc("`predict` or `predict_proba`."))
    parameters = Nested(OutputParameters, allow_none=True)


class InferenceParameters(Foreign):
    binary_data_output = Boolean(metadata=doc("Answer outputs as binary, unless one says otherwise."))
    content_type = String(allow_none=True, metadata=doc("If set, `outputs` defaults to `predict` alone."))


class InferenceRequest(Foreign):
    id = String(allow_none=True, metadata=doc("Comes back in the answer."))
    model_name = String(allow_none=True, metadata=doc("Comes back in the answer; the path picks the model."))
    parameters = Nested(InferenceParameters, allow_none=True)
    inputs = ShortList(
        Nested(InputTensor),
        _MOST_INPUTS,
        required=True,
        validate=Length(min=1),
        metadata=doc("One `[rows, features]` tensor, or one tensor for each named column."),
    )
    outputs = ShortList(
        Nested(RequestedOutput), _MOST_OUTPUTS, allow_none=True, metadata=doc("Default: all that it has.")
    )


def is_plain_inference(request: dict[str, Any]) -> bool:
    """Tell whether InferenceRequest would surely accept the request, which is quicker than asking it."""
    inputs, outputs = request.get("inputs"), request.get("outputs")
    return (
        type(inputs) is list
        and 0 < len(inputs) <= _MOST_INPUTS
        and all(map(_is_plain_input, inputs))
        and (
            outputs is None
            or (
                type(outputs) is list
                and len(outputs) <= _MOST_OUTPUTS
                and all(map(_is_plain_output, outputs))
            )
        )
        and isinstance(request.get("id"), str | None)
        and isinstance(request.get("model_name"), str | None)
        and (parameters := _parameters(request)) is not None
        and type(parameters.get("binary_data_output", False)) is bool
        and isinstance(parameters.get("content_type"), str | None)
    )


def _is_plain_input(tensor: Any) -> bool:
    return (
        (parameters := _parameters(tensor)) is not None
        and type(tensor.get("name")) is str
        and tensor.get("datatype") in DATATYPES
        and type(shape := tensor.get("shape")) is list
        and 1 <= len(shape) <= 2
        and type(shape[0]) is type(shape[-1]) is int
        and 0 <= min(shape) <= max(shape) <= _MOST_VALUES
        and type(tensor.get("data", [])) in (list, np.ndarray)
        and type(size := parameters.get("binary_data_size", 0)) is int
        and size >= 0
        and isinstance(parameters.get("content_type"), str | None)
    )


def _is_plain_output(output: Any) -> bool:
    return (
        (parameters := _parameters(output)) is not None
        and type(output.get("name")) is str
        and type(parameters.get("binary_data", False)) is bool
        and "classification" not in parameters
    )


def _parameters(message: Any) -> dict[str, Any] | None:
    """Return a message's parameters, or None unless both it and they are objects."""
    if type(message) is not dict:
        return None
    parameters = message.get("parameters")
    return {} if parameters is None else parameters if type(parameters) is dict else None


class TensorMetadata(Answer):
    name = String(required=True)
    datatype = String(required=True)
    shape = List(fields.Integer(), required=True)
    parameters = Dict(metadata=doc("For `predict_proba`, `classes` names its columns, as JSON text."))


class OutputTensor(TensorMetadata):
    data = List(LabelValue(), metadata=doc("Row after row; absent if the output is binary."))


class InferenceAnswer(Answer):
    model_name = String(required=True)
    model_version = String(required=True)
    id = String()
    parameters = Dict(metadata=doc("`warnings`, if there are any."))
    outputs = List(Nested(OutputTensor), required=True)


class ModelMetadata(Answer):
    name = String(required=True)
    versions = List(String(), required=True, metadata=doc("The version described."))
    platform = String(required=True)
    inputs = List(Nested(TensorMetadata), required=True)
    outputs = List(Nested(TensorMetadata), required=True)


class ServerMetadata(Answer):
    name = String(required=True)
    version = String(required=True)
    extensions = List(String(), required=True)


class Liveness(Answer):
    live = fields.Boolean(required=True)


class Readiness(Answer):
    ready = fields.Boolean(required=True)


class ModelReadiness(Readiness):
    name = String(required=True)


class InferenceError(Answer):
    error = String(required=True)


class SplitFrame(Foreign):
    columns = List(LabelValue(), metadata=doc("Default: the model's features, in order."))
    data = Rows(required=True)


class Instances(fields.Field[Any]):
    json_schema: ClassVar = {
        "anyOf": [
            {"type": "array", "items": {}},
            {"type": "object", "minProperties": 1, "additionalProperties": True},
        ]
    }

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if isinstance(value, JsonRows | list) or (isinstance(value, dict) and value):
            return value
        raise ValidationError("Must be a list of rows, or an object with a list for each column.")


class Invocation(Foreign):
    dataframe_split = Nested(SplitFrame)
    dataframe_records = Rows()
    instances = Instances(metadata=doc("A list of rows."))
    inputs = Instances(metadata=doc("A list of rows, or an object with a list for each column."))
    params = Dict(
        allow_none=True,
        validate=Length(max=0, error="Must be empty; for a threshold and other options, call /predict."),
    )

    @validates_schema(pass_original=True)
    def _has_one_table(self, request: dict[str, Any], sent: dict[str, Any], **_: Any) -> None:
        if len(request.keys() - {"params"}) != 1:
            message = "Send one of `dataframe_split`, `dataframe_records`, `instances` and `inputs`."
            hints = (suggest(key, self.fields) for key in islice(sent, 10) if key not in self.fields)
            raise ValidationError(message + next(filter(None, hints), ""), "inputs")


class InvocationAnswer(Answer):
    predictions = List(LabelValue(), required=True)
