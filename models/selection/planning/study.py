"""A problem, a recipe and a plan, checked and worked out into folds and candidates before any fitting."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.algorithms.shared.contract import Algorithm
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput, suggest
from models.pipeline import Rule, algorithm_of, decision_rule, gives_probabilities
from models.pipeline.decision import threshold_goal
from models.selection.planning.folds import Folds, check_plan, make_folds
from models.selection.planning.grid import Candidate, make_candidates, settings
from models.selection.planning.plan import Plan
from models.selection.planning.scheme import Scheme, meaning_of
from models.selection.scoring.metrics import BY_NAME, METRICS, NEED_PROBABILITIES, RANKING
from models.selection.scoring.scorecard import Truth

RARE_SHARE = 0.2  # with a class this rare, accuracy rewards a model that never predicts it


@dataclass(frozen=True)
class Study:
    """One recipe's candidates, and the folds, metric and decision rule by which they are judged."""

    problem: Problem
    recipe: Recipe
    plan: Plan
    rule: Rule
    metric: str
    folds: Folds
    candidates: list[Candidate]

    @classmethod
    def of(cls, problem: Problem, recipe: Recipe, plan: Plan) -> "Study":
        check_request(recipe, plan)
        rule = decision_rule(problem, recipe)
        if problem.classes and rule.positive is not None:
            # Named, so that a fit on some of the rows cannot take the other class for the positive one.
            recipe = replace(recipe, positive=problem.classes[rule.positive])
        folds = make_folds(problem, plan)
        metric = choose_metric(problem, recipe, plan, folds)
        rows = folds.fewest_training_rows
        if plan.inner_folds:
            if plan.inner_folds > rows:
                raise InvalidInput(
                    f"{plan.inner_folds} inner folds need as many rows; the smallest fold trains on {rows}.",
                    field="cv.inner_folds",
                )
            if plan.grid:
                inner = plan.inner_folds
                rows = max(rows // (inner + 1), 1) if folds.forward else rows * (inner - 1) // inner
        context = f" The smallest fold trains on {rows:,} of the table's {len(problem):,} rows."
        candidates = make_candidates(recipe, plan, rows, problem.classes is None, context)
        if folds.leave_one_out and metric in RANKING and len(candidates) > 1:
            raise cannot_choose_by(metric)
        return cls(problem, recipe, plan, rule, metric, folds, candidates)

    def to_learn_from(self, fold: int | None = None) -> Problem:
        """Return one fold's training rows, or else all the rows, weighted as the plan says."""
        problem = self.problem if fold is None else self.problem.take(self.folds.training_rows(fold))
        if self.plan.half_life is None or problem.times is None:
            return problem
        later_rows = len(problem) - np.searchsorted(np.sort(problem.times), problem.times, "right")
        recency = 0.5 ** (later_rows / (self.plan.half_life * len(problem)))
        recency /= recency.mean()  # so that a penalty weighs as much as before
        return replace(problem, weights=recency if problem.weights is None else recency * problem.weights)

    def within(self, fold: int) -> "Study":
        """Return the same study of one fold's training rows alone, on inner folds."""
        problem = self.problem.take(self.folds.training_rows(fold))
        count = self.plan.inner_folds or Plan.folds
        plan = replace(self.plan, folds=count, inner_folds=None, repeats=1, adaptive=True, folds_fitted=None)
        return replace(self, problem=problem, plan=plan, folds=make_folds(problem, plan))

    @property
    def algorithm(self) -> Algorithm:
        return algorithm_of(self.recipe)

    @property
    def scheme(self) -> Scheme:
        if self.problem.times is not None:
            return {"kind": "time", "column": self.plan.time, "inferred": self.plan.inferred}
        if self.problem.groups is not None:
            return {"kind": "groups", "column": self.plan.groups, "inferred": self.plan.inferred}
        return {"kind": "shuffled", "column": None, "inferred": False}

    @property
    def meaning(self) -> str:
        """One sentence on what the scores were validated on."""
        if self.scheme["kind"] != "shuffled":
            return meaning_of(self.scheme)
        if self.folds.leave_one_out:
            return "Validated on each row in turn."
        return (
            f"Validated on {'rows drawn at random' if self.plan.shuffle else 'blocks of consecutive rows'}."
        )

    @property
    def nested(self) -> bool:
        """Whether each fold makes its own choices on inner folds. That needs something to choose."""
        chooses = len(self.candidates) > 1 or self.recipe.calibrate or threshold_goal(self.recipe)
        return bool(self.plan.inner_folds and chooses)

    @property
    def key(self) -> str:
        """What tells this study from the others of its job."""
        return f"{self.recipe.classifier} {dict(self.recipe.params)} {self.plan.variant}"

    @property
    def fits_per_fold(self) -> int:
        inner = len(self.candidates) * (self.plan.inner_folds or 0) + 1 if self.nested else 0
        return len(self.candidates) + inner

    @property
    def fits(self) -> int:
        return len(self.folds) * self.fits_per_fold

    @cached_property
    def training_class_sizes(self) -> np.ndarray:
        return self.folds.training_class_sizes(self.problem)

    @cached_property
    def truth(self) -> Truth:
        """The held-out rows' targets. Leave-one-out counts as one fold, as a lone row cannot be ranked."""
        starts = np.array([0, len(self.problem)]) if self.folds.leave_one_out else self.folds.starts
        return Truth.of(self.problem, self.folds.rows, starts, self.rule.positive, self.recipe.costs)


def check_request(recipe: Recipe, plan: Plan) -> None:
    """Refuse the options that are wrong whatever the table holds."""
    check_plan(plan)
    candidates = settings(recipe, plan)
    _check_known(plan.metric)
    if plan.metric in NEED_PROBABILITIES and not gives_probabilities(recipe):
        raise InvalidInput(
            f"{plan.metric} needs probabilities, which {recipe.classifier} has only with calibrate.",
            field="metric",
        )
    if plan.metric == "cost" and not recipe.costs:
        raise InvalidInput("The metric cost needs the option costs.", field="metric")
    if plan.folds == "loo" and plan.metric in RANKING and len(candidates) > 1:
        raise cannot_choose_by(plan.metric)


def _check_known(metric: str | None) -> None:
    if metric is not None and metric not in BY_NAME:
        raise InvalidInput(
            f"Unknown metric {metric!r:.80}.{suggest(metric, BY_NAME)} Known: {', '.join(BY_NAME)}.",
            field="metric",
        )


def check_metric(metric: str | None, regression: bool) -> None:
    _check_known(metric)
    task = "regression" if regression else "classification"
    if metric is not None and metric not in METRICS[task]:
        raise InvalidInput(
            f"{metric} does not apply to {task}; use one of {', '.join(METRICS[task])}.", field="metric"
        )


def choose_metric(problem: Problem, recipe: Recipe, plan: Plan, folds: Folds) -> str:
    check_metric(plan.metric, problem.classes is None)
    return plan.metric or default_metric(problem, recipe.costs, folds.leave_one_out)


def default_metric(problem: Problem, costs: Mapping[str, float] | None, leave_one_out: bool = False) -> str:
    if problem.classes is None:
        return "rmse"
    if costs:
        return "cost"
    if len(problem.classes) == 2 and np.bincount(problem.target, None, 2).min() < RARE_SHARE * len(problem):
        return "balanced_accuracy" if leave_one_out else "average_precision"
    return "accuracy"


def cannot_choose_by(metric: str) -> InvalidInput:
    return InvalidInput(
        f"Leave-one-out must pool scores from different fits, which can bias {metric} badly, so it cannot "
        "choose by it. Give cv.folds a number, or use another metric.",
        field="metric",
    )
