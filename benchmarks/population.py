"""A population of customers to draw windows from, and changes to it. It needs only numpy and pandas."""

from collections.abc import Callable

import numpy as np
import pandas as pd

CATEGORIES = {"plan": [0.55, 0.25, 0.2], "paperless": [0.6, 0.4], "channel": [0.4, 0.3, 0.2, 0.07, 0.03]}

# Each changes one column, which is the one that has to be found.
CHANGES: dict[str, tuple[str, Callable[[pd.Series], pd.Series]]] = {
    "a shift of 0.3 deviations": ("age", lambda ages: ages + 0.3 * ages.std()),
    "another unit": ("charges", lambda charges: charges * 12),
    "a column gone null": ("score", lambda scores: scores * np.nan),
    "a renamed level": ("plan", lambda plans: plans.replace("plan 2", "Plan two")),
}


def window(rows: int, seed: int, change: str | None = None) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.normal(45, 12, rows),
            "charges": random.uniform(18, 118, rows),
            "income": random.lognormal(10, 0.8, rows),
            "tenure": random.exponential(24, rows).round(),
            "calls": random.poisson(1.5, rows).astype(float),
            "score": np.where(random.random(rows) < 0.02, np.nan, random.beta(5, 2, rows)),
            "balance": random.standard_t(3, rows) * 500,
        }
    ).round(3)
    for name, shares in CATEGORIES.items():
        levels = np.array([f"{name} {number}" for number in range(len(shares))], object)
        frame[name] = levels[random.choice(len(shares), rows, p=shares)]
    if change:
        column, apply = CHANGES[change]
        frame[column] = apply(frame[column])
    return frame


def reference(window_rows: int) -> pd.DataFrame:
    """Return the training rows. NannyML sets its thresholds from several windows' worth of them."""
    return window(max(10_000, 4 * window_rows), 0)


def flagged_share(
    flagged: Callable[[pd.DataFrame], set[str]], rows: int, trials: int, change: str | None
) -> float:
    """Return the share of windows in which the changed column is flagged, or any column if none changed."""
    found = (flagged(window(rows, seed, change)) for seed in range(1, trials + 1))
    return float(np.mean([CHANGES[change][0] in names if change else bool(names) for names in found]))
