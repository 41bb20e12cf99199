"""The best model in one call: tries a fixed list of candidates, and fits the best blend of them.

Every choice (each candidate's setting, the weights, the temperature, a threshold) is made twice. It is
made on all the out-of-fold answers for the model that is published. For the report it is made again for
each fold, on the other folds' answers alone.

Those answers come from models that were trained on the scored fold, so a chance pattern in the table can
still be chosen and then rewarded. That matters only with few rows, and there the report comes from nested
folds: the whole procedure runs again on each fold's training rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.json_numbers import json_number
from models.numerics.runtime.deadline import OutOfTime, check_deadline
from models.numerics.runtime.threads import parallel_map
from models.pipeline import Blend, Calibration, Fitted, Predictor, fit
from models.pipeline.blend import Constant, mix
from models.pipeline.sampled_shapley import References
from models.selection.cross_validation import write_report
from models.selection.planning.grid import Setting
from models.selection.planning.lineup import line_up, with_enough_folds
from models.selection.planning.plan import Plan
from models.selection.planning.study import Study
from models.selection.running.blending import Mixture, fit_mixture
from models.selection.running.budget import Budget
from models.selection.running.constant import constant_estimate, constant_member
from models.selection.running.decisions import cross_fitting_splits, decide_across_folds, fit_decision
from models.selection.running.members import Member, entry_weights, tune_all
from models.selection.running.nested import validate_nested
from models.selection.running.progress import FitCounter, Progress
from models.selection.running.search import Part, thinned_to_one_batch
from models.selection.scoring.bootstrap import estimate
from models.selection.scoring.cut_offs import Unreachable
from models.selection.scoring.metrics import BY_NAME
from models.selection.scoring.scorecard import Answers, Scorecard
from models.selection.training import Trained, validated

SHARE_OF_TIME_LEFT = 2 / 3  # for each candidate, as the earlier ones gain the most
FINAL_FIT_COST = 1.25  # times that of one fold
MOST_ROWS_NESTED = 300
MOST_FOLDS_NESTED = 10
MOST_CELLS_SIDE_BY_SIDE = 1_000_000  # on a larger table each member is fitted alone, with all the threads
SMOOTH_METRICS = ("log_loss", "brier", "rmse", "r2")  # by these, no single model competes with the blend


class Standing(TypedDict):
    classifier: str
    params: Setting
    score: float | None
    weight: float
    variant: NotRequired[Annotated[str, "What tells it from another candidate of the same parameters."]]


class Best(NamedTuple):
    trained: Trained
    leaderboard: list[Standing]


@dataclass(frozen=True)
class Finalist:
    """A blend of one or more members, with its out-of-fold answers."""

    members: Sequence[Member]
    card: Scorecard
    miss: Unreachable | None = None  # set if no threshold meets the recipe's goal


def best_model_studies(
    problem: Problem,
    recipe: Recipe,
    plan: Plan,
    seconds: float = math.inf,
    classifiers: Sequence[str] | None = None,
) -> tuple[list[Study], Budget]:
    """Return a study for each classifier, and their budget, which leaves time to fit the winners."""
    lined_up = line_up(problem, recipe, with_enough_folds(problem, plan), classifiers)
    studies = [thinned_to_one_batch(study) for study in lined_up]
    folds = len(studies[0].folds)
    return studies, Budget(seconds * folds / (folds + FINAL_FIT_COST), SHARE_OF_TIME_LEFT)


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
    budget = Budget(seconds)
    overall = _overall_study(problem, recipe, plan)

    # Tune each classifier on the folds, blend their out-of-fold answers, and fit the winner on every row.
    studies, for_tuning = best_model_studies(problem, recipe, plan, seconds, classifiers)
    counter = FitCounter(progress, sum(study.fits for study in studies) + 1)
    members, warnings = tune_all(studies, counter, parts, for_tuning)
    finalists = _finalists(overall, members, blend)
    fitted, weights = _fit_on_all_rows(overall, finalists[0])
    counter.add(1)

    # Score all of that, allowing for its choices.
    few_rows = len(problem) <= MOST_ROWS_NESTED and len(overall.folds) <= MOST_FOLDS_NESTED
    nested = None
    if plan.inner_folds or few_rows:
        nested = _nested_card(overall, recipe, classifiers, blend, budget)
    cards = [nested] if nested else [finalist.card for finalist in finalists]
    counter.finish()
    report = write_report(overall, cards[0], estimate(cards, overall.metric), warnings)
    report["correction"] = "nested" if nested else "other_folds"
    if not isinstance(fitted, Blend):
        report["best_params"] = dict(next(iter(weights)).recipe.params)
    return Best(validated(fitted, report, cards[0]), _leaderboard(overall, members, weights))


def _leaderboard(study: Study, members: Sequence[Member], weights: dict[Member, float]) -> list[Standing]:
    """Score each member alone, and list them with the best first. The constant is listed if it is used."""
    listed = dict.fromkeys([*members, *weights])
    standings = []
    for alone in _ranked(study, [_blended(study, [member]) for member in listed]):
        member = alone.members[0]
        standing: Standing = {
            "classifier": member.recipe.classifier,
            "params": dict(member.recipe.params),
            "score": json_number(alone.card.score(study.metric)),
            "weight": weights.get(member, 0.0),
        }
        if member.study.plan.variant:
            standing["variant"] = member.study.plan.variant
        standings.append(standing)
    return standings


def _nested_card(
    study: Study, recipe: Recipe, classifiers: Sequence[str] | None, blend: bool, budget: Budget
) -> Scorecard | None:
    """Answer each fold with the best model of its own training rows. Return None if some fold has none."""
    recipe = replace(recipe, positive=study.recipe.positive)

    def best_model(inner: Study) -> Predictor:
        studies, _ = best_model_studies(inner.problem, recipe, inner.plan, classifiers=classifiers)
        members, _ = tune_all(studies, FitCounter())
        check_deadline()  # a search that was cut short is not the one whose model is stored
        return _fit_on_all_rows(inner, _finalists(inner, members, blend)[0])[0]

    try:
        with budget.enforced():
            return validate_nested(study, best_model, range(len(study.folds))).card(0)
    except (OutOfTime, InvalidInput):  # the latter, as when a fold cannot meet the threshold's goal
        return None


def _overall_study(problem: Problem, recipe: Recipe, plan: Plan) -> Study:
    """Return the study by which blends are judged: the caller's folds, metric and decision."""
    metric = plan.metric or ("rmse" if problem.classes is None else "cost" if recipe.costs else "log_loss")
    # Boosting stands in for the blend, as it has probabilities and does both tasks.
    stand_in = replace(recipe, classifier="boosting", calibrate=False)
    return Study.of(problem, stand_in, replace(with_enough_folds(problem, plan), metric=metric))


