"""Lets the table choose its own folds, where the request has not."""

from dataclasses import replace

import numpy as np

from models import selection
from models.data.problem import Problem
from models.selection.planning.scheme import FoldChoice
from models.selection.structure.choice import Choice
from service.errors import ApiError
from service.operations.learning.options import TrainingRequest
from service.tables import Table, TableSchema
from service.tables.training.left_out import left_out_columns, without_feature

FEW_CLASSES = 20  # a table with no more is tiny, rather than wrong, if most of them have one row


def with_folds(
    table: Table, problem: Problem, schema: TableSchema, request: TrainingRequest, plan: selection.Plan
) -> tuple[Choice, TableSchema]:
    """Return the folds that suit the table, and the schema of the features that are then left."""
    if request.get("cv") is not False:
        _refuse_lone_classes(problem)
    if _caller_chose_folds(request):
        return Choice(problem, plan, {}), schema
    left_out = left_out_columns(table, schema, request.get("weight")).take(problem.row_numbers)
    choice = selection.choose_folds(problem, plan, left_out)
    # A new entity's ID tells nothing, so it is no feature, unless the caller named it or there is no other.
    entity = choice.plan.groups
    is_wanted = "features" in request or entity in (request.get("monotone") or {})
    if entity and entity in schema.names and not is_wanted and len(schema.names) > 1:
        frame = without_feature(problem.frame, entity)
        choice = choice._replace(problem=replace(choice.problem, frame=frame))
        schema = replace(schema, features=frame.features)
    return choice, schema


def _refuse_lone_classes(problem: Problem) -> None:
    """Refuse a target that names its rows, as no fold could have seen the classes that it is scored on."""
    if problem.classes is None or len(problem.classes) <= FEW_CLASSES:
        return
    lone = np.count_nonzero(np.bincount(problem.target) == 1)
    if 2 * lone > len(problem):
        message = (
            f"The target has {len(problem.classes):,} classes in {len(problem):,} rows, and {lone:,} of them "
            "have one row, like names or identifiers. Is it the right column? To predict a number, set "
            "`task` to 'regression'. To learn from one example of each class, train one classifier with `cv` "
            "false."
        )
        raise ApiError.at(422, message, field="target")


def _caller_chose_folds(request: TrainingRequest) -> bool:
    """Return whether `cv` settles the kind of folds, or wants none. A count or a seed settles nothing."""
    if "cv" not in request:
        return False
    if (cv := request["cv"]) is False or cv.get("folds") == "loo":
        return True
    return any(cv.get(name) is not None for name in FoldChoice.__annotations__)
