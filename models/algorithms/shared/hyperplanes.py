"""What every linear model shares: scores f(x) = w.x + b, distances, and its account of itself."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from models.algorithms.shared.linear_parts import explain_parts
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix
from models.data.frame import Label
from models.data.largest import largest
from models.numerics.affine import affine
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.signatures import FLOAT_MATRIX

# How many of one table column's weights a description lists: over all hyperplanes, and at least in each.
_LISTED_WEIGHTS = 4000
_LISTED_IN_EACH = 100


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

    def scores(self, X: Matrix) -> np.ndarray:
        """Return f(x): (n,) for two classes, else (n, m)."""
        scores = affine(X, self.weights, self.intercepts)
        return scores[:, 0] if len(self.weights) == 1 else scores

    def distances(self, X: Matrix) -> np.ndarray:
        """Return the signed f(x)/|w| in the encoded space; 0 where w is 0, as there is then no plane."""
        return self.scores(X) / self._norms

    @cached_property
    def _norms(self) -> np.ndarray:
        return _lengths(self.weights)

    def deciding_weights(self, X: np.ndarray) -> np.ndarray:
        """Return (n, d): for each row, the weights of the hyperplane on which it scores highest."""
        return self.weights[affine(X, self.weights, self.intercepts).argmax(axis=1)]

    def describe(self, meanings: ColumnMeanings) -> dict[str, Any]:
        """Describe each hyperplane over the table's columns in their own units."""
        weights, intercepts = meanings.own_units(self.weights, self.intercepts)
        most = max(_LISTED_WEIGHTS // len(weights), _LISTED_IN_EACH)
        planes = zip(self._owners(meanings), weights, intercepts, _lengths(weights), strict=True)
        return {"hyperplanes": [_describe_plane(*plane, meanings.unprojected, most) for plane in planes]}

    def explain(
        self, X: Matrix, meanings: ColumnMeanings, origin: np.ndarray | None = None
    ) -> list[dict[str, Any]]:
        """Give each row's score, of class 1 or else of the best class, as `linear_parts` takes it apart.

        With an `origin`, these hyperplanes take a row's difference from it.
        """
        rows, mean = (X, meanings.mean) if origin is None else (X - origin, meanings.mean - origin)
        scores = affine(rows, self.weights, self.intercepts)
        chosen = scores.argmax(axis=1)
        at_mean = {
            plane: affine(mean[None], self.weights[plane, None], self.intercepts[plane, None]).item()
            for plane in set(chosen.tolist())
        }
        owners = self._owners(meanings)
        parts = explain_parts(self.weights, chosen, X, meanings)
        return [
            {**owners[plane], "score": score, "intercept": at_mean[plane], **own}
            for plane, score, own in zip(chosen.tolist(), scores.max(axis=1).tolist(), parts, strict=True)
        ]

    def _owners(self, meanings: ColumnMeanings) -> list[dict[str, Label]]:
        """Return the field that names each hyperplane's class. Regression's one hyperplane has none."""
        return [{"class": label} for label in meanings.classes[-len(self.weights) :]] or [{}]


def _describe_plane(
    owner: dict[str, Label],
    weights: np.ndarray,
    intercept: float,
    length: float,
    meanings: ColumnMeanings,
    most: int,
) -> dict[str, Any]:
    """Describe one hyperplane. Of a table column's terms or levels, only the `most` strongest are listed."""
    is_listed = np.ones(len(weights), np.bool_)
    for source in np.flatnonzero(np.bincount(meanings.owners) > most):
        columns = np.flatnonzero(meanings.owners == source)
        is_listed[np.delete(columns, largest(np.abs(weights[columns]), most))] = False
    names = [meanings.names[column] for column in np.flatnonzero(is_listed).tolist()]
    described: dict[str, Any] = {
        **owner,
        "weights": dict(zip(names, weights[is_listed].tolist(), strict=True)),
        "intercept": float(intercept),
        "unit_normal": dict(zip(names, (weights[is_listed] / length).tolist(), strict=True)),
        "origin_distance": float(intercept / length) if np.isfinite(length) else None,
    }
    if len(names) < len(weights):
        described["weights_left_out"] = len(weights) - len(names)
    if meanings.has_terms:
        for key, columns in (
            ("terms", np.flatnonzero(weights > 0)),
            ("terms_against", np.flatnonzero(weights < 0)),
        ):
            described[key] = meanings.strongest_terms(columns, weights[columns], "weight")
    return described


def _lengths(weights: np.ndarray) -> np.ndarray:
    """Return each row's |w| without overflow. It is infinite in place of 0, so dividing by it gives 0."""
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
    """Return (n, classes) probabilities from (n, classes) scores, or from the (n,) log-odds of class 1."""
    return _softmax(np.ascontiguousarray(scores[:, None] if scores.ndim == 1 else scores))
