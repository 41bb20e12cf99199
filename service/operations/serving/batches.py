"""Cuts a request's rows into batches, so that a call's memory follows the batch and not the table."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from models.data.frame import Frame
from models.errors import AnswerWarning
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks
from service.errors import ApiError
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.tables import Limits, Table
from service.tables.column import Column

# Writing this many values as JSON holds the GIL for some 20 ms. As Python objects they take about 50 MB.
VALUES_PER_BATCH = 500_000
_MULTIPLY_ADDS_PER_BATCH = 2_000_000_000  # about a second, after which the work can be stopped
_FEWEST_COSTLY_ROWS = 256  # fewer rows would not fill the tiles of a neighbour search


class Batch(NamedTuple):
    """Consecutive rows of a request."""

    frame: Frame
    table: Table | None = None  # the cells as they were sent; plain JSON rows go without
    first_row: int = 0

    def kept(self, names: Iterable[str]) -> dict[str, Column]:
        """Return the columns that the caller wants back. An empty list of rows has none."""
        return {} if self.table is None else self.table.kept(names)

    def warnings(self) -> list[AnswerWarning]:
        """Return what was passed over, or guessed, in reading these rows."""
        return [] if self.table is None else self.table.warnings


def read_batches(
    model: ServedModel, source: TableSource, limits: Limits, needs_cells: bool = False
) -> Iterable[Batch]:
    """Read a table as the model's features. Pass `needs_cells` to have each batch keep its `table`."""
    if source.has_few_rows() and not (needs_cells and source.rows):
        return [Batch(source.frame(model.schema, limits)[0])]
    return (Batch(frame, table) for table, frame in source.batches(model.schema, limits))


def cut_to_size(
    model: ServedModel, batches: Iterable[Batch], values_per_row: int, limit: int
) -> Iterator[Batch]:
    """Split batches whose answer would be wide or slow, and refuse an answer of over `limit` values."""
    most_rows = min(
        max(VALUES_PER_BATCH // (values_per_row + model.neighbor_count), 1),
        max(_MULTIPLY_ADDS_PER_BATCH // (model.cost_per_row + 1), _FEWEST_COSTLY_ROWS),
    )
    done = 0
    for frame, table, _ in batches:
        count = len(frame)
        check_answer_size(done + count, values_per_row, limit)
        if count <= most_rows and not done:
            yield Batch(frame, table)
        else:
            for rows in blocks(count, most_rows):
                check_deadline()
                yield Batch(frame.take(rows), table and table.slice(rows.start, rows.stop), done + rows.start)
        done += count


def check_answer_size(rows: int, values_per_row: int, limit: int) -> None:
    if rows * values_per_row > limit:
        raise ApiError.at(
            413,
            f"The answer would hold over {limit:,} values, at {values_per_row:,} a row. Send at most "
            f"{limit // values_per_row:,} rows a call, or ask for less about each.",
        )
