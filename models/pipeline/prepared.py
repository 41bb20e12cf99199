"""A problem's rows made ready for an algorithm, with the way back to the problem's own terms."""

from dataclasses import dataclass

import numpy as np

from models.algorithms.shared.contract import Outputs, Training
from models.data.encodings import Encoding, Matrix
from models.data.frame import Frame, Label, label_text
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.features.encoder import Encoder, fit_encoder
from models.numerics.runtime.floats import LARGEST
from models.pipeline.bounds import Bounds, within
from models.pipeline.classes import row_weights, widen
from models.pipeline.decision import Rule
from models.pipeline.monotone import directions_of
from models.pipeline.recipe_checks import algorithm_of


@dataclass(frozen=True)
class Prepared:
    training: Training
    encoder: Encoder
    classes: tuple[Label, ...]  # the problem's; empty for regression
    order: tuple[int, ...]  # the model's class i is classes[order[i]]
    rule: Rule
    bounds: Bounds | None  # of a regression's values

    @property
    def single_class(self) -> bool:
        """Whether all rows have the class order[0], so that `training` cannot be fitted."""
        return len(self.order) == 1

    def encode(self, frame: Frame) -> Matrix:
        try:
            return self.encoder.encode(frame)[0]
        except InvalidInput as error:
            error.row = None  # it counts within the held-out rows, which the user never sees
            raise

    def widen(self, outputs: Outputs) -> Outputs:
        return widen(within(self.bounds, outputs), self.order, len(self.classes), self.rule.positive)


def prepare(
    problem: Problem, recipe: Recipe, encoding: Encoding, rule: Rule, takes_sparse: bool = False
) -> Prepared:
    """Fit the features on exactly these rows, and number the classes that occur in them."""
    if not len(problem):
        raise InvalidInput("There are no rows to train on.")
    algorithm = algorithm_of(recipe)
    weights = row_weights(problem, recipe)
    _refuse_too_large(weights, problem, "weight")
    if not problem.classes:
        _refuse_too_large(problem.target, problem, "target")
    scale = recipe.scale or algorithm.default_scale
    try:
        encoder, X = fit_encoder(
            problem.frame, problem.target, recipe, scale, encoding, takes_sparse, weights
        )
    except InvalidInput as error:
        if error.row is not None:
            error.row = int(problem.row_numbers[error.row])
        raise
    classes, y, order = problem.classes or (), problem.target, []
    if classes:
        order = np.flatnonzero(np.bincount(y)).tolist()
        if (algorithm.signed or algorithm.explains_class_1) and rule.positive == 0:
            order.reverse()
        position = np.zeros(len(classes), np.int32)
        position[order] = range(len(order))
        y = position[y]
    names = tuple(map(label_text, classes))
    training = Training(
        X,
        np.ascontiguousarray(y),
        len(order),
        encoder.level_counts,
        weights,
        names,
        tuple(order),
        encoder.is_term,
        encoder.sources,
        groups=problem.groups,
        times=problem.times,
        directions=directions_of(encoder, recipe),
    )
    bounds = None if classes else Bounds.of(y)
    return Prepared(training, encoder, classes, tuple(order), rule, bounds)


def _refuse_too_large(values: np.ndarray | None, problem: Problem, field: str) -> None:
    if values is not None and (too_large := np.abs(values) > LARGEST).any():
        raise InvalidInput(
            f"A {field} exceeds {LARGEST:g}, which is too large to compute with. Use a larger unit.",
            field=field,
            row=int(problem.row_numbers[too_large.argmax()]),
        )
