"""The ways in which a table's columns can become the matrix that an algorithm fits."""

from typing import Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_array

# Encoded rows of float64. A dense matrix is in C order. A sparse one has int32 indices and indptr, sorted
# indices in each row, and no stored zeros.
Matrix: TypeAlias = np.ndarray | csr_array

# one-hot:   numbers imputed and scaled; a column per category level
# reference: the same without each category's first level, for unpenalised fits
# codes:     numbers imputed and scaled; a category is one column of level codes
# raw:       as codes, but a missing number stays NaN and has no indicator
Encoding = Literal["one-hot", "reference", "codes", "raw"]

UNSEEN_CODE = -1.0  # in a column of level codes at prediction: a level that training never saw


def non_zeros_of_row(X: Matrix, row: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns in which a row is not zero, and its values there."""
    if isinstance(X, np.ndarray):
        columns = np.flatnonzero(X[row])
        return columns, X[row, columns]
    cells = slice(X.indptr[row], X.indptr[row + 1])
    return X.indices[cells], X.data[cells]
