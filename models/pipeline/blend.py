"""A weighted mean of several fitted models, which is stored and served as one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.data.frame import Feature, Frame, Label
from models.errors import AnswerWarning, InvalidInput
from models.features.blocks.embedding import Embedding
from models.features.encoder import Encoder
from models.pipeline.bounds import Bounds, within
from models.pipeline.calibration import tempered
from models.pipeline.decision import Rule
from models.pipeline.explanations.sampled_shapley import References
from models.pipeline.explanations.single_model import Explanations, with_values
from models.pipeline.explanations.words import MOST_WORDS_TRIED, add_words
from models.pipeline.fitted import Fitted, Prediction
from models.pipeline.state import State, are_equal, restore, state_of


def mix(estimates: Sequence[np.ndarray], weights: Sequence[float], temperature: float) -> Outputs:
    """Return the weighted mean of several models' values, or of their probabilities at a temperature."""
    parts = [weight * each for weight, each in zip(weights, estimates, strict=True) if weight]
    mean = reduce(np.add, parts)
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

    def cost_of(self, rows: int) -> int:
        return sum(member.cost_of(rows) for member in self.members)

    @property
    def explanation_cost(self) -> int:
        answers = self.references.steps_per_row + MOST_WORDS_TRIED * len(self._worded_columns)
        return self.cost_per_row * answers

    @property
    def embeddings(self) -> list[Embedding]:
        return [block for member in self.members for block in member.embeddings]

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

    @cached_property
    def _groups(self) -> list["_Group"]:
        """The members, grouped by equal encoders. Two settings of one classifier usually have such."""
        groups: list[_Group] = []
        for place, member in enumerate(self.members):
            encoder = state_of(member.encoder)
            group = next((each for each in groups if are_equal(state_of(each.first.encoder), encoder)), None)
            if group is None:
                groups.append(group := _Group(member, {}))
            group.members[place] = member
        return groups

    def _outputs(self, frame: Frame) -> tuple[Outputs, list[AnswerWarning]]:
        by_place: dict[int, np.ndarray] = {}
        warnings = []
        for group in self._groups:
            found, own_warnings = group.first.by_blocks(frame, group.estimates)
            by_place |= found
            warnings.append(own_warnings)
        estimates = [by_place[place] for place in range(len(self.members))]
        weights = self.weights
        if self.constant:
            estimates.append(self.constant.estimates(len(frame)))
            weights += (self.constant.weight,)
        # A mean of values within the bounds can still be rounded to just outside them.
        outputs = within(self.bounds, mix(estimates, weights, self.temperature))
        return outputs, _merged(warnings) if any(warnings) else []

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
        return list(dict.fromkeys([*self.terms, *(block.name for block in self.embeddings)]))


class _Group(NamedTuple):
    """Members whose encoders are equal, so that the first can encode a frame for them all."""

    first: Fitted
    members: dict[int, Fitted]  # by their places in the blend

    def estimates(self, _: Frame, X: Matrix) -> dict[int, np.ndarray]:
        """Return each member's probabilities, or its values, for encoded rows."""
        found = {}
        for place, member in self.members.items():
            outputs = member.outputs(X)
            estimates = outputs.estimates
            assert estimates is not None
            found[place] = estimates
        return found


def _merged(by_encoder: list[list[AnswerWarning]]) -> list[AnswerWarning]:
    """Encoders word one cause differently, so take each code from the first that gives it."""
    # Trees know few terms, so a text has no known term only if no encoder knows one.
    codes = [{warning.code for warning in warnings} for warnings in by_encoder]
    settled = set() if all("no_known_terms" in own for own in codes) else {"no_known_terms"}
    merged = []
    for warnings, own in zip(by_encoder, codes, strict=True):
        merged += [warning for warning in warnings if warning.code not in settled]
        settled |= own
    return merged


Predictor: TypeAlias = Fitted | Blend  # what a version holds


def restore_predictor(state: State) -> Predictor:
    """Build a stored version's model from what its `to_state` returned."""
    if state["classifier"] == Blend.classifier:
        return restore(Blend, state["blend"])
    return Fitted.from_state(state)
