"""What each threshold on the positive class's probability would give, and the one that meets a goal."""

from collections.abc import Mapping
from typing import NamedTuple, TypedDict

import numpy as np

from models.errors import InvalidInput

OPERATING_POINTS = 20
FEWEST_FLAGGED = 10  # a precision that rests on fewer rows is luck


class OperatingPoint(TypedDict):
    threshold: float
    precision: float
    recall: float
    share: float


class Unreachable(InvalidInput):
    """No threshold meets the goal. `shortfall` is by how much the nearest one misses it."""

    def __init__(self, message: str, shortfall: float) -> None:
        super().__init__(message, field="threshold")
        self.shortfall = shortfall


class CutOffs(NamedTuple):
    """One entry for each distinct probability, from the highest down."""

    thresholds: np.ndarray
    flagged: np.ndarray  # how many rows are at or above the threshold
    hits: np.ndarray  # how many of those are positive

    @classmethod
    def of(cls, probabilities: np.ndarray, is_positive: np.ndarray) -> "CutOffs":
        values, counts = (each[::-1] for each in np.unique(probabilities, return_counts=True))
        # Halfway to the next value, a threshold flags the same rows even if they are rounded differently.
        lower = np.append(values[1:], values[-1])
        halfway = (values + lower) / 2
        positives = np.sort(probabilities[is_positive])
        hits = len(positives) - np.searchsorted(positives, values)
        return cls(np.where(halfway > lower, halfway, values), np.cumsum(counts), hits)

    @property
    def precision(self) -> np.ndarray:
        return self.hits / self.flagged

    @property
    def recall(self) -> np.ndarray:
        return self.hits / max(self.hits[-1], 1)

    @property
    def share(self) -> np.ndarray:
        return self.flagged / self.flagged[-1]

    def operating_points(self) -> list[OperatingPoint]:
        """Return the highest thresholds that reach evenly spaced recalls, the last of which is 1."""
        wanted = np.arange(1, OPERATING_POINTS + 1) / OPERATING_POINTS
        kept = np.unique(np.searchsorted(self.recall, wanted * self.recall[-1]))
        columns = (each[kept].tolist() for each in (self.thresholds, self.precision, self.recall, self.share))
        return [
            {"threshold": threshold, "precision": precision, "recall": recall, "share": share}
            for threshold, precision, recall, share in zip(*columns, strict=True)
        ]

    def threshold_for(self, goal: Mapping[str, float], must_reach: bool = False) -> float:
        """Return the threshold that meets a goal such as {"recall": 0.8}, or else the nearest to doing so.

        A recall is met with the fewest rows flagged, a precision with the most recall, and a share with
        the most rows that do not exceed it.
        """
        ((name, wanted),) = goal.items()
        values = getattr(self, name)
        misses = np.maximum(values - wanted if name == "share" else wanted - values, 0)
        if name == "precision":
            misses[self.flagged < min(FEWEST_FLAGGED, self.hits[-1])] = np.inf
        nearest = np.flatnonzero(misses == misses.min())
        chosen = nearest[-1] if name == "share" else nearest[0]
        if name == "precision":
            chosen = nearest[self.hits[nearest].argmax()]
        if must_reach and misses[chosen]:
            raise Unreachable(
                f"No threshold gives a {name} of {wanted:g} on held-out rows. The best reachable is "
                f"{values[chosen]:.4g}, with a recall of {self.recall[chosen]:.3g}.",
                misses[chosen],
            )
        return float(self.thresholds[chosen])
