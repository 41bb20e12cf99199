"""The distributions of a period's drifted columns, beside those of training, for pictures."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from models.data.frame import Feature
from models.monitoring.events import MEDIAN, Events, value_text
from models.monitoring.shares import share
from service.errors import unless_missing
from service.operations.monitoring.health.periods import Period
from service.operations.monitoring.window import Loader, Window, log_of, with_window
from service.store import Store
from service.store.prediction_log.records import frame_of_logged
from service.store.prediction_log.segments import integers

_MOST_COLUMNS = 12
_MOST_ROWS = 20_000  # about this many are sampled
_EDGES = [0, 2, 4, 6, 9, 11, 13]  # among the profile's quantiles: the ends, 10%, 30%, 50%, 70% and 90%


class Bin(NamedTuple):
    label: str
    training: float  # the share of rows
    recent: float


def drifted_distributions(
    store: Store, load: Loader, name: str, period: Period, since: int, until: int
) -> dict[str, list[Bin]]:
    """Return the bins of each column that drifted in a period of health, for its version's rows."""
    model = unless_missing(load, period["model"])
    if model is None or model.profile is None:
        return {}
    events, trained = model.profile.inputs, model.profile.input_counts
    step = period["rows"] // _MOST_ROWS + 1

    def count(window: Window) -> np.ndarray:
        counts, random = np.zeros_like(trained), np.random.default_rng(0)
        own = [segment for segment in window.segments if segment.model == model.id]
        for rows, _ in window.scan(["time", "row"], own):
            is_taken = window.covers(integers(rows, "time")) & (random.integers(step, size=len(rows)) == 0)
            if is_taken.any():
                counts += events.count(frame_of_logged(rows.filter(is_taken)))
        return counts

    recent = with_window(store, log_of(store, name), since, until, count)
    shares, features = np.array([share(*trained), share(*recent)]), {each.name: each for each in events.spans}
    drifted = [features[column] for column in period["drifted"] or () if column in features][:_MOST_COLUMNS]
    return {feature.name: _bins(events, feature, shares[:, events.spans[feature]]) for feature in drifted}


def _bins(events: Events, feature: Feature, shares: np.ndarray) -> list[Bin]:
    """Turn a column's (2, events) shares into bins, and leave out those that hold no row."""
    gaps = shares[:, -1:]
    if feature.is_coded:
        labels, present = events.describe(feature)[:-1], shares[:, :-1]
        if feature.type == "category":
            labels = [*labels, "other known levels"]
            present = np.column_stack([present, 1 - present.sum(axis=1)])
    else:
        # Events before the median count the values below their cut, and the others those above it.
        below = np.where(np.array(_EDGES) < MEDIAN, shares[:, _EDGES], 1 - shares[:, _EDGES])
        present = np.diff(below, prepend=0, append=1)
        cuts = [value_text(cut, feature) for cut in events.cuts[_EDGES, events.numeric.index(feature)]]
        between = [
            _between(*ends, *edges) for ends, edges in zip(pairwise(cuts), pairwise(_EDGES), strict=True)
        ]
        labels = [f"below {cuts[0]}", *between, f"above {cuts[-1]}"]
    training, recent = np.hstack([present * (1 - gaps), gaps]).tolist()
    bins = map(Bin, [*labels, "(missing)"], training, recent)
    return [each for each in bins if max(each.training, each.recent) > 1e-9]


def _between(low: str, high: str, low_edge: int, high_edge: int) -> str:
    """Name a bin. A value on a cut belongs to the bin on the median's side of it."""
    if low == high:
        return low
    return f"{'over ' if low_edge >= MEDIAN else ''}{low} to {'under ' if high_edge < MEDIAN else ''}{high}"
