"""The requests and answers of the Open Inference Protocol and of MLflow's scoring server.

The express lane checks requests on every call, so they are msgspec's types: marshmallow would take longer
than the prediction. Unknown keys are ignored, since each client adds its own. Cells are checked in bulk.
"""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, TypedDict, TypeVar, get_args

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from models.data.frame import Label
from service.errors import ApiError
from service.operations.shapes.fields import CELL, Rows

Message = TypeVar("Message", bound=Struct)
Datatype = Literal[
    "BOOL", "UINT8", "UINT16", "UINT32", "UINT64", "INT8", "INT16", "INT32", "INT64", "FP16", "FP32", "FP64",
    "BYTES",
]  # fmt: skip

_Dimension = Annotated[int, Meta(ge=0, le=2**40)]  # the service's own limits are lower, and are checked later
_CELLS = {"type": ["array", "null"], "items": {"anyOf": [*CELL["anyOf"], {"type": "array", "items": CELL}]}}
_Rows = Annotated[Any, Meta(extra_json_schema=Rows.json_schema)]
_Instances = Annotated[
    Any,
    Meta(
        description="A list of rows, or an object with a list for each column.",
        extra_json_schema={"anyOf": [{"type": "array", "items": {}}, {"type": "object", "minProperties": 1}]},
    ),
]
# What to say of a fault in these fields, where msgspec's own words would not help.
_ADVICE = {
    "datatype": f"Must be one of: {', '.join(get_args(Datatype))}",
    "classification": "The classification extension is not served; `predict` holds the labels",
    "params": "Must be empty; for a threshold and other options, call /predict",
}


class InputParameters(Struct):
    binary_data_size: Annotated[int, Meta(ge=0, description="In place of `data`: its bytes.")] | None = None
    content_type: Annotated[str | None, Meta(description="Only `base64` changes anything.")] = None


class InputTensor(Struct):
    name: str
    shape: Annotated[list[_Dimension], Meta(min_length=1, max_length=2)]
    datatype: Datatype
    parameters: InputParameters | None = None
    data: Annotated[Any, Meta(description="Flat or nested; NaN is missing.", extra_json_schema=_CELLS)] = None


class OutputParameters(Struct):
    binary_data: Annotated[bool | None, Meta(description="Answer this output as binary.")] = None
    classification: Annotated[int, Meta(ge=0, le=0)] = 0


class RequestedOutput(Struct):
    name: Annotated[str, Meta(description="`predict` or `predict_proba`. Default: all that the model has.")]
    parameters: OutputParameters | None = None


class InferenceParameters(Struct):
    binary_data_output: Annotated[bool, Meta(description="The default of each `binary_data`.")] = False
    content_type: Annotated[str | None, Meta(description="If set, `outputs` defaults to `predict`.")] = None


class InferenceRequest(Struct):
    """`inputs` are one `[rows, features]` tensor, or one tensor for each named column."""

    inputs: Annotated[Sequence[InputTensor], Meta(min_length=1, max_length=10_000)]
    outputs: Annotated[list[RequestedOutput], Meta(max_length=10)] | None = None
    parameters: InferenceParameters | None = None
    id: Annotated[str | None, Meta(description="Comes back in the answer.")] = None
    model_name: Annotated[str | None, Meta(description="Comes back too; the path picks the model.")] = None


class SplitFrame(Struct):
    """`columns` default to the model's features, in order."""

    data: _Rows
    columns: list[str | int | float | bool] | None = None


class Invocation(Struct):
    """Has exactly one of the four tables."""

    dataframe_split: SplitFrame | UnsetType = UNSET
    dataframe_records: _Rows = UNSET
    instances: _Instances = UNSET
    inputs: _Instances = UNSET
    params: Annotated[dict[str, Any], Meta(max_length=0)] | None = None


class TensorMetadata(TypedDict):
    name: str
    datatype: str
    shape: list[int]
    parameters: NotRequired[
        Annotated[dict[str, str | int], "For `predict_proba`, `classes` names its columns, as JSON text."]
    ]


class OutputTensor(TensorMetadata):
    data: NotRequired[Annotated[list[Label], "Row after row; absent if the output is binary."]]


class InferenceAnswer(TypedDict):
    model_name: str
    model_version: str
    outputs: list[OutputTensor]
    id: NotRequired[str]
    parameters: NotRequired[Annotated[dict[str, str], "`warnings`, if there are any."]]


class ModelMetadata(TypedDict):
    name: str
    versions: Annotated[list[str], "The version described."]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]


class Liveness(TypedDict):
    live: bool


class Readiness(TypedDict):
    ready: bool


class ModelReadiness(Readiness):
    name: str


class InferenceError(TypedDict):
    error: str


class InvocationAnswer(TypedDict):
    predictions: list[Label]


def load_message(document: dict[str, Any], message_type: type[Message]) -> Message:
    """Return a request's JSON as that type, or refuse it and name the field at fault."""
    try:
        return msgspec.convert(document, message_type)
    except msgspec.ValidationError as error:
        # As in "Expected `int`, got `str` - at `$.inputs[0].shape[0]`".
        fault, *place = str(error).rsplit(" - at `$", 1)
        path = re.findall(r"\w+", "".join(place)) + re.findall(r"^Object missing .* `(\w+)`", fault)
        field = ".".join(path)
        raise ApiError.at(422, f"{field}: {_ADVICE.get(path[-1], fault)}.", field=field) from None
