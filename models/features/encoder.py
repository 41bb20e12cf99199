"""The whole map from a frame to a matrix: numbers, indicators, categories, texts, products; then PCA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
from scipy.sparse import csr_array, hstack

from models.data.encodings import Encoding, Matrix
from models.data.frame import Feature, Frame
from models.data.problem import Recipe, Scale, TextOptions
from models.errors import AnswerWarning, InvalidInput
from models.features.blocks.dates import PARTS, split_dates
from models.features.blocks.numbers import NumberEncoder, are_usable, summarise
from models.features.blocks.text import Text, fit_texts
from models.features.levels import FEW_LEVELS, Category, CategoryWriter
from models.features.pca import Projection
from models.features.polynomial import plan_products, write_products
from models.features.unknowns import Unknowns, unknown_warnings
from models.numerics.runtime.floats import LARGEST

Levels = Sequence[Sequence[str]]

# How many levels of a category get a column or a code. None of these depends on the number of rows.
_SPARSE_LEVELS = 100_000
_CODED_LEVELS = 1000
_DENSE_LEVELS = 250
_RARE_SHARE = 1 / 5000  # in dense rows, a level in a smaller share of the rows is not worth its place

_TYPICAL_TERMS = 100  # in one text
_TEXT_COST = 20_000  # splitting a text in Python takes as long as so many multiply-adds


@dataclass(frozen=True)
class Encoder:
    """Turns a frame into a matrix: numbers, gap indicators, categories, terms and then products."""

    features: tuple[Feature, ...]
    encoding: Encoding
    scale: Scale
    numbers: NumberEncoder
    categories: tuple[Category, ...]  # a date's calendar parts come last
    texts: tuple[Text, ...]
    products: np.ndarray  # see plan_products
    sparse: bool  # whether rows are encoded as a `csr_array`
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
        """The number of columns before PCA. Where no feature yields a column, there is one of zeros."""
        return max(self.category_writer.end + self.term_count + len(self.products), 1)

    @cached_property
    def term_count(self) -> int:
        return sum(len(text.terms) for text in self.texts)

    @cached_property
    def table_cells(self) -> int:
        """How many cells of a row are written apart from the texts'."""
        if self.sparse and not len(self.products):
            return self.numbers.width + len(self.categories)
        return self.width - self.term_count

    @cached_property
    def cells_per_row(self) -> int:
        """Roughly how many cells of a row are stored, before PCA."""
        return self.table_cells + _TYPICAL_TERMS * len(self.texts) if self.sparse else self.width

    @cached_property
    def changes_nothing(self) -> bool:
        """Whether the frame's numbers can serve as the matrix, uncopied, provided that none is missing."""
        only_numbers = all(feature.type == "number" for feature in self.features)
        return self.scale == "none" and only_numbers and self.width == len(self.features)

    @property
    def level_counts(self) -> np.ndarray:
        """For each encoded column, how many levels it has if it holds codes, or else 0."""
        counts = np.zeros(len(self.projection.components) if self.projection else self.width, np.int32)
        if not self.category_writer.one_hot:
            sizes = [len(category.levels) for category in self.categories]
            counts[self.numbers.width : self.category_writer.end] = sizes
        return counts

    @property
    def is_term(self) -> np.ndarray | None:
        """A mask of the encoded columns that are terms, or None if there are none, as after PCA."""
        if self.projection or not self.term_count:
            return None
        mask = np.zeros(self.width, np.bool_)
        mask[self.category_writer.end :][: self.term_count] = True
        return mask

    @property
    def cost_per_row(self) -> int:
        projecting = self.projection.components.size if self.projection else 0
        return self.cells_per_row + projecting + _TEXT_COST * len(self.texts)

    def warnings(self, unknowns: Unknowns, rows: int) -> list[AnswerWarning]:
        """Return the warnings about what encoding so many rows found unknown."""
        names = self.coded_names
        shares = {names[each.column]: each.new_share for each in self.categories if each.column < len(names)}
        return unknown_warnings(unknowns, rows, shares)

    def encode(self, frame: Frame) -> tuple[Matrix, Unknowns]:
        """Return the matrix, and counts of the cells that training gives no meaning to."""
        X, unknowns = self.encode_unprojected(frame)
        return self.projection.apply(X) if self.projection else X, unknowns

    def encode_unprojected(self, frame: Frame) -> tuple[Matrix, Unknowns]:
        return self.assemble(frame, [text.encode(frame) for text in self.texts])

    def assemble(self, frame: Frame, terms: list[csr_array]) -> tuple[Matrix, Unknowns]:
        """Encode the rest of the frame, and join it to the `terms` of each of `texts`."""
        numbers, codes, levels = split_dates(frame, self.dates)
        if self.changes_nothing and (self.encoding == "raw" or are_usable(numbers)):
            return numbers, {}
        X, unseen = (self._sparse if self.sparse else self._dense)(numbers, codes, levels, terms)
        unknowns = self._unknown_texts(frame, terms) if terms else {}
        for column, count in unseen.items():
            if column < len(self.coded_names):  # a month that training never saw is no mistake
                unknowns["level", self.coded_names[column]] = count
        return X, unknowns

    def _dense(
        self, numbers: np.ndarray, codes: np.ndarray, levels: Levels, terms: list[csr_array]
    ) -> tuple[np.ndarray, dict[int, int]]:
        """Return dense rows and the unseen levels. Without `terms`, the texts' columns are left out."""
        left_out = 0 if terms else self.term_count
        width, start = self.width - left_out, self.category_writer.end
        X = (np.empty if width == self.numbers.width else np.zeros)((len(numbers), width))
        self._write_numbers(numbers, X)
        unseen = self.category_writer.write(codes, levels, X) if self.categories else {}
        for block in terms:
            X[np.repeat(np.arange(len(X)), np.diff(block.indptr)), start + block.indices] = block.data
            start += block.shape[1]
        if len(self.products):
            write_products(self.products - left_out * (self.products >= start), X)
        return X, unseen

    def _sparse(
        self, numbers: np.ndarray, codes: np.ndarray, levels: Levels, terms: list[csr_array]
    ) -> tuple[csr_array, dict[int, int]]:
        parts = list(terms)
        unseen: dict[int, int] = {}
        if len(self.products):  # which are computed from dense factors
            table, unseen = self._dense(numbers, codes, levels, [])
            factors, products = np.hsplit(table, [self.category_writer.end])
            parts = [_non_zeros(factors), *terms, _non_zeros(products)]
        else:
            if self.categories:
                one_hot, unseen = self.category_writer.sparse(codes, levels)
                parts.insert(0, one_hot)
            if self.numbers.width:
                table = np.empty((len(numbers), self.numbers.width))
                self._write_numbers(numbers, table)
                parts.insert(0, _non_zeros(table))
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr"), unseen

    def _write_numbers(self, numbers: np.ndarray, X: np.ndarray) -> None:
        if self.numbers.write(numbers, X):
            _refuse_too_large(X, self.number_names)

    def _unknown_texts(self, frame: Frame, terms: list[csr_array]) -> Unknowns:
        """Count the rows in which a text column has no known term. Its word fragments count as terms."""
        known: dict[int, np.ndarray] = {}
        for text, block in zip(self.texts, terms, strict=True):
            known[text.column] = known.get(text.column, False) | (block.indptr[1:] > block.indptr[:-1])
        unknowns: Unknowns = {}
        for text in self.texts:
            if known[text.column].all():
                continue
            name, is_missing = self.coded_names[text.column], frame.codes[:, text.column] < 0
            if count := np.count_nonzero(~known[text.column] & ~is_missing):
                unknowns["terms", name] = int(count)
            if is_missing.any() and not text.has_missing:
                unknowns["text", name] = int(is_missing.sum())
        return unknowns


