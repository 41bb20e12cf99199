"""A model with its features and decision rule: what is stored, and what answers for raw frames."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from models.algorithms import ALGORITHMS
from models.algorithms.shared.capabilities import (
    HasAxes,
    HasDecidingWeights,
    HasDistances,
    HasNeighbors,
    HasPlanes,
)
from models.algorithms.shared.contract import Algorithm, Outputs
from models.algorithms.shared.trees import TreeSum
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.data.frame import Feature, Frame, Label
from models.data.problem import Problem, Recipe, Scale
from models.errors import AnswerWarning, InvalidInput, rows_counted_from
from models.features.blocks.embedding import Embedding
from models.features.encoder import Encoder
from models.features.naming import meanings_of
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks
from models.pipeline.bounds import Bounds, within
from models.pipeline.calibration import Calibration
from models.pipeline.classes import widen
from models.pipeline.decision import Rule, decision_rule
from models.pipeline.explanations.single_model import explain
from models.pipeline.explanations.words import MOST_WORDS_TRIED, Answer, add_words
from models.pipeline.prepared import Prepared, prepare
from models.pipeline.recipe_checks import algorithm_of, resolve_params
from models.pipeline.state import State, restore_fields, state_of

_BLOCK_CELLS = 1 << 21  # a large frame is encoded this many cells at a time

_ByRow = TypeVar("_ByRow")


class Prediction(NamedTuple):
    predictions: np.ndarray  # int32 indices into the classes; float64 values for regression
    probabilities: np.ndarray | None
    extras: dict[str, Any]  # by the name under which each was asked for: an array or a list, by row
    warnings: list[AnswerWarning]


@dataclass(frozen=True)
class Fitted:
    classifier: str
    params: dict[str, Any]
    classes: tuple[Label, ...] | None  # sorted; None for regression
    order: tuple[int, ...]  # the model's class i is classes[order[i]]
    rule: Rule
    encoder: Encoder
    model: Any  # a contract.Model, with any of the capabilities
    training_rows: np.ndarray | int  # their numbers in the caller's table; a count n stands for 0..n-1
    calibration: Calibration | None = None
    mean: np.ndarray | None = None  # of the encoded rows before PCA, where explanations are measured from it
    bounds: Bounds | None = None  # of a regression's values

    @property
    def scale(self) -> Scale:
        return self.encoder.scale

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.encoder.features

    @property
    def converged(self) -> bool:
        return bool(self.model.converged)

    @cached_property
    def cost_per_row(self) -> int:
        """Roughly the multiply-adds that answering one row takes."""
        cost = int(self.model.cost_per_row)
        if self.encoder.sparse and isinstance(self.model, HasPlanes) and self.model.planes:
            cost = len(self.model.planes.intercepts) * self.encoder.cells_per_row
        return cost + self.encoder.cost_per_row

    def cost_of(self, rows: int) -> int:
        """Return roughly the multiply-adds that answering so many rows together takes."""
        if isinstance(self.model, TreeSum):
            return self.model.cost_of(rows) + rows * self.encoder.cost_per_row
        return rows * self.cost_per_row

    @property
    def explanation_cost(self) -> int:
        """Roughly the multiply-adds that explaining one row takes. Only a costly model states its own."""
        of_words = self.cost_per_row * MOST_WORDS_TRIED * len(self._worded_columns)
        return int(getattr(self.model, "explanation_cost", self.cost_per_row)) + of_words

    @cached_property
    def embeddings(self) -> list[Embedding]:
        """The blocks by which the model reads text columns by their meaning."""
        return [block for block in self.encoder.blocks if isinstance(block, Embedding)]

    @cached_property
    def terms(self) -> dict[str, int]:
        """How many terms of each text column the model uses."""
        counts: Counter[str] = Counter()
        for span in self.encoder.spans:
            if span.content == "terms":
                counts[span.source] += span.width
        return dict(counts)

    @property
    def has_probabilities(self) -> bool:
        native = ALGORITHMS[self.classifier].probabilistic
        return self.classes is not None and (native or self.calibration is not None)

    @property
    def positive(self) -> Label | None:
        return (
            None if self.classes is None or self.rule.positive is None else self.classes[self.rule.positive]
        )

    @property
    def threshold(self) -> float | None:
        return self.rule.threshold

    @cached_property
    def offers(self) -> frozenset[str]:
        """The names that `predict` accepts in `include`, and "transform" if there are axes."""
        offered = {
            "scores": bool(self.classes) and ALGORITHMS[self.classifier].signed,
            "distances": bool(self.classes) and isinstance(self.model, HasDistances),
            "neighbors": isinstance(self.model, HasNeighbors),
            "explanations": True,
            "transform": isinstance(self.model, HasAxes) or self.encoder.projection is not None,
        }
        return frozenset(name for name, is_offered in offered.items() if is_offered)

    @cached_property
    def meanings(self) -> ColumnMeanings:
        rows = np.arange(self.training_rows) if isinstance(self.training_rows, int) else self.training_rows
        return meanings_of(
            self.encoder, [(self.classes or ())[index] for index in self.order], rows, self.mean
        )

    def warnings(self) -> list[AnswerWarning]:
        return self.model.warnings()

    def reveals_rows(self, include: Collection[str]) -> bool:
        """Return whether these extras would show training rows, or the levels that they hold."""
        if "explanations" in include:
            names_levels = len(self.encoder.products) and self.encoder.categories  # as in `town=Leeds * age`
            if names_levels or ALGORITHMS[self.classifier].explains_by_rows:
                return True
        return "neighbors" in include

    def predict(
        self, frame: Frame, threshold: float | None = None, include: Collection[str] = ()
    ) -> Prediction:
        if include:
            self._check_offered(include)

        def answer(block: Frame, X: Matrix) -> tuple[np.ndarray, np.ndarray | None, dict[str, Any]]:
            outputs = self.outputs(X)
            predictions = self.rule.decide(outputs, threshold)
            extras = {name: self._extra(name, block, X, outputs) for name in include} if include else {}
            return predictions, outputs.probabilities, extras

        answers, warnings = self.by_blocks(frame, answer)
        return Prediction(*answers, warnings)

    def outputs(self, X: Matrix) -> Outputs:
        """Return what the model says of encoded rows, for every class, within bounds and calibrated."""
        outputs = self.model.predict(X)
        for numbers in (outputs.scores, outputs.probabilities, outputs.values):
            if numbers is not None:
                _check_finite(numbers)
                break  # probabilities follow from the scores, if there are any
        outputs = self._widen(within(self.bounds, outputs))
        if self.calibration is not None:
            outputs = self.calibration.apply(outputs)
        return outputs

    def by_blocks(
        self, frame: Frame, answer: Callable[[Frame, Matrix], _ByRow]
    ) -> tuple[_ByRow, list[AnswerWarning]]:
        """Encode and `answer` a block of rows at a time. Return the answers joined, and the warnings."""
        if len(frame.numbers) <= self._block_rows:
            X, found = self.encoder.encode(frame)
            return answer(frame, X), self.encoder.warnings(found, len(frame)) if found else []
        parts = []
        unknowns: Counter = Counter()
        for rows in blocks(len(frame), self._block_rows):
            check_deadline()
            with rows_counted_from(rows.start):
                X, found = self.encoder.encode(block := frame.take(rows))
                unknowns.update(found)
                parts.append(answer(block, X))
        return _joined(parts), self.encoder.warnings(unknowns, len(frame))

    def transform(self, frame: Frame) -> tuple[list[str], np.ndarray, list[AnswerWarning]]:
        """Return the names of the model's own axes, or else of PCA's, the rows' coordinates, and warnings."""
        if "transform" not in self.offers:
            raise InvalidInput(f"This {self.classifier} model has no axes. Train lda, or train with pca.")
        has_axes = isinstance(self.model, HasAxes)
        coordinates, warnings = self.by_blocks(frame, lambda _, X: self.model.transform(X) if has_axes else X)
        _check_finite(coordinates)
        names = [f"ld{axis + 1}" for axis in range(coordinates.shape[1])] if has_axes else self.meanings.names
        return list(names), coordinates, warnings

    def inspect(self) -> dict[str, Any]:
        """Return what was learned, as JSON values."""
        learned, columns = self.model.inspect(self.meanings), self.meanings.unprojected
        if projection := self.encoder.projection:
            learned["pca"] = {
                "explained": projection.explained.tolist(),
                "components": [
                    dict(zip(columns.names, axis, strict=True)) for axis in projection.components.tolist()
                ],
            }
        if len(self.encoder.products) and self.scale != "none":
            # Products are of scaled columns, so a reader needs the scaling to compute them.
            learned["scaling"] = {
                columns.names[j]: {"offset": float(columns.offset[j]), "scale": float(columns.scale[j])}
                for j in range(self.encoder.numbers.width if self.encoder.numbers else 0)
            }
        return learned

    def to_state(self) -> State:
        return state_of(self)

    @classmethod
    def from_state(cls, state: State) -> "Fitted":
        return restore_fields(cls, state, model=ALGORITHMS[state["classifier"]].model_type)

    @cached_property
    def _block_rows(self) -> int:
        return max(_BLOCK_CELLS // self.encoder.cells_per_row, 1)

    @cached_property
    def _worded_columns(self) -> list[str]:
        """The columns whose words are explained by leaving each out, as an embedding has no weight for it.

        Beside an embedding, a category's words are measured in the same way, so that they can be compared.
        """
        return [*self.terms, *(block.name for block in self.embeddings)] if self.embeddings else []

    def _widen(self, outputs: Outputs) -> Outputs:
        return widen(outputs, self.order, len(self.classes or ()), self.rule.positive)

    def _check_offered(self, include: Collection[str]) -> None:
        offered = self.offers - {"transform"}
        for name in include:
            if name not in offered:
                raise InvalidInput(
                    f"This {self.classifier} model has no {name!r:.80}; "
                    f"it offers {', '.join(sorted(offered))}.",
                    field="include",
                )

    def _extra(self, name: str, frame: Frame, X: Matrix, outputs: Outputs) -> Any:
        if name == "scores":
            return outputs.scores
        if name == "distances":
            return self._widen(Outputs(self.model.distances(X))).scores
        if name == "neighbors":
            neighbors = self.model.describe_neighbors(X, self.meanings)
            _check_finite(np.array([found[-1]["distance"] if found else 0.0 for found in neighbors]))
            return neighbors
        by_rows = ALGORITHMS[self.classifier].explains_by_rows
        explanations = explain(self.model, self.encoder, self.meanings, frame, X, by_similarity=by_rows)
        if self._worded_columns:
            add_words(explanations, frame, self._worded_columns, self._explained_answer(outputs))
        return explanations

    def _explained_answer(self, of_rows: Outputs) -> Answer:
        """Return how to measure variants of some rows: by the value, or by the explained class's score."""
        explained = self.rule.explained_classes(self.rule.decide(of_rows))

        def answer(variants: Frame, rows: np.ndarray) -> np.ndarray:
            outputs = self.outputs(self.encoder.encode(variants)[0])
            numbers = next(
                each for each in (outputs.scores, outputs.probabilities, outputs.values) if each is not None
            )
            return numbers if numbers.ndim == 1 else numbers[np.arange(len(rows)), explained[rows]]

        return answer


def fit(problem: Problem, recipe: Recipe) -> Fitted:
    """Fit the recipe's model on all these rows, without calibration."""
    algorithm = algorithm_of(recipe)
    params = resolve_params(recipe, len(problem), problem.classes is None)
    rule = decision_rule(problem, recipe)
    prepared = prepare(problem, recipe, algorithm.encoding(params), rule, algorithm.takes_sparse(params))
    if prepared.single_class:
        raise InvalidInput("Every training row has the same class; at least two are needed.", field="target")
    model = algorithm.fit(prepared.training, params)
    params = _with_chosen_values(algorithm, params, model)
    numbered_in_order = np.array_equal(problem.row_numbers, np.arange(len(problem)))
    rows = len(problem) if numbered_in_order else problem.row_numbers
    mean = _mean_row(prepared) if isinstance(model, HasDecidingWeights) else None
    return Fitted(
        algorithm.name,
        params,
        problem.classes,
        prepared.order,
        rule,
        prepared.encoder,
        model,
        rows,
        mean=mean,
        bounds=prepared.bounds,
    )


def _mean_row(prepared: Prepared) -> np.ndarray:
    if projection := prepared.encoder.projection:
        return projection.centre
    X = prepared.training.X
    return np.ones(X.shape[0]) @ X / X.shape[0]


def _with_chosen_values(algorithm: Algorithm, params: dict[str, Any], model: Any) -> dict[str, Any]:
    """Fill in each parameter that was left to the data, from the model's attribute of that name."""
    replaced = {param.replaces for param in algorithm.params if params[param.name] is not None}
    chosen = {
        param.name: getattr(model, param.name, None)
        for param in algorithm.params
        if params[param.name] is None
        and not (param.replaces or param.name in replaced)
        and all(params[other] in allowed for other, allowed in param.requires.items())
    }
    return params | {name: value for name, value in chosen.items() if isinstance(value, int | float)}


def _joined(parts: Sequence[Any]) -> Any:
    """Join arrays or lists end to end, and tuples or dicts of them item by item."""
    first = parts[0]
    if isinstance(first, tuple):
        return tuple(map(_joined, zip(*parts, strict=True)))
    if isinstance(first, dict):
        return {name: _joined([part[name] for part in parts]) for name in first}
    if isinstance(first, list):
        return list(chain.from_iterable(parts))
    return None if first is None else np.concatenate(parts)


def _check_finite(by_row: np.ndarray) -> None:
    is_finite = np.isfinite(by_row)
    if np.count_nonzero(is_finite) < is_finite.size:  # several times sooner than all() for one row
        raise InvalidInput(
            "A row lies so far from the training rows that the model's answer overflows. Check its numbers.",
            row=int(np.argwhere(~is_finite)[0, 0]),
        )
