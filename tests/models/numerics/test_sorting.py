import numpy as np
import pytest

from models.numerics.tree.sorting import MISSING_RANK, RANK_SHIFT, ROW_MASK, sort_columns


@pytest.mark.parametrize("rows", [1, 2, 127, 128, 5000])
def test_entries_are_those_of_a_stable_sort_however_late_the_digits_differ(rows):
    random = np.random.default_rng(rows)
    smooth, few = random.normal(size=rows), random.integers(-2, 3, rows)
    last_bits = 1 + random.integers(0, 4 * rows, rows) * 2.0**-52
    X = np.column_stack([smooth, few, last_bits, -last_bits, few * last_bits, few * 5e-324])
    X = np.hstack([X, np.where(random.random(X.shape) < 0.2, np.nan, X)])
    entries, _ = sort_columns(X, np.ones(X.shape[1], bool))  # categories always ascend
    for column, own in zip(X.T, entries, strict=True):
        order = np.argsort(column, kind="stable")
        ranks = np.where(np.isnan(column), MISSING_RANK, np.unique(column, return_inverse=True)[1])
        np.testing.assert_array_equal((own & ROW_MASK, own >> RANK_SHIFT), (order, ranks[order]))