def fit_encoder(
    frame: Frame, target: np.ndarray, recipe: Recipe, scale: Scale, encoding: Encoding, takes_sparse: bool
) -> tuple[Encoder, Matrix]:
    """Return the encoder of these rows and their matrix, which may be the frame's own.

    The matrix is sparse if the algorithm takes that, and there is a text or a category with many levels.
    The target only helps to choose the terms for a dense matrix.
    """
    if recipe.pca:
        encoding = "one-hot"  # level codes and missing cells have no place on an axis
    may_be_sparse = takes_sparse and encoding in ("one-hot", "reference") and not recipe.pca
    numbers, codes, levels = split_dates(frame, _date_columns(frame.features))
    groups = summarise(numbers, scale)
    if (groups.highest > LARGEST).any() or (groups.lowest < -LARGEST).any():
        _refuse_too_large(numbers, [feature.name for feature in frame.features if not feature.is_coded])
    types = [feature.type for feature in frame.features if feature.is_coded] if frame.levels else []
    limits = _level_limits(len(frame), encoding, may_be_sparse and (recipe.polynomial or 1) == 1)
    categories = [
        Category.fit(column, codes[:, column], levels[column], *limits)
        for column in range(codes.shape[1])
        if column >= len(types) or types[column] == "category"
    ]
    options = TextOptions(**recipe.text or {})
    texts = [
        text
        for column, kind in enumerate(types)
        if kind == "text"
        for text in fit_texts(frame, column, options, target, may_be_sparse, recipe.max_encoded_cells)
    ]
    is_wide = any(text.terms for text in texts) or any(len(each.kept) > FEW_LEVELS for each in categories)
    encoder = Encoder(
        frame.features,
        encoding,
        scale,
        NumberEncoder.fit(numbers, groups, scale, encoding != "raw"),
        # A calendar part that never varies, such as the hour of plain dates, is left out.
        tuple(each for each in categories if each.column < len(types) or len(each.kept) > 1),
        tuple(texts),
        np.empty((0, 2), np.int64),
        may_be_sparse and is_wide,
    )
    if recipe.polynomial:
        products = plan_products(_next_factors(encoder), encoder.width, recipe.polynomial)
        encoder = replace(encoder, products=products)
    terms = [text.encode(frame) for text in texts]
    _check_size(encoder, len(frame), terms, recipe.max_encoded_cells)
    X = numbers if encoder.changes_nothing else encoder.assemble(frame, terms)[0]
    if not recipe.pca:
        return encoder, X
    projection = Projection.fit(X, recipe.pca)
    return replace(encoder, projection=projection), projection.apply(X)


