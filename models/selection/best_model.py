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
from dataclasses import replace
from typing import Annotated, NamedTuple, NotRequired, TypedDict

from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, InvalidInput
from models.json_numbers import json_number
from models.numerics.runtime.deadline import OutOfTime, check_deadline
from models.pipeline import Blend, Predictor
from models.selection.cross_validation import write_report
from models.selection.planning.grid import Setting
from models.selection.planning.lineup import line_up, with_enough_folds
from models.selection.planning.plan import Plan
from models.selection.planning.study import Study
from models.selection.running.budget import Budget
from models.selection.running.finalists import blended, choose_finalists, fit_on_all_rows, ranked
from models.selection.running.members import Member, tune_all
from models.selection.running.nested import validate_nested
from models.selection.running.progress import FitCounter, Progress
from models.selection.running.search import Part, thinned_to_one_batch
from models.selection.scoring.bootstrap import estimate
from models.selection.scoring.scorecard import Scorecard
from models.selection.training import Trained, validated

SHARE_OF_TIME_LEFT = 2 / 3  # for each candidate, as the earlier ones gain the most
FINAL_FIT_COST = 1.25  # times that of one fold
MOST_ROWS_NESTED = 300
MOST_FOLDS_NESTED = 10

_CONSTANT_WON = AnswerWarning(
    "constant_model",
    "No model beat a constant on the folds, so this one gives every row the same answer. Add rows or "
    "columns, or set `blend` to false to store the best single model all the same.",
)


class Standing(TypedDict):
    classifier: str
    params: Setting
    score: float | None
    weight: float
    variant: NotRequired[Annotated[str, "What tells it from another candidate of the same parameters."]]


class Best(NamedTuple):
    trained: Trained
    leaderboard: list[Standing]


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
    finalists = choose_finalists(overall, members, blend)
    fitted, weights = fit_on_all_rows(overall, finalists[0], members[0])
    counter.add(1)
    if all(member.is_constant for member in weights):
        warnings.append(_CONSTANT_WON)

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
    for alone in ranked(study, [blended(study, [member]) for member in listed]):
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
        winner = choose_finalists(inner, members, blend)[0]
        return fit_on_all_rows(inner, winner, members[0])[0]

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
