"""The whole map from a frame to a matrix: a list of blocks side by side, their products, and then PCA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, takewhile

import numpy as np
from scipy.sparse import csr_array, hstack

from models.data.encodings import Encoding, Matrix, non_zeros
from models.data.frame import Feature, Frame
from models.data.problem import Recipe, Scale
from models.errors import AnswerWarning, InvalidInput
from models.features.block import Block, Content, Span, TrainingRows
from models.features.blocks import BLOCKS
from models.features.blocks.numbers import Numbers
from models.features.levels import Category
from models.features.pca import Projection
from models.features.polynomial import plan_products, write_products
from models.features.unknowns import Unknowns, unknown_warnings


@dataclass(frozen=True)
class Encoder:
    """Turns a frame into a matrix: the columns of each block in turn, and then their products."""

    features: tuple[Feature, ...]
    scale: Scale
    blocks: tuple[Block, ...]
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
    def numbers(self) -> Numbers | None:
        """The block of numbers and dates, which comes first, if the table has any."""
        return next((block for block in self.blocks if isinstance(block, Numbers)), None)

    @cached_property
    def categories(self) -> dict[str, Category]:
        """The levels that training saw, for each column whose type is category."""
        types = dict(self.features)
        known = (category for block in self.blocks for category in block.known_levels())
        return {category.name: category for category in known if types[category.name] == "category"}

    @cached_property
    def spans(self) -> list[Span]:
        return [span for block in self.blocks for span in block.spans()]

    @cached_property
    def placed_blocks(self) -> list[tuple[Block, int]]:
        """Each block with its first column."""
        starts = accumulate((block.width for block in self.blocks), initial=0)
        return list(zip(self.blocks, starts, strict=False))

    @cached_property
    def width(self) -> int:
        """The number of columns before PCA. Where no feature yields a column, there is one of zeros."""
        return max(sum(block.width for block in self.blocks) + len(self.products), 1)

    @cached_property
    def cells_per_row(self) -> int:
        """Roughly how many cells of a row are stored, before PCA."""
        return _stored_cells(self, self.blocks) if self.sparse else self.width

    @property
    def cost_per_row(self) -> int:
        projecting = self.projection.components.size if self.projection else 0
        return self.cells_per_row + projecting + sum(block.cost_per_row for block in self.blocks)

    @property
    def sources(self) -> list[str | None]:
        """For each encoded column, the table column that it came from; None for a product or a component."""
        return self._by_column([span.source for span in self.spans], np.object_, None).tolist()

    @property
    def level_counts(self) -> np.ndarray:
        """For each encoded column, how many levels it has if it holds codes, or else 0."""
        return self._by_column([len(span.levels) for span in self.spans], np.int32, 0)

    @property
    def is_term(self) -> np.ndarray | None:
        """A mask of the encoded columns that are terms, or None if there are none, as after PCA."""
        mask = self.holds("terms")
        return mask if mask.any() else None

    def holds(self, content: Content) -> np.ndarray:
        """Return a mask of the encoded columns that hold this. Products and components hold none."""
        return self._by_column([span.content == content for span in self.spans], np.bool_, False)

    def warnings(self, unknowns: Unknowns, rows: int) -> list[AnswerWarning]:
        """Return the warnings about what encoding so many rows found unknown."""
        new_shares = {name: category.new_share for name, category in self.categories.items()}
        # A column that is used both ways is judged as its type: a text may be new, and a level have no words.
        by_type = {
            (kind, name): count
            for (kind, name), count in unknowns.items()
            if (kind == "level") == (name in new_shares)
        }
        return unknown_warnings(by_type, rows, new_shares)

    def encode(self, frame: Frame) -> tuple[Matrix, Unknowns]:
        """Return the matrix, and counts of the cells that training gives no meaning to."""
        X, unknowns = self.encode_unprojected(frame)
        return self.projection.apply(X) if self.projection else X, unknowns

    def encode_unprojected(self, frame: Frame) -> tuple[Matrix, Unknowns]:
        unknowns: Unknowns = {}
        if self.sparse:
            return self._joined([block.sparse(frame, unknowns) for block in self.blocks]), unknowns
        if self._only_numbers:
            return self._only_numbers.matrix(frame), unknowns
        X = np.zeros((len(frame.numbers), self.width))
        for block, start in self.placed_blocks:
            block.write(frame, X, start, unknowns)
        if len(self.products):
            write_products(self.products, X)
        return X, unknowns

    def encode_training(self, rows: TrainingRows) -> Matrix:
        """Return the matrix, before PCA, of the very rows that the blocks were fitted on."""
        if numbers := self._only_numbers:
            # Fitting has found the cells usable, which `matrix` would check again.
            return numbers.values(rows.frame) if numbers.only_fills else numbers.matrix(rows.frame)
        if self.sparse:
            parts = []
            for block in self.blocks:
                values = block.training_values(rows)
                parts.append(block.sparse(rows.frame, {}) if values is None else non_zeros(values))
                _check_size(self, rows, sum(part.nnz for part in parts))
            return self._joined(parts)
        X = np.zeros((len(rows.frame), self.width))
        for block, start in self.placed_blocks:
            if (values := block.training_values(rows)) is None:
                block.write(rows.frame, X, start, {})
            else:
                X[:, start : start + block.width] = values
        if len(self.products):
            write_products(self.products, X)
        return X

    @cached_property
    def next_factors(self) -> list[int]:
        """plan_products' `next_factor`. The factors are the numbers and flags that begin the matrix."""
        following: list[int] = []
        for span in takewhile(lambda span: span.content in ("number", "flags"), self.spans):
            start = len(following)
            following += [start] if span.content == "number" else [start + span.width] * span.width
        return following

    @cached_property
    def _only_numbers(self) -> Numbers | None:
        """The block of numbers if it makes the whole matrix, which it can then often do without a copy."""
        return self.numbers if self.numbers and self.numbers.width == self.width else None

    def _by_column(self, by_span: Sequence[object], dtype: type, others: object) -> np.ndarray:
        """Spread a value for each span over the encoded columns. Products and components get `others`."""
        if self.projection:
            return np.full(len(self.projection.components), others, dtype)
        widths = [span.width for span in self.spans]
        return np.array([*by_span, others], dtype).repeat([*widths, self.width - sum(widths)])

    def _joined(self, parts: list[csr_array]) -> csr_array:
        """Put the blocks' sparse matrices side by side, and append their products."""
        if len(self.products):
            parts = [*parts, self._sparse_products(parts)]
        return parts[0] if len(parts) == 1 else hstack(parts, format="csr")

    def _sparse_products(self, parts: list[csr_array]) -> csr_array:
        """Work the products out in a dense table of their factors, without the columns between the two."""
        factors = len(self.next_factors)
        table = np.zeros((parts[0].shape[0], factors + len(self.products)))
        for part, (block, start) in zip(parts, self.placed_blocks, strict=True):
            if start < factors:
                end = min(start + block.width, factors)
                table[:, start:end] = part.toarray()[:, : end - start]
        left_out = self.width - table.shape[1]
        write_products(self.products - left_out * (self.products >= factors), table)
        return non_zeros(table[:, factors:])


