"""The classifiers as callers see them."""

from dataclasses import asdict
from typing import Any

from models.algorithms import ALGORITHMS


def describe(classifier: str) -> dict[str, Any]:
    algorithm = ALGORITHMS[classifier]
    return {
        "name": algorithm.name,
        "summary": algorithm.summary,
        "tasks": ["classification", "regression"] if algorithm.regression else ["classification"],
        "probabilities": algorithm.probabilistic,
        "scale": algorithm.default_scale,
        "params": [{**asdict(param), "allowed": param.allowed()} for param in algorithm.params],
    }
