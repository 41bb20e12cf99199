"""Applies a calibration: a sigmoid for each score column, a temperature, or both. Validation fits it."""

from dataclasses import dataclass

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.algorithms.shared.hyperplanes import softmax

LEAST_PROBABILITY = 1e-6  # a pure leaf or a unanimous vote has finite log-odds


def calibration_input(outputs: Outputs, positive: int | None = 1) -> np.ndarray:
    """Return scores, or else the probabilities' log-odds: (n,) for the positive class, or (n, classes)."""
    scores, probabilities = outputs.scores, outputs.probabilities
    # A softmax's scores are known only up to a shift per row, so one of them alone says little.
    if scores is not None and (probabilities is None or scores.ndim == 1):
        return scores
    assert probabilities is not None
    clipped = np.clip(probabilities, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    log_odds = np.log(clipped / (1 - clipped))
    return log_odds[:, positive] if log_odds.shape[1] == 2 else log_odds


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Sharpen each row's probabilities, at a temperature below 1, or flatten them above it."""
    powers = np.maximum(probabilities, LEAST_PROBABILITY**2) ** (1 / temperature)
    return powers / (powers @ np.ones((powers.shape[1], 1)))  # a product sums short rows sooner than sum()


@dataclass(frozen=True)
class Calibration:
    slopes: np.ndarray | None  # one for each score column; None keeps the model's own probabilities
    offsets: np.ndarray | None
    positive: int | None = 1  # of two classes, the one that the score speaks for
    temperature: float = 1.0  # applied last

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Return (n, classes): sigmoid(slope * score + offset), normalised beyond two classes."""
        log_odds = scores * self.slopes + self.offsets
        if log_odds.ndim == 1:
            return softmax(-log_odds if self.positive == 0 else log_odds)
        return softmax(-np.logaddexp(0.0, -log_odds))  # in logarithms, as every sigmoid may underflow

    def apply(self, outputs: Outputs) -> Outputs:
        """Return the outputs with calibrated probabilities, from which alone the labels then follow."""
        probabilities = outputs.probabilities
        if self.slopes is not None:
            probabilities = self.probabilities(calibration_input(outputs, self.positive))
        assert probabilities is not None
        if self.temperature != 1:
            probabilities = tempered(probabilities, self.temperature)
        return Outputs(outputs.scores, probabilities)