def fit_encoder(
    frame: Frame,
    target: np.ndarray,
    recipe: Recipe,
    scale: Scale,
    encoding: Encoding,
    takes_sparse: bool,
    weights: np.ndarray | None = None,
) -> tuple[Encoder, Matrix]:
    """Return the encoder of these rows and their matrix, which may be the frame's own.

    The matrix is sparse if the algorithm takes that, and there is a text or a category with many levels.
    """
    if recipe.pca:
        encoding = "one-hot"  # level codes and missing cells have no place on an axis
    may_be_sparse = takes_sparse and encoding in ("one-hot", "reference") and not recipe.pca
    rows = TrainingRows(frame, target, weights, recipe, scale, encoding, may_be_sparse)
    blocks = tuple(block for kind in BLOCKS for block in kind.fit(rows))
    sparse = may_be_sparse and any(block.is_mostly_zeros for block in blocks)
    encoder = Encoder(frame.features, scale, blocks, np.empty((0, 2), np.int64), sparse)
    if recipe.polynomial:
        products = plan_products(encoder.next_factors, encoder.width, recipe.polynomial)
        encoder = replace(encoder, products=products)
    _check_size(encoder, rows, len(frame) * _certain_cells(encoder))
    X = encoder.encode_training(rows)
    if not recipe.pca:
        return encoder, X
    projection = Projection.fit(X, recipe.pca)
    return replace(encoder, projection=projection), projection.apply(X)


def _stored_cells(encoder: Encoder, blocks: Sequence[Block]) -> int:
    """Return roughly how many cells of a sparse row these blocks and the products take."""
    dense_factors = len(encoder.next_factors) if len(encoder.products) else 0
    return sum(block.cells_per_row for block in blocks) + dense_factors + len(encoder.products)


def _certain_cells(encoder: Encoder) -> int:
    """Return how many cells of a row are known to be needed before any text has been encoded."""
    if not encoder.sparse:
        return encoder.width
    without_terms = [block for block in encoder.blocks if all(s.content != "terms" for s in block.spans())]
    return _stored_cells(encoder, without_terms)


def _check_size(encoder: Encoder, rows: TrainingRows, cells: int) -> None:
    most_cells = rows.recipe.max_encoded_cells
    if cells <= most_cells:
        return
    size = f"with {cells:,} stored cells" if encoder.sparse else f"by {encoder.width:,} encoded columns"
    advice = "Use fewer rows or features"
    if len(encoder.products):
        advice += ", or a lower polynomial degree"
    if encoder.is_term is not None and not encoder.sparse:
        advice += ", or a lower text.max_terms, or a classifier that takes sparse rows, such as linear-svm"
    raise InvalidInput(
        f"{len(rows.frame):,} rows {size} exceed the limit of {most_cells:,} encoded cells. {advice}.",
        field="features",
    )
