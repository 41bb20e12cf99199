"""Scores every candidate of a study out of fold, and keeps the best one's answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict

import numpy as np

from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime
from models.numerics.runtime.threads import blocks, parallel_map
from models.pipeline import Fitted, fit
from models.selection.planning.study import Study
from models.selection.running.across_folds import fit_folds
from models.selection.running.budget import UNLIMITED, Budget
from models.selection.running.decisions import decide_across_folds, fit_decision
from models.selection.running.nested import validate_nested
from models.selection.running.out_of_fold import FoldAnswers, OutOfFold, bytes_per_candidate
from models.selection.running.progress import FitCounter
from models.selection.scoring.cut_offs import Unreachable
from models.selection.scoring.metrics import BY_NAME
from models.selection.scoring.scorecard import Scorecard

BATCH_BYTES = 256 * 2**20  # a grid whose answers would take more is run in batches


class StudyPart(TypedDict):
    """What one worker found for one study, in its share of the folds."""

    batches: list[FoldAnswers]
    nested: FoldAnswers | None


Part = dict[str, StudyPart]  # by the study's key


@dataclass(frozen=True)
class Result:
    """How one candidate did in all the folds."""

    card: Scorecard
    score: float
    unconverged: int  # in how many folds
    stopped: np.ndarray  # (folds,) bool: where a simpler candidate's answers stand in for its own


@dataclass
class Search:
    """The outcome for each candidate, by its index. One that time did not reach is in neither map."""

    results: dict[int, Result] = field(default_factory=dict)
    failures: dict[int, InvalidInput] = field(default_factory=dict)
    unreached: int = 0
    best: int = 0  # only its card is sure to hold its answers


def batches(study: Study) -> list[slice]:
    """Cut the candidates into slices whose out-of-fold answers fit in BATCH_BYTES."""
    return blocks(len(study.candidates), max(BATCH_BYTES // bytes_per_candidate(study), 1))


def thinned_to_one_batch(study: Study) -> Study:
    """Keep evenly spaced candidates, so few that `search` keeps all their answers."""
    all_batches = batches(study)
    step = len(all_batches)
    evenly_spaced = study.candidates[step // 2 :: step]
    return replace(study, candidates=evenly_spaced[all_batches[0]])


def parts_of(study: Study, parts: Sequence[Part]) -> list[StudyPart]:
    return [part[study.key] for part in parts if study.key in part]


def search(
    study: Study, counter: FitCounter, parts: Sequence[Part] = (), budget: Budget = UNLIMITED
) -> Search:
    """Fit what the parts lack, within the budget, and score the candidates that are then complete."""
    found = Search()
    all_batches = batches(study)
    for number, batch in enumerate(all_batches):
        ready = [part["batches"][number] for part in parts_of(study, parts)]
        out_of_fold = OutOfFold(study, study.candidates[batch], ready)
        counter.add(int(out_of_fold.fitted.sum()))
        fit_folds(out_of_fold, range(len(study.folds)), counter, budget)
        _score(out_of_fold, batch.start, found)
        if found.results and len(all_batches) > 1:
            _free_answers(found)
        del out_of_fold  # before the next is filled
    if not found.results:
        failures = [found.failures[index] for index in sorted(found.failures)]
        # Of candidates that all miss a threshold's goal, the caller wants to hear of the nearest.
        raise min(failures, key=lambda error: getattr(error, "shortfall", math.inf), default=OutOfTime())
    found.unreached = len(study.candidates) - len(found.results) - len(found.failures)
    return found


def fit_best(study: Study, found: Search, counter: FitCounter) -> Fitted:
    """Fit the best candidate on all the study's rows, with the decision that its held-out answers teach."""
    decision = fit_decision(study, found.results[found.best].card.answers)
    fitted = fit(study.to_learn_from(), study.candidates[found.best].recipe)
    counter.add(1)
    return decision.given_to(fitted)


def search_within_folds(
    study: Study, folds: range, counter: FitCounter, ready: Sequence[FoldAnswers] = ()
) -> OutOfFold:
    """Answer each of these folds with the candidate and the decision that its own training rows choose."""
    return validate_nested(
        study, lambda inner: fit_best(inner, search(inner, counter), counter), folds, ready
    )


def _score(out_of_fold: OutOfFold, first: int, found: Search) -> None:
    """Add a batch's results to `found`. `first` is the index of the batch's first candidate."""
    study = out_of_fold.study

    def result_of(position: int) -> Result:
        card = out_of_fold.card(position)
        try:
            decide_across_folds(study, card.answers)
        except Unreachable as error:
            out_of_fold.failures[position] = error
        unconverged = int(out_of_fold.unconverged[position].sum())
        return Result(card, card.score(study.metric), unconverged, out_of_fold.stopped[position])

    complete = np.flatnonzero(out_of_fold.fitted.all(axis=1)).tolist()
    for position, result in zip(complete, parallel_map(result_of, complete), strict=True):
        if position not in out_of_fold.failures:
            found.results[first + position] = result
    for position, error in out_of_fold.failures.items():
        found.failures[first + position] = error
    if found.results:
        scores = np.array([result.score for result in found.results.values()])
        found.best = list(found.results)[BY_NAME[study.metric].merit(scores).argmax()]


def _free_answers(found: Search) -> None:
    """Keep the best candidate's answers and only the sums of the rest, so that the batch can be freed."""
    beaten = [index for index in found.results if index != found.best]
    summed = parallel_map(lambda index: found.results[index].card.without_answers(), beaten)
    for index, card in zip(beaten, summed, strict=True):
        found.results[index] = replace(found.results[index], card=card)
