"""From the table's own columns to encoded rows, as `Encoder` computes them.

A kind of block can be exported once a function for it is registered with `columns_of`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from models.data.frame import MISSING_CODE
from models.errors import InvalidInput
from models.export.graph import DOUBLE, INT64, Graph, Tensor, side_by_side
from models.export.rows import OneHot, Rows, affine
from models.features.block import Block
from models.features.blocks.categories import Categories
from models.features.blocks.dates import PARTS, Calendar, part_of
from models.features.blocks.numbers import DAY, Numbers
from models.features.blocks.target_means import PairMeans, TargetMeans, key_terms
from models.features.blocks.text import Text
from models.features.blocks.vectors import Vector
from models.features.encoder import Encoder
from models.features.levels import Category, CategoryWriter

Inputs = Mapping[str, Tensor]  # each of the table's columns by name, as (n, 1), or a vector's as (n, length)

_MARCH_OF_YEAR_0 = -719_468  # in days since 1970


class Cells(NamedTuple):
    """What the reader of tables makes of cells, before a model sees them."""

    spellings: Mapping[str, Mapping[str, str]]  # by category, the level that a text names; "" is missing
    missing_numbers: Sequence[float] = ()


def encode(graph: Graph, encoder: Encoder, cells: Cells) -> Rows:
    inputs = {
        name: Tensor(graph, name) if kind == "vector" else Tensor(graph, name).with_axis(1)
        for name, kind in encoder.features
    }
    dense = list(encoder.blocks)
    one_hot: list[OneHot] = []
    # The categories with which a sparse row ends are not written out.
    if encoder.sparse and not len(encoder.products):
        for block, start in reversed(encoder.placed_blocks):
            if not isinstance(block, Categories):
                break
            one_hot = _one_hot(block, start, inputs, cells) + one_hot
            dense.pop()
    parts = [part for block in dense for part in columns_of(block, inputs, cells)]
    X = side_by_side(parts) if parts else next(iter(inputs.values())).for_each_row(np.zeros(1))
    width = sum(block.width for block in dense)
    X = _with_products(X, width, encoder.products)
    if projection := encoder.projection:
        axes = len(projection.components)
        centred = Rows(X - projection.centre, encoder.width)
        return Rows(affine(centred, projection.components, np.zeros(axes)), axes)
    return Rows(X, width if one_hot else encoder.width, one_hot, encoder.sparse)


@singledispatch
def columns_of(block: Block, inputs: Inputs, cells: Cells) -> list[Tensor]:
    """Return matrices of doubles that, side by side, are what the block writes."""
    name = block.spans()[0].source
    raise InvalidInput(
        f"ONNX cannot encode column {name!r:.80} as this model does. Train without that column.", column=name
    )


@columns_of.register
def _numbers(block: Numbers, inputs: Inputs, cells: Cells) -> list[Tensor]:
    is_date = np.isin(range(len(block.sources)), block.dates)
    X = side_by_side([inputs[name] for name in block.sources])
    for number in cells.missing_numbers:
        X = X.equals(np.where(is_date, np.nan, number)).choose(np.nan, X)
    if is_date.any():
        X = X / np.where(is_date, DAY, 1.0)
        first = np.full(len(is_date), -np.inf)
        last = np.full(len(is_date), np.inf)
        first[block.dates], last[block.dates] = block.periods
        # Runtimes differ in what Min and Max make of NaN, whereas any comparison with it is false.
        X = X.apply("Less", first).choose(first, X)
        X = X.apply("Greater", last).choose(last, X)
    is_missing = X.apply("IsNaN")
    X = is_missing.choose(block.fill, X)
    if len(block.gaps):
        X = side_by_side([X, is_missing.take(block.gaps).cast(DOUBLE)])
    return [(X - block.offset) / block.divisor]


@columns_of.register
def _categories(block: Categories, inputs: Inputs, cells: Cells) -> list[Tensor]:
    slots = _slots(block, inputs, cells)
    if not block.writer.one_hot:
        return [slot.cast(DOUBLE) for slot in slots]
    first = block.writer.first_slot
    return [
        slot.equals(np.arange(first, category.size)).cast(DOUBLE)
        for category, slot in zip(block.categories, slots, strict=True)
        if category.size > first
    ]


@columns_of.register
def _target_means(block: TargetMeans, inputs: Inputs, cells: Cells) -> list[Tensor]:
    slots = side_by_side([_level_slot(category, inputs, cells) for category in block.categories])
    return [(slots + block.first_rows).index_into(block.table).apply("Flatten")]


@columns_of.register
def _pair_means(block: PairMeans, inputs: Inputs, cells: Cells) -> list[Tensor]:
    slots = side_by_side([_level_slot(category, inputs, cells) for category in block.categories])
    radix, bases = key_terms(block.categories, block.pairs)
    keys = slots.take(block.pairs[0]) * np.array(radix) + slots.take(block.pairs[1]) + bases
    entries = keys.apply(
        "LabelEncoder",
        keys_int64s=block.keys.tolist(),
        values_int64s=list(range(1, len(block.table))),
        default_int64=0,
    )
    return [entries.index_into(block.table).apply("Flatten")]


@columns_of.register
def _words(block: Text, inputs: Inputs, cells: Cells) -> list[Tensor]:
    """Refuse a category's words. A model with a column of the type text has been refused before."""
    raise InvalidInput(
        f"Column {block.name!r:.80} is also used by its words, which ONNX cannot split in the same way. "
        "For a model that can be exported, train with `both_ways` set to [].",
        column=block.name,
    )


