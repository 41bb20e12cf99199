"""A file's bytes as UTF-8, from which every text format is read.

chardet names the encoding, and a doubtful guess becomes a question. chardetng guesses code pages better, but
it knows no UTF-16 and gives no confidence, so more files would be garbled.
"""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import chardet
import pyarrow as pa

from models.errors import AnswerWarning
from service.errors import ApiError
from service.tables.formats.code_pages import guess_warning, is_doubtful, which_encoding
from service.tables.formats.other_files import FORMATS
from service.tables.options import Reading

LONGEST_LINE = 1 << 24
_UNICODE = ["ascii", "utf-8", "utf-8-sig"]
_UNICODE += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_CODE_PAGES = ["cp1252", "cp1251", "cp1253", "gb18030", "cp932", "cp949", "big5hkscs"]


class Decoded(NamedTuple):
    text: bytes  # UTF-8, without a byte-order mark
    encoding: str
    warnings: tuple[AnswerWarning, ...] = ()


def decode(data: bytes, reading: Reading) -> Decoded:
    """Convert a file to UTF-8 from the encoding that the caller names, or else the one that chardet finds.

    Text that is not plain UTF-8 briefly takes up to three times its size in memory, or six with emoji.
    """
    if reading.encoding:
        return Decoded(_as_utf8(data, reading.encoding), reading.encoding)
    candidates = reading.possible_encodings or _UNICODE + _CODE_PAGES
    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=candidates, compat_names=False)
    if not (encoding := found["encoding"]):
        message = f"The file looks binary. If it is text, set `encoding`. {FORMATS}"
        raise ApiError.at(400, message, field="encoding")
    if encoding in _UNICODE:
        text = _as_utf8(data, "utf-8" if encoding == "ascii" else encoding)
        return Decoded(text, encoding.replace("ascii", "utf-8").removesuffix("-sig").replace("-", "_"))
    if data.isascii():  # with control characters, it may be given any name
        return Decoded(data, "utf_8")
    # A stored dataset must open as it always has, so nothing is asked about one.
    if not reading.possible_encodings and is_doubtful(data, encoding, found["confidence"]):
        raise which_encoding(data, [encoding, *_CODE_PAGES])
    return Decoded(_as_utf8(data, encoding), encoding, (guess_warning(data, encoding),))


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
