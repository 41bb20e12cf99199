"""Reads the JSON of the KServe and MLflow protocols, whose Python callers write a missing number as NaN."""

import re
from typing import Any

import msgspec

from service.errors import ApiError
from service.tables import Limits
from service.tables.formats.json.body import (
    BATCH_BYTES,
    WORTH_MATRIX,
    TableFields,
    check_options,
    parse_object,
)
from service.tables.formats.json.matrix import matrix_of

INFERENCE_TABLE: TableFields = {"inputs": {"data": None}}
INVOCATION_TABLE: TableFields = {
    "dataframe_split": {"data": None, "index": None},
    "dataframe_records": None,
    "instances": None,
    "inputs": None,
}

_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN')
_DEFAULT_LIMITS = Limits()


def read_document(
    content: bytes, limits: Limits | None = None, table: TableFields = INVOCATION_TABLE
) -> dict[str, Any]:
    """Return a request's JSON, with null for each bare NaN. Pass `limits` unless the body is small."""
    try:
        return parse_object(content, table, limits or _DEFAULT_LIMITS)
    except ApiError as error:
        if error.status != 400 or b"NaN" not in content:
            raise
    content = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", content)
    return parse_object(content, table, limits or _DEFAULT_LIMITS)


class _Tensor(msgspec.Struct):
    name: Any
    shape: Any
    datatype: Any
    data: msgspec.Raw
    parameters: Any = None


class _OneTensorRequest(msgspec.Struct):
    inputs: tuple[_Tensor]
    id: Any = None
    model_name: Any = None
    parameters: Any = None
    outputs: Any = None


_ONE_TENSOR = msgspec.json.Decoder(_OneTensorRequest)


def read_numeric_inference(content: bytes) -> dict[str, Any] | None:
    """Return a V2 request whose only tensor is a long, flat list of numbers, with that list as an array."""
    if not WORTH_MATRIX < len(content) <= BATCH_BYTES:
        return None
    try:
        request = _ONE_TENSOR.decode(content)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
    if (row := matrix_of(b"[%b]" % request.inputs[0].data)) is None:
        return None
    tensor = msgspec.structs.asdict(request.inputs[0]) | {"data": row[0]}
    document = msgspec.structs.asdict(request) | {"inputs": [tensor]}
    check_options(document, INFERENCE_TABLE)
    return document
