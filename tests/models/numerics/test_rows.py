import numpy as np
import pytest
from scipy.sparse import csr_array

from models.numerics.rows import compact, nonzero_cells


@pytest.mark.parametrize("shape", [(1, 1), (9, 16), (40, 37), (1100, 1000)])
def test_cells_hold_all_that_differs_from_the_centre(shape):
    random = np.random.default_rng(0)
    gaps = random.integers(-3, 4, shape) * (random.random(shape) < 0.05)
    centre = random.integers(0, 2, shape[1]).astype(float)
    cells = nonzero_cells(gaps + centre, centre)
    assert len(cells[0]) == np.count_nonzero(gaps)
    np.testing.assert_array_equal(csr_array(cells, shape=shape).toarray(), gaps)


def test_only_a_matrix_of_mostly_zeros_is_compacted():
    assert isinstance(compact(np.eye(20)), tuple)
    assert isinstance(compact(np.eye(3)), np.ndarray)
