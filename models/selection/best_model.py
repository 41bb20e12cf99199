"""The best model in one call: tries a fixed list of candidates, and fits the best blend of them.

Every choice (each candidate's setting, the weights, the temperature, a threshold) is made twice. It is
made on all the out-of-fold answers for the model that is published. For the report it is made again for
each fold, on the other folds alone, so that no row is scored by a choice that it helped to make.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypedDict

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.json_numbers import json_number
from models.pipeline import Blend, Calibration, Fitted, fit
from models.pipeline.blend import mix
from models.pipeline.sampled_shapley import References
from models.selection.cross_validation import write_report
from models.selection.planning.lineup import line_up, with_enough_folds
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.study import FitCounter, Study
from models.selection.running.agenda import Agenda
from models.selection.running.blending import Mixture, fit_mixture
from models.selection.running.decisions import cross_fitting_splits, decide_across_folds, fit_decision
from models.selection.running.members import Member, entry_weights, tune_all
from models.selection.running.search import Part, thinned_to_one_batch
from models.selection.scoring.bootstrap import estimate
from models.selection.scoring.cut_offs import Unreachable
from models.selection.scoring.metrics import BY_NAME
from models.selection.scoring.scorecard import Answers, Scorecard
from models.selection.training import Trained, validated

SHARE_OF_TIME_LEFT = 2 / 3  # for each candidate, as the earlier ones gain the most
FINAL_FIT_COST = 1.25  # in folds
SMOOTH_METRICS = ("log_loss", "brier", "rmse", "r2")  # by these a blend is chosen to be best already


class Standing(TypedDict):
    classifier: str
    params: dict[str, Any]
    score: float | None
    weight: float


class Best(NamedTuple):
    trained: Trained[Fitted | Blend]
    leaderboard: list[Standing]


@dataclass(frozen=True)
class Finalist:
    """Some members, blended."""

    members: Sequence[Member]
    card: Scorecard


def best_model_agenda(
    problem: Problem, recipe: Recipe, plan: Plan, seconds: float, classifiers: Sequence[str] | None = None
) -> Agenda:
    """Line the candidates up, and hold back enough of the time to fit the winners on all the rows."""
    studies = [
        thinned_to_one_batch(each)
        for each in line_up(problem, recipe, with_enough_folds(problem, plan), classifiers)
    ]
    folds = len(studies[0].folds)
    return Agenda(studies, seconds * folds / (folds + FINAL_FIT_COST), SHARE_OF_TIME_LEFT)


def train_best(
    problem: Problem,
    recipe: Recipe,
    plan: Plan,
    seconds: float = math.inf,
    classifiers: Sequence[str] | None = None,
    blend: bool = True,
    progress: Progress | None = None,
    parts: Sequence[Part] = (),
) -> Best:
    """Train the best model. Of `recipe`, the candidates share all but the classifier and params."""
    overall = _overall_study(problem, recipe, plan)
    agenda = best_model_agenda(problem, recipe, plan, seconds, classifiers)
    counter = FitCounter(progress, sum(study.fits for study in agenda.studies) + 1)
    members, warnings = tune_all(agenda, counter, parts)
    singles = [_blended(overall, [member]) for member in members]
    finalists = [_blended(overall, members)] if blend and len(members) > 1 else []
    if not finalists or overall.metric not in SMOOTH_METRICS:
        finalists += singles
    finalists = _decided(overall, finalists)
    winner = _ranked(overall, finalists)[0]
    mixture = _fit_mixture(overall, [each.estimates for each in winner.members], overall.folds.first_repeat)
    fitted = _fit_on_all_rows(overall, winner, mixture)
    counter.finish()

    report = write_report(
        overall, winner.card, estimate([each.card for each in finalists], overall.metric), warnings
    )
    report["correction"] = "nested" if len(finalists) == 1 else "bootstrap"
    weights = {
        id(member): weight for member, weight in zip(winner.members, mixture.weights.tolist(), strict=True)
    }
    leaderboard: list[Standing] = [
        {
            "classifier": single.members[0].recipe.classifier,
            "params": dict(single.members[0].recipe.params),
            "score": json_number(single.card.score(overall.metric)),
            "weight": weights.get(id(single.members[0]), 0.0),
        }
        for single in _ranked(overall, singles)
    ]
    if isinstance(fitted, Fitted):
        report["best_params"] = next(each["params"] for each in leaderboard if each["weight"])
    model: Fitted | Blend = fitted
    return Best(validated(model, fitted.warnings(), report, winner.card), leaderboard)


def _overall_study(problem: Problem, recipe: Recipe, plan: Plan) -> Study:
    """Return the study by which blends are judged: the caller's folds, metric and decision."""
    if plan.inner_folds:
        raise InvalidInput(
            "cv.inner_folds does not apply: each choice is already scored on folds that did not make it.",
            field="cv.inner_folds",
        )
    metric = plan.metric or ("rmse" if problem.classes is None else "cost" if recipe.costs else "log_loss")
    # Boosting stands in for the blend, as it has probabilities and does both tasks.
    stand_in = replace(recipe, classifier="boosting", calibrate=False)
    return Study.of(problem, stand_in, replace(with_enough_folds(problem, plan), metric=metric))


