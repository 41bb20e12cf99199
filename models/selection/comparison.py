"""Compare: tunes several classifiers on the same folds within a time budget, and ranks them."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, TypedDict

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, InvalidInput, WarningJson, as_json
from models.numerics.runtime.deadline import OutOfTime
from models.pipeline import fit
from models.selection.cross_validation import ValidationReport, validate
from models.selection.planning.folds import check_plan, make_folds
from models.selection.planning.plan import Plan
from models.selection.planning.study import Study, cannot_choose_by, choose_metric
from models.selection.randomness import generator
from models.selection.running.budget import Budget
from models.selection.running.progress import FitCounter, Progress
from models.selection.running.search import Part
from models.selection.scoring.bootstrap import TAIL, resampled_merits
from models.selection.scoring.metrics import BY_NAME, RANKING

log = logging.getLogger(__name__)

PROBE_ROWS = 1000
PROBE_SHARE = 0.01  # of the budget, for each classifier
WORTH_ANOTHER_TRY = 1.5  # a classifier that ran out of time runs again if this many times as much is left


class Ranked(ValidationReport):
    classifier: str
    tied_with_best: bool


class Unranked(TypedDict):
    classifier: str
    reason: str


class Comparison(TypedDict):
    metric: str
    ranking: Annotated[list[Ranked], "Best first."]
    unranked: Annotated[list[Unranked], "Those that failed or ran out of time."]
    warnings: list[WarningJson]


@dataclass(frozen=True)
class Finished:
    report: ValidationReport
    merits: np.ndarray  # the metric in each bootstrap resample, turned so that more is better
    too_few_seconds: float = math.inf  # the time that it had, if that cut its grid short


@dataclass(frozen=True)
class Failed:
    reason: str
    refusal: InvalidInput | None = None  # set if the request or the table was at fault
    too_few_seconds: float = math.inf


def compare(
    problem: Problem,
    recipes: Sequence[Recipe],
    plan: Plan,
    seconds: float,
    progress: Progress | None = None,
    parts: Sequence[Part] = (),
) -> Comparison:
    """Rank the recipes' classifiers. Without a grid in the plan, each is tuned on its "auto" grid."""
    check_plan(plan)
    folds = make_folds(problem, plan)
    metric = choose_metric(problem, recipes[0], plan, folds)
    if folds.leave_one_out and metric in RANKING:
        raise cannot_choose_by(metric)
    outcomes = _run_all(problem, recipes, plan, seconds, progress, parts)
    failed = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Failed)}
    refusals = [outcome.refusal for outcome in failed.values() if outcome.refusal]
    if len(refusals) == len(outcomes):  # then the request is at fault, not a classifier
        raise refusals[0]

    finished = {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Finished)}

    def merit(name: str) -> float:
        value = finished[name].report["metrics"][metric]
        return -math.inf if value is None else BY_NAME[metric].sign * value

    ranked = {name: finished[name] for name in sorted(finished, key=merit, reverse=True)}
    return {
        "metric": metric,
        "ranking": [
            {"classifier": name, "tied_with_best": _ties_with_first(outcome, ranked), **outcome.report}
            for name, outcome in ranked.items()
        ],
        "unranked": [{"classifier": name, "reason": outcome.reason} for name, outcome in failed.items()],
        "warnings": as_json(_warnings(ranked, failed)),
    }


def comparison_studies(
    problem: Problem, recipes: Sequence[Recipe], plan: Plan, seconds: float
) -> tuple[list[Study], Budget]:
    """Return the studies that a comparison runs, in their order, and their budget."""
    budget = Budget(seconds)
    planned = [_study(problem, recipe, plan) for recipe in recipes]
    return _cheapest_first(planned, budget), budget


def _cheapest_first(planned: Sequence[Study | Failed], budget: Budget) -> list[Study]:
    """Order the studies that were not refused, so that the cheap ones leave their time to the dear ones."""
    studies = [each for each in planned if isinstance(each, Study)]
    return sorted(studies, key=lambda study: study.fits * _probe(study, budget.share(PROBE_SHARE)))


