"""A linear score taken apart: its value at the mean training row, plus a part for each table column.

A part is the weights times the row's distance from the mean. So a value that nearly every row shares is
no reason for anything, and a column of large numbers, such as a year, does not drown the others.
"""

from typing import Any

import numpy as np

from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix, non_zeros_of_row


def _parts_by_source(weights: np.ndarray, X: Matrix, meanings: ColumnMeanings) -> np.ndarray:
    """Return (n, sources): weights . (x - mean) over each source's columns, for one vector of weights."""
    rows, sources, owners = X.shape[0], len(meanings.source_names), meanings.owners
    starts = sources * np.arange(rows)

    def summed(places: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(places.ravel(), amounts.ravel(), rows * sources).reshape(rows, sources)

    if isinstance(X, np.ndarray):
        return summed(starts[:, None] + owners, (X - meanings.mean) * weights)
    # The mean is dense, so its part is taken off once for all the rows.
    places = np.repeat(starts, np.diff(X.indptr)) + owners[X.indices]
    return summed(places, X.data * weights[X.indices]) - np.bincount(owners, weights * meanings.mean)


def explain_parts(
    weights: np.ndarray, chosen: np.ndarray, X: Matrix, meanings: ColumnMeanings
) -> list[dict[str, Any]]:
    """Return each row's `contributions`, and the `terms` of its texts, under the weights[chosen[row]]."""
    parts = np.empty((X.shape[0], len(meanings.source_names)))
    for plane in np.unique(chosen):
        rows = np.flatnonzero(chosen == plane)
        parts[rows] = _parts_by_source(weights[plane], X[rows], meanings)
    explanations: list[dict[str, Any]] = [
        {"contributions": dict(zip(meanings.source_names, row, strict=True))} for row in parts.tolist()
    ]
    if meanings.has_terms:
        for row, explanation in enumerate(explanations):
            columns, values = non_zeros_of_row(X, row)
            amounts = weights[chosen[row], columns] * (values - meanings.mean[columns])
            explanation["terms"] = meanings.strongest_terms(columns, amounts, "contribution")
    return explanations
