"""A grid, written out or "auto", as a list of candidates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from models.algorithms.shared.params import Param, resolve, unknown_parameter
from models.data.problem import Recipe
from models.errors import InvalidInput
from models.pipeline import algorithm_of, resolve_params
from models.selection.planning.plan import Plan

Axes = Mapping[str, Sequence[Any]]
Declared = Mapping[str, Param]
ParamValue = bool | int | float | str | list[float] | dict[str, float] | None
Setting = dict[str, ParamValue]  # parameters by name, as a report gives them


class Candidate(NamedTuple):
    recipe: Recipe  # with the caller's fixed parameters and the grid's
    params: dict[str, Any]  # all of them, resolved


def make_candidates(
    recipe: Recipe, plan: Plan, rows: int, regression: bool, context: str = ""
) -> list[Candidate]:
    """Return the grid's candidates, checked for a fit on `rows` rows.

    An "auto" grid leaves out those that fail the check. Any other raises its error, with `context` appended.
    """
    candidates = []
    for setting in settings(recipe, plan):
        tuned = replace(recipe, params=setting)
        try:
            candidates.append(Candidate(tuned, resolve_params(tuned, rows, regression)))
        except InvalidInput as error:
            if plan.grid == "auto":
                continue
            if not (error.field or "").startswith("params."):
                raise
            name = str(error.field).removeprefix("params.")
            field = f"grid.{name}" if name in (plan.grid or ()) else error.field
            raise InvalidInput(f"{error}{context}", field=field) from None
    return candidates or make_candidates(recipe, replace(plan, grid=None), rows, regression, context)


def settings(recipe: Recipe, plan: Plan) -> list[dict[str, Any]]:
    """Return each distinct combination of grid and fixed parameters, without those that do not apply."""
    params = algorithm_of(recipe).params
    declared = {param.name: param for param in params}
    fixed = {name: value for name, value in recipe.params.items() if value is not None}
    if not plan.grid or not recipe.params.keys() <= declared.keys():
        resolve(params, recipe.params)
        return [fixed]
    fixed = {name: declared[name].check(value) for name, value in fixed.items()}
    if plan.grid == "auto":
        # Where the table calls for a choice of its own, such as a metric for text, the usual ones are amiss.
        chosen = [name for name in recipe.defaults.get(recipe.classifier, ()) if declared[name].choices]
        axes = {name: axis for name, axis in _automatic_axes(declared, fixed).items() if name not in chosen}
        combinations = _combinations(declared, fixed, axes)
        found = [setting for setting in combinations if fixed.keys() <= setting.keys()] or [fixed]
        found = found[:: math.ceil(len(found) / plan.max_grid)]
    else:
        found = _combinations(declared, fixed, _checked_axes(plan.grid, declared, fixed, plan.max_grid))
        _require_all_used(declared, found, {"params": list(fixed), "grid": list(plan.grid)})
    for setting in found:
        resolve(params, setting)
    return found


def _automatic_axes(declared: Declared, fixed: Mapping[str, Any]) -> Axes:
    """Return the declared search values of the parameters that the fixed ones leave open."""
    settled = {*fixed, *(declared[name].replaces for name in fixed)}
    return {
        name: param.search
        for name, param in declared.items()
        if param.search and name not in settled and param.replaces not in fixed
    }


def _checked_axes(grid: Axes, declared: Declared, fixed: Mapping[str, Any], most: int) -> Axes:
    if (size := math.prod(len(values) for values in grid.values())) > most:
        raise InvalidInput(
            f"The grid has {size:,} candidates and the limit is {most:,}; list fewer values.", field="grid"
        )
    axes = {}
    for name, values in grid.items():
        try:
            if name not in declared:
                raise unknown_parameter(name, declared)
            if name in fixed:
                raise InvalidInput(f"{name} is in both params and grid; give it in one of them.")
            if not values:
                raise InvalidInput(f"The grid lists no value for {name}; give at least one.")
            axes[name] = [declared[name].check(value) for value in values]
        except InvalidInput as error:
            raise InvalidInput(str(error), field=f"grid.{name}") from None
    return axes


def _combinations(declared: Declared, fixed: Mapping[str, Any], axes: Axes) -> list[dict[str, Any]]:
    defaults = {name: param.default for name, param in declared.items()}
    distinct = {}
    for values in product(*axes.values()):
        given = {**fixed, **dict(zip(axes, values, strict=True))}
        complete = defaults | given
        setting = {
            name: value
            for name, value in given.items()
            if all(complete[other] in allowed for other, allowed in declared[name].requires.items())
        }
        distinct[repr(setting)] = setting  # as text, since a value may be a list or a map
    return list(distinct.values())


def _require_all_used(
    declared: Declared, found: list[dict[str, Any]], names_by_field: Mapping[str, list[str]]
) -> None:
    """Refuse a parameter that the caller gave and that applies to none of the settings."""
    for field, names in names_by_field.items():
        for name in names:
            if not any(name in setting for setting in found):
                needs = " and ".join(
                    f"{other} {' or '.join(map(repr, allowed))}"
                    for other, allowed in declared[name].requires.items()
                )
                raise InvalidInput(
                    f"{name} applies to no candidate of the grid; it needs {needs}.", field=f"{field}.{name}"
                )
