"""The events of a vector column, by which it drifts as a whole and not as each of its numbers.

A vector is reduced to a few measures: its distance from the training mean, its place on each of training's
main axes, and its distance from the space that those axes span. An event is a tail of one measure.
"""

from dataclasses import dataclass

import numpy as np

from models.data.frame import Frame
from models.data.vectors import vectors_at
from models.numerics.runtime.threads import blocks

_AXES = 5
_TAIL = 0.15
_FAR_TAIL = 0.01
# Rows lie closer to axes that were fitted on them than later rows will, so other rows set the cuts.
_SHARE_FOR_AXES = 0.2
_MOST_FOR_AXES = 500
_MOST_FOR_CUTS = 20_000
_ROUNDING = 1e-6  # of a vector's size: one that has passed through single precision still equals its cut
_ROWS_AT_ONCE = 512

# Each event's name and its share of the training rows, in the order of `_measures`.
_OF_DISTANCES = {
    "unusually near the mean vector": _TAIL,
    "unusually far from the mean vector": _TAIL,
    "very far from the mean vector": _FAR_TAIL,
    "pointing in an unusual direction": _TAIL,
    "pointing in a very unusual direction": _FAR_TAIL,
}


@dataclass(frozen=True)
class VectorEvents:
    centre: np.ndarray  # (length,)
    axes: np.ndarray  # (axes, length), orthonormal
    cuts: np.ndarray  # (events,) an event is that its measure lies above this

    @classmethod
    def fit(cls, frame: Frame, column: int, groups: np.ndarray | None) -> tuple["VectorEvents", np.ndarray]:
        """Choose the events of a column, and count them. `groups` numbers the rows' entities, if any."""
        codes = frame.codes[:, column]
        for_axes, for_cuts = _split(np.flatnonzero(codes >= 0), groups)
        # Only rows without a label may have had a vector, and then any one of those serves.
        vectors = vectors_at(frame, column, codes[for_axes] if len(for_axes) else np.zeros(1, np.int32))
        centre = vectors.mean(axis=0)
        axes = np.linalg.svd(vectors - centre, full_matrices=False).Vh[:_AXES].copy()
        measures = _measures(frame, column, codes[for_cuts], centre, axes)
        tails = [*_OF_DISTANCES.values()] + [_TAIL] * (2 * len(axes))
        cuts = np.full(len(tails), np.inf)
        if len(measures):
            margin = _ROUNDING * np.median(np.linalg.norm(vectors, axis=1))
            cuts = np.quantile(measures, 1 - np.array(tails), axis=0, method="higher").diagonal() + margin
        return cls(centre, axes, cuts), _counts(measures > cuts, codes)

    @property
    def names(self) -> list[str]:
        """The name of each event, but for the last, which is a missing vector."""
        numbers = range(1, len(self.axes) + 1)
        on_axes = [f"{side} on main axis {number}" for side in ("high", "low") for number in numbers]
        return [*_OF_DISTANCES, *on_axes]

    def count(self, frame: Frame, column: int) -> np.ndarray:
        """Return (2, events): the hits, and the rows tried."""
        codes = frame.codes[:, column]
        measures = _measures(frame, column, codes[codes >= 0], self.centre, self.axes)
        return _counts(measures > self.cuts, codes)


def _split(rows: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Draw the rows that fit the axes, and those that set the cuts. No entity is among both."""
    random = np.random.default_rng(0)
    rows = random.permutation(rows)
    entities, entity_of_row = np.unique(rows if groups is None else groups[rows], return_inverse=True)
    is_for_axes = random.permutation(len(entities))[entity_of_row] < _SHARE_FOR_AXES * len(entities)
    return rows[is_for_axes][:_MOST_FOR_AXES], rows[~is_for_axes][:_MOST_FOR_CUTS]


def _measures(
    frame: Frame, column: int, codes: np.ndarray, centre: np.ndarray, axes: np.ndarray
) -> np.ndarray:
    """Return (codes, events): the measure of each event, negated where the event is its lower tail."""
    measures = np.empty((len(codes), len(_OF_DISTANCES) + 2 * len(axes)))
    for rows in blocks(len(codes), _ROWS_AT_ONCE):
        centred = vectors_at(frame, column, codes[rows]) - centre
        places = centred @ axes.T
        radius = np.linalg.norm(centred, axis=1)
        off_axes = np.linalg.norm(centred - places @ axes, axis=1)
        measures[rows] = np.column_stack([-radius, radius, radius, off_axes, off_axes, places, -places])
    return measures


def _counts(is_hit: np.ndarray, codes: np.ndarray) -> np.ndarray:
    hits = [*is_hit.sum(axis=0), np.count_nonzero(codes < 0)]
    tried = [len(is_hit)] * is_hit.shape[1] + [len(codes)]
    return np.array([hits, tried], np.float64)
