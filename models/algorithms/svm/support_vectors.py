"""A fitted kernel SVM: one machine for each pair of classes, over shared support vectors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Any, TypeVar

import numpy as np

from models.algorithms.shared.contract import Outputs
from models.algorithms.shared.hyperplanes import Hyperplanes
from models.algorithms.shared.margins import margin_width
from models.data.column_meanings import ColumnMeanings
from models.errors import AnswerWarning
from models.json_numbers import json_number, json_numbers
from models.numerics.affine import affine
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.svm.pairs import pair_sums, pairs_of, vote
from models.numerics.svm.values import ENTRY_WORK, Kernel, kernel_values, rows_per_task

EXPLAINED_VECTORS = 10
LISTED_VECTORS = 20_000  # in inspect: for the whole model, and again shared among its pairs
LISTED_PAIRS = 500
TASK_SCORES = 1 << 18

Result = TypeVar("Result")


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
    panels: np.ndarray  # the support vectors, packed
    coefficients: np.ndarray  # (classes - 1, s) a y, laid out as models.numerics.kernel.pairs says
    intercepts: np.ndarray  # (pairs,)
    weights: np.ndarray  # (pairs, d) for the linear kernel, else empty
    norms: np.ndarray  # (pairs,) |w|
    objectives: np.ndarray  # (pairs, 2) primal and dual
    loss: np.ndarray

    @property
    def _classes(self) -> int:
        return len(self.starts) - 1

    @property
    def _function(self) -> Kernel:
        return Kernel(self.gamma, self.coef0, self.degree, self.measure)

    @property
    def cost_per_row(self) -> int:
        return self.weights.size or len(self.support) * (self.panels.shape[1] + ENTRY_WORK + self._classes)

    def warnings(self) -> list[AnswerWarning]:
        message = (
            "svm stopped short of the optimum, so its answers may be poor. "
            "Scale the columns (scale 'standard'), lower C, or raise tol."
        )
        return [] if self.converged else [AnswerWarning("not_converged", message)]

    def predict(self, X: np.ndarray) -> Outputs:
        """Beyond two classes, a score is the class's votes, adjusted by under 1/3 to rank equal votes."""
        if self._classes == 2:
            return Outputs(scores=np.concatenate(self._by_blocks(X, lambda scores: scores[:, 0])))
        labels, scores = zip(*self._by_blocks(X, lambda scores: vote(scores, self._classes)), strict=True)
        return Outputs(scores=np.concatenate(scores), labels=np.concatenate(labels))

    def distances(self, X: np.ndarray) -> np.ndarray:
        """f(x)/|w| in the kernel's feature space; beyond two classes, each class's least over its pairs."""
        norms = np.where(self.norms > 0, self.norms, np.inf)
        if self._classes == 2:
            return np.concatenate(self._by_blocks(X, lambda scores: scores[:, 0] / norms))
        sides = [pairs_of(own, self._classes) for own in range(self._classes)]

        def least(scores: np.ndarray) -> np.ndarray:
            distances = scores / norms
            return np.column_stack([(distances[:, pairs] * signs).min(axis=1) for pairs, signs in sides])

        return np.concatenate(self._by_blocks(X, least))

    def _by_blocks(self, X: np.ndarray, summarise: Callable[[np.ndarray], Result]) -> list[Result]:
        """`summarise` of the pairs' scores, for blocks of rows."""
        X = np.ascontiguousarray(X)
        size = TASK_SCORES // len(self.intercepts) + 1
        if not self.weights.size:
            size = min(size, rows_per_task(self.panels))
        parts = blocks(len(X), size) or [slice(0)]
        return parallel_map(lambda part: summarise(self._pair_scores(X[part])), parts)

    def _pair_scores(self, X: np.ndarray) -> np.ndarray:
        check_deadline()
        if self.weights.size:
            return affine(X, self.weights, self.intercepts)
        return pair_sums(X, self.panels, self._function, self.coefficients, self.starts) + self.intercepts

    def _machine(self, first: int, second: int) -> tuple[np.ndarray, np.ndarray]:
        """A pair's support vectors, as indices into `support` in the order of the rows, and their a y."""
        against, favouring = (np.arange(self.starts[own], self.starts[own + 1]) for own in (first, second))
        vectors = np.concatenate([against, favouring])
        values = np.concatenate([self.coefficients[second - 1, against], self.coefficients[first, favouring]])
        order = np.argsort(self.support[vectors])
        order = order[values[order] != 0]
        return vectors[order], values[order]

    def inspect(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """With two classes, the one machine's figures stand at the top; otherwise each is under `pairs`."""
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

    def explain(self, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        """A score as the intercept, the largest terms a y K(vector, x), and the sum of the `others`.

        With two classes it is the score of class 1. Otherwise it is that of the predicted class `against`
        the rival that it leads by least.
        """
        X = np.ascontiguousarray(X)
        return [self._explain_row(X[row : row + 1], meanings) for row in range(len(X))]

    def _explain_row(self, x: np.ndarray, meanings: ColumnMeanings) -> dict[str, Any]:
        scores = self._pair_scores(x)
        own = 1 if self._classes == 2 else int(vote(scores, self._classes)[0][0])
        pairs, signs = pairs_of(own, self._classes)
        closest = int((scores[0, pairs] * signs).argmin())
        pair, sign, rival = pairs[closest], float(signs[closest]), closest + (closest >= own)
        vectors, coefficients = self._machine(min(own, rival), max(own, rival))
        terms = sign * coefficients * kernel_values(x, np.arange(1), self.panels, self._function)[0, vectors]
        largest = np.argsort(-np.abs(terms), kind="stable")[:EXPLAINED_VECTORS]
        score, intercept = sign * float(scores[0, pair]), sign * float(self.intercepts[pair])
        explanation = {
            "class": meanings.classes[own],
            "against": meanings.classes[rival],
            "score": score,
            "intercept": intercept,
            "support_vectors": [
                {
                    "row": int(meanings.row_numbers[self.support[vectors[index]]]),
                    "label": meanings.classes[own if sign * coefficients[index] > 0 else rival],
                    "contribution": float(terms[index]),
                }
                for index in largest
            ],
            "others": score - intercept - float(terms[largest].sum()),
        }
        if self.weights.size:
            explanation["contributions"] = self._plane(pair, sign).explain(x, meanings)[0]["contributions"]
        return explanation


def _listing(row_numbers: np.ndarray, limit: int) -> dict[str, Any]:
    return {
        "support_vector_count": len(row_numbers),
        "support_vectors": row_numbers[:limit].tolist(),
        "support_vectors_cut": len(row_numbers) > limit,
    }
