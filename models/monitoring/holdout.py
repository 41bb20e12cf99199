"""Which rows judge a refresh: the newest of those that the version in use has not seen."""

import numpy as np

from models.monitoring.ties import NO_ENTITY, clusters_of


def newest_rows(
    is_unseen: np.ndarray, new_rows: int, times: np.ndarray | None, entities: np.ndarray
) -> np.ndarray:
    """Mark the rows to hold out, among rows that stand oldest first.

    The others teach the challenger what has changed, so half of the new rows go each way. While a champion
    stays, more rows are held out, until even a small gain shows. Rows of one time stay on one side, or
    without a clock those of one entity, since the challenger would otherwise gain by remembering them.
    """
    unseen = np.flatnonzero(is_unseen)
    wanted = max(new_rows // 2, len(unseen) // 3, 1)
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
