"""Ridge regression: minimises the weighted sum of (y - w.x - b)^2, plus alpha |w|^2. The intercept is free.

With X and y less their weighted means, and the weights in a diagonal D, that is (X'DX + alpha I) w = X'Dy.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from models.data.encodings import Matrix
from models.errors import InvalidInput
from models.numerics.runtime.deadline import check_deadline
from models.numerics.runtime.floats import LARGEST
from models.numerics.runtime.threads import blocks, parallel_map
from models.numerics.sparse import centre_full_columns

_MOST_FACTORED = 1500  # columns; beyond this X'DX is not formed
_BLOCK_CELLS = 1 << 21
_TOLERANCE = 1e-10  # of conjugate gradients' residual, as a share of X'Dy
_MOST_STEPS = 5000
_NUDGE = 1e-12  # of X'DX's diagonal; beside huge collinear columns, alpha alone would be lost in rounding


class Solution(NamedTuple):
    weights: np.ndarray  # (targets, columns)
    intercepts: np.ndarray  # (targets,)
    converged: bool


class LeastSquares:
    """Some rows and their (n, targets) values, with the work that every alpha shares."""

    def __init__(self, X: Matrix, Y: np.ndarray, row_weights: np.ndarray) -> None:
        if max(X.max(), -X.min()) > LARGEST:  # only products of unscaled columns can be
            raise InvalidInput(
                "The features are too large to fit: their squares overflow. Set scale to 'standard'.",
                field="scale",
            )
        self._row_weights = row_weights
        self._total_weight = row_weights.sum()
        self._mean_row = row_weights @ X / self._total_weight
        self._mean_targets = row_weights @ Y / self._total_weight
        # Centring would fill a sparse matrix. So what is left of its mean is taken out of each product.
        if isinstance(X, np.ndarray):
            self._X: Matrix = X - self._mean_row
        else:
            self._X = centre_full_columns(X)[0]
        self._mean_left = row_weights @ self._X / self._total_weight
        self._right_sides = self._X.T @ (row_weights[:, None] * (Y - self._mean_targets))
        self._gram = self._gram_matrix() if X.shape[1] <= _MOST_FACTORED else None

    def solve(self, alpha: float) -> Solution:
        check_deadline()
        if self._gram is None:
            weights, converged = self._by_conjugate_gradients(alpha)
        else:
            matrix = self._gram + np.diag(alpha + _NUDGE * self._gram.diagonal())
            weights = linalg.cho_solve(linalg.cho_factor(matrix), self._right_sides).T.copy()
            converged = True
        return Solution(weights, self._mean_targets - weights @ self._mean_row, converged)

    def _gram_matrix(self) -> np.ndarray:
        """Return X'DX, summed a block of rows at a time so that it can be cancelled."""
        rows, columns = self._X.shape
        gram = -self._total_weight * np.outer(self._mean_left, self._mean_left)
        for block in blocks(rows, max(_BLOCK_CELLS // columns, columns)):
            check_deadline()
            weighted = self._X[block] * np.sqrt(self._row_weights[block, None])
            product = weighted.T @ weighted
            gram += product if isinstance(product, np.ndarray) else product.toarray()
        return gram

    def _by_conjugate_gradients(self, alpha: float) -> tuple[np.ndarray, bool]:
        """Return the weights, from products with X alone, and whether each target's converged."""
        X = self._X
        transposed = X.T if isinstance(X, np.ndarray) else csr_array(X.T)
        # Solving for w * scales keeps a column in large units from drowning the rest. Small columns are left
        # small: scaling rare words up would double the steps.
        scales = np.sqrt(np.maximum(self._row_weights @ (X * X) / self._total_weight, 1))

        def times(scaled: np.ndarray) -> np.ndarray:
            check_deadline()
            weights = scaled / scales
            centred_scores = X @ weights - self._mean_left @ weights
            return (transposed @ (self._row_weights * centred_scores) + alpha * weights) / scales

        matrix = LinearOperator((len(scales), len(scales)), times, dtype=np.float64)
        solved = parallel_map(
            lambda side: cg(matrix, side / scales, rtol=_TOLERANCE, maxiter=_MOST_STEPS), self._right_sides.T
        )
        solutions, failures = zip(*solved, strict=True)
        return np.array(solutions) / scales, not any(failures)
