"""A weighted mean of several fitted models, which is stored and served as one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.data.column_meanings import ColumnMeanings
from models.data.frame import Feature, Frame, Label
from models.errors import AnswerWarning, InvalidInput
from models.features.encoder import Encoder
from models.pipeline.bounds import Bounds, within
from models.pipeline.calibration import tempered
from models.pipeline.decision import Rule
from models.pipeline.explanations import Explanations, with_values
from models.pipeline.fitted import Fitted, Prediction
from models.pipeline.sampled_shapley import References
from models.pipeline.state import State, restore, state_of
from models.pipeline.words import MOST_WORDS_TRIED, add_words


def mix(estimates: Sequence[np.ndarray], weights: Sequence[float], temperature: float) -> Outputs:
    """Return the weighted mean of several models' values, or of their probabilities at a temperature."""
    mean = sum(weight * each for weight, each in zip(weights, estimates, strict=True) if weight)
    assert isinstance(mean, np.ndarray)
    return Outputs(values=mean) if mean.ndim == 1 else Outputs(probabilities=tempered(mean, temperature))


@dataclass(frozen=True)
class Constant:
    """The part of a blend that gives every row the same answer."""

    estimate: np.ndarray  # (classes,) their shares, or () the mean
    weight: float

    classifier: ClassVar[str] = "constant"

    def estimates(self, rows: int) -> np.ndarray:
        return np.broadcast_to(self.estimate, (rows, *self.estimate.shape))


