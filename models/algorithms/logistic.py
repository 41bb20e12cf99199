"""Logistic regression: minimise |w|^2 / 2 + C * (summed cross-entropy), with a free intercept.

Two classes share one hyperplane and a sigmoid; more have one each and a softmax.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training, Trial
from models.algorithms.shared.hyperplanes import Hyperplanes, softmax
from models.algorithms.shared.params import Param, Params
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Encoding, Matrix
from models.errors import AnswerWarning
from models.json_numbers import loss_curve
from models.numerics.logistic.conjugate import ConjugateNewton
from models.numerics.logistic.cross_entropy import CrossEntropy, DenseCrossEntropy, Point
from models.numerics.logistic.descent import Descent, GradientDescent, Newton
from models.numerics.logistic.sparse import SparseCrossEntropy

PARAMS = (
    Param(
        "C",
        "number",
        1.0,
        "How much the loss counts against the size of the weights; larger fits the rows more closely.",
        above=0,
        maximum=1e15,
        search=(0.001, 0.01, 0.1, 1.0, 10.0, 100.0),
        requires={"penalty": ("l2",)},
    ),
    Param(
        "penalty",
        "choice",
        "l2",
        "'l2' keeps the weights small; 'none' is plain maximum likelihood, with each category's first level "
        "as its reference.",
        choices=("l2", "none"),
    ),
    Param(
        "solver",
        "choice",
        "auto",
        "'auto' is Newton's method with L-BFGS; 'gradient-descent' is slower, and needs scaled columns.",
        choices=("auto", "gradient-descent"),
    ),
)

# Shares of the objective. The tight one leaves scores about 1e-8 from the optimum, wherever the search began.
_TIGHT = 1e-16
_UNPENALISED_LOOSE = 1e-6
_UNPENALISED_TIGHT = 1e-14
_OUTLYING_MARGIN = 60  # the search pushes no row this far: it is a far outlier, which any step moves a lot
_LARGEST_EXPONENT = 709

Solver = Newton | ConjugateNewton | GradientDescent


@dataclass(frozen=True)
class Logistic(Hyperplanes):
    converged: bool
    separable: bool  # known only where there is no penalty
    iterations: int
    log_likelihood: float
    loss: np.ndarray  # the objective at evenly spaced iterations, the first and last included

    def warnings(self) -> list[AnswerWarning]:
        warnings = []
        if self.separable:
            message = (
                "The classes are separable, wholly or in part, so the likelihood has no maximum: some "
                "weights are arbitrarily large and their probabilities overconfident. Use penalty 'l2'."
            )
            warnings.append(AnswerWarning("separable_data", message))
        if not self.converged:
            message = (
                f"logistic stopped after {self.iterations} iterations, short of the optimum. "
                "Use scale 'standard', solver 'auto', or penalty 'l2' with a smaller C."
            )
            warnings.append(AnswerWarning("not_converged", message))
        return warnings

    def predict(self, X: Matrix) -> Outputs:
        scores = self.scores(X)
        return Outputs(scores=scores, probabilities=softmax(scores))

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """Add odds ratios per unit of each column: beyond two classes, against their geometric mean."""
        described = self.describe(meanings)
        for plane in described["hyperplanes"]:
            plane["odds_ratios"] = {
                name: math.exp(weight) if weight < _LARGEST_EXPONENT else None
                for name, weight in plane["weights"].items()
            }
        return described | {
            "log_likelihood": self.log_likelihood,
            "objective": float(self.loss[-1]),
            "iterations": self.iterations,
            "loss": self.loss.tolist(),
        }


def fit(training: Training, params: Params) -> Logistic:
    objective, newton = _objective_and_newton(training, penalised=params["penalty"] == "l2")
    solver = newton if params["solver"] == "auto" else GradientDescent(objective)
    if params["penalty"] == "none":
        return _fit_unpenalised(objective, solver)
    return _fit_penalised(objective, solver, objective.start(), params["C"])[0]


def sweep(training: Training, held_out: Matrix, candidates: Sequence[Params]) -> Iterator[Trial]:
    """Fit each C from the optimum of the next smaller one. The optimum is unique, so that changes nothing."""
    path = []
    for index, params in enumerate(candidates):
        if params["penalty"] == "l2" and params["solver"] == "auto":
            path.append((params["C"], index))
        else:
            model = fit(training, params)
            yield Trial(index, model.predict(held_out), model.converged)
    if not path:
        return
    objective, solver = _objective_and_newton(training, penalised=True)
    point = objective.start()
    for C, index in sorted(path):
        model, point = _fit_penalised(objective, solver, point, C)
        if not model.converged:  # where a search stops short does depend on its start
            model = fit(training, candidates[index])
        yield Trial(index, model.predict(held_out), model.converged)


def _objective_and_newton(training: Training, penalised: bool) -> tuple[CrossEntropy, Solver]:
    labels = training.y, training.n_classes, training.weights_or_ones()
    if isinstance(training.X, np.ndarray):
        dense = DenseCrossEntropy(training.X, *labels, penalised)
        return dense, Newton(dense)
    sparse = SparseCrossEntropy(training.X, *labels)
    return sparse, ConjugateNewton(sparse)


def _fit_penalised(objective: CrossEntropy, solver: Solver, start: Point, C: float) -> tuple[Logistic, Point]:
    descent = solver.minimise(start, 1 / max(C, 1e-200), _TIGHT)  # a smaller C's inverse could overflow
    return _model(objective, descent, C, separable=False), descent.point


def _fit_unpenalised(objective: CrossEntropy, solver: Solver) -> Logistic:
    start = objective.start()
    rough = solver.minimise(start, 0.0, _UNPENALISED_LOOSE, floor=start.loss)
    if _separates(objective, rough.point):
        return _model(objective, rough, 1.0, separable=True)
    fine = solver.minimise(rough.point, 0.0, _UNPENALISED_TIGHT, floor=start.loss)
    separable = _separates(objective, fine.point) or _drifts(objective, rough.point, fine.point)
    return _model(objective, fine._replace(values=rough.values + fine.values[1:]), 1.0, separable)


def _separates(objective: CrossEntropy, point: Point) -> bool:
    return all((margins > 0).all() for margins in objective.margins(point.coefficients))


def _drifts(objective: CrossEntropy, rough: Point, fine: Point) -> bool:
    """Detect partial separation (Albert and Anderson, 1984).

    With the loss all but settled, the weights then go on in a direction that helps some rows and harms none.
    """
    harm = gain = 0.0
    margins = zip(objective.margins(rough.coefficients), objective.margins(fine.coefficients), strict=True)
    for before, after in margins:
        harm = max(harm, (before - after).max())
        gain = max(gain, (after - before).max(initial=0, where=after < _OUTLYING_MARGIN))
    return bool(gain > 1 and harm < 0.01 * gain)


def _model(objective: CrossEntropy, descent: Descent, C: float, separable: bool) -> Logistic:
    values = np.minimum.accumulate(descent.values)  # the last steps change only digits that are rounding
    return Logistic(
        *objective.hyperplanes(descent.point.coefficients),
        converged=descent.converged,
        separable=separable,
        iterations=len(values) - 1,
        log_likelihood=-descent.point.loss,
        loss=C * loss_curve([values]),
    )


def _encoding(params: Params) -> Encoding:
    return "reference" if params["penalty"] == "none" else "one-hot"


ALGORITHM = Algorithm(
    name="logistic",
    summary="Logistic regression: linear, with probabilities and odds ratios. A sound first choice.",
    params=PARAMS,
    fit=fit,
    model_type=Logistic,
    signed=True,
    probabilistic=True,
    encoding=_encoding,
    takes_sparse=lambda params: True,
    sweep=sweep,
)