@columns_of.register
def _vector(block: Vector, inputs: Inputs, cells: Cells) -> list[Tensor]:
    vectors = inputs[block.name]
    is_missing = vectors.take([0]).apply("IsNaN")
    X = is_missing.choose(block.scale.mean, vectors)
    if block.is_scaled:
        X = (X - block.scale.mean) / block.scale.spread
    return [X, is_missing.cast(DOUBLE)] if block.has_missing else [X]


def _one_hot(block: Categories, start: int, inputs: Inputs, cells: Cells) -> list[OneHot]:
    one_hot = []
    for span, slot in zip(block.spans(), _slots(block, inputs, cells), strict=True):
        one_hot.append(OneHot(slot - np.array(block.writer.first_slot), range(start, start + span.width)))
        start += span.width
    return one_hot


def _slots(block: Categories, inputs: Inputs, cells: Cells) -> list[Tensor]:
    """Return an (n, 1) for each category: each cell's slot among its levels, or -1 if it has none."""
    if isinstance(block, Calendar):
        return [_calendar_slot(category, inputs) for category in block.categories]
    return [_level_slot(category, inputs, cells) for category in block.categories]


def _calendar_slot(category: Category, inputs: Inputs) -> Tensor:
    part = part_of(category)
    code = _calendar_code(inputs[category.name], part)
    slots, _ = _slots_of(category, [*PARTS[part], ""])
    return code.apply("IsNaN").choose(len(PARTS[part]), code).cast(INT64).index_into(np.array(slots))


def _level_slot(category: Category, inputs: Inputs, cells: Cells) -> Tensor:
    levels = {level: level for level in ("", *category.kept, *category.pooled)}
    levels.update(cells.spellings.get(category.name, {}))
    slots, new = _slots_of(category, list(levels.values()))
    return inputs[category.name].apply(
        "LabelEncoder", keys_strings=list(levels), values_int64s=slots, default_int64=new
    )


def _slots_of(category: Category, levels: list[str]) -> tuple[list[int], int]:
    """Ask the encoder for the slot of each level, where "" is a missing cell, and for that of a new level."""
    codes = [code if level else MISSING_CODE for code, level in enumerate(levels)]
    codes.append(levels.index(""))  # no training level is empty, so as a level this one is new
    writer = CategoryWriter([replace(category, column=0)], "codes")
    slots = writer.slots(np.array(codes, np.int32)[:, None], [levels], {})
    *known, new = slots[:, 0].astype(np.int64).tolist()
    return known, new


def _calendar_code(seconds: Tensor, part: str) -> Tensor:
    """Return the place in PARTS[part] of each moment, or NaN."""
    if part == "hour":
        return seconds % DAY // 3600 % 24
    days = seconds // DAY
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
