"""A window of the log by period: exact counts for each version, and samples of bounded size."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from service.errors import ApiError
from service.operations.monitoring.matching import outcomes_of
from service.operations.monitoring.window import Window
from service.store.prediction_log.catalogue import DAY
from service.store.prediction_log.records import compacted
from service.store.prediction_log.segments import integers

Every = Literal["hour", "day", "week", "month"]

MOST_PERIODS, MOST_ROWS = 1_000, 50_000_000
_LENGTHS = {"hour": DAY // 24, "day": DAY, "week": 7 * DAY}
_A_MONDAY = 4 * DAY  # 5 January 1970
_LONGEST_TIE = 100  # characters that tell an entity; a million long texts would outgrow the samples
_SAMPLE_BYTES = 48_000_000  # for all periods together
_SCORED_BYTES = 32_000_000  # of the answers that have outcomes, for all periods together


def period_edges(window: Window, every: Every) -> np.ndarray:
    """Return when each period that the window's rows may lie in begins, and then when the last one ends."""
    first = max(window.segments[0].first_time, window.since)
    last = max(first, min(max(segment.last_time for segment in window.segments), window.until))
    if every == "month":
        months = np.array([first, last], "datetime64[us]").astype("datetime64[M]")
        return np.arange(months[0], months[1] + 2).astype("datetime64[us]").astype(np.int64)
    length = _LENGTHS[every]
    return np.arange(first - (first - _A_MONDAY) % length, last + length + 1, length)


@dataclass
class Counts:
    """One version's rows in each period."""

    rows: np.ndarray
    through_alias: np.ndarray
    without_id: np.ndarray
    outcomes: np.ndarray
    size: np.ndarray  # about how many bytes they take


class Sampled(NamedTuple):
    """A period's samples. Beside the log's own columns, each has `tie:NAME` for the columns asked for."""

    rows: pa.RecordBatch | None  # whole rows
    scored: pa.RecordBatch | None  # answers, each with its `outcome`


class Wanted(NamedTuple):
    """What to sample of one version."""

    periods: list[int]
    tie_columns: Sequence[str]
    classes: int


