"""Rewriting segments: to erase an ID, to merge small ones, and to take back those that were mended."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from service.store.prediction_log import segments
from service.store.prediction_log.catalogue import DAY, Erasure, LogSettings, Segment, now
from service.store.prediction_log.journal_format import Rows
from service.store.prediction_log.segment_format import FORMAT
from service.store.prediction_log.segments import integers
from service.store.store import Store

_MERGED_AT_LEAST = 8
_MERGED_AT_MOST = 500
_UPGRADED_AT_MOST = 20  # in one turn of maintenance, so that other logs get theirs
_CLOCK_SKEW = DAY // 24  # the most that is allowed for, where only times can order a row and an erasure


def rewrite(store: Store, old: Sequence[Segment], erasures: Sequence[Erasure] = ()) -> None:
    """Replace segments of one log with as few as will hold their rows, but for those of the erased IDs."""
    rows = (
        Rows(segment.id_column, batch)
        for segment in old
        for batch in segments.read(store, segment, verify=True)
    )
    store.log.replace(old, segments.write(store, old[0].name, rows, erasures))


def count_rows_of(store: Store, segment: Segment, key: int) -> int:
    return sum(int(np.sum(integers(rows, "key") == key)) for rows in segments.read(store, segment, ["key"]))


def delete(store: Store, doomed: Sequence[Segment]) -> None:
    for start in range(0, len(doomed), _MERGED_AT_MOST):
        store.log.replace(doomed[start : start + _MERGED_AT_MOST], [])


def tidy(store: Store, settings: LogSettings) -> None:
    """Delete a log's expired segments, take back mended ones, and bring the rest into good shape."""
    oldest_kept = settings.oldest_kept
    listed = store.log.segments(settings.name) + store.log.segments(settings.name, damaged=True)
    delete(store, [segment for segment in listed if segment.last_time < oldest_kept])
    take_back_mended(store, settings.name)
    outdated = [segment for segment in store.log.segments(settings.name) if segment.format < FORMAT]
    for segment in outdated[:_UPGRADED_AT_MOST]:
        rewrite(store, [segment])
    _merge(store, store.log.segments(settings.name))
    store.log.forget_old_sources(settings.name)


def take_back_mended(store: Store, name: str) -> None:
    """Use again the segments whose files have been put right, without the IDs that were erased meanwhile."""
    for segment in store.log.segments(name, damaged=True):
        if segment.kind != "fragments" and segments.is_sound(store, segment):
            revision = store.log.revision_at(name, segment.first_time - _CLOCK_SKEW)
            rewrite(store, [segment], store.log.erasures(name, revision))


def _merge(store: Store, listed: Sequence[Segment]) -> None:
    """Merge the small segments of one version and day.

    Today's are merged with others of their own magnitude, so that a row is rewritten only a few times.
    """
    groups = defaultdict(list)
    for segment in listed:
        day = segment.first_time // DAY
        magnitude = int(math.log(segment.size, _MERGED_AT_LEAST)) if day == now() // DAY else None
        if segment.size < segments.FULL_BYTES and segment.format == FORMAT:
            groups[segment.kind, segment.model, segment.id_column, day, magnitude].append(segment)
    for (*_, magnitude), group in groups.items():
        if len(group) >= (2 if magnitude is None else _MERGED_AT_LEAST):
            rewrite(store, group[:_MERGED_AT_MOST])
