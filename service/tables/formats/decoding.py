"""A file's bytes as the UTF-8 that every text format is read from."""

import codecs
import re

import charset_normalizer

from models.numerics.runtime.threads import blocks
from service.errors import ApiError
from service.tables.options import Reading
from service.tables.scan.grid import Content

FORMATS = "Send delimited text, JSON, JSON Lines, Parquet, Arrow or xlsx, plain or gzipped."

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK_BYTES = 1 << 16
_BYTES_JUDGED = 1 << 18
_OUTSIDE_ASCII = re.compile(rb"[\x80-\xff]+")
_NOT_WESTERN = re.compile(
    rb"""(?<![\x80-\xff]) (?:
        (?:[\xc2-\xf4][\x80-\xbf]+)+                                      # UTF-8
      | (?<![A-Za-z]) (?=.?[\xc0-\xff]) [\xa1-\xff]{2,} (?![A-Za-z])      # a word with no plain letter
      | ([\x80-\xff]) (?!\1) [\x80-\xff]{3,}                              # a long run, unlike a row of signs
    ) (?![\x80-\xff])""",
    re.VERBOSE,
)


def as_utf8(content: Content, reading: Reading) -> tuple[Content, str]:
    """The content in UTF-8 without a byte-order mark, and the encoding that it had."""
    encoding = reading.encoding or _encoding_of(content, reading.is_stored)
    if encoding == "utf_8" and not reading.encoding:  # read in place
        return content[3:] if content[:3] == codecs.BOM_UTF8 else content, encoding
    try:
        return str(content, encoding).removeprefix("\ufeff").encode(), encoding
    except (LookupError, ValueError):
        message = f"The file is not text in the `encoding` {encoding[:40]!r}. Try utf-8, utf-16 or cp1252."
        raise ApiError.at(422, message, field="encoding") from None


def _encoding_of(content: Content, is_stored: bool) -> str:
    # The call copies all that it is given, and two bytes of a block of ASCII tell it as much as the rest.
    parts = (content[block] for block in blocks(len(content), _BLOCK_BYTES))
    telling = b"".join(part[:2] if part.isascii() else part for part in parts)
    # With no chunk to judge by its looks, the first encoding that fits wins. By looks, "€5" is not UTF-8.
    match = charset_normalizer.from_bytes(
        telling, cp_isolation=_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None or (not is_stored and _is_garbled(telling, match.encoding)):
        message = "The file is not UTF-8, UTF-16 or Windows-1252 throughout. If it is text, set `encoding`."
        raise ApiError.at(400, f"{message} {FORMATS}", field="encoding")
    return match.encoding


def _is_garbled(content: bytes, encoding: str) -> bool:
    """Nearly any bytes fit Windows-1252, and UTF-16 with no byte-order mark fits UTF-8."""
    head = content[:_BYTES_JUDGED]
    if b"\0" in head[:2]:
        return True
    if encoding != "cp1252":
        return False
    is_foreign = 2 * len(_NOT_WESTERN.findall(head)) > len(_OUTSIDE_ASCII.findall(head))
    return is_foreign or head.startswith(codecs.BOM_UTF8)
