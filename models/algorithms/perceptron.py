"""The perceptron: correct each mistake in turn, and average the weights if mistakes never cease."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training
from models.algorithms.shared.hyperplanes import Hyperplanes, one_vs_rest
from models.algorithms.shared.params import SEED, Param, Params
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning
from models.json_numbers import loss_curve
from models.numerics.perceptron import correct_mistakes, shuffle
from models.numerics.rows import Rows, compact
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

    def predict(self, X: np.ndarray) -> Outputs:
        return Outputs(self.scores(X))

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        progress = {"epochs": self.epochs, "updates": self.updates, "loss": self.loss}
        return self.describe(meanings) | {"separated": self.converged} | progress


def _fit_planes(
    X: Rows, width: int, steps: list[np.ndarray], params: Params
) -> list[tuple[np.ndarray, list[int]]]:
    """For each of `steps`, w followed by b, and the mistakes of each epoch. They share each epoch's order."""
    rows = len(steps[0])
    planes, lags = np.zeros((2, len(steps), width + 1))
    order, random = np.arange(rows), np.random.default_rng(params["seed"])
    mistakes: list[list[int]] = [[] for _ in steps]
    erring = list(range(len(steps)))
    for epoch in range(params["epochs"]):
        if params["shuffle"]:
            shuffle(order, random.random(rows))
        for k in erring:
            check_deadline()
            mistakes[k].append(correct_mistakes(X, steps[k], order, epoch * rows, planes[k], lags[k]))
        if not (erring := [k for k in erring if mistakes[k][-1]]):
            break
    if params["average"]:
        planes[erring] -= lags[erring] / (params["epochs"] * rows)
    return list(zip(planes, mistakes, strict=True))


def fit(training: Training, params: Params) -> Perceptron:
    weights, X, width = training.weights_or_ones(), compact(training.X), training.X.shape[1]
    steps = one_vs_rest(training)
    for signs in steps:
        signs *= weights
    shares = blocks(len(steps), math.ceil(len(steps) / free_threads()))  # no plane depends on another
    fits = list(chain(*parallel_map(lambda share: _fit_planes(X, width, steps[share], params), shares)))
    planes = np.array([plane for plane, _ in fits])
    mistakes = [by_epoch for _, by_epoch in fits]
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
)
