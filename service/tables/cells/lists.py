"""Cells that are lists of numbers: as JSON values, as JSON text, and in Arrow."""

import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

LISTS = pa.list_(pa.float64())

_NUMBERS = frozenset({float, int})
_NUMBERS_OR_NULL = _NUMBERS | {type(None)}


def packed(value: Any) -> bytes | None:
    """Return a list of numbers as float64, with NaN for null, or None if the value is anything else.

    Bytes take a quarter of the list's memory, and stand for it wherever JSON cells are read.
    """
    if type(value) is not list:
        return value if type(value) is bytes else None
    if not _NUMBERS.issuperset(map(type, value)):
        if not _NUMBERS_OR_NULL.issuperset(map(type, value)):
            return None
        value = [math.nan if number is None else number for number in value]
    return struct.pack(f"{len(value)}d", *value)


def read_list(text: str) -> bytes | None:
    """Return the `packed` numbers of a text such as "[0.5, 1]", or None if it is no such list."""
    # Nested values would take twenty times their text's memory.
    if not text.startswith("[") or text.find("[", 1) > 0 or "{" in text:
        return None
    try:
        return packed(orjson.loads(text.replace("NaN", "null")))  # as Python's json module writes
    except orjson.JSONDecodeError:
        return None


def arrow_lists(cells: Sequence[bytes | None]) -> pa.ChunkedArray:
    """Return `packed` lists as an Arrow column, with null for None."""
    return pa.chunked_array(
        [pa.array((cell if cell is None else np.frombuffer(cell) for cell in cells), LISTS)]
    )


def holds_lists_of_numbers(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    return is_list and (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type))


def json_texts(lists: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return each list as JSON text, as a CSV cell holds it."""
    texts = [
        None if numbers is None else orjson.dumps(numbers, option=orjson.OPT_SERIALIZE_NUMPY)
        for numbers in lists.to_numpy(zero_copy_only=False)
    ]
    return pa.array(texts, pa.string())
