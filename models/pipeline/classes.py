"""Maps a model's classes to its problem's. A model knows only those in its rows, the positive one last."""

import math

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.pipeline.recipe_checks import class_index


def widen(outputs: Outputs, order: tuple[int, ...], class_count: int, positive: int | None) -> Outputs:
    """Spread a model's outputs over all the problem's classes. Its class i is the problem's order[i].

    A class that the model lacks gets probability 0 and the lowest score.
    """
    if order == tuple(range(class_count)):
        return outputs
    scores, probabilities, labels, _ = outputs
    if scores is not None and class_count == 2:
        scores = scores if order[-1] == positive else -scores
    elif scores is not None:
        if scores.ndim == 1:
            if labels is None and probabilities is None:
                labels = (scores >= 0).astype(np.int32)
            scores = np.column_stack([-scores, scores])
        lowest = scores.min(axis=1, keepdims=True)
        own, scores = scores, np.repeat(lowest - np.abs(lowest) - 1, class_count, axis=1)
        scores[:, order] = own
    if probabilities is not None:
        own, probabilities = probabilities, np.zeros((len(probabilities), class_count))
        probabilities[:, order] = own
    return Outputs(scores, probabilities, None if labels is None else np.array(order, np.int32)[labels])


def row_weights(problem: Problem, recipe: Recipe) -> np.ndarray | None:
    """Return the row weights times the class weights. "balanced" gives each class the same total."""
    if recipe.class_weight is None or problem.classes is None:
        return problem.weights
    by_class = np.ones(len(problem.classes))
    with np.errstate(all="ignore"):  # the product's range is checked below
        if isinstance(recipe.class_weight, str):
            totals = np.bincount(problem.target, problem.weights, len(by_class))
            by_class = totals.sum() / (np.count_nonzero(totals) * totals)
        else:
            for label, weight in recipe.class_weight.items():
                by_class[class_index(label, problem.classes, "class_weight")] = weight
        weights = by_class[problem.target] * (1.0 if problem.weights is None else problem.weights)
    if not 0 < weights.min() <= weights.max() < math.inf:
        raise InvalidInput(
            "Each class weight must be above 0, and finite once multiplied by the row weights.",
            field="class_weight",
        )
    return weights
