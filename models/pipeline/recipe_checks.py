"""Checks of a recipe against its algorithm, and of labels named in it against the classes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from models.algorithms import ALGORITHMS
from models.algorithms.shared.contract import Algorithm
from models.algorithms.shared.params import resolve
from models.data.frame import Label, label_text
from models.data.problem import Recipe
from models.errors import InvalidInput, suggest
from models.features.polynomial import HIGHEST_DEGREE
from models.pipeline.monotone import check_monotone_recipe


def algorithm_of(recipe: Recipe) -> Algorithm:
    if recipe.classifier not in ALGORITHMS:
        raise InvalidInput(
            f"Unknown classifier {recipe.classifier!r:.80}.{suggest(recipe.classifier, ALGORITHMS)} "
            f"Known: {', '.join(ALGORITHMS)}.",
            field="classifier",
        )
    return ALGORITHMS[recipe.classifier]


def gives_probabilities(recipe: Recipe) -> bool:
    return algorithm_of(recipe).probabilistic or recipe.calibrate


def resolve_params(recipe: Recipe, rows: int, regression: bool) -> dict[str, Any]:
    """Return every parameter's value, checked for a fit on this many rows."""
    algorithm = algorithm_of(recipe)
    if regression and not algorithm.regression:
        able = " or ".join(name for name, other in ALGORITHMS.items() if other.regression)
        raise InvalidInput(f"{algorithm.name} only classifies; for regression use {able}.", field="task")
    if recipe.polynomial is not None and not 1 <= recipe.polynomial <= HIGHEST_DEGREE:
        raise InvalidInput(
            f"polynomial must be from 1 to {HIGHEST_DEGREE}; got {recipe.polynomial}.", field="polynomial"
        )
    if recipe.pca is not None and recipe.pca < 1:
        raise InvalidInput(f"pca must be at least 1; got {recipe.pca}.", field="pca")
    check_monotone_recipe(recipe)
    defaults = recipe.defaults.get(algorithm.name, {})
    declared = [
        replace(param, default=defaults[param.name]) if param.name in defaults else param
        for param in algorithm.params
    ]
    params = resolve(declared, recipe.params)
    if algorithm.check:
        algorithm.check(params, rows, regression)
    return params


def class_index(label: Label, classes: Sequence[Label], field: str) -> int:
    """Return the index of the class that a label names, as itself or as text."""
    for spell in (repr, label_text, str):
        spellings = [spell(each) for each in classes]
        if spell(label) in spellings:
            return spellings.index(spell(label))
    texts = [label_text(each) for each in classes]
    listed = ", ".join(f"{text!r:.40}" for text in texts[:20]) + (", ..." if len(texts) > 20 else "")
    raise InvalidInput(
        f"{field} names {label!r:.80}, which is not a class.{suggest(label_text(label), texts)} "
        f"The classes are {listed}.",
        field=field,
    )
