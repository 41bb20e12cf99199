"""What each kind of job does, in a compute process."""

from dataclasses import dataclass
from typing import Any

from models import selection
from models.data.problem import Problem, Recipe
from models.errors import AnswerWarning
from service.jobs import JobContext, Spread
from service.operations.learning.plot_data import plot_data_of
from service.operations.learning.requests import Options, plan_of, recipes_of, roles_of, skips_validation
from service.operations.learning.submit import digest_of
from service.operations.serving.predict import warnings_as_json
from service.operations.sources import READING_OPTIONS, TableSource
from service.operations.warm import warm_up
from service.tables import Limits, TableSchema, build_problem

__all__ = ["HANDLERS", "warm_up"]

DEFAULT_COMPARE_SECONDS = 45
_RECORDED_OPTIONS = (
    "polynomial",
    "pca",
    "class_weight",
    "weight",
    "costs",
    "calibrate",
    "cv",
    "grid",
    "metric",
)


@dataclass(frozen=True)
class Task:
    """A job's table and options, read."""

    source: TableSource
    problem: Problem
    schema: TableSchema
    warnings: list[AnswerWarning]
    table_rows: int
    recipes: list[Recipe]
    plan: selection.Plan

    @classmethod
    def read(cls, context: JobContext, kind: str, options: Options) -> "Task":
        limits = Limits.of(context.settings)
        source = TableSource.of(options, context.upload, context.store)
        table = source.table(limits)
        problem, schema, warnings = build_problem(table, roles_of(options), limits)
        recipes, plan = recipes_of(options, context.settings), plan_of(kind, options, context.settings)
        return cls(source, problem, schema, warnings, len(table), recipes, plan)

    def for_table(self, answer: dict[str, Any]) -> dict[str, Any]:
        """Puts out-of-fold predictions on the table's rows, some of which may have had no label."""
        places = self.problem.row_numbers.tolist()
        for key in answer.keys() & {"predictions", "probabilities"}:
            by_row = dict(zip(places, answer[key], strict=True))
            answer = {**answer, key: [by_row.get(row) for row in range(self.table_rows)]}
        return answer

    def with_warnings(self, answer: dict[str, Any]) -> dict[str, Any]:
        return {**answer, "warnings": warnings_as_json(self.warnings) + answer["warnings"]}


def _spread_grid(context: JobContext, kind: str, options: Options, task: Task) -> Spread | None:
    if context.parts is not None or skips_validation(options) or context.workers < 2:
        return None
    count = selection.count_parts(task.problem, task.recipes[0], task.plan, context.workers)
    parts = [{"kind": kind, "options": options, "part": part, "count": count} for part in range(count)]
    return Spread("grid-part", parts) if count > 1 else None


def train(context: JobContext, options: Options) -> dict[str, Any] | Spread:
    task = Task.read(context, "train", options)
    if spread := _spread_grid(context, "train", options, task):
        return spread
    plan = None if skips_validation(options) else task.plan
    trained = selection.train(task.problem, task.recipes[0], plan, context.progress, context.parts)
    fitted = trained.fitted
    record = {
        "classifier": fitted.classifier,
        "task": options.get("task", "classification"),
        "params": fitted.params,
        "options": {"scale": fitted.scale}
        | {name: options[name] for name in _RECORDED_OPTIONS if name in options},
        "target": task.schema.target,
        "classes": fitted.classes,
        "positive": fitted.positive,
        "threshold": fitted.threshold,
        "probabilities": fitted.has_probabilities,
        "features": [feature._asdict() for feature in fitted.features],
        "rows": len(task.problem),
        "dataset": options.get("dataset"),
        "data_sha256": task.source.sha256(),
        "converged": fitted.converged,
        "validation": trained.validation,
        "warnings": warnings_as_json([*task.warnings, *trained.warnings]),
    }
    state = {
        "fitted": fitted.to_state(),
        "schema": task.schema.to_state(),
        "plot_data": plot_data_of(task.problem, fitted, trained.curves),
    }
    return context.store.models.publish(options.get("name", fitted.classifier), record, state, context.job_id)


def cross_validate(context: JobContext, options: Options) -> dict[str, Any] | Spread:
    task = Task.read(context, "cross-validate", options)
    if spread := _spread_grid(context, "cross-validate", options, task):
        return spread
    answer = selection.cross_validate(
        task.problem, task.recipes[0], task.plan, context.progress, context.parts
    )
    return task.with_warnings(task.for_table(answer))


def grid_part(context: JobContext, request: Options) -> Any:
    task = Task.read(context, request["kind"], request["options"])
    part, count = request["part"], request["count"]
    return selection.run_part(task.problem, task.recipes[0], task.plan, part, count, context.progress)


def compare(context: JobContext, options: Options) -> dict[str, Any] | Spread:
    task = Task.read(context, "compare", options)
    budget = min(options.get("time_budget", DEFAULT_COMPARE_SECONDS), context.seconds_left() * 0.9)
    contenders = len(task.recipes)
    if context.parts is None and min(context.workers, contenders) > 1:
        share = budget / -(-contenders // context.workers)  # each worker takes its contenders in turn
        return Spread(
            "contender", [{"options": options, "index": at, "seconds": share} for at in range(contenders)]
        )
    if context.parts is not None:
        budget -= context.seconds_spent()
    answer = selection.compare(task.problem, task.recipes, task.plan, budget, context.progress, context.parts)
    return task.with_warnings({**answer, "ranking": [task.for_table(entry) for entry in answer["ranking"]]})


def contender(context: JobContext, request: Options) -> Any:
    task = Task.read(context, "compare", request["options"])
    recipe = task.recipes[request["index"]]
    return selection.run_contender(task.problem, recipe, task.plan, request["seconds"], context.progress)


def add_dataset(context: JobContext, options: Options) -> dict[str, Any]:
    source = TableSource.of(options, context.upload, context.store)
    profile = source.table(Limits.of(context.settings)).profile()
    reading = {
        name: value for name in READING_OPTIONS if (value := getattr(source.reading, name)) is not None
    }
    sha256 = source.sha256()
    assert source.file
    record = {"name": options.get("name"), "sha256": sha256, **profile}
    return context.store.datasets.add(digest_of(sha256, reading)[:32], source.file, reading, record)


HANDLERS = {
    "train": train,
    "cross-validate": cross_validate,
    "compare": compare,
    "dataset": add_dataset,
    "grid-part": grid_part,
    "contender": contender,
}
