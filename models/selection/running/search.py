"""Scores every candidate out of fold and keeps the best one's answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, check_deadline
from models.numerics.runtime.threads import blocks, parallel_map
from models.selection.planning.folds import make_folds
from models.selection.planning.study import FitCounter, Study
from models.selection.running.calibration import apply_calibration, calibrate_across_folds, fit_calibration
from models.selection.running.fitting import Fitter, fit_folds
from models.selection.running.out_of_fold import OutOfFold, bytes_per_candidate
from models.selection.running.schedule import run_folds
from models.selection.scoring.metrics import BY_NAME
from models.selection.scoring.scorecard import Scorecard

SHEET_BYTES = 256 * 2**20  # a grid whose answers would take more is run in batches

State = dict[str, Any]


@dataclass
class Search:
    """By candidate; one that failed or was not reached has no card and no score."""

    cards: dict[int, Scorecard] = field(default_factory=dict)  # the best one's is sure to hold its answers
    scores: dict[int, float] = field(default_factory=dict)
    unconverged: dict[int, int] = field(default_factory=dict)  # folds
    failures: dict[int, InvalidInput] = field(default_factory=dict)
    best: int = 0


def batches(study: Study) -> list[slice]:
    return blocks(len(study.candidates), max(SHEET_BYTES // bytes_per_candidate(study), 1))


def search(
    study: Study, counter: FitCounter, parts: Sequence[State] | None = None, allow_partial: bool = False
) -> Search:
    found = Search()
    all_batches = batches(study)
    for number, batch in enumerate(all_batches):
        candidates = study.candidates[batch]
        if parts:
            out_of_fold = merged(study, len(candidates), [part["batches"][number] for part in parts])
        else:
            out_of_fold = fit_folds(study, candidates, range(len(study.folds)), counter, allow_partial)
        _score(study, out_of_fold, batch.start, found)
        if found.cards and len(all_batches) > 1:
            _free_answers(found)
        del out_of_fold  # before the next is filled
    if not found.cards:
        raise found.failures[min(found.failures)] if found.failures else OutOfTime
    return found


def merged(study: Study, candidates: int, states: Sequence[State]) -> OutOfFold:
    out_of_fold = OutOfFold(study, candidates)
    for state in states:
        out_of_fold.merge(state)
    return out_of_fold


def _score(study: Study, out_of_fold: OutOfFold, first: int, found: Search) -> None:
    def score(position: int) -> tuple[Scorecard, float]:
        if study.recipe.calibrate:
            calibrate_across_folds(study, out_of_fold.answers(position))
        card = out_of_fold.card(position)
        return card, card.score(study.metric)

    complete = np.flatnonzero(out_of_fold.fitted.all(axis=1)).tolist()
    for position, (card, value) in zip(complete, parallel_map(score, complete), strict=True):
        found.cards[first + position] = card
        found.scores[first + position] = value
        found.unconverged[first + position] = int(out_of_fold.unconverged[position].sum())
    found.failures.update({first + position: error for position, error in out_of_fold.failures.items()})
    if found.scores:
        merits = BY_NAME[study.metric].merit(np.array(list(found.scores.values())))
        found.best = list(found.scores)[merits.argmax()]


def _free_answers(found: Search) -> None:
    """Keeps the best candidate's answers and only the sums of the rest, so the sheet can go."""
    truth, answers = found.cards[found.best].truth, found.cards[found.best].answers
    summed = parallel_map(Scorecard.without_answers, found.cards.values())
    found.cards = dict(zip(found.cards, summed, strict=True))
    found.cards[found.best] = Scorecard(truth, answers)


def fit_nested_folds(study: Study, folds: range, counter: FitCounter) -> OutOfFold:
    """Each fold's answers from the candidate, and the calibration, that its own training rows chose."""
    out_of_fold = OutOfFold(study, 1)
    plan = replace(study.plan, folds=study.plan.inner_folds or 0, inner_folds=None, repeats=1, adaptive=True)

    def run(fold: int) -> int:
        check_deadline()
        problem = study.problem.take(study.folds.training_rows(fold))
        inner = replace(study, problem=problem, plan=plan, folds=make_folds(problem, plan))
        found = search(inner, counter)
        fitter = Fitter(study, [study.candidates[found.best]], out_of_fold, counter)
        encoded_bytes = fitter.fit_fold(fold, [0])
        if out_of_fold.failures:
            raise out_of_fold.failures[0]
        if study.recipe.calibrate:
            calibration = fit_calibration(inner, found.cards[found.best].answers)
            apply_calibration(study, calibration, out_of_fold.answers(0), study.folds.entries(fold))
        return encoded_bytes

    run_folds(run, folds)
    return out_of_fold
