"""Rows of a file that would pass for data but are none: totals, and a header that comes again."""

import numpy as np
import pyarrow.compute as pc

from service.tables.cells.spelling import fold, says_total
from service.tables.column import Column
from service.tables.schema import TableSchema
from service.tables.table import Table


def refuse_repeated_header(table: Table) -> None:
    """Refuse a row that repeats the header, as in concatenated files."""
    first = table.columns[0]
    if table.is_json or len(table.columns) < 2 or not first.is_text:
        return
    row = pc.index(first.cells, first.name).as_py()
    if row >= 0 and all(fold(str(column.cell(row))) == fold(column.name) for column in table.columns):
        raise first.error(row, "this row repeats the header. Remove it.")


def column_sums(numbers: np.ndarray, earlier_sums: np.ndarray | float) -> np.ndarray:
    """Add a batch's columns to the sums of the batches before it."""
    with np.errstate(over="ignore", invalid="ignore"):  # a sum that overflows matches no cell
        return earlier_sums + np.nansum(numbers, axis=0)


def refuse_totals_row(
    table: Table,
    numbers: np.ndarray | None = None,
    earlier_sums: np.ndarray | float = 0.0,
    schema: TableSchema | None = None,
) -> None:
    """Refuse a last row that is labelled as a total and holds the sum of a column.

    `table` is a file's last batch, `numbers` its numeric columns if they are typed already, and
    `earlier_sums` their sums over the earlier batches. A model's `schema` tells where "total" is a level.
    """
    if table.is_json or table.columns[0].origin.first_row + len(table) < 3:
        return
    for column in table.columns[:3]:
        last = column.cell(len(table) - 1)
        if isinstance(last, str) and says_total(last) and not _may_be_level(column, table, schema):
            if numbers is None:
                numbers = np.hstack(list(map(_under_both_decimal_marks, table.columns)))
            sums = column_sums(numbers[:-1], earlier_sums)
            if (np.isclose(sums, numbers[-1], rtol=1e-3) & (sums != 0)).any():
                raise column.error(len(table) - 1, "this row holds the totals of the others. Remove it.")


def _may_be_level(column: Column, table: Table, schema: TableSchema | None) -> bool:
    """Tell whether the word in a column's last cell is one of its values, in this table or in training."""
    if np.count_nonzero(column.coded.codes == column.coded.codes[-1]) > 1:
        return True
    return schema is not None and any(
        feature.is_coded
        and schema.style(feature.name).may_say_total
        and column in table.matches(feature.name)
        for feature in schema.features
    )


def _under_both_decimal_marks(column: Column) -> np.ndarray:
    readings = [number[:2] if number else (np.nan, np.nan) for number in [*column.numbers, None]]
    return np.array(readings)[column.coded.codes]
