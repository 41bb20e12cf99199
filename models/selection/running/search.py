"""Scores every candidate out of fold and keeps the best one's answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict

import numpy as np

from models.errors import InvalidInput
from models.numerics.runtime.deadline import OutOfTime, check_deadline
from models.numerics.runtime.threads import blocks, parallel_map
from models.selection.planning.folds import make_folds
from models.selection.planning.study import FitCounter, Study
from models.selection.running.decisions import decide_across_folds, fit_decision, learns_decision
from models.selection.running.fitting import Fitter, fit_folds
from models.selection.running.out_of_fold import FoldAnswers, OutOfFold, bytes_per_candidate
from models.selection.running.schedule import Timer, run_folds
from models.selection.scoring.cut_offs import Unreachable
from models.selection.scoring.metrics import BY_NAME
from models.selection.scoring.scorecard import Scorecard

BATCH_BYTES = 256 * 2**20  # a grid whose answers would take more is run in batches


class StudyPart(TypedDict):
    """What one worker found for one study, in its share of the folds."""

    batches: list[FoldAnswers]
    nested: FoldAnswers | None


Part = dict[str, StudyPart]  # by the study's key


@dataclass
class Search:
    """Results by candidate. One that failed or was not reached has no card and no score."""

    cards: dict[int, Scorecard] = field(default_factory=dict)  # the best one's is sure to hold its answers
    scores: dict[int, float] = field(default_factory=dict)
    unconverged: dict[int, int] = field(default_factory=dict)  # in how many folds
    failures: dict[int, InvalidInput] = field(default_factory=dict)
    unreached: int = 0  # for how many candidates time ran out
    best: int = 0


def batches(study: Study) -> list[slice]:
    """Cut the candidates into slices whose out-of-fold answers fit in BATCH_BYTES."""
    return blocks(len(study.candidates), max(BATCH_BYTES // bytes_per_candidate(study), 1))


def thinned_to_one_batch(study: Study) -> Study:
    """Keep evenly spaced candidates, so few that `search` keeps all their answers."""
    step = len(batches(study))
    return replace(study, candidates=study.candidates[step // 2 :: step][: batches(study)[0].stop])


def parts_of(study: Study, parts: Sequence[Part]) -> list[StudyPart]:
    return [part[study.key] for part in parts if study.key in part]


def search(
    study: Study, counter: FitCounter, parts: Sequence[Part] = (), seconds: float = math.inf
) -> Search:
    """Fit what the parts lack, for at most `seconds`, and score the candidates that are then complete."""
    found, timer, all_batches = Search(), Timer(seconds), batches(study)
    for number, batch in enumerate(all_batches):
        ready = [part["batches"][number] for part in parts_of(study, parts)]
        out_of_fold = OutOfFold(study, study.candidates[batch], ready)
        fit_folds(out_of_fold, range(len(study.folds)), counter, timer.seconds_left())
        _score(out_of_fold, batch.start, found)
        if found.cards and len(all_batches) > 1:
            _free_answers(found)
        del out_of_fold  # before the next is filled
    if not found.cards:
        failures = [found.failures[index] for index in sorted(found.failures)]
        # Of candidates that all miss a threshold's goal, the caller wants to hear of the nearest.
        raise min(failures, key=lambda error: getattr(error, "shortfall", math.inf), default=OutOfTime())
    found.unreached = len(study.candidates) - len(found.cards) - len(found.failures)
    return found


def _score(out_of_fold: OutOfFold, first: int, found: Search) -> None:
    """Add a batch's results to `found`. `first` is the index of the batch's first candidate."""
    study = out_of_fold.study

    def score(position: int) -> tuple[Scorecard, float]:
        card = out_of_fold.card(position)
        try:
            decide_across_folds(study, card.answers)
        except Unreachable as error:
            out_of_fold.failures[position] = error
        return card, card.score(study.metric)

    complete = np.flatnonzero(out_of_fold.fitted.all(axis=1)).tolist()
    for position, (card, value) in zip(complete, parallel_map(score, complete), strict=True):
        if position not in out_of_fold.failures:
            found.cards[first + position] = card
            found.scores[first + position] = value
            found.unconverged[first + position] = int(out_of_fold.unconverged[position].sum())
    found.failures.update({first + position: error for position, error in out_of_fold.failures.items()})
    if found.scores:
        merits = BY_NAME[study.metric].merit(np.array(list(found.scores.values())))
        found.best = list(found.scores)[merits.argmax()]


def _free_answers(found: Search) -> None:
    """Keep the best candidate's answers and only the sums of the rest, so that the batch can be freed."""
    truth, answers = found.cards[found.best].truth, found.cards[found.best].answers
    summed = parallel_map(Scorecard.without_answers, found.cards.values())
    found.cards = dict(zip(found.cards, summed, strict=True))
    found.cards[found.best] = Scorecard(truth, answers)


def fit_nested_folds(out_of_fold: OutOfFold, folds: range, counter: FitCounter) -> OutOfFold:
    """Answer each fold still missing with the candidate and decision that its own training rows choose."""
    study, fitter = out_of_fold.study, Fitter(out_of_fold, counter)
    plan = replace(study.plan, folds=study.plan.inner_folds or 0, inner_folds=None, repeats=1, adaptive=True)

    def run(fold: int) -> int:
        check_deadline()
        problem = study.problem.take(study.folds.training_rows(fold))
        inner = replace(study, problem=problem, plan=plan, folds=make_folds(problem, plan))
        found = search(inner, counter)
        encoded_bytes = fitter.fit_fold(fold, [0], [study.candidates[found.best]])
        if out_of_fold.failures:
            raise out_of_fold.failures[0]
        if learns_decision(study.recipe):
            decision = fit_decision(inner, found.cards[found.best].answers)
            decision.apply(out_of_fold.answers(0), study.folds.entries(fold))
        return encoded_bytes

    run_folds(run, [fold for fold in folds if not out_of_fold.fitted[0, fold]])
    return out_of_fold
