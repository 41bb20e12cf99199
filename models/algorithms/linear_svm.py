"""The linear support vector machine, with each class against the rest.

Minimises |w|^2/2 + C * sum of max(0, 1 - y f(x)); the intercept has no penalty.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training
from models.algorithms.shared.hyperplanes import Hyperplanes
from models.algorithms.shared.margins import MARGIN_PARAMS, margin_width, plane_classes, slack_price
from models.algorithms.shared.params import SEED, Param, Params
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.errors import AnswerWarning, InvalidInput
from models.json_numbers import json_number, json_numbers, loss_curve
from models.numerics.linear_svm.descent import Descent
from models.numerics.linear_svm.exact import TOLERANCE, ExactSolver
from models.numerics.linear_svm.problem import Hinge, Inseparable, Solution
from models.numerics.runtime.threads import parallel_map

PARAMS = (
    *MARGIN_PARAMS,
    Param("intercept", "boolean", True, "False fixes b at 0."),
    Param(
        "solver",
        "choice",
        "auto",
        "auto is exact and fastest. subgradient (full batch) and pegasos (row by row) are approximate.",
        choices=("auto", "subgradient", "pegasos"),
    ),
    Param(
        "step",
        "number",
        None,
        "A constant step. By default the step starts long and decays, in cycles of growing length.",
        above=0,
        requires={"solver": ("subgradient",)},
    ),
    Param(
        "epochs",
        "integer",
        None,
        "Passes over the rows. By default, as many as bring the objective within 1% of the optimum.",
        minimum=1,
        maximum=1_000_000,
        requires={"solver": ("subgradient", "pegasos")},
    ),
    replace(SEED, requires={"solver": ("pegasos",)}),
)

ZONES = ("outside", "on", "inside", "misclassified")  # where a training row lies, by its y f(x)
LISTED_ROWS = 5000  # for each zone, shared among the hyperplanes


@dataclass(frozen=True)
class LinearSvm(Hyperplanes):
    C: float | None  # None for a hard margin
    solver: str
    converged: bool
    objectives: np.ndarray  # (m,)
    lower_bounds: np.ndarray  # (m,) dual objectives
    mean_slacks: np.ndarray  # (m,)
    zone_counts: np.ndarray  # (m, zones)
    zone_rows: np.ndarray  # (m, zones, listed) the first positions in each zone
    loss: np.ndarray

    def warnings(self) -> list[AnswerWarning]:
        if self.converged:
            return []
        if self.solver == "auto":
            advice = "Use scale 'standard', or a smaller C."
        else:
            advice = "Use solver 'auto'; or scale 'standard', more epochs or a smaller C."
        message = (
            f"linear-svm stopped short of the optimum: its objective is {self.objectives.sum():.6g}, "
            f"and the best may be as low as {self.lower_bounds.sum():.6g}. {advice}"
        )
        return [AnswerWarning("not_converged", message)]

    def predict(self, X: Matrix) -> Outputs:
        return Outputs(scores=self.scores(X))

    def is_support_vector(self, X: Matrix, y: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return whether each of these training rows is on or inside the margin of any hyperplane."""
        scores = self.scores(X).reshape(len(y), -1)
        is_positive = y[:, None] == (1 if len(self.weights) == 1 else np.arange(len(self.weights)))
        return np.where(is_positive, scores, -scores).min(axis=1) <= 1 + TOLERANCE

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """Describe each hyperplane. Margins and objectives are in the scaled space of the fit."""
        planes = self.describe(meanings)["hyperplanes"]
        listed = self.zone_rows.shape[2]
        for index, plane in enumerate(planes):
            counts = self.zone_counts[index].tolist()
            zones = zip(ZONES, self.zone_rows[index], counts, strict=True)
            plane |= {
                "margin": margin_width(float(np.linalg.norm(self.weights[index]))),
                "objective": json_number(self.objectives[index]),
                "duality_gap": json_number(max(0.0, self.objectives[index] - self.lower_bounds[index])),
                "mean_slack": json_number(self.mean_slacks[index]),
                "row_counts": dict(zip(ZONES, counts, strict=True)),
                "rows": {zone: meanings.row_numbers[rows[:count]].tolist() for zone, rows, count in zones},
                "rows_cut": max(counts) > listed,
            }
        return {
            "hyperplanes": planes,
            "C": self.C,
            "objective": json_number(self.objectives.sum()),
            "loss": json_numbers(self.loss),
        }


