"""Rows of a file that would pass for cases but are none: totals, and a header that comes again."""

import numpy as np
import pyarrow.compute as pc

from service.tables.cells.numbers import read_number
from service.tables.cells.spelling import MISSING_MARKS, fold
from service.tables.column import Column
from service.tables.table import Table

_WORDS = frozenset({"total", "totals", "grand total", "sum", "subtotal", "summe", "gesamt"})


def refuse_repeated_header(table: Table) -> None:
    """As files that were joined end to end have."""
    first = table.columns[0]
    if table.is_json or len(table.columns) < 2 or not first.is_text:
        return
    if any(map(_cannot_hold_its_name, table.columns)):
        return
    row = pc.index(first.cells, first.name).as_py()
    if row >= 0 and all(fold(str(column.cell(row))) == fold(column.name) for column in table.columns):
        raise first.error(row, "this row repeats the header. Remove it.")


def _cannot_hold_its_name(column: Column) -> bool:
    is_word = not read_number(column.name) and fold(column.name) not in MISSING_MARKS
    return is_word and column.is_text and column.plain_numbers is not None


def column_sums(numbers: np.ndarray, earlier_sums: np.ndarray | float) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):  # a sum that overflows matches no cell
        return earlier_sums + np.nansum(numbers, axis=0)


def refuse_totals_row(table: Table, numbers: np.ndarray, earlier_sums: np.ndarray | float = 0.0) -> None:
    """`numbers` are those of `table`, the last rows of a file; `earlier_sums` total the rows before them."""
    if table.is_json or table.columns[0].origin.first_row + len(table) < 3:
        return
    for column in table.columns[:3]:
        last = column.cell(len(table) - 1)
        if isinstance(last, str) and fold(last).rstrip(":") in _WORDS:
            sums = column_sums(numbers[:-1], earlier_sums)
            if (np.isclose(sums, numbers[-1], rtol=1e-3) & (sums != 0)).any():
                raise column.error(len(table) - 1, "this row holds the totals of the others. Remove it.")
