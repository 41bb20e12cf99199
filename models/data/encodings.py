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
# means:     as raw, but a category of many levels is its level's count and mean targets
Encoding = Literal["one-hot", "reference", "codes", "raw", "means"]

UNSEEN_CODE = -1.0  # in a column of level codes at prediction: a level that training never saw


def non_zeros(table: np.ndarray) -> csr_array:
    """Return a dense matrix as a sparse one. `csr_array(table)` takes several times as long."""
    stored = table != 0
    indptr = np.zeros(len(table) + 1, np.int32)
    np.cumsum(stored.sum(axis=1), out=indptr[1:])
    columns = np.broadcast_to(np.arange(table.shape[1], dtype=np.int32), table.shape)
    return csr_array((table[stored], columns[stored], indptr), shape=table.shape)


def non_zeros_of_row(X: Matrix, row: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns in which a row is not zero, and its values there."""
    if isinstance(X, np.ndarray):
        columns = np.flatnonzero(X[row])
        return columns, X[row, columns]
    cells = slice(X.indptr[row], X.indptr[row + 1])
    return X.indices[cells], X.data[cells]
