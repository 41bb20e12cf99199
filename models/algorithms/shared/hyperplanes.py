"""What every linear model shares: scores f(x) = w.x + b, distances, and its account of itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.algorithms.shared.contract import Training
from models.data.column_meanings import ColumnMeanings
from models.numerics.affine import affine
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX


@dataclass(frozen=True)
class Hyperplanes:
    weights: np.ndarray  # (m, d); m = 1 for two classes, where a score >= 0 means class 1; else one per class
    intercepts: np.ndarray  # (m,)

    @property
    def planes(self) -> "Hyperplanes":
        return self

    @property
    def cost_per_row(self) -> int:
        return self.weights.size

    def scores(self, X: np.ndarray) -> np.ndarray:
        """(n,) for two classes, else (n, m)."""
        scores = affine(X, self.weights, self.intercepts)
        return scores[:, 0] if len(self.weights) == 1 else scores

    def distances(self, X: np.ndarray) -> np.ndarray:
        """Signed f(x)/|w| in the encoded space; 0 where w is 0, as there is then no plane."""
        return self.scores(X) / _lengths(self.weights)

    def deciding_weights(self, X: np.ndarray) -> np.ndarray:
        """Return (n, d): for each row, the weights of the hyperplane on which it scores highest."""
        return self.weights[affine(X, self.weights, self.intercepts).argmax(axis=1)]

    def describe(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """Each hyperplane over the table's columns in their own units."""
        weights, intercepts = meanings.own_units(self.weights, self.intercepts)
        names = meanings.unprojected.names
        planes = zip(meanings.classes[-len(weights) :], weights, intercepts, _lengths(weights), strict=True)
        return {
            "hyperplanes": [
                {
                    "class": label,
                    "weights": dict(zip(names, w.tolist(), strict=True)),
                    "intercept": float(b),
                    "unit_normal": dict(zip(names, (w / length).tolist(), strict=True)),
                    "origin_distance": float(b / length) if np.isfinite(length) else None,
                }
                for label, w, b, length in planes
            ]
        }

    def explain(self, X: np.ndarray, meanings: ColumnMeanings) -> list[dict[str, Any]]:
        """Each row's score (of class 1, or else of the best class) as an intercept plus a term per column.

        A term is the weight times the value's distance from the column's centre, and the intercept is the
        score at the centre. Measured from zero, a column such as a year would drown all the others.
        """
        scores = affine(X, self.weights, self.intercepts)
        labels = meanings.classes[-len(self.weights) :]
        columns = {source: index for index, source in enumerate(dict.fromkeys(meanings.sources))}
        owners = np.array([columns[source] for source in meanings.sources])
        explanations = []
        for x, row_scores, plane in zip(X, scores, scores.argmax(axis=1), strict=True):
            terms = np.bincount(owners, x * self.weights[plane], len(columns))
            explanations.append(
                {
                    "class": labels[plane],
                    "score": float(row_scores[plane]),
                    "intercept": float(self.intercepts[plane]),
                    "contributions": dict(zip(columns, terms.tolist(), strict=True)),
                }
            )
        return explanations


def _lengths(weights: np.ndarray) -> np.ndarray:
    """|w| of each row, free of overflow; infinite in place of 0, so that dividing by it gives 0."""
    lengths = np.hypot.reduce(weights, axis=1, initial=0.0)
    return np.where(lengths > 0, lengths, np.inf)


@typed_kernel((FLOAT_MATRIX,))
def _softmax(scores: np.ndarray) -> np.ndarray:
    rows, planes = scores.shape
    result = np.empty((rows, max(planes, 2)))
    for row in range(rows):
        if planes == 1:
            score = scores[row, 0]
            odds = np.exp(-abs(score))
            likelier = 1 if score >= 0 else 0
            result[row, likelier] = 1.0 / (1.0 + odds)
            result[row, 1 - likelier] = odds / (1.0 + odds)
            continue
        best = scores[row, 0]
        for plane in range(1, planes):
            best = max(best, scores[row, plane])
        total = 0.0
        for plane in range(planes):
            result[row, plane] = np.exp(scores[row, plane] - best)
            total += result[row, plane]
        for plane in range(planes):
            result[row, plane] /= total
    return result


def softmax(scores: np.ndarray) -> np.ndarray:
    """(n, classes) probabilities from (n, classes) scores, or from the (n,) log-odds of class 1."""
    return _softmax(np.ascontiguousarray(scores[:, None] if scores.ndim == 1 else scores))


def one_vs_rest(training: Training) -> list[np.ndarray]:
    """The signs (+1 or -1) of the rows, for each hyperplane."""
    targets = [1] if training.n_classes == 2 else range(training.n_classes)
    return [np.where(training.y == target, 1.0, -1.0) for target in targets]
