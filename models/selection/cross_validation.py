"""Cross-validation from end to end: search, correct for the tuning, report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np

from models.data.frame import Label
from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning
from models.json_numbers import json_number
from models.numerics.runtime.deadline import time_budget
from models.selection.diagnostics.warnings import data_warnings, model_warnings, search_warnings
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.study import FitCounter, Study
from models.selection.running.out_of_fold import OutOfFold
from models.selection.running.schedule import Timer
from models.selection.running.search import Part, Search, fit_nested_folds, parts_of, search
from models.selection.scoring.bootstrap import Estimate, estimate
from models.selection.scoring.report import FoldResult, Summary, WarningJson, as_json, fold_results, summarise
from models.selection.scoring.scorecard import Scorecard

ONE_ROW_METRICS = ("accuracy", "rmse", "mae")


class CandidateScore(TypedDict):
    params: dict[str, Any]
    score: float | None


class ValidationReport(Summary):
    metric: str
    correction: Literal["none", "bootstrap", "nested", "other_folds"]
    folds: list[FoldResult]
    best_params: dict[str, Any] | None
    candidates: list[CandidateScore]
    warnings: list[WarningJson]
    predictions: NotRequired[list[Label | None]]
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
    study: Study, counter: FitCounter, parts: Sequence[Part] = (), seconds: float = math.inf
) -> Validation:
    """Score the study's candidates. Given `seconds`, the best of those that finish in time is taken."""
    timer = Timer(seconds)
    found = search(study, counter, parts, seconds)
    card, unconverged = found.cards[found.best], found.unconverged[found.best]
    rivals = list(found.cards.values())
    if study.nested:
        states = [part["nested"] for part in parts_of(study, parts) if part["nested"]]
        out_of_fold = OutOfFold(study, study.candidates[:1], states)
        with time_budget(timer.seconds_left()):
            fit_nested_folds(out_of_fold, range(len(study.folds)), counter)
        card, unconverged = out_of_fold.card(0), int(out_of_fold.unconverged.sum())
        rivals = [card]
    corrected = estimate(rivals, study.metric)
    report = write_report(study, card, corrected, search_warnings(study, found, unconverged))
    report["correction"] = "nested" if study.nested else "bootstrap" if len(rivals) > 1 else "none"
    report["best_params"] = dict(study.candidates[found.best].recipe.params)
    report["candidates"] = [
        {"params": dict(candidate.recipe.params), "score": json_number(found.scores.get(index, np.nan))}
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
        "correction": "none",
        "folds": _folds(study, card),
        "best_params": None,
        "candidates": [],
        "warnings": as_json(data_warnings(study) + warnings + model_warnings(study, summary)),
    }
    if study.plan.predictions:
        (predictions, _, probabilities), classes = card.answers, study.problem.classes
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
