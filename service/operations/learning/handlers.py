"""What each kind of job does, in a compute process."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from models import selection
from models.errors import InvalidInput
from models.selection.running.search import Part
from service.jobs import JobContext, Spread
from service.operations.learning.datasets import add_dataset
from service.operations.learning.inputs import Inputs
from service.operations.learning.options import TrainingRequest
from service.operations.learning.publishing import publish
from service.operations.learning.requests import skips_validation
from service.operations.learning.training import budget_left, train_version
from service.operations.monitoring import jobs as monitoring
from service.operations.refresh.job import run_refresh
from service.operations.serving.evaluate import evaluate_as_job

SHARE_FOR_PARTS = 0.8  # of a budget; the rest is for merging and scoring them


def _learn(
    kind: str, finish: Callable[[JobContext, Inputs], Any], context: JobContext, request: TrainingRequest
) -> Any:
    """Read the job's table. Spread its folds over the workers if that is worth it, or else `finish` it."""
    defaults: TrainingRequest = {"name": "best", "blend": True} if kind == "train-best" else {}
    inputs = Inputs.read(context, kind, {**defaults, **request})
    return _spread(context, inputs) or finish(context, inputs)


def train(context: JobContext, inputs: Inputs) -> Mapping[str, Any]:
    return publish(context, train_version(context, inputs))


def cross_validate(context: JobContext, inputs: Inputs) -> selection.ValidationReport:
    report = selection.cross_validate(
        inputs.problem, inputs.recipes[0], inputs.plan, context.progress, context.parts or ()
    )
    report["warnings"] = inputs.with_table_warnings(report["warnings"])
    return inputs.on_table_rows(report)


def compare(context: JobContext, inputs: Inputs) -> selection.Comparison:
    seconds = budget_left(context, inputs)
    comparison = selection.compare(
        inputs.problem, inputs.recipes, inputs.plan, seconds, context.progress, context.parts or ()
    )
    comparison["ranking"] = [inputs.on_table_rows(entry) for entry in comparison["ranking"]]
    comparison["warnings"] = inputs.with_table_warnings(comparison["warnings"])
    return comparison


def fit_part(context: JobContext, request: Mapping[str, Any]) -> Part:
    """Fit one worker's share of the folds of a job that was spread."""
    studies, budget = _studies(context, Inputs.read(context, request["kind"], request["options"]))
    return selection.run_part(studies, budget, request["part"], request["count"], context.progress)


def _spread(context: JobContext, inputs: Inputs) -> Spread | None:
    """Ask for the job's folds to be shared among the workers, if that is worth it and not yet done.

    The job is then run a second time, with the workers' answers in `context.parts`.
    """
    if context.parts is not None or skips_validation(inputs.request) or context.workers < 2:
        return None
    if inputs.embedded:  # each part would embed every text again
        return None
    try:
        count = selection.count_parts(_studies(context, inputs)[0], context.workers)
    except InvalidInput:  # the job itself refuses the request, or adapts to it
        return None
    parts = [
        {"kind": inputs.kind, "options": inputs.request, "part": at, "count": count} for at in range(count)
    ]
    return Spread("part", parts) if count > 1 else None


def _studies(context: JobContext, inputs: Inputs) -> tuple[list[selection.Study], selection.Budget]:
    """Return the studies whose folds the job's parts share among them, and each part's budget."""
    problem, recipes, plan = inputs.problem, inputs.recipes, inputs.plan
    seconds = SHARE_FOR_PARTS * budget_left(context, inputs)
    if inputs.kind == "compare":
        return selection.comparison_studies(problem, recipes, plan, seconds)
    if inputs.kind == "train-best":
        return selection.best_model_studies(
            problem, recipes[0], plan, seconds, inputs.request.get("classifiers")
        )
    return [selection.Study.of(problem, recipes[0], plan)], selection.Budget()


HANDLERS = {
    "train": partial(_learn, "train", train),
    "train-best": partial(_learn, "train-best", train),
    "cross-validate": partial(_learn, "cross-validate", cross_validate),
    "compare": partial(_learn, "compare", compare),
    "dataset": add_dataset,
    "evaluate": evaluate_as_job,
    "part": fit_part,
    "refresh": run_refresh,
    **monitoring.HANDLERS,
}
