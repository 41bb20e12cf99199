"""A JSON array of rows of numbers as a matrix, with no Python object for a cell."""

import threading
from typing import Any

import numpy as np
import simdjson

MOST_MATRIX_BYTES = 1 << 21  # simdjson holds the GIL, and keeps several times the text's size
_local = threading.local()


def matrix_of(text: bytes) -> np.ndarray | None:
    """None unless the rows are equally long, and hold nothing but numbers."""
    if len(text) > MOST_MATRIX_BYTES:
        return None
    if not hasattr(_local, "parser"):
        _local.parser = simdjson.Parser()  # its buffers are worth keeping
    try:
        rows: Any = _local.parser.parse(text)
        cells = rows.as_buffer(of_type="d")  # refuses all but numbers, yet flattens any shape
        (width,) = set(map(len, rows))
    except (TypeError, ValueError, RuntimeError):
        return None
    is_flat = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("[")) == 1 + len(rows)
    return np.frombuffer(cells).reshape(-1, width) if is_flat and width else None
