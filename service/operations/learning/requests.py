"""A request's checked options as the things that the reader and the mathematics take."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from models.algorithms import ALGORITHMS
from models.data.problem import Recipe
from models.selection import Plan
from service.errors import ApiError
from service.settings import Settings
from service.tables import Roles

Options = Mapping[str, Any]


def _taken_by(target: type, options: Options) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(target) if field.name in options}


def is_regression(options: Options) -> bool:
    return options.get("task") == "regression"


def roles_of(options: Options) -> Roles:
    return Roles(**_taken_by(Roles, {**options, **(options.get("cv") or {})}))


def recipes_of(options: Options, settings: Settings) -> list[Recipe]:
    """The one classifier of a train or a cross-validation, or those of a compare."""
    suitable = [
        name for name, algorithm in ALGORITHMS.items() if algorithm.regression or not is_regression(options)
    ]
    names = [options["classifier"]] if "classifier" in options else options.get("classifiers", suitable)
    shared: dict[str, Any] = _taken_by(Recipe, options) | {"max_encoded_cells": settings.max_encoded_cells}
    return [Recipe(**shared | {"classifier": name}) for name in dict.fromkeys(names)]


def plan_of(kind: str, options: Options, settings: Settings) -> Plan:
    return Plan(
        **_taken_by(Plan, {**options, **(options.get("cv") or {})}),
        max_grid=settings.max_grid,
        adaptive=kind == "train" and "cv" not in options,
        predictions="predictions" in options.get("include", ()),
    )


def skips_validation(options: Options) -> bool:
    if options.get("cv") is not False:
        return False
    for name in ("grid", "calibrate", "metric"):
        if options.get(name):
            raise ApiError.at(422, f"`{name}` needs out-of-fold scores, so `cv` cannot be false.", field="cv")
    return True
