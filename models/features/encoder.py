"""The whole map from a frame to a matrix: numbers, indicators, categories, texts, products; then PCA."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from models.data.encodings import Encoding
from models.data.frame import ColumnType, Feature, Frame
from models.data.problem import Recipe, Scale
from models.errors import InvalidInput
from models.features.categories import MOST_LEVELS, Category, CategoryWriter
from models.features.dates import PARTS, split_dates
from models.features.numbers import NumberEncoder, are_usable, summarise
from models.features.pca import Projection
from models.features.polynomial import plan_products, write_products
from models.features.text import MOST_TERMS, Text
from models.features.vocabulary import SMALL_VOCABULARY, occurrences
from models.numerics.runtime.floats import LARGEST

_VOCABULARY_CELLS = 32_000_000  # large vocabularies share this many cells, so more rows mean fewer columns
_LEAST_ALLOWANCE = 32


@dataclass(frozen=True)
class Encoder:
    features: tuple[Feature, ...]
    encoding: Encoding
    scale: Scale
    numbers: NumberEncoder
    categories: tuple[Category, ...]  # a date's calendar parts come last
    texts: tuple[Text, ...]
    products: np.ndarray  # see plan_products
    projection: Projection | None = None

    @cached_property
    def number_names(self) -> list[str]:
        return [feature.name for feature in self.features if not feature.is_coded]

    @cached_property
    def coded_names(self) -> list[str]:
        return [feature.name for feature in self.features if feature.is_coded]

    @cached_property
    def dates(self) -> np.ndarray:
        return _date_columns(self.features)

    @cached_property
    def category_writer(self) -> CategoryWriter:
        return CategoryWriter(self.categories, self.encoding, self.numbers.width)

    @cached_property
    def width(self) -> int:
        """Before PCA. Where no feature yields a column there is one of zeros."""
        terms = sum(len(text.terms) for text in self.texts)
        return max(self.category_writer.end + terms + len(self.products), 1)

    @cached_property
    def changes_nothing(self) -> bool:
        """Whether numbers with no new gap are their own encoding."""
        only_numbers = all(feature.type == "number" for feature in self.features)
        return self.scale == "none" and only_numbers and self.width == len(self.features)

    @property
    def level_counts(self) -> np.ndarray:
        counts = np.zeros(len(self.projection.components) if self.projection else self.width, np.int32)
        if not self.category_writer.one_hot:
            sizes = [len(category.levels) for category in self.categories]
            counts[self.numbers.width : self.category_writer.end] = sizes
        return counts

    @property
    def cost_per_row(self) -> int:
        projecting = self.projection.components.size if self.projection else 0
        return self.width + projecting + 20_000 * len(self.texts)  # splitting a text is slow Python

    def encode(self, frame: Frame) -> tuple[np.ndarray, list[str]]:
        """The matrix, and the names of the categories that hold a level which training never saw."""
        X, unseen = self.encode_unprojected(frame)
        return self.projection.apply(X) if self.projection else X, unseen

    def encode_unprojected(self, frame: Frame) -> tuple[np.ndarray, list[str]]:
        numbers, codes, levels = split_dates(frame, self.dates)
        if self.changes_nothing and (self.encoding == "raw" or are_usable(numbers)):
            return numbers, []
        X = (np.empty if self.width == self.numbers.width else np.zeros)((len(numbers), self.width))
        if self.numbers.write(numbers, X):
            _refuse_too_large(X, self.number_names)
        unseen = []
        if self.categories and (columns := self.category_writer.write(codes, levels, X)):
            unseen = [self.coded_names[column] for column in columns if column < len(self.coded_names)]
        start = self.category_writer.end
        for text in self.texts:
            text.write(frame, X, start)
            start += len(text.terms)
        if len(self.products) and write_products(self.products, X):
            raise InvalidInput(
                f"A polynomial term exceeds {LARGEST:g}. Lower the degree, or scale the columns.",
                field="polynomial",
                row=int((np.abs(X) > LARGEST).any(axis=1).argmax()),
            )
        return X, unseen


def fit_encoder(
    frame: Frame, recipe: Recipe, scale: Scale, encoding: Encoding, gaps_to_come: bool = True
) -> tuple[Encoder, np.ndarray]:
    """The encoder of these rows, and their matrix, which may be the frame's own."""
    if recipe.pca:
        encoding = "one-hot"  # level codes and missing cells have no place on an axis
    numbers, codes, levels = split_dates(frame, _date_columns(frame.features))
    groups = summarise(numbers, scale)
    if (groups.highest > LARGEST).any() or (groups.lowest < -LARGEST).any():
        _refuse_too_large(numbers, [feature.name for feature in frame.features if not feature.is_coded])
    types = [feature.type for feature in frame.features if feature.is_coded] if frame.levels else []
    allowance = _allowance(frame, types, recipe.max_encoded_cells)
    most_levels = MOST_LEVELS if encoding in ("codes", "raw") else min(allowance, MOST_LEVELS)
    categories = [
        Category.fit(column, codes[:, column], levels[column], most_levels)
        for column in range(codes.shape[1])
        if column >= len(types) or types[column] == "category"
    ]
    encoder = Encoder(
        frame.features,
        encoding,
        scale,
        NumberEncoder.fit(numbers, groups, scale, encoding != "raw", gaps_to_come),
        # A calendar part that never varies, such as the hour of plain dates, is left out.
        tuple(each for each in categories if each.column < len(types) or len(each.kept) > 1),
        tuple(
            Text.fit(frame, column, min(allowance, MOST_TERMS))
            for column, kind in enumerate(types)
            if kind == "text"
        ),
        np.empty((0, 2), np.int64),
    )
    if recipe.polynomial:
        products = plan_products(_next_factors(encoder), encoder.width, recipe.polynomial)
        encoder = replace(encoder, products=products)
    if len(frame) * encoder.width > recipe.max_encoded_cells:
        raise InvalidInput(
            f"{len(frame):,} rows by {encoder.width:,} encoded columns exceed the limit of "
            f"{recipe.max_encoded_cells:,} encoded cells. Use fewer rows or features"
            + (", or a lower polynomial degree." if len(encoder.products) else "."),
            field="features",
        )
    X = numbers if encoder.changes_nothing else encoder.encode_unprojected(frame)[0]
    if not recipe.pca:
        return encoder, X
    projection = Projection.fit(X, recipe.pca)
    return replace(encoder, projection=projection), projection.apply(X)


