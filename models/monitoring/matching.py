"""Which prediction each outcome belongs to: its ID's last one up to the outcome's time."""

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
    """Holds some outcomes, and is offered predictions in batches and in any order.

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

    def offer(self, keys: np.ndarray, times: np.ndarray, serials: np.ndarray, positions: np.ndarray) -> None:
        """Offer some predictions. The higher serial is the later of two with equal times."""
        outcomes = self._keys, self._times, self._bucket_starts
        _offer(keys, times, serials, positions, *outcomes, self._claims)

    def count_matched(self) -> int:
        return int(np.count_nonzero(self._owners() >= 0))

    def standing(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the positions of the predictions that have outcomes, and the index of each one's last."""
        owners = self._owners()
        is_last = (owners >= 0) & (owners != np.append(owners[1:], -1))
        return owners[is_last], self._order[is_last]

    def _owners(self) -> np.ndarray:
        """Return the position of each outcome's prediction, or -1.

        An outcome that no prediction has claimed corrects the one before it, if that has its key.
        """
        positions = self._claims[:, _POSITION]
        claimed = np.maximum.accumulate(np.where(positions >= 0, np.arange(len(positions)), 0))
        return np.where(self._keys[claimed] == self._keys, positions[claimed], -1)
