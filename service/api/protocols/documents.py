"""JSON as Python callers of these protocols write it: a missing number is a bare NaN."""

import re
from typing import Any

import orjson

from service.tables import STAND_IN, matrix_of, parse_json, with_stand_in

_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN')
_FLAT_DATA = re.compile(rb'"data"\s*:\s*\[(?=\s*[-0-9])')
_SMALL = 4096  # up to this many bytes, a list is the quickest


def read_document(content: bytes) -> dict[str, Any]:
    try:
        if type(document := orjson.loads(content)) is dict:
            return document
    except orjson.JSONDecodeError:
        if b"NaN" in content:
            content = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", content)
    return parse_json(content)  # which words whatever is still wrong


def read_numeric_inference(content: bytes) -> dict[str, Any] | None:
    """A V2 request whose only tensor is a long, flat list of numbers, with that list as an array."""
    if len(content) <= _SMALL or not (data := _FLAT_DATA.search(content)):
        return None
    start, stop = data.end(), content.find(b"]", data.end())
    try:
        request = orjson.loads(with_stand_in(content, start, stop))
        (tensor,) = request["inputs"]
        if tensor["data"] != STAND_IN or (row := matrix_of(b"[[%b]]" % content[start:stop])) is None:
            return None
    except (ValueError, TypeError, KeyError):
        return None
    tensor["data"] = row[0]
    return request