def fit(training: Training, params: Params) -> LinearSvm:
    X, C, row_weights = training.X, slack_price(training, params), training.weights_or_ones()
    positives, solve = plane_classes(training), _solver(training, params)
    count = len(positives)
    weights = np.empty((count, X.shape[1]))
    intercepts, objectives, lower_bounds, mean_slacks = np.empty((4, count))
    zone_counts = np.zeros((count, len(ZONES)), np.int64)
    zone_rows = np.zeros((count, len(ZONES), min(len(row_weights), max(10, LISTED_ROWS // count))), np.int32)

    def fit_plane(plane: int) -> tuple[bool, list[float]]:
        """Fill in one plane's figures, so that only the planes in progress hold a value for each row."""
        signs = np.where(training.y == positives[plane], 1.0, -1.0)
        found = solve(Hinge(signs, row_weights, C))
        weights[plane], intercepts[plane] = found.w, found.b
        objectives[plane], lower_bounds[plane] = found.primal, max(0.0, found.dual)
        scores = X @ found.w + found.b
        mean_slacks[plane] = np.average(np.maximum(1 - signs * scores, 0), weights=row_weights)
        if params["solver"] == "auto" and found.converged:
            # The multipliers tell more exactly than the scores which rows lie on the margin.
            is_free = (found.multipliers > 0) & (found.multipliers < C * row_weights)
            scores[is_free] = signs[is_free]
        for zone, rows in enumerate(_rows_by_zone(scores, signs)):
            zone_counts[plane, zone] = len(rows)
            zone_rows[plane, zone, : len(rows)] = rows[: zone_rows.shape[2]]
        return found.converged, found.loss

    converged, losses = zip(*parallel_map(fit_plane, range(count)), strict=True)
    return LinearSvm(
        weights=weights,
        intercepts=intercepts,
        C=json_number(C),
        solver=params["solver"],
        converged=all(converged),
        objectives=objectives,
        lower_bounds=lower_bounds,
        mean_slacks=mean_slacks,
        zone_counts=zone_counts,
        zone_rows=zone_rows,
        loss=loss_curve(losses),
    )


def _rows_by_zone(scores: np.ndarray, signs: np.ndarray) -> list[np.ndarray]:
    shortfalls = 1 - signs * scores
    zones = (shortfalls >= -TOLERANCE).astype(np.int8) + (shortfalls >= TOLERANCE)
    zones[(scores >= 0) != (signs > 0)] = ZONES.index("misclassified")
    return [np.flatnonzero(zones == zone) for zone in range(len(ZONES))]


def _solver(training: Training, params: Params) -> Callable[[Hinge], Solution]:
    """Prepare the rows for the chosen solver, and return a function that solves one class's problem."""
    exact = ExactSolver(training.X, params["intercept"])

    def solve_exactly(problem: Hinge) -> Solution:
        try:
            return exact.solve(problem)
        except Inseparable:
            plane = "hyperplane" if params["intercept"] else "hyperplane through the origin"
            parts = "the two classes" if training.n_classes == 2 else "one of the classes from the rest"
            raise InvalidInput(
                f"The data is not linearly separable: no {plane} separates {parts}, so there is no hard "
                "margin. Use margin 'soft'.",
                field="params.margin",
            ) from None

    if params["solver"] == "auto":
        return solve_exactly
    descent = Descent(training.X, params["intercept"])

    def descend(problem: Hinge) -> Solution:
        if params["solver"] == "pegasos":
            iterates = descent.pegasos(problem, params["seed"])
        else:
            iterates = descent.subgradient(problem, params["step"])
        return descent.best(iterates, problem, params["epochs"], solve_exactly(problem))

    return descend


def check(params: Params, rows: int, regression: bool) -> None:
    if params["margin"] == "hard" and params["solver"] != "auto":
        raise InvalidInput(
            f"Solver {params['solver']!r} is for soft margins; a hard margin needs solver 'auto'.",
            field="params.solver",
        )


ALGORITHM = Algorithm(
    name="linear-svm",
    summary="The hyperplane with the widest margin. Suits many rows, and text.",
    params=PARAMS,
    fit=fit,
    model_type=LinearSvm,
    signed=True,
    probabilistic=False,
    takes_sparse=lambda params: True,
    check=check,
)
