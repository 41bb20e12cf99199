"""Evaluate: a stored model's metrics on labelled rows, and how much each column matters to them."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np

from models.data.frame import MISSING_CODE, label_text
from models.data.problem import Problem
from models.errors import AnswerWarning, InvalidInput, WarningJson, as_json
from models.numerics.runtime.deadline import check_deadline
from models.pipeline import Predictor
from models.selection.diagnostics.warnings import listing
from models.selection.randomness import generator
from models.selection.scoring.bootstrap import estimate
from models.selection.scoring.model_scorecard import ModelScorecard, predict_by_blocks
from models.selection.scoring.report import Scores, Summary, scores_of, summarise

MOST_SEGMENTS = 200
SHUFFLES = 5
MOST_ROWS = 5000  # for importance; fewer, down to FEWEST_ROWS, where predicting is dear
FEWEST_ROWS = 200
MULTIPLY_ADDS = 2e10
COST_PER_CLASS = 20  # of turning a score into a probability and a label, in multiply-adds
TOLERATED_EXCESS = 10  # times MULTIPLY_ADDS, for the sake of the fewest rows


class Segments(NamedTuple):
    """A column by whose levels the rows are scored apart."""

    column: str
    levels: Sequence[str]
    codes: np.ndarray  # for each of the problem's rows, an index into `levels` or MISSING_CODE


class SegmentScores(Scores):
    level: str | None
    rows: int


class Importance(TypedDict):
    column: str
    importance: float
    spread: float


class Evaluation(Summary):
    rows: int
    warnings: list[WarningJson]
    segments: NotRequired[Annotated[list[SegmentScores], "With `by`: each level, the largest first."]]
    importance: NotRequired[Annotated[list[Importance], "The most important first."]]


def evaluate(
    fitted: Predictor,
    problem: Problem,
    importance: bool = False,
    threshold: float | None = None,
    costs: Mapping[str, float] | None = None,
    by: Segments | None = None,
) -> Evaluation:
    """Score the model. The problem's classes are the model's, followed by any that it never learned."""
    segments = rows_by_level(by) if by else {}
    card = score_rows(fitted, problem, threshold, costs)
    answer: Evaluation = {
        **summarise(card, estimate([card], card.truth.metrics[0]), problem.classes),
        "rows": len(problem),
        "warnings": as_json(card.warnings + _unknown_labels(fitted, problem)),
    }
    if by:
        answer["segments"] = []
    for level, rows in segments.items():
        card = score_rows(fitted, problem.take(rows), threshold, costs)
        scores = scores_of(card.truth, estimate([card], card.truth.metrics[0]))
        answer["segments"].append({"level": level, "rows": len(rows), **scores})
    if importance:
        answer["importance"] = _permutation_importance(fitted, problem, threshold)
    return answer


def score_rows(
    fitted: Predictor,
    problem: Problem,
    threshold: float | None = None,
    costs: Mapping[str, float] | None = None,
) -> ModelScorecard:
    if not len(problem):
        raise InvalidInput("There is no labelled row to evaluate on.", field="rows")
    if costs and fitted.rule.positive is None:
        raise InvalidInput("costs applies only to a model of two classes; leave it out.", field="costs")
    return ModelScorecard(fitted, problem, threshold, costs)


def rows_by_level(by: Segments) -> dict[str | None, np.ndarray]:
    """Return each level's rows, the largest level first. None stands for a missing cell."""
    column, levels, codes = by
    present, counts = np.unique(codes, return_counts=True)
    if len(present) > MOST_SEGMENTS:
        raise InvalidInput(
            f"The column {column!r:.80} has {len(present):,} levels, and `by` takes {MOST_SEGMENTS} at most.",
            field="by",
        )
    return {
        None if code == MISSING_CODE else levels[code]: np.flatnonzero(codes == code)
        for code in present[np.argsort(-counts, kind="stable")].tolist()
    }


def _unknown_labels(fitted: Predictor, problem: Problem) -> list[AnswerWarning]:
    known = len(fitted.classes or ())
    if not (unknown := (problem.classes or ())[known:]):
        return []
    message = (
        f"{np.count_nonzero(problem.target >= known):,} row(s) have a label that the model never learned, "
        f"and count as errors: {listing(f'{label_text(label)!r:.80}' for label in unknown)}."
    )
    return [AnswerWarning("unknown_labels", message)]


def _permutation_importance(fitted: Predictor, problem: Problem, threshold: float | None) -> list[Importance]:
    """Return the accuracy lost, or rmse gained, when each column is shuffled; the most important first."""
    rng = generator()
    features = problem.frame.features
    # Shuffling makes no new text, so each row is embedded once, however often it is answered.
    embedding_cost = sum(block.cost_per_row for block in fitted.embeddings)
    answer_cost = max(fitted.cost_per_row - embedding_cost + COST_PER_CLASS * len(fitted.classes or ()), 1)
    affordable = MULTIPLY_ADDS / (embedding_cost + answer_cost * len(features) * SHUFFLES)
    size = min(len(problem), int(np.clip(affordable, FEWEST_ROWS, MOST_ROWS)))
    if size > TOLERATED_EXCESS * affordable:
        raise InvalidInput(
            f"Shuffling each of {len(features):,} columns would take too long with this model. Leave "
            f"importance out, or send fewer than {TOLERATED_EXCESS * affordable:,.0f} rows.",
            field="importance",
        )
    rows = rng.choice(len(problem), size, replace=False)
    frame = problem.frame.take(np.tile(rows, SHUFFLES))  # a copy, with a stretch for each shuffle
    for block in fitted.embeddings:
        frame = block.embedded(frame)
    shuffled = np.concatenate([rng.permutation(size) for _ in range(SHUFFLES)])

    def errors() -> np.ndarray:
        answers = [each.predictions for _, each in predict_by_blocks(fitted, frame, threshold)]
        predictions = np.concatenate(answers).reshape(SHUFFLES, size)
        if problem.classes is None:
            return np.sqrt(np.mean((predictions - problem.target[rows]) ** 2, axis=1))
        return np.mean(predictions != problem.target[rows], axis=1)

    intact = errors()
    number_columns, code_columns = iter(frame.numbers.T), iter(frame.codes.T)
    found: list[Importance] = []
    for feature in features:
        check_deadline()
        column = next(code_columns if feature.is_coded else number_columns)
        original = column.copy()
        column[:] = original[shuffled]
        harm = errors() - intact
        column[:] = original
        found.append({"column": feature.name, "importance": float(harm.mean()), "spread": float(harm.std())})
    return sorted(found, key=lambda entry: -entry["importance"])
