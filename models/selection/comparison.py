"""Compare: tunes several classifiers on the same folds within a time budget, and ranks them."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning, InvalidInput
from models.numerics.runtime import deadline
from models.pipeline import fit
from models.selection.cross_validation import validate
from models.selection.diagnostics.warnings import DATA_CODES
from models.selection.planning.folds import check_plan, make_folds
from models.selection.planning.plan import Plan, Progress
from models.selection.planning.randomness import generator
from models.selection.planning.study import FitCounter, Study, cannot_choose_by, choose_metric
from models.selection.running.search import State
from models.selection.scoring.bootstrap import TAIL, resampled_merits
from models.selection.scoring.metrics import BY_NAME, RANKING

log = logging.getLogger(__name__)

PROBE_ROWS = 1000
PROBE_SHARE = 0.01  # of the budget, for each classifier
WORTH_ANOTHER_TRY = 1.5  # times the seconds that were too few


def compare(
    problem: Problem,
    recipes: Sequence[Recipe],
    plan: Plan,
    time_budget: float,
    progress: Progress | None = None,
    parts: Sequence[State] | None = None,
) -> dict[str, Any]:
    """Given `parts`, each recipe's `run_contender` in order, the budget is for second tries."""
    check_plan(plan)
    metric = choose_metric(plan, problem.classes is None)
    if make_folds(problem, plan).leave_one_out and metric in RANKING:
        raise cannot_choose_by(metric)
    states = _run_in_turn(problem, recipes, plan, time_budget, progress, parts)
    contenders = [(recipe.classifier, state) for recipe, state in zip(recipes, states, strict=True)]
    if all("invalid" in state for state in states):  # then the request is at fault, not a classifier
        raise InvalidInput(states[0]["reason"], field=states[0]["invalid"])

    def merit(contender: tuple[str, State]) -> float:
        value = contender[1]["answer"]["metrics"][metric]
        return -math.inf if value is None else BY_NAME[metric].sign * value

    ranked = sorted(
        ((name, state) for name, state in contenders if "answer" in state), key=merit, reverse=True
    )
    unranked = [
        {"classifier": name, "reason": state["reason"]} for name, state in contenders if "reason" in state
    ]
    best_warnings = ranked[0][1]["answer"]["warnings"] if ranked else []
    warnings = [AnswerWarning(**warning) for warning in best_warnings if warning["code"] in DATA_CODES]
    warnings += [
        AnswerWarning("not_ranked", f"{entry['classifier']}: {entry['reason']}") for entry in unranked
    ]
    if cut_short := ", ".join(name for name, state in ranked if "too_little" in state):
        message = (
            f"Ranked on part of the grid, for lack of time: {cut_short}. Raise time_budget to try it all."
        )
        warnings.append(AnswerWarning("grid_cut_short", message))
    return {
        "metric": metric,
        "ranking": [
            {"classifier": name, "tied_with_best": _tied(ranked[0][1], state), **state["answer"]}
            for name, state in ranked
        ],
        "unranked": unranked,
        "warnings": [warning._asdict() for warning in warnings],
    }


def run_contender(
    problem: Problem, recipe: Recipe, plan: Plan, seconds: float, progress: Progress | None = None
) -> State:
    """One classifier's answer, or the reason that it has none. Without a grid in the plan it is "auto"."""
    try:
        study = Study.of(problem, recipe, _tuning(plan))
        with deadline.time_budget(seconds):
            validation = validate(study, FitCounter(progress, study.fits), allow_partial=True)
    except InvalidInput as error:
        return {"reason": str(error), "invalid": error.field}
    except deadline.OutOfTime:
        return {"reason": f"It did not finish in {seconds:.3g} s; raise time_budget.", "too_little": seconds}
    except MemoryError:
        return {"reason": "It ran out of memory."}
    except Exception as error:  # whatever befalls one classifier, the others are still ranked
        log.exception("A classifier failed in a comparison.")
        return {"reason": f"It failed unexpectedly ({type(error).__name__})."}
    merits = resampled_merits([validation.estimate.by_unit], study.metric, study.rule.positive)
    cut_short = any(warning.code == "grid_cut_short" for warning in validation.warnings)
    return {"answer": validation.answer, "merits": merits} | ({"too_little": seconds} if cut_short else {})


def _tuning(plan: Plan) -> Plan:
    return replace(plan, grid="auto") if plan.grid is None else plan


def _run_in_turn(
    problem: Problem,
    recipes: Sequence[Recipe],
    plan: Plan,
    budget: float,
    progress: Progress | None,
    first_tries: Sequence[State] | None,
) -> list[State]:
    """Cheap classifiers first, each with an equal share of what is left, so that the dear ones inherit."""
    states: list[State] = list(first_tries or ({} for _ in recipes))
    with deadline.time_budget(budget):
        fits = [_count_fits(problem, recipe, plan) for recipe in recipes]
        counter = FitCounter(progress, sum(fits))
        reported = [0] * len(recipes)

        def run(index: int, seconds: float) -> None:
            def report(done: int, _: int) -> None:
                counter.add(max(done - reported[index], 0))
                reported[index] = max(done, reported[index])

            state = run_contender(problem, recipes[index], plan, max(seconds, 0), report)
            if "answer" in state or "answer" not in states[index]:
                states[index] = state
            report(fits[index], fits[index])

        order = list(range(len(recipes)))
        if not first_tries:
            order.sort(
                key=lambda index: fits[index] and fits[index] * _probe(problem, recipes[index], budget)
            )
            for turn, index in enumerate(order):
                run(index, deadline.seconds_left() / (len(order) - turn))
        for index in sorted(order, key=lambda index: "answer" in states[index]):  # the unranked first
            if deadline.seconds_left() > WORTH_ANOTHER_TRY * states[index].get("too_little", math.inf):
                run(index, deadline.seconds_left())
    return states


def _count_fits(problem: Problem, recipe: Recipe, plan: Plan) -> int:
    try:
        return Study.of(problem, recipe, _tuning(plan)).fits
    except InvalidInput:
        return 0


def _probe(problem: Problem, recipe: Recipe, budget: float) -> float:
    """The seconds that one fit and prediction take on a sample. On a small table the order hardly matters."""
    if len(problem) <= PROBE_ROWS:
        return 0
    sample = problem.take(generator().choice(len(problem), PROBE_ROWS, replace=False))
    plain = replace(recipe, calibrate=False, threshold=None, costs=None)
    started = time.perf_counter()
    try:
        with deadline.time_budget(PROBE_SHARE * budget):
            fit(sample, plain).predict(sample.frame)
    except Exception:  # it goes last, where its own run will say what is wrong
        return math.inf
    return time.perf_counter() - started


def _tied(best: State, other: State) -> bool:
    """Whether the 95% interval of their difference, resampling the same rows for both, reaches zero."""
    return bool(np.mean(other["merits"] >= best["merits"]) > TAIL)
