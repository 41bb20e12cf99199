"""When each outcome of a table became known, which decides the predictions that it belongs to."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from models.errors import AnswerWarning
from service.operations.serving.served_model import ServedModel
from service.store.prediction_log.catalogue import DAY
from service.tables import Table
from service.tables.cells.conventions import Conventions
from service.tables.cells.spelling import fold, quoted
from service.tables.cells.values import values_of
from service.tables.column import Column
from service.tables.schema import Style

_USUAL_NAME = "time"
_CLOCK_SLACK = 300_000_000  # five minutes, by which a caller's clock may be ahead


def usual_time_column(table: Table, model: ServedModel, taken: Collection[Column]) -> Column | None:
    """Return the column `time`, unless it has another part: as the ID, the target or one of the model's.

    A date of the model's that comes with nothing but the ID and the target was sent for its time.
    """
    found = [column for column in table.matches(_USUAL_NAME) if column not in taken]
    if len(found) != 1:
        return None
    kinds = {fold(name): kind for name, kind in model.schema.features}
    if _USUAL_NAME not in kinds and _USUAL_NAME not in map(fold, model.layout.extras):
        return found[0]
    return found[0] if kinds.get(_USUAL_NAME) == "date" and len(table.columns) == len(taken) + 1 else None


def observed_times(
    table: Table, column: Column | None, timezone: str, received: int
) -> tuple[np.ndarray, list[AnswerWarning]]:
    """Return each row's time in microseconds. It is `received` where there is none.

    A date stands for the end of that day, or for `received` if the day is not over.
    """
    if column is None:
        return np.full(len(table), received), []
    conventions = Conventions(table.reading, table.delimiter, lambda: [(column, "date")])
    seconds = values_of(column, "date", conventions, Style(), frozenset())
    is_missing = np.isnan(seconds)
    times = np.round(np.where(is_missing, 0, seconds) * 1e6).astype(np.int64)
    is_local = ~_have_offsets(column)
    is_date = is_local & (times % DAY == 0)  # spreadsheets and data frames write a date as its midnight
    times[is_date] += DAY - 1
    times[is_local] = _in_utc(times[is_local], timezone)
    times[is_date] = np.minimum(times[is_date], received)
    times[is_missing] = received
    is_ahead = times > received + _CLOCK_SLACK
    if not is_ahead.any():
        return times, []
    example = quoted(column.cell(int(is_ahead.argmax())))
    message = (
        f"{is_ahead.sum():,} outcome(s) lie in the future, such as {example}, so a prediction made until "
        f"then would take them. Times without an offset were read as {timezone}; set `timezone` if they "
        "are local."
    )
    return times, [AnswerWarning("future_time", message)]


def _have_offsets(column: Column) -> np.ndarray:
    """Tell for each cell whether it says how far it is from UTC."""
    if column.plain_dates is not None:  # then either all do, or none does
        return np.full(len(column), column.usual_offset is not None)
    by_text = [moment is not None and moment.offset is not None for moment in column.dates]
    return np.array([*by_text, False])[column.coded.codes]


def _in_utc(local_times: np.ndarray, timezone: str) -> np.ndarray:
    if timezone == "UTC":
        return local_times
    local = pa.array(local_times, pa.timestamp("us"))
    zoned = pc.assume_timezone(local, timezone, ambiguous="latest", nonexistent="latest")
    return zoned.cast(pa.int64()).to_numpy()
