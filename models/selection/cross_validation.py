"""Cross-validation from end to end: search, correct for the tuning, report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np

from models.data.frame import Label
from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, WarningJson, as_json
from models.json_numbers import json_number
from models.selection.diagnostics.warnings import data_warnings, model_warnings, search_warnings
from models.selection.planning.grid import Setting
from models.selection.planning.plan import Plan
from models.selection.planning.scheme import Doubt, Scheme
from models.selection.planning.study import Study
from models.selection.running.budget import UNLIMITED, Budget
from models.selection.running.progress import FitCounter, Progress
from models.selection.running.search import Part, Search, parts_of, search, search_within_folds
from models.selection.scoring.bootstrap import Estimate, estimate
from models.selection.scoring.report import FoldResult, Summary, fold_results, summarise
from models.selection.scoring.scorecard import Scorecard

ONE_ROW_METRICS = ("accuracy", "rmse", "mae")


class CandidateScore(TypedDict):
    params: Setting
    score: float | None


class ValidationReport(Summary):
    metric: Annotated[str, "What the candidates were ranked by."]
    # Versions from before 0.4.0 lack these three.
    scheme: NotRequired[Scheme]
    meaning: NotRequired[Annotated[str, "One sentence on what the scores were validated on."]]
    doubts: NotRequired[list[Doubt]]
    correction: Literal["none", "bootstrap", "nested", "other_folds"]
    folds: list[FoldResult]
    best_params: Setting | None
    candidates: Annotated[list[CandidateScore], "Raw scores; `metrics` is corrected for the choice."]
    warnings: list[WarningJson]
    predictions: NotRequired[Annotated[list[Label | None], "Out-of-fold; null if never held out."]]
    probabilities: NotRequired[list[list[float] | None]]


@dataclass(frozen=True)
class Validation:
    search: Search
    card: Scorecard  # the answers that stand for the tuned model
    estimate: Estimate
    report: ValidationReport


def cross_validate(
    problem: Problem, recipe: Recipe, plan: Plan, progress: Progress | None = None, parts: Sequence[Part] = ()
) -> ValidationReport:
    study = Study.of(problem, recipe, plan)
    counter = FitCounter(progress, study.fits)
    report = validate(study, counter, parts).report
    counter.finish()
    return report


def validate(
    study: Study, counter: FitCounter, parts: Sequence[Part] = (), budget: Budget = UNLIMITED
) -> Validation:
    """Score the study's candidates. Of those that finish within the budget, the best is taken."""
    found = search(study, counter, parts, budget)
    if study.nested:
        ready = [part["nested"] for part in parts_of(study, parts) if part["nested"]]
        with budget.enforced():
            nested = search_within_folds(study, range(len(study.folds)), counter, ready)
        card = nested.card(0)
        unconverged = int(nested.unconverged.sum())
        rivals = [card]
    else:
        card = found.results[found.best].card
        unconverged = found.results[found.best].unconverged
        rivals = [result.card for result in found.results.values()]
    corrected = estimate(rivals, study.metric)

    report = write_report(study, card, corrected, search_warnings(study, found, unconverged))
    report["correction"] = "nested" if study.nested else "bootstrap" if len(rivals) > 1 else "none"
    report["best_params"] = dict(study.candidates[found.best].recipe.params)
    scores = {index: json_number(result.score) for index, result in found.results.items()}
    report["candidates"] = [
        {"params": dict(candidate.recipe.params), "score": scores.get(index)}
        for index, candidate in enumerate(study.candidates)
    ]
    return Validation(found, card, corrected, report)


def write_report(
    study: Study, card: Scorecard, corrected: Estimate, warnings: list[AnswerWarning]
) -> ValidationReport:
    """Report on out-of-fold answers. The caller fills in what it knows of the tuning."""
    summary = summarise(card, corrected, study.problem.classes)
    report: ValidationReport = {
        **summary,
        "metric": study.metric,
        "scheme": study.scheme,
        "meaning": study.meaning,
        "doubts": list(study.plan.doubts),
        "correction": "none",
        "folds": _folds(study, card),
        "best_params": None,
        "candidates": [],
        "warnings": as_json(data_warnings(study) + warnings + model_warnings(study, summary)),
    }
    if study.plan.predictions:
        predictions, _, probabilities = card.answers
        classes = study.problem.classes
        labels = predictions if classes is None else np.array(classes, object)[predictions]
        report["predictions"] = _by_row(study, labels)
        if probabilities is not None:
            report["probabilities"] = _by_row(study, probabilities)
    return report


def _folds(study: Study, card: Scorecard) -> list[FoldResult]:
    if not study.folds.leave_one_out:
        return fold_results(card, card.truth.metrics)
    by_row = Scorecard(replace(card.truth, starts=study.folds.starts), card.answers)
    return fold_results(by_row, [name for name in card.truth.metrics if name in ONE_ROW_METRICS])


def _by_row(study: Study, by_entry: np.ndarray) -> list[Any]:
    """Return the first repeat's values in row order, with None for a row that is never held out."""
    entries = study.folds.first_repeat
    position = np.full(len(study.problem), -1)
    position[study.folds.rows[entries]] = np.arange(entries.stop)
    listed = [*by_entry[entries].tolist(), None]
    return [listed[index] for index in position.tolist()]
