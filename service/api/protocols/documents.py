"""JSON as Python callers of these protocols write it: a missing number is a bare NaN."""

import re
from typing import Any

import orjson

from service.tables import parse_json

_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN')


def read_document(content: bytes) -> dict[str, Any]:
    try:
        if type(document := orjson.loads(content)) is dict:
            return document
    except orjson.JSONDecodeError:
        if b"NaN" in content:
            content = _STRING_OR_NAN.sub(lambda found: found[1] or b"null", content)
    return parse_json(content)  # which words whatever is still wrong
