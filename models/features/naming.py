"""Names and units of an encoder's columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.data.column_meanings import ColumnMeanings
from models.data.frame import Label
from models.features.block import Span
from models.features.encoder import Encoder
from models.features.pca import Projection
from models.features.polynomial import product_names


def meanings_of(
    encoder: Encoder, classes: Sequence[Label], row_numbers: np.ndarray, mean: np.ndarray | None = None
) -> ColumnMeanings:
    """Return what the encoder's columns mean. `mean` is the mean encoded row, before PCA."""
    offset = np.zeros(encoder.width)
    scale = np.ones(encoder.width)
    for block, start in encoder.placed_blocks:
        columns = slice(start, start + block.width)
        offset[columns], scale[columns] = block.units()
    names = [name for block in encoder.blocks for name in block.names()]
    spans = [span for span in encoder.spans for _ in range(span.width)]

    # Products are of the scaled columns, and their names say so.
    is_scaled = (offset != 0) | (scale != 1)
    factors = [
        f"scaled({name})" if scaled or (span.content == "number" and encoder.scale != "none") else name
        for name, span, scaled in zip(names, spans, is_scaled.tolist(), strict=False)
    ]
    # A column that comes from no single table column stands for itself.
    others = product_names(encoder.products, factors) if names else ["(no column)"]
    names += others
    spans += [Span(name, "derived") for name in others]

    terms = [
        name.removeprefix(f"{span.source}:") if span.content == "terms" else None
        for name, span in zip(names, spans, strict=True)
    ]
    sources = [span.source for span in spans]
    levels = [span.levels if span.content == "codes" else None for span in spans]
    date_names = {feature.name for feature in encoder.features if feature.type == "date"}
    dates = {at for at, span in enumerate(spans) if span.content == "number" and span.source in date_names}
    meanings = ColumnMeanings(
        _distinct(names), sources, offset, scale, levels, classes, row_numbers, terms, mean, dates
    )
    return _on_axes(meanings, encoder.projection) if encoder.projection else meanings


def _on_axes(base: ColumnMeanings, projection: Projection) -> ColumnMeanings:
    axes = projection.names
    on_axes = ColumnMeanings(
        axes,
        axes,
        np.zeros(len(axes)),
        np.ones(len(axes)),
        [None] * len(axes),
        base.classes,
        base.row_numbers,
    )
    return replace(
        on_axes,
        measured_from=projection.apply(base.mean[None])[0],
        base=base,
        centre=projection.centre,
        components=projection.components,
    )


def _distinct(names: Sequence[str]) -> list[str]:
    """Make the names fit to be JSON keys: a column "a=b" would clash with the level b of a column a."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)
