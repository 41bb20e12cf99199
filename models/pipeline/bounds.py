"""The range that a quantity can have, as its training values show it. Predictions are kept within it."""

from typing import NamedTuple

import numpy as np

from models.algorithms.shared.contract import Outputs

_FEWEST_AT_LIMIT = 3  # rows
_LEAST_SHARE_AT_LIMIT = 0.01
_WHOLES = (1.0, 100.0)  # of shares, and of percentages
_NEAR_WHOLE = 0.9


class Bounds(NamedTuple):
    lowest: float  # either may be infinite
    highest: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Bounds":
        """Find the limits that the values give evidence of. Elsewhere a trend may go on past the data."""
        least = float(values.min())
        most = float(values.max())
        # Counts, prices and durations never change sign.
        lowest = 0.0 if least >= 0 else -np.inf
        highest = 0.0 if most <= 0 else np.inf
        for whole in _WHOLES:
            if least >= 0 and _NEAR_WHOLE * whole < most <= whole:
                highest = whole
        # Rows pile up at the end of a scale, such as a rating's, and at a cap.
        pile = max(_FEWEST_AT_LIMIT, _LEAST_SHARE_AT_LIMIT * len(values))
        if np.count_nonzero(values == least) >= pile:
            lowest = least
        if np.count_nonzero(values == most) >= pile:
            highest = most
        return cls(lowest, highest)


def within(bounds: Bounds | None, outputs: Outputs) -> Outputs:
    """Return the outputs with their values clipped. A classifier has no bounds."""
    if bounds is None:
        return outputs
    assert outputs.values is not None
    return Outputs(values=outputs.values.clip(bounds.lowest, bounds.highest))
