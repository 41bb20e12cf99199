"""Reads the JSON of the KServe and MLflow protocols, whose Python callers write a missing number as NaN."""

import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from service.api.protocols.messages import InferenceRequest, InputTensor, load_message
from service.errors import ApiError
from service.tables import Limits
from service.tables.formats.json.body import BATCH_BYTES, WORTH_MATRIX, TableFields, parse_object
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
    content: bytes, limits: Limits = _DEFAULT_LIMITS, table: TableFields = INVOCATION_TABLE
) -> dict[str, Any]:
    """Return a request's JSON, with null for each bare NaN."""
    try:
        return parse_object(content, table, limits)
    except ApiError as error:
        if error.status != 400 or b"NaN" not in content:
            raise
    content = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", content)
    return parse_object(content, table, limits)


def read_inference(content: bytes, limits: Limits, all_numbers: bool) -> InferenceRequest:
    """Read a V2 request. For a model of `all_numbers`, one long tensor of numbers is read as an array.

    Other models need the cells as they were sent: to a category, 7 is not the same as 7.0.
    """
    if all_numbers and WORTH_MATRIX < len(content) <= BATCH_BYTES:
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            request = msgspec.json.decode(content, type=_OneTensorRequest)
            if (row := matrix_of(b"[%b]" % request.inputs[0].data)) is not None:
                return replace(request, inputs=[replace(request.inputs[0], data=row[0])])
    return load_message(read_document(content, limits, INFERENCE_TABLE), InferenceRequest)


class _UnreadTensor(InputTensor):
    data: msgspec.Raw = msgspec.Raw(b"null")


class _OneTensorRequest(InferenceRequest):
    inputs: tuple[_UnreadTensor]