@dataclass(frozen=True)
class Blend:
    """A blend stands in for a `Fitted`, whose methods of the same names have the docstrings."""

    members: tuple[Fitted, ...]  # the heaviest first; each has probabilities, unless they predict values
    weights: tuple[float, ...]  # they sum to 1, with the constant's
    temperature: float
    rule: Rule
    references: References
    constant: Constant | None = None

    classifier: ClassVar[str] = "blend"
    offers: ClassVar[frozenset[str]] = frozenset({"explanations"})
    model: ClassVar[Any] = None  # so it has none of a model's capabilities, such as planes or trees

    @property
    def classes(self) -> tuple[Label, ...] | None:
        return self.members[0].classes

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.members[0].features

    @property
    def encoder(self) -> Encoder:
        """The heaviest member's, for what it knows of the training table's columns and levels."""
        return self.members[0].encoder

    @property
    def meanings(self) -> ColumnMeanings:
        return self.members[0].meanings

    @property
    def bounds(self) -> Bounds | None:
        return self.members[0].bounds

    @property
    def has_probabilities(self) -> bool:
        return self.classes is not None

    @property
    def positive(self) -> Label | None:
        return self.members[0].positive

    @property
    def threshold(self) -> float | None:
        return self.rule.threshold

    @property
    def converged(self) -> bool:
        return all(member.converged for member in self.members)

    @cached_property
    def cost_per_row(self) -> int:
        return sum(member.cost_per_row for member in self.members)

    @property
    def explanation_cost(self) -> int:
        answers = self.references.steps_per_row + MOST_WORDS_TRIED * len(self._worded_columns)
        return self.cost_per_row * answers

    @property
    def embedded_columns(self) -> list[str]:
        return list(dict.fromkeys(name for member in self.members for name in member.embedded_columns))

    @property
    def terms(self) -> dict[str, int]:
        """The most terms of each text column that any member uses."""
        counts = [member.terms for member in self.members]
        return {column: max(each.get(column, 0) for each in counts) for each in counts for column in each}

    def warnings(self) -> list[AnswerWarning]:
        return [warning for member in self.members for warning in member.warnings()]

    def reveals_rows(self, include: Collection[str]) -> bool:
        return False

    def predict(
        self, frame: Frame, threshold: float | None = None, include: Collection[str] = ()
    ) -> Prediction:
        if others := [name for name in include if name not in self.offers]:
            raise InvalidInput(f"A blend has no {others[0]!r:.80}; it offers explanations.", field="include")
        outputs, warnings = self._outputs(frame)
        predictions = self.rule.decide(outputs, threshold)
        extras = {"explanations": self._explanations(frame, predictions)} if include else {}
        return Prediction(predictions, outputs.probabilities, extras, warnings)

    def transform(self, frame: Frame) -> tuple[list[str], np.ndarray, list[AnswerWarning]]:
        raise InvalidInput("A blend has no axes. Train lda, or train one classifier with pca.")

    def inspect(self) -> dict[str, Any]:
        learned = [member.inspect() for member in self.members]
        if self.constant:
            learned.append({"shares" if self.classes else "mean": self.constant.estimate.tolist()})
        members = [
            listed | {"learned": own} for listed, own in zip(self.list_members(), learned, strict=True)
        ]
        return {"members": members, "temperature": self.temperature}

    def list_members(self) -> list[dict[str, Any]]:
        """List the members, and then the constant if there is one."""
        listed = [
            {"classifier": member.classifier, "params": member.params, "weight": weight}
            for member, weight in zip(self.members, self.weights, strict=True)
        ]
        if self.constant:
            listed.append({"classifier": Constant.classifier, "params": {}, "weight": self.constant.weight})
        return listed

    def to_state(self) -> State:
        return {"classifier": self.classifier, "blend": state_of(self)}

    def _outputs(self, frame: Frame) -> tuple[Outputs, list[AnswerWarning]]:
        answers = [member.predict(frame) for member in self.members]
        estimates = [
            each.predictions if each.probabilities is None else each.probabilities for each in answers
        ]
        # Members word one cause differently, so each code is taken from the first member that gives it.
        warnings: list[AnswerWarning] = []
        for answer in answers:
            given = {warning.code for warning in warnings}
            warnings += [warning for warning in answer.warnings if warning.code not in given]
        if warnings and not all(_knows_no_term(answer) for answer in answers):
            warnings = [warning for warning in warnings if warning.code != "no_known_terms"]
        weights = self.weights
        if self.constant:
            estimates.append(self.constant.estimates(len(frame)))
            weights += (self.constant.weight,)
        # A mean of values within the bounds can still be rounded to just outside them.
        return within(self.bounds, mix(estimates, weights, self.temperature)), warnings

    def _explanations(self, frame: Frame, predictions: np.ndarray) -> Explanations:
        """Split the value, or the probability of the positive or else the predicted class, by column."""
        explained = self.rule.explained_classes(predictions)

        def answer(steps: Frame, rows: np.ndarray) -> np.ndarray:
            _, probabilities, _, values = self._outputs(steps)[0]
            return probabilities[np.arange(len(rows)), explained[rows]] if values is None else values  # type: ignore[index]

        intercepts, parts = self.references.shapley(frame, answer, len(self.classes or ()))
        names = [feature.name for feature in self.features]
        explanations: Explanations = [
            {
                "score": intercept + sum(own),
                "intercept": intercept,
                "contributions": dict(zip(names, own, strict=True)),
            }
            for intercept, own in zip(intercepts.tolist(), parts.tolist(), strict=True)
        ]
        if self.classes:
            explanations = [
                {"class": self.classes[at]} | each for at, each in zip(explained, explanations, strict=True)
            ]
        if self._worded_columns:
            add_words(explanations, frame, self._worded_columns, answer)
        return with_values(explanations, frame)

    @cached_property
    def _worded_columns(self) -> list[str]:
        """The columns that some member reads by their words or their meaning."""
        return list(dict.fromkeys([*self.terms, *self.embedded_columns]))


def _knows_no_term(answer: Prediction) -> bool:
    """Return whether a member met a text with no term that it knows. Trees know few, so others may do."""
    return any(warning.code == "no_known_terms" for warning in answer.warnings)


Predictor: TypeAlias = Fitted | Blend  # what a version holds


def restore_predictor(state: State) -> Predictor:
    """Build a stored version's model from what its `to_state` returned."""
    if state["classifier"] == Blend.classifier:
        return restore(Blend, state["blend"])
    return Fitted.from_state(state)
