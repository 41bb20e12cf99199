"""Lets the table choose its own folds, where the request has not."""

from dataclasses import replace

from models import selection
from models.data.problem import Problem
from models.selection.planning.scheme import FoldChoice
from models.selection.structure.choice import Choice
from service.operations.learning.options import TrainingRequest
from service.tables import Table, TableSchema
from service.tables.training.left_out import left_out_columns, without_feature


def with_folds(
    table: Table, problem: Problem, schema: TableSchema, request: TrainingRequest, plan: selection.Plan
) -> tuple[Choice, TableSchema]:
    """Return the folds that suit the table, and the schema of the features that are then left."""
    if _chooses_folds(request):
        return Choice(problem, plan, {}), schema
    left_out = left_out_columns(table, schema, request.get("weight")).take(problem.row_numbers)
    choice = selection.choose_folds(problem, plan, left_out)
    # A new entity's ID tells nothing, so it is no feature, unless the caller named it or there is no other.
    entity = choice.plan.groups
    if entity and entity in schema.names and "features" not in request and len(schema.names) > 1:
        frame = without_feature(problem.frame, entity)
        choice = choice._replace(problem=replace(choice.problem, frame=frame))
        schema = replace(schema, features=frame.features)
    return choice, schema


def _chooses_folds(request: TrainingRequest) -> bool:
    if "cv" not in request:
        return False
    if (cv := request["cv"]) is False or cv.get("folds") == "loo":
        return True
    return any(cv.get(name) is not None for name in FoldChoice.__annotations__)
