"""What is said about a guessed code page: a warning if the guess is sound, and a question if it is not."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from models.errors import AnswerWarning
from service.errors import ApiError
from service.tables.cells.spelling import quoted

_WESTERN = "cp1252"
_LEAST_CONFIDENCE = 0.05  # chardet's models are of prose, so even its right guesses about a table score low
_WORDS_JUDGED = 1000
_GARBLED_SHARE = 0.1
_CONTEXT_BYTES = 40
# Shown in a question, though never guessed: chardet would take many Western tables for them.
_OTHER_PAGES = ("cp1250", "cp1254", "cp1257", "cp1255", "cp1256", "cp874")

_OUTSIDE_ASCII = re.compile(rb"[\x80-\xff][A-Za-z\x80-\xff]{0,40}")
_CELL_BORDER = re.compile(rb'[,;"\t\r\n]')  # not the bar, which can be half of a Chinese character
# What another encoding looks like in cp1252, and Western text does not.
_GARBLED = re.compile(
    r"""[¤¦¨¬¯¶¸¹ƒ†‡ˆ‰‹›‚˜ŠšŽžŸÐÝÞðýþ\ufffd]        # a rare character
    | [À-ÿ]{3} | ^[^A-Za-z]*[À-ÿ]{2}[^A-Za-z]*$    # accents on every letter
    | [a-zß-ÿ][À-ÖØ-Þ] | [ÂÃ][^\x00-\x7f]          # UTF-8
    | [À-ÿ][¡-ª¬-º¼-¿] | [¢-ª¬-¾][À-ÿ]             # a sign beside an accent
    | [¡-¿]{2} | [£¥§³¼¾][A-Za-z] | [a-z]¿         # signs in a word
    """,  # noqa: RUF001
    re.VERBOSE,
)


def is_doubtful(data: bytes, encoding: str, confidence: float) -> bool:
    """Tell whether chardet's guess of a code page may well be wrong.

    Its confidence in cp1252 is the same whether it is right or wrong, so that guess is judged by its result.
    """
    words = islice(_OUTSIDE_ASCII.finditer(data), _WORDS_JUDGED)
    texts = [data[max(0, word.start() - 1) : word.end()].decode(_WESTERN, "replace") for word in words]
    looks_western = sum(bool(_GARBLED.search(text)) for text in texts) < _GARBLED_SHARE * len(texts)
    if encoding == _WESTERN:
        return not looks_western
    return looks_western or confidence < _LEAST_CONFIDENCE


def which_encoding(data: bytes, encodings: Sequence[str]) -> ApiError:
    """Return the error that shows one cell in each encoding that could be the file's."""
    cell, line = _first_cell_outside_ascii(data)
    readings: dict[str, str] = {}
    for encoding in ("utf-8", *encodings, *_OTHER_PAGES):
        with suppress(UnicodeDecodeError):
            readings.setdefault(cell.decode(encoding), encoding)
    shown = ", ".join(f"{quoted(text)} in {encoding}" for text, encoding in readings.items())
    message = (
        f"The file is not valid UTF-8, and its encoding is in doubt. Line {line} has {shown or 'no text'}. "
        "Set `encoding` to the right one, or save the file as UTF-8."
    )
    return ApiError.at(422, message, field="encoding", line=line)


def guess_warning(data: bytes, encoding: str) -> AnswerWarning:
    """Show a cell by which a reader can tell whether the guess was right."""
    cell, _ = _first_cell_outside_ascii(data)
    message = (
        f"The file is not UTF-8 and was read as {encoding}, which gives text such as "
        f"{quoted(cell.decode(encoding, 'ignore'))}. If that is wrong, set `encoding`."
    )
    return AnswerWarning("guessed_encoding", message)


def _first_cell_outside_ascii(data: bytes) -> tuple[bytes, int]:
    """Return that cell, or its first words if it is long, and its line."""
    first = next(_OUTSIDE_ASCII.finditer(data)).start()
    before = _CELL_BORDER.split(data[max(0, first - _CONTEXT_BYTES // 2) : first])[-1]
    after = _CELL_BORDER.split(data[first : first + _CONTEXT_BYTES])[0]
    line = 1 + max(data.count(b"\n", 0, first), data.count(b"\r", 0, first))
    return (before + after).strip(), line