def _is_constant(member: Member) -> bool:
    return member.recipe.classifier == Constant.classifier


def _fit_mixture(
    study: Study, members: Sequence[Member], estimates: Sequence[np.ndarray], entries: np.ndarray | slice
) -> Mixture:
    own = [each[entries] for each in estimates]
    target = study.truth.target[entries]
    return fit_mixture(own, target, entry_weights(study)[entries], _is_constant(members[-1]))


def _blended(study: Study, members: Sequence[Member]) -> Finalist:
    """Score the members' blend, with every choice for a fold made on the other folds' answers."""
    estimates = np.empty_like(members[0].estimates)
    predictions = np.empty_like(study.truth.target)
    for split, (learning, scored) in enumerate(cross_fitting_splits(study)):
        of_members = [member.estimates_by_split[split] for member in members]
        weights, temperature = _fit_mixture(study, members, of_members, learning)
        outputs = mix([each[scored] for each in of_members], weights.tolist(), temperature)
        estimates[scored] = outputs.probabilities if outputs.values is None else outputs.values
        predictions[scored] = study.rule.decide(outputs)
    answers = Answers(predictions, None, estimates if estimates.ndim == 2 else None)
    card = Scorecard(study.truth, answers)
    try:
        decide_across_folds(study, answers)
    except Unreachable as miss:
        return Finalist(members, card, miss)
    return Finalist(members, card)


def _finalists(study: Study, members: Sequence[Member], blend: bool) -> list[Finalist]:
    """Return the blend and the single models that may win and meet the threshold's goal, the best first."""
    finalists = [_blended(study, [*members, constant_member(study)])] if blend else []
    if not finalists or study.metric not in SMOOTH_METRICS:
        finalists += [_blended(study, [member]) for member in members]
    if kept := [each for each in finalists if not each.miss]:
        return _ranked(study, kept)
    raise min((each.miss for each in finalists if each.miss), key=lambda miss: miss.shortfall)


def _ranked(study: Study, finalists: Sequence[Finalist]) -> list[Finalist]:
    metric = BY_NAME[study.metric]
    return sorted(finalists, key=lambda each: -metric.merit(np.array(each.card.score(study.metric))))


def _fit_on_all_rows(study: Study, winner: Finalist) -> tuple[Predictor, dict[Member, float]]:
    """Fit the winner, and return it with its members' weights. A lone member is returned as itself."""
    estimates = [member.estimates for member in winner.members]
    shares, temperature = _fit_mixture(study, winner.members, estimates, study.folds.first_repeat)
    heaviest_first = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    weights = {winner.members[index]: float(shares[index]) for index in heaviest_first}
    constant = None
    if _is_constant(last := winner.members[-1]) and last in weights:
        constant = Constant(constant_estimate(study.problem, study.recipe), weights[last])
    # Even a blend that is all constant needs one member, which knows the table's columns.
    members = [member for member in weights if not _is_constant(member)] or [winner.members[0]]

    def fit_member(member: Member) -> Fitted:
        return replace(fit(member.study.to_learn_from(), member.recipe), calibration=member.calibration)

    is_small = len(study.problem) * len(study.problem.frame.features) <= MOST_CELLS_SIDE_BY_SIDE
    fitted = parallel_map(fit_member, members, most_threads=None if is_small else 1)
    rule = fit_decision(study, winner.card.answers).rule
    if len(fitted) > 1 or constant:
        of_members = tuple(weights.get(member, 0.0) for member in members)
        references = References.of(study.problem.frame)
        return Blend(tuple(fitted), of_members, temperature, rule, references, constant), weights
    if study.problem.classes is None:
        return fitted[0], weights
    calibration = fitted[0].calibration or Calibration(None, None, rule.positive)
    return replace(fitted[0], calibration=replace(calibration, temperature=temperature), rule=rule), weights
