"""What the margin-based classifiers share: one class against the rest, the price of slack, the margin."""

import math

from models.algorithms.shared.contract import Training
from models.algorithms.shared.params import Param, Params
from models.json_numbers import json_number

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


def plane_classes(training: Training) -> range:
    """Return the class that each hyperplane sets against the rest. Two classes need only one."""
    return range(1 if training.n_classes == 2 else 0, training.n_classes)


def slack_price(training: Training, params: Params) -> float:
    """Return C, which is infinite for a hard margin."""
    if params["margin"] == "hard":
        return math.inf
    return params["C"] or 1 / (params["lambda"] * len(training.y))


def margin_width(norm: float) -> float | None:
    """Return 2/|w|, or None where w is 0."""
    return json_number(2 / norm) if norm > 0 else None
