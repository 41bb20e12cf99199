"""Whether two shares differ: beyond chance (`z_score`), and by enough to matter (`effect_size`)."""

import numpy as np


def z_score(hits: np.ndarray, rows: np.ndarray, other_hits: np.ndarray, other_rows: np.ndarray) -> np.ndarray:
    """Return the evidence that two samples have different shares, as a normal deviate that is never negative.

    It is the root of the likelihood-ratio statistic G, with Yates's correction, which keeps it cautious for
    the tiny counts of rare events. Counts may be fractional. An empty sample gives 0.
    """
    pooled = share(hits + other_hits, rows + other_rows)
    excess = np.sign(hits - rows * pooled) * np.maximum(np.abs(hits - rows * pooled) - 0.5, 0)
    statistic = np.zeros(np.shape(excess))
    for size, moved in ((rows, excess), (other_rows, -excess)):
        for expected, change in ((size * pooled, moved), (size * (1 - pooled), -moved)):
            observed = np.maximum(expected + change, 1e-300)
            statistic += 2 * observed * np.log(observed / np.maximum(expected, 1e-300))
    return np.sqrt(np.maximum(statistic, 0))


def effect_size(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return Cohen's h between two shares. By convention 0.2 is small, 0.5 medium and 0.8 large."""
    return 2 * np.abs(np.arcsin(np.sqrt(first)) - np.arcsin(np.sqrt(second)))


def share(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.clip(hits / np.maximum(rows, 1), 0, 1)


def percent(value: float) -> str:
    """Format a share for a message, without rounding a rare event to 0% or a common one to 100%."""
    if 0 < value < 0.001:
        return "under 0.1%"
    if 0.999 < value < 1:
        return "over 99.9%"
    return f"{value:.1%}" if 0 < value < 0.0995 or 0.99 < value < 1 else f"{value:.0%}"
