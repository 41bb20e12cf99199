"""A file's bytes as UTF-8, from which every text format is read."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import chardet
import pyarrow as pa

from models.errors import AnswerWarning
from service.errors import ApiError
from service.tables.cells.spelling import quoted
from service.tables.formats.other_files import FORMATS
from service.tables.options import Reading

LONGEST_LINE = 1 << 24
_UNICODE = ["ascii", "utf-8", "utf-8-sig"]
_UNICODE += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_CODE_PAGES = ["cp1252", "cp1251", "cp1253", "gb18030", "cp932", "cp949", "big5hkscs"]
_OUTSIDE_ASCII = re.compile(rb"[\x80-\xff]")
_CELL = re.compile(r'[^,;|"\t\r\n]+')


class Decoded(NamedTuple):
    text: bytes  # UTF-8, without a byte-order mark
    encoding: str
    warnings: tuple[AnswerWarning, ...] = ()


def decode(data: bytes, reading: Reading) -> Decoded:
    """Convert a file to UTF-8 from the encoding that the caller names, or else the one that chardet finds."""
    if reading.encoding:
        return Decoded(_as_utf8(data, reading.encoding), reading.encoding)
    candidates = reading.possible_encodings or _UNICODE + _CODE_PAGES
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=candidates, compat_names=False)
    if not (encoding := found["encoding"]):
        message = f"The file looks binary. If it is text, set `encoding`. {FORMATS}"
        raise ApiError.at(400, message, field="encoding")
    text = data if encoding in ("ascii", "utf-8") else _as_utf8(data, encoding)
    if text == data:  # ASCII with control characters may be given any name
        return Decoded(data, "utf_8")
    warnings = () if encoding in _UNICODE else (_guessed(text, encoding),)
    return Decoded(text, encoding.removesuffix("-sig").replace("-", "_"), warnings)


def text_lines(text: bytes) -> Iterator[str]:
    """Yield the lines of UTF-8 text, each with its line end, which may be of any kind."""
    stream = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    for line in iter(partial(stream.readline, LONGEST_LINE), ""):
        if len(line) == LONGEST_LINE:
            raise ApiError.at(413, f"The file has a line of more than {LONGEST_LINE:,} characters.")
        yield line


def as_one_cell(data: bytes, kind: pa.DataType, start: int = 0) -> pa.Array:
    """View a whole text as one large string or binary, without a copy, so that Arrow can check it."""
    return pa.Array.from_buffers(
        kind, 1, [None, pa.array([start, len(data)]).buffers()[1], pa.py_buffer(data)]
    )


def _as_utf8(data: bytes, encoding: str) -> bytes:
    try:
        if codecs.lookup(encoding).name == "utf-8":  # as a str, it could take four times the memory
            with suppress(pa.ArrowInvalid):
                as_one_cell(data, pa.large_string()).validate(full=True)
                return data.removeprefix(codecs.BOM_UTF8)
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "ignore")
        line = 1 + max(before.count("\n"), before.count("\r"))
        message = (
            f"Line {line} has the byte 0x{error.object[error.start]:02X}, which is not valid there in "
            f"{encoding[:40]}. Correct that line, or set `encoding` to the one that the file was saved in."
        )
        raise ApiError.at(422, message, field="encoding", line=line) from None
    except (LookupError, ValueError):
        message = f"`encoding` must name a text encoding, such as utf-8 or cp1250, not {encoding[:40]!r}."
        raise ApiError.at(422, message, field="encoding") from None


def _guessed(text: bytes, encoding: str) -> AnswerWarning:
    """Show the first cell outside ASCII, by which a reader can tell whether the guess was right."""
    start = max(0, first.start() - 20) if (first := _OUTSIDE_ASCII.search(text)) else 0
    cells = _CELL.findall(text[start : start + 120].decode(errors="ignore"))
    cell = next((cell for cell in cells if not cell.isascii()), "")
    message = (
        f"The file is not UTF-8 and was read as {encoding}, which gives text such as {quoted(cell.strip())}. "
        "If that is wrong, set `encoding`."
    )
    return AnswerWarning("guessed_encoding", message)
