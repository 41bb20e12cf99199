"""Seeded and public data as arrays, split into training and test rows."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

Shrink = Callable[[int], int]  # a number of rows or columns -> the number to use in this run


class Split(NamedTuple):
    X: np.ndarray  # (rows, features) float64, or (rows,) text
    y: np.ndarray  # int32 classes from 0, or float64 values
    X_test: np.ndarray
    y_test: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, rows: int) -> "Split":
        return cls(X[:rows], y[:rows], X[rows:], y[rows:])

    @classmethod
    def load(cls, path: str) -> "Split":
        with np.load(path) as arrays:
            return cls(**arrays)

    def save(self, path: Path) -> None:
        np.savez(path, **self._asdict())

    @property
    def is_regression(self) -> bool:
        return self.y.dtype.kind == "f"

    @property
    def is_text(self) -> bool:
        return self.X.dtype.kind == "U"


def standardised(X: np.ndarray) -> np.ndarray:
    deviations = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(deviations > 0, deviations, 1)


class Synthetic(NamedTuple):
    """Two overlapping Gaussian clusters a class, in correlated, standardised columns."""

    rows: int
    columns: int
    classes: int = 2  # 0 for regression
    test_rows: int = 5000
    distinct: int | None = None  # values that each column may take

    def __call__(self, shrink: Shrink) -> Split:
        random = np.random.default_rng(0)
        rows, columns = shrink(self.rows), shrink(self.columns)
        total, clusters = rows + shrink(self.test_rows), 2 * (self.classes or 2)
        cluster = random.permutation(total) % clusters
        centres = random.normal(size=(clusters, columns)) * 2.5 / np.sqrt(columns)
        mixing = np.eye(columns) + random.normal(size=(columns, columns)) * 0.5 / np.sqrt(columns)
        X = standardised((centres[cluster] + random.normal(size=(total, columns))) @ mixing)
        if self.distinct:
            X = standardised(np.digitize(X, np.linspace(-1, 1, self.distinct - 1)))
        if self.classes:
            return Split.of(X, (cluster // 2).astype(np.int32), rows)
        trend = X @ random.normal(size=columns) / np.sqrt(columns)
        return Split.of(
            X, trend + np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + random.normal(0, 0.3, total), rows
        )
