"""Chooses a blend's weights and temperature from its members' out-of-fold answers.

The weights are chosen greedily, with replacement (Caruana and others, 2004). An *estimate* is one model's
probabilities, (entries, classes), or its values, (entries,).
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from models.numerics.runtime.deadline import check_deadline
from models.pipeline.blend import mix
from models.pipeline.calibration import tempered
from models.selection.scoring.metrics import SMALLEST_PROBABILITY
from models.selection.scoring.scorecard import fitting_losses

STEPS = 25
LEAST_GAIN = 0.001  # a member that lowers the loss by a smaller share is not worth its time in prediction
LEAST_CONSTANT_WEIGHT = 0.1  # less of it only tempers the others, which the temperature does too
FURTHEST_TEMPERATURE = 4.0  # and its inverse
PULL_TO_ONE = 2.0  # on the log of the temperature, in units of one row's loss; only few rows yield to it
MOST_TEMPERED_CELLS = 500_000


class Mixture(NamedTuple):
    weights: np.ndarray  # one for each estimate, and 0 for one that was left out
    temperature: float


def fit_mixture(
    estimates: Sequence[np.ndarray],
    target: np.ndarray,
    row_weights: np.ndarray,
    ends_with_constant: bool = False,
) -> Mixture:
    shares = row_weights / row_weights.sum()
    weights = _choose_weights(estimates, target, shares) if len(estimates) > 1 else np.ones(1)
    if ends_with_constant and weights[-1] < LEAST_CONSTANT_WEIGHT:
        weights[-1] = 0
        weights /= weights.sum()
    if estimates[0].ndim == 1 or (ends_with_constant and weights[-1] == 1):
        return Mixture(weights, 1.0)
    sample = slice(None, None, math.ceil(estimates[0].size / MOST_TEMPERED_CELLS))
    mean = mix([each[sample] for each in estimates], weights.tolist(), 1.0).probabilities
    assert mean is not None
    return Mixture(weights, _choose_temperature(mean, target[sample], shares[sample]))


def _choose_temperature(probabilities: np.ndarray, target: np.ndarray, shares: np.ndarray) -> float:
    """Return the temperature of the lowest log loss. It has one minimum, which halving steps close in on."""

    @cache
    def loss(log_temperature: float) -> float:
        losses = fitting_losses(tempered(probabilities, np.exp(log_temperature)), target)
        return np.average(losses, weights=shares) + PULL_TO_ONE * log_temperature**2 / len(losses)

    best = 0.0
    for step in np.log(FURTHEST_TEMPERATURE) / 2 ** np.arange(1, 8):
        best = min((best, best - step, best + step), key=loss)
    return float(np.exp(best))


def _choose_weights(estimates: Sequence[np.ndarray], target: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Choose among all the estimates, then drop the lightest for as long as that costs next to nothing."""
    classifies = estimates[0].ndim == 2
    # A mean's loss depends only on the mean of these: the right class's probability, or the error.
    terms = np.array(
        [each[np.arange(len(target)), target] if classifies else each - target for each in estimates]
    )

    def choose(allowed: np.ndarray) -> tuple[np.ndarray, float]:
        """At each step add the estimate that makes the best mean. Return the weights and their loss."""
        check_deadline()
        times_added = np.zeros(len(terms))
        total = np.zeros(len(target))
        for step in range(1, STEPS + 1):
            means = (total + terms[allowed]) / step  # one row for each estimate that might be added
            row_losses = -np.log(np.maximum(means, SMALLEST_PROBABILITY)) if classifies else means**2
            losses = row_losses @ shares
            chosen = allowed[losses.argmin()]
            times_added[chosen] += 1
            total += terms[chosen]
        return times_added / STEPS, losses.min()

    weights, loss_with_all = choose(np.arange(len(terms)))
    while len(used := np.flatnonzero(weights)) > 1:
        without_lightest, loss = choose(np.delete(used, weights[used].argmin()))
        if loss > (1 + LEAST_GAIN) * loss_with_all:
            break
        weights = without_lightest
    return weights
