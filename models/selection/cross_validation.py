"""Cross-validation from end to end: search, correct for the tuning, report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning
from models.json_numbers import json_number
from models.selection.diagnostics.warnings import baseline_warnings, data_warnings, search_warnings
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.study import FitCounter, Study
from models.selection.running.search import Search, State, fit_nested_folds, merged, search
from models.selection.scoring.bootstrap import Estimate, estimate
from models.selection.scoring.report import fold_results, summarise
from models.selection.scoring.scorecard import Scorecard

ONE_ROW_METRICS = ("accuracy", "rmse", "mae")


@dataclass(frozen=True)
class Validation:
    found: Search
    card: Scorecard  # the answers that stand for the tuned model
    estimate: Estimate
    answer: dict[str, Any]
    warnings: list[AnswerWarning]


def cross_validate(
    problem: Problem,
    recipe: Recipe,
    plan: Plan,
    progress: Progress | None = None,
    parts: Sequence[State] | None = None,
) -> dict[str, Any]:
    study = Study.of(problem, recipe, plan)
    counter = FitCounter(progress, study.fits)
    answer = validate(study, counter, parts).answer
    counter.finish()
    return answer


def validate(
    study: Study, counter: FitCounter, parts: Sequence[State] | None = None, allow_partial: bool = False
) -> Validation:
    found = search(study, counter, parts, allow_partial and not study.nested)
    if study.nested:
        if parts:
            out_of_fold = merged(study, 1, [part["nested"] for part in parts])
        else:
            out_of_fold = fit_nested_folds(study, range(len(study.folds)), counter)
        card, unconverged = Scorecard(study.truth, out_of_fold.answers(0)), int(out_of_fold.unconverged.sum())
        rivals, correction = [card], "nested"
    else:
        card, unconverged = found.cards[found.best], found.unconverged[found.best]
        rivals = list(found.cards.values())
        correction = "bootstrap" if len(rivals) > 1 else "none"
    corrected = estimate(rivals, study.metric)
    summary = summarise(card, corrected, study.problem.classes)
    warnings = (
        data_warnings(study) + search_warnings(study, found, unconverged) + baseline_warnings(study, summary)
    )
    answer = {
        **summary,
        "metric": study.metric,
        "correction": correction,
        "folds": _folds(study, card),
        "best_params": dict(study.candidates[found.best].recipe.params),
        "candidates": [
            {"params": dict(candidate.recipe.params), "score": json_number(found.scores.get(index, np.nan))}
            for index, candidate in enumerate(study.candidates)
        ],
        "warnings": [warning._asdict() for warning in warnings],
    }
    if study.plan.predictions:
        answer |= _predictions(study, card)
    return Validation(found, card, corrected, answer, warnings)


def _folds(study: Study, card: Scorecard) -> list[dict[str, Any]]:
    if not study.folds.leave_one_out:
        return fold_results(card, card.truth.metrics)
    by_row = Scorecard(replace(card.truth, starts=study.folds.starts), card.answers)
    return fold_results(by_row, [name for name in card.truth.metrics if name in ONE_ROW_METRICS])


def _predictions(study: Study, card: Scorecard) -> dict[str, list[Any]]:
    """The first repeat's answers, in row order; None for a row that is never held out."""
    entries, classes = study.folds.first_repeat, study.problem.classes
    position = np.full(len(study.problem), -1)
    position[study.folds.rows[entries]] = np.arange(entries.stop)
    predictions, _, probabilities = card.answers
    columns = {"predictions": predictions if classes is None else np.array(classes, object)[predictions]}
    if probabilities is not None:
        columns["probabilities"] = probabilities
    listed = {name: [*values[entries].tolist(), None] for name, values in columns.items()}
    return {name: [values[index] for index in position.tolist()] for name, values in listed.items()}