class Survey:
    """Counts a window's rows by period, and then draws samples at the rates that those counts call for."""

    def __init__(self, window: Window, edges: np.ndarray, alias: str) -> None:
        if window.size > MOST_ROWS:
            message = f"That time holds over {MOST_ROWS:,} predictions. Narrow it with `since` and `until`."
            raise ApiError.at(422, message, field="since")
        self._window = window
        self._edges = edges
        self._outside = len(edges) - 1  # stands for the rows outside the window
        self._outcomes = outcomes_of(window)
        self.counts: dict[str, Counts] = defaultdict(lambda: Counts(*np.zeros((5, self._outside), np.int64)))
        for segment in window.segments:
            for rows, position in window.scan(["time", "key", "alias"], [segment]):
                self._count(
                    self.counts[str(segment.model)], rows, position, alias, segment.size // segment.rows
                )
        self.periods: list[int] = np.flatnonzero(sum(each.rows for each in self.counts.values())).tolist()
        if len(self.periods) > MOST_PERIODS:
            message = f"That makes over {MOST_PERIODS:,} periods. Give a later `since`, or a longer `every`."
            raise ApiError.at(422, message, field="every")

    def sample(self, wanted: Mapping[str, Wanted]) -> dict[int, Sampled]:
        """Sample each period's rows. No period may be wanted of two versions."""
        random = np.random.default_rng(0)
        shares = sum(len(each.periods) for each in wanted.values())
        samples: dict[int, Sampled] = {}
        for model, each in wanted.items():
            samples |= self._sample_version(model, each, shares, random)
        return samples

    def _count(self, counts: Counts, rows: pa.RecordBatch, position: int, alias: str, row_size: int) -> None:
        periods, has_outcome = self._locate(rows, position)

        def by_period(chosen: np.ndarray | slice) -> np.ndarray:
            return np.bincount(periods[chosen], minlength=self._outside + 1)[:-1]

        every_row = by_period(slice(None))
        counts.rows += every_row
        counts.size += every_row * row_size
        counts.through_alias += by_period(np.asarray(pc.equal(rows["alias"], alias).fill_null(False)))
        counts.without_id += by_period(integers(rows, "key") == 0)
        counts.outcomes += by_period(has_outcome)

    def _sample_version(
        self, model: str, wanted: Wanted, shares: int, random: np.random.Generator
    ) -> dict[int, Sampled]:
        counts = self.counts[model]
        answer_size = 8 * (wanted.classes + 2 + 2 * len(wanted.tie_columns))
        rates = self._rates(_SAMPLE_BYTES / shares, counts.size, wanted.periods)
        scored_rates = self._rates(_SCORED_BYTES / shares, counts.outcomes * answer_size, wanted.periods)
        sampled = _Sample()
        scored = _Sample()
        own = [segment for segment in self._window.segments if segment.model == model]
        columns = ["time", "key", "row", "extras", "prediction", "probabilities"]
        for rows, position in self._window.scan(columns, own):
            periods, has_outcome = self._locate(rows, position)
            draws = random.random(len(rows), np.float32)
            rows = _with_tie_columns(rows, wanted.tie_columns).append_column("period", pa.array(periods))
            sampled.add(compacted(rows.take(np.flatnonzero(draws < rates[periods]))))
            chosen = np.flatnonzero(has_outcome & (draws < scored_rates[periods]))
            answers = rows.drop_columns("row").take(chosen)
            scored.add(answers.append_column("outcome", self._outcomes.at(position + chosen)))
        rows_by_period = sampled.by_period()
        scored_by_period = scored.by_period()
        return {at: Sampled(rows_by_period.get(at), scored_by_period.get(at)) for at in wanted.periods}

    def _rates(self, most_bytes: float, sizes: np.ndarray, periods: list[int]) -> np.ndarray:
        """Return the share of each period's rows to take: none of any other, nor of those outside."""
        rates = np.zeros(self._outside + 1)
        rates[periods] = most_bytes / np.maximum(sizes[periods], 1)
        return rates

    def _locate(self, rows: pa.RecordBatch, position: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's period, and whether it has an outcome."""
        times = integers(rows, "time")
        periods = np.searchsorted(self._edges, times, "right") - 1
        periods[~self._window.covers(times)] = self._outside
        return periods, self._outcomes.codes[position : position + len(rows)] > 0


def _with_tie_columns(rows: pa.RecordBatch, names: Sequence[str]) -> pa.RecordBatch:
    """Lift these columns out of the features or the extras, and drop the other extras."""
    structs = [rows[name] for name in ("row", "extras") if name in rows.schema.names]
    cells = {field.name: struct.field(field.name) for struct in structs for field in struct.type}
    rows = rows.select([name for name in rows.schema.names if name != "extras"])
    for name in names:
        column = cells.get(name, pa.nulls(len(rows)))
        if column.type != pa.float64():
            column = pc.utf8_slice_codeunits(column.cast(pa.string()), 0, _LONGEST_TIE)
        rows = rows.append_column(f"tie:{name}", column)
    return rows


class _Sample:
    """Gathers batches in one buffer.

    Kept apart, each would pin the heap between the large batches that it was drawn from, and memory would
    grow with the log's size.
    """

    def __init__(self) -> None:
        self._buffer = BytesIO()
        self._writer: pa.RecordBatchStreamWriter | None = None

    def add(self, rows: pa.RecordBatch) -> None:
        if len(rows):
            self._writer = self._writer or pa.ipc.new_stream(self._buffer, rows.schema)
            self._writer.write_batch(rows)

    def by_period(self) -> dict[int, pa.RecordBatch]:
        """Return each period's rows, and give up the buffer."""
        if self._writer is None:
            return {}
        self._writer.close()
        table = pa.ipc.open_stream(self._buffer.getvalue()).read_all().combine_chunks()
        self._buffer.close()
        found = {}
        for rows in table.to_batches():
            periods = integers(rows, "period")
            for period in np.unique(periods).tolist():
                found[period] = rows.take(np.flatnonzero(periods == period))
        return found
