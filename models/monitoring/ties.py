"""What ties rows together, so that they are less evidence than their number suggests: entities and time."""

from typing import NamedTuple

import numpy as np

from models.data.problem import Problem
from models.selection.scoring.scorecard import FEWEST_PERIODS, periods_of

NO_ENTITY = 0  # the key of a row that is known to share its entity with no other


class Ties(NamedTuple):
    """Each array has one entry for each row."""

    entities: tuple[np.ndarray, ...] = ()  # int64 keys, for each column that names an entity
    times: np.ndarray | None = None  # NaN where a row has none

    @classmethod
    def of(cls, problem: Problem) -> "Ties":
        entities = () if problem.groups is None else (problem.groups.astype(np.int64) + 1,)
        return cls(entities, problem.times)

    def take(self, rows: np.ndarray | slice) -> "Ties":
        entities = tuple(keys[rows] for keys in self.entities)
        return Ties(entities, None if self.times is None else self.times[rows])

    def groupings(self) -> list[np.ndarray]:
        """Return the ways to resample the rows, as codes: by each entity that repeats, and then by period."""
        found = [clusters_of(keys, keys != NO_ENTITY) for keys in self.entities]
        found = [codes for codes in found if len(codes) and codes.max() + 1 < len(codes)]
        if self.times is not None and len(self.times):
            periods = np.unique(periods_of(self.times), return_inverse=True)[1].astype(np.int32)
            if periods.max() + 1 >= FEWEST_PERIODS:
                found.append(periods)
        return found


def clusters_of(keys: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Number the distinct keys from 0. Each row whose key is not known gets a number of its own."""
    codes = np.empty(len(keys), np.int32)
    distinct, codes[is_known] = np.unique(keys[is_known], return_inverse=True)
    codes[~is_known] = len(distinct) + np.arange(np.count_nonzero(~is_known))
    return codes
