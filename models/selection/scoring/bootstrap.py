"""Intervals, and the correction for tuning, from resampling a scorecard's units.

The correction is that of Tsamardinos, Greasidou and Borboudakis (2018): each resample chooses its own
best candidate, which is then scored on the units that the resample left out.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from models.numerics.runtime.threads import blocks, parallel_map
from models.selection.randomness import generator
from models.selection.scoring.metrics import BY_NAME, Tally
from models.selection.scoring.scorecard import Scorecard

RESAMPLES = 1000
TAIL = 0.025  # on each side of a 95% interval
COLUMNS_AT_ONCE = 512


class Estimate(NamedTuple):
    """The statistics that give the metrics, and those that give their intervals."""

    by_unit: Tally
    by_resample: Tally


@lru_cache(maxsize=4)
def _multiplicities(units: int) -> np.ndarray:
    """Return how often each resample draws each unit. It never varies, so comparisons are paired."""
    drawn = generator().integers(units, size=(RESAMPLES, units))
    cells = drawn + units * np.arange(RESAMPLES)[:, None]
    return np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(np.float64)


def resample(by_unit: Tally) -> Tally:
    return {
        statistic: np.tensordot(_multiplicities(len(sums)), sums, 1) for statistic, sums in by_unit.items()
    }


def resampled_merits(tallies: Sequence[Tally], metric: str, positive: int | None) -> np.ndarray:
    """Return the metric for each resample and tally, with its sign turned so that more is better."""
    measure = BY_NAME[metric]
    width = sum(tallies[0][name][0].size for name in measure.statistics)
    merits = []
    for block in blocks(len(tallies), max(COLUMNS_AT_ONCE // width, 1)):
        stacked = {name: np.stack([each[name] for each in tallies[block]], 1) for name in measure.statistics}
        merits.append(measure.merit(measure(resample(stacked), positive)))
    return np.hstack(merits)


def estimate(cards: Sequence[Scorecard], metric: str) -> Estimate:
    """Estimate how well the best candidate by `metric` will do, allowing for its having been chosen."""
    if len(cards) == 1:
        return Estimate(cards[0].tally(), resample(cards[0].tally()))
    merits = resampled_merits([card.tally([metric]) for card in cards], metric, cards[0].truth.positive)
    choices = merits.argmax(axis=1)
    chosen = np.unique(choices)
    tallies = parallel_map(lambda index: cards[index].tally(), chosen)
    left_out = _multiplicities(cards[0].truth.unit_count) == 0
    times_left_out = np.maximum(left_out.sum(axis=0), 1)
    # Starting from one candidate's sums and adding differences keeps whole counts exact where all agree.
    first = tallies[0]
    by_unit = {statistic: sums.copy() for statistic, sums in first.items()}
    by_resample = {statistic: np.empty((RESAMPLES, *sums.shape[1:])) for statistic, sums in first.items()}
    for index, tally in zip(chosen, tallies, strict=True):
        scored = left_out[choices == index].astype(np.float64)
        share = scored.sum(axis=0) / times_left_out
        for statistic, sums in tally.items():
            by_unit[statistic] += ((sums - first[statistic]).T * share).T
            by_resample[statistic][choices == index] = scored @ sums
    return Estimate(by_unit, by_resample)


def interval(value: float, resampled: np.ndarray) -> list[float] | None:
    """Return the central 95% of the resamples in which the metric is defined, stretched to hold `value`."""
    ordered = np.sort(resampled[np.isfinite(resampled)])
    if not np.isfinite(value) or not len(ordered):
        return None
    cut = int(TAIL * len(ordered))
    return [min(float(ordered[cut]), value), max(float(ordered[-1 - cut]), value)]
