"""From a model's outputs to its labels: the positive class and the threshold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.data.frame import Label, label_text
from models.data.problem import Problem, Recipe
from models.errors import InvalidInput
from models.pipeline.monotone import check_monotone_columns
from models.pipeline.recipe_checks import class_index, gives_probabilities

DEFAULT_THRESHOLD = 0.5
_EVIDENT_PAIRS = (("0", "1"), ("-1", "1"), ("-1", "+1"), ("false", "true"), ("no", "yes"), ("n", "y"))
RARER_SHARE = 0.4  # a class with less of the rows than this is taken for the one to detect
GOALS = ("recall", "precision", "share")
_BINARY_OPTIONS = ("positive", "threshold", "costs")
_COSTS = ("false_positive", "false_negative")


@dataclass(frozen=True)
class Rule:
    positive: int | None = None  # an index into the classes; None beyond two of them, and for regression
    threshold: float | None = None  # None too where there are no probabilities

    def explained_classes(self, predictions: np.ndarray) -> np.ndarray:
        """Return the class that each row's explanation is about: the positive one, or else the predicted."""
        return predictions if self.positive is None else np.full(len(predictions), self.positive)

    def decide(self, outputs: Outputs, threshold: float | None = None) -> np.ndarray:
        """Return int32 indices into the classes, or regression's values. `outputs` cover every class."""
        scores, probabilities, labels, values = outputs
        if threshold is not None:
            _check_threshold(threshold, self.positive is not None, probabilities is not None)
        if values is not None:
            return values
        if probabilities is not None and self.positive is not None:
            if threshold is None:
                threshold = DEFAULT_THRESHOLD if self.threshold is None else self.threshold
            decided = self._labels(probabilities[:, self.positive] >= threshold)
            if labels is None or threshold != DEFAULT_THRESHOLD:
                return decided
            return np.where(probabilities[:, 0] == probabilities[:, 1], labels, decided)
        if labels is not None:
            return labels
        evidence = scores if probabilities is None else probabilities
        assert evidence is not None
        if self.positive is None:
            return evidence.argmax(axis=1).astype(np.int32)
        return self._labels(evidence >= 0)

    def _labels(self, is_positive: np.ndarray) -> np.ndarray:
        return (is_positive if self.positive else ~is_positive).astype(np.int32)


def threshold_goal(recipe: Recipe) -> Mapping[str, float] | None:
    """Return the wanted recall, precision or share, if the threshold is to be learned from one."""
    return recipe.threshold if isinstance(recipe.threshold, Mapping) else None


def check_decision(recipe: Recipe, regression: bool) -> None:
    """Refuse the decision's options that are wrong whatever the table's classes are."""
    if regression:
        _refuse_given(recipe, (*_BINARY_OPTIONS, "class_weight", "calibrate"), "in regression")
    if recipe.threshold is not None and recipe.costs is not None:
        raise InvalidInput("Give threshold or costs, not both: costs set the threshold.", field="costs")
    goal = threshold_goal(recipe)
    if goal is not None and (
        len(goal) != 1 or not all(name in GOALS and 0 < goal[name] <= 1 for name in goal)
    ):
        raise InvalidInput(
            'threshold takes one of recall, precision and share, above 0 and at most 1: {"recall": 0.8}.',
            field="threshold",
        )
    if (threshold := _stated_threshold(recipe)) is not None:
        _check_threshold(threshold, True, gives_probabilities(recipe), _threshold_option(recipe))


def decision_rule(problem: Problem, recipe: Recipe) -> Rule:
    """Choose the positive class and the threshold. A goal's threshold is set later, by validation."""
    classes = problem.classes
    if classes is not None and len(classes) != 2:
        _refuse_given(recipe, _BINARY_OPTIONS, f"to {len(classes)} classes, only to two")
    check_decision(recipe, regression=classes is None)
    check_monotone_columns(problem, recipe)
    if classes is None or len(classes) != 2:
        return Rule()
    named = None if recipe.positive is None else class_index(recipe.positive, classes, "positive")
    positive = _evident_positive(classes, problem.target) if named is None else named
    if (threshold := _stated_threshold(recipe)) is None:
        default = DEFAULT_THRESHOLD if gives_probabilities(recipe) else None
        return Rule(1 if positive is None else positive, default)
    if positive is None:
        raise InvalidInput(
            f"{_threshold_option(recipe)} needs positive, as neither {classes[0]!r:.80} nor "
            f"{classes[1]!r:.80} is evidently the positive class. "
            "Set positive to the one that you want to detect.",
            field="positive",
        )
    return Rule(positive, float(threshold))


def _refuse_given(recipe: Recipe, options: Sequence[str], reason: str) -> None:
    for name in options:
        if getattr(recipe, name) is not getattr(Recipe, name):  # the class holds the defaults
            raise InvalidInput(f"{name} does not apply {reason}; leave it out.", field=name)


def _threshold_option(recipe: Recipe) -> str:
    return "threshold" if recipe.costs is None else "costs"


def _stated_threshold(recipe: Recipe) -> float | None:
    """Return the threshold that the recipe sets, if any. The default stands in for a goal's, for now."""
    if recipe.costs is not None:
        return _cheapest_threshold(recipe.costs)
    return DEFAULT_THRESHOLD if isinstance(recipe.threshold, Mapping) else recipe.threshold


def _evident_positive(classes: Sequence[Label], target: np.ndarray) -> int | None:
    """Return the class that means yes, or else the clearly rarer one, or else None."""
    first, second = (label_text(label).casefold() for label in classes)
    if (first, second) in _EVIDENT_PAIRS:
        return 1
    if (second, first) in _EVIDENT_PAIRS:
        return 0
    counts = np.bincount(target, minlength=2)
    return int(counts.argmin()) if counts.min() < RARER_SHARE * len(target) else None


def _cheapest_threshold(costs: Mapping[str, float]) -> float:
    """Return the p at which both answers cost the same: (1 - p) false_positive = p false_negative."""
    if set(costs) != set(_COSTS) or not all(0 < cost < math.inf for cost in costs.values()):
        raise InvalidInput("costs must give false_positive and false_negative, both above 0.", field="costs")
    return 1 / (1 + costs["false_negative"] / costs["false_positive"])


def _check_threshold(
    threshold: float, binary: bool, has_probabilities: bool, option: str = "threshold"
) -> None:
    if not binary:
        raise InvalidInput(f"{option} applies only to a model of two classes; leave it out.", field=option)
    if not has_probabilities:
        raise InvalidInput(
            f"{option} needs probabilities, which this classifier has only when trained with calibrate.",
            field=option,
        )
    if not 0 <= threshold <= 1:
        raise InvalidInput(f"threshold must be from 0 to 1; got {threshold}.", field=option)
