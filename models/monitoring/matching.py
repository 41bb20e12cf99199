"""Which predictions each outcome belongs to: its ID's last one by each version, up to the outcome's time.

An ID's predictions and outcomes alternate in rounds. An outcome with no new prediction before it corrects the
previous one. One that follows a new prediction, by any version, leaves earlier rounds as they are: last
month's version keeps last month's outcome.
"""

import numpy as np
from numba import types

from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import INTEGERS

_POSITION, _TIME, _SERIAL = range(3)


@typed_kernel((*[INTEGERS] * 7, types.int64[:, ::1]))
def _offer(
    keys: np.ndarray,
    times: np.ndarray,
    serials: np.ndarray,
    positions: np.ndarray,
    outcome_keys: np.ndarray,
    outcome_times: np.ndarray,
    bucket_starts: np.ndarray,
    claims: np.ndarray,
) -> None:
    """Let each prediction claim the next outcome of its key, unless a later prediction has done so."""
    buckets = len(bucket_starts) - 1
    shift = 64 - int(np.log2(buckets) + 0.5)
    for row in range(len(keys)):
        key, time = keys[row], times[row]
        bucket = (key >> shift) + buckets // 2
        low, high = bucket_starts[bucket], bucket_starts[bucket + 1]
        while low < high:
            middle = (low + high) >> 1
            if (outcome_keys[middle], outcome_times[middle]) < (key, time):
                low = middle + 1
            else:
                high = middle
        if low < len(outcome_keys) and outcome_keys[low] == key:
            claim = claims[low]
            if claim[_POSITION] < 0 or (time, serials[row]) > (claim[_TIME], claim[_SERIAL]):
                claim[_POSITION], claim[_TIME], claim[_SERIAL] = positions[row], time, serials[row]


class Matcher:
    """Holds some outcomes, and is offered one version's predictions after another's, in any order.

    A key is a uniform 64-bit hash of an ID, so its top bits lead almost straight to its outcomes.
    """

    def __init__(self, keys: np.ndarray, times: np.ndarray) -> None:
        """Take the outcomes in the order of their arrival, which decides between those of equal time."""
        order = np.argsort(keys)
        # Sorting by three things is slow, and only the keys that repeat need it.
        same = np.diff(keys[order]) == 0
        repeats = np.flatnonzero(np.append(same, False) | np.append(False, same)) if same.any() else order[:0]
        tied = order[repeats]
        order[repeats] = tied[np.lexsort((tied, times[tied], keys[tied]))]
        self._order, self._keys, self._times = order, keys[order], times[order]
        bits = max(len(keys).bit_length(), 16)
        sizes = np.bincount((self._keys >> (64 - bits)) + (1 << bits - 1), minlength=1 << bits)
        self._bucket_starts = np.append(0, np.cumsum(sizes))
        self._claims = np.full((len(keys), 3), -1, np.int64)
        # For each version that has ended: the outcomes that it claimed, and the positions of its predictions.
        self._claimed: list[np.ndarray] = []
        self._claimants: list[np.ndarray] = []

    def offer(self, keys: np.ndarray, times: np.ndarray, serials: np.ndarray, positions: np.ndarray) -> None:
        """Offer some predictions. The higher serial is the later of two with equal times."""
        outcomes = self._keys, self._times, self._bucket_starts
        _offer(keys, times, serials, positions, *outcomes, self._claims)

    def end_version(self) -> None:
        """Settle the claims of the predictions offered so far. Those that follow compete afresh."""
        claimed = np.flatnonzero(self._claims[:, _POSITION] >= 0)
        self._claimed.append(claimed)
        self._claimants.append(self._claims[claimed, _POSITION])
        self._claims[claimed] = -1

    def matched(self) -> np.ndarray:
        """Tell for each outcome whether it belongs to any prediction."""
        is_matched = np.empty(len(self._keys), bool)
        is_matched[self._order] = self._rounds() >= 0
        return is_matched

    def standing(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions of the predictions that have outcomes, by version, and each one's outcome."""
        rounds = self._rounds()
        ends = np.flatnonzero((rounds >= 0) & (rounds != np.append(rounds[1:], -1)))
        last_of_round = np.zeros(len(rounds), np.int64)
        last_of_round[rounds[ends]] = ends
        return np.concatenate(self._claimants), self._order[last_of_round[np.concatenate(self._claimed)]]

    def _rounds(self) -> np.ndarray:
        """Return the first outcome of each outcome's round, or -1 if no prediction came before it."""
        self.end_version()
        is_claimed = np.zeros(len(self._keys), bool)
        is_claimed[np.concatenate(self._claimed)] = True
        first = np.maximum.accumulate(np.where(is_claimed, np.arange(len(is_claimed)), 0))
        return np.where(is_claimed[first] & (self._keys[first] == self._keys), first, -1)
