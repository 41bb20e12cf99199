"""The Open Inference Protocol (KServe V2): tensors to a frame, and a prediction to tensors."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np
import orjson
from msgspec.structs import replace

from models.data.frame import Label
from service.api.auth import Headers
from service.api.protocols import tensors
from service.api.protocols.documents import read_inference
from service.api.protocols.messages import (
    InferenceAnswer,
    InferenceParameters,
    InferenceRequest,
    InputTensor,
    ModelMetadata,
    OutputTensor,
    TensorMetadata,
)
from service.api.protocols.tensors import Cells
from service.api.replies import Reply, json_reply
from service.errors import ApiError
from service.operations.serving.batches import Batch, batch_of_rows, check_answer_size
from service.operations.serving.call import Call
from service.operations.serving.logged_cells import cells_in_table
from service.operations.serving.options import LABELS_AND_PROBABILITIES, LABELS_ONLY
from service.operations.serving.predict import Scoring, serve
from service.operations.serving.served_model import ServedModel
from service.tables import TableSchema, frame_of, frame_of_matrix, label_text, table_of_columns

JSON_LENGTH = "Inference-Header-Content-Length"
MOST_ANSWER_VALUES = 5_000_000  # a tensor goes out in one piece, so the whole answer is in memory

_JSON_LENGTH_KEY = JSON_LENGTH.lower().encode()
_FEW_CELLS = 20_000  # up to here, rows of Python values reach a frame sooner than columns do


def split_body(call: Call, headers: Headers, content: bytes) -> tuple[InferenceRequest, memoryview]:
    """Return the request's JSON, and the binary tensors after it."""
    length = len(content)
    if (declared := headers.get(_JSON_LENGTH_KEY)) is not None:
        if not declared.isdigit() or len(declared) > 18 or int(declared) > length:
            raise ApiError.at(400, f"{JSON_LENGTH} must be the length of the JSON that starts the body.")
        length = int(declared)
    request = read_inference(content[:length], call.service.limits, call.model.schema.all_numbers)
    return request, memoryview(content)[length:]


def infer(call: Call, request: InferenceRequest, binary: memoryview) -> Reply:
    """Predict for the rows of the input tensors, and reply with the output tensors."""
    wanted = _wanted_outputs(call.model, request)
    options = LABELS_AND_PROBABILITIES if "predict_proba" in wanted else LABELS_ONLY
    batch = _batch(call, request.inputs, binary)
    check_answer_size(len(batch.frame), options.values_per_row(call.model), MOST_ANSWER_VALUES)
    return serve(call, [batch], partial(_write, request, wanted), options)


def _write(request: InferenceRequest, wanted: dict[str, bool], scoring: Scoring) -> Reply:
    model = scoring.model
    probabilities = [prediction.probabilities for _, prediction in scoring if "predict_proba" in wanted]
    outputs, attached = [], []
    for name, as_binary in wanted.items():
        output, cells = _output(name, scoring, probabilities)
        if as_binary:
            attached.append(tensors.encode(output["datatype"], cells))
            output.setdefault("parameters", {})["binary_data_size"] = len(attached[-1])
        else:
            output["data"] = cast(list[Label], cells)  # an array is written as a list
        outputs.append(output)
    answer: InferenceAnswer = {
        "model_name": request.model_name or model.name,
        "model_version": str(model.record["version"]),
        "outputs": outputs,
    }
    if request.id is not None:
        answer["id"] = request.id
    if warnings := scoring.warnings:
        answer["parameters"] = {"warnings": " ".join(warning.message for warning in warnings)}
    if not attached:
        return json_reply(answer)
    head = orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)
    headers = [("Content-Type", "application/octet-stream"), (JSON_LENGTH, str(len(head)))]
    return Reply(b"".join([head, *attached]), 200, headers)


def metadata(model: ServedModel) -> ModelMetadata:
    """Describe the model's input and output tensors."""
    classes = model.fitted.classes
    outputs: list[TensorMetadata] = [{"name": "predict", "datatype": _label_type(classes), "shape": [-1]}]
    if classes and model.fitted.has_probabilities:
        outputs.append(_probabilities(classes, rows=-1))
    return {
        "name": model.name,
        "versions": [str(model.record["version"])],
        "platform": f"classifyd_{model.fitted.classifier}",
        "inputs": [
            {
                "name": name,
                "datatype": "FP64" if kind in ("number", "vector") else "BYTES",
                "shape": [-1, model.schema.vector_lengths.get(name, 1)],
            }
            for name, kind in model.schema.features
        ],
        "outputs": outputs,
    }


def _batch(call: Call, inputs: Sequence[InputTensor], binary: memoryview) -> Batch:
    """Read the inputs, which are one matrix of all the features, or a tensor for each column."""
    schema, limits = call.model.schema, call.service.limits
    if schema.lone_vector and len(inputs) == 1:  # its name may be any, as that of a matrix may
        inputs = [replace(inputs[0], name=schema.lone_vector)]
    if schema.vector_lengths and any(_holds_vectors(tensor, schema) for tensor in inputs):
        return _batch_with_vectors(call, inputs, binary)
    count = inputs[0].shape[0]
    width = math.prod(inputs[0].shape[1:])
    is_matrix = len(inputs) == 1 and (width > 1 or inputs[0].name not in schema.names)
    if is_matrix:
        _check_matrix(inputs[0], width, schema)
    names = schema.names if is_matrix else _column_names(inputs, count, schema)
    limits.check_shape(count, len(names))
    decoded = tensors.decode(inputs, binary)
    is_large = count * len(names) > _FEW_CELLS
    is_array = is_matrix and isinstance(decoded[0], np.ndarray) and call.id_column not in names
    if count and is_array and (is_large or schema.all_numbers):
        return Batch(frame_of_matrix(np.reshape(decoded[0], (count, width)), schema, limits))
    if is_matrix and not is_large:
        return batch_of_rows(call, _listed(tensors.rows_of(inputs[0], decoded[0])))
    columns = [decoded[0][at::width] for at in range(width)] if is_matrix else decoded
    return _batch_of_columns(call, names, columns, is_large)


