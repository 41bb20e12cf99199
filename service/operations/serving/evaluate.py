"""A stored version's metrics on labelled rows.

Metrics need the whole table in memory. A web worker takes only a small one, and leaves the rest to a job.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal, cast

from models import selection
from models.errors import as_json
from models.monitoring.input_check import InputCheck
from models.monitoring.profile import trained_on_warnings
from models.selection.evaluation import Evaluation
from service import turns
from service.errors import ApiError
from service.jobs import JobContext
from service.operations.serving.served_model import ServedModel
from service.operations.shapes.common import Costs, LabelledTable, Threshold
from service.operations.sources import TableSource
from service.operations.ties import TieColumns
from service.settings import MB
from service.tables import Limits, labelled_problem, segments_of

SMALL_TABLE_BYTES = 16 * MB
_SMALL_TABLE_CELLS = 3_000_000


class EvaluateRequest(LabelledTable, total=False):
    include: Annotated[list[Literal["importance"]], "`importance`: each column's, by permutation."]
    threshold: Threshold
    costs: Annotated[Costs, "What each kind of mistake costs. Default: the model's own."]
    by: Annotated[str, "A column; `segments` then gives the metrics for each of its levels."]


class EvaluationJob(EvaluateRequest):
    model: str


class ModelEvaluation(Evaluation):
    model: str


def evaluate_if_small(
    model: ServedModel, source: TableSource, options: EvaluateRequest, limits: Limits
) -> ModelEvaluation | None:
    """Evaluate in this process. Return None if the table turns out too large for that once unpacked."""
    tight = replace(
        limits,
        max_bytes=min(limits.max_bytes, SMALL_TABLE_BYTES),
        max_cells=min(limits.max_cells, _SMALL_TABLE_CELLS),
    )
    try:
        return _evaluate(model, source, options, tight)
    except ApiError as error:
        if error.status != 413:
            raise
        return None


def evaluate_as_job(context: JobContext, options: EvaluationJob) -> ModelEvaluation:
    model = ServedModel.load(context.store, options["model"])
    source = TableSource.of(options, context.upload, context.store)
    return _evaluate(model, source, options, Limits.of(context.settings))


def _evaluate(
    model: ServedModel, source: TableSource, options: EvaluateRequest, limits: Limits
) -> ModelEvaluation:
    table = source.table(limits, model.schema)
    problem, warnings = labelled_problem(
        table, model.schema, model.fitted.classes, options.get("target"), options.get("labels")
    )
    wants_importance = "importance" in options.get("include", ())
    if wants_importance:
        turns.take_turn()
    turns.expect_work(len(problem) * model.cost_per_row)
    costs = options.get("costs") or model.record["options"].get("costs")
    answer = selection.evaluate(
        model.fitted,
        TieColumns.of([model]).grouped(problem, table),
        wants_importance,
        options.get("threshold"),
        cast(Mapping[str, float] | None, costs),
        selection.Segments(*segments_of(table, model.schema, options["by"], problem))
        if "by" in options
        else None,
    )
    warnings += problem.frame.warnings
    if model.profile:
        input_check = InputCheck(model.profile)
        input_check.add(problem.frame)
        warnings += input_check.warnings()
        warnings += trained_on_warnings(int(model.profile.trained_on(problem.frame).sum()), len(problem))
    return {"model": model.id, **answer, "warnings": [*as_json(warnings), *answer["warnings"]]}