def _fit_mixture(study: Study, estimates: Sequence[np.ndarray], entries: np.ndarray | slice) -> Mixture:
    own = [each[entries] for each in estimates]
    return fit_mixture(own, study.truth.target[entries], entry_weights(study)[entries])


def _blended(study: Study, members: Sequence[Member]) -> Finalist:
    """Score the members' blend, with each fold's settings, weights and temperature from the other folds."""
    estimates = np.empty_like(members[0].estimates)
    predictions = np.empty_like(study.truth.target)
    for split, (learning, scored) in enumerate(cross_fitting_splits(study)):
        of_members = [member.estimates_by_split[split] for member in members]
        weights, temperature = _fit_mixture(study, of_members, learning)
        outputs = mix([each[scored] for each in of_members], weights.tolist(), temperature)
        estimates[scored] = outputs.probabilities if outputs.values is None else outputs.values
        predictions[scored] = study.rule.decide(outputs)
    answers = Answers(predictions, None, estimates if estimates.ndim == 2 else None)
    return Finalist(members, Scorecard(study.truth, answers))


def _decided(study: Study, finalists: list[Finalist]) -> list[Finalist]:
    """Label the finalists' answers by the threshold's goal, if any, and keep those that can meet it."""
    kept, misses = [], []
    for finalist in finalists:
        try:
            decide_across_folds(study, finalist.card.answers)
            kept.append(finalist)
        except Unreachable as error:
            misses.append(error)
    if not kept:
        raise min(misses, key=lambda error: error.shortfall)
    return kept


def _ranked(study: Study, finalists: Sequence[Finalist]) -> list[Finalist]:
    metric = BY_NAME[study.metric]
    return sorted(finalists, key=lambda each: -metric.merit(np.array(each.card.score(study.metric))))


def _fit_on_all_rows(study: Study, winner: Finalist, mixture: Mixture) -> Fitted | Blend:
    """Fit the members that have weight. A lone one is returned as itself, with the temperature."""
    order = np.argsort(-mixture.weights, kind="stable")[: np.count_nonzero(mixture.weights)]

    def fit_member(member: Member) -> Fitted:
        return replace(fit(study.problem, member.recipe), calibration=member.calibration)

    fitted = [fit_member(winner.members[index]) for index in order]
    rule = fit_decision(study, winner.card.answers).rule
    if len(fitted) > 1:
        weights = tuple(mixture.weights[order].tolist())
        return Blend(tuple(fitted), weights, mixture.temperature, rule, References.of(study.problem.frame))
    if study.problem.classes is None:
        return fitted[0]
    calibration = fitted[0].calibration or Calibration(None, None, rule.positive)
    return replace(fitted[0], calibration=replace(calibration, temperature=mixture.temperature), rule=rule)
