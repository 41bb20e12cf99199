"""Numbers as an answer reports them: valid in JSON, and few enough to plot."""

import math
from collections.abc import Sequence

import numpy as np

LOSS_POINTS = 200


def json_number(value: float | np.ndarray) -> float | None:
    return float(value) if math.isfinite(value) else None


def json_numbers(values: np.ndarray) -> list[float | None]:
    return np.where(np.isfinite(values), values, np.array(None)).tolist()


def loss_curve(curves: Sequence[Sequence[float] | np.ndarray]) -> np.ndarray:
    """Return the sum of several solvers' losses at evenly spaced iterations, the first and last included.

    A solver that has stopped holds its last value.
    """
    length = max(map(len, curves))
    iterations = np.linspace(0, length - 1, min(length, LOSS_POINTS)).round().astype(int)
    return np.sum([np.take(curve, iterations, mode="clip") for curve in curves], axis=0)
