"""Ridge regression: least squares with a penalty on the weights. It classifies by fitting -1 and +1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training, Trial
from models.algorithms.shared.hyperplanes import Hyperplanes
from models.algorithms.shared.margins import plane_classes
from models.algorithms.shared.params import Param, Params
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.errors import AnswerWarning
from models.numerics.ridge import LeastSquares

PARAMS = (
    Param(
        "alpha",
        "number",
        1.0,
        "The penalty in summed squared error + alpha * |w|^2. Near 0 it gives ordinary least squares.",
        minimum=1e-12,
        maximum=1e12,
        search=(0.1, 1.0, 10.0, 100.0),
    ),
)


@dataclass(frozen=True)
class Ridge(Hyperplanes):
    is_regression: bool
    converged: bool

    def warnings(self) -> list[AnswerWarning]:
        message = "The solver reached its limit of steps before the weights settled. Raise alpha."
        return [] if self.converged else [AnswerWarning("not_converged", message)]

    def predict(self, X: Matrix) -> Outputs:
        return Outputs(values=self.scores(X)) if self.is_regression else Outputs(self.scores(X))

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        return self.describe(meanings)


def _least_squares(training: Training) -> LeastSquares:
    if training.n_classes:
        targets = np.where(training.y[:, None] == np.array(plane_classes(training)), 1.0, -1.0)
    else:
        targets = training.y[:, None]
    return LeastSquares(training.X, targets, training.weights_or_ones())


def _solve(problem: LeastSquares, training: Training, params: Params) -> Ridge:
    weights, intercepts, converged = problem.solve(params["alpha"])
    return Ridge(weights, intercepts, is_regression=not training.n_classes, converged=converged)


def fit(training: Training, params: Params) -> Ridge:
    return _solve(_least_squares(training), training, params)


def sweep(training: Training, held_out: Matrix, candidates: Sequence[Params]) -> Iterator[Trial]:
    problem = _least_squares(training)
    for index, params in enumerate(candidates):
        model = _solve(problem, training, params)
        yield Trial(index, model.predict(held_out), model.converged)


ALGORITHM = Algorithm(
    name="ridge",
    summary="Penalised least squares: a linear model of a quantity, and a quick linear classifier.",
    params=PARAMS,
    fit=fit,
    model_type=Ridge,
    signed=True,
    probabilistic=False,
    regression=True,
    takes_sparse=lambda params: True,
    sweep=sweep,
)
