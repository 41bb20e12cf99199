"""The linear support vector machine, with each class against the rest.

Minimises |w|^2/2 + C * sum of max(0, 1 - y f(x)); the intercept has no penalty.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Algorithm, Outputs, Training
from models.algorithms.shared.hyperplanes import Hyperplanes, one_vs_rest
from models.algorithms.shared.margins import MARGIN_PARAMS, margin_width, slack_price
from models.algorithms.shared.params import SEED, Param, Params
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning, InvalidInput
from models.json_numbers import json_number, json_numbers, loss_curve
from models.numerics.linear_svm.descent import Descent
from models.numerics.linear_svm.exact import TOLERANCE, solve_hinges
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

    def predict(self, X: np.ndarray) -> Outputs:
        return Outputs(scores=self.scores(X))

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """Margins and objectives are those of the space in which the model was fitted."""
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
    C, weights = slack_price(training, params), training.weights_or_ones()
    problems = [Hinge(signs, weights, C) for signs in one_vs_rest(training)]
    solutions = _solve(training.X, problems, params)

    listed = min(len(weights), max(10, LISTED_ROWS // len(problems)))
    zone_counts = np.zeros((len(problems), len(ZONES)), np.int64)
    zone_rows = np.zeros((*zone_counts.shape, listed), np.int32)
    mean_slacks = np.zeros(len(problems))
    for index, (problem, solution) in enumerate(zip(problems, solutions, strict=True)):
        scores = training.X @ solution.w + solution.b
        shortfalls = 1 - problem.signs * scores
        mean_slacks[index] = np.average(np.maximum(shortfalls, 0), weights=weights)
        zones = np.digitize(shortfalls, (-TOLERANCE, TOLERANCE))
        zones[(scores >= 0) != (problem.signs > 0)] = ZONES.index("misclassified")
        for zone in range(len(ZONES)):
            rows = np.flatnonzero(zones == zone)
            zone_counts[index, zone] = len(rows)
            zone_rows[index, zone, : len(rows)] = rows[:listed]

    return LinearSvm(
        weights=np.array([solution.w for solution in solutions]),
        intercepts=np.array([solution.b for solution in solutions]),
        C=json_number(C),
        solver=params["solver"],
        converged=all(solution.converged for solution in solutions),
        objectives=np.array([solution.primal for solution in solutions]),
        lower_bounds=np.array([max(0.0, solution.dual) for solution in solutions]),
        mean_slacks=mean_slacks,
        zone_counts=zone_counts,
        zone_rows=zone_rows,
        loss=loss_curve([solution.loss for solution in solutions]),
    )


def _solve(X: np.ndarray, problems: list[Hinge], params: Params) -> list[Solution]:
    try:
        exact = solve_hinges(X, problems, params["intercept"])
    except Inseparable:
        plane = "hyperplane" if params["intercept"] else "hyperplane through the origin"
        parts = "the two classes" if len(problems) == 1 else "one of the classes from the rest"
        raise InvalidInput(
            f"The data is not linearly separable: no {plane} separates {parts}, so there is no hard margin. "
            "Use margin 'soft'.",
            field="params.margin",
        ) from None
    if params["solver"] == "auto":
        return exact
    descent = Descent(X, params["intercept"])

    def descend(index: int) -> Solution:
        problem = problems[index]
        if params["solver"] == "pegasos":
            iterates = descent.pegasos(problem, params["seed"])
        else:
            iterates = descent.subgradient(problem, params["step"])
        return descent.best(iterates, problem, params["epochs"], exact[index])

    return parallel_map(descend, range(len(problems)))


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
    check=check,
)
