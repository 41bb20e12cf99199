"""A call's rows in batches, so that its memory follows the batch and not the table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from models.data.frame import Frame
from models.errors import AnswerWarning
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks
from service import turns
from service.errors import ApiError
from service.operations.serving.call import Call
from service.operations.serving.logged_cells import NO_CELLS, LoggedCells, cells_in_rows, cells_in_table
from service.operations.serving.served_model import ServedModel
from service.operations.sources import TableSource
from service.tables import JsonRows, Table, frame_of_rows
from service.tables.column import Column

# Writing this many values as JSON holds the GIL for some 20 ms. As Python objects they take about 50 MB.
VALUES_PER_BATCH = 500_000
_MULTIPLY_ADDS_PER_BATCH = 2_000_000_000  # about a second, after which the work can be stopped
_COST_PER_CHARACTER = 100
_FEWEST_COSTLY_ROWS = 64  # fewer rows would not fill the tiles of a neighbour search


class Batch(NamedTuple):
    """Consecutive rows of a call."""

    frame: Frame
    logged: LoggedCells = NO_CELLS
    table: Table | None = None  # the cells as they were sent; plain JSON rows go without
    first_row: int = 0

    def kept(self, names: Iterable[str]) -> dict[str, Column]:
        """Return the columns that the caller wants back."""
        return {} if self.table is None else self.table.kept(names)

    def warnings(self) -> list[AnswerWarning]:
        """Return what was passed over, or guessed, in reading these rows."""
        return [*self.frame.warnings] if self.table is None else [*self.table.warnings, *self.frame.warnings]


def read_batches(call: Call, source: TableSource, needs_table: bool = False) -> Iterator[Batch]:
    """Read a table of any form as the model's features. An empty table gives one empty batch."""
    reading = source.reading
    if source.has_few_rows() and not (needs_table or reading.decimal or reading.date_order):
        yield batch_of_rows(call, source.rows or [], reading.columns)
        return
    table = None
    for table, frame in source.batches(call.model.schema, call.service.limits):
        yield Batch(frame, cells_in_table(call, table), table)
    if table is None:
        yield batch_of_rows(call, [])


def batch_of_rows(call: Call, rows: JsonRows | list[Any], columns: Sequence[str] | None = None) -> Batch:
    """Read JSON rows that are few enough for one batch."""
    frame = frame_of_rows(rows, columns, call.model.schema, call.service.limits)
    return Batch(frame, cells_in_rows(call, rows, columns))


def cut_to_size(
    call: Call, batches: Iterable[Batch], values_per_row: int, cost_per_row: int
) -> Iterator[Batch]:
    """Split batches whose answer would be wide or slow, and refuse an answer that grows past the limit."""
    done = 0
    for batch in batches:
        frame, logged, table, _ = batch
        count = len(frame)
        check_answer_size(done + count, values_per_row, call.service.settings.max_answer_values)
        turns.expect_work(count * cost_per_row + _cost_of_texts(call.model, frame))
        if not done and (count == 1 or count <= _most_rows(call.model, values_per_row, cost_per_row)):
            yield batch
        else:
            for rows in blocks(count, _most_rows(call.model, values_per_row, cost_per_row)):
                check_deadline()
                cells = table and table.slice(rows.start, rows.stop)
                yield Batch(frame.take(rows), logged.take(rows), cells, done + rows.start)
        done += count


def _cost_of_texts(model: ServedModel, frame: Frame) -> int:
    """Estimate the multiply-adds of splitting texts into terms, which follow their length."""
    if not model.reads_text:
        return 0
    return _COST_PER_CHARACTER * sum(sum(map(len, levels)) for levels in frame.levels)


def _most_rows(model: ServedModel, values_per_row: int, cost_per_row: int) -> int:
    # All probabilities and neighbours are computed, even where the answer leaves them out.
    computed = max(values_per_row, model.class_count, model.neighbor_count)
    affordable = max(_MULTIPLY_ADDS_PER_BATCH // (cost_per_row + 1), _FEWEST_COSTLY_ROWS)
    return min(max(VALUES_PER_BATCH // computed, 1), affordable)


def check_answer_size(rows: int, values_per_row: int, limit: int) -> None:
    if rows * values_per_row > limit:
        raise ApiError.at(
            413,
            f"The answer would hold over {limit:,} values, at {values_per_row:,} a row. Send at most "
            f"{limit // values_per_row:,} rows a call, or ask for less about each.",
        )
