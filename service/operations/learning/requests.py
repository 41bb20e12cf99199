"""A training request's options as the things that the reader and the mathematics take.

An option goes to the field of the same name in `Roles`, `Recipe` or `Plan`.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.selection import Plan
from models.selection.planning.scheme import FoldChoice
from service.errors import ApiError
from service.operations.learning.options import TrainingRequest
from service.settings import Settings
from service.tables import Roles

DEFAULT_BUDGET_SECONDS = 45


def _taken_by(target: type, request: TrainingRequest) -> dict[str, Any]:
    """Return the options, those within `cv` included, that are fields of the dataclass `target`."""
    options: Mapping[str, Any] = {**request, **(request.get("cv") or {})}
    return {field.name: options[field.name] for field in fields(target) if field.name in options}


def is_regression(request: TrainingRequest) -> bool:
    return request.get("task") == "regression"


def roles_of(request: TrainingRequest) -> Roles:
    return Roles(**_taken_by(Roles, request))


def recipes_of(request: TrainingRequest, settings: Settings) -> list[Recipe]:
    """Return the one classifier of a train or a cross-validation, or those that a request chooses among."""
    suitable = [
        name for name, algorithm in ALGORITHMS.items() if algorithm.regression or not is_regression(request)
    ]
    names = [request["classifier"]] if "classifier" in request else request.get("classifiers", suitable)
    shared = _taken_by(Recipe, request)
    shared.pop("classifier", None)
    return [
        Recipe(name, **shared, max_encoded_cells=settings.max_encoded_cells) for name in dict.fromkeys(names)
    ]


def plan_of(kind: str, request: TrainingRequest, settings: Settings) -> Plan:
    """Return how to validate. Folds that a training request leaves open may be adapted to the table."""
    cv = request.get("cv") or {}
    # A recipe writes out one of these, and its retraining must adapt just as the first training did.
    only_a_scheme = len(cv) <= 1 and cv.keys() <= FoldChoice.__annotations__.keys()
    adapts = {"train": only_a_scheme, "train-best": "folds" not in cv}
    return Plan(
        **_taken_by(Plan, request),
        max_grid=settings.max_grid,
        adaptive=adapts.get(kind, False),
        predictions="predictions" in request.get("include", ()),
    )


def skips_validation(request: TrainingRequest) -> bool:
    """Return whether `cv` is false, and refuse that beside an option that needs validation."""
    if request.get("cv") is not False:
        return False
    needs = {name: request.get(name) for name in ("grid", "calibrate", "metric")}
    needs["threshold"] = isinstance(request.get("threshold"), dict)
    if name := next((name for name in needs if needs[name]), None):
        raise ApiError.at(422, f"`{name}` needs out-of-fold scores, so `cv` cannot be false.", field="cv")
    return True
