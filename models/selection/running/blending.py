"""Chooses a blend's weights and temperature from its members' out-of-fold answers.

The weights are chosen greedily, with replacement (Caruana and others, 2004). An *estimate* is one model's
probabilities, (entries, classes), or its values, (entries,).
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from models.numerics.runtime.deadline import check_deadline
from models.pipeline.blend import mix
from models.selection.scoring.metrics import SMALLEST_PROBABILITY
from models.selection.scoring.scorecard import fitting_losses

STEPS = 25
LEAST_GAIN = 0.001  # a member that lowers the loss by a smaller share is not worth its time in prediction
FURTHEST_TEMPERATURE = 4.0  # and its inverse
PULL_TO_ONE = 2.0  # on the log of the temperature, in units of one row's loss; only few rows yield to it
MOST_TEMPERED_CELLS = 500_000


class Mixture(NamedTuple):
    weights: np.ndarray  # one for each estimate, and 0 for one that was left out
    temperature: float


def fit_mixture(estimates: Sequence[np.ndarray], target: np.ndarray, row_weights: np.ndarray) -> Mixture:
    shares = row_weights / row_weights.sum()
    weights = _choose_weights(estimates, target, shares) if len(estimates) > 1 else np.ones(1)
    if estimates[0].ndim == 1:
        return Mixture(weights, 1.0)
    every = slice(None, None, -(-estimates[0].size // MOST_TEMPERED_CELLS))
    mean = mix([each[every] for each in estimates], weights.tolist(), 1.0).probabilities
    assert mean is not None

    @cache
    def loss(log_temperature: float) -> float:
        probabilities = mix([mean], [1.0], np.exp(log_temperature)).probabilities
        assert probabilities is not None
        losses = fitting_losses(probabilities, target[every])
        return np.average(losses, weights=shares[every]) + PULL_TO_ONE * log_temperature**2 / len(losses)

    best = 0.0  # the loss has one minimum, so steps that halve close in on it
    for step in np.log(FURTHEST_TEMPERATURE) / 2 ** np.arange(1, 8):
        best = min((best, best - step, best + step), key=loss)
    return Mixture(weights, float(np.exp(best)))


def _choose_weights(estimates: Sequence[np.ndarray], target: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Choose among all the estimates, then drop the lightest for as long as that costs next to nothing."""
    classifies = estimates[0].ndim == 2
    # A mean's loss depends only on the mean of these: the right class's probability, or the error.
    terms = np.array(
        [each[np.arange(len(target)), target] if classifies else each - target for each in estimates]
    )

    def choose(allowed: np.ndarray) -> tuple[np.ndarray, float]:
        check_deadline()
        counts, total, lowest = np.zeros(len(terms)), np.zeros(len(target)), np.inf
        for step in range(1, STEPS + 1):
            means = (total + terms[allowed]) / step
            losses = (-np.log(np.maximum(means, SMALLEST_PROBABILITY)) if classifies else means**2) @ shares
            chosen, lowest = allowed[losses.argmin()], losses.min()
            counts[chosen] += 1
            total += terms[chosen]
        return counts / STEPS, lowest

    weights, loss_with_all = choose(np.arange(len(terms)))
    while len(used := np.flatnonzero(weights)) > 1:
        fewer, loss = choose(np.delete(used, weights[used].argmin()))
        if loss > (1 + LEAST_GAIN) * loss_with_all:
            break
        weights = fewer
    return weights
