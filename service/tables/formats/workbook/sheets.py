"""An xlsx workbook's sheet as tables."""

import datetime
import io
import pickle
import signal
import subprocess
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from models.data.frame import label_text
from models.errors import suggest
from service import turns
from service.children import spawn
from service.errors import ApiError
from service.table_profile import Layout
from service.tables.cells.spelling import clean, fold, listed, quoted
from service.tables.column import Origin, column_of_values
from service.tables.formats.header import SAMPLE_ROWS, Line, find_heading
from service.tables.formats.workbook.size import check_workbook_size
from service.tables.options import Limits, Reading
from service.tables.schema import TableSchema
from service.tables.table import Table, no_rows

# The zip and the XML are each read by two libraries, with errors of their own.
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)

BATCH_CELLS = 100_000
LARGE_BYTES = 1 << 25  # unpacked

Row = tuple[int, list[Any]]  # its number in the sheet, and its cells


def workbook_batches(
    data: bytes, reading: Reading, limits: Limits, schema: TableSchema | None, whole: bool
) -> Iterator[Table]:
    """Yield a sheet's rows in batches, or with `whole` as one table."""
    if whole or not _is_large(data):
        return SheetTable(data, reading, limits, schema).batches(whole)
    turns.take_turn()
    return _batches_from_child(data, reading, limits, schema)


def _is_large(data: bytes) -> bool:
    try:
        return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > LARGE_BYTES
    except _DAMAGE:
        return False


def _batches_from_child(*arguments: Any) -> Iterator[Table]:
    """Read a sheet in another process: loading takes 70 bytes a cell, which a web worker cannot spare."""
    try:
        with _start_child() as child:
            assert child.stdin and child.stdout
            try:
                pickle.dump(arguments, child.stdin)
                child.stdin.close()
                while isinstance(sent := pickle.load(child.stdout), Table):
                    yield sent
            finally:
                child.kill()
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        message = (
            "The process that reads the workbook was stopped, perhaps for lack of memory. "
            "Try again, or send the sheet as CSV."
        )
        raise ApiError.at(503, message) from None
    if sent:
        raise ApiError.from_document(sent)


def _start_child() -> subprocess.Popen:
    """Start the process with SIGTERM blocked, so that it outlasts a graceful stop of the whole service."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        module = "service.tables.formats.workbook.child"
        return spawn(module, environment={}, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class SheetTable:
    """A loaded sheet whose header has been found. Only a batch at a time becomes Python objects."""

    def __init__(self, data: bytes, reading: Reading, limits: Limits, schema: TableSchema | None) -> None:
        self._limits = limits
        try:
            check_workbook_size(data, limits)
            with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
                self._sheet, self._others = _choose_sheet(book, reading.sheet)
        except _DAMAGE:
            raise ApiError.at(
                400, "The workbook is damaged or locked. Save it again as xlsx or CSV."
            ) from None
        sample = [Line(number, number, list(map(_text, cells))) for number, cells in _sample(self._sheet)]
        self._heading = heading = find_heading(sample, reading, schema)
        self._reading = heading.resolved(replace(reading, sheet=self._sheet.name))
        self._first_number = sample[heading.first_data - heading.has_header].number + heading.has_header

    def batches(self, whole: bool) -> Iterator[Table]:
        heading = self._heading
        rows = self._body()
        start = 0
        layout: Layout = {
            "format": "xlsx",
            "sheet": self._sheet.name,
            "other_sheets": self._others,
            **heading.layout(),
        }
        size = self._limits.max_rows + 1 if whole else max(1, BATCH_CELLS // len(heading.names))
        for batch in chain([list(islice(rows, size))], iter(lambda: list(islice(rows, size)), [])):
            self._limits.check_shape(start + len(batch), len(heading.names))
            origin = Origin(start, dict(enumerate((number for number, _ in batch), start)).get)
            columns = []
            for index, name in enumerate(heading.names):
                values = [_value(cells[index]) for _, cells in batch]
                if index not in heading.optional or any(map(_text, values)):
                    columns.append(column_of_values(name, values, origin))
            yield Table(columns, layout, self._reading)
            start += len(batch)

    def _body(self) -> Iterator[Row]:
        expected = self._first_number
        for number, cells in islice(_rows(self._sheet), self._heading.first_data, None):
            if len(self._heading.names) == 1:  # as in text, a gap in a lone column is a missing cell
                yield from ((gap, [None]) for gap in range(expected, number))
            yield number, cells
            expected = number + 1


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> tuple[CalamineSheet, list[str]]:
    """Return the sheet to read, and the names of the others that hold something."""
    listing = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    if wanted is not None:
        return load(_sheet_named(wanted, [sheet.name for sheet in listing])), []
    visible = (load(sheet.name) for sheet in listing if sheet.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in visible if any(_rows(sheet))]
    if not filled:
        raise no_rows()
    chosen, *rivals = [sheet for sheet in filled if _is_table(_sample(sheet))] or filled
    if rivals:
        names = listed(sheet.name for sheet in (chosen, *rivals))
        message = f"The workbook has several sheets with data: {names}. Choose one with `sheet`."
        raise ApiError.at(422, message, field="sheet")
    return chosen, [sheet.name for sheet in filled if sheet is not chosen]


def _sheet_named(wanted: str | int, names: Sequence[str]) -> str:
    """Return the name of the sheet that the option gives, by name or else by position from 0."""
    text = str(wanted)
    for name in sorted(names, key=lambda name: name != text):
        if fold(name) == fold(text):
            return name
    if text in map(str, range(len(names))):
        return names[int(text)]
    hint = suggest(text, names) or f" Its sheets are {listed(names)}."
    raise ApiError.at(422, f"The workbook has no sheet {quoted(text)}.{hint}", field="sheet")


def _is_table(sample: list[Row]) -> bool:
    """Tell a table from a sheet of notes, which has only text and one cell to a row."""
    wide = sum(sum(cell is not None for cell in cells) > 1 for _, cells in sample)
    return wide > 1 or any(isinstance(cell, int | float) for _, cells in sample[1:] for cell in cells)


def _sample(sheet: CalamineSheet) -> list[Row]:
    return list(islice(_rows(sheet), SAMPLE_ROWS))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """Yield the rows that are not blank. A cell merged over several rows belongs to each of them."""
    if sheet.start is None:
        return
    merges: dict[int, dict[int, int]] = {}  # by first row: each one's column and last row
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if 0 <= column - sheet.start[1] < sheet.width:
            merges.setdefault(first, {})[column - sheet.start[1]] = last
    reaching: dict[int, int] = {}  # the merges that come down from the row above
    above: list[Any] = []
    for row, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
        if reaching:
            reaching = {at: last for at, last in reaching.items() if last >= row and cells[at] is None}
            for at in reaching:
                cells[at] = above[at]
        reaching.update(merges.get(row, ()))
        above = cells
        if any(map(_text, cells)):
            yield row + 1, cells


def _value(cell: Any) -> Any:
    """Convert a cell to a JSON value."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    return cell.value if isinstance(cell, CellError) else cell


def _text(cell: Any) -> str:
    return "" if cell is None else clean(label_text(_value(cell)))