def calendar_part(encoder: Encoder, category: Category) -> tuple[str, str] | None:
    """The date column and the part of it that a category stands for, if it does."""
    date, part = divmod(category.column - len(encoder.coded_names), len(PARTS))
    return None if date < 0 else (encoder.number_names[encoder.dates[date]], list(PARTS)[part])


def _date_columns(features: tuple[Feature, ...]) -> np.ndarray:
    if not any(feature.type == "date" for feature in features):
        return np.empty(0, np.int64)
    return np.flatnonzero([feature.type == "date" for feature in features if not feature.is_coded])


def _allowance(frame: Frame, types: list[ColumnType], max_cells: int) -> int:
    """How many columns each text, and each category with a large vocabulary, may take."""
    large = sum(
        kind == "text"
        or (
            len(levels) > SMALL_VOCABULARY
            and np.count_nonzero(occurrences(frame.codes[:, column], len(levels))[0]) > SMALL_VOCABULARY
        )
        for column, (kind, levels) in enumerate(zip(types, frame.levels, strict=True))
    )
    cells = min(_VOCABULARY_CELLS, max_cells // 2)
    return max(cells // (len(frame) * max(int(large), 1)), _LEAST_ALLOWANCE)


def _next_factors(encoder: Encoder) -> list[int]:
    """For plan_products: numbers, indicators and one-hot levels are factors; codes and terms are not."""
    plain = len(encoder.numbers.fill)
    following = [*range(plain), *range(plain + 1, encoder.numbers.width + 1)]
    if encoder.category_writer.one_hot:
        for category in encoder.categories:
            size = len(category.levels) - encoder.category_writer.first_slot
            following += [len(following) + size] * size
    return following


def _refuse_too_large(values: np.ndarray, names: list[str]) -> NoReturn:
    row, column = np.argwhere(np.abs(values) > LARGEST)[0].tolist()
    raise InvalidInput(
        f"A number in column {names[column]!r} is too large to compute with: its size, as given or once "
        f"scaled, exceeds {LARGEST:g}. Correct the cell, or use a larger unit for the column.",
        row=row,
        column=names[column],
    )
