"""What a workbook would take once unpacked, found before the reader allocates anything for it."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from service.errors import ApiError
from service.tables.options import Limits

_BYTES_A_CELL = 32  # the reader holds a full grid up to the farthest cell, empty or not
_PIECE = 1 << 18  # a pattern holds the GIL for as long as it takes over one
_TAG = rb"<(?:\w+:)?"
_PLACE = rb"""\s(?:[^>]*?\s)??r\s*=\s*["']"""
_FILLED_CELL = re.compile(_TAG + b"c" + _PLACE + rb"([A-Za-z]{0,8})([0-9]{1,12})[^>]*+(?<!/)>")
_PLACELESS_CELL = re.compile(_TAG + b"c(?=[\\s/>])(?!" + _PLACE + b")")
_ROW = re.compile(_TAG + b"row(?=[\\s/>])(?:" + _PLACE + rb"([0-9]{1,12}))?")
_SHARED_STRING = re.compile(_TAG + rb"si(?=[\s/>])")
_SHARED_CELL = re.compile(rb"""\st\s*=\s*["']s["'][^>]*>\s*""" + _TAG + rb"v>\s*([0-9]{1,12})")


def check_workbook_size(data: bytes, limits: Limits) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            message = "The file is a zip archive but no xlsx workbook. Send the table itself, or gzip it."
            raise ApiError.at(415, message)
        parts = sorted(archive.infolist(), key=lambda part: "sharedstrings" not in part.filename.lower())
        limits.check_unpacked(sum(part.file_size for part in parts))
        unpacked = cells = copied = 0
        string_sizes = np.empty(0, np.int64)

        def counted(pieces: Iterator[bytes]) -> Iterator[bytes]:
            nonlocal unpacked
            for piece in pieces:
                unpacked += len(piece)
                limits.check_unpacked(unpacked)
                yield piece

        for part in parts:
            part.file_size = limits.max_bytes + 1  # the stated size may be false, and the reader ignores it
            with archive.open(part) as stream:
                if "sharedstrings" in part.filename.lower():
                    string_sizes = _string_sizes(counted(_pieces(stream, b"si>")), limits)
                    continue
                extent, is_sheet = _Extent(), False
                for piece in counted(_pieces(stream, b"row>")):
                    if is_sheet := is_sheet or b"sheetData" in piece:
                        extent.cover(piece)
                        copied += _copied(piece, string_sizes)
                        limits.check_unpacked(max((cells + extent.cells) * _BYTES_A_CELL, copied))
                cells += extent.cells


def _pieces(stream: IO[bytes], ending: bytes) -> Iterator[bytes]:
    """Yield the stream in pieces that stop at an `ending`, so that no tag is cut in two."""
    held: list[bytes] = []
    while block := stream.read(_PIECE):
        before, found, after = block.rpartition(ending)
        if found:
            yield b"".join([*held, before, found])
            held.clear()
        held.append(after)
    yield b"".join(held)


def _string_sizes(pieces: Iterable[bytes], limits: Limits) -> np.ndarray:
    starts, offset, count = [], 0, 0
    for piece in pieces:
        starts.append(
            offset + np.fromiter((found.start() for found in _SHARED_STRING.finditer(piece)), np.int64)
        )
        offset, count = offset + len(piece), count + len(starts[-1])
        limits.check_unpacked(count * _BYTES_A_CELL)
    return np.diff(np.concatenate([*starts, [offset]]))


def _copied(piece: bytes, string_sizes: np.ndarray) -> int:
    """Return the bytes of shared strings that these cells use. The reader copies one for each use."""
    uses = np.fromiter(map(int, _SHARED_CELL.findall(piece) if len(string_sizes) else ()), np.int64)
    return int(string_sizes[uses[uses < len(string_sizes)]].sum())


class _Extent:
    """An upper bound on a sheet's grid. A cell or row that states no place follows the one before it."""

    def __init__(self) -> None:
        self._rows = self._columns = self._unplaced = self._last_row = 0

    @property
    def cells(self) -> int:
        return self._rows * (self._columns + self._unplaced)

    def cover(self, piece: bytes) -> None:
        if found := _FILLED_CELL.findall(piece):
            letters, digits = zip(*found, strict=True)
            self._rows = max(self._rows, *map(int, set(digits)))
            self._columns = max(self._columns, *map(_column_number, set(letters)))
        if _PLACELESS_CELL.search(piece):
            split = _ROW.split(piece)
            self._unplaced = max(self._unplaced, *(len(_PLACELESS_CELL.findall(row)) for row in split[::2]))
            for number in split[1::2]:
                self._last_row = int(number) if number else self._last_row + 1
                self._rows = max(self._rows, self._last_row)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
