"""An xlsx workbook's sheet as a table."""

import datetime
import io
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from models.errors import suggest
from models.frame import label_text
from service.errors import Refusal
from service.tables.column import Origin, column_of_values
from service.tables.header import SAMPLE_ROWS, Line, find_heading
from service.tables.options import Limits, Reading
from service.tables.schema import TableSchema
from service.tables.spelling import clean, fold, listed, quoted
from service.tables.table import Table, no_rows
from service.tables.workbook_size import check_workbook_size

# The zip and the XML are each read by two libraries, with errors of their own.
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)

Rows = list[tuple[int, list[Any]]]  # those that are not blank, each with its number in the sheet


def read_workbook(data: bytes, reading: Reading, limits: Limits, schema: TableSchema | None) -> Table:
    try:
        check_workbook_size(data, limits)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            name, rows, others = _choose_sheet(book, reading.sheet)
    except _DAMAGE:
        raise Refusal.at(400, "The workbook is damaged or locked. Save it again as xlsx or CSV.") from None
    sample = [Line(number, [_text(cell) for cell in cells]) for number, cells in rows[:SAMPLE_ROWS]]
    heading = find_heading(sample, reading, schema)
    body = rows[heading.first_data :]
    if not body:
        raise no_rows()
    limits.check_shape(len(body), len(heading.names))
    if len(heading.names) == 1:  # as in text, a gap in a lone column is a missing cell
        filled = dict(body)
        first = rows[heading.first_data - 1][0] + 1 if heading.has_header else body[0][0]
        body = [(number, filled.get(number, [None])) for number in range(first, body[-1][0] + 1)]
    origin = Origin(0, [number for number, _ in body].__getitem__)
    columns = []
    for index, column_name in enumerate(heading.names):
        values = [_value(cells[index]) for _, cells in body]
        if index not in heading.optional or any(map(_text, values)):
            columns.append(column_of_values(column_name, values, origin))
    return Table(
        columns, {"format": "xlsx", "sheet": name, "other_sheets": others, **heading.layout()}, reading
    )


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> tuple[str, Rows, list[str]]:
    """The sheet's name and rows, and the names of the other sheets that hold something."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        name = _sheet_named(wanted, [sheet.name for sheet in sheets])
        return name, _rows(book, name), []
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    filled = {name: rows for name in visible if (rows := _rows(book, name))}
    if not filled:
        raise no_rows()
    tables = [name for name, rows in filled.items() if _is_table(rows)] or list(filled)
    if len(tables) > 1:
        message = f"The workbook has several sheets with data: {listed(tables)}. Choose one with `sheet`."
        raise Refusal.at(422, message, field="sheet")
    return tables[0], filled[tables[0]], [name for name in filled if name != tables[0]]


def _sheet_named(wanted: str | int, names: Sequence[str]) -> str:
    """By its name, or else its position from 0."""
    text = str(wanted)
    for name in names:
        if fold(name) == fold(text):
            return name
    if text in map(str, range(len(names))):
        return names[int(text)]
    hint = suggest(text, names) or f" Its sheets are {listed(names)}."
    raise Refusal.at(422, f"The workbook has no sheet {quoted(text)}.{hint}", field="sheet")


def _is_table(rows: Rows) -> bool:
    """Notes are a few lines of text, one cell to a line."""
    wide = sum(sum(cell is not None for cell in cells) > 1 for _, cells in islice(rows, SAMPLE_ROWS))
    return wide > 1 or any(
        isinstance(cell, int | float) for _, cells in rows[1:SAMPLE_ROWS] for cell in cells
    )


def _rows(book: CalamineWorkbook, name: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    if sheet.start is None:
        return []
    grid = sheet.to_python(preserve_errors=True, empty_as_none=True)
    top, left = sheet.start
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if 0 <= first - top < len(grid) and 0 <= column - left < len(grid[0]):
            _fill_down(grid, first - top, min(last - top, len(grid) - 1), column - left)
    return [(number, cells) for number, cells in enumerate(grid, top + 1) if any(map(_text, cells))]


def _fill_down(grid: list[list[Any]], first: int, last: int, column: int) -> None:
    """A cell merged over several rows belongs to each of them."""
    for row in range(first + 1, last + 1):
        if grid[first][column] is None or grid[row][column] is not None:
            break
        grid[row][column] = grid[first][column]


def _value(cell: Any) -> Any:
    """As a JSON value."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    return cell.value if isinstance(cell, CellError) else cell


def _text(cell: Any) -> str:
    return "" if cell is None else clean(label_text(_value(cell)))
