"""A span of time in one name's log, as it stands at one moment."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

import numpy as np
import pyarrow as pa

from models.errors import AnswerWarning
from models.numerics.runtime.deadline import check_deadline
from service.errors import ApiError
from service.operations.serving.served_model import ServedModel
from service.store import Store
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import LogSettings, Segment
from service.store.prediction_log.sealing import catch_up

T = TypeVar("T")
Loader = Callable[[str], ServedModel]

END_OF_TIME = 2**62


class Window:
    """A span of a log, whose predictions are numbered by their place in its segments, oldest first."""

    def __init__(self, store: Store, settings: LogSettings, since: int | None, until: int | None) -> None:
        self.store = store
        self.settings = settings
        self.since = max(since or 0, settings.oldest_kept)
        self.until = END_OF_TIME if until is None else until
        listed = store.log.segments(settings.name)
        self.outcome_segments = [segment for segment in listed if segment.kind == "outcomes"]
        # Those after the window count too: an outcome belongs to its ID's last prediction, wherever that is.
        onward = [each for each in listed if each.kind == "predictions" and each.last_time >= self.since]
        starts = list(accumulate((segment.rows for segment in onward), initial=0))
        self.starts = dict(zip(onward, starts, strict=False))  # the position of each one's first row
        self.segments = [segment for segment in onward if segment.first_time < self.until]
        self.size = starts[len(self.segments)]

    def scan(
        self, columns: Sequence[str] | None, of: Sequence[Segment] | None = None
    ) -> Iterator[tuple[pa.RecordBatch, int]]:
        """Yield the segments' rows in batches, each with its position. Some may lie outside the window."""
        for segment in self.segments if of is None else of:
            position = self.starts[segment]
            for rows in segments.read(self.store, segment, columns):
                check_deadline()
                yield rows, position
                position += len(rows)

    def covers(self, times: np.ndarray) -> np.ndarray:
        return (times >= self.since) & (times < self.until)

    @property
    def warnings(self) -> list[AnswerWarning]:
        """Say that rows may be missing, if files from the window's time on were set aside."""
        damaged = self.store.log.segments(self.settings.name, damaged=True)
        if not (count := sum(segment.last_time >= self.since for segment in damaged)):
            return []
        message = (
            f"Rows may be missing: {count} of the log's files are damaged. The log's settings list them."
        )
        return [AnswerWarning("damaged_log", message)]


def with_window(
    store: Store, settings: LogSettings, since: int | None, until: int | None, use: Callable[[Window], T]
) -> T:
    """Use a window that holds all that this machine has answered, again if segments are merged meanwhile."""
    if since is not None and until is not None and since >= until:
        raise ApiError.at(422, "`since` must be earlier than `until`.", field="since")
    catch_up(store, settings.name)
    return segments.retrying(lambda: use(Window(store, settings, since, until)))


def id_column_of(store: Store, settings: LogSettings) -> str | None:
    """Return the column that an ID is taken to be from: the log's, or else the last that it had."""
    if settings.id:
        return settings.id
    earlier = [segment.id_column for segment in store.log.segments(settings.name) if segment.id_column]
    return earlier[-1] if earlier else None


def log_of(store: Store, name: str, needs_id: bool = False) -> LogSettings:
    settings = store.log.settings(name)
    if settings is None or (needs_id and settings.id is None):
        lack = (
            "has no prediction log"
            if settings is None
            else "has a log without `id`, so rows have no outcomes"
        )
        raise ApiError.at(
            409, f'{name} {lack}. An admin can PUT {{"id": "COLUMN"}} to /v1/models/{name}/log.'
        )
    return settings
