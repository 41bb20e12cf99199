"""Finding the outcomes of a window's predictions, in bounded memory and in time linear in the log's size.

Outcomes and predictions travel as (fields, rows) arrays of integers, with their keys first. When the outcomes
are too many to match at once, both are split by key into temporary files, and matched a file at a time.
An ID is matched only with those of its own column.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa

from models.monitoring.matching import Matcher
from models.numerics.runtime.deadline import check_deadline
from service.operations.monitoring.window import Window
from service.store.durable_files import disk_faults
from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import folded
from service.store.prediction_log.segments import integers

_MOST_AT_ONCE = 2**20  # outcomes, which take about 150 bytes each while they are being matched
_ROWS_IN_A_FILE = 2**18
_ROWS_AT_ONCE = 2**15  # read back from a file
_MOST_FILES = 128  # of each kind, since all are open together
_OUTCOME_FIELDS = 4  # its key, when it was observed, when it arrived, and the index of its text
_PREDICTION_FIELDS = 5  # its key, time, serial and position, and the rank of its version

Batches = Iterable[np.ndarray]


class Outcomes(NamedTuple):
    """The outcome of every prediction in a window, as text."""

    texts: pa.Array  # the first is null
    codes: np.ndarray  # an index into them, by the prediction's position in the window

    def at(self, positions: np.ndarray) -> pa.Array:
        return self.texts.take(self.codes[positions])


class _Matches(NamedTuple):
    """Some predictions of a window that have outcomes, one version after another."""

    positions: np.ndarray
    outcomes: np.ndarray  # which outcome each has; predictions by several versions may share one
    codes: np.ndarray  # the index of its text
    arrivals: np.ndarray


def are_matched(window: Window, id_column: str, keys: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Tell for each of these outcomes whether it belongs to a logged prediction."""
    return _match(keys, observed, _predictions(window, folded(id_column))).matched()


def outcomes_of(window: Window, keys: np.ndarray | None = None) -> Outcomes:
    """Return the outcomes of the predictions that have these keys, or of all."""
    texts = [pa.nulls(1, pa.string())]
    codes = np.zeros(window.size, np.int32)
    for found in _matches(window, keys, texts):
        codes[found.positions] = found.codes
    return Outcomes(pa.concat_arrays(texts), codes)


def outcomes_once_each(window: Window, preferred: str | None) -> tuple[Outcomes, np.ndarray]:
    """Give each outcome to one prediction: the preferred version's, or else that of the last to be in use.

    Return the outcomes, and by the prediction's position when its outcome arrived.
    """
    texts = [pa.nulls(1, pa.string())]
    codes = np.zeros(window.size, np.int32)
    arrivals = np.zeros(window.size, np.int64)
    for found in _matches(window, None, texts, preferred):
        _, first = np.unique(found.outcomes, return_index=True)
        codes[found.positions[first]] = found.codes[first]
        arrivals[found.positions[first]] = found.arrivals[first]
    return Outcomes(pa.concat_arrays(texts), codes), arrivals


def _matches(
    window: Window, keys: np.ndarray | None, texts: list[pa.Array], preferred: str | None = None
) -> Iterator[_Matches]:
    """Match the outcomes of these keys, or all, and append their texts to `texts`."""
    for id_column in {folded(segment.id_column) for segment in window.outcome_segments}:
        stored, count = _stored(window, id_column, keys, texts)
        for outcomes, predictions in _parts(
            window, stored, count, _predictions(window, id_column, preferred)
        ):
            joined = np.hstack(list(outcomes))
            outcome_keys, observed, arrivals, codes = joined.take(np.argsort(joined[2], kind="stable"), 1)
            positions, standing = _match(outcome_keys, observed, predictions).standing()
            is_inside = positions < window.size
            standing = standing[is_inside]
            yield _Matches(positions[is_inside], standing, codes[standing], arrivals[standing])