def _holds_vectors(tensor: InputTensor, schema: TableSchema) -> bool:
    return tensor.name in schema.vector_lengths and tensor.datatype != "BYTES" and len(tensor.shape) == 2


def _batch_with_vectors(call: Call, inputs: Sequence[InputTensor], binary: memoryview) -> Batch:
    """Read a tensor for each column, where that of a vector is [rows, length]."""
    schema = call.model.schema
    limits = call.service.limits
    count = inputs[0].shape[0]
    names = _column_names(inputs, count, schema)
    limits.check_shape(count, len(names))
    limits.check_numbers(sum(math.prod(tensor.shape) for tensor in inputs))
    columns = [
        tensors.rows_of(tensor, cells) if _holds_vectors(tensor, schema) else cells
        for tensor, cells in zip(inputs, tensors.decode(inputs, binary), strict=True)
    ]
    return _batch_of_columns(call, names, columns, count * schema.cells_per_row > _FEW_CELLS)


def _batch_of_columns(call: Call, names: list[str], columns: list[Cells], is_large: bool) -> Batch:
    if is_large:
        table = table_of_columns(dict(zip(names, columns, strict=True)), call.service.limits)
        return Batch(frame_of(table, call.model.schema), cells_in_table(call, table))
    return batch_of_rows(call, list(map(list, zip(*map(_listed, columns), strict=True))), names)


def _listed(cells: Cells) -> list[Any]:
    return cells if isinstance(cells, list) else cells.tolist()


def _check_matrix(tensor: InputTensor, width: int, schema: TableSchema) -> None:
    if width != len(schema.names):
        raise tensors.error(
            tensor,
            f"has the shape {tensor.shape}. Send [rows, {len(schema.names)}] in the order of the model's "
            f"features ({', '.join(schema.names):.300}), or one tensor for each, under its name.",
        )


def _column_names(inputs: Sequence[InputTensor], count: int, schema: TableSchema) -> list[str]:
    names: dict[str, None] = {}
    for tensor in inputs:
        width = schema.vector_lengths[tensor.name] if _holds_vectors(tensor, schema) else 1
        if tensor.shape not in ([count], [count, width]):
            fault = f"has the shape {tensor.shape}, but as one column it must have [{count}, {width}]."
            raise tensors.error(tensor, fault)
        if tensor.name in names:
            raise tensors.error(tensor, "is given twice.")
        names[tensor.name] = None
    return list(names)


def _wanted_outputs(model: ServedModel, request: InferenceRequest) -> dict[str, bool]:
    """Return the name of each output that the caller wants, and whether it goes as binary."""
    offered = ("predict", "predict_proba") if model.fitted.has_probabilities else ("predict",)
    general = request.parameters or InferenceParameters()
    wanted = {}
    for output in request.outputs or ():
        name, as_binary = output.name, output.parameters.binary_data if output.parameters else None
        if name not in offered:
            advice = " Train with `calibrate`." if name == "predict_proba" and model.fitted.classes else ""
            message = f"{model.id} has no output {name!r:.80}; it has {' and '.join(offered)}.{advice}"
            raise ApiError.at(422, message, field="outputs")
        wanted[name] = general.binary_data_output if as_binary is None else as_binary
    # A content_type marks MLServer's codecs, which expect the labels alone and garble a second tensor.
    return wanted or dict.fromkeys(
        offered[:1] if general.content_type else offered, general.binary_data_output
    )


def _output(name: str, scoring: Scoring, probabilities: list[Any]) -> tuple[OutputTensor, Cells]:
    """Return an output tensor's description and its cells. `probabilities` has a matrix for each batch."""
    model = scoring.model
    classes, rows = model.fitted.classes, sum(map(len, scoring.predictions))
    if classes and name == "predict_proba":
        return _probabilities(classes, rows), np.concatenate(probabilities, axis=None)
    output: OutputTensor = {"name": name, "datatype": _label_type(classes), "shape": [rows]}
    labels = model.labels(np.concatenate(scoring.predictions))
    if output["datatype"] != "BYTES":
        return output, labels
    output["parameters"] = {"content_type": "str"}  # by which MLServer's codecs decode it to text
    return output, [label if type(label) is str else label_text(label) for label in labels]


def _probabilities(classes: Sequence[Label], rows: int) -> OutputTensor:
    return {
        "name": "predict_proba",
        "datatype": "FP64",
        "shape": [rows, len(classes)],
        "parameters": {"classes": orjson.dumps(classes).decode()},  # a parameter cannot be a list
    }


def _label_type(classes: Sequence[Any] | None) -> str:
    """Return the datatype of the labels' tensor. Labels that no numeric type holds go as text."""
    if classes is None:
        return "FP64"
    types = set(map(type, classes))
    if types == {int}:
        return "INT64" if max(map(abs, classes)) < 2**63 else "BYTES"
    return "BOOL" if types == {bool} else "FP64" if types <= {int, float} else "BYTES"
