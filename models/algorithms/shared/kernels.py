"""The parameters that choose a kernel, and Gram matrices."""

import math
from typing import Any

import numpy as np

from models.algorithms.shared.params import Param, Params, limit_text, resolve
from models.data.encodings import Matrix
from models.errors import InvalidInput
from models.numerics.runtime.floats import LARGEST
from models.numerics.svm.values import (
    LINEAR,
    PRODUCTS,
    Kernel,
    kernel_diagonal,
    kernel_matrix,
    radial_kernel,
)

ROUNDING = 1e-12  # relative to a matrix's size, a difference or an eigenvalue below this counts as 0

KERNEL_PARAMS = (
    Param(
        "kernel",
        "choice",
        "rbf",
        "rbf is exp(-gamma |x - z|^2); polynomial is (gamma x.z + coef0)^degree; linear is x.z.",
        choices=("rbf", "polynomial", "linear"),
    ),
    Param(
        "gamma",
        "number",
        None,
        "The kernel's scale. By default 1 / (features * variance of all encoded cells).",
        above=0,
        search=(None, 0.01, 0.1, 1.0),
        requires={"kernel": ("rbf", "polynomial")},
    ),
    Param(
        "sigma",
        "number",
        None,
        "The width of the rbf kernel, in place of gamma = 1 / (2 sigma^2).",
        minimum=1e-100,
        maximum=1e100,
        requires={"kernel": ("rbf",)},
        replaces="gamma",
    ),
    Param(
        "degree",
        "integer",
        3,
        "The polynomial's degree.",
        minimum=1,
        maximum=20,
        requires={"kernel": ("polynomial",)},
    ),
    Param("coef0", "number", 0.0, "The polynomial's constant term.", requires={"kernel": ("polynomial",)}),
)


def kernel_of(X: Matrix, params: Params) -> Kernel:
    """Return the kernel that resolved parameters mean for the rows X."""
    if params["kernel"] == "linear":
        return LINEAR
    gamma = 0.5 / params["sigma"] ** 2 if params["sigma"] else params["gamma"] or _default_gamma(X)
    if params["kernel"] == "rbf":
        return radial_kernel(X, gamma)
    kernel = Kernel(gamma, params["coef0"], params["degree"], PRODUCTS)
    bounds = kernel_diagonal(X, np.arange(X.shape[0]), kernel._replace(coef0=abs(kernel.coef0)))
    if not bounds.max() <= LARGEST:
        raise InvalidInput(
            f"The polynomial kernel's values pass {limit_text(LARGEST)} on these rows. "
            "Scale the columns, or lower gamma, coef0 or degree.",
            field="params.degree",
        )
    return kernel


def _default_gamma(X: Matrix) -> float:
    """Return 1 / (features * variance of all cells), or 1 where that is not finite."""
    cells, count = X if isinstance(X, np.ndarray) else X.data, X.shape[0] * X.shape[1]
    mean = float(cells.sum()) / count
    gaps = cells - mean
    spread = (float(np.vdot(gaps, gaps)) + (count - cells.size) * mean**2) / X.shape[0]
    return 1 / spread if spread > 0 and math.isfinite(1 / spread) else 1.0


def gram_matrix(X: np.ndarray, params: Params) -> np.ndarray:
    """Return K(x, z) for all pairs of rows of X (n, d). `params` may be as given or already resolved."""
    X = _checked(X, "rows")
    given = {name: value for name, value in params.items() if value is not None}
    kernel = kernel_of(X, resolve(KERNEL_PARAMS, given))
    return np.ascontiguousarray(kernel_matrix(X, np.arange(len(X)), kernel)[:, : len(X)])


def describe_gram(matrix: np.ndarray) -> dict[str, Any]:
    """Report whether a matrix can be a Gram matrix. Eigenvalues come largest first.

    Those of a matrix that is not symmetric may be complex, so its symmetric part's are given.
    """
    matrix = _checked(matrix, "matrix", LARGEST**3)
    if matrix.shape[0] != matrix.shape[1]:
        raise InvalidInput(
            f"A Gram matrix is square; got {matrix.shape[0]} rows of {matrix.shape[1]} numbers.",
            field="matrix",
        )
    symmetric = bool(np.abs(matrix - matrix.T).max() <= ROUNDING * np.abs(matrix).max())
    eigenvalues = np.linalg.eigvalsh((matrix + matrix.T) / 2)[::-1]
    return {
        "symmetric": symmetric,
        "eigenvalues": eigenvalues.tolist(),
        "positive_semidefinite": symmetric and bool(eigenvalues[-1] >= -ROUNDING * eigenvalues[0]),
    }


def _checked(values: np.ndarray, field: str, largest: float = LARGEST) -> np.ndarray:
    if values.ndim != 2 or values.size == 0:
        raise InvalidInput(f"{field} must hold at least one row of at least one number.", field=field)
    if not (usable := np.abs(values) <= largest).all():
        row, column = np.argwhere(~usable)[0].tolist()
        raise InvalidInput(
            f"Row {row}, column {column} of {field} must be a number within {limit_text(largest)} of zero.",
            field=field,
            row=row,
        )
    return np.ascontiguousarray(values, dtype=np.float64)
