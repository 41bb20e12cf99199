"""Reads a JSON array of numeric rows into a matrix, without a Python object for each cell."""

import threading
from typing import Any

import numpy as np
import simdjson

_local = threading.local()


def matrix_of(text: bytes) -> np.ndarray | None:
    """Return the rows as float64, or None unless they are equally long and hold only numbers.

    Pass a few megabytes at most: simdjson holds the GIL, and keeps buffers several times the text's size.
    """
    if not hasattr(_local, "parser"):
        _local.parser = simdjson.Parser()
    try:
        rows: Any = _local.parser.parse(text)
        cells = rows.as_buffer(of_type="d")  # refuses all but numbers, yet flattens any nesting
        (width,) = set(map(len, rows))
    except (AttributeError, TypeError, ValueError, RuntimeError):
        return None
    is_flat = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("[")) == 1 + len(rows)
    return np.frombuffer(cells).reshape(-1, width) if is_flat and width else None
