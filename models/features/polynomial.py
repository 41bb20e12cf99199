"""The explicit polynomial feature map: products of encoded columns, up to a degree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from models.errors import InvalidInput
from models.numerics.runtime.compiling import typed_kernel
from models.numerics.runtime.floats import LARGEST
from models.numerics.runtime.signatures import ENCODED, INTEGER_MATRIX

HIGHEST_DEGREE = 10
_MOST_PRODUCTS = 20_000


def plan_products(next_factor: Sequence[int], width: int, degree: int) -> np.ndarray:
    """Return (products, 2): row i has the two columns whose product is column `width` + i.

    The first of the two may itself be a product. The factors are the first len(next_factor) columns. Column j
    is multiplied by those from next_factor[j] on, which leaves out what adds nothing: the square of a 0/1
    column, and two levels of one category.
    """
    factors = len(next_factor)
    products: list[tuple[int, int]] = []
    latest = [(column, column) for column in range(factors)]  # a column and its last factor
    for _ in range(degree - 1):
        done = len(products)
        if done + sum(factors - next_factor[last] for _, last in latest) > _MOST_PRODUCTS:
            raise InvalidInput(
                f"polynomial {degree} over {factors} encoded columns makes more than {_MOST_PRODUCTS:,} "
                "products. Lower the degree, use fewer features, or use svm's polynomial kernel.",
                field="polynomial",
            )
        products += [(left, right) for left, last in latest for right in range(next_factor[last], factors)]
        latest = [(width + index, products[index][1]) for index in range(done, len(products))]
    return np.array(products, np.int64).reshape(-1, 2)


def product_names(products: np.ndarray, names: Sequence[str]) -> list[str]:
    """Return names such as "a^2*b", given the names of the columns before the products."""
    powers: list[Counter[int]] = []
    for left, right in products.tolist():
        powers.append(
            (powers[left - len(names)] if left >= len(names) else Counter([left])) + Counter([right])
        )
    return [
        "*".join(names[column] + (f"^{power}" if power > 1 else "") for column, power in product.items())
        for product in powers
    ]


@typed_kernel((INTEGER_MATRIX, ENCODED))
def _write_products(products: np.ndarray, X: np.ndarray) -> int:
    """Fill the last columns of X, and return how many values exceed LARGEST."""
    start = X.shape[1] - len(products)
    too_large = 0
    for row in range(len(X)):
        for index in range(len(products)):
            value = X[row, products[index, 0]] * X[row, products[index, 1]]
            X[row, start + index] = value
            too_large += abs(value) > LARGEST
    return too_large


def write_products(products: np.ndarray, X: np.ndarray) -> None:
    """Fill the last columns of X with the products, and refuse any that is too large to compute with."""
    if _write_products(products, X):
        raise InvalidInput(
            f"A polynomial term exceeds {LARGEST:g}. Lower the degree, or scale the columns.",
            field="polynomial",
            row=int((np.abs(X) > LARGEST).any(axis=1).argmax()),
        )
