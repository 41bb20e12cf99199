"""The answers of the Open Inference Protocol and of MLflow's scoring server."""

from marshmallow.fields import Boolean, Dict, Integer, List, Nested, String

from service.api.schemas.answers.common import Answer
from service.operations.shapes.fields import LabelValue, doc


class TensorMetadata(Answer):
    name = String(required=True)
    datatype = String(required=True)
    shape = List(Integer(), required=True)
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
    live = Boolean(required=True)


class Readiness(Answer):
    ready = Boolean(required=True)


class ModelReadiness(Readiness):
    name = String(required=True)


class InferenceError(Answer):
    error = String(required=True)


class InvocationAnswer(Answer):
    predictions = List(LabelValue(), required=True)