def calendar_part(encoder: Encoder, category: Category) -> tuple[str, str] | None:
    """Return the date column and the calendar part that a category stands for, if it stands for one."""
    date, part = divmod(category.column - len(encoder.coded_names), len(PARTS))
    return None if date < 0 else (encoder.number_names[encoder.dates[date]], list(PARTS)[part])


def _date_columns(features: tuple[Feature, ...]) -> np.ndarray:
    if not any(feature.type == "date" for feature in features):
        return np.empty(0, np.int64)
    return np.flatnonzero([feature.type == "date" for feature in features if not feature.is_coded])


def _level_limits(rows: int, encoding: Encoding, sparse: bool) -> tuple[int, int]:
    """Return how many of a category's many levels may be kept, and in how many rows each must occur."""
    if sparse:
        return _SPARSE_LEVELS, 2
    return _CODED_LEVELS if encoding in ("codes", "raw") else _DENSE_LEVELS, max(2, int(rows * _RARE_SHARE))


def _check_size(encoder: Encoder, rows: int, terms: list[csr_array], most_cells: int) -> None:
    if encoder.sparse:
        cells = rows * encoder.table_cells + sum(block.nnz for block in terms)
        size = f"{rows:,} rows with {cells:,} stored cells"
    else:
        cells, size = rows * encoder.width, f"{rows:,} rows by {encoder.width:,} encoded columns"
    if cells <= most_cells:
        return
    advice = "Use fewer rows or features"
    if len(encoder.products):
        advice += ", or a lower polynomial degree"
    if encoder.term_count and not encoder.sparse:
        advice += ", or a lower text.max_terms, or a classifier that takes sparse rows, such as linear-svm"
    raise InvalidInput(
        f"{size} exceed the limit of {most_cells:,} encoded cells. {advice}.", field="features"
    )


def _non_zeros(table: np.ndarray) -> csr_array:
    """Return a dense matrix as a sparse one. `csr_array(table)` takes several times as long."""
    stored = table != 0
    indptr = np.zeros(len(table) + 1, np.int32)
    np.cumsum(stored.sum(axis=1), out=indptr[1:])
    columns = np.broadcast_to(np.arange(table.shape[1], dtype=np.int32), table.shape)
    return csr_array((table[stored], columns[stored], indptr), shape=table.shape)


def _next_factors(encoder: Encoder) -> list[int]:
    """Return plan_products' `next_factor`. Numbers, indicators and one-hot levels are factors."""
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
