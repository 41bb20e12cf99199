"""The option `monotone`: columns in which the answer may only rise, or only fall."""

import numpy as np

from models.algorithms import ALGORITHMS
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput, suggest
from models.features.encoder import Encoder

_SIGNS = {"up": 1, "down": -1}


def check_monotone_recipe(recipe: Recipe) -> None:
    """Refuse a recipe whose model could not keep the promise."""
    if not recipe.monotone:
        return
    if not ALGORITHMS[recipe.classifier].obeys_monotone:
        able = " or ".join(name for name, algorithm in ALGORITHMS.items() if algorithm.obeys_monotone)
        raise _refusal(f"{recipe.classifier} cannot obey monotone. Use {able}, or leave monotone out.")
    if recipe.pca or (recipe.polynomial or 1) > 1:
        raise _refusal("monotone cannot hold with pca or polynomial, which mix the columns.")


def check_monotone_columns(problem: Problem, recipe: Recipe) -> None:
    """Refuse the option for a table in which it has no meaning."""
    if not recipe.monotone:
        return
    if len(problem.classes or ()) > 2:
        raise _refusal(
            "monotone needs two classes, or regression: of more classes, none is the positive one."
        )
    types = dict(problem.frame.features)
    for name in recipe.monotone:
        if name not in types:
            raise _refusal(
                f"monotone names {name!r:.80}, which is not a feature.{suggest(name, types)}", name
            )
        if types[name] != "number":
            raise _refusal(
                f"monotone applies only to numbers, and {name!r:.80} is a {types[name]}. "
                'If it holds numbers, make it "number" in types.',
                name,
            )


def directions_of(encoder: Encoder, recipe: Recipe) -> np.ndarray | None:
    """Return `Training.directions` for the encoder's columns."""
    if not recipe.monotone:
        return None
    signs = {name: _SIGNS[direction] for name, direction in recipe.monotone.items()}
    directions = np.array([signs.get(source or "", 0) for source in encoder.sources], np.int8)
    assert encoder.holds("number")[directions != 0].all(), "a block derived a column from a monotone number"
    return directions


def _refusal(message: str, column: str | None = None) -> InvalidInput:
    return InvalidInput(message, field="monotone", column=column)
