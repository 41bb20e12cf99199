"""The perceptron: correct each mistake in turn, and average the weights if mistakes never cease."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training
from models.algorithms.shared.hyperplanes import Hyperplanes
from models.algorithms.shared.margins import plane_classes
from models.algorithms.shared.params import SEED, Param, Params
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.errors import AnswerWarning
from models.json_numbers import loss_curve
from models.numerics.perceptron import correct_mistakes, shuffle
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, free_threads, parallel_map

PARAMS = (
    Param(
        "epochs",
        "integer",
        50,
        "The most passes over the rows.",
        minimum=1,
        maximum=100_000,
        search=(5, 20, 50),
    ),
    Param("shuffle", "boolean", True, "Visits the rows in a new random order in each epoch."),
    Param("average", "boolean", True, "If mistakes remain, returns the mean of the weights after every row."),
    SEED,
)


@dataclass(frozen=True)
class Perceptron(Hyperplanes):
    converged: bool  # every hyperplane had an epoch with no mistake
    epochs: int
    updates: int
    loss: list[int]  # mistakes in an epoch, over all hyperplanes, at evenly spaced epochs

    def warnings(self) -> list[AnswerWarning]:
        if self.converged:
            return []
        message = (
            f"The perceptron still made mistakes in epoch {self.epochs}, as it always will if no hyperplane "
            "separates the classes. Raise epochs, or use logistic or linear-svm, which allow for overlap."
        )
        return [AnswerWarning("not_converged", message)]

    def predict(self, X: Matrix) -> Outputs:
        return Outputs(self.scores(X))

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        progress = {"epochs": self.epochs, "updates": self.updates, "loss": self.loss}
        return self.describe(meanings) | {"separated": self.converged} | progress


def _fit_planes(
    training: Training, positives: Sequence[int], planes: np.ndarray, params: Params
) -> list[list[int]]:
    """Fill `planes` with w and then b for each of these classes, and return each one's mistakes by epoch."""
    X, weights, rows = training.X, training.weights_or_ones(), len(training.y)
    # Only one class's steps are kept, since a long table with many classes has no room for all.
    steps = lru_cache(maxsize=1)(lambda k: weights * (2.0 * (training.y == positives[k]) - 1.0))
    lags = np.zeros(planes.shape)
    order, random = np.arange(rows), np.random.default_rng(params["seed"])
    mistakes: list[list[int]] = [[] for _ in positives]
    erring = list(range(len(positives)))
    for epoch in range(params["epochs"]):
        if params["shuffle"]:
            shuffle(order, random.random(rows))
        for k in erring:
            check_deadline()
            mistakes[k].append(correct_mistakes(X, steps(k), order, epoch * rows, planes[k], lags[k]))
        if not (erring := [k for k in erring if mistakes[k][-1]]):
            break
    if params["average"]:
        for k in erring:
            planes[k] -= lags[k] / (params["epochs"] * rows)
    return mistakes


def fit(training: Training, params: Params) -> Perceptron:
    positives = plane_classes(training)
    planes = np.zeros((len(positives), training.X.shape[1] + 1))
    # No plane depends on another. Those on one thread share the cost of shuffling.
    shares = blocks(len(planes), math.ceil(len(planes) / free_threads()))
    fits = parallel_map(lambda share: _fit_planes(training, positives[share], planes[share], params), shares)
    mistakes = list(chain(*fits))
    return Perceptron(
        weights=planes[:, :-1].copy(),
        intercepts=planes[:, -1].copy(),
        converged=all(by_epoch[-1] == 0 for by_epoch in mistakes),
        epochs=max(map(len, mistakes)),
        updates=sum(map(sum, mistakes)),
        loss=loss_curve(mistakes).tolist(),
    )


ALGORITHM = Algorithm(
    name="perceptron",
    summary="A hyperplane that moves after each mistake; averaged when the classes overlap.",
    params=PARAMS,
    fit=fit,
    model_type=Perceptron,
    signed=True,
    probabilistic=False,
    takes_sparse=lambda params: True,
)
