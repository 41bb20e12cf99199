"""A fitted kernel SVM: one machine for each pair of classes, over shared support vectors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.algorithms.shared.hyperplanes import Hyperplanes
from models.algorithms.shared.margins import margin_width
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.errors import AnswerWarning
from models.json_numbers import json_number, json_numbers
from models.numerics.affine import affine
from models.numerics.rows import cells_of
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.sparse import InvertedIndex
from models.numerics.svm.pairs import SPARSE_TILE_ROWS, pair_sums, pairs_of, sparse_pair_sums, vote
from models.numerics.svm.sparse import column_effects, sparse_kernel_values
from models.numerics.svm.values import ENTRY_WORK, Kernel, kernel_values, rows_per_task, task_size

EXPLAINED_VECTORS = 10
LISTED_VECTORS = 20_000  # in inspect: for the whole model, and again shared among its pairs
LISTED_PAIRS = 500
TASK_SCORES = 1 << 18

Result = TypeVar("Result")


class _Contest(NamedTuple):
    """A pair of classes, seen from one of them."""

    own: int
    rival: int
    pair: int
    sign: float  # makes the pair's score favour `own`


@dataclass(frozen=True)
class Svm:
    kernel: str
    gamma: float
    coef0: float
    degree: int  # 0 for rbf
    measure: int
    C: float | None  # None for a hard margin
    converged: bool
    support: np.ndarray  # (s,) positions among the training rows, sorted by class
    starts: np.ndarray  # (classes + 1,) where each class begins in `support`
    panels: np.ndarray  # dense support vectors, packed; else empty
    coefficients: np.ndarray  # (classes - 1, s) a y, laid out as models.numerics.svm.pairs says
    intercepts: np.ndarray  # (pairs,)
    weights: np.ndarray  # (pairs, d) for the linear kernel, but empty for many classes of sparse rows
    norms: np.ndarray  # (pairs,) |w|
    objectives: np.ndarray  # (pairs, 2) primal and dual
    loss: np.ndarray
    sparse_vectors: InvertedIndex | None = None

    @property
    def _classes(self) -> int:
        return len(self.starts) - 1

    @property
    def _function(self) -> Kernel:
        return Kernel(self.gamma, self.coef0, self.degree, self.measure)

    @property
    def cost_per_row(self) -> int:
        if self.weights.size:
            return self.weights.size
        products = (
            self.sparse_vectors.query_cost
            if self.sparse_vectors
            else len(self.support) * self.panels.shape[1]
        )
        return products + len(self.support) * (ENTRY_WORK + self._classes)

    @property
    def planes(self) -> Hyperplanes | None:
        """The one hyperplane of a linear kernel with two classes."""
        return self._plane(0, 1.0) if len(self.weights) == 1 and self.weights.size else None

    def deciding_weights(self, X: np.ndarray) -> np.ndarray | None:
        """For a linear kernel, return the weights of the pair that explains each row."""
        if not self.weights.size:
            return None
        contests = [self._closest_contest(scores) for scores in self._pair_scores(X)]
        return np.array([contest.sign * self.weights[contest.pair] for contest in contests]).reshape(X.shape)

    def is_support_vector(self, X: Matrix, y: np.ndarray, positions: np.ndarray) -> np.ndarray:
        return np.isin(positions, self.support)

    def warnings(self) -> list[AnswerWarning]:
        message = (
            "svm stopped short of the optimum, so its answers may be poor. "
            "Scale the columns (scale 'standard'), lower C, or raise tol."
        )
        return [] if self.converged else [AnswerWarning("not_converged", message)]

    def predict(self, X: Matrix) -> Outputs:
        """Score the rows. Beyond two classes a score is the votes, moved by under 1/3 to rank ties."""
        if self._classes == 2:
            return Outputs(scores=np.concatenate(self._by_blocks(X, lambda scores: scores[:, 0])))
        labels, scores = zip(*self._by_blocks(X, lambda scores: vote(scores, self._classes)), strict=True)
        return Outputs(scores=np.concatenate(scores), labels=np.concatenate(labels))

    def distances(self, X: Matrix) -> np.ndarray:
        """Return f(x)/|w| in the feature space; beyond two classes, each class's least over its pairs."""
        norms = np.where(self.norms > 0, self.norms, np.inf)
        if self._classes == 2:
            return np.concatenate(self._by_blocks(X, lambda scores: scores[:, 0] / norms))
        sides = [pairs_of(own, self._classes) for own in range(self._classes)]

        def least(scores: np.ndarray) -> np.ndarray:
            distances = scores / norms
            return np.column_stack([(distances[:, pairs] * signs).min(axis=1) for pairs, signs in sides])

        return np.concatenate(self._by_blocks(X, least))

    def _by_blocks(self, X: Matrix, summarise: Callable[[np.ndarray], Result]) -> list[Result]:
        """Apply `summarise` to the pairs' scores of each block of rows, on the pool."""
        size = TASK_SCORES // len(self.intercepts) + 1
        if not self.weights.size:
            sparse_size = task_size(self.cost_per_row, SPARSE_TILE_ROWS)
            size = min(size, sparse_size if self.sparse_vectors else rows_per_task(self.panels))
        if X.shape[0] <= size:
            return [summarise(self._pair_scores(X))]
        return parallel_map(lambda part: summarise(self._pair_scores(X[part])), blocks(X.shape[0], size))

    def _pair_scores(self, X: Any) -> np.ndarray:
        check_deadline()
        if self.weights.size:
            return affine(X, self.weights, self.intercepts)
        machines = self._function, self.coefficients, self.starts
        if self.sparse_vectors:
            return sparse_pair_sums(cells_of(X), self.sparse_vectors.arrays, *machines) + self.intercepts
        return pair_sums(np.ascontiguousarray(X), self.panels, *machines) + self.intercepts

    def _kernel_values(self, x: Any) -> np.ndarray:
        """Return K(x, v) for a single row x and each support vector v."""
        if self.sparse_vectors:
            return sparse_kernel_values(
                cells_of(x), np.arange(1), self.sparse_vectors.arrays, self._function
            )[0]
        return kernel_values(np.ascontiguousarray(x), np.arange(1), self.panels, self._function)[0]

    def _machine(self, first: int, second: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a pair's support vectors, as indices into `support` in row order, and their a y."""
        against, favouring = (np.arange(self.starts[own], self.starts[own + 1]) for own in (first, second))
        vectors = np.concatenate([against, favouring])
        values = np.concatenate([self.coefficients[second - 1, against], self.coefficients[first, favouring]])
        order = np.argsort(self.support[vectors])
        order = order[values[order] != 0]
        return vectors[order], values[order]

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """Describe the machines: at the top level for two classes, and otherwise under `pairs`."""
        summary = {
            "kernel": self.kernel,
            "gamma": None if self.kernel == "linear" else self.gamma,
            "C": self.C,
            "support_vectors_by_class": [
                {"class": label, "count": count}
                for label, count in zip(meanings.classes, np.diff(self.starts).tolist(), strict=True)
            ],
            "loss": json_numbers(self.loss),
        }
        pairs = list(self._describe_pairs(meanings))
        if self._classes == 2:
            return summary | pairs[0]
        primal, dual = self.objectives.sum(axis=0)
        return summary | {
            **_listing(meanings.row_numbers[np.sort(self.support)], LISTED_VECTORS),
            "dual_coefficients": None,
            "margin": None,
            "primal_objective": json_number(primal),
            "dual_objective": json_number(dual),
            "pairs": pairs,
            "pairs_cut": len(pairs) < len(self.intercepts),
        }

    def _describe_pairs(self, meanings: ColumnMeanings) -> Iterator[dict[str, Any]]:
        count = min(len(self.intercepts), LISTED_PAIRS)
        listed = LISTED_VECTORS // count
        for pair, (first, second) in enumerate(islice(combinations(range(self._classes), 2), count)):
            vectors, coefficients = self._machine(first, second)
            description = {
                "classes": [meanings.classes[first], meanings.classes[second]],
                **_listing(meanings.row_numbers[self.support[vectors]], listed),
                "dual_coefficients": coefficients[:listed].tolist(),
                "intercept": float(self.intercepts[pair]),
                "margin": margin_width(self.norms[pair]),
                "primal_objective": json_number(self.objectives[pair, 0]),
                "dual_objective": json_number(self.objectives[pair, 1]),
            }
            if self.weights.size and pair * self.weights.shape[1] < LISTED_VECTORS:
                description |= self._plane(pair, 1.0).describe(meanings)
                description["hyperplanes"][0]["class"] = meanings.classes[second]
            yield description

    def _plane(self, pair: int, sign: float) -> Hyperplanes:
        return Hyperplanes(sign * self.weights[pair : pair + 1], sign * self.intercepts[pair : pair + 1])

    def _closest_contest(self, scores: np.ndarray) -> _Contest:
        """Given one row's pair scores, find the rival that its class leads by least."""
        own = 1 if self._classes == 2 else int(vote(scores[None], self._classes)[0][0])
        pairs, signs = pairs_of(own, self._classes)
        closest = int((scores[pairs] * signs).argmin())
        return _Contest(own, closest + (closest >= own), int(pairs[closest]), float(signs[closest]))

    def explain(self, X: Matrix, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        """Split each row's score into the intercept, the largest terms a y K(vector, x), and the `others`.

        With two classes it is the score of class 1. Otherwise it is that of the predicted class `against`
        the rival that it leads by least.
        """
        return [self._explain_row(X[row : row + 1], meanings) for row in range(X.shape[0])]

    def _explain_row(self, x: Any, meanings: ColumnMeanings) -> dict[str, Any]:
        scores = self._pair_scores(x)[0]
        own, rival, pair, sign = self._closest_contest(scores)
        vectors, signed = self._machine(min(own, rival), max(own, rival))
        coefficients = np.zeros(len(self.support))
        coefficients[vectors] = sign * signed
        values = self._kernel_values(x)[: len(self.support)]
        explanation: dict[str, Any] = {
            "class": meanings.classes[own],
            "against": meanings.classes[rival],
            "score": sign * float(scores[pair]),
            "intercept": sign * float(self.intercepts[pair]),
        }
        if self.kernel == "linear":  # as with any linear model, all is measured from the mean row
            if self.sparse_vectors:
                weights, at_mean = (
                    coefficients @ self.sparse_vectors.rows,
                    self.sparse_vectors.rows @ meanings.mean,
                )
                plane = Hyperplanes(weights[None], sign * self.intercepts[pair, None])
            else:
                plane, at_mean = (
                    self._plane(pair, sign),
                    self._kernel_values(meanings.mean[None])[: len(values)],
                )
            [linear] = plane.explain(x, meanings)
            explanation |= {key: value for key, value in linear.items() if key not in ("class", "score")}
            values = values - at_mean
        elif self.sparse_vectors and meanings.has_terms:
            effects = column_effects(x, self.sparse_vectors, self._function, coefficients, values)
            explanation["terms"] = meanings.strongest_terms(x.indices, effects, "contribution")
        parts = coefficients * values
        largest = vectors[np.argsort(-np.abs(parts[vectors]), kind="stable")[:EXPLAINED_VECTORS]]
        return explanation | {
            "support_vectors": [
                {
                    "row": int(meanings.row_numbers[self.support[vector]]),
                    "label": meanings.classes[own if coefficients[vector] > 0 else rival],
                    "contribution": float(parts[vector]),
                }
                for vector in largest
            ],
            "others": explanation["score"] - explanation["intercept"] - float(parts[largest].sum()),
        }


def _listing(row_numbers: np.ndarray, limit: int) -> dict[str, Any]:
    return {
        "support_vector_count": len(row_numbers),
        "support_vectors": row_numbers[:limit].tolist(),
        "support_vectors_cut": len(row_numbers) > limit,
    }
