"""Names and units of an encoder's columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.data.column_meanings import ColumnMeanings
from models.data.frame import Label
from models.features.encoder import Encoder, calendar_part
from models.features.polynomial import product_names

_Column = tuple[str, str, Sequence[str | None] | None]  # name, source, levels


def meanings_of(
    encoder: Encoder, classes: Sequence[Label], row_numbers: np.ndarray, mean: np.ndarray | None = None
) -> ColumnMeanings:
    """Return what the encoder's columns mean. `mean` is the mean encoded row, before PCA."""
    columns = [*_number_columns(encoder), *_category_columns(encoder)]
    terms: list[str | None] = [None] * len(columns)
    for text in encoder.texts:
        source, shown = encoder.coded_names[text.column], list(map(text.splitter.display, text.terms))
        columns += [(f"{source}:{term}", source, None) for term in shown]
        terms += shown
    # Products are of the scaled columns, and their names say so.
    numbers = encoder.numbers
    scaled = set(np.flatnonzero((numbers.offset != 0) | (numbers.divisor != 1)).tolist())
    if encoder.scale != "none":
        scaled.update(range(len(numbers.fill)))
    factors = [f"scaled({name})" if index in scaled else name for index, (name, _, _) in enumerate(columns)]
    columns += [(name, name, None) for name in product_names(encoder.products, factors)]
    names, sources, levels = zip(*columns or [("(no column)", "(no column)", None)], strict=True)
    offset, scale = np.zeros(len(names)), np.ones(len(names))
    offset[: encoder.numbers.width] = encoder.numbers.offset
    scale[: encoder.numbers.width] = np.nan_to_num(encoder.numbers.divisor, posinf=0.0)
    terms += [None] * (len(names) - len(terms))
    meanings = ColumnMeanings(
        _distinct(names), sources, offset, scale, levels, classes, row_numbers, terms, mean
    )
    if (projection := encoder.projection) is None:
        return meanings
    axes = projection.names
    on_axes = ColumnMeanings(
        axes, axes, np.zeros(len(axes)), np.ones(len(axes)), [None] * len(axes), classes, row_numbers
    )
    projected_mean = projection.apply(meanings.mean[None])[0]
    return replace(
        on_axes,
        measured_from=projected_mean,
        base=meanings,
        centre=projection.centre,
        components=projection.components,
    )


def _number_columns(encoder: Encoder) -> list[_Column]:
    names, dates = encoder.number_names, set(encoder.dates.tolist())
    return [
        *((f"{name} (days since 1970)" if j in dates else name, name, None) for j, name in enumerate(names)),
        *((f"{names[j]} (missing)", names[j], None) for j in encoder.numbers.gaps),
    ]


def _category_columns(encoder: Encoder) -> list[_Column]:
    columns: list[_Column] = []
    for category in encoder.categories:
        if part := calendar_part(encoder, category):
            source, name = part[0], f"{part[0]} ({part[1]})"
        else:
            source = name = encoder.coded_names[category.column]
        if encoder.category_writer.one_hot:
            levels = category.levels[encoder.category_writer.first_slot :]
            columns += [(f"{name}={'(missing)' if each is None else each}", source, None) for each in levels]
        else:
            columns.append((name, source, category.levels))
    return columns


def _distinct(names: Sequence[str]) -> list[str]:
    """Make the names fit to be JSON keys: a column "a=b" would clash with the level b of a column a."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "'"
        taken[name] = None
    return list(taken)