def _study(problem: Problem, recipe: Recipe, plan: Plan) -> Study | Failed:
    try:
        return Study.of(problem, recipe, replace(plan, grid="auto") if plan.grid is None else plan)
    except InvalidInput as error:
        return Failed(str(error), error)


def _run_all(
    problem: Problem,
    recipes: Sequence[Recipe],
    plan: Plan,
    seconds: float,
    progress: Progress | None,
    parts: Sequence[Part],
) -> dict[str, Finished | Failed]:
    """Return each classifier's outcome, in the recipes' order. Time left at the end goes to second tries."""
    budget = Budget(seconds)
    planned = [_study(problem, recipe, plan) for recipe in recipes]
    studies = _cheapest_first(planned, budget)
    counter = FitCounter(progress, sum(study.fits for study in studies))
    first_tries = [(study, _run(study, counter, parts, turn)) for study, turn in budget.in_turns(studies)]
    failed_first = sorted(first_tries, key=lambda pair: isinstance(pair[1], Finished))
    outcomes = {}
    for study, outcome in failed_first:
        if budget.seconds_left() > WORTH_ANOTHER_TRY * outcome.too_few_seconds:
            second = _run(study, counter, parts, budget.share(1))
            if isinstance(second, Finished) or isinstance(outcome, Failed):
                outcome = second
        outcomes[study.recipe.classifier] = outcome
    counter.finish()
    return {
        recipe.classifier: each if isinstance(each, Failed) else outcomes[recipe.classifier]
        for recipe, each in zip(recipes, planned, strict=True)
    }


def _run(study: Study, counter: FitCounter, parts: Sequence[Part], budget: Budget) -> Finished | Failed:
    seconds = budget.seconds
    try:
        validation = validate(study, counter, parts, budget)
    except InvalidInput as error:
        return Failed(str(error), error.with_traceback(None))
    except OutOfTime:
        return Failed(f"It did not finish in {seconds:.3g} s; raise time_budget.", too_few_seconds=seconds)
    except MemoryError:
        return Failed("It ran out of memory.")
    except Exception as error:  # whatever befalls one classifier, the others are still ranked
        log.exception("A classifier failed in a comparison.")
        return Failed(f"It failed unexpectedly ({type(error).__name__}).")
    merits = resampled_merits([validation.estimate.by_unit], study.metric, study.rule.positive)
    return Finished(validation.report, merits, seconds if validation.search.unreached else math.inf)


def _probe(study: Study, budget: Budget) -> float:
    """Return the seconds that a fit and a prediction take on a sample; 0 for a table too small to matter."""
    if len(study.problem) <= PROBE_ROWS:
        return 0
    sample = study.problem.take(generator().choice(len(study.problem), PROBE_ROWS, replace=False))
    plain = replace(study.recipe, calibrate=False, threshold=None, costs=None)
    try:
        with budget.enforced():
            fit(sample, plain).predict(sample.frame)
    except Exception:  # it goes last, where its own run will say what is wrong
        return math.inf
    return budget.seconds - budget.seconds_left()


def _ties_with_first(outcome: Finished, ranked: dict[str, Finished]) -> bool:
    """Return whether the 95% interval of their difference, on the same resampled rows, reaches zero."""
    first = next(iter(ranked.values()))
    return bool(np.mean(outcome.merits >= first.merits) > TAIL)


def _warnings(ranked: dict[str, Finished], failed: dict[str, Failed]) -> list[AnswerWarning]:
    """Repeat the winner's warnings, since few callers read further, and add the comparison's own."""
    of_winner = next(iter(ranked.values())).report["warnings"] if ranked else []
    warnings = [AnswerWarning(**each) for each in of_winner if each["code"] != "grid_cut_short"]
    warnings += [AnswerWarning("not_ranked", f"{name}: {outcome.reason}") for name, outcome in failed.items()]
    if cut_short := ", ".join(name for name, each in ranked.items() if each.too_few_seconds < math.inf):
        message = (
            f"Ranked on part of the grid, for lack of time: {cut_short}. Raise time_budget to try it all."
        )
        warnings.append(AnswerWarning("grid_cut_short", message))
    return warnings
