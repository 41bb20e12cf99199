"""Evaluate: a fitted model's metrics on labelled rows, and how much each column matters to them."""

from typing import Any

import numpy as np

from models.data.problem import Problem
from models.errors import InvalidInput
from models.numerics.runtime.deadline import check_deadline
from models.pipeline import Fitted
from models.selection.planning.randomness import generator
from models.selection.scoring.bootstrap import estimate
from models.selection.scoring.report import summarise
from models.selection.scoring.scorecard import Answers, Scorecard, Truth

SHUFFLES = 5
MOST_ROWS = 5000  # for importance; fewer, down to FEWEST_ROWS, where predicting is dear
FEWEST_ROWS = 200
MULTIPLY_ADDS = 2e10
TOLERATED_EXCESS = 10  # times that many, for the sake of the fewest rows


def evaluate(
    fitted: Fitted, problem: Problem, importance: bool = False, threshold: float | None = None
) -> dict[str, Any]:
    if not len(problem):
        raise InvalidInput("There is no labelled row to evaluate on.", field="rows")
    binary = fitted.rule.positive is not None
    wants_scores = "scores" in fitted.offers and (binary or not fitted.has_probabilities)
    prediction = fitted.predict(problem.frame, threshold, ("scores",) if wants_scores else ())
    scores = np.asarray(prediction.extras["scores"]) if wants_scores else None
    truth = Truth.of(problem, np.arange(len(problem)), np.array([0, len(problem)]), fitted.rule.positive)
    card = Scorecard(truth, Answers(prediction.predictions, scores, prediction.probabilities))
    answer = {
        **summarise(card, estimate([card], truth.metrics[0]), problem.classes),
        "rows": len(problem),
        "warnings": [warning._asdict() for warning in prediction.warnings],
    }
    if importance:
        answer["importance"] = _permutation_importance(fitted, problem, threshold)
    return answer


def _permutation_importance(
    fitted: Fitted, problem: Problem, threshold: float | None
) -> list[dict[str, Any]]:
    """The accuracy lost, or rmse gained, when one column is shuffled; the most important column first."""
    rng = generator()
    features = problem.frame.features
    affordable = MULTIPLY_ADDS / (max(fitted.cost_per_row, 1) * len(features) * SHUFFLES)
    size = min(len(problem), int(np.clip(affordable, FEWEST_ROWS, MOST_ROWS)))
    if size > TOLERATED_EXCESS * affordable:
        raise InvalidInput(
            f"Shuffling each of {len(features):,} columns would take too long with this model. Leave "
            f"importance out, or send fewer than {TOLERATED_EXCESS * affordable:,.0f} rows.",
            field="importance",
        )
    rows = rng.choice(len(problem), size, replace=False)
    frame = problem.frame.take(np.tile(rows, SHUFFLES))  # a copy, with a stretch for each shuffle
    shuffled = np.concatenate([rng.permutation(size) for _ in range(SHUFFLES)])

    def errors() -> np.ndarray:
        predictions = fitted.predict(frame, threshold).predictions.reshape(SHUFFLES, size)
        if problem.classes is None:
            return np.sqrt(np.mean((predictions - problem.target[rows]) ** 2, axis=1))
        return np.mean(predictions != problem.target[rows], axis=1)

    intact = errors()
    number_columns, code_columns = iter(frame.numbers.T), iter(frame.codes.T)
    found: list[dict[str, Any]] = []
    for feature in features:
        check_deadline()
        column = next(code_columns if feature.is_coded else number_columns)
        original = column.copy()
        column[:] = original[shuffled]
        harm = errors() - intact
        column[:] = original
        found.append({"column": feature.name, "importance": float(harm.mean()), "spread": float(harm.std())})
    return sorted(found, key=lambda entry: -entry["importance"])
