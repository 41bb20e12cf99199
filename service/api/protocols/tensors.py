"""The Open Inference Protocol's tensors, as JSON and in its binary extension.

Binary tensors follow the JSON in their order, little-endian; a BYTES element has a four-byte length first.
"""

import base64
import math
import struct
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from service.api.protocols.messages import InputParameters, InputTensor
from service.errors import ApiError
from service.tables import JsonRows

Cells = list[Any] | np.ndarray  # flat, row after row

_NUMERIC_TYPES: dict[str, np.dtype[Any]] = {
    "BOOL": np.dtype("?"),
    **{f"UINT{bits}": np.dtype(f"<u{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"INT{bits}": np.dtype(f"<i{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"FP{bits}": np.dtype(f"<f{bits // 8}") for bits in (16, 32, 64)},
}

_LENGTH = struct.Struct("<I")


def decode(tensors: Sequence[InputTensor], binary: memoryview) -> list[Cells]:
    """Return each tensor's cells, from its JSON or from its share of the `binary` data."""
    decoded = []
    used = 0
    for tensor in tensors:
        parameters = tensor.parameters or InputParameters()
        if (size := parameters.binary_data_size) is None:
            cells: Cells = _of_json(tensor)
        elif used + size > len(binary):
            raise error(tensor, f"has a binary_data_size of {size}, but the body ends before that.", 400)
        else:
            cells = _of_binary(tensor, binary[used : used + size])
            used += size
        if len(cells) != math.prod(tensor.shape):
            raise error(tensor, f"has {len(cells)} values, which do not fill its shape {tensor.shape}.")
        decoded.append(_of_base64(tensor, cells) if parameters.content_type == "base64" else cells)
    if used < len(binary):
        raise ApiError.at(
            400, f"The body ends in {len(binary) - used} bytes that no binary_data_size claims."
        )
    return decoded


def rows_of(tensor: InputTensor, cells: Cells) -> Cells:
    """Return a tensor's flat cells as its rows."""
    width = math.prod(tensor.shape[1:])
    if isinstance(cells, np.ndarray):
        return cells.reshape(tensor.shape[0], width)
    return [cells[start : start + width] for start in range(0, len(cells), width)]


def encode(datatype: str, cells: Sequence[Any] | np.ndarray) -> bytes:
    if datatype != "BYTES":
        return np.asarray(cells, _NUMERIC_TYPES[datatype]).tobytes()
    return b"".join([_LENGTH.pack(len(text)) + text for text in map(str.encode, cells)])


def error(tensor: InputTensor, fault: str, status: int = 422) -> ApiError:
    return ApiError.at(status, f"The input {tensor.name!r:.80} {fault}", field="inputs")


def _of_json(tensor: InputTensor) -> Cells:
    data = tensor.data.to_list() if isinstance(tensor.data, JsonRows) else tensor.data
    if not isinstance(data, (list, np.ndarray)):
        raise error(
            tensor, "needs `data`, a list of values row after row, or the parameter binary_data_size."
        )
    if not len(data) or type(data[0]) is not list:
        return data
    width = math.prod(tensor.shape[1:])
    if any(type(row) is not list or len(row) != width for row in data):
        raise error(tensor, f"has nested data that does not follow its shape {tensor.shape}.")
    return list(chain.from_iterable(data))


def _of_binary(tensor: InputTensor, content: memoryview) -> Cells:
    if tensor.datatype == "BYTES":
        return _texts(tensor, bytes(content))
    dtype = _NUMERIC_TYPES[tensor.datatype]
    if len(content) % dtype.itemsize:
        raise error(tensor, f"has {len(content)} bytes, which are not whole {tensor.datatype} values.")
    return np.frombuffer(content, dtype)


def _texts(tensor: InputTensor, content: bytes) -> list[str]:
    texts = []
    end = 0
    try:
        for _ in range(math.prod(tensor.shape)):
            start = end + _LENGTH.size
            end = start + _LENGTH.unpack_from(content, end)[0]
            texts.append(content[start:end].decode())
    except UnicodeDecodeError:
        raise error(tensor, f"is not UTF-8 text at element {len(texts)}.") from None
    except struct.error:
        end = -1
    if end != len(content):
        raise error(tensor, f"does not hold the strings of shape {tensor.shape}, each after its length.")
    return texts


def _of_base64(tensor: InputTensor, cells: Cells) -> list[str | None]:
    try:
        return [None if cell is None else base64.b64decode(cell, validate=True).decode() for cell in cells]
    except (ValueError, TypeError):
        raise error(tensor, "has the content_type base64, but is not base64 of UTF-8 text.") from None
