"""What the two support vector machines share: the price of slack, and how they report a fit."""

import math
from collections.abc import Sequence

import numpy as np

from models.contract import Training
from models.params import Param, Params

LOSS_POINTS = 200

MARGIN_PARAMS = (
    Param(
        "C",
        "number",
        1.0,
        "The price of slack in |w|^2/2 + C * summed hinge. A text with |w|^2 + C' * slack has C = C'/2.",
        minimum=1e-12,
        maximum=1e12,
        search=(0.1, 1.0, 10.0, 100.0),
        requires={"margin": ("soft",)},
    ),
    Param(
        "lambda",
        "number",
        None,
        "In place of C, for the form lambda |w|^2/2 + mean hinge: C = 1 / (lambda * training rows).",
        minimum=1e-12,
        maximum=1e12,
        requires={"margin": ("soft",)},
        replaces="C",
    ),
    Param(
        "margin",
        "choice",
        "soft",
        "A hard margin allows no slack, and refuses classes that cannot be separated.",
        choices=("soft", "hard"),
    ),
)


def slack_price(training: Training, params: Params) -> float:
    """C; infinite for a hard margin."""
    if params["margin"] == "hard":
        return math.inf
    return params["C"] or 1 / (params["lambda"] * len(training.y))


def row_weights(training: Training) -> np.ndarray:
    return np.ones(len(training.y)) if training.weights is None else training.weights


def margin_width(norm: float) -> float | None:
    """2/|w|; None where w is 0."""
    return finite(2 / norm) if norm > 0 else None


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def total_loss(curves: Sequence[Sequence[float]]) -> np.ndarray:
    """The sum of several solvers' objectives by iteration, each holding its last value once it stops."""
    length = max(map(len, curves))
    iterations = np.linspace(0, length - 1, min(length, LOSS_POINTS)).round().astype(int)
    total = np.zeros(len(iterations))
    for curve in curves:
        total += np.take(curve, iterations, mode="clip")
    return total
