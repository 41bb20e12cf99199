"""Which rows judge a refresh: the newest of those that the version in use has not seen."""

import numpy as np

from models.monitoring.ties import NO_ENTITY, clusters_of

_AMPLE_ROWS = 1_000  # for a verdict
_AMPLE_RARE_ROWS = 100  # among them, outside the commonest class


def held_out_size(new_rows: int, unseen_rows: int, rare_share: float) -> int:
    """Return how many rows to hold out. `rare_share` is that of the rows outside the commonest class.

    Half of the new rows are held out, and more while a champion stays, so that a small gain shows in time.
    But each row held out leaves the challenger further behind the times, so it stops where they are ample.
    """
    ample = max(_AMPLE_ROWS, _AMPLE_RARE_ROWS / max(rare_share, 1e-9), new_rows // 5)
    return int(min(max(new_rows // 2, unseen_rows // 3, 1), ample))


def newest_rows(
    is_unseen: np.ndarray, wanted: int, times: np.ndarray | None, entities: np.ndarray
) -> np.ndarray:
    """Mark about `wanted` unseen rows to hold out, among rows that stand oldest first.

    Rows of one time stay on one side, or without a clock those of one entity, since the challenger would
    otherwise gain by remembering them.
    """
    unseen = np.flatnonzero(is_unseen)
    ages = _last_positions(entities[unseen]) if times is None else times[unseen]
    cut = np.sort(ages)[-wanted]
    is_held = ages >= cut
    if is_held.all():
        is_held = ages > cut
    if not is_held.any():  # they are all of one time or entity
        is_held[-wanted:] = True
    held = np.zeros(len(is_unseen), bool)
    held[unseen[is_held]] = True
    return held


def _last_positions(entities: np.ndarray) -> np.ndarray:
    """Return, for each row, the position of its entity's last row."""
    codes = clusters_of(entities, entities != NO_ENTITY)
    last = np.zeros(len(codes), np.int64)
    np.maximum.at(last, codes, np.arange(len(codes)))
    return last[codes]
