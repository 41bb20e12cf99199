"""Lets the table settle how its strings are used, where the request has not."""

from dataclasses import replace

from models import selection
from models.data.problem import Problem, Recipe
from service.errors import ApiError
from service.operations.learning.options import TrainingRequest
from service.tables import Table
from service.tables.cells.spelling import quoted


def with_strings(
    table: Table, problem: Problem, request: TrainingRequest, recipes: list[Recipe]
) -> list[Recipe]:
    """Return the recipes with the columns that are used both ways, and the defaults that suit terms."""
    if "both_ways" in request:
        both_ways = _named(table, problem, request["both_ways"])
    else:
        fixed = {table.column(name, "types").name for name in request.get("types", {})}
        both_ways = selection.choose_both_ways(problem, fixed)
    defaults = selection.defaults_for_text(problem, both_ways)
    return [replace(recipe, both_ways=both_ways, defaults=defaults) for recipe in recipes]


def _named(table: Table, problem: Problem, names: list[str]) -> list[str]:
    """Return the features among the named columns. As in `types`, the table's other columns may be named."""
    named = {column.name for column in table.select(names, "both_ways")}
    features = [feature for feature in problem.frame.features if feature.name in named]
    for name, kind in features:
        if kind not in ("category", "text"):
            message = f"`both_ways` takes categories and texts, but {quoted(name)} is a {kind}."
            raise ApiError.at(422, message, field="both_ways", column=name)
    return [feature.name for feature in features]
