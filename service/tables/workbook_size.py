"""What a workbook would take once unpacked, found before the reader allocates anything for it."""

import io
import re
import zipfile
from collections.abc import Iterator

from service.errors import Refusal
from service.tables.options import Limits

_BYTES_A_CELL = 32  # the reader holds a full grid up to the farthest cell, empty or not
_PIECE = 1 << 20
_TAG = rb"<(?:\w+:)?"
_PLACE = rb"""\s(?:[^>]*?\s)?r\s*=\s*["']"""
_FILLED_CELL = re.compile(_TAG + b"c" + _PLACE + rb"([A-Za-z]{0,8})([0-9]{1,12})[^>]*+(?<!/)>")
_PLACELESS_CELL = re.compile(_TAG + b"c(?=[\\s/>])(?!" + _PLACE + b")")
_ROW = re.compile(_TAG + b"row(?=[\\s/>])(?:" + _PLACE + rb"([0-9]{1,12}))?")
_SHARED_STRING = re.compile(_TAG + rb"si(?=[\s/>])")
_SHARED_CELL = re.compile(rb"""\st\s*=\s*["']s["'][^>]*>\s*""" + _TAG + rb"v>\s*([0-9]{1,12})")


def check_workbook_size(data: bytes, limits: Limits) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            message = "The file is a zip archive but no xlsx workbook. Send the table itself, or gzip it."
            raise Refusal.at(415, message)
        parts = sorted(archive.infolist(), key=lambda part: "sharedstrings" not in part.filename.lower())
        limits.check_unpacked(sum(part.file_size for part in parts))
        unpacked = cells = copied = 0
        string_sizes: list[int] = []
        for part in parts:
            part.file_size = limits.max_bytes + 1  # the stated size may be false, and the reader ignores it
            with archive.open(part) as stream:
                xml = stream.read(limits.max_bytes + 1 - unpacked)
            unpacked += len(xml)
            limits.check_unpacked(unpacked)
            if "sharedstrings" in part.filename.lower():
                string_sizes = list(map(len, _SHARED_STRING.split(xml)[1:]))
            elif b"sheetData" in xml:
                cells += _extent(xml)
                limits.check_unpacked(cells * _BYTES_A_CELL)
                if cells * max(string_sizes, default=0) > limits.max_bytes:  # every use is a copy
                    uses = (int(index) for piece in _pieces(xml) for index in _SHARED_CELL.findall(piece))
                    copied += sum(string_sizes[index] for index in uses if index < len(string_sizes))
                    limits.check_unpacked(copied)


def _pieces(xml: bytes) -> Iterator[bytes]:
    """Cut at the ends of rows, to keep the lists of matches short."""
    start = 0
    while start < len(xml):
        end = xml.find(b"row>", start + _PIECE)
        end = len(xml) if end < 0 else end + 4
        yield xml[start:end]
        start = end


def _extent(xml: bytes) -> int:
    """The cells of a sheet's grid, at most. A cell or row that states no place follows the one before it."""
    rows = columns = unplaced = last_row = 0
    for piece in _pieces(xml):
        if found := _FILLED_CELL.findall(piece):
            letters, digits = zip(*found, strict=True)
            rows = max(rows, *map(int, set(digits)))
            columns = max(columns, *map(_column_number, set(letters)))
        if _PLACELESS_CELL.search(piece):
            split = _ROW.split(piece)
            unplaced = max(unplaced, *(len(_PLACELESS_CELL.findall(row)) for row in split[::2]))
            for number in split[1::2]:
                last_row = int(number) if number else last_row + 1
                rows = max(rows, last_row)
    return rows * (columns + unplaced)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
