"""Scaling a vector as a whole. Scaling each number alone would bend the angles that carry its meaning."""

from typing import NamedTuple

import numpy as np

from models.numerics.runtime.threads import blocks

_NUMBERS_AT_ONCE = 1 << 16


class WholeScale(NamedTuple):
    mean: np.ndarray
    spread: float  # what the centred vectors are divided by

    @classmethod
    def fit(cls, vectors: np.ndarray, counts: np.ndarray) -> "WholeScale":
        """Centre vectors that occur so many times each, and give them a total variance of sqrt(width).

        With a variance of 1, a vector would weigh no more than one number, and the default penalties would
        flatten it. With a variance of its width, it would drown the table's other columns.
        """
        width = vectors.shape[1]
        if not counts.any():
            return cls(np.zeros(width), 1.0)
        shares = counts / counts.sum()
        mean = shares @ vectors
        variance = 0.0
        for block in vector_blocks(len(vectors), width):
            centred = vectors[block] - mean
            variance += float(shares[block] @ np.vecdot(centred, centred))
        return cls(mean, float(np.sqrt(variance / np.sqrt(width))) or 1.0)

    def apply(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors - self.mean) / self.spread


def vector_blocks(count: int, length: int) -> list[slice]:
    """Cut so many vectors into blocks whose numbers stay in the cache."""
    return blocks(count, max(_NUMBERS_AT_ONCE // length, 1))
