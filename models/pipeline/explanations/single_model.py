"""Why a row got its answer, in the table's own columns, values and words."""

from typing import Any

import numpy as np

from models.algorithms.shared.capabilities import HasDecidingWeights
from models.algorithms.shared.linear_parts import explain_parts
from models.data.column_meanings import ColumnMeanings
from models.data.encodings import Matrix, non_zeros_of_row
from models.data.frame import Frame
from models.data.vectors import vector_of_level
from models.features.encoder import Encoder
from models.numerics.affine import affine

Explanations = list[dict[str, Any]]

_LONGEST_VALUE = 200  # characters
_SHOWN_NUMBERS = 4  # of a vector


def explain(
    model: Any, encoder: Encoder, meanings: ColumnMeanings, frame: Frame, X: Matrix, by_similarity: bool
) -> Explanations:
    """Return the model's explanations of the frame, encoded as X, adding what only the pipeline knows."""
    explanations = model.explain(X, meanings)
    columns = meanings.unprojected
    if encoder.projection:
        weights = model.deciding_weights(X) if isinstance(model, HasDecidingWeights) else None
        X = encoder.encode_unprojected(frame)[0]
        if weights is not None:
            # A linear function of the components is one of the table's columns, which a reader knows.
            distinct, chosen = np.unique(weights, axis=0, return_inverse=True)
            distinct = affine(distinct, encoder.projection.components.T, np.zeros(encoder.width))
            by_column = explain_parts(distinct, chosen, X, columns)
            explanations = [own | parts for own, parts in zip(explanations, by_column, strict=True)]
    if by_similarity and columns.has_terms:
        # A term counts in a distance or a kernel by its weight in the row.
        for row, explanation in enumerate(explanations):
            if "terms" not in explanation:
                explanation["terms"] = columns.strongest_terms(*non_zeros_of_row(X, row), "weight")
    return with_values(explanations, frame)


def with_values(explanations: Explanations, frame: Frame) -> Explanations:
    """Add the row's own `values` to explanations that have `contributions`. A missing cell is None."""
    if explanations and "contributions" in explanations[0]:
        cells = _cells_by_column(frame)
        for explanation, row in zip(explanations, zip(*cells.values(), strict=True), strict=True):
            explanation["values"] = dict(zip(cells, row, strict=True))
    return explanations


def _cells_by_column(frame: Frame) -> dict[str, list[Any]]:
    numbers, coded = iter(frame.numbers.T), zip(frame.codes.T, frame.levels, strict=True)
    cells: dict[str, list[Any]] = {}
    for feature in frame.features:
        if feature.is_coded:
            codes, levels = next(coded)
            show = _first_numbers if feature.type == "vector" else _shortened
            cells[feature.name] = [None if code < 0 else show(levels[code]) for code in codes.tolist()]
            continue
        values = column = next(numbers)
        if feature.type == "date":
            values = np.datetime_as_string(np.floor(column).astype("datetime64[s]"), timezone="UTC")
        cells[feature.name] = np.where(np.isnan(column), np.array(None), values).tolist()
    return cells


def _first_numbers(level: str) -> str:
    vector = vector_of_level(level)
    shown = ", ".join(f"{number:.4g}" for number in vector[:_SHOWN_NUMBERS])
    return f"[{shown}]" if len(vector) <= _SHOWN_NUMBERS else f"[{shown}, ...]"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