def _stored(
    window: Window, id_column: str, keys: np.ndarray | None, texts: list[pa.Array]
) -> tuple[Batches, int]:
    """Return the outcomes that may belong in the window, and their number. Reading them extends `texts`."""

    def is_wanted(rows: pa.RecordBatch) -> np.ndarray:
        is_recent = integers(rows, "observed") >= window.since
        return is_recent if keys is None else is_recent & np.isin(integers(rows, "key"), keys)

    deciding = ["observed"] if keys is None else ["observed", "key"]
    counts = {
        segment: sum(int(is_wanted(rows).sum()) for rows in segments.read(window.store, segment, deciding))
        for segment in window.outcome_segments
        if folded(segment.id_column) == id_column
    }

    def batches() -> Batches:
        columns = ["key", "observed", "time"]
        first_code = sum(map(len, texts))
        for segment in filter(counts.get, counts):
            for rows in segments.read(window.store, segment, [*columns, "outcome"]):
                rows = rows.filter(is_wanted(rows))
                texts.append(rows["outcome"].dictionary)
                codes = rows["outcome"].indices.to_numpy() + first_code
                yield np.array([*(integers(rows, name) for name in columns), codes])
                first_code += len(texts[-1])

    return batches(), sum(counts.values())


def _predictions(window: Window, id_column: str, preferred: str | None = None) -> Batches:
    """Yield the predictions in the window or after it, by version: the preferred, then the latest in use."""
    columns = ["key", "time", "serial"]
    listed = [segment for segment in window.starts if folded(segment.id_column) == id_column]
    models = dict.fromkeys([preferred, *(segment.model for segment in reversed(listed))])
    for rank, model in enumerate(models):
        for rows, position in window.scan(columns, [segment for segment in listed if segment.model == model]):
            positions = position + np.arange(len(rows))
            yield np.array([*(integers(rows, name) for name in columns), positions, np.full(len(rows), rank)])


def _match(keys: np.ndarray, observed: np.ndarray, predictions: Batches) -> Matcher:
    matcher = Matcher(keys, observed)
    rank = -1
    for batch in predictions:
        ranks = batch[-1]
        for start, end in pairwise([*np.flatnonzero(np.diff(ranks, prepend=-1)).tolist(), len(ranks)]):
            if ranks[start] != rank:
                matcher.end_version()
                rank = ranks[start]
            matcher.offer(*batch[:-1, start:end])
    return matcher


def _parts(
    window: Window, outcomes: Batches, count: int, predictions: Batches
) -> Iterator[tuple[Batches, Batches]]:
    """Yield `count` outcomes in parts that fit in memory, each with the predictions that it may belong to."""
    if count > _MOST_AT_ONCE:
        parts = min(count // _ROWS_IN_A_FILE, _MOST_FILES)
        with disk_faults(), ExitStack() as stack:
            folder = window.store.settings.data_dir
            files = [stack.enter_context(TemporaryFile(dir=folder)) for _ in range(2 * parts)]
            _split(outcomes, files[:parts])
            _split(predictions, files[parts:])
            for of_outcomes, of_predictions in zip(files[:parts], files[parts:], strict=True):
                yield _read_back(of_outcomes, _OUTCOME_FIELDS), _read_back(of_predictions, _PREDICTION_FIELDS)
    elif count:
        yield outcomes, predictions


def _split(batches: Batches, files: Sequence[IO[bytes]]) -> None:
    """Append each row to the file that its key chooses."""
    for batch in batches:
        part = (batch[0] % len(files)).astype(np.uint8)
        rows = np.ascontiguousarray(batch.take(np.argsort(part, kind="stable"), 1).T)
        ends = np.cumsum(np.bincount(part, minlength=len(files)))
        for file, piece in zip(files, np.split(rows, ends[:-1]), strict=True):
            file.write(piece.tobytes())


def _read_back(file: IO[bytes], fields: int) -> Batches:
    """Yield a file's rows, in one batch at least."""
    size = file.tell()
    step = _ROWS_AT_ONCE * fields * 8
    file.seek(0)
    for _ in range(size // step + 1):
        check_deadline()
        yield np.ascontiguousarray(np.frombuffer(file.read(step), np.int64).reshape(-1, fields).T)
