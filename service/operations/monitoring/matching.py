"""Finding the outcomes of a window's predictions, in bounded memory and in time linear in the log's size.

Outcomes and predictions travel as (4, rows) arrays of integers, with their keys first. When the outcomes are
too many to match at once, both are split by key into temporary files, and matched a file at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from models.monitoring.matching import Matcher
from models.numerics.runtime.deadline import check_deadline
from service.operations.monitoring.window import Window
from service.store.durable_files import disk_faults
from service.store.prediction_log import segments
from service.store.prediction_log.segments import integers

_MOST_AT_ONCE = 2**20  # outcomes, which take about 150 bytes each while they are being matched
_ROWS_IN_A_FILE = 2**18
_BYTES_AT_ONCE = 2**20  # read back from a file: a whole number of rows
_MOST_FILES = 128  # of each kind, since all are open together

Batches = Iterable[np.ndarray]


class Outcomes(NamedTuple):
    """The outcome of every prediction in a window, as text."""

    texts: pa.Array  # the first is null
    codes: np.ndarray  # an index into them, by the prediction's position in the window

    def at(self, positions: np.ndarray) -> pa.Array:
        return self.texts.take(self.codes[positions])


def count_matched(window: Window, outcomes: pa.Table) -> int:
    """Count the outcomes that belong to a logged prediction."""
    return _match(
        integers(outcomes, "key"), integers(outcomes, "observed"), _predictions(window)
    ).count_matched()


def outcomes_of(window: Window, keys: np.ndarray | None = None) -> Outcomes:
    """Return the outcomes of the predictions that have these keys, or of all."""

    def is_wanted(rows: pa.RecordBatch) -> np.ndarray:
        is_recent = integers(rows, "observed") >= window.since
        return is_recent if keys is None else is_recent & np.isin(integers(rows, "key"), keys)

    deciding = ["observed"] if keys is None else ["observed", "key"]
    counts = {
        segment: sum(int(is_wanted(rows).sum()) for rows in segments.read(window.store, segment, deciding))
        for segment in window.outcome_segments
    }
    texts, codes = [pa.nulls(1, pa.string())], np.zeros(window.size, np.int32)

    def stored() -> Batches:
        """Yield each outcome's key, when it was observed, when it arrived, and the index of its text."""
        columns, first_code = ["key", "observed", "time"], 1
        for segment in filter(counts.get, counts):
            for rows in segments.read(window.store, segment, [*columns, "outcome"]):
                rows = rows.filter(is_wanted(rows))
                texts.append(rows["outcome"].dictionary)
                yield np.array(
                    [
                        *(integers(rows, name) for name in columns),
                        rows["outcome"].indices.to_numpy() + first_code,
                    ]
                )
                first_code += len(texts[-1])

    for outcomes, predictions in _parts(window, stored(), sum(counts.values())):
        joined = np.hstack(list(outcomes))
        outcome_keys, observed, _, text_codes = joined = joined.take(np.argsort(joined[2], kind="stable"), 1)
        positions, standing = _match(outcome_keys, observed, predictions).standing()
        inside = positions < window.size
        codes[positions[inside]] = text_codes[standing[inside]]
    return Outcomes(pa.concat_arrays(texts), codes)


def _predictions(window: Window) -> Batches:
    """Yield the key, time, serial and position of each prediction in the window or after it."""
    columns = ["key", "time", "serial"]
    for rows, position in window.scan(columns, list(window.starts)):
        yield np.array([*(integers(rows, name) for name in columns), position + np.arange(len(rows))])


def _match(keys: np.ndarray, observed: np.ndarray, predictions: Batches) -> Matcher:
    matcher = Matcher(keys, observed)
    for batch in predictions:
        matcher.offer(*batch)
    return matcher


def _parts(window: Window, outcomes: Batches, count: int) -> Iterator[tuple[Batches, Batches]]:
    """Yield `count` outcomes in parts that fit in memory, each with the predictions that it may belong to."""
    if count > _MOST_AT_ONCE:
        parts = min(count // _ROWS_IN_A_FILE, _MOST_FILES)
        with disk_faults(), ExitStack() as stack:
            folder = window.store.settings.data_dir
            files = [stack.enter_context(TemporaryFile(dir=folder)) for _ in range(2 * parts)]
            _split(outcomes, files[:parts])
            _split(_predictions(window), files[parts:])
            yield from zip(map(_read_back, files[:parts]), map(_read_back, files[parts:]), strict=True)
    elif count:
        yield outcomes, _predictions(window)


def _split(batches: Batches, files: Sequence[IO[bytes]]) -> None:
    """Append each row to the file that its key chooses."""
    for batch in batches:
        part = (batch[0] % len(files)).astype(np.uint8)
        rows = np.ascontiguousarray(batch.take(np.argsort(part, kind="stable"), 1).T)
        ends = np.cumsum(np.bincount(part, minlength=len(files)))
        for file, piece in zip(files, np.split(rows, ends[:-1]), strict=True):
            file.write(piece.tobytes())


def _read_back(file: IO[bytes]) -> Batches:
    """Yield a file's rows, in one batch at least."""
    size = file.tell()
    file.seek(0)
    for _ in range(size // _BYTES_AT_ONCE + 1):
        check_deadline()
        yield np.ascontiguousarray(np.frombuffer(file.read(_BYTES_AT_ONCE), np.int64).reshape(-1, 4).T)
