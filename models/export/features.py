"""From the table's own columns to encoded rows, as `Encoder` computes them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from models.data.frame import MISSING_CODE
from models.export.graph import DOUBLE, INT64, Graph, Tensor, side_by_side
from models.export.rows import OneHot, Rows, affine
from models.features.blocks.dates import PARTS
from models.features.encoder import Encoder, calendar_part
from models.features.levels import Category, CategoryWriter

_DAY = 86_400
_MARCH_OF_YEAR_0 = -719_468  # in days since 1970


class Cells(NamedTuple):
    """What the reader of tables makes of cells, before a model sees them."""

    spellings: Mapping[str, Mapping[str, str]]  # by category, the level that a text names; "" is missing
    missing_numbers: Sequence[float] = ()


def encode(graph: Graph, encoder: Encoder, cells: Cells) -> Rows:
    inputs = {name: Tensor(graph, name).with_axis(1) for name, _ in encoder.features}
    blocks = [_numbers(encoder, inputs, cells.missing_numbers)] if encoder.number_names else []
    width, writer, one_hot = encoder.numbers.width, encoder.category_writer, []
    for category in encoder.categories:
        slot, size = _slot(encoder, category, inputs, cells), len(category.levels)
        if not writer.one_hot:
            blocks.append(slot.cast(DOUBLE))
            continue
        columns = range(width, width := width + size - writer.first_slot)
        if encoder.sparse and not len(encoder.products):
            one_hot.append(OneHot(slot - np.array(writer.first_slot), columns))
        elif columns:
            blocks.append(slot.equals(np.arange(writer.first_slot, size)).cast(DOUBLE))
    X = side_by_side(blocks) if blocks else next(iter(inputs.values())).for_each_row(np.zeros(1))
    X = _with_products(X, width, encoder.products)
    if projection := encoder.projection:
        axes = len(projection.components)
        centred = Rows(X - projection.centre, encoder.width)
        return Rows(affine(centred, projection.components, np.zeros(axes)), axes)
    return Rows(X, encoder.numbers.width if one_hot else encoder.width, one_hot, encoder.sparse)


def _numbers(encoder: Encoder, inputs: Mapping[str, Tensor], missing_numbers: Sequence[float]) -> Tensor:
    numbers, is_date = encoder.numbers, np.isin(range(len(encoder.number_names)), encoder.dates)
    X = side_by_side([inputs[name] for name in encoder.number_names])
    for number in missing_numbers:
        X = X.equals(np.where(is_date, np.nan, number)).choose(np.nan, X)
    if is_date.any():
        X = X / np.where(is_date, _DAY, 1.0)
    is_missing = X.apply("IsNaN")
    X = is_missing.choose(numbers.fill, X)
    if len(numbers.gaps):
        X = side_by_side([X, is_missing.take(numbers.gaps).cast(DOUBLE)])
    return (X - numbers.offset) / numbers.divisor


def _slot(encoder: Encoder, category: Category, inputs: Mapping[str, Tensor], cells: Cells) -> Tensor:
    """Return (n, 1): each cell's slot among the category's levels, or -1 if it has none."""
    if calendar := calendar_part(encoder, category):
        name, part = calendar
        code = _calendar_code(inputs[name], part)
        slots, _ = _slots_of(category, [*PARTS[part], ""])
        return code.apply("IsNaN").choose(len(PARTS[part]), code).cast(INT64).index_into(np.array(slots))
    name = encoder.coded_names[category.column]
    levels = {level: level for level in ("", *category.kept, *category.pooled)}
    levels.update(cells.spellings.get(name, {}))
    slots, new = _slots_of(category, list(levels.values()))
    return inputs[name].apply(
        "LabelEncoder", keys_strings=list(levels), values_int64s=slots, default_int64=new
    )


def _slots_of(category: Category, levels: list[str]) -> tuple[list[int], int]:
    """Ask the encoder for the slot of each level, where "" is a missing cell, and for that of a new level."""
    codes = [code if level else MISSING_CODE for code, level in enumerate(levels)]
    codes.append(levels.index(""))  # no training level is empty, so as a level this one is new
    slots = np.zeros((len(codes), 1))
    writer = CategoryWriter([replace(category, column=0)], "codes", 0)
    writer.write(np.array(codes, np.int32)[:, None], [levels], slots)
    *known, new = slots[:, 0].astype(np.int64).tolist()
    return known, new


def _calendar_code(seconds: Tensor, part: str) -> Tensor:
    """Return the place in PARTS[part] of each moment, or NaN."""
    if part == "hour":
        return seconds % _DAY // 3600 % 24
    days = seconds // _DAY
    if part == "weekday":
        return (days + 3) % 7  # 1970 began on a Thursday
    # Years are counted from March, so that a leap day comes last. Four centuries have 146,097 days, four
    # years have 1,461, and five months have 153.
    day_of_century = ((days - _MARCH_OF_YEAR_0) * 4 + 3) % 146_097 // 4
    day_of_year = (day_of_century * 4 + 3) % 1461 // 4
    return ((day_of_year * 5 + 2) // 153 + 2) % 12


def _with_products(X: Tensor, width: int, products: np.ndarray) -> Tensor:
    """Append the products a degree at a time, since each may have one of the degree before as a factor."""
    while len(products):
        ready, products = np.split(products, [np.searchsorted(products[:, 0], width)])
        X, width = side_by_side([X, X.take(ready[:, 0]) * X.take(ready[:, 1])]), width + len(ready)
    return X
